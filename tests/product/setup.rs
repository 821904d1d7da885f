//! Installing, moving and clearing runtimes and the cache.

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
}

#[test]
fn a_missing_prerequisite_or_a_bad_download_is_named() {
    let mut folder = with_empty_home(&[THREE, ("a.rs", "fn main() {}"), ("a.go", "")]);
    folder.script("old/rustc", "[ $1 = --version ] && echo 'rustc 1.70.0 (old)'");
    folder.environment.push(("PATH", folder.path("old").display().to_string()));
    // Without pip the compiler comes from its makers, and here a proxy that hangs up is the way to them.
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    std::thread::spawn(move || proxy.incoming().for_each(drop));
    folder.environment.extend([("ALL_PROXY", address), ("NO_PROXY", String::new()), ("no_proxy", String::new())]);
    folder.run("test a.c").expect(2, &["cannot download https://ziglang.org/", "install pip"]);
    folder.run("test a.rs").expect(2, &["rustc 1.70.0", "rustup toolchain install 1.95.0"]);
    folder.run("test a.go").expect(2, &["Go 1.21"]);
    folder.script("old/python3", "[ $3 = --version ] || { /bin/mkdir wheel; echo truncated > wheel/ziglang.whl; }");
    folder.run("test a.c").expect(2, &["damaged", "nothing was installed"]);
    assert!(names_in(&folder.path("home/runtimes")).iter().all(|name| name.ends_with(".lock")));
}

#[test]
fn the_cache_is_bounded_repairs_itself_and_can_be_cleared() {
    let mut folder = Folder::with_sum(&[THREE]).with_cold_cache();
    let entries = |folder: &Folder| names_in(&folder.path(".home/cache"));
    folder.run("test a.c").expect(0, &[]);
    let first = entries(&folder).remove(0);
    folder.write(&format!(".home/cache/{first}"), "cut short");
    folder.run("test a.c").expect(0, &[]);
    std::fs::File::open(folder.path(&format!(".home/cache/{first}")))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    folder.environment.push(("FUELRUN_CACHE_LIMIT", "1KiB".into()));
    folder.run("test a.c -DOTHER").expect(0, &[]);
    assert!(!entries(&folder).contains(&first));
    assert_eq!(folder.json("setup --clear-cache")["cache"], 0);
}
