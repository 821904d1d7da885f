//! Floating point gives the digits that gcc and glibc give on x86-64.

use crate::support::*;

#[test]
fn long_double_arithmetic_conversions_and_text_are_x87s_bit_for_bit() {
    let printed = Folder::copy_of("tests/fixtures/numbers").prints_the_same_natively("long_double.cpp", "3000");
    assert!(printed.contains("64 18 21 64 18 21\n1 0.1000000000000000000013553 "));
}

#[test]
fn a_program_that_names_float128_has_its_113_bits() {
    let body = r#"long number; cin >> number;
        __float128 large = number, square = large * large + 1;
        printf("%ld %.20Lf %.3Lf", (long)(square - large * large), logl(number) / logl(number), floorl(2.5L * argc));"#;
    let printed = Folder::new(&[("a.cpp", &cpp(body))]).prints_the_same_natively("a.cpp", "12345678901234567");
    assert!(printed.starts_with("1 "));
}

/// glibc uses fused multiplication where the processor has it, and x87's instructions are not always
/// correctly rounded. So a few last bits differ between processors, too.
#[test]
fn mathematical_functions_nearly_always_give_glibcs_last_bit() {
    let folder = Folder::copy_of("tests/fixtures/numbers");
    folder.write("count", "1000");
    let [ours, theirs] =
        ["", "--native"].map(|flag| folder.run(&format!("run libm.c count {flag}")).expect(0, &[]).stdout);
    assert!(ours.lines().count() > 200 && ours.lines().count() == theirs.lines().count());
    for (ours, theirs) in ours.lines().zip(theirs.lines()) {
        let name = ours.split(' ').next().unwrap();
        let differing = ours.split(' ').zip(theirs.split(' ')).filter(|(one, other)| one != other).count();
        let allowed_percent = if name.contains("l:") { 10 } else { 1 };
        assert!(differing * 100 <= ours.split(' ').count() * allowed_percent, "{name}: {differing} differ");
    }
}

#[test]
fn python_and_rust_use_the_same_functions() {
    let rust = r#"fn main() {
        let number = |whole: i32| std::hint::black_box(f64::from(whole));
        println!("{}", number(-6).atan2(number(-4)));
        for x in (1..50).map(number) { println!("{} {} {} {}", x.cbrt(), x.log10(), x.tan(), (x as f32).tan()); }
    }"#;
    let python = "from math import *\nprint(atan2(-6, -4))\nfor x in range(1, 50): print(cbrt(x), log10(x), tan(x))";
    let folder = Folder::new(&[("a.rs", rust), ("a.py", python)]);
    for program in ["a.py", "a.rs"] {
        assert!(folder.prints_the_same_natively(program, "").starts_with("-2.158798930342464\n"));
    }
}

#[test]
fn calls_that_gcc_folds_are_constants() {
    Folder::copy_of("tests/fixtures/numbers").prints_the_same_natively("constants.cpp", "");
    let own_headers = "#include <cmath>\n#include <cstdio>\nint log2(int) { return 0; }\n\
        constexpr float root = std::sqrt(9.0f);\nint main() { printf(\"%g\", root + log2(8)); }";
    let c = "#include <math.h>\n#include <stdio.h>\nconst double pi = acos(-1), also = 4 * atan(1.0);\n\
        int main(int count, char **words) { printf(\"%d\", pi == M_PI && also == acos(-count) ? 3 : 0); }";
    let not_constant = "#include <cmath>\nconstexpr double root = std::sqrt(-1.0);\nint main() {}";
    let folder = Folder::with_sum(&[("a.cpp", own_headers), ("a.c", c), ("b.cpp", not_constant)]);
    assert_eq!(folder.verdicts("test a.cpp a.c b.cpp"), "AC | AC | CE");
}
