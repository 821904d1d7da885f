//! What is read from a runtime, the cache or the index is sound, or is built again.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use fuelrun::program::Builder;
use fuelrun::program::runtime::Runtime;

use crate::support::*;

pub const THREE_GO: &str = "package main\nimport \"fmt\"\nfunc main() { fmt.Println(3) }\n";
const THREE_C: &str = "#include <stdio.h>\nint main() { puts(\"3\"); }\n";
const BLOCK: usize = 4096;

#[derive(Clone, Copy, Debug)]
enum Damage {
    ZeroedBlock,
    CutShort,
    Emptied,
}

impl Damage {
    const ALL: [Self; 3] = [Self::ZeroedBlock, Self::CutShort, Self::Emptied];

    /// Changes the file in place, and puts its modification time back.
    fn apply(self, path: &Path) {
        let bytes = fs::read(path).unwrap();
        let file = File::options().write(true).open(path).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        match self {
            Self::ZeroedBlock => {
                let start = bytes[..bytes.len() / 2].iter().rposition(|byte| *byte != 0).unwrap();
                file.write_all_at(&vec![0; BLOCK.min(bytes.len() - start)], start as u64).unwrap();
            }
            Self::CutShort => file.set_len(bytes.len() as u64 / 2).unwrap(),
            Self::Emptied => file.set_len(0).unwrap(),
        }
        file.set_modified(modified).unwrap();
    }
}

fn copy_tree(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-aH").arg(from).arg(to).status().unwrap().success());
}

impl Folder {
    /// Gives it a home of its own, with copies of these runtimes and links to the others.
    pub fn with_own_runtimes(self, copied: &[&str]) -> Self {
        self.run("setup cpp python rust").expect(0, &[]);
        let (folder, shared) = (self.with_cold_cache(), Builder::new(1).unwrap());
        fs::remove_file(folder.path(".home/runtimes")).unwrap();
        create_private_folder(&folder.path(".home/runtimes"));
        for runtime in Runtime::ALL {
            let original = shared.installed(runtime).unwrap();
            let own = folder.path(".home/runtimes").join(original.file_name().unwrap());
            if copied.contains(&runtime.name()) { copy_tree(&original, &own) } else { symlink(original, own).unwrap() }
        }
        folder
    }

    /// Where a runtime is in the folder's own home.
    pub fn runtime(&self, name: &str) -> PathBuf {
        let runtimes = self.path(".home/runtimes");
        runtimes.join(names_in(&runtimes).iter().find(|id| id.starts_with(&format!("{name}-"))).unwrap())
    }

    /// The files in its own cache, without their seals.
    fn entries(&self) -> Vec<PathBuf> {
        let names = names_in(&self.path(".home/cache")).into_iter().filter(|name| !name.ends_with(".seal"));
        names.map(|name| self.path(".home/cache").join(name)).collect()
    }
}

/// Leaves no package client on the PATH, and sends every download to a proxy that hangs up.
pub fn without_network(folder: &mut Folder) {
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    std::thread::spawn(move || proxy.incoming().for_each(drop));
    folder.environment.push(("ALL_PROXY", address));
    folder.environment.extend(["PATH", "NO_PROXY", "no_proxy"].map(|name| (name, String::new())));
}

fn is_tar(path: &Path) -> bool {
    const MAGIC_OFFSET: u64 = 257;
    let mut magic = [0; 5];
    File::open(path).and_then(|file| file.read_exact_at(&mut magic, MAGIC_OFFSET)).is_ok() && &magic == b"ustar"
}

/// Gives a folder a cache with nothing in it but Go's packages, which are slow to build.
pub fn with_go_library(folder: Folder) -> Folder {
    folder.run("setup go").expect(0, &[]);
    let folder = folder.with_cold_cache();
    let (shared, own) = (Builder::new(1).unwrap().home.root().join("cache"), folder.path(".home/cache"));
    create_private_folder(&own);
    for name in names_in(&shared).iter().filter(|name| !name.starts_with('.') && is_tar(&shared.join(name))) {
        for name in [name.clone(), format!("{name}.seal")] {
            fs::copy(shared.join(&name), own.join(&name)).unwrap();
        }
    }
    folder
}

/// The bytes of the files beneath a folder. Links are not followed.
pub fn disk_usage(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries.flat_map(|entry| entry.metadata()).map(|file| file.len()).sum()
}

#[test]
fn a_damaged_runtime_that_cannot_be_rebuilt_is_an_error_with_the_remedy() {
    let sources = [("a.c", THREE_C), ("a.cpp", "#include <cstdio>\nint main() { puts(\"3\"); }"), ("a.py", SUM_PY)];
    let mut folder = Folder::with_sum(&sources).with_own_runtimes(&["zig", "c", "cpp", "python", "rust"]);
    without_network(&mut folder);
    folder.run("setup --list").expect(0, &[]);
    let macros = names_in(&folder.runtime("rust").join("host")).into_iter().find(|name| name.ends_with(".so")).unwrap();
    let uses = [
        ("zig", "zig", "test a.c"),
        ("c", "lib/libc.a", "test a.c"),
        ("c", "include/stdio.h", "test a.cpp"),
        ("cpp", "lib/libstdc++.a", "test a.cpp"),
        ("python", "library.tar", "test a.py"),
        ("python", "python.wasm", "test a.py"),
        ("rust", &format!("host/{macros}"), "setup rust"),
    ];
    for (runtime, name, command) in uses {
        let path = folder.runtime(runtime).join(name);
        let original = fs::read(&path).unwrap();
        for damage in Damage::ALL {
            damage.apply(&path);
            folder.run(command).expect(2, &[&format!("/{runtime}-"), "is damaged", "setup --import"]);
        }
        folder.run("setup --list").expect(2, &["damaged"]);
        fs::write(&path, original).unwrap();
    }
    folder.run("test a.c a.cpp").expect(0, &[]);
}

