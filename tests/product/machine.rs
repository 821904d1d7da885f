//! What the machine lacks is an error, and is never taken for a fault of the program.

use std::process::Command;

use crate::damage::THREE_GO;
use crate::support::*;

/// Programs that print 3, and that the compiler has to write several megabytes for.
const LARGE_PROGRAMS: [(&str, &str); 4] = [
    (
        "a.c",
        "#include <stdio.h>\nchar data[6 << 20] = {3};\nint main(int n, char **v) { printf(\"%d\", data[n - 1]); }\n",
    ),
    (
        "a.cpp",
        "#include <cstdio>\nchar data[6 << 20] = {3};\nint main(int n, char **) { printf(\"%d\", data[n - 1]); }\n",
    ),
    ("a.rs", "static A: [u8; 6 << 20] = [3; 6 << 20];\nfn main() { print!(\"{}\", std::hint::black_box(&A)[0]) }\n"),
    ("a.go", THREE_GO),
];

/// A class of one submission that no earlier run has built.
fn class_of(name: &str, source: &str) -> Folder {
    let folder = Folder::with_sum(&[]);
    folder.write(&format!("class/{name}"), format!("{source}// {}\n", folder.path("").display()));
    folder.run("setup cpp rust go").expect(0, &[]);
    folder
}

/// Runs fuelrun after a shell command, in namespaces of its own, where that command may mount a small disk.
fn run_after(folder: &Folder, preparation: &str, arguments: &str) -> Ran {
    let fuelrun = folder.command(arguments);
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", &format!("{preparation} && exec \"$@\""), "sh"]);
    command.arg(fuelrun.get_program()).args(fuelrun.get_args()).current_dir(folder.path(""));
    command.envs(fuelrun.get_envs().map(|(name, value)| (name, value.unwrap())));
    command.env("SCRATCH", fuelrun::program::Home::locate().unwrap().folder("scratch").unwrap());
    Ran::of(command)
}

fn small_disk(size: &str) -> String {
    format!("mount -t tmpfs -o size={size},mode=700 none \"$SCRATCH\"")
}

#[test]
fn a_full_disk_is_an_error_and_is_not_stored() {
    for (name, source) in LARGE_PROGRAMS {
        let folder = class_of(name, source);
        run_after(&folder, &small_disk("3m"), "grade class").expect(2, &["No space left"]).lacks("CE");
        run_after(&folder, &small_disk("2m"), "grade class --native").expect(2, &["No space left"]).lacks("CE");
        folder.run("grade class").expect(0, &[]);
    }
}

#[test]
fn go_gives_no_verdict_wherever_in_its_build_the_disk_fills_up() {
    let folder = class_of("a.go", THREE_GO);
    let enough = (10..100).find(|mebibytes| {
        let ran = run_after(&folder, &small_disk(&format!("{mebibytes}m")), "grade class").lacks("CE");
        assert!([0, 2].contains(&ran.code), "{ran:?}");
        ran.code == 0
    });
    assert!(enough.is_some_and(|mebibytes| mebibytes > 10));
}

#[test]
fn a_limit_that_the_compiler_inherits_is_an_error_and_is_not_stored() {
    let (name, source) = LARGE_PROGRAMS[0];
    let folder = class_of(name, source);
    run_after(&folder, "ulimit -f 8000", "grade class").expect(2, &["ulimit -f"]).lacks("CE");
    folder.run("grade class").expect(0, &[]);
}

/// A class whose compiler is a script. It fails as `failure` says if the file `fails` exists, and else is gcc.
fn class_with_failing_compiler(failure: &str) -> Folder {
    let (name, source) = LARGE_PROGRAMS[0];
    let mut folder = class_of(name, source);
    let (flag, gcc) = (folder.path("fails"), which::which("gcc").unwrap());
    let script =
        format!("flag='{}'\nif [ -e \"$flag\" ]; then {failure}; fi\nexec {} \"$@\"", flag.display(), gcc.display());
    folder.script("bin/gcc", &script);
    folder.write("fails", "");
    folder.environment.push(("PATH", format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap())));
    folder
}

#[test]
fn a_shortage_that_the_machine_confirms_is_an_error() {
    let shortages = [
        ("echo 'cc1: Too many open files'; exit 1", "ulimit -n 64", "ulimit -n"),
        ("echo 'cc1: out of memory'; exit 1", "ulimit -v 6000000", "ulimit -v"),
        ("kill -KILL $$", "true", "was killed"),
        ("exit 127", "true", "could not start"),
    ];
    for (failure, preparation, remedy) in shortages {
        let folder = class_with_failing_compiler(failure);
        run_after(&folder, preparation, "grade class --native").expect(2, &[remedy]).lacks("CE");
        std::fs::remove_file(folder.path("fails")).unwrap();
        folder.run("grade class --native").expect(0, &[]);
    }
}

#[test]
fn a_shortage_that_has_passed_gets_another_try() {
    let folder = class_with_failing_compiler("rm \"$flag\"; echo 'vfork: Resource temporarily unavailable'; exit 1");
    folder.run("grade class --native").expect(0, &[]);
}

#[test]
fn a_program_cannot_pass_its_own_error_off_as_the_machines() {
    let words = "No space left on device, out of memory, Too many open files, Resource temporarily unavailable";
    let folder = class_of("a.c", &format!("#error {words}\n"));
    folder.run("grade class").expect(1, &["CE"]);
    folder.run("grade class").expect(1, &["CE"]).lacks("judged earlier");
}

#[test]
fn a_broken_compiler_of_the_machines_is_an_error() {
    let mut folder = class_of("a.rs", "fn main() {}\n");
    folder.script("bin/rustc", &format!("case $1 in --version) echo 'rustc 1.95.0 (broken)';; --print) echo '{}';; *) echo 'internal error'; exit 101;; esac", folder.path("").display()));
    folder.write("lib/rustlib/host/bin/rust-lld", "");
    folder
        .environment
        .extend([("PATH", folder.path("bin").display().to_string()), ("FUELRUN_NO_LANDLOCK", "1".into())]);
    folder.run("grade class").expect(2, &["fails even on an empty program"]).lacks("CE");
}
