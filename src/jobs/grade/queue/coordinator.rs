//! The end of the queue that `grade` holds.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use redis::Value;

use super::server::{Server, transaction};
use super::wire::{self, Job};
use super::{LIFETIME_SECONDS, METER, STREAM, data_key, job_key, result_key, worker_key};
use crate::jobs::grade::{Judgement, Problem};
use crate::program::Blueprint;
use crate::{Error, Result, interrupt};

/// A stale meter must not turn away the next version's workers for long.
const METER_SECONDS: u32 = 30;
/// How long to wait for a result before checking that the server still has the job.
const POLL_SECONDS: u32 = 1;
/// After this many polls in a row that find no worker, the user is told.
const POLLS_BEFORE_NOTE: u32 = 3;
/// A server that stays full for this long has most likely been filled by the batch itself.
const FULL_PATIENCE: Duration = Duration::from_secs(20);
/// How often one job may be evicted, while no other job finishes, before its data is held not to fit.
const MAX_EVICTIONS: u32 = 5;

/// Hands submissions to workers. Once it has given up on the server, every later submission fails too.
pub struct Coordinator {
    server: Server,
    /// How many jobs are in the queue at once. Each is awaited by a thread with a connection.
    pub(in crate::jobs::grade) in_flight: usize,
    /// Keeps this run's jobs apart from another's.
    run: u64,
    meter: String,
    /// The latest upload of each problem that the server should have, by the problem's digest.
    uploads: Mutex<HashMap<String, Arc<Upload>>>,
    /// How many results have arrived.
    results: AtomicU64,
    has_noted_no_worker: AtomicBool,
    cleanup: Once,
}

/// One sending of a problem to the server.
struct Upload {
    /// The digest by which a job names the problem.
    packed_digest: String,
}

impl Coordinator {
    /// Connects to the server at `url`.
    pub fn connect(url: &str, in_flight: usize) -> Result<Self> {
        Ok(Self {
            server: Server::connect(url, FULL_PATIENCE)?,
            in_flight: in_flight.max(1),
            run: rand::random(),
            meter: wire::meter(),
            uploads: Mutex::default(),
            results: AtomicU64::new(0),
            has_noted_no_worker: AtomicBool::new(false),
            cleanup: Once::new(),
        })
    }

    /// Has `note` told why the batch is waiting: for the server, or for a worker.
    pub fn with_notes(mut self, note: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.server.notes = Box::new(note);
        self
    }

    /// Waits for a worker's judgement, for as long as that takes.
    pub(in crate::jobs::grade) fn judge(
        &self,
        key: &blake3::Hash,
        blueprint: &Blueprint,
        toolchain: &Option<String>,
        digest: &str,
        problem: &Problem,
    ) -> Result<Judgement> {
        let id = format!("{:016x}-{key}", self.run);
        let judged = self.submit_until_judged(&id, blueprint, toolchain, digest, problem);
        // Nobody will read this job's result now. What cannot be deleted expires.
        if judged.is_err() {
            let _ = self.server.attempt(|connection| redis::cmd("DEL").arg(job_key(&id)).exec(connection));
        }
        if let Err(Error::Queue(_)) = judged {
            self.cleanup.call_once(|| self.delete_data(problem));
        }
        judged
    }

    fn submit_until_judged(
        &self,
        id: &str,
        blueprint: &Blueprint,
        toolchain: &Option<String>,
        digest: &str,
        problem: &Problem,
    ) -> Result<Judgement> {
        let mut evictions = 0;
        while evictions < MAX_EVICTIONS {
            let results_before = self.results.load(Ordering::Relaxed);
            let upload = self.upload(digest, problem)?;
            let job = Job {
                blueprint: blueprint.clone(),
                toolchain: toolchain.clone(),
                problem: upload.packed_digest.clone(),
            };
            let entry = self.submit(id, &job)?;
            if let Some(judgement) = self.await_result(id, &entry)? {
                self.results.fetch_add(1, Ordering::Relaxed);
                return Ok(judgement);
            }
            // The server lost the job, and so perhaps the data.
            self.forget_upload(digest, &upload);
            if self.results.load(Ordering::Relaxed) > results_before {
                evictions = 0;
            } else if self.server.info("stats", "evicted_keys") != Some(0) {
                evictions += 1;
            }
        }
        Err(self.server.give_up(format!(
            "the server keeps evicting a job or its {} MiB of test data; raise its `maxmemory`, or lower --in-flight",
            problem.size().div_ceil(1 << 20)
        )))
    }

