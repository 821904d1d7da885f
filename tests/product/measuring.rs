//! `bench` and `estimate`.

use crate::support::*;

#[test]
fn bench_draws_a_chart_a_table_and_views_of_memory() {
    let mut folder = Folder::copy_of("examples/max-subarray");
    let arguments = "bench right.cpp right.py slow.cpp -t 10 --memory-trace --trace-compare --memory-per-case";
    insta::assert_snapshot!(folder.run(arguments).expect(0, &[]).stdout);
    folder.environment.push(("LC_ALL", "C".into()));
    assert!(folder.run(arguments).stdout.is_ascii());
}

#[test]
fn a_baseline_is_an_exact_gate() {
    let folder = Folder::with_sum(&[("a.py", SUM_PY)]);
    folder.run("bench a.py --save-baseline base.json").expect(0, &[]);
    folder.run("bench a.py --baseline base.json").expect(0, &["+0.00%"]);
    folder.write("a.py", format!("sum(range(50))\n{SUM_PY}"));
    folder.run("bench a.py --baseline base.json --max-regression 1%").expect(1, &["regression"]);
    folder.run("bench a.py --baseline base.json --max-regression 100%").expect(0, &[]);
    folder.write("base.json", folder.read("base.json").replace("wasmtime-", "other-"));
    folder.run("bench a.py --baseline base.json").expect(2, &["another meter"]);
}

#[test]
fn the_page_stands_alone_and_keeps_output_as_text() {
    let folder = Folder::with_sum(&[
        ("<b>.py", "input()\nprint('<script>alert(1)</script>')"),
        ("gen.py", "import sys\nprint('1' * int(sys.argv[1]))"),
    ]);
    folder.run("bench '<b>.py' --gen gen.py --html page.html").expect(1, &[]);
    let page = folder.read("page.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("<svg") && page.contains("O(n)"));
    assert!(!["<script", "<b>.py", "src=", "http:", "https:"].iter().any(|text| page.contains(text)));
}

/// The programs whose estimate is not the class in their name. The labels are a model's.
fn misses(set: &str) -> Vec<String> {
    let classes = [
        ("1", "1"),
        ("logn", "log n"),
        ("sqrtn", "sqrt n"),
        ("n", "n"),
        ("nlogn", "n log n"),
        ("nsqrtn", "n sqrt n"),
        ("n2", "n^2"),
        ("n2logn", "n^2 log n"),
        ("n3", "n^3"),
        ("2n", "2^n"),
        ("nfact", "n!"),
    ];
    let folder = Folder::copy_of("tests/fixtures/complexity");
    let names = names_in(&folder.path(set));
    assert_eq!(names.len(), 22);
    let is_miss = |name: &String| {
        let parts: Vec<_> = name.split('.').collect();
        let class = classes.iter().find(|(label, _)| *label == parts[0]).unwrap().1;
        folder.json(&format!("estimate {set}/{name} --gen {}.py", parts[1]))["solutions"][0]["time"]["class"]
            != format!("O({class})")
    };
    names.into_iter().filter(is_miss).collect()
}

#[test]
fn at_least_95_percent_of_time_estimates_are_right() {
    let missed = ["first", "second", "third"].map(misses).concat();
    assert!(missed.len() <= 3, "{missed:?}");
}

#[test]
fn estimates_repeat_and_tell_constant_space_from_linear() {
    let folder = Folder::copy_of("examples/max-subarray");
    let [one, many] =
        [1, 8].map(|jobs| folder.json(&format!("estimate right.cpp slow.cpp --gen gen.py -t 50ms -j {jobs}")));
    assert_eq!(one, many);
    assert_eq!([0, 1].map(|index| text(&one["solutions"][index]["space"]["class"])), ["O(1)", "O(n)"]);
    folder
        .run("estimate slow.cpp --gen gen.py -t 50ms")
        .expect(0, &["O(n^2), confidence", "runner-up", "agrees with the declared O(n^2)"]);
}

#[test]
fn a_capped_generator_is_noticed() {
    let capped = |cap: u32| format!("import sys\nprint(*[7] * min(int(sys.argv[1]), {cap}))");
    let folder = Folder::new(&[("a.py", SUM_PY), ("at_500.py", &capped(500)), ("at_1.py", &capped(1))]);
    folder.run("estimate a.py --gen at_500.py").expect(0, &["time   O(n)", "stops growing at about n = 512"]);
    let time = folder.json("estimate a.py --gen at_1.py")["solutions"][0]["time"].take();
    assert!(time["class"].is_null() && text(&time["reason"]).contains("does not grow"), "{time}");
}

#[test]
fn uneven_counts_get_low_confidence() {
    let folder = Folder::new(&[
        ("a.py", "import random\nn = int(input())\nrandom.seed(n)\nsum(range(int(n * random.random() ** 3)))"),
        ("gen.py", "import sys\nprint(sys.argv[1])"),
    ]);
    assert!(
        folder.json("estimate a.py --gen gen.py -t 20ms")["solutions"][0]["time"]["confidence"].as_f64() < Some(0.5)
    );
}
