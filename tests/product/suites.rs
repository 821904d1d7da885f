//! Finding tests, and the folders and flags of the replaced tools.

use sha2::{Digest, Sha256};

use crate::support::*;

#[test]
fn cases_pair_by_name_in_natural_order() {
    let folder = Folder::new(&[("a.py", "n = int(input())\nprint(1 // (n - 10) * 0 + (n == 2))")]);
    for (name, extension) in [("1", "ans"), ("2", "out"), ("10", "ok"), ("deep/er/3", "ans")] {
        folder.write(&format!("tests/{name}.in"), name.rsplit('/').next().unwrap());
        folder.write(&format!("tests/{name}.{extension}"), "0");
    }
    for jobs in [1, 8] {
        let solution = folder.json(&format!("test a.py -j {jobs}"))["solutions"][0].take();
        assert_eq!(
            [each(&solution["cases"], "name"), each(&solution["cases"], "verdict"), text(&solution["verdict"]).into()],
            ["1 2 10 deep/er/3", "AC WA RE AC", "WA"]
        );
    }
}

#[test]
fn a_missing_answer_is_not_an_empty_one() {
    let folder = Folder::new(&[
        ("a.py", ""),
        ("tests/a.in", ""),
        ("tests/b.in", ""),
        ("tests/b.out", ""),
        ("tests/c.out", ""),
        ("tests/.hidden.in", ""),
        ("none/readme", ""),
    ]);
    assert_eq!(folder.verdicts("test a.py"), "SKIP AC");
    folder.run("test a.py").expect(0, &["c.out has no input"]);
    folder.run("test a.py --case a").expect(2, &["no case was checked"]);
    folder.run("test a.py -d none").expect(2, &["none has no tests"]);
}

#[test]
fn files_as_editors_save_them_change_no_verdict() {
    let folder = Folder::new(&[(
        "a.cpp",
        &format!(
            "\u{feff}{}",
            cpp("string line; getline(cin, line); cout << line.size() << cin.eof();").replace('\n', "\r\n")
        ),
    )]);
    for (name, input, answer) in
        [("bom", "\u{feff}abc\n", "\u{feff}30\n"), ("crlf", "abc\r\n", "30\r\n"), ("no line end", "abc", "30")]
    {
        folder.write(&format!("tests/{name}.in"), input);
        folder.write(&format!("tests/{name}.ans"), answer);
    }
    assert_eq!(folder.verdicts("test a.cpp --compare lines"), "AC AC AC");
    folder.write("tests/bom.ans", b"\xff\xfe3\x000\x00");
    folder.run("test a.cpp").expect(2, &["JE", "bom.ans is saved as UTF-16"]);
}

#[test]
fn a_link_cannot_lead_out_of_the_tests() {
    let folder = Folder::with_sum(&[("a.py", ECHO_PY), ("secret", "hidden words")]);
    std::os::unix::fs::symlink(folder.path("secret"), folder.path("tests/2.in")).unwrap();
    std::os::unix::fs::symlink(".", folder.path("tests/again")).unwrap();
    assert_eq!(folder.verdicts("test a.py"), "WA JE");
    folder.run("test a.py").lacks("hidden words");
}

fn grouped() -> Folder {
    let folder = Folder::new(&[
        ("tests/tiny2/in/q1.in", "5\n"),
        ("tests/tiny2/out/a1.out", "5\n"),
        ("tests/big/1.in", "7\n"),
        ("tests/big/1.out", "7\n"),
    ]);
    for (name, answer) in [(1, 1), (2, 0), (10, 10)] {
        folder.write(&format!("tests/tiny1/{name}.in"), format!("{name}\n"));
        folder.write(&format!("tests/tiny1/{name}.ok"), answer.to_string());
    }
    folder.script("main", "cat; echo 'Time: 1.5' >&2");
    folder
}

#[test]
fn grouped_tests_work_as_in_the_replaced_tool() {
    let folder = grouped();
    folder
        .run("test -p ./main -d tests -g 'tiny.*' -t 5")
        .expect(1, &["paired by sorted order", "AC 2/3, WA 1/3", "deviation", "not sandboxed"])
        .lacks("big");
    assert_eq!(folder.verdicts("test -b true -j 8"), "AC AC WA AC");
    assert_eq!(folder.verdicts("test -b false -g tiny1 big"), "AC AC WA AC");
    folder.run("test --timer -g big").expect(0, &["1.50 s"]);
    folder.run("test -g tiny").expect(2, &["whole name"]);
}

#[test]
fn sha_digests_each_group_in_string_order() {
    let (folder, outputs) = (grouped(), "1\n10\n2\n");
    folder.run("test --sha -g tiny1").expect(
        0,
        &["Group: tests/tiny1", &format!("sha-256 checksum: {:.8}\n", hex::encode(Sha256::digest(outputs)))],
    );
    folder.run("test --sha=blake3 -g tiny1").expect(0, &[&blake3::hash(outputs.as_bytes()).to_hex()[..8]]);
}

#[test]
fn acceptance_folders_are_recognised() {
    let folder = Folder::new(&[(
        "reads.py",
        "import os, sys\nassert len(os.listdir()) == 1 and sys.argv[1] == '-b'\nprint(open(sys.argv[2]).read(), end='')",
    )]);
    for (name, expected) in [("instructor/at10", "x\n"), ("instructor/at2", "x\n"), ("student/at1", "x")] {
        folder.write(&format!("tests/acceptance/{name}.txt"), "x\n");
        folder.write(&format!("tests/acceptance/{name}.expected.txt"), expected);
    }
    ["exe/tracker.exe", "project/tracker.exe"].iter().for_each(|name| folder.script(name, "cat \"$2\""));
    let ran = folder.run("test -nc").expect(1, &["├── at2 passed\n└── at10 passed", "at1 failed", "(no line end)"]);
    folder.run(&ran.command_after("rerun:")).expect(1, &["0 of 1"]);
    folder.run("test -o").expect(0, &["3 of 3"]);
    assert_eq!(folder.verdicts("test reads.py"), "AC AC WA");
    assert_eq!(folder.verdicts("test cat --args {input}"), "AC AC WA");
}

