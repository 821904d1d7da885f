//! `test --watch`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use fuelrun::{Error, Result, interrupt, invalid};
use notify::{RecursiveMode, Watcher};

use crate::cli::session::Session;
use crate::cli::{Status, complain};

/// An editor's save is several events, which are over by then.
const SETTLE: Duration = Duration::from_millis(30);
const DATA_AND_HEADERS: [&[&str]; 3] = [&["in", "txt", "toml"], &fuelrun::suite::ANSWERS, fuelrun::program::HEADERS];

/// Calls `judge` now and after every change, until Ctrl-C.
pub fn repeat(session: &Session, programs: &[String], judge: impl Fn() -> Result<Status>) -> Result<Status> {
    let programs: Vec<PathBuf> =
        session.solution_names(programs)?.0.iter().filter_map(|name| std::fs::canonicalize(name).ok()).collect();
    let (sender, events) = mpsc::channel();
    let cannot_watch = |error: notify::Error| invalid!("cannot watch for changes: {error}");
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
    // Folders, not files: editors save by replacing the file.
    let folders = programs
        .iter()
        .filter_map(|program| program.parent())
        .map(PathBuf::from)
        .chain([session.workspace.folder.join(".")]);
    for (folder, mode) in folders
        .map(|folder| (folder, RecursiveMode::NonRecursive))
        .chain(session.tests_folder().map(|tests| (tests, RecursiveMode::Recursive)))
    {
        watcher.watch(&folder, mode).map_err(cannot_watch)?;
    }
    let matters = |path: &Path| {
        let is_data =
            path.extension().is_some_and(|extension| DATA_AND_HEADERS.concat().iter().any(|known| extension == *known));
        is_data
            || session.builder.is_source(path)
            || programs.iter().any(|program| program.file_name() == path.file_name())
    };
    let is_change = |event: notify::Event| !event.kind.is_access() && event.paths.iter().any(|path| matters(path));
    loop {
        if std::io::stdout().is_terminal() {
            print!("\x1b[2J\x1b[H");
        }
        let result = judge();
        session.console.finish();
        match result {
            Err(Error::Interrupted) => return result,
            Err(error) => complain(error),
            Ok(_) => {}
        }
        session.console.note("watching for changes; Ctrl-C ends");
        while !events.recv_timeout(Duration::from_millis(100)).is_ok_and(|event| event.is_ok_and(is_change)) {
            interrupt::check()?;
        }
        std::thread::sleep(SETTLE);
        events.try_iter().for_each(drop);
    }
}
