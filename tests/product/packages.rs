//! `verify`, and packages as the tests of other commands.

use sha2::{Digest, Sha256};

use crate::support::*;

fn icpc(problem: &str) -> Folder {
    Folder::new(&[
        ("problem.yaml", problem),
        ("data/secret/2.in", "1 2\n"),
        ("data/secret/2.ans", "3\n"),
        ("data/secret/10.in", "500 500\n"),
        ("data/secret/10.ans", "1000\n"),
        ("input_validators/validate.py", "exit(42 if len(input().split()) == 2 else 43)"),
        ("submissions/accepted/near.py", "print(sum(map(int, input().split())) * 1001 // 1000)"),
        ("submissions/accepted/other.hs", ""),
        ("submissions/wrong_answer/three.py", "print(3)"),
        ("submissions/time_limit_exceeded/spin.py", "while True: pass"),
        ("submissions/run_time_error/crash.py", "1/0"),
    ])
}

#[test]
fn a_legacy_package_is_verified_and_what_is_not_is_named() {
    let folder = icpc("validator_flags: float_tolerance 0.01\nlimits: {time_multiplier: 3, time_safety_margin: 1}");
    folder.write("graders/grader.py", "");
    folder
        .run("verify")
        .expect(0, &["not checked: graders", "other.hs: its language", "suggested time limit 1 s", "verified"]);
    assert_eq!(
        each(&folder.json("test submissions/accepted/near.py")["solutions"][0]["cases"], "name"),
        "secret/10 secret/2"
    );
    folder.write("problem.yaml", "name: no tolerance");
    folder.run("verify -t 0.1").expect(1, &["unexpected", "expected 1000, found 1001"]);
    folder.write("data/secret/2.in", "1 2 0\n");
    folder.run("verify -t 0.1").expect(2, &["secret/2: the validator"]);
}

#[test]
fn a_2025_package_has_its_own_checker_arguments_and_expectations() {
    let folder = icpc("problem_format_version: 2025-09\nlimits: {time_limit: 0.1}");
    folder.write(
        "output_validator/check.py",
        "import sys\nexit(42 if abs(int(input()) - int(open(sys.argv[2]).read())) <= int(sys.argv[4]) else 43)",
    );
    folder.write("data/secret/test_group.yaml", "output_validator_args: ['1']");
    folder.run("verify").expect(0, &["judged at 0.1 s"]);
    folder.write("submissions/submissions.yaml", "wrong_answer/three.py: {permitted: [WA]}");
    folder.run("verify").expect(1, &["unexpected"]);
    folder.run("grade submissions/wrong_answer -d .").expect(1, &["1/2"]);
    folder.write("problem.yaml", "problem_format_version: 2025-09\ntype: multi-pass");
    folder.run("verify").expect(2, &["multi-pass"]);
}

/// A package without `problem.yaml`, whose accepted solution needs far more than 10 ms and far less than 5 s.
fn slow_package() -> Folder {
    Folder::new(&[
        ("p/data/secret/1.in", "1 2\n"),
        ("p/data/secret/1.ans", "3\n"),
        ("p/submissions/accepted/slow.py", "for _ in range(3_000_000): pass\nprint(3)"),
        ("gen.py", "print(1, 2)"),
        ("sum.py", SUM_PY),
    ])
}

const SLOW: &str = "p/submissions/accepted/slow.py";

#[test]
fn domjudges_time_limit_is_obeyed_by_every_command() {
    let ini = "[problem]\r\nname = \"A = B\"\r\n; timelimit = 9\r\ntimelimit = '0.01' ; seconds\r\n";
    let saved = [
        ("p/.timelimit", "\u{feff}0.01\r\n"),
        ("p/domjudge-problem.ini", ini),
        ("p/domjudge-problem.ini", "name=A\rTimeLimit=0.01\r"),
    ];
    for (name, content) in saved {
        let folder = slow_package();
        folder.write(name, content);
        assert_eq!(folder.verdicts(&format!("test {SLOW} -d p")), "TLE", "{name} alone");
        folder.write("p/problem.yaml", "name: slow");
        assert_eq!(folder.verdicts(&format!("test {SLOW} -d p")), "TLE", "{name}");
        assert_eq!(folder.verdicts(&format!("test {SLOW} -d p -t 5")), "AC");
        folder.run("verify p").expect(1, &["TLE", "judged at 0.01 s"]);
        folder.run("grade p/submissions/accepted -d p").expect(1, &["1 TLE"]);
        folder.run(&format!("bench {SLOW} -d p")).expect(1, &["TLE"]);
        folder.run(&format!("stress {SLOW} -d p --gen gen.py --brute sum.py -n 1 --no-save")).expect(1, &["TLE"]);

        let flat = slow_package();
        flat.write(&name.replace("p/", "p/data/secret/"), content);
        assert_eq!(flat.verdicts(&format!("test {SLOW} -d p/data/secret")), "TLE", "{name} among the tests");
    }
}