#[test]
fn damage_that_leaves_no_trace_is_found_before_a_compile_error_is_believed() {
    let mut folder = Folder::with_sum(&[("class/a.c", THREE_C)]).with_own_runtimes(&["c"]);
    without_network(&mut folder);
    let sound_copy = Folder::new(&[]).with_own_runtimes(&[]);
    for name in ["zig", "cpp", "python", "rust"] {
        fs::remove_file(sound_copy.runtime(name)).unwrap();
    }
    sound_copy.run(&format!("setup --export '{}'", folder.path("c.tar.zst").display())).expect(0, &[]);

    // Only the first write to a mapped page moves the file's change time.
    let header = File::options().read(true).write(true).open(folder.runtime("c").join("include/stdio.h")).unwrap();
    // SAFETY: nothing else changes this copy of the file while it is mapped.
    let mut mapped = unsafe { memmap2::MmapMut::map_mut(&header) }.unwrap();
    mapped[0] = std::hint::black_box(mapped[0]);
    folder.run("setup --list").expect(0, &[]);
    mapped[..8].copy_from_slice(b"damage;\n");
    folder.run("grade class").expect(2, &["is damaged"]).lacks("CE");

    folder.run("setup --import c.tar.zst").expect(0, &["c       installed"]);
    folder.run("grade class").expect(0, &[]);
}

#[test]
fn damaged_entries_of_the_cache_are_built_again() {
    // A Python file has its bytecode cached only if it is long.
    let python = format!("{}{SUM_PY}", "unused = [1, 2, 3]\n".repeat(400));
    let folder = Folder::with_sum(&[("a.cpp", &sum_cpp()), ("a.py", &python), ("a.c", THREE_C)]).with_cold_cache();
    let judge = || {
        folder.run("test a.c --native").expect(0, &[]);
        folder.run("test a.cpp a.py --json").expect(0, &[]).stdout
    };
    let expected = judge();
    // This run leaves the large entries stamped, so that they are no longer read in full.
    judge();
    let entries = folder.entries();
    assert_eq!(entries.len(), 5, "an executable, a header, two modules and bytecode");
    let is_interpreter =
        |path: &Path| fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"\x7fELF") && bytes.len() > 8 << 20);
    for damage in Damage::ALL {
        let mut damaged = Vec::new();
        for path in &entries {
            // The interpreter is slow to compile, so it suffers only the damage that is hardest to see.
            if matches!(damage, Damage::ZeroedBlock) || !is_interpreter(path) {
                damage.apply(path);
                damaged.push((path, fs::read(path).unwrap()));
            }
        }
        assert_eq!(judge(), expected, "{damage:?}");
        assert!(damaged.iter().all(|(path, bytes)| fs::read(path).unwrap() != *bytes), "{damage:?}");
    }
}

#[test]
fn damaged_go_packages_are_built_again() {
    let program =
        "package main\nimport (\"container/ring\"; \"fmt\")\nfunc main() { fmt.Println(ring.New(3).Len()) }\n";
    let folder = with_go_library(Folder::with_sum(&[("a.go", program), ("b.go", &format!("{program}// another"))]));
    let earlier = folder.entries();
    folder.run("test a.go").expect(0, &[]);
    let added: Vec<_> = folder.entries().into_iter().filter(|path| is_tar(path) && !earlier.contains(path)).collect();
    let [ring] = &added[..] else { panic!("{added:?}") };
    Damage::ZeroedBlock.apply(ring);
    let damaged = fs::read(ring).unwrap();
    folder.run("test b.go").expect(0, &[]);
    assert!(fs::read(ring).unwrap() != damaged);
}

#[test]
fn damage_to_the_index_costs_only_the_results_that_it_hits() {
    const SUBMISSIONS: u64 = 60;
    let folder = Folder::with_sum(&[]).with_cold_cache();
    for number in 0..SUBMISSIONS {
        let text = format!(r#"(module (memory (export "memory") 1) (func (export "_start")) (data "{number}"))"#);
        folder.write(&format!("class/{number}.wasm"), wat::parse_str(text).unwrap());
    }
    let count = regex::Regex::new(r"(\d+) repeated, or judged earlier").unwrap();
    let reused = || {
        let ran = folder.run("grade class --out R.jsonl").expect(1, &["60 WA"]);
        count.captures(&ran.stdout).map_or(0, |found| found[1].parse::<u64>().unwrap())
    };
    assert_eq!(reused(), 0);
    let expected = folder.read("R.jsonl");
    let index = folder.entries().into_iter().find(|path| path.to_string_lossy().contains("/grade-")).unwrap();
    for damage in Damage::ALL {
        damage.apply(&index);
        let survivors = if matches!(damage, Damage::Emptied) { 0..1 } else { 1..SUBMISSIONS };
        assert!(survivors.contains(&reused()), "{damage:?}");
        assert_eq!(folder.read("R.jsonl"), expected, "{damage:?}");
        assert_eq!(reused(), SUBMISSIONS, "{damage:?}");
    }
}
