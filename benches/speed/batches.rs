//! `stress` and `grade`.

use std::io::Write;
use std::process::Stdio;

use fuelrun::report::{bytes, seconds};
use serde_json::json;

use crate::measure::*;

pub fn stress() {
    let generator_cpp = "#include <bits/stdc++.h>\nint main(int, char **words) { std::mt19937 draw(atoi(words[1])); std::cout << draw() % 1000 << ' ' << draw() % 1000 << '\\n'; }";
    let generator_py =
        "import random, sys\nrandom.seed(int(sys.argv[1]))\nprint(random.randint(0, 999), random.randint(0, 999))";
    for (extension, solution, generator, rounds) in
        [("cpp", SUM_CPP, generator_cpp, 20_000), ("py", SUM_PY, generator_py, 3000)]
    {
        let [sol, brute, maker] = ["sol", "brute", "gen"].map(|stem| format!("{stem}.{extension}"));
        let scratch = Scratch::new(&[(&sol, solution), (&brute, &format!("{solution}\n")), (&maker, generator)]);
        let ours = scratch.time(3, &format!("fuelrun stress -n {rounds}")) / f64::from(rounds);
        // The difference leaves out the peer's compiling. It finds Python on PATH.
        for name in ["python", "python3"] {
            std::os::unix::fs::symlink(PYTHON, scratch.0.path().join(name)).unwrap();
        }
        let path = format!("env 'PATH={}:{}'", scratch.0.path().display(), std::env::var("PATH").unwrap());
        let quicktest = |rounds: u32| {
            scratch.time(1, &format!("{path} quicktest cmp -t {sol} -c {brute} -g {maker} --tc {rounds}"))
        };
        let (few, many) = (quicktest(10), quicktest(if extension == "py" { 110 } else { 1010 }));
        ratio(
            &format!("a round in {extension}"),
            ours,
            "quicktest cmp",
            (many - few) / if extension == "py" { 100.0 } else { 1000.0 },
        );
        let [sol, brute, maker] = [sol, brute, maker].map(|name| match extension {
            "py" => format!("{PYTHON} {name}"),
            _ => {
                scratch.run(&format!("g++ -O2 {name} -o {name}.out"));
                format!("./{name}.out")
            }
        });
        let shell = format!(
            "bash -c 'for i in $(seq 100); do {maker} $i > in; {sol} < in > a; {brute} < in > b; cmp a b || exit 1; done'"
        );
        ratio(&format!("a round in {extension}"), ours, "a shell loop", scratch.time(2, &shell) / 100.0);
        if extension == "cpp" {
            let [small, large] =
                [10_000, 1_000_000].map(|rounds| bytes(scratch.usage(&format!("fuelrun stress -n {rounds}")).1));
            println!("peak after 10,000 rounds: {small}; after a million: {large}");
        }
    }
}

pub fn grade() {
    let tests: Vec<_> =
        (0..10).map(|case| json!({"input": format!("{case} 5\n"), "output": format!("{}\n", case + 5)})).collect();
    let scratch = Scratch::new(&[
        ("a.py", SUM_PY),
        ("P.jsonl", &itertools::join((0..100).map(|id| json!({"id": id, "tests": tests})), "\n")),
    ]);
    let [small, large] = [10_000, 100_000].map(|count| {
        let submission = |id| json!({"id": id, "problem": id % 100, "language": "python", "source": format!("unused = {id}\n{SUM_PY}")});
        scratch.write("S.jsonl", itertools::join((0..count).map(submission), "\n"));
        scratch.usage("fuelrun grade --problems P.jsonl --submissions S.jsonl --out R.jsonl --fresh -j 2")
    });
    let run_case = |_| {
        let mut child =
            scratch.command(&format!("{PYTHON} a.py")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"1 5\n").unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"6\n");
    };
    let pool = best_of(1, || {
        std::thread::scope(|scope| (0..2).for_each(|_| drop(scope.spawn(|| (0..500).for_each(run_case)))))
    });
    ratio("10,000 submissions of 10 cases", small.0, "a two-process pool (1,000 cases timed, times 100)", pool * 100.0);
    println!(
        "ten times the batch: {:.1} times the time ({}); peak {} against {}",
        large.0 / small.0,
        seconds(large.0),
        bytes(large.1),
        bytes(small.1)
    );
}
