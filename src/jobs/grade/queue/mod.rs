//! Grading on other machines, through a Redis or Valkey stream with a consumer group.
//!
//! | Key | Holds |
//! |---|---|
//! | `fuelrun:jobs` | the stream; each entry names a job |
//! | `fuelrun:job:ID` | a job, its attempts and its last error, until it has a result |
//! | `fuelrun:result:ID` | a list that receives the result |
//! | `fuelrun:data:DIGEST` | a problem, or one of its inputs or answers |
//! | `fuelrun:meter` | the meter of the batch that is running |
//!
//! The coordinator is the only one that must not forget: it sends again whatever the server has lost.
//! Only source and test data travel, never native code.

mod coordinator;
mod wire;
mod worker;

use std::sync::Mutex;
use std::time::{Duration, Instant};

use redis::{Client, Connection, RedisResult};

pub use coordinator::Coordinator;
pub use worker::Worker;

use crate::{Error, Result, interrupt};

const STREAM: &str = "fuelrun:jobs";
const GROUP: &str = "workers";
const METER: &str = "fuelrun:meter";
/// What an abandoned batch leaves behind expires.
const LIFETIME_SECONDS: i64 = 7 * 24 * 3600;
/// How long a server that was there may be away.
const PATIENCE: Duration = Duration::from_secs(120);

fn job_key(id: &str) -> String {
    format!("fuelrun:job:{id}")
}

fn result_key(id: &str) -> String {
    format!("fuelrun:result:{id}")
}

fn data_key(digest: &str) -> String {
    format!("fuelrun:data:{digest}")
}

/// Connections to the server. No message made here holds the URL, which may hold a password.
struct Server {
    client: Client,
    idle: Mutex<Vec<Connection>>,
}

impl Server {
    /// Fails at once if the server is not there or refuses the password.
    fn connect(url: &str) -> Result<Self> {
        let client = Client::open(url).map_err(|_| {
            Error::Queue(
                "the address is not of the form redis://[:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS".into(),
            )
        })?;
        let server = Self { client, idle: Mutex::default() };
        let reached = server.attempt(&mut |connection| redis::cmd("PING").exec(connection));
        reached.map_err(|error| {
            Error::Queue(format!("cannot use {}: {error}", server.client.get_connection_info().addr()))
        })?;
        Ok(server)
    }

    fn attempt<T>(&self, call: &mut impl FnMut(&mut Connection) -> RedisResult<T>) -> RedisResult<T> {
        let idle = self.idle.lock().unwrap().pop();
        let mut connection =
            idle.map_or_else(|| self.client.get_connection_with_timeout(Duration::from_secs(10)), Ok)?;
        connection.set_read_timeout(Some(Duration::from_secs(60)))?;
        let answer = call(&mut connection)?;
        self.idle.lock().unwrap().push(connection);
        Ok(answer)
    }

    /// Makes a call, again and again while the server restarts. So every call must bear repeating.
    fn call<T>(&self, mut call: impl FnMut(&mut Connection) -> RedisResult<T>) -> Result<T> {
        let started = Instant::now();
        loop {
            match self.attempt(&mut call) {
                Err(error)
                    if (error.is_io_error() || error.is_unrecoverable_error() || error.code() == Some("LOADING"))
                        && started.elapsed() < PATIENCE =>
                {
                    interrupt::check()?;
                    self.idle.lock().unwrap().clear();
                    std::thread::sleep(Duration::from_millis(200));
                }
                answer => return answer.map_err(|error| Error::Queue(error.to_string())),
            }
        }
    }
}
