//! Installing, moving and clearing runtimes and the cache.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use crate::damage::{THREE_GO, disk_usage, with_go_library, without_network};
use crate::support::*;

fn with_empty_home(files: &[(&str, &str)]) -> Folder {
    let mut folder = Folder::with_sum(files);
    folder.environment.push(("FUELRUN_HOME", folder.path("home").display().to_string()));
    folder
}

const THREE: (&str, &str) = ("a.c", "#include <stdio.h>\nint main() { puts(\"3\"); }");

#[test]
fn every_runtime_builds_to_its_pinned_digest() {
    let folder = Folder::new(&[]);
    folder.run("setup cpp python rust").expect(0, &[]);
    let listing = folder.json("setup --check");
    for (runtime, pinned) in listing["runtimes"].as_array().unwrap().iter().zip(fuelrun::program::runtime::Runtime::ALL)
    {
        assert!(
            runtime["installed"] == true && pinned.digest().len() == 64 && runtime["digest"] == pinned.digest(),
            "{runtime}"
        );
    }
}

#[test]
fn an_interrupted_build_leaves_nothing_and_two_at_once_share_one() {
    let folder = with_empty_home(&[THREE]);
    let mut first = folder.start("test a.c");
    wait_until("the build is under way", || folder.read("log").contains("c runtime: compiling"));
    assert_eq!(first.interrupt(), Some(130));
    assert!(
        names_in(&folder.path("home/runtimes")).iter().all(|name| name.starts_with("zig") || name.ends_with(".lock"))
    );
    folder.write("log", "");
    let both = [folder.start("test a.c"), folder.start("test a.c")];
    assert!(both.map(|mut running| running.0.wait().unwrap().success()) == [true; 2], "{}", folder.read("log"));
    assert_eq!(folder.read("log").matches("c runtime: compiling").count(), 1);

    folder.run("setup --export runtimes.tar.zst").expect(0, &[]);
    let mut offline = with_empty_home(&[THREE]);
    offline.environment.push(("PATH", String::new()));
    offline
        .run(&format!("setup --import '{}'", folder.path("runtimes.tar.zst").display()))
        .expect(0, &["c       installed"]);
    assert_eq!(offline.run("test a.c --json").stdout, folder.run("test a.c --json").stdout);

    let c = names_in(&folder.path("home/runtimes")).into_iter().find(|name| name.starts_with("c-")).unwrap();
    folder.write(&format!("home/runtimes/{c}/include/stdio.h"), "tampered");
    folder.run("setup --check --export tampered.tar.zst").expect(2, &["damaged"]);
    with_empty_home(&[])
        .run(&format!("setup --import '{}'", folder.path("tampered.tar.zst").display()))
        .expect(2, &["not the pinned"]);
    folder.run("test a.c -DOTHER").expect(0, &["c runtime: damaged"]);
    folder.run("setup --check").expect(0, &[]);
}

#[test]
fn a_missing_prerequisite_or_a_bad_download_is_named() {
    let mut folder = with_empty_home(&[THREE, ("a.rs", "fn main() {}"), ("a.go", "")]);
    folder.script("old/rustc", "[ $1 = --version ] && echo 'rustc 1.70.0 (old)'");
    without_network(&mut folder);
    folder.environment.push(("PATH", folder.path("old").display().to_string()));
    folder.run("test a.c").expect(2, &["cannot download https://ziglang.org/", "install pip"]);
    folder.run("test a.rs").expect(2, &["rustc 1.70.0", "rustup toolchain install 1.95.0"]);
    folder.run("test a.go").expect(2, &["Go 1.21"]);
    folder.script("old/python3", "[ $3 = --version ] || { /bin/mkdir wheel; echo truncated > wheel/ziglang.whl; }");
    folder.run("test a.c").expect(2, &["damaged", "nothing was installed"]);
    assert!(names_in(&folder.path("home/runtimes")).iter().all(|name| name.ends_with(".lock")));
}

#[test]
fn bare_setup_leaves_out_missing_compilers_and_fails_on_broken_ones() {
    let mut folder = Folder::new(&[]).with_own_runtimes(&[]);
    fs::remove_file(folder.runtime("rust")).unwrap();
    without_network(&mut folder);
    let listing = ["rust    not installed", "cpp     installed", "python  installed"];
    folder.run("setup").expect(0, &["rust is left out", "go is left out", "Go 1.21"]).expect(0, &listing);
    folder.run("setup go").expect(2, &["Go 1.21"]);

    folder.script("bin/go", &format!("[ $1 = env ] && echo '{}' && echo go1.99", folder.path("").display()));
    folder
        .environment
        .extend([("PATH", folder.path("bin").display().to_string()), ("FUELRUN_NO_LANDLOCK", "1".into())]);
    folder.run("setup").expect(2, &["cannot build Go's library"]);
}

#[test]
fn a_home_that_others_can_write_is_refused() {
    let folder = Folder::with_sum(&[THREE]).with_cold_cache();
    let set_mode = |name, mode| fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    folder.run("test a.c").expect(0, &[]);
    for name in [".home", ".home/cache"] {
        for mode in [0o777, 0o1777] {
            set_mode(name, mode);
            folder.run("test a.c").expect(2, &["every user can write to", name, "FUELRUN_HOME"]);
        }
        set_mode(name, 0o755);
        folder.run("test a.c").expect(0, &[]);
    }
}

