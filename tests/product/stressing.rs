//! `stress`: finding, shrinking, saving and replaying failures.

use crate::support::*;

const RANDOM_PAIR: &str = "import random\nprint(random.randint(0, 999), random.randint(0, 999))";
const OFF_WHEN_LARGE: &str = "a, b = map(int, input().split())\nprint(a + b + (a > 900))";

#[test]
fn planted_faults_are_found_and_shrunk() {
    let folder = Folder::copy_of("tests/fixtures/faults");
    let tokens = names_in(&folder.path("")).into_iter().map(|name| {
        let solution = names_in(&folder.path(&name)).into_iter().find(|file| file.starts_with("sol.")).unwrap();
        let found = folder
            .json(&format!("stress {name}/{solution} --brute {name}/brute.py --gen {name}/gen.py --seed 1 --no-save"));
        text(&found["failures"][0]["input"]).split_whitespace().count()
    });
    let tokens: Vec<_> = tokens.collect();
    assert!(tokens.len() == 12 && tokens.iter().filter(|count| **count <= 10).count() >= 10, "{tokens:?}");
}

#[test]
fn a_failure_is_the_same_at_any_jobs_and_is_saved_and_replayed() {
    let folder = Folder::new(&[
        ("sol.py", OFF_WHEN_LARGE),
        ("brute.py", SUM_PY),
        ("gen.py", RANDOM_PAIR),
        ("tests/gen.0.ans", "mine"),
    ]);
    assert_eq!(
        folder.run("stress -s 7 -j 1 --no-save --json").stdout,
        folder.run("stress -s 7 -j 8 --no-save --json").stdout
    );
    let ran = folder.run("stress -s 7").expect(1, &["saved: tests/gen.1.in", "distinct"]);
    let saved = folder.read("tests/gen.1.in");
    assert!(saved.starts_with('9') && saved.ends_with(" 0\n") && folder.read("tests/gen.0.ans") == "mine", "{saved}");
    folder.run(&ran.command_after("replay:")).expect(1, &[&saved]).lacks("saved:");
    folder.run("test").expect(1, &["WA on gen.1"]);
}

#[test]
fn seeds_are_scrambled_and_reach_clocks_and_entropy() {
    for seed in
        ["atoi(argv[1])", "time(0)", "chrono::steady_clock::now().time_since_epoch().count()", "random_device{}()"]
    {
        let folder =
            Folder::new(&[("sol.py", ""), ("brute.py", ""), ("gen.cpp", &cpp(&format!("cout << mt19937({seed})();")))]);
        assert_eq!(folder.json("stress -n 50 -s 1")["distinct"], 50, "{seed}");
    }
    let folder = Folder::new(&[
        ("sol.py", ""),
        ("brute.py", ""),
        ("gen.py", "import sys\nassert int(sys.argv[1]) < 2**31\nprint(int(sys.argv[1]) >> 28)"),
    ]);
    assert!(folder.json("stress -n 10 -s 0")["distinct"].as_u64() >= Some(4));
}

#[test]
fn other_generators_are_cut_only_where_a_validator_vouches() {
    let generator = cpp(
        "mt19937 draw(atoi(argv[1])); int n = 20 + draw() % 30; cout << n << endl; while (n--) cout << draw() % 100 << ' ';",
    );
    let validator = "n, *values = map(int, open(0).read().split())\nassert n == len(values) > 0";
    let folder = Folder::new(&[
        ("sol.py", "assert ' 77' not in open(0).read().replace('\\n', ' ')"),
        ("brute.py", ""),
        ("gen.cpp", &generator),
        ("valid.py", validator),
    ]);
    let input =
        |flags| text(&folder.json(&format!("stress -s 1 --no-save {flags}"))["failures"][0]["input"]).to_owned();
    assert!(input("").starts_with("20\n"));
    assert_eq!(input("--validator valid.py"), "1\n77\n");
}

#[test]
fn a_failing_helper_is_a_judge_error_with_its_seed() {
    let folder =
        Folder::new(&[("sol.py", SUM_PY), ("brute.py", SUM_PY), ("gen.py", RANDOM_PAIR), ("broken.py", "1/0")]);
    folder.run("stress --gen broken.py").expect(2, &["JE with seed", "the generator broken.py failed"]);
    folder.run("stress --brute broken.py").expect(2, &["JE with seed", "broken.py failed"]);
    assert!(!folder.path("tests").exists());
}

