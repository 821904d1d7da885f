//! Each verdict, the meter, and that results depend on nothing but their inputs.

use crate::support::*;

#[test]
fn the_example_has_a_right_a_wrong_and_a_slow_solution() {
    let folder = Folder::copy_of("examples/max-subarray");
    assert_eq!(folder.verdicts("test right.cpp wrong.cpp slow.cpp"), "AC AC AC AC | AC WA AC AC | AC AC AC TLE");
    let ran = folder
        .run("test wrong.cpp")
        .expect(1, &["token 1: expected -3, found 0", "-8 -3 -6", "1 - -3", "1 + 0", "3 of 4 passed"]);
    folder.run(&ran.command_after("rerun:")).expect(1, &["0 of 1 passed"]);
}

#[test]
fn a_runtime_error_names_its_cause_and_its_function() {
    let source = "#include <bits/stdc++.h>\nvolatile int zero;\n\
        __attribute__((noinline)) int endless() { int deeper = zero ? 0 : endless(); zero = 0; return deeper; }\n\
        __attribute__((noinline)) int culprit(int kind) {\n\
          if (kind == 1) return 7 / zero;\n  if (kind == 2) *(int *)(long)zero = 1;\n  assert(kind != 3);\n\
          if (kind == 4) return std::vector<int>().at(zero);\n  if (kind == 5) abort();\n  if (kind == 6) exit(200);\n\
          if (kind == 7) { volatile char frame[999]; frame[zero] = 1; return culprit(kind) + frame[1]; }\n\
          if (kind == 8) return endless();\n  return 0;\n}\n\
        int main() { int kind; std::cin >> kind; return culprit(kind); }";
    let folder = Folder::new(&[("a.cpp", source)]);
    (1..=8).for_each(|kind| folder.write(&format!("tests/{kind}.in"), kind.to_string()));
    let cases = folder.json("test a.cpp --memory-limit 256MiB")["solutions"][0]["cases"].take();
    let details: Vec<_> = cases.as_array().unwrap().iter().map(|case| text(&case["detail"])).collect();
    let expected = [
        "integer division by zero, in culprit",
        "invalid memory access (a null or wild pointer), in culprit",
        "assertion `kind != 3` failed at a.cpp:7, in culprit",
        "uncaught exception std::out_of_range, in culprit",
        "aborted, in culprit",
        "exit code 200",
        "stack overflow, in culprit",
        "stack overflow, in endless",
    ];
    assert_eq!(details, expected);
    assert_eq!(each(&cases, "verdict"), ["RE"; 8].join(" "));
    assert!(cases[7]["fuel"].is_u64() && cases[7]["memory"].as_u64() > Some(256 << 20), "{cases}");
}

#[test]
fn too_much_memory_is_never_shown_as_a_crash() {
    let global = "#include <cstdio>\n#include <cstring>\nchar big[200 << 20];\nint main() { memset(big, getchar(), sizeof big); puts(big); }";
    let vector = cpp("vector<char> big(200 << 20, getchar()); cout << big[getchar()];");
    let huge = cpp("vector<long> big(1000000000000L + getchar()); cout << big[getchar()];");
    let folder = Folder::with_sum(&[
        ("global.cpp", global),
        ("vector.cpp", &vector),
        ("huge.cpp", &huge),
        ("list.py", "[0] * 10**8"),
        ("error.py", "bytearray(10**13)"),
    ]);
    assert_eq!(
        folder.verdicts("test global.cpp vector.cpp huge.cpp list.py error.py --memory-limit 64MB"),
        "MLE | MLE | MLE | MLE | MLE"
    );
}

#[test]
fn memory_counts_the_stack_that_is_used_and_not_the_input() {
    let folder = Folder::new(&[
        ("a.cpp", &cpp("long n; scanf(\"%ld\", &n); volatile char local[n]; local[0] = 1;")),
        ("tests/1.in", "1"),
        ("tests/2.in", "30000000"),
    ]);
    folder.write("tests/3.in", "1 ".repeat(20 << 20));
    let cases = folder.json("test a.cpp")["solutions"][0]["cases"].take();
    let [small, deep, long_input] = [0, 1, 2].map(|index| cases[index]["memory"].as_u64().unwrap());
    assert!(small < 1 << 20 && long_input == small && (30_000_000..31_000_000).contains(&deep), "{cases}");
}

#[test]
fn endless_output_is_cut_off_and_a_long_answer_passes() {
    let folder = Folder::new(&[
        ("flood.cpp", &cpp("for (;;) puts(\"ab\");")),
        ("long.py", "print('ab ' * 17_000_000)"),
        ("tests/1.in", ""),
    ]);
    folder.write("tests/1.ans", "ab ".repeat(17_000_000));
    assert_eq!(folder.verdicts("test flood.cpp long.py --output-limit 60MiB"), "OLE | AC");
    folder.write("long.py", "print('ab ' * 16_000_000, 'x')");
    assert!(folder.run("test long.py").expect(1, &["token 16000001: expected ab, found x"]).stdout.len() < 2000);
}

