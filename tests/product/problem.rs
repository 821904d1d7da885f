//! `problem`, on a folder of `solutions/`, `tests/` and `generators/`.

use crate::support::*;

const RUNNER: &str = "import inspect, os
def get_solver(table):
    return inspect.currentframe().f_back.f_globals[table[os.environ.get('SOLUTION_METHOD', 'default')]['class']]()";

const SEARCH: &str = "import bisect, json
from _runner import get_solver
SOLUTIONS = {
    'default': {'class': 'Binary', 'method': 'find', 'complexity': 'O(log n) time, O(1) space'},
    'scan': {'class': 'Scan', 'method': 'find', 'description': 'left to right'},
}
# Solution 1: Halving

class Binary:
    def find(self, values, wanted): return bisect.bisect_left(values, wanted)
class Scan:
    def find(self, values, wanted): return sum(value < wanted for value in values) + (len(values) == 2)
def solve():
    print(get_solver(SOLUTIONS).find(json.loads(input()), int(input())))
if __name__ == '__main__':
    solve()
";

const GENERATOR: &str = "import random
def generate(count, seed):
    for size in range(count): yield f'{[random.random() for _ in range(size)]}\\n7'
def generate_for_complexity(n): return f'{list(range(n))}\\n0'";

fn folder() -> Folder {
    let cases = [
        ("tests/0035_search_1.in", "[1,3,5]\r\n3"),
        ("tests/0035_search_1.out", "1"),
        ("tests/0035_search_2.in", "[]\n1"),
    ];
    Folder::new(
        &[
            &[
                ("solutions/_runner.py", RUNNER),
                ("solutions/0035_search.py", SEARCH),
                ("generators/0035_search.py", GENERATOR),
            ],
            &cases[..],
        ]
        .concat(),
    )
}

#[test]
fn methods_run_on_static_and_generated_cases() {
    let folder = folder();
    folder.run("problem 0035").expect(0, &["[exact]", "[skip]", "static: 1/1, generated: 0/0"]);
    let ran = folder
        .run("problem 0035 -a -b -g 4 --save-failed")
        .expect(1, &["generated: 3/4", "failing input gen_3", "Halving", "left to right", "O(log n) time"]);
    folder
        .run(&ran.command_after("reproduce:"))
        .expect(1, &[folder.read("tests/0035_search_failed_1.in").lines().next().unwrap()]);
    assert_eq!(folder.verdicts("problem 0035_search -m scan"), "AC SKIP");
    assert_eq!(folder.run("problem 0035 --case 2").expect(0, &[]).stdout, "0\n");
    folder.run("problem").expect(0, &["1 of 1 problem passed"]);
}

#[test]
fn an_estimate_measures_only_the_method() {
    let report = folder().json("problem 0035 -a -e --time-limit 20ms");
    assert_eq!([0, 1].map(|index| text(&report["solutions"][index]["time"]["class"])), ["O(log n)", "O(n)"]);
}

#[test]
fn judges_and_modes_mean_what_they_meant() {
    let folder = Folder::new(&[]);
    let rows = [
        ("COMPARE_MODE = 'sorted'", "[[3,4],[1,2]]", "[[1,2],[3,4]]", "AC"),
        ("COMPARE_MODE = 'sorted'", "[[2,1]]", "[[1,2]]", "WA"),
        ("COMPARE_MODE = 'set'", "[2,1,1]", "[1, 2]", "AC"),
        ("COMPARE_MODE = 'set'\nSOLUTIONS = {'other': {}}", "[2,1]", "[1,2]", "WA"),
        ("", "[1, 2]", "[1,2]", "WA"),
        (
            "JUDGE_FUNC = lambda actual, expected, text: (actual, expected, text) == ((1, 2), 'true', 'in\\n')",
            "1,2",
            "true",
            "AC",
        ),
        ("JUDGE_FUNC = lambda *all: 1 / 0", "1", "1", "JE"),
    ];
    for (metadata, output, answer, verdict) in rows {
        folder.write("solutions/1_p.py", format!("{metadata}\nif __name__ == '__main__': print({output:?})"));
        folder.write("cases/1_p_1.in", "in\n");
        folder.write("cases/1_p_1.out", answer);
        assert_eq!(folder.verdicts("problem 1 -t cases"), verdict, "{metadata} {output}");
    }
}

#[test]
fn a_generator_that_raises_costs_one_judge_error() {
    let folder = folder();
    folder.write(
        "solutions/0035_search.py",
        format!("JUDGE_FUNC = lambda actual, expected, text: expected is None\n{SEARCH}"),
    );
    folder.write(
        "generators/0035_search.py",
        "def generate(count, seed):\n    yield '[1]\\n1'\n    raise ValueError('tired')",
    );
    folder
        .run("problem 0035 --generate-only 5")
        .expect(2, &["AC   gen_1", "[judge-only]", "JE   gen_2", "ValueError: tired"]);
}

#[test]
fn what_cannot_run_exits_with_1_and_names_the_fix() {
    let folder = folder();
    folder.write("solutions/0036_bare.py", "");
    folder.run("problem 003").expect(1, &["underscore"]);
    folder.run("problem 0035 -m fast").expect(1, &["default, scan"]);
    folder.run("problem 0036").expect(1, &["has no tests"]);
    folder.run("problem 0036 --generate-only 3").expect(1, &["generators/0036_bare.py"]);
}
