//! Checkers, verifiers, oracles and interactors.

use crate::support::*;

#[test]
fn a_checker_decides_in_either_convention_and_its_faults_are_the_judges() {
    let folder = Folder::with_sum(&[("right.py", "print(-3)"), ("wrong.py", "print(4)")]);
    folder.write("testlib.cpp", cpp("int out, answer; ifstream(argv[2]) >> out; ifstream(argv[3]) >> answer; cerr << \"saw \" << out; return abs(out) != answer;"));
    folder.write("icpc.py", "import sys\nopen(sys.argv[3] + 'judgemessage.txt', 'w').write('no good')\nexit(42 + (abs(int(input())) != int(open(sys.argv[2]).read())))");
    folder.write(
        "verifier.py",
        "a, b, out = map(int, open(0).read().split())\nprint('OK' if abs(out) == a + b else 'ANS')",
    );
    for (flags, message) in [
        ("--checker testlib.cpp", "saw 4"),
        ("--checker icpc.py --checker-protocol icpc", "no good"),
        ("-v verifier.py", "ANS"),
    ] {
        assert_eq!(folder.verdicts(&format!("test right.py wrong.py {flags}")), "AC | WA");
        folder.run(&format!("test wrong.py {flags}")).expect(1, &[message]);
        assert_eq!(folder.verdicts(&format!("test right.py wrong.py {flags} --native")), "AC | WA");
    }
    for (flag, source, cause) in [
        ("--checker", "1/0", "ZeroDivisionError"),
        ("--checker", "exit(3)", "exit code 3"),
        ("--checker", "exit(42)", "icpc"),
        ("-v", "print('fine')", "not OK"),
    ] {
        folder.write("bad.py", source);
        folder.run(&format!("test right.py {flag} bad.py")).expect(2, &["JE", cause]);
    }
    folder.write("hangs.c", "#include <sched.h>\nint main() { for (;;) sched_yield(); }");
    folder.run("test right.py --checker hangs.c").expect(2, &["JE", "time limit"]);
    std::fs::remove_file(folder.path("tests/1.ans")).unwrap();
    folder.write("same.py", "import sys\nexit(open(sys.argv[2]).read() != open(sys.argv[3]).read())");
    assert_eq!(folder.verdicts("test right.py --checker same.py"), "SKIP");
    assert_eq!(folder.verdicts("test right.py wrong.py -v verifier.py"), "AC | WA");
}

/// Ends as testlib does, with the exit code and the message on the first line of the file that it judges.
const QUITS_AS_TOLD: &str = "import sys\nstatus, message = open(sys.argv[2]).read().split(' ', 1)\n\
    print(message.replace('|', '\\n'), file=sys.stderr)\nexit(int(status))";

#[test]
fn a_testlib_score_is_accepted_only_if_it_is_full() {
    // What the checker says of the output, what it says of the answer, and the verdict.
    let rows = [
        ("0 partially correct (0) no", "0 ok", "WA the checker gives a score of 0,"),
        ("0 working... partially correct (0)", "0 ok", "WA the checker gives a score of 0,"),
        ("3 partially correct (3)", "0 ok", "WA the checker gives a score of 3,"),
        ("42 partially correct (42)", "0 ok", "WA the checker gives a score of 42,"),
        ("50 partially correct (50) half", "50 partially correct (50)", "WA the checker gives a score of 50,"),
        ("100 partially correct (50) as TESTSYS", "0 ok", "WA the checker gives a score of 50,"),
        ("100 partially correct (100)", "100 partially correct (100)", "AC"),
        ("100 partially correct (100)", "200 partially correct (200)", "WA the checker gives a score of 100,"),
        ("200 partially correct (200)", "0 ok", "WA the checker gives a score of 200,"),
        ("7 points 200 of 1000", "0 ok", "WA the checker gives a score of 200,"),
        ("7 points 150", "7 points 42", "WA the checker gives a score of 150,"),
        ("7 points 100", "7 points 42", "WA the checker gives a score of 100,"),
        ("7 points 42", "7 points 42", "AC"),
        ("7 points 0.5", "7 points 0.5", "WA the checker gives a score of 0.5,"),
        ("7 points 1", "7 points 0.5", "AC"),
        ("7 points 0.5 half", "7 points 1", "WA the checker gives a score of 0.5, not the full score: points 0.5 half"),
        ("0 points 0", "0 ok", "WA the checker gives a score of 0,"),
        ("7 points 1", "7 points 1", "AC"),
        ("7 points 2", "7 points 1", "WA the checker gives a score of 2,"),
        ("7 points 1", "2 wrong output format", "AC"),
        ("7 points 1", "7 points 100", "WA the checker gives a score of 1,"),
        ("7 points 1", "0 ok", "WA the checker gives a score of 1,"),
        ("7 points 1", "7 points 0", "WA the checker gives a score of 1,"),
        ("7 points 100", "7 points 100", "AC"),
        ("7 points points_info=a", "0 ok", "WA checker: points points_info=a"),
        ("1 wrong answer found|points 100|partially correct (200)", "0 ok", "WA checker: wrong answer"),
        ("7 points 0 found|points 100", "0 ok", "WA the checker gives a score of 0,"),
        ("0 ok 5 points 2 lines", "0 ok", "AC"),
        ("7 no reason", "0 ok", "JE"),
    ];
    let folder = Folder::new(&[("echo.py", ECHO_PY), ("check.py", QUITS_AS_TOLD)]);
    for (number, (of_output, of_answer, _)) in rows.iter().enumerate() {
        folder.write(&format!("tests/{number}.in"), of_output);
        folder.write(&format!("tests/{number}.ans"), of_answer);
    }
    let report = folder.json("test echo.py --checker check.py");
    for (number, row) in rows.iter().enumerate() {
        let case = &report["solutions"][0]["cases"][number];
        let found = format!("{} {}", text(&case["verdict"]), case["detail"].as_str().unwrap_or_default());
        assert!(found.starts_with(row.2), "{row:?}: {found}");
    }
}

