//! A source costs the same under any file name, and messages show the name that the user gave it.

use crate::support::*;

/// Longer than any alignment, so that it would move the data that follows it.
const NAME: &str = "a_solution_whose_name_is_a_good_deal_longer_than_main_is_and_then_some_more";

/// Programs that hold their own file's name. They print 3, or fail on line 3 if their input is 0.
const PROGRAMS: [(&str, &str); 5] = [
    (
        "c",
        "#include <assert.h>\n#include <stdio.h>\nint main() { assert(getchar() != '0'); puts(\"3\"); fputs(__FILE__, stderr); }\n",
    ),
    (
        "cpp",
        "#include <cassert>\n#include <cstdio>\nint main() { assert(getchar() != '0'); puts(\"3\"); fputs(__FILE__, stderr); }\n",
    ),
    ("py", "line = input()\n\nassert line != '0'\nprint(3)\n"),
    (
        "rs",
        "fn main() {\nlet line = std::io::stdin().lines().next().unwrap().unwrap();\nassert!(line != \"0\");\nprint!(\"3\"); eprint!(\"{}\", file!()) }\n",
    ),
    ("go", "package main\nimport \"fmt\"\nfunc main() { var n int; fmt.Scan(&n); fmt.Println(3 / n) }\n"),
];

#[test]
fn test_and_grade_agree_on_fuel_whatever_the_file_is_called() {
    for (extension, source) in PROGRAMS {
        let path = format!("class/{NAME}.{extension}");
        let folder = Folder::with_sum(&[(&path, source)]);
        folder.run("grade class --out R.jsonl").expect(0, &[]);
        let graded: serde_json::Value = serde_json::from_str(&folder.read("R.jsonl")).unwrap();
        assert_eq!(folder.case(&format!("test {path} -d tests")), graded["cases"][0], "{extension}");
    }
}

#[test]
fn failures_and_compile_errors_name_the_users_file() {
    for (extension, source) in PROGRAMS {
        let (name, standard) = (format!("b.{extension}"), format!("main.{extension}"));
        let folder = Folder::new(&[(&name, source), ("tests/1.in", "0\n"), ("tests/1.ans", "3\n")]);
        folder.run(&format!("test {name}")).expect(1, &["RE", &format!("{name}:3")]).lacks(&standard);
        folder.write(&name, format!("{source})\n"));
        let ran = folder.run(&format!("test {name} --json")).expect(1, &["CE"]).lacks(&standard);
        assert!(ran.stdout.matches(&name).count() > 1, "{ran:?}");
    }
}

#[test]
fn other_names_are_left_as_they_are() {
    let words = "domain.py unittest/main.py main.pyc";
    let folder = Folder::new(&[("b.py", &format!("import sys\nprint('{words}', __file__, file=sys.stderr)"))]);
    folder.run("run b.py").expect(0, &[&format!("{words} /src/b.py")]);
}

#[test]
fn a_program_that_refers_to_its_own_file_keeps_its_name() {
    let folder = Folder::with_sum(&[
        (
            "twice.c",
            "#ifndef ONCE\n#define ONCE\n#include \"twice.c\"\nint main() { puts(\"3\"); }\n#else\n#include <stdio.h>\n#endif\n",
        ),
        ("itself.py", "THREE = 3\nif __name__ == '__main__':\n    import itself\n    print(itself.THREE)\n"),
        ("other.py", "import main\nprint(main.THREE)\n"),
        ("main.py", "THREE = 3\n"),
    ]);
    assert_eq!(folder.verdicts("test twice.c itself.py other.py"), "AC | AC | AC");
}
