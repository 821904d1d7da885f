//! A program's own files, found by following what it includes or imports. Only these are staged,
//! so neither a compiler nor a guest ever sees test data.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use bytes::Bytes;
use regex::bytes::Regex;

use super::language::{Language, Neighbours};
use crate::{At, Result, invalid};

/// The most bytes that one program's files may hold.
pub const MOST_SOURCE: usize = 16 << 20;
/// How far above its own folder a program's includes may reach.
pub(super) const MOST_PARENTS: usize = 6;
/// What may be included. Test data has none of these extensions.
/// The extensions of C and C++ headers.
pub const HEADERS: &[&str] =
    &["h", "hh", "hpp", "hxx", "h++", "inc", "inl", "ipp", "tcc", "tpp", "c", "cc", "cpp", "cxx"];

/// Source files, by their paths relative to the folder that the program is built in.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Sources {
    /// The files to compile, the main one first.
    pub units: Vec<String>,
    /// Those and all that they pull in.
    pub files: BTreeMap<String, Bytes>,
}

/// Reads a source file, or just enough of it to tell that it is too large.
pub fn read_source(file: impl Read) -> std::io::Result<Bytes> {
    let mut bytes = Vec::new();
    file.take(MOST_SOURCE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

/// Opens a file, unless it is a link that gives a source's name to another kind of file, such as an answer.
pub(super) fn open_source(path: &Path) -> std::io::Result<File> {
    match path.canonicalize()? {
        target if target.is_file() && target.extension() == path.extension() => File::open(target),
        _ => Err(std::io::Error::other("it is not a source file")),
    }
}

/// Whether a file of a program's folder can be part of a program in `language`.
pub fn belongs_to(language: &Language, path: &Path) -> bool {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    language.extensions.iter().any(|own| own == extension || *own == extension.to_lowercase())
        || (language.neighbours == Neighbours::Includes && HEADERS.contains(&extension))
}

/// Whether a file starts as Windows saves "Unicode" text.
pub fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Whether a file's name marks it as a program's main file.
pub fn is_called_main(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__")
}

/// Where headers from elsewhere are staged, in a subfolder for each place.
const INCLUDES: &str = ".include";

impl Sources {
    /// A program of one file.
    pub fn single(name: impl Into<String>, text: impl Into<Bytes>) -> Self {
        let name = name.into();
        Self { units: vec![name.clone()], files: [(name, text.into())].into() }
    }

    /// A program of the files in a folder. The main file is the only one, or is called `main`, or
    /// is the only one that no other uses.
    pub fn of_folder(language: &Language, files: BTreeMap<String, Bytes>) -> Result<Self> {
        static STARTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^/#*\n]*(\bmain\s*\(|__main__)"));
        let is_unit = |name: &&String| {
            language
                .extensions
                .iter()
                .any(|own| name.rsplit('.').next().is_some_and(|found| found == own || found.to_lowercase() == *own))
        };
        let units: Vec<_> = files.keys().filter(is_unit).collect();
        static USES: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"\b(?:import|from|mod)\s+([\w.]+)|"([^"\n]+)\.c[\w+]*""#));
        let mut users: HashMap<String, Vec<&String>> = HashMap::new();
        for (name, text) in &files {
            for part in
                matches(&USES, text).flat_map(|used| used.split(['.', '/']).map(String::from).collect::<Vec<_>>())
            {
                users.entry(part).or_default().push(name);
            }
        }
        let called_main = |name: &&String| is_called_main(name.as_ref());
        let is_top = |name: &&String| {
            let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
            users.get(&*stem).is_none_or(|users| users.iter().all(|user| user == name))
        };
        let starts = |name: &&String| is_top(name) && STARTS.is_match(&files[*name]);
        let tests: [&dyn Fn(&&String) -> bool; 4] = [&|_| true, &called_main, &starts, &is_top];
        let main =
            tests.iter().find_map(|test| itertools::Itertools::exactly_one(units.iter().copied().filter(test)).ok());
        let main = main.ok_or_else(|| {
            invalid!("cannot tell which of {} is the main file; call it main", itertools::join(&units, ", "))
        })?;
        // A file that another one includes, or that is a program of its own, is not linked in.
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([^"/\n]+\.\w[\w+]*)""#));
        let included: HashSet<_> = files.values().flat_map(|text| matches(&QUOTED, text)).collect();
        let is_linked = |name: &&String| {
            !STARTS.is_match(&files[*name]) && !included.contains(name.rsplit('/').next().unwrap_or(name))
        };
        let others = units.iter().copied().filter(|name| *name != main).filter(is_linked);
        Ok(Self { units: [main].into_iter().chain(others).cloned().collect(), files })
    }

    pub(super) fn main(&self) -> &str {
        &self.units[0]
    }

    /// Whether every unit is there, and every file stays inside the stage.
    pub(super) fn is_well_formed(&self) -> bool {
        let has_units = !self.units.is_empty() && self.units.iter().all(|unit| self.files.contains_key(unit));
        has_units && self.files.keys().all(|name| join("", name).as_ref() == Some(name))
    }

    /// The compiler flags that find the staged headers.
    pub(super) fn include_flags(&self) -> Vec<String> {
        let places = self.files.keys().filter_map(|name| name.strip_prefix(INCLUDES)?.split('/').nth(1));
        let flags = itertools::Itertools::dedup(places).map(|place| format!("-I{INCLUDES}/{place}"));
        flags.chain(["-idirafter.".into()]).collect()
    }

    pub(super) fn size(&self) -> usize {
        self.files.values().map(Bytes::len).sum()
    }

    /// Adds everything that these files pull in: from the folder `beside` if there is one, from the
    /// language's include folders and packages, and from the guest SDK.
    pub fn complete(mut self, language: &Language, beside: Option<&Path>) -> Result<Self> {
        let mut pending: Vec<_> =
            self.files.keys().map(|name| (name.clone(), beside.map(|folder| folder.join(name)))).collect();
        let mut size = self.size();
        // A named package is always there, since no scan finds every way to import one.
        let mut packages =
            if language.neighbours == Neighbours::Imports { named_packages(language)? } else { Vec::new() };
        while let Some((name, origin)) = pending.pop().filter(|_| size <= MOST_SOURCE) {
            let file = Scanned { name: &name, text: &self.files[&name], origin: origin.as_deref() };
            let candidates = match language.neighbours {
                Neighbours::None => Vec::new(),
                Neighbours::Includes => file.includes(language),
                Neighbours::Imports => file.imports(language, beside),
                Neighbours::Modules => file.modules(),
            };
            for (name, origin) in candidates.into_iter().chain(packages.drain(..)) {
                if !self.files.contains_key(&name)
                    && size <= MOST_SOURCE
                    && let Ok(text) = open_source(&origin).and_then(read_source)
                {
                    size += text.len();
                    self.files.insert(name.clone(), text);
                    pending.push((name, Some(origin)));
                }
            }
        }
        super::sdk::add(&mut self, language);
        Ok(self)
    }

    /// Adds every file to `key`.
    pub fn identify(&self, key: &mut blake3::Hasher) {
        key.update(format!("{:?}", self.units).as_bytes());
        for (name, text) in &self.files {
            key.update(format!("{name:?} {}\n", text.len()).as_bytes()).update(text);
        }
    }
}

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?m-u){text}")).expect("the pattern is valid")
}

/// The text of each match's first group that took part.
fn matches<'a>(pattern: &'a Regex, text: &'a [u8]) -> impl Iterator<Item = &'a str> {
    pattern
        .captures_iter(text)
        .filter_map(|found| std::str::from_utf8(found.iter().skip(1).flatten().next()?.as_bytes()).ok())
}

/// Joins by text alone. `None` if that is absolute or reaches too far up.
fn join(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')).filter(|part| !["", "."].contains(part)) {
        match (part, parts.last()) {
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    (!path.starts_with('/') && parts.get(MOST_PARENTS) != Some(&"..")).then(|| parts.join("/"))
}

/// A file to stage under a name, if it exists.
type Candidate = (String, PathBuf);

struct Scanned<'a> {
    name: &'a str,
    text: &'a [u8],
    /// Where it came from, if the files beside it may be used.
    origin: Option<&'a Path>,
}

impl Scanned<'_> {
    fn sibling(&self, path: &str) -> Option<Candidate> {
        Some((join(self.name.rsplit_once('/').unwrap_or_default().0, path)?, self.origin?.parent()?.join(path)))
    }

    fn includes(&self, language: &Language) -> Vec<Candidate> {
        // A macro may hold a header's name. Conditions are ignored: a file too many does no harm.
        static INCLUDE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"#[ \t]*(?:include|define[ \t]+\w+)[ \t]*["<]([^">\r\n]+)"#));
        let mut candidates = Vec::new();
        for path in matches(&INCLUDE, self.text) {
            let is_header = belongs_to(language, path.as_ref());
            // AtCoder's library has headers with no extension.
            if !(is_header || (path.starts_with("atcoder/") && !path.contains('.'))) {
                continue;
            }
            candidates.extend(self.sibling(path));
            for (index, folder) in language.include.iter().enumerate().filter(|_| !path.contains("..")) {
                candidates.extend(join(&format!("{INCLUDES}/{index:03}"), path).map(|name| (name, folder.join(path))));
            }
        }
        candidates
    }

    fn imports(&self, language: &Language, beside: Option<&Path>) -> Vec<Candidate> {
        // No word need start at `import`, since it may follow `\n` in a string that is given to `exec`.
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+)|(?:import_module|__import__)\(\s*['"](\w+)"#,
            )
        });
        let mut candidates = Vec::new();
        if beside.is_none() && language.include.is_empty() && language.packages_if_installed.is_empty() {
            return candidates;
        }
        for clause in matches(&IMPORT, self.text).flat_map(|list| list.split(',')) {
            let Some(module) = clause.trim().split(['.', ' ', '\t']).next().filter(|module| !module.is_empty()) else {
                continue;
            };
            let mut roots: Vec<_> = beside.map(|folder| ("", folder.to_owned())).into_iter().collect();
            let own_folder = &self.name[..self.name.rfind('/').map_or(0, |slash| slash + 1)];
            roots.extend(
                self.origin
                    .and_then(Path::parent)
                    .filter(|_| !own_folder.is_empty())
                    .map(|folder| (own_folder, folder.into())),
            );
            roots.extend(language.include.iter().map(|folder| ("site-packages/", folder.clone())));
            let is_wanted = |package: &&String| Path::new(package).file_stem() == Some(module.as_ref());
            let installed =
                language.packages_if_installed.iter().filter(is_wanted).flat_map(|package| folder_holding(package));
            roots.extend(installed.map(|folder| ("site-packages/", folder)));
            for (prefix, root) in roots {
                candidates.extend(module_files(&root, module, prefix));
            }
        }
        candidates
    }

    fn modules(&self) -> Vec<Candidate> {
        static MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bmod\s+(\w+)\s*;|"([\w./-]+)\.rs""#));
        let stem = Path::new(self.name).file_stem().unwrap_or_default().to_string_lossy();
        let paths = matches(&MODULE, self.text)
            .flat_map(|name| [format!("{name}.rs"), format!("{name}/mod.rs"), format!("{stem}/{name}.rs")]);
        paths.filter_map(|path| self.sibling(&path)).collect()
    }
}

/// The files that the Python module or package `module` may have in `root`, to be staged under `prefix`.
fn module_files(root: &Path, module: &str, prefix: &str) -> Vec<Candidate> {
    let mut files = vec![(format!("{prefix}{module}.py"), root.join(format!("{module}.py")))];
    for entry in walkdir::WalkDir::new(root.join(module)).into_iter().flatten() {
        let name = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
        if let Some(name) = name.filter(|name| name.ends_with(".py")) {
            files.push((format!("{prefix}{name}"), entry.path().into()));
        }
    }
    files
}

/// The files of the packages that the user has named.
fn named_packages(language: &Language) -> Result<Vec<Candidate>> {
    let mut files = Vec::new();
    for package in &language.packages {
        let module = Path::new(package).file_stem().unwrap_or_default().to_string_lossy();
        files.extend(module_files(&folder_holding(package)?, &module, "site-packages/"));
    }
    Ok(files)
}

/// The folder that a package lies in: by its path, or where the machine's Python has it.
fn folder_holding(package: &str) -> Result<PathBuf> {
    static FOUND: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    // `find_spec` of a top-level name runs none of the package's code.
    const FIND: &str = "import importlib.util as u, sys; s = u.find_spec(sys.argv[1]); print((s.submodule_search_locations or [s.origin])[0], end='')";
    let mut found = FOUND.lock().unwrap();
    if !found.contains_key(package) {
        let path = if package.contains(['/', '.']) {
            std::fs::canonicalize(package).at("find the package", package)?
        } else {
            let output = Command::new("python3").args(["-c", FIND, package]).current_dir("/").output();
            let output = output.ok().filter(|output| output.status.success());
            let output = output.ok_or_else(|| {
                invalid!(
                    "the package {package} is not installed; run `python3 -m pip install {package}`, or give its path"
                )
            })?;
            String::from_utf8_lossy(&output.stdout).as_ref().into()
        };
        found.insert(package.into(), path.parent().unwrap_or(&path).into());
    }
    Ok(found[package].clone())
}
