//! The manual says what the binary does.

use crate::support::*;

/// Runs each `$ fuelrun` line of a page in the example's folder, and compares what follows it.
#[test]
fn the_sessions_in_the_docs_are_real() {
    let pages = names_in(&project("docs")).into_iter().map(|name| format!("docs/{name}")).chain(["README.md".into()]);
    let mut count = 0;
    for page in pages {
        let (folder, content) =
            (Folder::copy_of("examples/max-subarray"), std::fs::read_to_string(project(&page)).unwrap());
        for session in content.split("\n$ fuelrun ").skip(1) {
            let (command, shown) = session.split("```").next().unwrap().split_once('\n').unwrap();
            let ran = folder.run(command);
            assert!(ran.code < 2, "{page}: {command}: {ran:?}");
            for line in shown.lines().filter(|line| line.trim() != "...") {
                assert!(
                    ran.stdout.lines().chain(ran.stderr.lines()).any(|real| real.trim_end() == line),
                    "{page}: {command}: `{line}` is not in\n{}",
                    ran.stdout
                );
            }
            count += 1;
        }
    }
    assert!(count >= 5);
}

/// Runs each command that a page gives without its output, in a folder that has the files that they name.
#[test]
fn the_commands_in_the_docs_work() {
    let folder = Folder::copy_of("examples/max-subarray");
    let right = folder.read("right.cpp");
    let brute = "n, *a = map(int, open(0).read().split())\nbest = run = a[0]\nfor x in a[1:]:\n    run = max(x, run + x)\n    best = max(best, run)\nprint(best)";
    ["a.cpp", "c.cpp", "model.cpp", "submissions/one.cpp"].into_iter().for_each(|name| folder.write(name, &right));
    ["a.py", "b.py", "brute.py", "PACKAGE/submissions/accepted/a.py"]
        .into_iter()
        .for_each(|name| folder.write(name, brute));
    ["PACKAGE/data/secret/1.in", "PACKAGE/data/secret/1.ans"]
        .into_iter()
        .zip(["1 5", "5"])
        .for_each(|(name, text)| folder.write(name, text));
    folder.write("PACKAGE/problem.yaml", "name: example");
    folder.write("P.jsonl", r#"{"id": 1, "tests": [{"input": "1 5", "output": "5"}]}"#);
    folder.write(
        "S.jsonl",
        serde_json::json!({"id": 1, "problem": 1, "language": "python", "source": brute}).to_string(),
    );
    let command = regex::Regex::new(r"(?m)^fuelrun ([^#,\n]+)$|[|,] `fuelrun ([^`]+)`").unwrap();
    let mut count = 0;
    for page in ["README.md", "docs/grading.md"] {
        for found in command.captures_iter(&std::fs::read_to_string(project(page)).unwrap()) {
            folder.run(found.extract::<1>().1[0]).expect(0, &[]);
            count += 1;
        }
    }
    assert!(count >= 10);
}

#[test]
fn every_command_has_an_example_a_manual_page_and_completion() {
    let folder = Folder::new(&[]);
    let completions = folder.run("completions bash").expect(0, &[]).stdout;
    folder.run("manual .").expect(0, &[]);
    for command in [
        "test",
        "run",
        "hash",
        "stress",
        "bench",
        "estimate",
        "problem",
        "grade",
        "worker",
        "verify",
        "init",
        "setup",
        "completions",
    ] {
        folder.run(&format!("{command} --help")).expect(0, &["Example", &format!("  fuelrun {command} ")]);
        assert!(completions.contains(command) && folder.path(&format!("fuelrun-{command}.1")).exists());
    }
}
