//! The end of the queue that `worker` holds.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use redis::streams::{StreamAutoClaimReply, StreamId, StreamReadReply};
use redis::{Connection, RedisResult, Value};

use super::server::{OUTAGE_PATIENCE, Server, transaction};
use super::wire::{self, Job};
use super::{GROUP, LIFETIME_SECONDS, METER, STREAM, data_key, job_key, result_key, worker_key};
use crate::jobs::grade::Judgement;
use crate::jobs::grade::problems::Recent;
use crate::jobs::{Event, Observer};
use crate::judge::Verdict;
use crate::program::Builder;
use crate::{Error, Result, interrupt};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// A job whose worker has been silent this long is taken over.
const SILENCE: Duration = Duration::from_secs(6);
const MOST_ATTEMPTS: u32 = 3;
/// How long a result waits for a coordinator to collect it.
const RESULT_SECONDS: i64 = 3600;
/// Where `XAUTOCLAIM` starts, and what it returns once it has seen every pending entry.
const FIRST_ENTRY: &str = "0-0";

/// Judges a queue's jobs, in the sandbox.
pub struct Worker<'a> {
    builder: &'a Builder,
    server: Server,
    name: String,
    meter: String,
    problems: Recent,
    /// The stream entries in hand, which the heartbeat keeps claiming.
    held: Mutex<BTreeSet<String>>,
    last_active: Mutex<Instant>,
    stopping: AtomicBool,
}

