//! Counts different inputs in fixed memory, by how small their smallest digests are.

use std::collections::BTreeSet;

/// The count is exact up to here, and within a few percent beyond.
const KEPT: usize = 4096;

#[derive(Default)]
pub struct Distinct(BTreeSet<u64>);

impl Distinct {
    pub fn insert(&mut self, digest: blake3::Hash) {
        if self.0.insert(u64::from_le_bytes(digest.as_bytes().as_chunks().0[0])) && self.0.len() > KEPT {
            self.0.pop_last();
        }
    }

    pub fn estimate(&self) -> u64 {
        match self.0.last() {
            Some(largest) if self.0.len() == KEPT => ((KEPT - 1) as f64 * u64::MAX as f64 / *largest as f64) as u64,
            _ => self.0.len() as u64,
        }
    }
}
