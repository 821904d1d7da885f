//! All that is needed to build a program again, on this machine or another. It holds no native code.

use std::io::Read;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Builder, Language, Program, Sources};
use crate::{At, Result, invalid};

/// The most bytes that are read of a submitted module.
const LARGEST_MODULE_FILE: u64 = 64 << 20;

/// A program before it is built.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Blueprint {
    /// Source code.
    Source {
        /// Its language's name.
        language: String,
        /// The flags that configuration added.
        flags: Vec<String>,
        /// Its files, complete.
        sources: Sources,
    },
    /// A ready-made WASI module.
    Module(Bytes),
}

impl Blueprint {
    /// Sources in a language as it is configured here.
    pub fn new(language: &Language, sources: Sources) -> Self {
        Self::Source { language: language.name.clone(), flags: language.added_flags.clone(), sources }
    }

    /// Reads a ready-made module from the file called `name`, unless that is too large.
    pub fn read_module(name: &str, file: impl Read) -> Result<Self> {
        let mut wasm = Vec::new();
        file.take(LARGEST_MODULE_FILE + 1).read_to_end(&mut wasm).at("read", name)?;
        if wasm.len() as u64 > LARGEST_MODULE_FILE {
            return Err(invalid!("the module is too large: the limit is {} MiB", LARGEST_MODULE_FILE >> 20));
        }
        Ok(Self::Module(wasm.into()))
    }

    /// The text of its main file, or nothing for a module.
    pub fn main_text(&self) -> &[u8] {
        match self {
            Self::Source { sources, .. } => &sources.files[sources.main()],
            Self::Module(_) => &[],
        }
    }
}

impl Builder {
    /// A blueprint may come from a queue, so its flags and paths are a stranger's.
    fn language_for(&self, name: &str, flags: &[String], sources: &Sources) -> Result<Language> {
        let mut language = self.languages.named(name)?.clone();
        language.add_flags(flags.strip_prefix(&language.added_flags[..]).unwrap_or(flags), false)?;
        if sources.is_well_formed() { Ok(language) } else { Err(invalid!("the program's list of files is malformed")) }
    }

    /// The identity that the built program will have, and its unpinned toolchain.
    pub fn identify(&self, blueprint: &Blueprint) -> Result<(blake3::Hash, Option<String>)> {
        match blueprint {
            Blueprint::Module(wasm) => Ok((blake3::hash(wasm), None)),
            Blueprint::Source { language, flags, sources } => {
                let language = self.language_for(language, flags, sources)?;
                Ok((self.identity(&language, sources)?, self.unpinned_toolchain(&language)?))
            }
        }
    }

    /// Builds it.
    pub fn follow(&self, name: String, blueprint: &Blueprint) -> Result<Program> {
        match blueprint {
            Blueprint::Module(wasm) => self.load_module(name, wasm.clone()),
            Blueprint::Source { language, flags, sources } => {
                self.build(name, &self.language_for(language, flags, sources)?, sources)
            }
        }
    }
}
