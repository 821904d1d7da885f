//! `grade --queue` and `worker`, through a real Redis server on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::grading::{GRADE, batch};
use crate::support::*;

const PASSWORD: &str = "open-sesame";

struct Redis {
    port: u16,
    _process: Running,
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Redis {
    /// It stores nothing, so a restart loses everything.
    fn start(folder: &Folder, port: u16, listen: &str) -> Self {
        let mut command = Command::new("redis-server");
        command
            .args(["--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD])
            .args(listen.split(' '))
            .arg(port.to_string());
        let process = Running(
            command
                .current_dir(folder.path(""))
                .stdout(Stdio::null())
                .spawn()
                .expect("scripts/test installs redis-server"),
        );
        wait_until("Redis listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { port, _process: process }
    }

    fn url(&self) -> String {
        format!("redis://:{PASSWORD}@127.0.0.1:{}", self.port)
    }

    fn ask<T: redis::FromRedisValue>(&self, words: &[&str]) -> T {
        redis::cmd(words[0])
            .arg(&words[1..])
            .query(&mut redis::Client::open(self.url()).unwrap().get_connection().unwrap())
            .unwrap()
    }
}

#[test]
fn a_killed_worker_and_a_restarted_server_change_no_byte() {
    let folder = batch(600);
    folder.write("check.py", "import sys\nexit(open(sys.argv[2]).read().split() != open(sys.argv[3]).read().split())");
    folder.run(&format!("{GRADE} --checker check.py --out local.jsonl")).expect(1, &[]);
    let redis = Redis::start(&folder, free_port(), "--port");
    let mut workers: Vec<_> = (0..3).map(|_| folder.start(&format!("worker -j 1 --queue {}", redis.url()))).collect();
    let mut grading = folder.start(&format!("{GRADE} --checker check.py --out queued.jsonl --queue {}", redis.url()));
    let has_graded = |count| wait_until("results arrive", || folder.read_draft("queued.jsonl").lines().count() > count);
    has_graded(20);
    let port = redis.port;
    drop(redis);
    let redis = Redis::start(&folder, port, "--port");
    has_graded(250);
    workers.pop();
    assert_eq!(grading.0.wait().unwrap().code(), Some(1), "{}", folder.read("log"));
    assert_eq!(folder.read("queued.jsonl"), folder.read("local.jsonl"));
    assert_eq!(
        redis.ask::<Vec<String>>(&["KEYS", "fuelrun:data:*"]).len(),
        2,
        "one problem and one large input, each once"
    );
    assert!(workers[0].interrupt() == Some(0) && !folder.read("log").contains(PASSWORD));
}

#[test]
fn a_job_that_keeps_failing_ends_as_a_judge_error() {
    let mut folder = batch(1);
    let redis = Redis::start(&folder, free_port(), "--port");
    let mut grading = folder.start(&format!("{GRADE} --out R.jsonl --queue {}", redis.url()));
    wait_until("the job is queued", || redis.ask::<u32>(&["XLEN", "fuelrun:jobs"]) > 0);
    // This worker can never install a runtime.
    folder.environment.push(("FUELRUN_HOME", "/dev/null/home".into()));
    let _worker = folder.start(&format!("worker --queue {}", redis.url()));
    assert_eq!(grading.0.wait().unwrap().code(), Some(2));
    assert!(folder.read("R.jsonl").contains("gave up after 3 attempts"));
}

#[test]
fn another_meter_and_a_wrong_password_are_refused() {
    let folder = batch(1);
    let redis = Redis::start(&folder, free_port(), "--port");
    redis.ask::<()>(&["SET", "fuelrun:meter", "an older one"]);
    folder.run(&format!("worker --queue {}", redis.url())).expect(2, &["an older one"]).lacks(PASSWORD);
    folder
        .run(&format!("{GRADE} --queue {}", redis.url().replace("open", "shut")))
        .expect(2, &["127.0.0.1"])
        .lacks("sesame");
    folder
        .run(&format!("{GRADE} --queue {}", redis.url().replace("redis", "radish")))
        .expect(2, &["not of the form"])
        .lacks(PASSWORD);
}

#[test]
fn tls_works_with_a_trusted_certificate() {
    let mut folder = batch(2);
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert!(
        Command::new("openssl")
            .args(certificate.split_whitespace())
            .current_dir(folder.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    let redis = Redis::start(
        &folder,
        free_port(),
        "--port 0 --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no --tls-port",
    );
    let url = redis.url().replace("redis:", "rediss:");
    folder.run(&format!("{GRADE} --queue {url}")).expect(2, &["certificate"]);
    folder.environment.push(("SSL_CERT_FILE", folder.path("cert.pem").display().to_string()));
    let _worker = folder.start(&format!("worker --queue {url}"));
    folder.run(&format!("{GRADE} --queue {url}")).expect(0, &["2 AC"]);
}
