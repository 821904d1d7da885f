//! `digests.toml`: answers that are kept only as digests.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use cap_std::fs::Dir;

use super::Suite;
use crate::judge::compare::AnswerDigest;
use crate::output::Output;
use crate::{At, Result, malformed};

/// Its name in the tests folder.
pub const FILE_NAME: &str = "digests.toml";
const VERSION: u32 = 1;

/// Digests by case name.
pub type Digests = BTreeMap<String, AnswerDigest>;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    cases: Digests,
}

pub(super) fn read(folder: &Dir, shown: &Path) -> Result<Digests> {
    let path = shown.join(FILE_NAME);
    let text = match folder.read_to_string(FILE_NAME) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Digests::new()),
        text => text.at("read", &path)?,
    };
    let table: toml::Table = toml::from_str(&text).map_err(|error| malformed(&path, error))?;
    crate::check_version(&path, table.get("version").and_then(toml::Value::as_integer), VERSION)?;
    Ok(table.try_into::<Manifest>().map_err(|error| malformed(&path, error))?.cases)
}

impl Suite {
    /// Fails if [`Suite::record`] could not write the manifest.
    pub fn check_recordable(&self) -> Result<()> {
        Output::open_for_update(&self.path.join(FILE_NAME)).map(drop)
    }

    /// Adds digests to the manifest. Those of other cases stay, even if another process is adding them now.
    pub fn record(&self, new: Digests) -> Result<()> {
        let mut manifest = Output::open_for_update(&self.path.join(FILE_NAME))?;
        let mut digests = read(&self.folder, &self.path)?;
        digests.extend(new);
        let mut text =
            format!("# blake3 digests of answers, written by `fuelrun hash`.\nversion = {VERSION}\n\n[cases]\n");
        for (name, digest) in digests {
            let value = serde::Serialize::serialize(&digest, toml::ser::ValueSerializer::new(&mut String::new()))
                .map(|value| value.to_string());
            let _ = writeln!(text, "{} = {}", serde_json::Value::from(name), value.expect("a digest is plain data"));
        }
        manifest.append(text)?;
        manifest.commit()
    }
}
