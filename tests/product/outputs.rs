//! Outputs are whole or absent, and replace only what fuelrun wrote.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::*;

const OWN_FILE: &str = "name,mark\nann,9\n";
const PROBLEM: &str = r#"{"id": 1, "tests": [{"input": "1 2", "output": "3"}]}"#;
const SUBMISSION: &str = r#"{"id": 1, "problem": 1, "language": "python", "source": "print(3)"}"#;
const ALL_RESULTS: &str = "--out R --csv C --junit J --html H";
const ENDLESS_PY: &str = "while True: pass";

/// A folder in which every command that writes a file has something to do.
fn workplace() -> Folder {
    Folder::with_sum(&[
        ("a.py", SUM_PY),
        ("brute.py", SUM_PY),
        ("gen.py", "print(1, 2)"),
        ("class/a.py", SUM_PY),
        ("solutions/sum.py", SUM_PY),
        ("problem-tests/sum_1.in", "1 2"),
        ("problem-tests/sum_1.out", "3"),
        ("package/problem.yaml", "name: sum"),
        ("package/data/secret/1.in", "1 2\n"),
        ("package/data/secret/1.ans", "3\n"),
        ("package/submissions/accepted/a.py", SUM_PY),
    ])
}

/// Each ends with a flag that names an output.
const WRITERS: [&str; 12] = [
    "test a.py --out",
    "test a.py --csv",
    "grade class --out",
    "grade class --csv",
    "grade class --junit",
    "grade class --html",
    "bench a.py --html",
    "bench a.py --save-baseline",
    "estimate a.py --fuel 100000000 --html",
    "problem sum -t problem-tests --html",
    "verify package --html",
    "stress a.py -n 1 --csv",
];

/// Runs a shell script in the folder, with the binary as `fuelrun`.
fn shell(folder: &Folder, script: &str) -> Ran {
    let output = Command::new("bash")
        .args(["-c", &format!("fuelrun() {{ \"$0\" \"$@\"; }}\n{script}"), env!("CARGO_BIN_EXE_fuelrun")])
        .current_dir(folder.path(""))
        .env("XDG_CONFIG_HOME", folder.path(".config"))
        .output()
        .unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), stdout, stderr }
}

#[test]
fn only_an_empty_file_or_an_earlier_output_is_replaced_unless_forced() {
    let folder = workplace();
    for writer in WRITERS {
        folder.write("keep.py", OWN_FILE);
        folder.run(&format!("{writer} keep.py")).expect(2, &["keep.py would be overwritten", "--force"]);
        assert_eq!(folder.read("keep.py"), OWN_FILE, "{writer}");

        folder.run(&format!("{writer} keep.py --force")).expect(0, &[]);
        let written = folder.read("keep.py");
        assert!(!written.is_empty() && written != OWN_FILE, "{writer}");
        folder.run(&format!("{writer} keep.py")).expect(0, &[]);

        folder.write("keep.py", "");
        folder.run(&format!("{writer} keep.py")).expect(0, &[]);
        assert!(!folder.read("keep.py").is_empty(), "{writer}");
    }
}

#[test]
fn an_export_and_manual_pages_replace_only_their_like() {
    let folder = Folder::with_sum(&[("a.py", SUM_PY), ("keep.py", OWN_FILE), ("man/fuelrun-test.1", OWN_FILE)]);
    folder.run("manual man").expect(2, &["fuelrun-test.1 would be overwritten"]);
    assert_eq!(names_in(&folder.path("man")), ["fuelrun-test.1"]);
    folder.run("manual man --force").expect(0, &[]);
    folder.run("manual man").expect(0, &[]);

    folder.run("setup python --export keep.py").expect(2, &["keep.py would be overwritten"]);
    assert_eq!(folder.read("keep.py"), OWN_FILE);
    folder.write("own.tar.zst", zstd::encode_all(&[0; 1024][..], 0).unwrap());
    folder.run("setup python --export own.tar.zst").expect(2, &["own.tar.zst would be overwritten"]);
    folder.run("setup python --export keep.py --force").expect(0, &[]);
    folder.run("setup --import keep.py --export keep.py --force").expect(2, &["is an input"]);
    folder.run("test a.py --out keep.py").expect(0, &[]);
}

/// The fixtures are what version 0.1.0 wrote. A kill could leave any of them cut short.
#[test]
fn the_outputs_of_the_first_release_are_recognised() {
    let (folder, fixtures) = (workplace(), project("tests/fixtures/outputs-0.1.0"));
    for name in names_in(&fixtures) {
        let whole = fs::read(fixtures.join(&name)).unwrap();
        folder.write(&name, &whole);
        folder.run(&format!("test a.py --out {name}")).expect(0, &[]);
        if name != "baseline.json" {
            folder.write(&name, &whole[..whole.len() - 7]);
            folder.run(&format!("test a.py --out {name}")).expect(0, &[]);
        }
    }
}

