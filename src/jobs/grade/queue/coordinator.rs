//! The end of the queue that `grade` holds.

use std::collections::HashMap;
use std::sync::Mutex;

use super::wire::{self, Job};
use super::{LIFETIME_SECONDS, METER, STREAM, Server, data_key, job_key, result_key};
use crate::jobs::grade::{Judgement, Problem};
use crate::program::Blueprint;
use crate::{Error, Result, interrupt};

/// A stale meter must not turn away the next version's workers for long.
const METER_SECONDS: u32 = 30;

/// Hands submissions to workers.
pub struct Coordinator {
    server: Server,
    /// How many jobs are in the queue at once. Each is awaited by a thread with a connection.
    pub(in crate::jobs::grade) in_flight: usize,
    /// Keeps this run's jobs apart from another's.
    run: u64,
    meter: String,
    /// The packed digest of each problem that the server has.
    sent: Mutex<HashMap<String, String>>,
}

impl Coordinator {
    /// Connects to the server at `url`.
    pub fn connect(url: &str, in_flight: usize) -> Result<Self> {
        Ok(Self {
            server: Server::connect(url)?,
            in_flight: in_flight.max(1),
            run: rand::random(),
            meter: wire::meter(),
            sent: Mutex::default(),
        })
    }

    fn send_problem(&self, digest: &str, problem: &Problem) -> Result<String> {
        let mut sent = self.sent.lock().unwrap();
        if !sent.contains_key(digest) {
            let (packed, data) = wire::pack(problem)?;
            for (key, bytes) in data.iter().map(|(digest, bytes)| (data_key(digest), bytes)) {
                self.server.call(|connection| {
                    match redis::cmd("EXPIRE").arg(&key).arg(LIFETIME_SECONDS).query(connection)? {
                        true => Ok(()),
                        false => {
                            redis::cmd("SET").arg(&key).arg(&bytes[..]).arg("EX").arg(LIFETIME_SECONDS).exec(connection)
                        }
                    }
                })?;
            }
            sent.insert(digest.into(), packed);
        }
        Ok(sent[digest].clone())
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
        let (job_key, result_key) = (job_key(&id), result_key(&id));
        let mut announce = redis::cmd("SET");
        announce.arg(METER).arg(&self.meter).arg("EX").arg(METER_SECONDS);
        loop {
            let job = wire::encode(&Job {
                blueprint: blueprint.clone(),
                toolchain: toolchain.clone(),
                problem: self.send_problem(digest, problem)?,
            });
            let mut submit = redis::pipe();
            submit.atomic().add_command(announce.clone());
            submit
                .cmd("HSET")
                .arg(&job_key)
                .arg("job")
                .arg(job)
                .arg("meter")
                .arg(&self.meter)
                .expire(&job_key, LIFETIME_SECONDS);
            submit.cmd("XADD").arg(STREAM).arg("*").arg("id").arg(&id);
            self.server.call(|connection| submit.exec(connection))?;
            loop {
                interrupt::check().inspect_err(|_| {
                    _ = self.server.attempt(&mut |connection| redis::cmd("DEL").arg(&job_key).exec(connection))
                })?;
                let found: Option<(String, Vec<u8>)> =
                    self.server.call(|connection| redis::cmd("BLPOP").arg(&result_key).arg(1).query(connection))?;
                if let Some((_, result)) = found {
                    return serde_json::from_slice(&result)
                        .map_err(|error| Error::Queue(format!("a worker sent a malformed result: {error}")));
                }
                let mut look = redis::pipe();
                look.add_command(announce.clone()).ignore().cmd("EXISTS").arg(&job_key).arg(&result_key);
                if self.server.call(|connection| look.query(connection)).map(|(known,): (u32,)| known)? == 0 {
                    break;
                }
            }
            // The server lost the job, and so perhaps the data.
            self.sent.lock().unwrap().remove(digest);
        }
    }
}