enum Setback {
    /// The server has lost test data, which the coordinator sends again with the job.
    DataLost,
    Error(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// The meter of the batch that is running, if one is.
fn running_meter(connection: &mut Connection) -> RedisResult<Option<String>> {
    redis::cmd("GET").arg(METER).query(connection)
}

impl<'a> Worker<'a> {
    /// Connects to the server at `url`.
    pub fn connect(builder: &'a Builder, url: &str) -> Result<Self> {
        let (server, name) = (Server::connect(url, OUTAGE_PATIENCE)?, format!("{:016x}", rand::random::<u64>()));
        let (last_active, stopping) = (Mutex::new(Instant::now()), AtomicBool::new(false));
        let worker = Self {
            builder,
            server,
            name,
            meter: wire::meter(),
            problems: Recent::default(),
            held: Mutex::default(),
            last_active,
            stopping,
        };
        // A server that is not ready yet has no running batch to ask about.
        if let Ok(Some(wanted)) = worker.server.attempt(running_meter)
            && wanted != worker.meter
        {
            return Err(worker.wrong_meter(&wanted));
        }
        Ok(worker)
    }

    /// Has `note` told when the worker waits for the server, or drops a job.
    pub fn with_notes(mut self, note: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.server.notes = Box::new(note);
        self
    }

    fn wrong_meter(&self, wanted: &str) -> Error {
        Error::Queue(format!(
            "the batch has the meter `{wanted}`, and this worker `{}`; install the same fuelrun on both",
            self.meter
        ))
    }

    /// Works until it is interrupted, or has had nothing to do for `idle_exit`.
    pub fn run(&self, idle_exit: Option<Duration>, observer: Observer) -> Result<()> {
        observer(Event::Started("working", None));
        std::thread::scope(|scope| {
            let serve = || {
                let result = self.serve(observer);
                self.stopping.store(true, Ordering::Relaxed);
                result
            };
            let threads: Vec<_> = (0..self.builder.workers()).map(|_| scope.spawn(serve)).collect();
            while !threads.iter().all(|thread| thread.is_finished()) {
                let held = self.held.lock().unwrap().clone();
                self.send_heartbeat(&held);
                if held.is_empty() && idle_exit.is_some_and(|limit| self.last_active.lock().unwrap().elapsed() >= limit)
                {
                    self.stopping.store(true, Ordering::Relaxed);
                }
                std::thread::sleep(HEARTBEAT / 4);
            }
            threads.into_iter().try_for_each(|thread| thread.join().expect("a worker does not panic"))
        })
    }

    /// Shows that this worker is alive and still has these entries. A beat that fails is made up by the next.
    fn send_heartbeat(&self, held: &BTreeSet<String>) {
        let mut beat = redis::pipe();
        beat.set_ex(worker_key(&self.meter), "", SILENCE.as_secs());
        if !held.is_empty() {
            // JUSTID only resets the entries' idle time.
            beat.cmd("XCLAIM").arg(&[STREAM, GROUP, &self.name, "0"]).arg(held).arg("JUSTID");
        }
        let _ = self.server.attempt(|connection| beat.exec(connection));
    }

    fn serve(&self, observer: Observer) -> Result<()> {
        let mut next_search = Instant::now();
        while !self.stopping.load(Ordering::Relaxed) {
            interrupt::check()?;
            let Some(entry) = self.next_entry(&mut next_search)? else { continue };
            // After an outage, an entry that another thread has in hand looks abandoned.
            if !self.held.lock().unwrap().insert(entry.id.clone()) {
                continue;
            }
            let result = self.attend(&entry);
            *self.last_active.lock().unwrap() = Instant::now();
            self.held.lock().unwrap().remove(&entry.id);
            result?;
            observer(Event::Stepped);
        }
        Ok(())
    }

    /// The next entry to work on, if one comes soon. The stream and its group are made if they are missing.
    fn next_entry(&self, next_search: &mut Instant) -> Result<Option<StreamId>> {
        self.server.call(|connection| match self.take_entry(connection, next_search) {
            Err(error) if matches!(error.code(), Some("NOGROUP" | "UNBLOCKED")) => {
                match redis::cmd("XGROUP").arg(&["CREATE", STREAM, GROUP, "0", "MKSTREAM"]).exec(connection) {
                    Err(error) if error.code() != Some("BUSYGROUP") => Err(error),
                    _ => Ok(None),
                }
            }
            taken => taken,
        })
    }

    /// An abandoned entry if it is time to search for one, or else a new one.
    fn take_entry(&self, connection: &mut Connection, next_search: &mut Instant) -> RedisResult<Option<StreamId>> {
        if Instant::now() >= *next_search {
            if let Some(entry) = self.claim_abandoned(connection)? {
                return Ok(Some(entry));
            }
            *next_search = Instant::now() + HEARTBEAT;
        }
        let mut read = redis::cmd("XREADGROUP");
        read.arg(&["GROUP", GROUP, &self.name, "COUNT", "1", "BLOCK", "500", "STREAMS", STREAM, ">"]);
        let reply: Option<StreamReadReply> = read.query(connection)?;
        Ok(reply.and_then(|mut reply| reply.keys.pop()?.ids.pop()))
    }

    /// Takes over one entry whose worker is silent. Each call looks at only ten entries, hence the cursor.
    fn claim_abandoned(&self, connection: &mut Connection) -> RedisResult<Option<StreamId>> {
        let mut cursor = FIRST_ENTRY.to_owned();
        loop {
            let mut claim = redis::cmd("XAUTOCLAIM");
            claim.arg(&[STREAM, GROUP, &self.name]).arg(SILENCE.as_millis() as u64).arg(&[&cursor, "COUNT", "1"]);
            let mut reply: StreamAutoClaimReply = claim.query(connection)?;
            if !reply.claimed.is_empty() || reply.next_stream_id == FIRST_ENTRY {
                return Ok(reply.claimed.pop());
            }
            cursor = reply.next_stream_id;
        }
    }

    /// Judges the job that an entry names, or drops the entry if there is nothing to judge.
    fn attend(&self, entry: &StreamId) -> Result<()> {
        let id: String = entry.get("id").unwrap_or_default();
        let key = job_key(&id);
        let (job, meter, attempts, last_error): (Option<Vec<u8>>, Option<String>, Option<u32>, Option<String>) =
            self.server.call(|connection| {
                redis::cmd("HMGET").arg(&[&key, "job", "meter", "attempts", "error"]).query(connection)
            })?;
        let (Some(job), Some(meter)) = (job, meter) else { return self.finish(entry, &id, None) };
        if meter != self.meter {
            // While its batch runs, the job is left for a worker of the right version.
            if self.server.call(running_meter)?.as_ref() == Some(&meter) {
                return Err(self.wrong_meter(&meter));
            }
            (self.server.notes)(&format!("dropped a job that another version left behind, with the meter `{meter}`"));
            return self.finish(entry, &id, None);
        }
        let attempts = attempts.unwrap_or(0);
        if attempts >= MOST_ATTEMPTS {
            let reason = last_error.unwrap_or_else(|| "each worker that took it died".into());
            let detail = format!("gave up after {MOST_ATTEMPTS} attempts: {reason}");
            return self.finish(entry, &id, Some(Judgement::without_cases(Verdict::JE, detail)));
        }
        self.record(&key, "attempts", &(attempts + 1).to_string())?;
        match self.judge(&job) {
            Ok(judgement) => self.finish(entry, &id, Some(judgement)),
            Err(Setback::DataLost) => self.finish(entry, &id, None),
            Err(Setback::Error(Error::Interrupted)) => {
                // Being stopped is not the job's fault.
                self.record(&key, "attempts", &attempts.to_string())?;
                Err(Error::Interrupted)
            }
            // The entry stays pending, for this worker or another to take again.
            Err(Setback::Error(error)) => self.record(&key, "error", &error.to_string()),
        }
    }

    /// Sets one field of a job.
    fn record(&self, key: &str, field: &str, value: &str) -> Result<()> {
        self.server
            .call(|connection| redis::pipe().hset(key, field, value).expire(key, LIFETIME_SECONDS).exec(connection))
    }

    /// Takes a job off the queue. If it has no judgement, a coordinator that still wants one submits it again.
    fn finish(&self, entry: &StreamId, id: &str, judgement: Option<Judgement>) -> Result<()> {
        let mut commands = redis::pipe();
        commands.del(job_key(id)).xack(STREAM, GROUP, &[&entry.id]).xdel(STREAM, &[&entry.id]);
        if let Some(judgement) = judgement {
            let result = serde_json::to_vec(&judgement).expect("a result is plain data");
            commands.rpush(result_key(id), result).expire(result_key(id), RESULT_SECONDS);
        }
        self.server.call(|connection| transaction::<Value>(connection, &commands))?;
        Ok(())
    }

    fn judge(&self, job: &[u8]) -> Result<Judgement, Setback> {
        let job: Job = wire::decode(job)?;
        let (_, toolchain) = self.builder.identify(&job.blueprint)?;
        if toolchain != job.toolchain {
            return Err(Error::Queue(format!(
                "the batch uses {}, and the worker has {}",
                job.toolchain.unwrap_or_default(),
                toolchain.unwrap_or_default()
            ))
            .into());
        }
        let problem = self
            .problems
            .get_or_load(&job.problem, || wire::unpack(self.builder, &job.problem, |digest| self.fetch(digest)))?;
        Ok(Judgement::of(self.builder, &job.blueprint, &problem, 1)?)
    }

    /// Data by digest, from the cache or else from the server.
    fn fetch(&self, digest: &str) -> Result<Vec<u8>, Setback> {
        // A key of its own kind, so that nothing from the queue can pose as compiled code.
        let key = blake3::Hasher::new_derive_key("fuelrun queue data").update(digest.as_bytes()).finalize();
        let is_genuine = |bytes: &Vec<u8>| blake3::hash(bytes).to_hex().as_str() == digest;
        if let Some(bytes) = self.builder.home.cached(&key).and_then(|path| std::fs::read(path).ok()).filter(is_genuine)
        {
            return Ok(bytes);
        }
        let bytes: Option<Vec<u8>> =
            self.server.call(|connection| redis::cmd("GET").arg(data_key(digest)).query(connection))?;
        let bytes = Some(bytes.ok_or(Setback::DataLost)?)
            .filter(is_genuine)
            .ok_or_else(|| Error::Queue("its test data is damaged".into()))?;
        self.builder.home.store(&key, &bytes)?;
        Ok(bytes)
    }
}