#[test]
fn compile_errors_are_the_compilers_own() {
    let folder = Folder::with_sum(&[
        ("my file.cpp", "int main() {\n  return missing;\n}"),
        ("empty.c", ""),
        ("bad.py", "print(1\n"),
        ("bad.rs", "fn main() { nothing() }"),
    ]);
    folder
        .run("test 'my file.cpp'")
        .expect(1, &["my file.cpp:2:10: error: use of undeclared identifier 'missing'", "CE"]);
    folder.run("test bad.py").expect(1, &["File \"bad.py\", line 1", "SyntaxError"]);
    folder.run("test bad.rs").expect(1, &["bad.rs:1:13"]);
    assert_eq!(folder.verdicts("test empty.c"), "CE");
}

#[test]
fn a_run_passes_with_exactly_its_fuel() {
    let growing = cpp("vector<int> grown(1 << 20, getchar()); cout << 3 + grown[getchar()] - grown[0];");
    let folder = Folder::with_sum(&[("a.cpp", &growing), ("a.py", SUM_PY)]);
    for program in ["a.cpp", "a.py"] {
        let fuel = folder.case(&format!("test {program}"))["fuel"].as_u64().unwrap();
        assert_eq!(folder.verdicts(&format!("test {program} --fuel {fuel}")), "AC");
        assert_eq!(folder.verdicts(&format!("test {program} --fuel {}", fuel - 1)), "TLE");
    }
}

/// A change here changes users' baselines, so the meter's name must change with it.
#[test]
fn fuel_and_memory_have_their_golden_values() {
    let folder = Folder::with_sum(&[
        ("a.cpp", &sum_cpp()),
        ("a.py", SUM_PY),
        ("a.c", "#include <stdio.h>\nint main() { puts(\"3\"); }"),
        ("a.rs", "fn main() { println!(\"3\") }"),
    ]);
    let count_down =
        "(module (memory (export \"memory\") 1) (func (export \"_start\") (local i32) (local.set 0 (i32.const 1000))
        (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))";
    folder.write("loop.wasm", wat::parse_str(count_down).unwrap());
    insta::assert_snapshot!(format!("{:#}", folder.json("test a.c a.cpp a.py a.rs loop.wasm")));
}

#[test]
fn json_is_the_same_under_any_jobs_cache_folder_load_and_engine() {
    let noisy = cpp(
        "mt19937 draw(random_device{}() + time(0) + clock()); double sum = 0; for (int i = 0; i < 9999; i++) sum += sin(draw());\
        long a, b; cin >> a >> b; assert(a != 13); if (a % 5 == 0) cout << sum; cout << a + b;",
    );
    let make = || {
        let folder = Folder::new(&[
            ("a.cpp", &noisy),
            ("b.py", "import random, time\nprint(random.random(), time.time(), hash('a'), id([]))"),
        ]);
        for case in 1..=40 {
            folder.write(&format!("tests/{case}.in"), format!("{case} 1"));
            folder.write(&format!("tests/{case}.ans"), (case + 1).to_string());
        }
        folder
    };
    let (warm, mut cold) = (make(), make().with_cold_cache());
    let expected = warm.run("test a.cpp b.py --json -j 1").expect(1, &["assertion"]).stdout;
    assert_eq!(cold.run("test a.cpp b.py --json -j 8").stdout, expected);
    assert_ne!(warm.run("test a.cpp b.py --json --seed 1").stdout, expected);
    warm.write("spin.py", "while True: pass");
    let load = warm.start("test spin.py -j 8 -t 1000");
    assert_eq!(warm.run("test a.cpp b.py --json -j 8").stdout, expected);
    drop(load);

    let expected = warm.run("test a.cpp --json").stdout;
    for engine in ["unoptimised", "baseline", "pulley"] {
        cold.environment.push(("FUELRUN_ENGINE", engine.into()));
        assert_eq!(cold.run("test a.cpp --json").stdout, expected, "{engine}");
    }
}

#[test]
fn a_run_near_its_limit_never_flakes() {
    let folder = Folder::new(&[("a.c", "int main() { for (volatile int i = 0; i < 2000000; i++); }")]);
    (0..50).for_each(|case| ["in", "ans"].iter().for_each(|kind| folder.write(&format!("tests/{case}.{kind}"), "")));
    let fuel = folder.case("test a.c")["fuel"].as_u64().unwrap();
    let [one, many] = [1, 8]
        .map(|jobs| folder.run(&format!("test a.c --json -j {jobs} --fuel {}", fuel * 100 / 95)).expect(0, &[]).stdout);
    assert_eq!(one, many);
}

