//! Verdicts and costs that must be what a native judge's would be.

use crate::support::*;

fn seconds(folder: &Folder, program: &str) -> f64 {
    folder.case(&format!("test {program}"))["seconds"].as_f64().unwrap()
}

#[test]
fn work_that_gcc_keeps_is_not_optimised_away() {
    let search =
        "long a, b; cin >> a >> b; a <<= 50; for (long x = 0;; x++) if (a - b == x || b - a == x) return !(cout << x);";
    let fill = "char *bytes = new char[100 << 20]; for (int i = 0; i < 100 << 20; i++) bytes[i] = i; puts(\"3\");";
    let count = "long a, b, sum = 0; cin >> a >> b; for (long i = 0; i < a << 50; i++) sum += 3; cout << (sum >> 50);";
    let folder =
        Folder::with_sum(&[("search.cpp", &cpp(search)), ("fill.cpp", &cpp(fill)), ("count.cpp", &cpp(count))]);
    assert_eq!(folder.verdicts("test search.cpp fill.cpp count.cpp -t 0.2 --memory-limit 64"), "TLE | MLE | AC");
}

#[test]
fn a_huge_array_of_constexpr_objects_and_a_long_constant_expression_both_compile() {
    let array = "struct Number { int value; constexpr Number() : value(3) {} } all[20000000];
        int main(int count, char **) { __builtin_printf(\"%d\", all[count].value); }";
    let long = "constexpr int count() { int sum = 0; for (int i = 0; i < 1500; i++) for (int j = 0; j < 1000; j++) sum++; return sum; }
        int main() { constexpr int sum = count(); __builtin_printf(\"%d\", sum / 500000); }";
    let folder = Folder::with_sum(&[("array.cpp", array), ("long.cpp", long)]);
    assert_eq!(folder.verdicts("test array.cpp long.cpp"), "AC | AC");
}

#[test]
fn a_timer_with_no_handler_ends_the_run() {
    let folder = Folder::with_sum(&[("a.c", "#include <unistd.h>\nint main() { alarm(1); pause(); }")]);
    folder.run("test a.c").expect(1, &["RE", "a timer's signal"]);
}

#[test]
fn cache_misses_are_charged_and_show_on_the_clock() {
    let chase = |bits| {
        format!(
            "#include <stdio.h>\n#include <time.h>\nunsigned next[1 << 22];\nint main() {{ unsigned at = 0;
            for (unsigned i = 0; i < 1 << 22; i++) next[i] = (i * 1664525 + 12345) % (1 << {bits});
            for (int i = 0; i < 4000000; i++) at = next[at];
            printf(\"%ld %u\", clock(), at); }}"
        )
    };
    let folder = Folder::with_sum(&[("near.c", &chase(12)), ("far.c", &chase(22))]);
    let far = seconds(&folder, "far.c");
    assert!(far > 5.0 * seconds(&folder, "near.c"));
    let microseconds: f64 = folder.run("run far.c").stdout.split(' ').next().unwrap().parse().unwrap();
    assert!((microseconds / 1e6 / far - 1.0).abs() < 0.01);
    let fuel = folder.case("test far.c")["fuel"].as_u64().unwrap();
    assert_eq!([fuel, fuel - 1].map(|fuel| folder.verdicts(&format!("test far.c --fuel {fuel}"))), ["WA", "TLE"]);
}

#[test]
fn long_double_costs_about_what_double_does_and_nothing_else_gets_its_price() {
    let sum = |kind| {
        format!(
            "int main() {{ {kind} sum = 0; for (int i = 1; i < 99999; i++) sum += ({kind})1 / i * i; return sum < 0; }}"
        )
    };
    let impostor = "__attribute__((export_name(\"__addtf3\"))) void cheap(void) {}\nint main() { cheap(); }";
    let folder =
        Folder::with_sum(&[("long.c", &sum("long double")), ("double.c", &sum("double")), ("impostor.c", impostor)]);
    assert!(seconds(&folder, "long.c") < 2.0 * seconds(&folder, "double.c"));
    assert_eq!(folder.verdicts("test impostor.c"), "CE");
}

#[test]
fn nans_misses_and_wide_numbers_are_the_same_under_any_engine() {
    let source = cpp("volatile long quiet = 0x7ff8000000000123, other = 0x7ff8000000000456; volatile double zero = 0;
        double a = bit_cast<double>((long)quiet), b = bit_cast<double>((long)other);
        vector<double> list(64, a); for (double &x : list) x = x * b + 1;
        for (double x : {a, a + b, b + a, zero / zero, sqrt(zero - 1), list[7]}) printf(\"%lx:\", bit_cast<long>(x));
        vector<int> table(1 << 20); unsigned __int128 state = 1; long double total = 0;
        for (int i = 0; i < 99999; i++) total += 1.0L / ++table[(state = state * 6364136223846793005 % ((1L << 61) - 1)) % table.size()];
        printf(\" %Lf\", total);");
    let mut folder = Folder::with_sum(&[("a.cpp", &source)]);
    let expected = folder.run("run a.cpp --json").stdout;
    assert!(expected.contains(&format!("7ff8000000000123:{}", "fff8000000000000:".repeat(5))), "{expected}");
    for engine in ["unoptimised", "baseline", "pulley"] {
        folder.environment.push(("FUELRUN_ENGINE", engine.into()));
        assert_eq!(folder.run("run a.cpp --json").stdout, expected, "{engine}");
    }
}

#[test]
fn a_bad_argument_to_a_rare_call_is_the_guests_fault() {
    let module = "(module (import \"wasi_snapshot_preview1\" \"fd_advise\" (func $advise (param i32 i64 i64 i32) (result i32)))
        (memory (export \"memory\") 1) (func (export \"_start\") (drop (call $advise (i32.const 0) (i64.const 0) (i64.const 0) (i32.const 99)))))";
    let folder = Folder::with_sum(&[]);
    folder.write("a.wasm", wat::parse_str(module).unwrap());
    assert_eq!(folder.verdicts("test a.wasm"), "RE");
}

#[test]
fn standard_input_is_a_file_natively_too() {
    let folder =
        Folder::with_sum(&[("a.py", "import os\nprint(sum(map(int, os.read(0, os.fstat(0).st_size).split())))")]);
    assert_eq!(["", "--native"].map(|flag| folder.verdicts(&format!("test a.py {flag}"))), ["AC", "AC"]);
}
