//! `grade --queue` and `worker`, through a real Redis server on loopback.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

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

    /// Runs a command whose words have no spaces in them.
    fn tell(&self, command: &str) {
        self.ask::<redis::Value>(&command.split(' ').collect::<Vec<_>>());
    }

    /// How many times the server has run a command.
    fn calls_of(&self, command: &str) -> u32 {
        let statistics: String = self.ask(&["INFO", "commandstats"]);
        let Some((_, rest)) = statistics.split_once(&format!("cmdstat_{command}:calls=")) else { return 0 };
        rest.split(',').next().unwrap().parse().unwrap()
    }

    fn wait_for_jobs(&self, count: u32) {
        wait_until("the jobs are queued", || self.ask::<u32>(&["XLEN", "fuelrun:jobs"]) >= count);
    }

    /// Has a consumer of this name take the next entry of the stream, and returns the entry's id.
    fn take_entry(&self, consumer: &str) -> String {
        let mut reply: redis::streams::StreamReadReply =
            self.ask(&["XREADGROUP", "GROUP", "workers", consumer, "COUNT", "1", "STREAMS", "fuelrun:jobs", ">"]);
        reply.keys.remove(0).ids.remove(0).id
    }
}

fn start_worker(folder: &Folder, redis: &Redis) -> Running {
    folder.start(&format!("worker -j 1 --queue {}", redis.url()))
}

fn start_grading(folder: &Folder, redis: &Redis, flags: &str) -> Running {
    folder.start(&format!("{GRADE} {flags} --queue {}", redis.url()))
}

/// Waits until `process` has written `phrase`, and fails if it ends first.
fn wait_for_note(folder: &Folder, process: &mut Running, phrase: &str) {
    wait_until(phrase, || {
        assert!(process.0.try_wait().unwrap().is_none(), "{}", folder.read("log"));
        folder.read("log").contains(phrase)
    });
}

