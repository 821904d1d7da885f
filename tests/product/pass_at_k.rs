//! What pass@k counts, and what it leaves out.

use serde_json::json;

use crate::grading::{GRADE, lines};
use crate::support::*;

/// Problems with these ids, to each of which the answer is 3.
fn problems(ids: &[&str]) -> String {
    itertools::join(ids.iter().map(|id| json!({"id": id, "tests": [{"input": "", "output": "3"}]})), "\n")
}

#[test]
fn a_null_source_or_a_lone_surrogate_is_a_failed_sample() {
    let submissions = [
        r#"{"id": 1, "problem": "p", "language": "python", "source": "print(len('\ud83d\ude00') + 2)"}"#,
        r#"{"id": 2, "problem": "p", "language": "python", "source": null}"#,
        r#"{"id": 3, "problem": "p", "language": null, "source": null}"#,
        r#"{"id": 4, "problem": "p", "language": "python", "source": "print(3) # \ud83d"}"#,
        r#"{"id": 5, "problem": "p", "language": "python", "source": "\ude00 and \ud83d\n"}"#,
        r#"{"id": 6, "problem": "p", "language": "python", "source": ""}"#,
        r#"{"id": 7, "problem": "p", "language": "python", "source": "print(3)\u0000"}"#,
        r#"{"id": 8, "problem": "p", "language": "python", "source": "print(3)", "reply": "cut at \ud83d"}"#,
    ];
    let folder = Folder::new(&[("P.jsonl", &problems(&["p"])), ("S.jsonl", &submissions.join("\n"))]);
    folder
        .run(&format!("{GRADE} --out R.jsonl"))
        .expect(1, &["pass@1 0.2500", "the source is null", "lone surrogate"])
        .lacks("left out");
    assert_eq!(each(&lines(&folder.read("R.jsonl")), "verdict"), "AC CE CE CE CE WA CE AC");
}

#[test]
fn problems_without_samples_and_judge_errors_are_named_beside_the_figure() {
    let submissions: [&[u8]; 4] = [
        br#"{"id": "right", "problem": "p1", "language": "python", "source": "print(3)"}"#,
        br#"{"id": "cobol", "problem": "p2", "language": "cobol", "source": ""}"#,
        br#"{"id": "other key", "problem": "p1", "language": "python", "code": "\ud83d"}"#,
        b"{\"id\": \"latin-1\", \"problem\": \"p1\", \"language\": \"python\", \"source\": \"# \xe9\"}",
    ];
    let folder = Folder::new(&[("P.jsonl", &problems(&["p1", "p10", "p2"]))]);
    folder.write("S.jsonl", submissions.join(&b'\n'));
    folder.run(GRADE).expect(
        2,
        &["pass@1 1.0000", "2 problems with no samples left out: p2, p10", "3 JE left out: cobol, other key, latin-1"],
    );
    let summary = folder.json(GRADE);
    assert_eq!(summary["problems_without_samples"], json!(["p2", "p10"]));
    assert_eq!(summary["judge_errors"], 3);
    assert_eq!(summary["first_judge_errors"], json!(["cobol", "other key", "latin-1"]));

    folder.write("S.jsonl", [submissions[1]; 12].join(&b'\n'));
    folder.run(GRADE).expect(2, &["no pass@k", "3 problems with no samples", "cobol, and 2 more"]);
}
