//! Comparison modes and digests, with the cases that users reported against other judges.

use fuelrun::judge::compare::{Comparison, Mode, compare_unordered};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

/// The verdict and its detail, for an output against an answer.
fn judge(flags: &str, answer: &str, output: &str) -> String {
    let program = format!(
        "import os\nfor byte in {:?}: os.write(1, bytes([byte]))\nos.write(2, b'.' * 10**6)",
        output.as_bytes()
    );
    let case = Folder::new(&[("a.py", &program), ("tests/1.in", ""), ("tests/1.ans", answer)])
        .case(&format!("test a.py {flags}"));
    format!("{} {}", text(&case["verdict"]), case["detail"].as_str().unwrap_or_default()).trim().into()
}

#[test]
fn each_mode_accepts_and_explains_what_it_should() {
    let spacing = "only white space differs, which --compare tokens accepts";
    let rows = [
        ("", "4\n9\n", "4\r\n9\r\n", "AC"),
        ("--compare lines", "4\r\n9\r\n", "4\n9\n\n", "AC"),
        (
            "--compare exact",
            "4\n9\n",
            "4\r\n9\r\n",
            &format!("WA line 1: expected a line end (LF), found a carriage return (CR); {spacing}"),
        ),
        ("", "2 4 6\n", "2 4 6 \n", "AC"),
        ("", "2 4 6\n", "2 4 6", "AC"),
        (
            "--compare exact",
            "2 4 6\n",
            "2 4 6 \n",
            &format!("WA line 1: expected a line end (LF), found a space; {spacing}"),
        ),
        ("", "8 9\n", "8\n9\n", "AC"),
        ("", "8 9\n", "89\n", "WA token 1: expected 8, found 89"),
        (
            "--compare lines",
            "8 9\n",
            "8\n9\n",
            &format!("WA line 1: expected a space, found a line end (LF); {spacing}"),
        ),
        ("", "1 2", "1", "WA token 2: expected 2, found the end of the output"),
        (
            "",
            "Yes",
            "YES",
            "WA token 1: expected Yes, found YES; only letter case differs, which --ignore-case accepts",
        ),
        ("--ignore-case", "Yes", "YES", "AC"),
        ("", "Yes 1", "YES 2", "WA token 1: expected Yes, found YES"),
        (
            "",
            "0.5",
            "0.50004",
            "WA token 1: expected 0.5, found 0.50004; only rounding differs, which --tolerance 1e-4 accepts",
        ),
        ("--tolerance 1e-9", "1.41421356237309504880", "1.4142135623730951", "AC"),
        ("--tolerance 1e-6", "1000000000.0", "1000000500", "AC"),
        ("--tolerance 1e-6", "1000000000", "1000000001", "WA token 1: expected 1000000000, found 1000000001"),
        ("--tolerance 0.1", "0.3", "0.4", "AC"),
        ("--compare sorted", "a b\nc\nc\n", "c\na  b\n\nc", "AC"),
        ("--compare sorted", "a\nc\nc\n", "c\na\n", "WA a line is missing: c"),
        ("--compare sorted", "a\nc\n", "c\na\nc\n", "WA a line too many: c"),
        ("--compare sorted", "a b\nd\n", "d\nab\n", "WA a line is missing: a b"),
        ("--compare sorted --ignore-case", "A b\nc\n", " C\r\na\tB ", "AC"),
        ("--compare set", "b\nc\n", "c\na  a\n", "WA a line too many: a a"),
        ("--compare set", "a\nc\nc\n", "c\na\n", "AC"),
        ("--compare set", "a b\n", "b a\n", "WA a line is missing: a b"),
    ];
    for (flags, answer, output, expected) in rows {
        assert_eq!(judge(flags, answer, output), expected, "{flags} {answer:?} {output:?}");
    }
}

/// The most memory that a passing command had resident, in bytes.
fn peak_memory(folder: &Folder, arguments: &str) -> usize {
    let mut running = folder.start(arguments);
    let mut peak = 0;
    wait_until("it ends", || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", running.0.id())).unwrap_or_default();
        if let Some(line) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            peak = line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10;
        }
        running.0.try_wait().unwrap().is_some()
    });
    assert!(running.0.wait().unwrap().success(), "{}", folder.read("log"));
    peak
}