#[test]
fn with_a_checker_no_brute_solution_is_needed() {
    let checker = "import sys\nexit(sum(map(int, open(sys.argv[1]).read().split())) != int(open(sys.argv[2]).read()))";
    Folder::new(&[("sol.py", OFF_WHEN_LARGE), ("gen.py", RANDOM_PAIR), ("checker.py", checker)])
        .run("stress -s 1")
        .expect(1, &["WA with seed"]);
}

#[test]
fn the_case_composer_folder_keeps_going_and_writes_safe_csv() {
    let folder = Folder::new(&[
        ("correct.cpp", &sum_cpp()),
        ("wrong.cpp", &cpp("puts(\"=cmd(\\\"x\\\"),\\n2\");")),
        ("testCaseGenerator.py", RANDOM_PAIR),
    ]);
    folder.run("stress -n 5").expect(1, &["5 failures"]);
    let mut csv = csv::Reader::from_path(folder.path("wrongCases.csv")).unwrap();
    assert_eq!(csv.headers().unwrap(), vec!["test case", "not working output", "working output"]);
    assert_eq!(csv.records().map(|row| row.unwrap()[1].to_owned()).collect::<Vec<_>>(), ["'=cmd(\"x\"),\n2"; 5]);
}

#[test]
fn the_acmx_folder_is_recognised_after_it_has_moved() {
    let config = r#"{"mainSolution": {"value": "/gone/main.py"}, "bruteSolution": {}, "checker": {"value": "/gone/check.py"}, "companionConfig": {"value": {"timeLimit": 30}}}"#;
    let checker = "import sys\nexit(open(sys.argv[3]).read().split() != open(sys.argv[4]).read().split())";
    let folder = Folder::new(&[
        ("attic/config.json", config),
        ("main.py", OFF_WHEN_LARGE),
        ("brute.py", SUM_PY),
        ("gen.py", RANDOM_PAIR),
        ("check.py", checker),
        ("spin.py", "while 1: 0"),
    ]);
    for (name, content) in [("0.in", "1 2"), ("0.ans", "3"), ("0.out", "stale"), ("1.in", "1 1"), ("1.out", "stale")] {
        folder.write(&format!("testcases/{name}"), content);
    }
    assert_eq!(folder.verdicts("test"), "AC SKIP");
    assert_eq!(folder.case("test spin.py")["seconds"], 0.03);
    folder.run("stress -s 1").expect(1, &["saved: testcases/gen.0.in"]);
}

#[test]
fn worst_climbs_past_what_random_rounds_find() {
    let insertion_sort = "a = list(map(int, input().split()))\nfor i in range(len(a)):\n    while i and a[i] < a[i - 1]: a[i], a[i - 1], i = a[i - 1], a[i], i - 1";
    let folder = Folder::new(&[
        ("sol.py", insertion_sort),
        ("gen.py", "import random\nprint(*(random.randint(1, 999) for _ in range(random.randint(1, 80))))"),
    ]);
    let worst = folder.json("stress --worst -n 400 -s 1")["worst"].take();
    assert!(worst["fuel"].as_f64().unwrap() > 1.3 * worst["random"]["fuel"].as_f64().unwrap(), "{worst}");
    assert_eq!(folder.read("tests/worst.0.in"), text(&worst["input"]));
}

#[test]
fn ctrl_c_keeps_what_was_found() {
    let folder = Folder::new(&[("sol.py", OFF_WHEN_LARGE), ("brute.py", SUM_PY), ("gen.py", RANDOM_PAIR)]);
    let mut running = folder.start("stress --for 10m --keep-going --csv found.csv");
    wait_until("a failure is found", || folder.read_draft("found.csv").lines().count() > 1);
    assert_eq!(running.interrupt(), Some(1));
    assert!(folder.read("log").contains("interrupted") && folder.path("tests/gen.0.ans").exists());
    assert!(folder.read("found.csv").lines().count() > 1);
}