#[test]
fn a_stated_time_limit_is_found_above_the_tests_and_wins_over_the_users() {
    let folder = slow_package();
    folder.write("p/.timelimit", "0.01");
    folder.write("q/.timelimit", "0.01");
    folder.write("q/sol.py", folder.read(SLOW));
    for tests in ["q/tests", "q/cases", "other/tests"] {
        folder.write(&format!("{tests}/1.in"), "1 2\n");
        folder.write(&format!("{tests}/1.ans"), "3\n");
    }
    for users_file in ["", "time-limit = '5s'", "fuel = 100000000000"] {
        folder.write(".config/fuelrun/fuelrun.toml", users_file);
        for tests in ["", "-d q/cases", "-d p/data", "-d p/data/secret"] {
            assert_eq!(folder.verdicts(&format!("test q/sol.py {tests}")), "TLE", "{tests} with {users_file}");
        }
    }
    assert_eq!(folder.verdicts("test q/sol.py -d other/tests"), "AC");
    assert_eq!(folder.verdicts("test q/sol.py -t 5"), "AC");
    folder.write("q/fuelrun.toml", "time-limit = '5s'");
    assert_eq!(folder.verdicts("test q/sol.py"), "AC");
}

#[test]
fn a_packages_tolerance_takes_any_spelling_of_nan_and_infinity() {
    let folder = Folder::new(&[("problem.yaml", "validator_flags: float_tolerance 1e-6"), ("echo.py", ECHO_PY)]);
    let rows = [("NaN", "-nan"), ("inf", "+Infinity"), ("inf", "-inf"), ("nan", "inf"), ("1", "nan"), ("inf", "1e999")];
    for (number, (answer, output)) in rows.iter().enumerate() {
        folder.write(&format!("data/secret/{number}.in"), output);
        folder.write(&format!("data/secret/{number}.ans"), answer);
    }
    assert_eq!(folder.verdicts("test echo.py"), "AC AC WA WA WA WA");
}

#[test]
fn a_time_limit_that_is_not_obeyed_or_not_a_number_is_named() {
    let folder = slow_package();
    folder.write("p/.timelimit", "0.01");
    folder.write("p/domjudge-problem.ini", "timelimit=5\nspecial_compare=float");
    folder.run("verify p").expect(0, &["judged at 5 s", ".timelimit: a time limit of 0.01 s", "`special_compare`"]);
    folder.write("p/problem.yaml", "limits: {time_limit: 6}");
    folder.run("verify p").expect(0, &["judged at 6 s", "domjudge-problem.ini: a time limit of 5 s"]);
    folder.write("p/.timelimit", "two");
    folder.run(&format!("test {SLOW} -d p")).expect(2, &[".timelimit", "number of seconds"]);
}

#[test]
fn a_library_checker_problem_is_generated_and_a_wrong_hash_blames_the_generator() {
    let hashes = |input: &str| {
        serde_json::json!({"seeded_00.in": hex::encode(Sha256::digest(input)), "seeded_00.out": hex::encode(Sha256::digest("7\n"))}).to_string()
    };
    let folder = Folder::new(&[
        ("math/sum/info.toml", "timelimit = 2.0\n[[tests]]\nname = 'seeded.cpp'\nnumber = 1\n[params]\nMOST = 7"),
        ("math/sum/hash.json", &hashes("0 7\n")),
        (
            "math/sum/gen/seeded.cpp",
            "#include \"shared.h\"\n#include \"../params.h\"\nint main(int, char **words) { printf(\"%s %lld\\n\", words[1], MOST); }",
        ),
        (
            "math/sum/sol/correct.cpp",
            "#include \"shared.h\"\nint main() { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\\n\", a + b); }",
        ),
        (
            "math/sum/checker.cpp",
            "#include \"shared.h\"\nint main(int, char **names) { return getc(fopen(names[2], \"r\")) != getc(fopen(names[3], \"r\")); }",
        ),
        ("math/sum/verifier.cpp", "int main() {}"),
        ("common/shared.h", "#include <cstdio>"),
        ("a.py", SUM_PY),
    ]);
    folder.run("verify math/sum").expect(0, &["2 files match hash.json"]);
    assert_eq!(folder.verdicts("test a.py -d math/sum"), "AC");
    folder.write("math/sum/hash.json", hashes("other"));
    folder.run("verify math/sum").expect(2, &["seeded_00.in, made by seeded.cpp"]);
}