#[test]
fn the_cache_stays_within_its_limit_during_a_batch_and_can_be_cleared() {
    const LIMIT: u64 = 256 << 10;
    let mut folder = Folder::with_sum(&[]).with_cold_cache();
    for number in 0..150 {
        let text = format!(r#"(module (memory (export "memory") 1) (func (export "_start")) (data "{number}"))"#);
        folder.write(&format!("class/{number}.wasm"), wat::parse_str(text).unwrap());
    }
    folder.environment.push(("FUELRUN_CACHE_LIMIT", LIMIT.to_string()));
    let mut grading = folder.start("grade class --jobs 2");
    let mut peak = 0;
    wait_until("the batch ends", || {
        peak = peak.max(disk_usage(&folder.path(".home/cache")));
        grading.0.try_wait().unwrap().is_some()
    });
    assert!(folder.read("log").contains("150"), "{}", folder.read("log"));
    // Entries that are being written or are in use come on top.
    assert!(peak <= 2 * LIMIT, "{peak}");
    assert!((1..=LIMIT).contains(&disk_usage(&folder.path(".home/cache"))));
    assert_eq!(folder.json("setup --clear-cache")["cache"], 0);
    assert!(names_in(&folder.path(".home/cache")).is_empty());
}

#[test]
fn what_is_larger_than_the_limit_serves_one_whole_run_and_then_goes() {
    let mut folder = with_go_library(Folder::with_sum(&[("class/a.cpp", &sum_cpp()), ("class/b.go", THREE_GO)]));
    folder.write("class/c.cpp", sum_cpp() + "// another");
    folder.run("test class/b.go").expect(0, &[]);
    fs::remove_file(folder.path("class/b.go")).unwrap();
    folder.environment.push(("FUELRUN_CACHE_LIMIT", "2MiB".into()));
    let ran = folder.run("grade class --jobs 1").expect(0, &[]);
    assert_eq!(ran.stderr.matches("precompiling").count(), 1, "{ran:?}");
    assert!(disk_usage(&folder.path(".home")) <= 2 << 20);
}

#[test]
fn what_other_versions_no_longer_use_counts_as_cache_and_a_users_files_do_not() {
    let mut folder = Folder::with_sum(&[THREE]).with_own_runtimes(&[]);
    let old = [".home/runtimes/c-0123456789ab/libc.a", ".home/go/00/library-d"];
    let in_use = ".home/runtimes/c-ba9876543210/libc.a";
    old.iter().chain([&in_use]).for_each(|name| folder.write(name, vec![1; 2 << 20]));
    // Both runtimes were installed long ago, and one has been read since.
    let (now, long_ago) = (SystemTime::now(), SystemTime::now() - Duration::from_secs(31 * 24 * 60 * 60));
    for (name, accessed) in [(old[0], long_ago), (in_use, now)] {
        let (file, times) = (folder.path(name), fs::FileTimes::new().set_modified(long_ago).set_accessed(accessed));
        for path in [&file, file.parent().unwrap()] {
            fs::File::open(path).unwrap().set_times(times).unwrap();
        }
    }
    folder.write(".home/go/README", "This directory holds cached build artifacts from the Go build system.");
    folder.write(".home/runtimes/c-notes/mine", "mine");
    folder.environment.push(("FUELRUN_CACHE_LIMIT", "1MiB".into()));
    for flag in ["--list", "--check"] {
        assert!(folder.json(&format!("setup {flag}"))["cache"].as_u64().unwrap() >= 4 << 20);
        assert!(old.iter().all(|name| folder.path(name).exists()), "{flag}");
    }
    folder.run("test a.c").expect(0, &[]);
    assert!(old.iter().all(|name| !folder.path(name).exists()) && folder.path(in_use).exists());
    folder.write(".home/go/mine.go", "mine");
    folder.run("setup --clear-cache").expect(0, &["c       installed"]);
    assert!(!folder.path(in_use).exists());
    assert_eq!([".home/runtimes/c-notes/mine", ".home/go/mine.go"].map(|name| folder.read(name)), ["mine"; 2]);
}

#[test]
fn what_a_killed_process_left_is_removed_and_a_live_ones_work_is_not() {
    let mut folder = with_empty_home(&[]);
    without_network(&mut folder);
    // Each of these waits in the middle of its work: one for its download, and one for its archive.
    folder.script("bin/python3", "[ $3 = --version ] || { : > $TMPDIR/download; exec /bin/sleep 600; }");
    folder.environment.push(("PATH", folder.path("bin").display().to_string()));
    assert!(std::process::Command::new("mkfifo").arg(folder.path("archive")).status().unwrap().success());
    let waiting = [folder.start("setup c"), folder.start("setup --import archive")];
    let download = folder.path("home/runtimes/zig.partial/download");
    let scratch = || fs::read_dir(folder.path("home/scratch")).into_iter().flatten().flatten();
    wait_until("both wait", || download.exists() && scratch().any(|work| work.path().join(".in-use").exists()));

    folder.run("setup --clear-cache").expect(0, &[]);
    assert!(download.exists() && scratch().count() == 1);
    drop(waiting);
    folder.run("setup --clear-cache").expect(0, &[]);
    assert!(!folder.path("home/runtimes/zig.partial").exists() && scratch().count() == 0);
}
