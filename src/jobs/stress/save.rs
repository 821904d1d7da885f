//! Keeps a generated input as a test.

use std::path::Path;

use crate::suite::ANSWERS;
use crate::{At, Result, output};

/// Writes the input and any answer under the first of `names` that is free in `folder`, and returns
/// it. If either cannot be written whole, neither is left.
pub fn save(folder: &Path, names: impl Iterator<Item = String>, input: &[u8], answer: Option<&[u8]>) -> Result<String> {
    std::fs::create_dir_all(folder).at("create", folder)?;
    for name in names {
        let path = |extension: &str| folder.join(format!("{name}.{extension}"));
        if ANSWERS.iter().any(|extension| path(extension).exists()) {
            continue;
        }
        // The input comes last, since it is what makes the files a case.
        let mut files = Vec::from_iter(answer.map(|answer| (path("ans"), answer)));
        files.push((path("in"), input));
        if output::create_new(&files)? {
            return Ok(name);
        }
    }
    unreachable!("the names never end")
}
