//! Connections to the server, and calls that wait while it restarts, fails over or is full.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use redis::{Client, Connection, FromRedisValue, InfoDict, Pipeline, RedisError, RedisResult, Value};

use crate::{Error, Result, interrupt};

/// How long a server that was there may be away, or refuse writes.
pub(super) const OUTAGE_PATIENCE: Duration = Duration::from_secs(120);
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(60);

/// The error codes of a server that is starting, failing over, or held up by its disk or by a script.
const NOT_READY_CODES: [&str; 7] = ["LOADING", "READONLY", "UNBLOCKED", "MASTERDOWN", "NOREPLICAS", "MISCONF", "BUSY"];
const CLUSTER_CODES: [&str; 3] = ["MOVED", "CROSSSLOT", "CLUSTERDOWN"];
const CLUSTER_REFUSAL: &str = "Redis Cluster is not supported; give the address of a single Redis or Valkey server";

/// Why a call failed.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    /// The connection could not be made, or broke.
    Unreachable,
    /// The server answers, and cannot serve yet.
    NotReady,
    /// The server has reached its `maxmemory`.
    Full,
    /// The server is one node of a cluster.
    Cluster,
    /// Anything else, which waiting will not mend.
    Refused,
}

impl Failure {
    fn of(error: &RedisError) -> Self {
        if error.is_io_error() || error.is_unrecoverable_error() {
            return Self::Unreachable;
        }
        let code = error_code(error).unwrap_or_default();
        match code.as_str() {
            "OOM" => Self::Full,
            code if NOT_READY_CODES.contains(&code) => Self::NotReady,
            code if CLUSTER_CODES.contains(&code) => Self::Cluster,
            _ => Self::Refused,
        }
    }

    fn describe(self, error: &RedisError) -> String {
        match self {
            Self::Unreachable => format!("the server cannot be reached ({error})"),
            Self::NotReady => format!("the server is not ready ({})", error_code(error).unwrap_or_default()),
            Self::Full => "the server has reached its `maxmemory`".into(),
            Self::Cluster => CLUSTER_REFUSAL.into(),
            Self::Refused => error.to_string(),
        }
    }
}

/// The code of the first error that the server replied with.
fn error_code(error: &RedisError) -> Option<String> {
    let replies = error.clone().into_server_errors()?;
    let (_, first) = replies.first()?;
    // When it is `EXEC` itself that is refused, the real code is inside the message.
    let reason = first.details().and_then(|text| text.strip_prefix("Transaction discarded because of: "));
    let code = reason.and_then(|reason| reason.split(' ').next());
    Some(code.unwrap_or(first.code()).into())
}

/// Runs `commands` as one transaction, and returns their replies.
///
/// `Pipeline::atomic` would report a refused `EXEC` as a malformed reply, and lose the server's reason.
pub(super) fn transaction<T: FromRedisValue>(connection: &mut Connection, commands: &Pipeline) -> RedisResult<T> {
    let mut whole = redis::pipe();
    whole.cmd("MULTI").ignore();
    for command in commands.cmd_iter() {
        whole.add_command(command.clone()).ignore();
    }
    let (replies,): (T,) = whole.cmd("EXEC").query(connection)?;
    Ok(replies)
}

/// Hears remarks for the user, on whichever thread they arise.
pub(super) type Notes = Box<dyn Fn(&str) + Send + Sync>;

/// Connections to the server. No message made here holds the URL, which may hold a password.
pub(super) struct Server {
    client: Client,
    idle: Mutex<Vec<Connection>>,
    /// How long the server may stay full.
    full_patience: Duration,
    /// Whether the user has been told of the present wait.
    is_waiting: AtomicBool,
    /// Why one thread gave up. The others then stop too, instead of each waiting in turn.
    given_up: OnceLock<String>,
    pub notes: Notes,
}

impl Server {
    /// Fails at once if the server is not there, refuses the password or is of the wrong kind.
    pub fn connect(url: &str, full_patience: Duration) -> Result<Self> {
        let client = Client::open(url).map_err(|_| {
            Error::Queue(
                "the address is not of the form redis://[:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS".into(),
            )
        })?;
        let address = client.get_connection_info().addr().to_string();
        let server = Self {
            client,
            idle: Mutex::default(),
            full_patience,
            is_waiting: AtomicBool::new(false),
            given_up: OnceLock::new(),
            notes: Box::new(|_| {}),
        };
        if let Err(error) = server.attempt(|connection| redis::cmd("PING").query::<Value>(connection))
            && !matches!(Failure::of(&error), Failure::NotReady | Failure::Full)
        {
            return Err(Error::Queue(format!("cannot use {address}: {error}")));
        }
        if server.info("cluster", "cluster_enabled") == Some(1) {
            return Err(Error::Queue(format!("cannot use {address}: {CLUSTER_REFUSAL}")));
        }
        Ok(server)
    }

    /// One figure of `INFO`, unless the server withholds that command, as some hosted ones do.
    pub fn info(&self, section: &str, field: &str) -> Option<u64> {
        let info: InfoDict = self.attempt(|connection| redis::cmd("INFO").arg(section).query(connection)).ok()?;
        info.get(field)
    }

    /// Makes a call once. After a failure the next call connects anew, and so follows a failover.
    pub fn attempt<T>(&self, call: impl FnOnce(&mut Connection) -> RedisResult<T>) -> RedisResult<T> {
        let idle = self.idle.lock().unwrap().pop();
        let mut connection = match idle {
            Some(connection) => connection,
            None => self.client.get_connection_with_timeout(CONNECT_TIMEOUT)?,
        };
        connection.set_read_timeout(Some(READ_TIMEOUT))?;
        let answer = call(&mut connection)?;
        self.idle.lock().unwrap().push(connection);
        Ok(answer)
    }

    /// Makes a call, again and again until the server can serve it. So every call must bear repeating.
    pub fn call<T>(&self, mut call: impl FnMut(&mut Connection) -> RedisResult<T>) -> Result<T> {
        // The wait is timed anew when its cause changes, as when a server that was away comes back full.
        let mut wait: Option<(Failure, Instant)> = None;
        let started = Instant::now();
        loop {
            if let Some(reason) = self.given_up.get() {
                return Err(Error::Queue(reason.clone()));
            }
            let error = match self.attempt(&mut call) {
                Ok(answer) => {
                    if wait.is_some() {
                        self.is_waiting.store(false, Ordering::Relaxed);
                    }
                    return Ok(answer);
                }
                Err(error) => error,
            };
            let failure = Failure::of(&error);
            let reason = failure.describe(&error);
            let since = match wait {
                Some((earlier, since)) if earlier == failure => since,
                _ => Instant::now(),
            };
            match failure {
                Failure::Cluster | Failure::Refused => return Err(self.give_up(reason)),
                Failure::Full if since.elapsed() >= self.full_patience => {
                    return Err(self.give_up(format!("{reason}; raise it, or lower --in-flight")));
                }
                _ if started.elapsed() >= OUTAGE_PATIENCE => return Err(self.give_up(reason)),
                _ => {}
            }
            // A single failure is only a connection that went stale while it was idle.
            if wait.is_some() && !self.is_waiting.swap(true, Ordering::Relaxed) {
                (self.notes)(&format!("{reason}; waiting for it"));
            }
            wait = Some((failure, since));
            interrupt::check()?;
            self.idle.lock().unwrap().clear();
            std::thread::sleep(RETRY_INTERVAL);
        }
    }

    /// Makes every call from now on fail, for the first reason that was given.
    pub fn give_up(&self, reason: String) -> Error {
        Error::Queue(self.given_up.get_or_init(|| reason).clone())
    }
}
