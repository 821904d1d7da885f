//! An exact performance gate: fuel that is saved once and compared ever after.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Report;
use crate::{At, Result, check_version, invalid, malformed};

const VERSION: u32 = 1;

/// Fuel by solution and case.
#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    meter: String,
    solutions: BTreeMap<String, BTreeMap<String, u64>>,
}

/// One solution against the baseline.
#[derive(Debug, Serialize)]
pub struct Change {
    /// The solution.
    pub name: String,
    /// Its fuel over all cases, then.
    pub before: u64,
    /// And now.
    pub after: u64,
    /// Whether that is more than is allowed.
    pub regressed: bool,
}

impl Baseline {
    /// The figures of a report in which every solution passed in the sandbox.
    pub fn of(report: &Report) -> Result<Self> {
        let solutions = report.solutions.iter().map(|solution| {
            let fuel =
                solution.cases.iter().map(|case| Some((case.name.clone(), case.cost.fuel?))).collect::<Option<_>>();
            let fuel = fuel.filter(|_| !solution.verdict.is_failure());
            Ok((
                solution.name.clone(),
                fuel.ok_or_else(|| {
                    invalid!("a baseline holds only solutions that pass in the sandbox, and {} does not", solution.name)
                })?,
            ))
        });
        Ok(Self { version: VERSION, meter: report.meter.clone(), solutions: solutions.collect::<Result<_>>()? })
    }

    /// Reads a saved one.
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).at("read", path)?;
        let value: serde_json::Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| malformed(path, error))?;
        check_version(path, value["version"].as_i64(), VERSION)?;
        serde_json::from_value(value).map_err(|error| malformed(path, error))
    }

    /// Compares `now` with this one. `allowed` is the share by which a solution's fuel may grow.
    pub fn compare(&self, now: &Self, allowed: f64) -> Result<Vec<Change>> {
        if self.meter != now.meter {
            return Err(invalid!(
                "the baseline is from another meter ({}) than this one ({}); save it again with --save-baseline",
                self.meter,
                now.meter
            ));
        }
        let changes = now.solutions.iter().map(|(name, cases)| {
            let saved = self.solutions.get(name).filter(|saved| saved.keys().eq(cases.keys()));
            let saved = saved.ok_or_else(|| {
                invalid!("the baseline does not have {name} on these cases; save it again with --save-baseline")
            })?;
            let total =
                |cases: &BTreeMap<String, u64>| cases.values().fold(0, |total: u64, fuel| total.saturating_add(*fuel));
            let (before, after) = (total(saved), total(cases));
            Ok(Change {
                name: name.clone(),
                before,
                after,
                regressed: after.saturating_sub(before) as f64 > before as f64 * allowed,
            })
        });
        changes.collect()
    }
}