#[test]
fn the_command_line_wins_over_the_folder_and_that_over_the_user() {
    let folder = Folder::with_sum(&[
        ("p/a.py", "print(3.01)"),
        ("p/cases/1.in", ""),
        ("p/cases/1.ans", "3.0"),
        (".config/fuelrun/fuelrun.toml", "tolerance = 1e-9"),
    ]);
    folder.write("p/fuelrun.toml", "\u{feff}tests-dir = 'cases'\r\ntolerance = 0.1\r\ntime_limit = 2\r\n");
    assert_eq!(folder.verdicts("test p/a.py"), "AC");
    assert_eq!(folder.verdicts("test p/a.py --tolerance 1e-6"), "WA");
    for (config, cause) in [
        ("time-limt = 1", "unknown setting `time-limt`"),
        ("time-limit = 'soon'", "not a time"),
        ("version = 9", "upgrade"),
        ("x = [", "line 1"),
    ] {
        folder.write("p/fuelrun.toml", config);
        folder.run("test p/a.py").expect(2, &["p/fuelrun.toml", cause]);
    }
}

#[test]
fn a_folder_cannot_start_a_host_program() {
    let folder = Folder::with_sum(&[("a.py", SUM_PY), ("a.sh", "touch \"$MARK\"; echo 3")]);
    folder.script("tool", "touch ran");
    let configs = [
        "native = true",
        "checker = 'tool'",
        "oracle = 'touch ran'",
        "cflag = ['-fplugin=x.so']",
        "[language.rust]\nflags = ['-Clinker=./tool']",
        "[language.go]\nflags = ['-toolexec=./tool']",
    ];
    for config in configs {
        folder.write("fuelrun.toml", config);
        folder.run("test a.py").expect(2, &["native"]);
    }
    folder.write(
        "fuelrun.toml",
        format!(
            "[language.python]\nrun = ['{}']\n[language.shell]\nextensions = ['sh']\nrun = ['sh', '{{source}}']",
            folder.path("tool").display()
        ),
    );
    folder.run("test a.py --cross-check").expect(0, &["does the same"]);
    folder.run("test a.sh").expect(2, &["--native"]);
    assert!(!folder.path("ran").exists());
    folder.run("test a.sh --native").expect(0, &["not sandboxed"]);
}

#[test]
fn init_writes_a_working_folder_and_overwrites_nothing() {
    for language in ["c", "cpp", "python", "rust", "go"] {
        let folder = Folder::new(&[]);
        folder.run(&format!("init --language {language} --vscode")).expect(0, &["wrote fuelrun.toml"]);
        folder.run("test").expect(0, &["1 of 1"]);
        folder.run("stress -n 20").expect(0, &["no failure in 20 rounds"]);
        let tasks: serde_json::Value = serde_json::from_str(&folder.read(".vscode/tasks.json")).unwrap();
        assert_eq!(tasks["tasks"][0]["group"], serde_json::json!({"kind": "build", "isDefault": true}));
    }
    let folder = Folder::new(&[("gen.py", "mine"), (".config/fuelrun/templates/cpp/sol.cpp", "my template")]);
    folder.run("init").expect(0, &["kept  gen.py"]);
    assert_eq!([folder.read("gen.py"), folder.read("sol.cpp")], ["mine", "my template"]);
}

#[test]
fn watch_judges_again_on_each_save() {
    let folder = Folder::with_sum(&[("a.py", "print(4)")]);
    let mut watching = folder.start("test a.py --watch");
    wait_until("the first verdict", || folder.read("log").contains("watching"));
    folder.write("a.py", SUM_PY);
    wait_until("the second verdict", || folder.read("log").contains("1 of 1 passed"));
    assert_eq!(watching.interrupt(), Some(130));
}

#[test]
fn a_saved_failure_does_not_change_how_other_tests_pair() {
    let saved = [("a.py", "print(0)"), ("tests/gen.0.in", ""), ("tests/gen.0.ans", "0\n")];
    for (input, answer) in [("tests/in1.in", "tests/out1.out"), ("tests/at1.txt", "tests/at1.expected.txt")] {
        Folder::new(&[&saved[..], &[(input, ""), (answer, "1\n")]].concat())
            .run("test a.py")
            .expect(1, &["1 of 2 passed"]);
    }
}

#[test]
fn results_never_overwrite_tests_and_links_never_stage_them() {
    let folder = Folder::with_sum(&[("a.py", "if 0: import helper\nprint(open('/src/helper.py').read())")]);
    std::os::unix::fs::symlink("tests/1.ans", folder.path("helper.py")).unwrap();
    folder.run("test a.py --csv tests/1.ans").expect(2, &["would be overwritten"]);
    assert_eq!(folder.verdicts("test a.py"), "RE");
}

#[test]
fn a_typed_tolerance_replaces_the_folders_checker() {
    let folder = Folder::with_sum(&[("solution.py", "print(3.001)"), ("checker.py", "exit('no')")]);
    folder.run("test").expect(1, &["checker: no"]);
    assert_eq!(folder.verdicts("test --tolerance 1e-2"), "AC");
}
