//! Starts a problem folder from templates.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::suite::{list_files, open_folder};
use crate::{At, Result, invalid, output};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

fn built_in(name: &str) -> Option<BTreeMap<String, Vec<u8>>> {
    let (mut files, mut pending) = (BTreeMap::new(), vec![TEMPLATES.get_dir(name)?]);
    while let Some(folder) = pending.pop() {
        pending.extend(folder.dirs());
        files.extend(
            folder.files().map(|file| (file.path().to_string_lossy()[name.len() + 1..].into(), file.contents().into())),
        );
    }
    Some(files)
}

/// Writes a language's templates to `folder`, and lists each file with whether it is new. A file
/// in `own` replaces the built-in one of its name. No existing file is touched.
pub fn run(
    folder: &Path,
    language: &str,
    extension: &str,
    own: Option<&Path>,
    with_vscode: bool,
) -> Result<Vec<(String, bool)>> {
    let mut files = built_in(language).unwrap_or_default();
    if let Some(path) = own {
        let templates = open_folder(path)?;
        for name in list_files(&templates).at("read", path)? {
            files.insert(name.clone(), templates.read(&name).at("read", path.join(&name))?);
        }
    }
    if files.is_empty() {
        return Err(invalid!("there are no templates for {language}; name a folder of your own with --templates"));
    }
    let fill = |text: Vec<u8>| String::from_utf8_lossy(&text).replace("{extension}", extension).into_bytes();
    let mut shared = built_in("common").unwrap_or_default();
    if with_vscode {
        let editor = built_in("vscode").unwrap_or_default();
        shared.insert(".vscode/tasks.json".into(), editor["tasks.json"].clone());
    }
    shared.into_iter().for_each(|(name, text)| _ = files.entry(name).or_insert_with(|| fill(text)));
    let written = files.into_iter().map(|(name, text)| {
        let path = folder.join(&name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).at("create the folder of", &path)?;
        Ok((name, output::create_new(&[(path, &text)])?))
    });
    written.collect()
}
