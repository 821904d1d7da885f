//! Grading on other machines, through a Redis or Valkey stream with a consumer group.
//!
//! | Key | Holds |
//! |---|---|
//! | `fuelrun:jobs` | the stream; each entry names a job |
//! | `fuelrun:job:ID` | a job, its attempts and its last error, until it has a result |
//! | `fuelrun:result:ID` | a list that receives the result |
//! | `fuelrun:data:DIGEST` | a problem, or one of its inputs or answers |
//! | `fuelrun:meter` | the meter of the batch that is running |
//! | `fuelrun:worker:METER` | nothing; it exists while some worker with that meter is alive |
//!
//! The coordinator is the only one that must not forget: it sends again whatever the server has lost.
//! Only source and test data travel, never native code.

mod coordinator;
mod server;
mod wire;
mod worker;

pub use coordinator::Coordinator;
pub use worker::Worker;

const STREAM: &str = "fuelrun:jobs";
const GROUP: &str = "workers";
const METER: &str = "fuelrun:meter";
/// What an abandoned batch leaves behind expires.
const LIFETIME_SECONDS: i64 = 7 * 24 * 3600;

fn job_key(id: &str) -> String {
    format!("fuelrun:job:{id}")
}

fn result_key(id: &str) -> String {
    format!("fuelrun:result:{id}")
}

fn data_key(digest: &str) -> String {
    format!("fuelrun:data:{digest}")
}

fn worker_key(meter: &str) -> String {
    format!("fuelrun:worker:{meter}")
}