#[test]
fn short_address_space_changes_nothing() {
    let folder = Folder::with_sum(&[("a.cpp", &sum_cpp())]);
    let expected = folder.run("test a.cpp --json").stdout;
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "ulimit -v 4000000; exec \"$0\" test a.cpp --json", env!("CARGO_BIN_EXE_fuelrun")])
        .current_dir(folder.path(""));
    let output = limited.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{output:?}");
}

#[test]
fn clocks_follow_fuel_and_sleep_only_moves_them() {
    let source = "import time\nstart = time.monotonic()\ntime.sleep(86400)\nassert 86400 <= time.monotonic() - start < 86401\nwhile time.process_time() < 0.01: pass\nprint(3)";
    let case = Folder::with_sum(&[("a.py", source)]).case("test a.py -t 30000");
    assert!(case["verdict"] == "AC" && (0.01..0.011).contains(&case["seconds"].as_f64().unwrap()), "{case}");
}

#[test]
fn a_guest_has_a_private_empty_folder_and_no_environment() {
    let source = cpp(
        "assert(filesystem::is_empty(\".\") && !getenv(\"PATH\") && !fopen(\"tests/1.ans\", \"r\") && !fopen(\"../../etc/passwd\", \"r\"));\
        puts(\"3\"); freopen(\"out.txt\", \"w\", stdout); puts(\"private\"); fflush(stdout); string word; ifstream(\"out.txt\") >> word; assert(word == \"private\");",
    );
    let folder = Folder::with_sum(&[("a.cpp", &source), ("out.txt", "mine"), ("tests/2.in", ""), ("tests/2.ans", "3")]);
    assert_eq!(folder.verdicts("test a.cpp -j 1"), "AC AC");
    assert_eq!(folder.read("out.txt"), "mine");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let folder = Folder::new(&[
        ("a.py", "import sys\nprint('\\x1b[2J\\x9b', file=sys.stderr)\nprint('\\x1b]0;title\\a')"),
        ("tests/\x1b[1m.in", "\x07"),
        ("tests/\x1b[1m.ans", "3"),
    ]);
    folder
        .run("test a.py --color always")
        .expect(1, &["\\x1b]0;title\\x07", "\\x1b[2J\\x9b", "\x1b[1m"])
        .lacks("\x07")
        .lacks("\x1b[2J")
        .lacks("\u{9b}");
    folder.run("test a.py").lacks("\x1b");
}

#[test]
fn a_changed_header_or_flag_rebuilds() {
    let folder = Folder::with_sum(&[
        ("src/main.c", "#include <stdio.h>\n#include \"../k.h\"\nint main() { printf(\"%d\", K + J); }"),
        ("k.h", "#define K 3\n"),
    ]);
    assert_eq!(folder.verdicts("test src/main.c -DJ=0"), "AC");
    let modified = std::fs::metadata(folder.path("k.h")).unwrap().modified().unwrap();
    folder.write("k.h", "#define K 4\n");
    std::fs::File::open(folder.path("k.h")).unwrap().set_modified(modified).unwrap();
    assert_eq!(folder.verdicts("test src/main.c -DJ=0"), "WA");
    assert_eq!(folder.verdicts("test src/main.c -DJ=-1"), "AC");
}

#[test]
fn bad_programs_get_one_line_that_names_the_file() {
    let folder = Folder::with_sum(&[("junk.wasm", "not a module"), ("notes.txt", "")]);
    let importing =
        "(module (import \"env\" \"launch\" (func)) (memory (export \"memory\") 1) (func (export \"_start\")))";
    folder.write("imports.wasm", wat::parse_str(importing).unwrap());
    folder.write("library.wasm", wat::parse_str("(module)").unwrap());
    let expected = [
        ("gone.cpp", "no such file"),
        ("junk.wasm", "not a valid WebAssembly module"),
        ("imports.wasm", "env::launch"),
        ("library.wasm", "_start"),
        ("notes.txt", "no language"),
    ];
    for (program, cause) in expected {
        assert_eq!(folder.run(&format!("test {program}")).expect(2, &[program, cause]).stderr.lines().count(), 1);
    }
}

#[test]
fn run_passes_output_through_and_puts_the_cost_on_stderr() {
    let folder = Folder::with_sum(&[
        ("a.py", "import sys\nprint(input(), *sys.argv[1:])\nprint('aside', file=sys.stderr)"),
        ("fails.py", "exit(3)"),
    ]);
    assert_eq!(folder.run("run a.py tests/1.in -- x 'y z'").expect(0, &["aside", "fuel "]).stdout, "1 2 x y z\n");
    folder.run("run fails.py").expect(1, &["RE: exit code 3"]);
}
