use fuelrun::jobs::grade::queue;
use fuelrun::{Error, Result};

use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::session::new_builder;
use crate::cli::values::Time;

#[derive(clap::Args)]
pub struct Worker {
    /// The Redis or Valkey server: redis://[:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS
    #[arg(long, value_name = "URL", env = "FUELRUN_QUEUE", hide_env_values = true)]
    queue: String,
    /// End after this long with nothing to do
    #[arg(long, value_name = "TIME")]
    idle_exit: Option<Time>,
    /// Time for each compiler run [default: 30s]
    #[arg(long, value_name = "TIME")]
    compile_time_limit: Option<Time>,
    /// How many submissions at once [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Worker {
    /// No configuration is read: a result must not depend on which worker made it.
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut builder = new_builder(console, self.jobs)?;
        builder.compile_time = self.compile_time_limit.map_or(builder.compile_time, |time| time.0);
        let worker = queue::Worker::connect(&builder, &self.queue)?.with_notes(console.note_taker());
        console.note("waiting for submissions; Ctrl-C ends");
        match worker.run(self.idle_exit.map(|time| time.0), &|event| console.observe(event)) {
            Ok(()) | Err(Error::Interrupted) => Ok(Status::Passed),
            Err(error) => Err(error),
        }
    }
}