#[test]
fn many_short_lines_are_compared_in_about_their_own_size() {
    // More distinct lines than one pass can count, and then many repeats.
    let lines = || (0..1_000_000).chain((0..5_000_000).map(|number| number % 10)).map(|number| format!("{number}\n"));
    let (answer, output): (String, String) = (lines().collect(), lines().rev().collect());
    let copy = "import shutil, sys\nshutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)";
    let folder = Folder::new(&[("copy.py", copy), ("tests/1.in", &output), ("tests/1.ans", &output)]);
    folder.run("test copy.py").expect(0, &[]);
    let streaming = peak_memory(&folder, "test copy.py");
    folder.write("tests/1.ans", &answer);
    for mode in ["sorted", "set"] {
        let peak = peak_memory(&folder, &format!("test copy.py --compare {mode}"));
        assert!(peak < streaming + 3 * output.len(), "{mode}: {peak} bytes, against {streaming} for tokens");
    }
    folder.write("tests/1.in", output.replace("\n345678\n", "\n"));
    folder.run("test copy.py --compare set").expect(1, &["a line is missing: 345678"]);
    folder.write("tests/1.in", output + "599999\n");
    folder.run("test copy.py --compare sorted").expect(1, &["a line too many: 599999"]);
}

#[test]
fn nan_and_inf_match_only_themselves() {
    let verdicts = [("inf", "5"), ("inf", "-inf"), ("2.5", "nan"), ("2.5", "1e999"), ("nan", "nan")]
        .map(|(answer, output)| judge("--tolerance 1e-6", answer, output)[..2].to_owned());
    assert_eq!(verdicts, ["WA", "WA", "WA", "WA", "AC"]);
}

#[test]
fn digests_stand_in_for_answers() {
    let folder = Folder::new(&[
        ("model.py", SUM_PY),
        ("crlf.py", "print(' 3', end='\\r\\n')"),
        ("wrong.py", "print(4)"),
        ("fails.py", "1/0"),
        ("tests/a \"b\".in", "1 2"),
    ]);
    folder.run("hash fails.py").expect(2, &["ZeroDivisionError", "nothing was recorded"]);
    folder.run("hash model.py --compare sorted").expect(2, &["can serve only"]);
    folder.run("hash model.py").expect(0, &["recorded 1"]);
    insta::assert_snapshot!(folder.read("tests/digests.toml"));
    assert_eq!(folder.verdicts("test crlf.py wrong.py"), "AC | WA");
    folder.write("tests/a \"b\".in", "\u{feff}1 2\r\n");
    assert_eq!(folder.verdicts("test model.py"), "AC");
    folder.run("test model.py --compare exact").expect(2, &["made for --compare tokens"]);
    folder.run("test model.py --tolerance 1e-6").expect(2, &["only a digest"]);
    folder.write("tests/a \"b\".in", "2 1");
    folder.run("test model.py").expect(2, &["JE", "fuelrun hash` again"]);
}

#[test]
fn answer_files_are_digested_and_left_in_place() {
    let folder = Folder::with_sum(&[("a.py", SUM_PY), ("tests/1.ans", "\u{feff}3\r\n")]);
    folder.run("hash --compare lines").expect(0, &[]);
    std::fs::remove_file(folder.path("tests/1.ans")).unwrap();
    assert_eq!(folder.verdicts("test a.py"), "AC");
}

/// The definition of `sorted` and `set`, written the plain way.
fn plainly_sorted(rule: &Comparison, text: &str) -> Vec<String> {
    let text = if rule.ignore_case { text.to_ascii_lowercase() } else { text.into() };
    let mut lines: Vec<_> = text.split('\n').map(|line| itertools::join(line.split_whitespace(), " ")).collect();
    lines.retain(|line| !line.is_empty());
    lines.sort();
    if rule.mode == Mode::Set {
        lines.dedup();
    }
    lines
}

/// An answer, and an output that has its lines in reverse with a few pieces changed.
fn unordered_texts() -> impl Strategy<Value = (String, String)> {
    let piece = || select(&["a", "A", "abcdefg", "ABCDEFGH", "é", "\0", "\u{1}", " ", "\t ", "\r", "\n", "\n\n"][..]);
    prop::collection::vec((piece(), prop::option::weighted(0.15, piece())), 0..14).prop_map(|pieces| {
        let (answer, changed): (String, String) =
            pieces.into_iter().map(|(piece, other)| (piece, other.unwrap_or(piece))).unzip();
        (answer, itertools::join(changed.rsplit('\n'), "\n"))
    })
}

proptest! {
    #![proptest_config(property_cases(10_000))]

    #[test]
    fn counting_lines_agrees_with_sorting_them(
        (answer, output) in unordered_texts(),
        mode in select(&[Mode::Sorted, Mode::Set][..]),
        ignore_case: bool,
    ) {
        let rule = Comparison { mode, ignore_case, tolerance: None };
        let difference = compare_unordered(&rule, answer.as_bytes(), output.as_bytes());
        prop_assert_eq!(difference.is_none(), plainly_sorted(&rule, &answer) == plainly_sorted(&rule, &output));
    }
}
