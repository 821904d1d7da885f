//! The table of languages, and what a user's configuration adds to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Result, invalid};

pub(super) const BUILT_IN: &str = include_str!("languages.toml");

/// One entry of `languages.toml`, which describes the fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    /// Its key in the table.
    #[serde(skip)]
    pub name: String,
    /// The extensions of its files.
    pub extensions: Vec<String>,
    pub(super) flags: Vec<String>,
    define: Option<String>,
    safe_flags: Option<String>,
    pub(super) neighbours: Neighbours,
    pub(super) sandbox: Option<InSandbox>,
    pub(super) stem: Option<String>,
    pub(super) compile: Vec<String>,
    pub(super) run: Vec<String>,
    pub(super) include: Vec<PathBuf>,
    pub(super) packages: Vec<String>,
    /// Python packages that programs get if the machine has them.
    #[serde(skip)]
    pub packages_if_installed: Vec<String>,
    /// The end of `flags` that configuration added.
    #[serde(skip)]
    pub(super) added_flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Neighbours {
    #[default]
    None,
    Includes,
    Imports,
    Modules,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct InSandbox {
    pub toolchain: Toolchain,
    pub rate: u64,
    #[serde(default)]
    pub flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Toolchain {
    C,
    Cpp,
    Python,
    Rust,
    Go,
}

/// A `[language.NAME]` section of a configuration file.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Customisation {
    /// More extensions.
    pub extensions: Vec<String>,
    /// More compiler flags.
    pub flags: Vec<String>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Folders to search for headers or modules.
    pub include: Vec<PathBuf>,
    /// Pure-Python packages, by installed name or by path.
    pub packages: Vec<String>,
    /// Replaces the native compile command.
    pub compile: Option<Vec<String>>,
    /// Replaces the native run command.
    pub run: Option<Vec<String>>,
}

/// All known languages.
#[derive(Clone, Debug)]
pub struct Languages(BTreeMap<String, Language>);

impl Default for Languages {
    fn default() -> Self {
        let mut table: BTreeMap<String, Language> = toml::from_str(BUILT_IN).expect("the built-in table is valid");
        table.iter_mut().for_each(|(name, language)| language.name.clone_from(name));
        Self(table)
    }
}

impl Languages {
    /// Applies one section. Unless `trusted`, it may add only flags that cannot load or run a host
    /// program. Its commands never run without `--native` in any case.
    pub fn customise(&mut self, name: &str, wanted: &Customisation, trusted: bool) -> Result<()> {
        if !self.0.contains_key(name) && (wanted.extensions.is_empty() || wanted.run.is_none()) {
            return Err(invalid!(
                "`{name}` is not a built-in language ({}), so it needs `extensions` and `run`",
                self.names()
            ));
        }
        self.0.values_mut().for_each(|other| other.extensions.retain(|taken| !wanted.extensions.contains(taken)));
        let language =
            self.0.entry(name.into()).or_insert_with(|| Language { name: name.into(), ..Language::default() });
        let mut flags = Vec::new();
        for define in &wanted.defines {
            let prefix = language.define.as_ref().ok_or_else(|| invalid!("{name} has no defines; use `flags`"))?;
            flags.push(format!("{prefix}{define}"));
        }
        language.add_flags(&[&flags[..], &wanted.flags].concat(), trusted)?;
        language.extensions.extend_from_slice(&wanted.extensions);
        language.include.extend_from_slice(&wanted.include);
        language.packages.extend_from_slice(&wanted.packages);
        // `--cross-check` builds natively without trusting the folder.
        if !trusted && language.has_sandbox() {
            return Ok(());
        }
        if let Some(compile) = &wanted.compile {
            language.compile.clone_from(compile);
        }
        if let Some(run) = &wanted.run {
            if run.is_empty() {
                return Err(invalid!("`run` of {name} is empty"));
            }
            language.run.clone_from(run);
        }
        Ok(())
    }

    /// The language of that name, or with that extension.
    pub fn named(&self, name: &str) -> Result<&Language> {
        let plain = name.trim().to_lowercase();
        let found = self
            .0
            .get(name)
            .or_else(|| self.0.get(plain.trim_end_matches('3')))
            .or_else(|| self.with_extension(&plain));
        found.ok_or_else(|| invalid!("unknown language `{name}`; use one of {}", self.names()))
    }

    /// The language that a file's extension stands for.
    pub fn of_file(&self, path: &Path) -> Option<&Language> {
        let extension = path.extension()?.to_str()?;
        self.with_extension(extension).or_else(|| self.with_extension(&extension.to_lowercase()))
    }

    fn with_extension(&self, extension: &str) -> Option<&Language> {
        self.0.values().find(|language| language.extensions.iter().any(|known| known == extension))
    }

    fn names(&self) -> String {
        itertools::join(self.0.keys(), ", ")
    }
}

impl Language {
    /// The name that a program's only file is built under, such as `main.cpp`.
    pub fn main_file_name(&self) -> String {
        format!("main.{}", self.extensions.first().map_or("txt", String::as_str))
    }

    pub(super) fn add_flags(&mut self, flags: &[String], trusted: bool) -> Result<()> {
        if !trusted && self.sandbox.is_some() && !flags.is_empty() {
            let safe = super::sources::pattern(&format!(r"\A(?:{})\z", self.safe_flags.as_deref().unwrap_or_default()));
            if let Some(flag) = flags.iter().find(|flag| !safe.is_match(flag.as_bytes())) {
                return Err(invalid!(
                    "`{flag}` is not among the {} flags known to be harmless; it needs --native, or a place in your own configuration",
                    self.name
                ));
            }
        }
        // rustc refuses a second edition, where other compilers take the last of a flag.
        if flags.iter().any(|flag| flag.starts_with("--edition")) {
            self.flags.retain(|flag| !flag.starts_with("--edition"));
        }
        self.flags.extend_from_slice(flags);
        self.added_flags.extend_from_slice(flags);
        Ok(())
    }

    /// Whether its native build is one executable file.
    pub fn builds_executable(&self) -> bool {
        self.run == ["{output}"]
    }

    /// Whether it can run without `--native`.
    pub fn has_sandbox(&self) -> bool {
        self.sandbox.is_some()
    }
}
