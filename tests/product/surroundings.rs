//! What a guest finds around it: files, modules and the time of day.

use crate::support::*;

#[test]
fn files_and_folders_behave_as_on_linux() {
    let source = r#"
import os, pathlib, shutil, tempfile
start = os.getcwd()
for name in ("a", "b"):
    pathlib.Path(name).write_text(name)
print(os.path.samefile("a", "b"), os.path.samefile("a", start + "/a"))
shutil.copyfile("a", "b")
inode = os.stat("b").st_ino
for name in ("tmp", "src", "src/deep"):
    os.mkdir(name)
os.rename("b", "src/deep/c")
os.rename("src", "moved")
os.chdir("moved/deep")
print(open("c").read(), os.getcwd()[len(start):], [entry.inode() for entry in os.scandir()] == [inode])
os.chdir("../..")
with tempfile.TemporaryDirectory(dir="/tmp") as folder:
    pathlib.Path(folder, "d").write_text("d")
    print(os.listdir(folder), sorted(os.listdir()), tempfile.gettempdir())
print(os.path.exists(folder), os.open("a", os.O_RDONLY))
"#;
    let ran = Folder::new(&[("a.py", source)]).run("run a.py").expect(0, &[]);
    assert_eq!(ran.stdout, "False True\na /moved/deep True\n['d'] ['a', 'moved', 'tmp'] /tmp\nFalse 3\n");
}

#[test]
fn go_has_a_temporary_folder_beside_its_working_one() {
    let source = "package main\nimport (\"fmt\"; \"os\")\nfunc main() { _, failure := os.MkdirTemp(\"\", \"a\")\n\
        os.WriteFile(\"own\", nil, 0644); entries, _ := os.ReadDir(\".\"); fmt.Print(failure, len(entries)) }";
    assert_eq!(Folder::new(&[("a.go", source)]).run("run a.go").stdout, "<nil> 1");
}

#[test]
fn a_programs_own_module_comes_before_the_librarys() {
    let folder = Folder::with_sum(&[
        (
            "main.py",
            "import heapq, os\nfrom queue import one\nfrom json.decoder import two\nprint(one + two + heapq.none + len(os.sep) - 1)",
        ),
        ("queue.py", "one = 1"),
        ("heapq.py", "none = 0"),
        ("json/__init__.py", ""),
        ("json/decoder.py", "two = 2"),
        ("os.py", "raise SystemExit('python3 has imported os before it looks here')"),
    ]);
    assert_eq!(["", "--native"].map(|flag| folder.verdicts(&format!("test main.py {flag}"))), ["AC", "AC"]);
}

#[test]
fn a_named_package_can_be_imported_in_any_way() {
    let folder = Folder::with_sum(&[
        ("a.py", "exec('x = 1\\nfrom helper import two')\nprint(two + __import__('derodnev'[::-1]).one)"),
        ("helper.py", "two = 2"),
        ("elsewhere/vendored/__init__.py", "from .inner import one"),
        ("elsewhere/vendored/inner.py", "one = 1"),
    ]);
    assert_eq!(folder.verdicts("test a.py --package elsewhere/vendored"), "AC");
}

#[test]
fn no_part_of_the_time_is_round_at_the_default_seed() {
    let source = "import time\nfor now in time.time_ns(), time.monotonic_ns():\n    assert now // 10**9 % 1000 and now // 10**6 % 1000\nprint(3)";
    assert_eq!(Folder::with_sum(&[("a.py", source)]).verdicts("test a.py"), "AC");
}
