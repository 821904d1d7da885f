//! The end of the queue that `worker` holds.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use redis::streams::{StreamAutoClaimReply, StreamId, StreamReadReply};

use super::wire::{self, Job};
use super::{GROUP, LIFETIME_SECONDS, METER, STREAM, Server, data_key, job_key, result_key};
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

impl<'a> Worker<'a> {
    /// Connects to the server at `url`.
    pub fn connect(builder: &'a Builder, url: &str) -> Result<Self> {
        let (server, name) = (Server::connect(url)?, format!("{:016x}", rand::random::<u64>()));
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
        worker.check_meter(worker.server.call(|connection| redis::cmd("GET").arg(METER).query(connection))?)?;
        Ok(worker)
    }

    fn check_meter(&self, wanted: Option<String>) -> Result<()> {
        let other = wanted.filter(|wanted| *wanted != self.meter);
        other.map_or(Ok(()), |wanted| {
            Err(Error::Queue(format!(
                "the batch has the meter `{wanted}`, and this worker `{}`; install the same fuelrun on both",
                self.meter
            )))
        })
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
                if !held.is_empty() {
                    // JUSTID only resets the entries' idle time. A beat that fails is made up by the next.
                    let _ = self.server.attempt(&mut |connection| {
                        redis::cmd("XCLAIM")
                            .arg(&[STREAM, GROUP, &self.name, "0"])
                            .arg(&held)
                            .arg("JUSTID")
                            .exec(connection)
                    });
                } else if idle_exit.is_some_and(|limit| self.last_active.lock().unwrap().elapsed() >= limit) {
                    self.stopping.store(true, Ordering::Relaxed);
                }
                std::thread::sleep(HEARTBEAT / 4);
            }
            threads.into_iter().try_for_each(|thread| thread.join().expect("a worker does not panic"))
        })
    }

    fn serve(&self, observer: Observer) -> Result<()> {
        let mut next_search = Instant::now();
        while !self.stopping.load(Ordering::Relaxed) {
            interrupt::check()?;
            let Some(entry) = self.next_entry(&mut next_search)? else { continue };
            self.held.lock().unwrap().insert(entry.id.clone());
            let result = self.attend(&entry);
            *self.last_active.lock().unwrap() = Instant::now();
            self.held.lock().unwrap().remove(&entry.id);
            result?;
            observer(Event::Stepped);
        }
        Ok(())
    }

    /// An abandoned entry if it is time to search for one, or else a new one.
    fn next_entry(&self, next_search: &mut Instant) -> Result<Option<StreamId>> {
        self.server.call(|connection| {
            let mut take = || {
                if Instant::now() >= *next_search {
                    let mut claim = redis::cmd("XAUTOCLAIM");
                    claim.arg(&[STREAM, GROUP, &self.name]).arg(SILENCE.as_millis() as u64).arg(&["0", "COUNT", "1"]);
                    if let Some(entry) = claim.query::<StreamAutoClaimReply>(connection)?.claimed.pop() {
                        return Ok(Some(entry));
                    }
                    *next_search = Instant::now() + HEARTBEAT;
                }
                let mut read = redis::cmd("XREADGROUP");
                read.arg(&["GROUP", GROUP, &self.name, "COUNT", "1", "BLOCK", "500", "STREAMS", STREAM, ">"]);
                let reply: Option<StreamReadReply> = read.query(connection)?;
                Ok(reply.and_then(|mut reply| reply.keys.pop()?.ids.pop()))
            };
            match take() as redis::RedisResult<_> {
                Err(error) if matches!(error.code(), Some("NOGROUP" | "UNBLOCKED")) => {
                    let created =
                        redis::cmd("XGROUP").arg(&["CREATE", STREAM, GROUP, "0", "MKSTREAM"]).exec(connection);
                    created
                        .or_else(|error| if error.code() == Some("BUSYGROUP") { Ok(()) } else { Err(error) })
                        .map(|()| None)
                }
                taken => taken,
            }
        })
    }

    fn attend(&self, entry: &StreamId) -> Result<()> {
        let id: String = entry.get("id").unwrap_or_default();
        let key = job_key(&id);
        let (job, meter, attempts, last_error): (Option<Vec<u8>>, Option<String>, Option<u32>, Option<String>) =
            self.server.call(|connection| {
                redis::cmd("HMGET").arg(&[&key, "job", "meter", "attempts", "error"]).query(connection)
            })?;
        self.check_meter(meter)?;
        let note = |field: &str, value: String| {
            self.server.call(|connection| {
                redis::pipe().cmd("HSET").arg(&[&key, field, &value]).expire(&key, LIFETIME_SECONDS).exec(connection)
            })
        };
        let judgement = match (job, attempts.unwrap_or(0)) {
            (None, _) => None,
            (_, MOST_ATTEMPTS..) => {
                let reason = last_error.unwrap_or_else(|| "each worker that took it died".into());
                Some(Judgement::without_cases(Verdict::JE, format!("gave up after {MOST_ATTEMPTS} attempts: {reason}")))
            }
            (Some(job), attempts) => match note("attempts", (attempts + 1).to_string()).map(|()| self.judge(&job))? {
                Ok(judgement) => Some(judgement),
                Err(Setback::DataLost) => None,
                // Being stopped is not the job's fault.
                Err(Setback::Error(Error::Interrupted)) => {
                    return note("attempts", attempts.to_string()).and(Err(Error::Interrupted));
                }
                // The entry stays pending, for this worker or another to take again.
                Err(Setback::Error(error)) => return note("error", error.to_string()),
            },
        };
        let mut finish = redis::pipe();
        finish.atomic().del(&key).cmd("XACK").arg(&[STREAM, GROUP, &entry.id]).cmd("XDEL").arg(&[STREAM, &entry.id]);
        if let Some(judgement) = judgement {
            finish
                .rpush(result_key(&id), serde_json::to_vec(&judgement).expect("a result is plain data"))
                .expire(result_key(&id), 3600);
        }
        self.server.call(|connection| finish.exec(connection))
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
