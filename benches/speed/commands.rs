//! Every command in every language, on small and large inputs.
//!
//! The baseline is the least that a judge with a process for each run could take: starting the
//! native build once for each of the command's runs, on two cores, and checking nothing.

use std::fs::File;
use std::process::Stdio;

use fuelrun::report::seconds;

use crate::measure::*;

/// Each reads numbers, and prints the median.
const LANGUAGES: [(&str, &str, &str); 5] = [
    (
        "c",
        "gcc -O2 a.c -o native",
        "#include <stdio.h>\n#include <stdlib.h>\nint order(const void *a, const void *b) { return *(int *)a - *(int *)b; }\nint main() { int n; scanf(\"%d\", &n); int *a = malloc(4 * n); for (int i = 0; i < n; i++) scanf(\"%d\", a + i); qsort(a, n, 4, order); printf(\"%d\\n\", a[n / 2]); }",
    ),
    (
        "cpp",
        "g++ -O2 a.cpp -o native",
        "#include <bits/stdc++.h>\nint main() { std::ios::sync_with_stdio(false); int n; std::cin >> n; std::vector<int> a(n); for (int &x : a) std::cin >> x; sort(a.begin(), a.end()); std::cout << a[n / 2] << '\\n'; }",
    ),
    ("py", "true", "n, *a = map(int, open(0).read().split())\nprint(sorted(a)[n // 2])"),
    (
        "rs",
        "rustc -Copt-level=3 a.rs -o native",
        "fn main() { let text = std::io::read_to_string(std::io::stdin()).unwrap(); let mut a: Vec<i32> = text.split_whitespace().skip(1).map(|word| word.parse().unwrap()).collect(); a.sort(); println!(\"{}\", a[a.len() / 2]); }",
    ),
    (
        "go",
        "go build -o native a.go",
        "package main\nimport (\"bufio\"; \"fmt\"; \"os\"; \"sort\")\nfunc main() { in := bufio.NewReader(os.Stdin); var n int; fmt.Fscan(in, &n); a := make([]int, n); for i := range a { fmt.Fscan(in, &a[i]) }; sort.Ints(a); fmt.Println(a[n/2]) }",
    ),
];
const GENERATOR: &str = "#include <stdio.h>\n#include <stdlib.h>\nint main(int count, char **words) { int n = atoi(words[1]); srand(atoi(words[2])); printf(\"%d\\n\", n); while (n--) printf(\"%d\\n\", rand() % 1000000000); }";

pub fn commands() {
    println!("{:<10}{:<10}{:<7}{:>10}{:>10}{:>8}", "command", "language", "input", "fuelrun", "baseline", "ratio");
    for (extension, build, source) in LANGUAGES {
        for (label, cases, size) in [("small", 500, 10), ("large", 2, 200_000)] {
            let name = format!("a.{extension}");
            let scratch = Scratch::new(&[(&name, source), ("gen.c", GENERATOR), ("problem.yaml", "name: median")]);
            scratch.run(build);
            scratch.run("gcc -O2 gen.c -o gen");
            let native = if extension == "py" { format!("{PYTHON} a.py") } else { "./native".into() };
            let input = numbers(size);
            scratch.write("input", &input);
            let start = |line: &str| {
                scratch
                    .command(line)
                    .stdin(File::open(scratch.0.path().join("input")).unwrap())
                    .stderr(Stdio::null())
                    .output()
                    .unwrap()
            };
            let [one, generating] =
                [native.clone(), format!("./gen {size} 1")].map(|line| best_of(5, || drop(start(&line))));
            let answer = start(&native).stdout;
            for case in 0..cases {
                scratch.write(&format!("data/secret/{case}.in"), &input);
                scratch.write(&format!("data/secret/{case}.ans"), &answer);
            }
            ["submissions/accepted", "class"]
                .into_iter()
                .for_each(|folder| scratch.write(&format!("{folder}/{name}"), source));
            let all = one * f64::from(cases) / 2.0;
            let rows = [
                (format!("run {name} input"), one),
                (format!("test {name} -d data"), all),
                (format!("bench {name} -d data"), all),
                ("verify".into(), all),
                ("grade class -d data --fresh".into(), all),
                (
                    format!("stress {name} --brute {name} --gen gen.c --gen-args '{size} {{seed}}' -n {cases}"),
                    2.0 * all + generating * f64::from(cases) / 2.0,
                ),
                (format!("hash {name} -d data/secret"), all),
            ];
            for (line, baseline) in rows {
                let (command, time) =
                    (line.split(' ').next().unwrap(), scratch.time(2, &format!("fuelrun {line} -j 2")));
                println!(
                    "{command:<10}{extension:<10}{label:<7}{:>10}{:>10}{:>8.2}",
                    seconds(time),
                    seconds(baseline),
                    baseline / time
                );
            }
            if label == "large" {
                let time = scratch.time(1, &format!("fuelrun estimate {name} --gen gen.c"));
                println!("{:<10}{extension:<10}{:<7}{:>10}", "estimate", "all", seconds(time));
            }
        }
    }
    problem();
}

/// `problem` is for Python alone.
fn problem() {
    for (label, cases, size) in [("small", 500, 10), ("large", 2, 200_000)] {
        let scratch = Scratch::new(&[("solutions/median.py", LANGUAGES[2].2), ("input", &numbers(size))]);
        let native = format!("sh -c 'exec {PYTHON} solutions/median.py < input > answer'");
        let baseline = scratch.time(5, &native) * f64::from(cases) / 2.0;
        for case in 0..cases {
            scratch.write(&format!("tests/median_{case}.in"), numbers(size));
            scratch.write(&format!("tests/median_{case}.out"), std::fs::read(scratch.0.path().join("answer")).unwrap());
        }
        let time = scratch.time(2, "fuelrun problem median -j 2");
        println!(
            "{:<10}{:<10}{label:<7}{:>10}{:>10}{:>8.2}",
            "problem",
            "py",
            seconds(time),
            seconds(baseline),
            baseline / time
        );
    }
}
