//! A scratch folder, and timing commands in it.

use std::process::{Command, Stdio};
use std::time::Instant;

use fuelrun::report::seconds;
use rand::{RngExt, SeedableRng};

pub const PYTHON: &str = "/usr/bin/python3";
pub const SUM_CPP: &str =
    "#include <bits/stdc++.h>\nusing namespace std;\nint main() { long a, b; cin >> a >> b; cout << a + b << endl; }\n";
pub const SUM_PY: &str = "a, b = map(int, input().split())\nprint(a + b)\n";

pub struct Scratch(pub tempfile::TempDir);

/// The least time of several calls.
pub fn best_of(times: u32, mut work: impl FnMut()) -> f64 {
    let timed = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    (0..times).map(timed).fold(f64::MAX, f64::min)
}

/// A count, and that many random numbers up to 10^9.
pub fn numbers(count: usize) -> String {
    let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    let numbers: String = (0..count).map(|_| format!("{}\n", random.random_range(1..=1_000_000_000))).collect();
    format!("{count}\n{numbers}")
}

pub fn ratio(what: &str, ours: f64, peer: &str, theirs: f64) {
    println!("{what}: fuelrun {}, {peer} {}: {:.2} times as fast", seconds(ours), seconds(theirs), theirs / ours);
}

impl Scratch {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
    }

    /// Adds cases of adding two numbers to a folder.
    pub fn with_sums(self, folder: &str, count: u64) -> Self {
        for case in 0..count {
            self.write(&format!("{folder}/{case}.in"), format!("{} {}\n", case * 7919, case % 1000));
            self.write(&format!("{folder}/{case}.out"), format!("{}\n", case * 7919 + case % 1000));
        }
        self
    }

    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(if words[0] == "fuelrun" { env!("CARGO_BIN_EXE_fuelrun") } else { &words[0] });
        command.args(&words[1..]).current_dir(&self.0).stdin(Stdio::null());
        command
    }

    /// Runs a command, which must succeed.
    pub fn run(&self, line: &str) {
        let status = self.command(line).stdout(Stdio::null()).stderr(Stdio::null()).status();
        assert!(status.is_ok_and(|status| status.success()), "`{line}` failed");
    }

    /// fuelrun's builds are warm from the second run on, as the peer's are made beforehand.
    pub fn time(&self, times: u32, line: &str) -> f64 {
        best_of(times, || self.run(line))
    }

    /// Wall time and peak bytes of one run.
    pub fn usage(&self, line: &str) -> (f64, u64) {
        let mut child = self.command(line).stdout(Stdio::null()).spawn().unwrap();
        let (started, mut peak) = (Instant::now(), 0);
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kibibytes = status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
            peak = peak.max(kibibytes.unwrap_or(0) << 10);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert!(child.wait().unwrap().success(), "`{line}` failed");
        (started.elapsed().as_secs_f64(), peak)
    }
}
