//! Builds a program's main file as `main.EXT`, whatever the user calls it.
//!
//! A file's name ends up in the program, by `assert`, panics and tracebacks. Its length then moves
//! the data after it, and so changes fuel. With one name, the same source always costs the same.

use std::path::Path;

use crate::exec::sandbox::FileAlias;
use crate::program::{Language, Sources};

/// The sources with their main file renamed, unless the program could depend on its name.
pub(super) fn with_standard_name(language: &Language, sources: &Sources) -> Option<(Sources, FileAlias)> {
    // Among several units, names decide the order of initialisation.
    let [own_name] = &sources.units[..] else { return None };
    let standard_name = language.main_file_name();
    let is_taken = sources.files.keys().any(|name| *name == standard_name || name.starts_with("main/"));
    if is_taken || own_name.contains('/') || sources.files.values().any(|text| refers_to(text, own_name)) {
        return None;
    }
    let mut files = sources.files.clone();
    let text = files.remove(own_name)?;
    files.insert(standard_name.clone(), text);
    let renamed = Sources { units: vec![standard_name.clone()], files };
    Some((renamed, FileAlias { built_as: standard_name, shown_as: own_name.clone() }))
}

/// Whether a source may include or import the file with this name.
fn refers_to(text: &[u8], file_name: &str) -> bool {
    let text = String::from_utf8_lossy(text);
    if ['"', '\'', '>'].iter().any(|quote| text.contains(&format!("{file_name}{quote}"))) {
        return true;
    }
    let module = Path::new(file_name).file_stem().unwrap_or_default();
    let imports = text.split(['\n', ';']).filter(|statement| statement.contains("import"));
    let mut words = imports.flat_map(|import| import.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_'));
    words.any(|word| word == module)
}
