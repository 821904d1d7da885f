//! `--speed`, and the calibration that finds it.

use serde_json::Value;

use crate::support::*;

const COUNTS_PY: &str = "for _ in range(200_000): pass\nprint(3)";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
fn assert_ratio(one: f64, other: f64, expected: f64) {
    assert!((one / other / expected - 1.0).abs() < 1e-3, "{one} is not {expected} times {other}");
}

#[test]
fn speed_scales_seconds_budgets_and_clocks_but_not_fuel() {
    let timed =
        "import time\nstart = time.perf_counter()\nfor _ in range(200_000): pass\nprint(time.perf_counter() - start)";
    let folder = Folder::with_sum(&[("a.py", COUNTS_PY), ("timed.py", timed), ("spin.py", "while True: pass")]);
    let [usual, fast] = ["", "--speed 4"].map(|flag| folder.case(&format!("test a.py {flag}")));
    assert_eq!(usual["fuel"], fast["fuel"]);
    assert_ratio(number(&usual["seconds"]), number(&fast["seconds"]), 4.0);

    let half = number(&usual["seconds"]) / 2.0;
    assert_eq!(folder.verdicts(&format!("test a.py -t {half}")), "TLE");
    assert_eq!(folder.verdicts(&format!("test a.py -t {half} --speed 4")), "AC");
    let [usual, slow] = ["", "--speed 0.5"].map(|flag| folder.case(&format!("test spin.py -t 0.01 {flag}")));
    assert_ratio(number(&usual["fuel"]), number(&slow["fuel"]), 2.0);
    assert_eq!(slow["seconds"], 0.01);

    let clock = |flag: &str| folder.run(&format!("run timed.py {flag}")).stdout.trim().parse::<f64>().unwrap();
    assert_ratio(clock(""), clock("--speed 4"), 4.0);
}

#[test]
fn a_native_run_keeps_its_real_time_limit() {
    let folder = Folder::with_sum(&[]);
    folder.script("busy", "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; echo 3");
    assert_eq!(folder.verdicts("test ./busy -t 3 --speed 0.01"), "AC");
}

#[test]
fn every_command_obeys_and_shows_the_speed() {
    let folder = Folder::with_sum(&[
        ("a.py", SUM_PY),
        ("brute.py", SUM_PY),
        ("gen.py", "print(1, 2)"),
        ("class/a.py", SUM_PY),
        ("solutions/sum.py", SUM_PY),
        ("sums/sum_1.in", "1 2"),
        ("sums/sum_1.out", "3"),
        ("package/problem.yaml", "name: sum"),
        ("package/data/secret/1.in", "1 2\n"),
        ("package/data/secret/1.ans", "3\n"),
        ("package/submissions/accepted/a.py", SUM_PY),
    ]);
    let with_cases = [
        "test a.py",
        "test a.py -d package",
        "run a.py tests/1.in",
        "bench a.py",
        "problem sum -t sums",
        "problem -t sums",
        "problem sum -t sums --case 1",
        "verify package",
    ];
    let usual_seconds = with_cases.map(|command| number(&folder.case(command)["seconds"]));
    let commands = [&with_cases[..], &["grade class", "stress a.py -n 1", "estimate a.py --fuel 100000000"]].concat();
    for command in &commands {
        assert_eq!(folder.json(command).get("speed"), None, "{command}");
    }
    // The user's own file describes their machine, so it applies even to a package, whose limits are its own.
    folder.write(".config/fuelrun/fuelrun.toml", "speed = 2");
    for (command, usual) in with_cases.into_iter().zip(usual_seconds) {
        assert_ratio(usual, number(&folder.case(command)["seconds"]), 2.0);
    }
    for command in &commands {
        assert_eq!(folder.json(command)["speed"], 2.0, "{command}");
        folder.run(command).expect(0, &["2 times as fast"]);
    }
    folder.write("fuelrun.toml", "speed = 0.5");
    assert_eq!(folder.json("test a.py")["speed"], 0.5);
    folder.run("test a.py --speed 1").expect(0, &[]).lacks("speed");
}

#[test]
fn grade_reuses_a_result_only_at_the_same_speed_and_records_it() {
    let folder = Folder::with_sum(&[("class/a.py", COUNTS_PY)]);
    folder.write("P.jsonl", r#"{"id": 1, "tests": [{"input": "", "output": "3"}]}"#);
    let submission = serde_json::json!({"id": 1, "problem": 1, "language": "python", "source": COUNTS_PY});
    folder.write("S.jsonl", submission.to_string());
    let limit = number(&folder.case("test class/a.py")["seconds"]) / 2.0;
    for batch in ["class", "S.jsonl --problems P.jsonl"] {
        let grade = format!("grade {batch} -t {limit} --out R --junit J --html H");
        folder.run(&format!("{grade} --speed 4")).expect(0, &[]);
        assert!(folder.read("R").contains(r#""speed":4.0"#));
        assert!(folder.read("J").contains(r#"<property name="speed" value="4"/>"#));
        assert!(folder.read("H").contains("4 times as fast"));
        folder.run(&format!("{grade} --speed 4")).expect(0, &["judged earlier"]);
        folder.run(&grade).expect(1, &["TLE"]).lacks("judged earlier");
        assert!(["R", "J", "H"].iter().all(|name| !folder.read(name).contains("speed")));
    }
}

#[test]
fn a_speed_that_no_machine_has_is_refused() {
    let folder = Folder::with_sum(&[("a.py", SUM_PY)]);
    for speed in ["0", "-1", "nan", "inf", "0.001", "1e6", "fast"] {
        folder.run(&format!("test a.py --speed {speed}")).expect(2, &["is not a speed from 0.01 to 100"]);
    }
    for speed in ["0", "-1", "nan", "inf", "1e6", "'fast'"] {
        folder.write("fuelrun.toml", format!("speed = {speed}"));
        folder.run("test a.py").expect(2, &["fuelrun.toml", "speed"]);
    }
}

#[test]
fn calibration_compares_native_runs_with_the_reference() {
    let found = Folder::new(&[]).json("setup --calibrate");
    assert_eq!(each(&found["languages"], "language"), "cpp python");
    let mut product = 1.0;
    for language in found["languages"].as_array().unwrap() {
        let workloads = language["workloads"].as_array().unwrap();
        let speeds = workloads.iter().map(|one| number(&one["reference_seconds"]) / number(&one["native_seconds"]));
        assert_ratio(number(&language["speed"]), speeds.product::<f64>().powf(1.0 / workloads.len() as f64), 1.0);
        product *= number(&language["speed"]);
    }
    assert_ratio(number(&found["speed"]), product.sqrt(), 1.0);
}

/// A script stands in for the machine's Python, and reports the times of a machine of known speed.
#[test]
fn calibration_finds_a_known_speed_and_names_what_is_missing() {
    let mut folder = Folder::new(&[]);
    let workloads = project("src/jobs/calibrate/workloads.py");
    let reference = folder.run(&format!("run '{}'", workloads.display())).expect(0, &[]).stdout;
    folder.environment.push(("PATH", folder.path("bin").display().to_string()));
    folder.run("setup --calibrate").expect(2, &["`g++`", "`python3`"]);

    let mut script = String::new();
    for (name, seconds) in reference.lines().map(|line| line.split_once(' ').unwrap()) {
        script += &format!("echo {name} {}\n", seconds.parse::<f64>().unwrap() / 2.5);
    }
    folder.script("bin/python3", &script);
    folder.run("setup --calibrate").expect(0, &["`g++`", "about 2.5 times", "--speed 2.5", "speed = 2.5"]);
}