#[test]
fn a_score_that_any_output_gets_is_not_full() {
    let checker = "import sys\nprint('points 50', file=sys.stderr)\nsys.exit(7)";
    let folder = Folder::with_sum(&[("wrong.py", "print(4)"), ("check.py", checker)]);
    assert_eq!(folder.verdicts("test wrong.py --checker check.py"), "WA");
}

#[test]
fn an_interactors_score_is_accepted_only_if_it_is_full() {
    let folder = Folder::new(&[
        ("nothing.py", ""),
        ("judge.py", &QUITS_AS_TOLD.replace("argv[2]", "argv[1]")),
        ("tests/1.in", "0 partially correct (0)"),
        ("tests/2.in", "7 points 0.25"),
        ("tests/3.in", "7 points 1"),
    ]);
    assert_eq!(folder.verdicts("test nothing.py --interactor judge.py"), "WA WA AC");
    folder.run("test nothing.py --interactor judge.py").expect(1, &["the interactor gives a score of 0,"]);
}

#[test]
fn a_cms_checker_is_recognised_and_called_in_its_own_order() {
    // It never reads the answer, so in testlib's order it would give every output 1.0.
    let checker = "import sys\nprint({3: 1.0, -3: 0.5}.get(int(open(sys.argv[3]).read()), 0.0))";
    let folder = Folder::with_sum(&[
        ("sol.py", "print(4)"),
        ("half.py", "print(-3)"),
        ("right.py", SUM_PY),
        ("checker.py", checker),
    ]);
    for flags in ["", "--checker-protocol cms", "--native"] {
        assert_eq!(folder.verdicts(&format!("test sol.py half.py right.py {flags}")), "WA | WA | AC");
    }
    folder.run("test half.py").expect(1, &["a score of 0.5", "--checker-protocol testlib"]);
    assert_eq!(folder.verdicts("test sol.py --checker-protocol testlib"), "AC");

    // In testlib's order it would crash on this answer.
    folder.write("tests/1.ans", "three");
    assert_eq!(folder.verdicts("test sol.py right.py"), "WA | AC");

    folder.write("checker.py", "import sys\nprint(50)\nprint('translate:partial', file=sys.stderr)");
    folder.run("test").expect(2, &["printed `50`, not a score from 0 to 1"]);
    folder.write("checker.py", "print(50)");
    assert_eq!(folder.verdicts("test"), "AC");
}

/// Any two numbers that add up to 7 are right. `verdict` is Python that sees whether they do as `right`.
fn splitting_seven(verdict: &str) -> Folder {
    let reading = "import sys\nparts = [int(word) for word in open(sys.argv[2]).read().split()]\n\
        right = len(parts) == 2 and sum(parts) == 7\n";
    Folder::new(&[
        ("check.py", &format!("{reading}{verdict}")),
        ("right.py", "print(2, 5)"),
        ("wrong.py", "print(4, 4)"),
        ("tests/1.in", "7"),
        ("tests/1.ans", "3 4"),
    ])
}

#[test]
fn a_checker_in_testlibs_order_that_prints_a_score_judges_the_output_and_not_the_answer() {
    for (verdict, expected) in [("assert right\nprint(1)", "AC | JE"), ("print(int(right))", "AC | WA")] {
        let folder = splitting_seven(verdict);
        for answer in ["3 4", "0", ""] {
            folder.write("tests/1.ans", answer);
            assert_eq!(folder.verdicts("test right.py wrong.py --checker check.py"), expected, "{verdict}, {answer}");
        }
    }
}

#[test]
fn a_worse_output_than_the_answer_fails_in_either_order() {
    let folder = Folder::with_sum(&[("best.py", "print(3)"), ("worse.py", "print(4)")]);
    for order in ["output, answer", "answer, output"] {
        let reading = format!("import sys\n{order} = (int(open(name).read()) for name in sys.argv[2:])");
        folder.write("check.py", format!("{reading}\nprint(int(output <= answer))"));
        assert_eq!(folder.verdicts("test best.py worse.py --checker check.py"), "AC | WA", "{order}");
    }
}

