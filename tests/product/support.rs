//! A scratch folder to run fuelrun in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const SUM_PY: &str = "print(sum(map(int, input().split())))\n";
pub const ECHO_PY: &str = "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())\n";

/// A C++ program with this body of `main`.
pub fn cpp(body: &str) -> String {
    format!("#include <bits/stdc++.h>\nusing namespace std;\nint main(int argc, char **argv) {{\n{body}\n}}\n")
}

pub fn sum_cpp() -> String {
    cpp("long a, b; cin >> a >> b; cout << a + b << endl;")
}

/// Seeded and quick, unless `FUELRUN_FUZZ` asks for that many times as many cases from a random seed.
pub fn property_cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let times: Option<u32> = std::env::var("FUELRUN_FUZZ").ok().map(|times| times.parse().unwrap());
    let rng_seed = times.map_or(RngSeed::Fixed(1), |_| RngSeed::Random);
    Config { cases: cases * times.unwrap_or(1), rng_seed, failure_persistence: None, ..Config::default() }
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn names_in(folder: &Path) -> Vec<String> {
    itertools::sorted(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()))
        .collect()
}

/// Creates a folder that fuelrun accepts in its home, whatever the umask.
pub fn create_private_folder(path: &Path) {
    std::os::unix::fs::DirBuilderExt::mode(&mut fs::DirBuilder::new(), 0o700).create(path).unwrap();
}

pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(600), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn interrupt(&mut self) -> Option<i32> {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), rustix::process::Signal::INT).unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Folder {
    root: tempfile::TempDir,
    pub environment: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder =
            Self { root: tempfile::Builder::new().prefix("fuelrun test ").tempdir().unwrap(), environment: Vec::new() };
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// With one case of adding two numbers.
    pub fn with_sum(files: &[(&str, &str)]) -> Self {
        Self::new(&[&[("tests/1.in", "1 2\n"), ("tests/1.ans", "3\n")], files].concat())
    }

    /// A copy of one of the project's folders.
    pub fn copy_of(path: &str) -> Self {
        let (folder, source) = (Self::new(&[]), project(path));
        for file in
            walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file())
        {
            folder.write(file.path().strip_prefix(&source).unwrap().to_str().unwrap(), fs::read(file.path()).unwrap());
        }
        folder
    }

    /// Gives it a home of its own, with the shared runtimes and an empty cache.
    pub fn with_cold_cache(mut self) -> Self {
        let shared = fuelrun::program::Home::locate().unwrap().folder("runtimes").unwrap();
        create_private_folder(&self.path(".home"));
        std::os::unix::fs::symlink(shared, self.path(".home/runtimes")).unwrap();
        self.environment.push(("FUELRUN_HOME", self.path(".home").display().to_string()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).and_then(|()| fs::write(self.path(name), text)).unwrap();
    }

    pub fn script(&self, name: &str, body: &str) {
        // Through a child: a file that this process has open for writing cannot be executed.
        self.write(&format!("{name}~"), format!("#!/bin/sh\n{body}\n"));
        assert!(
            Command::new("install")
                .arg(self.path(&format!("{name}~")))
                .arg(self.path(name))
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// What a running command has written of an output that is not yet in place.
    pub fn read_draft(&self, name: &str) -> String {
        self.read(&format!(".{name}.fuelrun-partial"))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fuelrun"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.root).stdin(Stdio::null());
        command
            .env("XDG_CONFIG_HOME", self.path(".config"))
            .env("LC_ALL", "C.UTF-8")
            .envs(self.environment.iter().cloned());
        command
    }

    pub fn start(&self, arguments: &str) -> Running {
        let log = || fs::File::options().create(true).append(true).open(self.path("log")).unwrap();
        Running(self.command(arguments).stdout(log()).stderr(log()).spawn().unwrap())
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(self.command(arguments))
    }

    pub fn json(&self, arguments: &str) -> Value {
        let ran = self.run(&format!("--json {arguments}"));
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("no JSON from {arguments}: {ran:#?}"))
    }

    /// Asserts that a program prints the same in the sandbox as natively, and returns that.
    #[track_caller]
    pub fn prints_the_same_natively(&self, program: &str, input: &str) -> String {
        self.write("input", input);
        let [sandboxed, native] =
            ["", "--native"].map(|flag| self.run(&format!("run {program} input {flag}")).expect(0, &[]).stdout);
        for (index, (sandboxed, native)) in sandboxed.lines().zip(native.lines()).enumerate() {
            assert_eq!(sandboxed, native, "line {} of what {program} prints", index + 1);
        }
        assert!(!native.is_empty() && sandboxed == native, "{program} prints nothing, or ends differently");
        sandboxed
    }

    /// The first solution's first case.
    pub fn case(&self, arguments: &str) -> Value {
        let solution = self.json(arguments)["solutions"][0].take();
        Some(solution["cases"][0].clone()).filter(Value::is_object).unwrap_or(solution)
    }

    /// Each solution's verdicts, as in `AC WA | CE`.
    pub fn verdicts(&self, arguments: &str) -> String {
        let report = self.json(arguments);
        let of_solution = |solution: &Value| {
            Some(each(&solution["cases"], "verdict"))
                .filter(|cases| !cases.is_empty())
                .unwrap_or(text(&solution["verdict"]).into())
        };
        itertools::join(report["solutions"].as_array().unwrap().iter().map(of_solution), " | ")
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

/// One field of each item, joined by spaces.
pub fn each(items: &Value, field: &str) -> String {
    itertools::join(items.as_array().unwrap().iter().map(|item| text(&item[field])), " ")
}

impl Ran {
    pub fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    /// Asserts the exit status, and that each phrase is somewhere in the output.
    #[track_caller]
    pub fn expect(self, code: i32, phrases: &[&str]) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{all}");
        phrases.iter().for_each(|phrase| assert!(all.contains(phrase), "`{phrase}` is not in:\n{all}"));
        self
    }

    #[track_caller]
    pub fn lacks(self, phrase: &str) -> Self {
        assert!(!self.stdout.contains(phrase) && !self.stderr.contains(phrase), "`{phrase}` is in {self:#?}");
        self
    }

    /// The arguments of the command that follows `label`.
    pub fn command_after(&self, label: &str) -> String {
        self.stdout.lines().find_map(|line| line.split_once(&format!("{label} fuelrun "))).unwrap().1.into()
    }
}
