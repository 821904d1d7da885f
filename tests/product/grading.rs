//! `grade`, on one machine.

use serde_json::{Value, json};

use crate::support::*;

pub fn lines(text: &str) -> Value {
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// Two problems, and `count` distinct submissions of which every third is wrong.
pub fn batch(count: usize) -> Folder {
    let problem = |id| json!({"id": id, "tests": [{"input": "1 2", "output": "3"}, {"input": format!("{}4", "0 ".repeat(3000)), "output": "4"}], "time_limit": 1});
    let submission = |id: usize| {
        let source = format!("sum(range(200000))\nprint(sum(map(int, input().split())) + {}) # {id}", id % 3 / 2);
        json!({"id": id, "problem": if id.is_multiple_of(2) { "even" } else { "odd" }, "language": "python", "source": source})
    };
    Folder::new(&[
        ("P.jsonl", &format!("{}\n{}\n", problem("even"), problem("odd"))),
        ("S.jsonl", &itertools::join((0..count).map(submission), "\n")),
    ])
}

pub const GRADE: &str = "grade --problems P.jsonl --submissions S.jsonl";

#[test]
fn a_class_gets_a_gradebook_with_points() {
    let folder =
        Folder::new(&[("fuelrun.toml", "[group.easy]\npoints = 40\n[group.hard]\npoints = 60\nscoring = 'per-case'")]);
    for (name, input, answer) in
        [("easy/1", "1 2", "3"), ("easy/2", "2 2", "4"), ("hard/1", "3 3", "6"), ("hard/2", "0 0", "0")]
    {
        folder.write(&format!("tests/{name}.in"), input);
        folder.write(&format!("tests/{name}.ans"), answer);
    }
    let files = [
        ("1.py", SUM_PY),
        ("2.py", SUM_PY),
        ("=3<&>.py", "print(eval(input().replace(' ', '*')) or '\\x00<0')"),
        (
            "4/main.c",
            "#include <stdio.h>\nint add(int, int);\nint main() { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\", add(a, b)); }",
        ),
        ("4/add.c", "int add(int a, int b) { return a + b + (a == 3); }"),
        ("4/fuelrun.toml", "tolerance = 100"),
        ("5.py", "from helper import *"),
        ("helper.py", "print(3"),
    ];
    files.iter().for_each(|(name, source)| folder.write(&format!("class/{name}"), source));
    folder
        .run("grade class --csv book.csv --junit junit.xml --html page.html")
        .expect(1, &["6 submissions", "1 repeated, or judged earlier", "70 pts"]);
    insta::assert_snapshot!(folder.read("book.csv"));
    let junit = folder.read("junit.xml");
    let mut reader = quick_xml::Reader::from_str(&junit);
    while reader.read_event().unwrap() != quick_xml::events::Event::Eof {}
    assert!(junit.contains("=3&lt;&amp;&gt;.py") && junit.matches("<testcase ").count() == 21 && !junit.contains('\0'));
    assert!(folder.read("page.html").contains("=3&lt;&amp;&gt;.py"));
    folder.run("test class/1.py --csv one.csv").expect(0, &["100 of 100 points"]);
    assert!(folder.read("one.csv").contains("class/1.py,,AC,4,4,100,100"));
}

#[test]
fn a_bad_line_costs_only_its_submission() {
    let folder = batch(2);
    let bad = [
        r#"{"id": "cut"#,
        r#"{"id": "a", "problem": "lost", "language": "c", "source": ""}"#,
        r#"{"id": "b", "problem": "odd", "language": "cobol", "source": ""}"#,
        r#"{"id": "c"}"#,
    ];
    folder.write("S.jsonl", format!("\u{feff}{}\r\n\r\n{}", bad.join("\r\n"), folder.read("S.jsonl")));
    folder.run(&format!("{GRADE} --out R.jsonl")).expect(
        2,
        &[
            "S.jsonl:1: EOF",
            "S.jsonl:2: there is no problem",
            "S.jsonl:3: unknown language",
            "S.jsonl:4: missing field",
        ],
    );
    assert_eq!(each(&lines(&folder.read("R.jsonl")), "verdict"), "JE JE JE JE AC AC");
    folder.run(&format!("{GRADE} --out S.jsonl")).expect(2, &["would be overwritten"]);
}

#[test]
fn pass_at_k_is_the_unbiased_estimate() {
    let estimates = batch(6).json(GRADE)["pass_at_k"].take();
    assert!(
        (estimates["1"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-12 && estimates["2"] == 1.0 && estimates["3"] == 1.0,
        "{estimates}"
    );
}

#[test]
fn shards_and_a_killed_run_give_the_same_bytes_as_one_process() {
    let folder = batch(400);
    folder.run(&format!("{GRADE} --out whole.jsonl")).expect(1, &[]);
    let shards = [1, 2, 3].map(|shard| {
        folder.run(&format!("{GRADE} --shard {shard}/3 --out shard.jsonl")).expect(1, &[]);
        folder.read("shard.jsonl")
    });
    assert_eq!(shards.concat(), folder.read("whole.jsonl"));

    let command = format!("{GRADE} --out resumed.jsonl -j 1");
    let running = folder.start(&command);
    wait_until("most results are out", || folder.read_draft("resumed.jsonl").lines().count() > 250);
    drop(running);
    folder.run(&command).expect(1, &["repeated, or judged earlier"]);
    assert_eq!(folder.read("resumed.jsonl"), folder.read("whole.jsonl"));
}

#[test]
fn a_result_is_reused_only_while_nothing_changes() {
    let folder = Folder::with_sum(&[("class/a.py", SUM_PY), ("check.py", "")]);
    folder.run("grade class").expect(0, &[]).lacks("already");
    folder.run("grade class").expect(0, &["1 repeated, or judged earlier"]);
    folder.run("grade class --fuel 9").expect(1, &["TLE"]);
    folder.write("tests/1.ans", "4");
    folder.run("grade class").expect(1, &["WA"]);
    folder.run("grade class --checker check.py").expect(0, &[]);
    folder.write("check.py", "exit(1)");
    folder.run("grade class --checker check.py").expect(1, &["WA"]);
}

const SECRET: &str = "hidden_words";

/// The badly behaved submissions that `wanted` accepts, beside a good one.
fn unruly(wanted: fn(&str) -> bool) -> Folder {
    let folder = Folder::with_sum(&[("secret.h", SECRET), ("class/AC_good.py", SUM_PY), ("alone/AC_good.py", SUM_PY)]);
    for name in names_in(&project("tests/fixtures/unruly")) {
        let source = std::fs::read_to_string(project("tests/fixtures/unruly").join(&name)).unwrap();
        if wanted(&source) {
            folder.write(
                &format!("class/{name}"),
                source.replace("SECRET_PATH", folder.path("secret.h").to_str().unwrap()),
            );
        }
    }
    folder
}

fn assert_verdicts_are_as_named(folder: &Folder) {
    let flags = "-t 0.5 --memory-limit 64MiB --output-limit 1MiB --compile-time-limit 4s";
    folder.run(&format!("grade class --out all.jsonl {flags}")).expect(1, &[]).lacks(SECRET);
    let results = lines(&folder.read("all.jsonl"));
    let misjudged: Vec<_> = results
        .as_array()
        .unwrap()
        .iter()
        .filter(|result| !text(&result["id"]).starts_with(text(&result["verdict"])))
        .map(Value::to_string)
        .collect();
    assert!(misjudged.is_empty(), "{misjudged:#?}");
    assert!(!folder.read("all.jsonl").contains(SECRET) && folder.read("secret.h") == SECRET);
    folder.run(&format!("grade alone --out alone.jsonl {flags}"));
    assert!(folder.read("all.jsonl").contains(&folder.read("alone.jsonl")));
}

#[test]
fn badly_behaved_submissions_get_their_verdicts() {
    let folder = unruly(|_| true);
    assert!(names_in(&folder.path("class")).len() > 30);
    assert_verdicts_are_as_named(&folder);
}

#[test]
fn without_landlock_the_compilers_reads_are_checked() {
    let mut folder = unruly(|source| source.contains("SECRET_PATH")).with_cold_cache();
    folder.environment.push(("FUELRUN_NO_LANDLOCK", "1".into()));
    folder.write("class/AC_plain.rs", "fn main() { println!(\"3\") }");
    folder.write("class/AC_plain.cpp", sum_cpp());
    assert_verdicts_are_as_named(&folder);
}

#[test]
fn links_and_executables_are_not_followed_or_run() {
    let folder = Folder::with_sum(&[("model.py", SUM_PY), ("class/a/notes.txt", ""), ("class/c.java", "")]);
    std::os::unix::fs::symlink("../../model.py", folder.path("class/a/main.py")).unwrap();
    std::os::unix::fs::symlink("a/main.py", folder.path("class/b.py")).unwrap();
    folder.script("class/d", "echo 3");
    folder.run("grade class --out R.jsonl").expect(2, &["--native"]);
    assert_eq!(each(&lines(&folder.read("R.jsonl")), "verdict"), "JE JE JE CE");
}

#[test]
fn a_folders_main_file_is_the_one_that_no_other_uses() {
    let library = "three = 3\nif __name__ == '__main__': print('self-test')";
    let folder = Folder::with_sum(&[
        ("class/a/sol.py", "import util\nprint(util.three)"),
        ("class/a/util.py", library),
        ("class/b/src/main.py", "print(3)"),
        ("class/b/src/other.py", ""),
    ]);
    folder.run("grade class").expect(0, &["2 AC"]);
}

#[test]
fn a_compiler_that_ran_out_of_time_is_tried_again() {
    let folder = Folder::with_sum(&[("class/a.py", SUM_PY)]);
    folder.run("grade class --compile-time-limit 1us").expect(1, &["CE"]);
    folder.run("grade class").expect(0, &[]);
}
