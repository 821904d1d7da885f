//! Keeps a generated input as a test.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::suite::open_folder;
use crate::{At, Result};

/// Writes the input and any answer under the first of `names` that is free in `folder`, and returns it.
pub fn save(folder: &Path, names: impl Iterator<Item = String>, input: &[u8], answer: Option<&[u8]>) -> Result<String> {
    std::fs::create_dir_all(folder).at("create", folder)?;
    let tests = open_folder(folder)?;
    let write = |name: String, bytes| {
        tests.open_with(name, cap_std::fs::OpenOptions::new().write(true).create_new(true))?.write_all(bytes)
    };
    for name in
        names.filter(|name| !crate::suite::ANSWERS.iter().any(|extension| tests.exists(format!("{name}.{extension}"))))
    {
        match write(format!("{name}.in"), input) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            written => {
                written
                    .and_then(|()| answer.map_or(Ok(()), |answer| write(format!("{name}.ans"), answer)))
                    .at("write in", folder)?;
                return Ok(name);
            }
        }
    }
    unreachable!("the names never end")
}
