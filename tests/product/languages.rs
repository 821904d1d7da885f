//! Unchanged code in each language, and the native fallback.

use crate::support::*;

fn same_as_native(extensions: &[&str]) {
    let folder = Folder::copy_of("tests/fixtures/idioms");
    let is_program =
        |name: &String| !name.starts_with("lib_") && extensions.contains(&name.rsplit('.').next().unwrap());
    let programs: Vec<_> = names_in(&folder.path("")).into_iter().filter(is_program).collect();
    assert!(programs.len() >= 2);
    for name in programs {
        let [sandboxed, native] =
            ["", "--native"].map(|flag| folder.run(&format!("run {name} input.txt {flag}")).expect(0, &[]).stdout);
        assert!(!native.is_empty());
        assert_eq!(sandboxed, native, "{name}");
    }
}

#[test]
fn c_and_cpp_print_what_gcc_builds_print() {
    same_as_native(&["c", "cpp"]);
}

#[test]
fn python_prints_what_the_machines_python_prints() {
    same_as_native(&["py"]);
}

#[test]
fn rust_and_go_print_what_native_builds_print() {
    same_as_native(&["rs", "go"]);
}

#[test]
fn cpp23_has_format_and_print() {
    let folder = Folder::with_sum(&[("a.cpp", "#include <print>\nint main() { std::println(\"{:.0f}\", 3.2); }")]);
    assert_eq!(folder.verdicts("test a.cpp --cflag=-std=gnu++23"), "AC");
}

#[test]
fn rust_has_proconio_and_names_a_panic() {
    let folder = Folder::with_sum(&[(
        "a.rs",
        "use proconio::{fastout, input};\n#[fastout]\nfn main() { input! { a: usize, b: usize } println!(\"{}\", a + b); }",
    )]);
    assert_eq!(folder.verdicts("test a.rs"), "AC");
    let checked_multiply = "std::hint::black_box(\"3000000000000000000\").parse::<i64>().unwrap() / 10i64.pow(18)";
    folder.write("wide.rs", format!("fn main() {{ println!(\"{{}}\", {checked_multiply}) }}"));
    assert_eq!(folder.verdicts("test wide.rs"), "AC");
    folder.write(
        "b.rs",
        "fn main() {\n    let list = vec![1];\n    println!(\"{}\", list[std::env::args().count()]);\n}",
    );
    folder.run("test b.rs").expect(1, &["RE", "panic at b.rs:3", "index out of bounds"]);
}

#[test]
fn go_joins_the_meter() {
    let folder = Folder::with_sum(&[("a.go", "package main\nfunc main() { panic(\"lost\") }")]);
    let report = folder.json("test a.go");
    assert!(text(&report["meter"]).contains(" go1."));
    assert_eq!(report["solutions"][0]["cases"][0]["detail"], "panic: lost");
}

#[test]
fn python_imports_its_own_modules_and_named_packages_and_nothing_else() {
    let source = "import os, helper\nfrom tools.deep import two\nimport vendored\nassert not os.path.exists('/src/tests') and not os.path.exists('/src/other.py')\nprint(helper.one + two + vendored.none)";
    let folder = Folder::with_sum(&[
        ("a.py", source),
        ("helper.py", "one = 1"),
        ("tools/deep.py", "two = 2"),
        ("other.py", ""),
        ("elsewhere/vendored/__init__.py", "none = 0"),
    ]);
    assert_eq!(folder.verdicts("test a.py --package elsewhere/vendored"), "AC");
    folder.write("b.py", "def solve():\n    import numpy\nsolve()");
    folder
        .run("test b.py")
        .expect(1, &["No module named 'numpy'", "--native", "File \"b.py\", line 2, in solve", "import numpy"]);
}

#[test]
fn configuration_adds_flags_defines_and_include_folders() {
    let folder = Folder::with_sum(&[
        (
            "a.cpp",
            "#include <cstdio>\n#include <lib.h>\nint main() { printf(\"%d\", ONE + TWO + (__cplusplus != 201703)); }",
        ),
        ("headers/lib.h", "#define ONE 1"),
    ]);
    folder.run("test a.cpp").expect(1, &["lib.h", "hint:"]);
    folder.write("fuelrun.toml", "[language.cpp]\nflags = ['-std=c++17']\ndefines = ['TWO=2']\ninclude = ['headers']");
    assert_eq!(folder.verdicts("test a.cpp"), "AC");
    assert_eq!(folder.verdicts("test a.cpp --native"), "AC");
}

#[test]
fn java_and_node_run_only_natively() {
    let java =
        "class Helper {}\npublic class Main { public static void main(String[] words) { System.out.println(3); } }";
    let folder = Folder::with_sum(&[("a.java", java), ("a.js", "console.log(3)")]);
    folder.run("test a.java").expect(2, &["--native"]);
    assert_eq!(folder.verdicts("test a.java a.js --native"), "AC | AC");
}

#[test]
fn native_runs_have_the_same_verdicts() {
    let sources = [
        ("spin", "for (;;);"),
        ("grow", "for (;;) memset((char *volatile){malloc(1 << 20)}, 1, 1 << 20), sched_yield();"),
        ("flood", "for (;;) puts(\"ab\");"),
        ("crash", "*(volatile int *)0 = 1;"),
        ("ignores", "puts(\"3\");"),
    ];
    let folder = Folder::with_sum(&[]);
    folder.write("tests/1.in", "1 ".repeat(40 << 20));
    sources.iter().for_each(|(name, body)| folder.write(&format!("{name}.c"), format!("#include <sched.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nint main() {{ {body} }}")));
    let arguments = "test spin.c grow.c flood.c crash.c ignores.c --native --cflag=-fno-builtin -t 1 --memory-limit 32MiB --output-limit 1MiB";
    assert_eq!(folder.verdicts(arguments), "TLE | MLE | OLE | RE | AC");
    let solution = folder.json("test 'echo 3 $HOME; true'")["solutions"][0].take();
    assert!(
        solution["sandboxed"] == false
            && solution["cases"][0]["fuel"].is_null()
            && text(&solution["cases"][0]["detail"]).contains("$HOME;")
    );
}

#[test]
fn a_whole_process_tree_ends_on_a_time_out_and_on_ctrl_c() {
    let folder = Folder::with_sum(&[]);
    folder.script("parent", "sleep 60 & first=$!; setsid sleep 60 & echo $first $! > children; while :; do :; done");
    let is_alive =
        |id: &str| std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    let dead = || folder.read("children").split_whitespace().filter(|id| !is_alive(id)).count();
    // A killed process ends when it is next scheduled, which is long before its sleep would.
    let pause = |_: &i32| std::thread::sleep(std::time::Duration::from_millis(50));
    let are_gone = || (0..100).inspect(pause).any(|_| dead() == 2);
    assert_eq!(folder.verdicts("test ./parent -t 0.5"), "TLE");
    assert!(are_gone());
    folder.write("children", "");
    let mut running = folder.start("test ./parent -t 100");
    wait_until("the children start", || !folder.read("children").is_empty());
    assert_eq!(running.interrupt(), Some(130));
    assert!(are_gone());
}

#[test]
fn cross_check_shows_what_the_sandbox_cannot_match() {
    let folder =
        Folder::with_sum(&[("a.c", "#include <stdio.h>\nint main() {\n#ifdef __wasm__\nputs(\"3\");\n#endif\n}")]);
    folder.run("test a.c --cross-check").expect(1, &["1 of 1 passed", "the native build differs"]);
}