#[test]
fn a_checker_that_says_ok_is_not_taken_for_cms() {
    let folder =
        splitting_seven("print(sum(parts) - 7)\nprint('ok fine' if right else 'no', file=sys.stderr)\nexit(not right)");
    assert_eq!(folder.verdicts("test right.py wrong.py --checker check.py"), "AC | WA");
}

#[test]
fn an_oracle_gives_the_answers() {
    let folder =
        Folder::with_sum(&[("a.py", "print(3)"), ("model.py", SUM_PY), ("tests/2.in", "2 2"), ("tests/3.in", "x")]);
    assert_eq!(folder.verdicts("test a.py --oracle model.py"), "AC WA JE");
}

const GUESSING: &str = "import sys\nsecret = int(open(sys.argv[1]).read())\n\
    for line in sys.stdin:\n    if not line.strip().isdigit(): exit('illegal query')\n\
    \x20   print('=' if int(line) == secret else '<' if int(line) < secret else '>', flush=True)\n    if int(line) == secret: exit(0)\nexit('no answer')";

#[test]
fn an_interactor_talks_with_the_solution() {
    let search = cpp(
        "int low = 0, high = 99; for (char reply = 0; reply != '=';) { int middle = (low + high) / 2; cout << middle << endl; cin >> reply; (reply == '<' ? low : high) = middle; }",
    );
    let folder = Folder::new(&[
        ("judge.py", GUESSING),
        ("search.cpp", &search),
        ("crashes.py", "1/0"),
        ("quits.py", ""),
        ("tests/1.in", "24"),
    ]);
    for flags in ["", "--native"] {
        assert_eq!(folder.verdicts(&format!("test search.cpp quits.py --interactor judge.py {flags}")), "AC | WA");
    }
    assert_eq!(folder.verdicts("test crashes.py --interactor judge.py"), "RE");
    assert_eq!(folder.verdicts("test 'echo 24' --interactor judge.py"), "AC");
    folder.run("test search.cpp --interactor judge.py --dialogue").expect(0, &["> 49\n    < >\n    > 24\n    < ="]);
}

#[test]
fn full_pipes_never_block_and_a_deadlock_is_reported() {
    let folder = Folder::new(&[
        ("judge.py", GUESSING),
        ("blind.py", "print('1\\n' * 200000 + '24')"),
        ("waits.py", "input()"),
        ("tests/1.in", "24"),
    ]);
    assert_eq!(folder.verdicts("test blind.py --interactor judge.py"), "AC");
    assert_eq!(folder.verdicts("test blind.py --interactor judge.py --native"), "AC");
    folder.run("test waits.py --interactor judge.py -t 100000").expect(1, &["TLE", "deadlock"]);
}

#[test]
fn the_verdict_does_not_depend_on_who_exits_first() {
    let folder = Folder::new(&[("judge.py", GUESSING), ("a.py", "print('what', flush=True)\nexit(1)")]);
    (0..200).for_each(|case| folder.write(&format!("tests/{case}.in"), "5"));
    assert_eq!(folder.verdicts("test a.py --interactor judge.py -j 8"), ["WA"; 200].join(" "));
}

#[test]
fn the_sdk_examples_work_alike_in_every_language() {
    let folder = Folder::copy_of("guest-sdk/examples");
    for (name, source) in [
        ("tests/1.in", "7"),
        ("right.py", "print(3, 4)"),
        ("wrong.py", "print(0, 7)"),
        ("seed.py", "import sys\nprint(int(sys.argv[1]) % 200)"),
        ("nothing.py", ""),
    ] {
        folder.write(name, source);
    }
    folder.write("sorted.py", "import sys\nn = int(sys.argv[1])\nprint(n, *range(n))");
    folder.write("no_b.py", "assert 'b' not in open(0).read()");
    let expected = folder.run("run generator.py -- 5").expect(0, &[]).stdout;
    for extension in ["cpp", "py", "rs"] {
        for flags in ["", "--native"] {
            let generated = folder.run(&format!("run generator.{extension} {flags} -- 5")).expect(0, &[]).stdout;
            assert!(generated.split_whitespace().eq(expected.split_whitespace()), "{extension} {flags}");
        }
        assert_eq!(folder.verdicts(&format!("test right.py wrong.py --checker checker.{extension}")), "AC | WA");
        folder
            .run(&format!("stress nothing.py --brute nothing.py --gen seed.py --validator validator.{extension} -s 1"))
            .expect(2, &["out of range"]);
        let shrunk =
            folder.json(&format!("stress no_b.py --brute nothing.py --gen generator.{extension} -s 1 --no-save"));
        assert!(text(&shrunk["failures"][0]["input"]).starts_with("2\n"), "{shrunk}");
        assert_eq!(
            folder.json(&format!("estimate search.{extension} --gen sorted.py -t 20ms"))["solutions"][0]["time"]["class"],
            "O(log n)",
            "{extension}"
        );
    }
}