    /// Sends the parts of a problem that the server lacks, unless that has been done.
    fn upload(&self, digest: &str, problem: &Problem) -> Result<Arc<Upload>> {
        let mut uploads = self.uploads.lock().unwrap();
        if let Some(upload) = uploads.get(digest) {
            return Ok(upload.clone());
        }
        let (packed_digest, pieces) = wire::pack(problem)?;
        for (piece_digest, bytes) in &pieces {
            let key = data_key(piece_digest);
            self.server.call(|connection| {
                let is_present: bool = redis::cmd("EXPIRE").arg(&key).arg(LIFETIME_SECONDS).query(connection)?;
                if is_present {
                    return Ok(());
                }
                redis::cmd("SET").arg(&key).arg(&bytes[..]).arg("EX").arg(LIFETIME_SECONDS).exec(connection)
            })?;
        }
        let upload = Arc::new(Upload { packed_digest });
        uploads.insert(digest.into(), upload.clone());
        Ok(upload)
    }

    /// Has the problem sent again, unless another job that was lost with it has seen to that already.
    fn forget_upload(&self, digest: &str, lost: &Arc<Upload>) {
        let mut uploads = self.uploads.lock().unwrap();
        if uploads.get(digest).is_some_and(|latest| Arc::ptr_eq(latest, lost)) {
            uploads.remove(digest);
        }
    }

    /// Takes a problem off the server, which it may have filled and would keep full for days.
    fn delete_data(&self, problem: &Problem) {
        if let Ok((_, pieces)) = wire::pack(problem) {
            let keys: Vec<_> = pieces.keys().map(|digest| data_key(digest)).collect();
            let _ = self.server.attempt(|connection| redis::cmd("DEL").arg(&keys).exec(connection));
        }
    }

    /// The command that tells workers which meter this batch needs.
    fn announcement(&self) -> redis::Cmd {
        let mut command = redis::cmd("SET");
        command.arg(METER).arg(&self.meter).arg("EX").arg(METER_SECONDS);
        command
    }

    /// Queues a job, and returns the id of its entry in the stream.
    fn submit(&self, id: &str, job: &Job) -> Result<String> {
        let key = job_key(id);
        let mut commands = redis::pipe();
        commands.add_command(self.announcement());
        // An attempt that the server's loss cut short does not count against the job.
        commands.del(&key);
        commands.cmd("HSET").arg(&key).arg("job").arg(wire::encode(job)).arg("meter").arg(&self.meter);
        commands.expire(&key, LIFETIME_SECONDS);
        commands.cmd("XADD").arg(STREAM).arg("*").arg("id").arg(id);
        let (.., entry): (Value, Value, Value, Value, String) =
            self.server.call(|connection| transaction(connection, &commands))?;
        Ok(entry)
    }

    /// The job's result, or `None` if the server has lost the job or its entry in the stream.
    fn await_result(&self, id: &str, entry: &str) -> Result<Option<Judgement>> {
        let result_key = result_key(id);
        let mut look = redis::pipe();
        look.hexists(job_key(id), "job").cmd("XRANGE").arg(STREAM).arg(entry).arg(entry);
        // After the job, so that one that finishes in between is not taken for lost.
        look.exists(&result_key).exists(worker_key(&self.meter));
        let mut polls_without_worker = 0;
        loop {
            interrupt::check()?;
            let found: Option<(String, Vec<u8>)> = self
                .server
                .call(|connection| redis::cmd("BLPOP").arg(&result_key).arg(POLL_SECONDS).query(connection))?;
            if let Some((_, result)) = found {
                return serde_json::from_slice(&result)
                    .map(Some)
                    .map_err(|error| self.server.give_up(format!("a worker sent a malformed result: {error}")));
            }
            // A full server refuses this, and it is by collecting results that room is made.
            let _ = self.server.attempt(|connection| self.announcement().exec(connection));

            let (has_job, entries, has_result, has_worker): (bool, Vec<Value>, bool, bool) =
                self.server.call(|connection| look.query(connection))?;
            if !has_result && (!has_job || entries.is_empty()) {
                return Ok(None);
            }
            if has_worker {
                polls_without_worker = 0;
                self.has_noted_no_worker.store(false, Ordering::Relaxed);
            } else {
                polls_without_worker += 1;
            }
            if polls_without_worker >= POLLS_BEFORE_NOTE && !self.has_noted_no_worker.swap(true, Ordering::Relaxed) {
                (self.server.notes)("no worker is connected; waiting for a `fuelrun worker` of this version");
            }
        }
    }
}
