//! Results on disk, by the digest of all that they depend on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};

use super::Judgement;
use crate::{Result, invalid};

type Table = TableDefinition<'static, &'static [u8; 32], &'static [u8]>;

/// The format's version is in the name: a later one starts afresh, and loses only time.
const RESULTS: Table = TableDefinition::new("results-1");
/// What may not recur is reused only within the run that met it.
const FAULTS: Table = TableDefinition::new("faults-1");
/// What a kill can cost.
const COMMIT_INTERVAL: Duration = Duration::from_millis(500);

pub(super) fn create_database(path: &Path) -> Result<Database> {
    Database::builder().set_cache_size(4 << 20).create(path).map_err(|error| match error {
        redb::DatabaseError::DatabaseAlreadyOpen => {
            invalid!("another fuelrun is grading the same batch: {} is in use", path.display())
        }
        error => failed(path, error),
    })
}

pub(super) fn failed(path: &Path, error: impl Into<redb::Error>) -> crate::Error {
    invalid!("cannot use the index {}: {}; --fresh starts it again", path.display(), error.into())
}

pub(super) struct Index {
    path: PathBuf,
    database: Database,
    pending: HashMap<blake3::Hash, (bool, Vec<u8>)>,
    committed: Instant,
}

impl Index {
    pub fn open(path: &Path) -> Result<Self> {
        let database = create_database(path)?;
        let forget_faults = || -> Result<(), redb::Error> {
            let transaction = database.begin_write()?;
            transaction.delete_table(FAULTS)?;
            transaction.open_table(FAULTS)?;
            transaction.open_table(RESULTS)?;
            Ok(transaction.commit()?)
        };
        forget_faults().map_err(|error| failed(path, error))?;
        Ok(Self { path: path.into(), database, pending: HashMap::new(), committed: Instant::now() })
    }

    fn bytes(&self, key: &blake3::Hash) -> Result<Option<Vec<u8>>> {
        let stored = || -> Result<_, redb::Error> {
            let transaction = self.database.begin_read()?;
            let find = |table: Table| {
                Ok::<_, redb::Error>(
                    transaction.open_table(table)?.get(key.as_bytes())?.map(|found| found.value().to_vec()),
                )
            };
            find(RESULTS)?.map_or_else(|| find(FAULTS), |found| Ok(Some(found)))
        };
        self.pending
            .get(key)
            .map_or_else(|| stored().map_err(|error| failed(&self.path, error)), |(_, bytes)| Ok(Some(bytes.clone())))
    }

    pub fn contains(&self, key: &blake3::Hash) -> Result<bool> {
        Ok(self.bytes(key)?.is_some())
    }

    pub fn get(&self, key: &blake3::Hash) -> Result<Judgement> {
        serde_json::from_slice(&self.bytes(key)?.unwrap_or_default())
            .map_err(|error| failed(&self.path, std::io::Error::from(error)))
    }

    pub fn insert(&mut self, key: blake3::Hash, judgement: &Judgement) -> Result<()> {
        self.pending
            .insert(key, (judgement.may_not_recur(), serde_json::to_vec(judgement).expect("a result is plain data")));
        if self.committed.elapsed() >= COMMIT_INTERVAL { self.commit() } else { Ok(()) }
    }

    pub fn commit(&mut self) -> Result<()> {
        let write = || -> Result<(), redb::Error> {
            let transaction = self.database.begin_write()?;
            let (mut results, mut faults) = (transaction.open_table(RESULTS)?, transaction.open_table(FAULTS)?);
            for (key, (may_not_recur, bytes)) in &self.pending {
                (if *may_not_recur { &mut faults } else { &mut results }).insert(key.as_bytes(), &bytes[..])?;
            }
            drop((results, faults));
            Ok(transaction.commit()?)
        };
        write().map_err(|error| failed(&self.path, error))?;
        self.pending.clear();
        self.committed = Instant::now();
        Ok(())
    }
}
