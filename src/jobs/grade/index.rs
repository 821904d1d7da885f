//! Results on disk, by the digest of all that they depend on.
//!
//! The file that lasts from run to run is a log, with a line for each result. Each line has its own
//! checksum, so damage costs only the lines that it hits, and those are judged again. A table in
//! scratch space, which is filled from the log at the start of a run, says where each line is.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use blake3::Hash;
use redb::{Database, ReadableTable, TableDefinition, WriteTransaction};
use tempfile::TempDir;

use super::Judgement;
use crate::program::Home;
use crate::{At, Result, invalid};

/// The offset and the length of each key's line in the log.
const PLACES: TableDefinition<&[u8; 32], (u64, u64)> = TableDefinition::new("places");

/// Marks a result that later runs may reuse. It holds the format's version: a later one starts
/// afresh, and loses only time.
const LASTING: &str = "result-2";
/// Marks a result that may not recur, which is reused only within the run that met it.
const PASSING: &str = "fault-2";

pub(super) fn create_database(path: &Path) -> Result<Database> {
    Database::builder().set_cache_size(4 << 20).create(path).map_err(|error| failed(path, error))
}

pub(super) fn failed(path: &Path, error: impl Into<redb::Error>) -> crate::Error {
    invalid!("cannot use the index {}: {}", path.display(), error.into())
}

/// Takes the log for this process, until the file is closed.
fn lock(log: &File, path: &Path) -> Result<()> {
    if matches!(log.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(invalid!(
            "another fuelrun is grading the same batch, and holds {}; wait for it, or stop it",
            path.display()
        ));
    }
    Ok(())
}

/// Drops a batch's stored results, unless a running `grade` holds them and would lose its progress.
pub fn remove_index(path: &Path) -> Result<()> {
    let log = File::open(path).at("read", path)?;
    lock(&log, path)?;
    std::fs::remove_file(path).at("remove", path)
}

/// A line of the log: `CHECKSUM KIND KEY JSON`.
struct Record<'a> {
    kind: &'a str,
    key: Hash,
    json: &'a str,
}

impl<'a> Record<'a> {
    fn to_line(&self) -> String {
        let fields = format!("{} {} {}\n", self.kind, self.key, self.json);
        format!("{} {fields}", blake3::hash(fields.as_bytes()))
    }

    /// Returns `None` for a damaged line.
    fn from_line(line: &'a [u8]) -> Option<Self> {
        let (checksum, fields) = std::str::from_utf8(line).ok()?.split_once(' ')?;
        if checksum.parse::<Hash>().ok()? != blake3::hash(fields.as_bytes()) {
            return None;
        }
        let (kind, rest) = fields.split_once(' ')?;
        let (key, json) = rest.split_once(' ')?;
        Some(Self { kind, key: key.parse().ok()?, json })
    }
}

pub(super) struct Index<'a> {
    home: &'a Home,
    path: PathBuf,
    log: File,
    log_length: u64,
    /// This is never committed, since the table lasts only as long as the run.
    places: WriteTransaction,
    _database: Database,
    scratch: TempDir,
}

impl<'a> Index<'a> {
    /// Opens the log at `path`, or else one that is not kept.
    pub fn open(home: &'a Home, path: Option<&Path>) -> Result<Self> {
        let scratch = home.scratch()?;
        let path = path.map_or_else(|| scratch.path().join("log"), PathBuf::from);
        let log = File::options().read(true).append(true).create(true).open(&path).at("write", &path)?;
        lock(&log, &path)?;
        // The cache evicts by this time, and a run that reuses every result writes nothing.
        let _ = log.set_modified(std::time::SystemTime::now());
        let database = create_database(&scratch.path().join("places"))?;
        let places = database.begin_write().map_err(|error| failed(scratch.path(), error))?;
        let mut index = Self { home, path, log, log_length: 0, places, _database: database, scratch };
        index.read_log()?;
        Ok(index)
    }

    fn read_log(&mut self) -> Result<()> {
        let mut table = self.places.open_table(PLACES).map_err(|error| self.table_failed(error))?;
        let (mut reader, mut line) = (BufReader::new(&self.log), Vec::new());
        let mut ends_with_newline = true;
        while reader.read_until(b'\n', &mut line).at("read", &self.path)? > 0 {
            let length = line.len() as u64;
            if let Some(record) = Record::from_line(&line)
                && record.kind == LASTING
            {
                let place = (self.log_length, length);
                table.insert(record.key.as_bytes(), place).map_err(|error| self.table_failed(error))?;
            }
            self.log_length += length;
            ends_with_newline = line.ends_with(b"\n");
            line.clear();
        }
        drop(table);
        // A line that was cut short must not swallow the next one.
        if ends_with_newline { Ok(()) } else { self.append("\n") }
    }

    fn table_failed(&self, error: impl Into<redb::Error>) -> crate::Error {
        failed(self.scratch.path(), error)
    }

    fn append(&mut self, text: &str) -> Result<()> {
        self.home.count_growth(text.len() as u64);
        self.log.write_all(text.as_bytes()).at("write", &self.path)?;
        self.log_length += text.len() as u64;
        Ok(())
    }

    fn place_of(&self, key: &Hash) -> Result<Option<(u64, u64)>> {
        let table = self.places.open_table(PLACES).map_err(|error| self.table_failed(error))?;
        let place = table.get(key.as_bytes()).map_err(|error| self.table_failed(error))?;
        Ok(place.map(|place| place.value()))
    }

    fn read_at(&mut self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut line = Vec::with_capacity(length as usize);
        self.log.seek(SeekFrom::Start(offset))?;
        (&self.log).take(length).read_to_end(&mut line)?;
        Ok(line)
    }

    pub fn contains(&self, key: &Hash) -> Result<bool> {
        Ok(self.place_of(key)?.is_some())
    }

    pub fn get(&mut self, key: &Hash) -> Result<Judgement> {
        let (offset, length) = self.place_of(key)?.unwrap_or_default();
        let line = self.read_at(offset, length).at("read", &self.path)?;
        let judgement = match Record::from_line(&line) {
            Some(record) if record.key == *key => serde_json::from_str(record.json).ok(),
            _ => None,
        };
        judgement.ok_or_else(|| {
            invalid!("the index {} changed during this run; run it again, with --fresh if need be", self.path.display())
        })
    }

    pub fn insert(&mut self, key: Hash, judgement: &Judgement) -> Result<()> {
        let kind = if judgement.may_not_recur() { PASSING } else { LASTING };
        let json = serde_json::to_string(judgement).expect("a result is plain data");
        let line = Record { kind, key, json: &json }.to_line();
        let place = (self.log_length, line.len() as u64);
        self.append(&line)?;
        let mut table = self.places.open_table(PLACES).map_err(|error| self.table_failed(error))?;
        table.insert(key.as_bytes(), place).map_err(|error| self.table_failed(error))?;
        Ok(())
    }
}
