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