fn assert_ends_with(folder: &Folder, process: &mut Running, code: i32) {
    wait_until("it ends", || process.0.try_wait().unwrap().is_some());
    assert_eq!(process.0.wait().unwrap().code(), Some(code), "{}", folder.read("log"));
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

#[test]
fn a_server_that_is_read_only_or_full_for_a_while_is_waited_for() {
    let folder = batch(400);
    folder.run(&format!("{GRADE} --out local.jsonl")).expect(1, &[]);
    let redis = Redis::start(&folder, free_port(), "--port");
    // A primary that never answers, so that the replica keeps its data.
    let primary = TcpListener::bind("127.0.0.1:0").unwrap();
    let demote = format!("REPLICAOF 127.0.0.1 {}", primary.local_addr().unwrap().port());
    let outages = [
        (demote.as_str(), "READONLY", "REPLICAOF NO ONE"),
        ("CONFIG SET maxmemory 1", "`maxmemory`", "CONFIG SET maxmemory 0"),
        ("CONFIG SET min-replicas-to-write 1", "NOREPLICAS", "CONFIG SET min-replicas-to-write 0"),
    ];
    let mut worker = start_worker(&folder, &redis);
    let mut grading = start_grading(&folder, &redis, "--in-flight 4 --out queued.jsonl");
    for (start, note, end) in outages {
        redis.wait_for_jobs(1);
        redis.tell(start);
        wait_for_note(&folder, &mut grading, note);
        std::thread::sleep(Duration::from_secs(2));
        let served = redis.calls_of("rpush");
        redis.tell(end);
        wait_until("work goes on", || redis.calls_of("rpush") > served + 8);
    }
    assert_ends_with(&folder, &mut grading, 1);
    assert_eq!(folder.read("queued.jsonl"), folder.read("local.jsonl"));
    assert_eq!(worker.interrupt(), Some(0));
}

#[test]
fn a_server_that_is_loading_is_waited_for() {
    let folder = batch(2);
    let redis = Redis::start(&folder, free_port(), "--port");
    let mut grading = start_grading(&folder, &redis, "");
    redis.wait_for_jobs(2);
    // The server answers LOADING between these keys, each of which it is told to be slow over.
    for key in 0..60 {
        redis.ask::<()>(&["SET", &key.to_string(), &"x".repeat(2000)]);
    }
    redis.tell("CONFIG SET rdbcompression no");
    redis.tell("SAVE");
    let port = redis.port;
    drop(redis);
    let redis =
        Redis::start(&folder, port, "--key-load-delay 50000 --loading-process-events-interval-bytes 1024 --port");
    let mut worker = start_worker(&folder, &redis);
    assert_ends_with(&folder, &mut grading, 0);
    assert!(redis.ask::<String>(&["INFO", "errorstats"]).contains("LOADING"));
    assert_eq!(worker.interrupt(), Some(0));
}

#[test]
fn a_lack_of_workers_is_noted_and_a_lost_stream_is_filled_again() {
    let folder = batch(2);
    let redis = Redis::start(&folder, free_port(), "--port");
    let mut grading = start_grading(&folder, &redis, "");
    wait_for_note(&folder, &mut grading, "no worker is connected");
    redis.tell("DEL fuelrun:jobs");
    redis.wait_for_jobs(2);
    let _worker = start_worker(&folder, &redis);
    assert_ends_with(&folder, &mut grading, 0);
    assert_eq!(folder.read("log").matches("no worker").count(), 1);
}

/// Grades a problem with 12 MB of tests through a server that has room for half of them.
fn assert_too_much_data_is_an_error(policy: &str) {
    let folder = batch(1);
    let test = |number: usize| json!({"input": format!("{number} ").repeat(250_000), "output": ""});
    folder.write("P.jsonl", json!({"id": "even", "tests": (10..26).map(test).collect::<Vec<_>>()}).to_string());
    let redis = Redis::start(&folder, free_port(), &format!("--maxmemory 6mb --maxmemory-policy {policy} --port"));
    let mut worker = start_worker(&folder, &redis);
    folder.run(&format!("{GRADE} --queue {}", redis.url())).expect(2, &["`maxmemory`", "raise"]).lacks("JE");
    assert_eq!(redis.ask::<Vec<String>>(&["KEYS", "fuelrun:data:*"]), [""; 0]);
    assert_eq!(worker.interrupt(), Some(0));
}

#[test]
fn data_that_is_always_evicted_is_an_error_that_names_maxmemory() {
    assert_too_much_data_is_an_error("allkeys-lru");
}

#[test]
fn data_that_fills_the_server_is_an_error_that_names_maxmemory() {
    assert_too_much_data_is_an_error("noeviction");
}

#[test]
fn a_job_of_another_version_is_dropped_unless_its_batch_is_running() {
    let folder = batch(1);
    let redis = Redis::start(&folder, free_port(), "--port");
    let add_job = || {
        redis.tell("HSET fuelrun:job:old job unreadable meter older");
        redis.tell("XADD fuelrun:jobs * id old");
    };
    add_job();
    let mut worker = start_worker(&folder, &redis);
    folder.run(&format!("{GRADE} --queue {}", redis.url())).expect(0, &["1 AC"]);
    wait_for_note(&folder, &mut worker, "dropped a job");
    assert_eq!(redis.ask::<u32>(&["XLEN", "fuelrun:jobs"]), 0);

    redis.tell("SET fuelrun:meter older");
    add_job();
    assert_ends_with(&folder, &mut worker, 2);
    assert!(redis.ask::<bool>(&["EXISTS", "fuelrun:job:old"]));
}

#[test]
fn a_dead_workers_job_is_taken_over_from_behind_many_live_ones() {
    let folder = batch(1);
    let redis = Redis::start(&folder, free_port(), "--port");
    redis.tell("XGROUP CREATE fuelrun:jobs workers 0 MKSTREAM");
    let mut live_entries = Vec::new();
    for _ in 0..25 {
        redis.tell("XADD fuelrun:jobs * id slow");
        live_entries.push(redis.take_entry("alive"));
    }
    let heartbeat = format!("XCLAIM fuelrun:jobs workers alive 0 {} JUSTID", live_entries.join(" "));
    let mut grading = start_grading(&folder, &redis, "");
    redis.wait_for_jobs(26);
    redis.take_entry("dead");
    let _worker = start_worker(&folder, &redis);
    wait_until("the job is taken over", || {
        redis.tell(&heartbeat);
        grading.0.try_wait().unwrap().is_some()
    });
    assert_ends_with(&folder, &mut grading, 0);
}

#[test]
fn a_cluster_is_refused() {
    let folder = batch(1);
    // A node also listens on its port plus 10,000, which must be a port too.
    let port = std::iter::repeat_with(free_port)
        .find(|port| port.checked_add(10_000).is_some_and(|bus| TcpListener::bind(("127.0.0.1", bus)).is_ok()))
        .unwrap();
    let redis = Redis::start(&folder, port, "--cluster-enabled yes --port");
    for command in [GRADE, "worker"] {
        folder.run(&format!("{command} --queue {}", redis.url())).expect(2, &["Redis Cluster is not supported"]);
    }
}

#[test]
fn a_worker_judges_at_the_speed_of_the_batch() {
    let folder = batch(2);
    folder.run(&format!("{GRADE} --speed 3 --out local.jsonl"));
    let redis = Redis::start(&folder, free_port(), "--port");
    let _worker = folder.start(&format!("worker -j 1 --queue {}", redis.url()));
    let queued_cases = |speed: u32| {
        folder.run(&format!("{GRADE} --speed {speed} --out queued.jsonl --queue {}", redis.url()));
        first_cases(&folder.read("queued.jsonl"))
    };
    let local_cases = first_cases(&folder.read("local.jsonl"));
    assert_ne!(queued_cases(1), local_cases);
    assert_eq!(queued_cases(3), local_cases);
}

/// The cases of the first line of results.
fn first_cases(results: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(results.lines().next().unwrap()).unwrap()["cases"].take()
}
