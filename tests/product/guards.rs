//! Nothing is lost, and nothing decides a verdict unasked.

use crate::support::*;

const ACCEPTS_ALL: (&str, &str) = ("checker.py", "");
const PROBLEM: (&str, &str) = ("P.jsonl", r#"{"id": 1, "tests": [{"input": "1 2", "output": "3"}]}"#);

#[test]
fn results_overwrite_no_program_header_or_answer() {
    let folder =
        Folder::new(&[("a.py", SUM_PY), ("a.h", "int a;"), ("tests/in/1.in", "1 2"), ("tests/out/1.out", "3")]);
    folder.script("a.out", "");
    for name in ["a.out", "a.h", "tests/out/1.out"] {
        folder.run(&format!("test a.py --out {name}")).expect(2, &["would be overwritten"]);
    }
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let ran = Folder::with_sum(&[("a.py", SUM_PY)]).command("test a.py --json").stdout(full).output().unwrap();
    assert_eq!(ran.status.code(), Some(2));
}

#[test]
fn a_checker_found_by_name_is_announced_and_stays_with_its_problem() {
    let submission = r#"{"id": 1, "problem": 1, "language": "python", "source": "print(4)"}"#;
    let folder = Folder::with_sum(&[("sol.py", "print(4)"), ACCEPTS_ALL, PROBLEM, ("S.jsonl", submission)]);
    folder.run("test").expect(0, &["checker.py decides"]);
    folder.run("grade --problems P.jsonl --submissions S.jsonl").expect(1, &["WA"]);
    [("p/sol.py", "print(4)"), ("p/tests/1.in", ""), ("p/tests/1.ans", "3")]
        .into_iter()
        .for_each(|(name, text)| folder.write(name, text));
    assert_eq!(folder.verdicts("test p/sol.py -d p/tests"), "WA");
}

#[test]
fn a_checker_may_quote_a_traceback() {
    let checker = "import sys\nexit(open(sys.argv[2]).read())";
    let folder = Folder::with_sum(&[("a.py", "print('Traceback (most recent call last):')"), ("check.py", checker)]);
    assert_eq!(folder.verdicts("test a.py --checker check.py"), "WA");
}

#[test]
fn a_missing_compiler_costs_only_its_submissions_and_main_chooses_the_language() {
    let mut folder = Folder::with_sum(&[
        ("class/a.rs", "fn main() { /* new */ }"),
        ("class/c.PY", SUM_PY),
        ("class/d/hw.py", SUM_PY),
        ("class/d/venv/x.py", ""),
        ("class/b/main.py", SUM_PY),
        ("class/b/gen.cpp", ""),
    ]);
    folder.environment.push(("PATH", String::new()));
    assert_eq!(folder.json("grade class")["verdicts"], serde_json::json!({"AC": 3, "JE": 1}));
}

#[test]
fn a_package_keeps_its_own_rules_and_needs_an_accepted_solution() {
    let folder = Folder::new(&[
        ("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 3}"),
        ("data/secret/1.in", "1 2\n"),
        ("data/secret/1.ans", "3\n"),
        (".config/fuelrun/fuelrun.toml", "time-limit = 7"),
    ]);
    folder.run("verify").expect(2, &["no accepted solution"]);
    folder.write("submissions/accepted/a.py", SUM_PY);
    folder.run("verify").expect(0, &["judged at 3 s"]);
    std::os::unix::fs::symlink(project("templates/python/sol.py"), folder.path("submissions/accepted/b.py")).unwrap();
    folder.run("verify").expect(2, &["leads out of the package"]);
    for limit in ["1.5e19", "'5'", "5s"] {
        folder.write("problem.yaml", format!("problem_format_version: 2025-09\nlimits: {{time_limit: {limit}}}"));
        folder.run("verify").expect(2, &["`time_limit` must be a plain number"]);
    }
}

#[test]
fn a_regression_does_not_become_the_baseline() {
    let folder = Folder::with_sum(&[("a.py", SUM_PY)]);
    folder.run("bench a.py --save-baseline saved").expect(0, &[]);
    let saved = folder.read("saved");
    folder.write("a.py", format!("sum(range(9999))\n{SUM_PY}"));
    folder.run("bench a.py --baseline saved --save-baseline saved").expect(1, &["not saved"]);
    assert_eq!(folder.read("saved"), saved);
}

#[test]
fn hash_says_when_an_answer_changes_or_a_file_outranks_it() {
    let folder = Folder::with_sum(&[("a.py", SUM_PY), ("b.py", "print(4)")]);
    folder.run("hash a.py").expect(0, &["recorded 1 answer,", "answer file"]).lacks("changed");
    folder.run("hash b.py").expect(0, &["1 answer changed"]);
}

#[test]
fn words_mean_what_was_typed() {
    let folder = Folder::with_sum(&[("a.py", "import sys\nprint(sys.argv[1:])"), ("gen.py", "")]);
    folder.run("run a.py -- -nc").expect(0, &["['-nc']"]);
    assert_eq!(folder.verdicts("test a.py --memory-limit 32KiB"), "MLE");
    folder.run("stress a.py --brute a.py --gen-args {n}").expect(2, &["no size"]);
    folder.script("shows", "cat \"${1#--file=}\" | tr -d ' 1' | tr 2 3");
    assert_eq!(folder.verdicts("test ./shows --args=--file={input}"), "AC");
}

#[test]
fn a_go_program_imports_nothing_from_outside_its_own_folder() {
    let mut folder = Folder::with_sum(&[("ann/lib/lib.go", "package lib\nconst Answer = 3\n")]);
    folder.environment.push(("FUELRUN_NO_LANDLOCK", "1".into()));
    let outside = format!("{}{}", "../".repeat(40), &folder.path("ann/lib").to_str().unwrap()[1..]);
    let spellings = [
        format!("\"{outside}\""),
        format!("/* func */ (\n// var\nlib `{outside}`)"),
        format!("\"{}\"", outside.replace('.', "\\x2e")),
        format!("\"fmt/{outside}\""),
    ];
    for import in spellings {
        folder.write(
            "bob.go",
            format!("package main\nimport \"fmt\"\nimport {import}\nfunc main() {{ fmt.Println(lib.Answer) }}\n"),
        );
        folder.run("test bob.go").expect(1, &["CE", "can import only the standard library"]);
    }
    folder.write("bob.go", "package main\nimport \"fmt\" // \"../a\"\nfunc main() { fmt.Println(len(\"../\")) }\n");
    folder.run("test bob.go").expect(0, &[]);
}

#[test]
fn a_submitted_module_may_be_larger_than_a_source() {
    let folder = Folder::new(&[("tests/1.in", ""), ("tests/1.ans", "")]);
    for (name, mebibytes) in [("class/large.wasm", 20), ("class/too-large.wasm", 65)] {
        let mut wasm = wat::parse_str(r#"(module (memory (export "memory") 1) (func (export "_start")))"#).unwrap();
        let padding = wasm_encoder::CustomSection { name: "padding".into(), data: vec![1; mebibytes << 20].into() };
        wasm_encoder::Section::append_to(&padding, &mut wasm);
        folder.write(name, wasm);
    }
    folder.run("grade class").expect(1, &["1 AC", "1 CE", "the limit is 64 MiB"]);
}