#[test]
fn results_that_someone_has_added_to_are_theirs() {
    let folder = workplace();
    folder.run("grade class --out R --csv C").expect(0, &[]);
    let (lines, book) = (folder.read("R"), folder.read("C"));
    let edited = [
        book.replace("detail\n", "detail,comment\n").replace("true,\n", "true,,well done\n"),
        book.replace("detail\n", "detail,bonus\n").replace("true,\n", "true,,5\n"),
        book.replace("AC,1,1,1,1", "AC,1,1,0.5,1"),
        book.replace("AC,1,1,1,1", "AC,0,1,0,1"),
        book.replace("AC,1,1,1,1", "WA,1,1,1,1"),
        book.replace("true,\n", "true,accepted on appeal\n"),
        format!("{book}late: bob\n"),
        lines.replace(r#""schema""#, r#""reviewed":true,"schema""#),
        format!("{lines}{SUBMISSION}\n"),
        SUBMISSION.replace(' ', ""),
    ];
    for text in edited {
        folder.write("edited", &text);
        folder.run("grade class --csv edited").expect(2, &["--force"]);
        assert_eq!(folder.read("edited"), text);
    }
}

#[test]
fn a_gradebook_with_failures_and_skipped_cases_is_still_fuelruns() {
    let folder = workplace();
    for (name, text) in [("tests/2.in", "2 2"), ("class/wrong.py", "print(4)"), ("class/broken.py", "(")] {
        folder.write(name, text);
    }
    for _ in 0..2 {
        folder.run("grade class --csv C").expect(1, &[]);
    }
    assert!(folder.read("C").contains("AC,1,2,"), "{}", folder.read("C"));
}

#[test]
fn one_bad_destination_leaves_all_untouched() {
    let folder = workplace();
    folder.run("grade class --out R --csv C").expect(0, &[]);
    folder.write("class/b.py", "print(4)");
    folder.write("own", OWN_FILE);
    symlink("loop", folder.path("loop")).unwrap();
    let state = || (folder.read("R"), folder.read("C"), names_in(&folder.path("")));
    let before = state();
    for bad in ["nodir/r.html", "class", "new/", "own", "./R", "loop", "/dev/full"] {
        folder.run(&format!("grade class --out R --csv C --junit J --html {bad}")).expect(2, &[bad]);
        assert_eq!(state(), before, "{bad}");
    }
}

#[test]
fn a_bad_destination_is_found_before_any_work() {
    let folder = workplace();
    for writer in WRITERS {
        let ran = folder.run(&format!("{writer} nodir/file")).expect(2, &["cannot write nodir/file"]);
        assert_eq!(ran.stdout, "", "{writer}");
    }
}

#[test]
fn an_input_is_never_replaced_under_any_name() {
    let folder = workplace();
    let files = [
        ("P.jsonl", PROBLEM),
        ("S.jsonl", SUBMISSION),
        ("uses.py", "import helper"),
        ("helper.py", "print(3)"),
        ("check.py", ""),
        ("fuelrun.toml", "seed = 1"),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder.run("bench a.py --save-baseline base.json").expect(0, &[]);
    folder.run("hash").expect(0, &[]);
    let readers = [
        ("S.jsonl", "grade --problems P.jsonl --submissions S.jsonl --out"),
        ("P.jsonl", "grade --problems P.jsonl --submissions S.jsonl --out"),
        ("class/a.py", "grade class --csv"),
        ("tests/1.ans", "grade class --csv"),
        ("tests/digests.toml", "test a.py --csv"),
        ("a.py", "test a.py --csv"),
        ("a.py", "test 'python3 a.py' --csv"),
        ("check.py", "test a.py --checker check.py --csv"),
        ("fuelrun.toml", "test a.py --csv"),
        ("base.json", "bench a.py --baseline base.json --html"),
        ("gen.py", "stress a.py --csv"),
        ("solutions/sum.py", "problem sum -t problem-tests --html"),
        ("package/problem.yaml", "verify package --html"),
    ];
    for (input, reader) in readers {
        let content = folder.read(input);
        symlink(input, folder.path("soft")).unwrap();
        fs::hard_link(folder.path(input), folder.path("hard")).unwrap();
        for name in [input, "soft", "hard"] {
            folder.run(&format!("{reader} {name} --force")).expect(2, &[&format!("{name} is an input")]);
        }
        if input == "S.jsonl" {
            for link in ["soft", "hard"] {
                folder.run(&format!("grade --problems P.jsonl {link} --out S.jsonl")).expect(2, &["is an input"]);
            }
        }
        assert_eq!(folder.read(input), content);
        ["soft", "hard"].into_iter().for_each(|link| fs::remove_file(folder.path(link)).unwrap());
    }
    folder.run("test uses.py --csv helper.py --force").expect(2, &["is an input"]);
    // A report that lies in a folder of inputs is still only a report.
    for _ in 0..2 {
        folder.run("verify package --html package/report.html").expect(0, &[]);
    }
}

#[test]
fn a_link_and_permissions_are_kept() {
    let folder = workplace();
    let mode = |name: &str| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    fs::create_dir(folder.path("shared")).unwrap();
    symlink("shared/grades.csv", folder.path("link")).unwrap();
    folder.run("grade class --csv link").expect(0, &[]);
    assert_eq!(mode("shared/grades.csv"), mode("a.py"), "a new output has any new file's permissions");

    fs::set_permissions(folder.path("shared/grades.csv"), fs::Permissions::from_mode(0o640)).unwrap();
    folder.write("class/b.py", SUM_PY);
    folder.run("grade class --csv link").expect(0, &[]);
    assert!(folder.path("link").is_symlink() && folder.read("shared/grades.csv").contains("b.py"));
    assert_eq!(mode("shared/grades.csv"), 0o640);
    folder.run(&format!("grade class --csv {}", "n".repeat(255))).expect(0, &[]);
}

#[test]
fn pipes_and_devices_are_written_to() {
    let folder = workplace();
    folder.run("grade class --out R --csv /dev/null --html /dev/null").expect(0, &[]);
    let line = folder.read("R");
    folder.run("grade class --out /dev/stdout").expect(0, &[&line]);
    shell(&folder, "fuelrun grade class --out >(cat >substituted) && wait $!").expect(0, &[]);
    shell(&folder, "mkfifo fifo; cat fifo >piped & fuelrun grade class --out fifo && wait && [ -p fifo ]")
        .expect(0, &[]);
    assert_eq!([folder.read("substituted"), folder.read("piped")], [line.as_str(); 2]);

    shell(&folder, "{ echo before; fuelrun grade class --out /dev/stdout; echo after; } >log").expect(0, &[]);
    let log = folder.read("log");
    assert!(
        log.starts_with(&format!("before\n{line}")) && log.contains("1 submission") && log.ends_with("after\n"),
        "{log}"
    );
}

#[test]
fn a_stopped_grade_leaves_earlier_results_and_a_second_one_is_refused() {
    let folder = workplace();
    folder.run(&format!("grade class {ALL_RESULTS}")).expect(0, &[]);
    fs::remove_file(folder.path("J")).unwrap();
    folder.write("class/endless.py", ENDLESS_PY);
    folder.write("log", "");
    let results = || ["R", "C", "J", "H"].map(|name| fs::read_to_string(folder.path(name)).ok());
    let (earlier, names) = (results(), names_in(&folder.path("")));
    let start = || {
        let running = folder.start(&format!("grade class -t 3600 {ALL_RESULTS}"));
        wait_until("the drafts are begun", || folder.path(".H.fuelrun-partial").exists());
        running
    };

    let mut running = start();
    folder.run("test a.py --out R --force").expect(2, &["another fuelrun is writing it"]);
    folder.run("test a.py --junit J").expect(2, &["another fuelrun is writing it"]);
    assert_eq!(running.interrupt(), Some(130));
    assert_eq!((results(), names_in(&folder.path(""))), (earlier.clone(), names.clone()));

    drop(start());
    assert_eq!(results(), earlier, "a kill changes no result");
    folder.run(&format!("grade class -t 0.01 {ALL_RESULTS}")).expect(1, &[]);
    assert!(folder.read("J").ends_with("</testsuites>\n"));
    assert_eq!(names_in(&folder.path("")).len(), names.len() + 1, "the killed run's drafts are gone");
}

#[test]
fn a_file_saved_during_the_run_is_not_replaced() {
    let folder = workplace();
    folder.script("saves", "echo mine >C; echo 3");
    folder.run("test ./saves --out R --csv C").expect(2, &["C would be overwritten"]);
    assert!(folder.read("C") == "mine\n" && !folder.path("R").exists());
}

#[test]
fn hash_commands_that_run_at_once_keep_every_digest() {
    const GROUPS: usize = 8;
    let folder = Folder::new(&[]);
    for group in 0..GROUPS {
        folder.write(&format!("tests/{group}/1.in"), "1 2");
        folder.write(&format!("tests/{group}/1.ans"), "3");
    }
    for _ in 0..10 {
        let running: Vec<_> = (0..GROUPS).map(|group| folder.start(&format!("hash -g {group}"))).collect();
        for mut command in running {
            assert!(command.0.wait().unwrap().success(), "{}", folder.read("log"));
        }
        assert_eq!(folder.read("tests/digests.toml").matches("answer =").count(), GROUPS);
        fs::remove_file(folder.path("tests/digests.toml")).unwrap();
        assert_eq!(names_in(&folder.path("tests")).len(), GROUPS);
    }
}

/// A limit on the size of files makes writes fail partway, as a full disk does.
#[test]
fn a_case_or_a_template_that_does_not_fit_is_not_left_in_part() {
    let large = "print('7' * 100_000)";
    let limited =
        |folder: &Folder, arguments: &str| shell(folder, &format!("trap '' XFSZ; ulimit -f 64; fuelrun {arguments}"));
    for (generator, brute) in [(large, "print(1)"), ("print(1)", large)] {
        let folder = Folder::with_sum(&[("sol.py", "print(2)"), ("gen.py", generator), ("brute.py", brute)]);
        folder.run("stress --no-shrink --no-save").expect(1, &[]);
        limited(&folder, "stress --no-shrink").expect(2, &["cannot write tests/gen.0.", "replay: fuelrun"]);
        assert_eq!(names_in(&folder.path("tests")), ["1.ans", "1.in"]);
    }
    let folder = Folder::new(&[("own/sol.cpp", &"\n".repeat(100_000))]);
    limited(&folder, "init new --templates own").expect(2, &["cannot write new/sol.cpp"]);
    folder.run("init new --templates own").expect(0, &["wrote sol.cpp"]);
}

#[test]
fn the_log_of_case_composer_is_kept() {
    let (log, program) = ("test case, not working output, working output\n", "int main() {}");
    let folder = Folder::new(&[
        ("correct.cpp", program),
        ("wrong.cpp", program),
        ("testCaseGenerator.py", ""),
        ("wrongCases.csv", log),
    ]);
    folder.run("stress -n 1").expect(0, &["wrongCases.fuelrun.csv"]);
    assert!(folder.read("wrongCases.csv") == log && folder.read("wrongCases.fuelrun.csv").starts_with("test case,n"));
}

#[test]
fn bare_test_judges_source_and_not_an_old_build() {
    let folder = Folder::with_sum(&[("main.c", "#include <stdio.h>\nint main() { puts(\"4\"); }")]);
    ["main", "exe/main"].into_iter().for_each(|name| folder.script(name, "touch ran; echo 3"));
    folder.run("test").expect(1, &["WA main.c"]).lacks("not sandboxed");
    folder.write("main.py", SUM_PY);
    folder.run("test").expect(2, &["main.c or main.py"]);
    assert!(!folder.path("ran").exists());
    folder.run("test ./main").expect(0, &["not sandboxed"]);
}

#[test]
fn bare_test_judges_a_fresh_build_of_several_files() {
    let main = "#include <stdio.h>\nint sum(void);\nint main() { printf(\"%d\", sum()); }";
    let folder = Folder::with_sum(&[("main.c", main), ("util.c", "int sum(void) { return 3; }"), ("util.h", "")]);
    shell(&folder, "gcc main.c util.c -o main").expect(0, &[]);
    folder.run("test").expect(0, &["not sandboxed"]);
    for changed in ["main.c", "util.c", "util.h"] {
        shell(&folder, &format!("touch -d '2 hours ago' *.[ch]; touch -d '1 hour ago' main; touch {changed}"));
        folder.run("test").expect(1, &["CE main.c"]).lacks("not sandboxed");
    }
    // A helper is no part of the program, which leaves one source.
    shell(&folder, "mv util.c gen.c && touch main").expect(0, &[]);
    folder.run("test").expect(1, &["CE main.c"]).lacks("not sandboxed");
}

#[test]
fn bare_test_refuses_a_build_that_is_older_than_a_source() {
    let folder = Folder::new(&[("tests/1.in", "1"), ("tests/1.ans", "1"), ("gen.cpp", ""), ("notes.py", "")]);
    shell(&folder, "cp /bin/cat main && touch -d '1 hour ago' main").expect(0, &[]);
    folder.run("test").expect(0, &["not sandboxed"]);
    folder.write("task.cpp", "");
    folder.run("test").expect(2, &["./main is older than task.cpp"]);
    shell(&folder, "touch main").expect(0, &[]);
    folder.run("test").expect(0, &[]);
}

#[test]
fn a_fresh_grade_does_not_drop_the_progress_of_a_running_one() {
    let folder = Folder::with_sum(&[]);
    folder.write("class/a.py", format!("open({:?}, 'w')\nimport time\ntime.sleep(3600)", folder.path("started")));
    let mut running = folder.start("grade class --native -t 3600");
    wait_until("the submission runs", || folder.path("started").exists());
    folder.run("grade class --fresh").expect(2, &["another fuelrun is grading"]);
    assert_eq!(running.interrupt(), Some(130));
}
