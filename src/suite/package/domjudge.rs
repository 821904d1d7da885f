//! What DOMjudge adds to an ICPC package: two more files in which to state the time limit.

use std::path::Path;
use std::time::Duration;

use cap_std::fs::Dir;
use serde_norway::Value;

use crate::{At, Result, malformed};

const DOMJUDGE_INI: &str = "domjudge-problem.ini";
const DOMJUDGE_LIMIT: &str = ".timelimit";

/// A time limit, and the file that states it.
pub(super) struct Stated {
    pub file: &'static str,
    pub limit: Duration,
}

/// Whether a folder is a package by DOMjudge's files alone, which needs no `problem.yaml`.
pub(super) fn is_at(path: &Path) -> bool {
    [DOMJUDGE_INI, DOMJUDGE_LIMIT].iter().any(|name| path.join(name).is_file())
        && ["data/sample", "data/secret"].iter().any(|name| path.join(name).is_dir())
}

/// A small text file of the package, which is empty if it is missing.
fn read_text(folder: &Dir, path: &Path, name: &str) -> Result<String> {
    if !folder.is_file(name) {
        return Ok(String::new());
    }
    let bytes = folder.read(name).at("read", path.join(name))?;
    if crate::program::is_utf16(&bytes) {
        return Err(malformed(path.join(name), "it is saved as UTF-16; save it as UTF-8"));
    }
    // Only ASCII values are used, so a problem's name in another encoding does no harm.
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

/// The last value of `key` in an INI file, without its quotes or a comment after it.
fn ini_value<'a>(ini: &'a str, key: &str) -> Option<&'a str> {
    let mut entries = ini.split(['\n', '\r']).filter_map(|line| line.split_once('='));
    let (_, value) = entries.rfind(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
    let value = value.split([';', '#']).next()?.trim().trim_matches(['"', '\'']).trim();
    if value.is_empty() { None } else { Some(value) }
}

/// Each limit that the folder states, in DOMjudge's order of precedence. `problem` is its `problem.yaml`.
pub(super) fn time_limits(folder: &Dir, path: &Path, problem: &Value) -> Result<Vec<Stated>> {
    let mut limits = Vec::new();
    let mut add = |file: &'static str, what: &str, seconds: Option<f64>| match seconds {
        Some(seconds) if (0.001..1e6).contains(&seconds) => {
            limits.push(Stated { file, limit: Duration::from_secs_f64(seconds) });
            Ok(())
        }
        _ => Err(malformed(
            path.join(file),
            format!("{what} must be a plain number of seconds, from 0.001 to a million"),
        )),
    };
    let in_yaml = &problem["limits"]["time_limit"];
    if !in_yaml.is_null() {
        add("problem.yaml", "`time_limit`", in_yaml.as_f64())?;
    }
    if let Some(value) = ini_value(&read_text(folder, path, DOMJUDGE_INI)?, "timelimit") {
        add(DOMJUDGE_INI, "`timelimit`", value.parse().ok())?;
    }
    if folder.is_file(DOMJUDGE_LIMIT) {
        add(DOMJUDGE_LIMIT, "it", read_text(folder, path, DOMJUDGE_LIMIT)?.trim().parse().ok())?;
    }
    Ok(limits)
}

/// What DOMjudge's files say and fuelrun does not obey.
pub(super) fn unsupported(folder: &Dir, path: &Path, limits: &[Stated]) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    if let [obeyed, others @ ..] = limits {
        for other in others.iter().filter(|other| other.limit != obeyed.limit) {
            let (ignored, used) = (other.limit.as_secs_f64(), obeyed.limit.as_secs_f64());
            parts.push(format!("{}: a time limit of {ignored} s, since {} states {used} s", other.file, obeyed.file));
        }
    }
    let ini = read_text(folder, path, DOMJUDGE_INI)?;
    for key in ["special_run", "special_compare"] {
        if let Some(program) = ini_value(&ini, key) {
            parts.push(format!("{DOMJUDGE_INI}: `{key}`, since {program} is a program on a DOMjudge server"));
        }
    }
    Ok(parts)
}
