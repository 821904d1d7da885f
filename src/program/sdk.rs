//! Hands the guest SDK to a program that mentions it.

use bytes::Bytes;

use super::language::{Language, Neighbours};
use super::sources::Sources;

pub(super) fn add(sources: &mut Sources, language: &Language) {
    let (mention, name, text) = match language.neighbours {
        Neighbours::None => return,
        Neighbours::Includes => ("fuelrun.h", ".include/sdk/fuelrun.h", include_str!("../../guest-sdk/fuelrun.h")),
        Neighbours::Imports => ("fuelrun", "site-packages/fuelrun.py", include_str!("../../guest-sdk/fuelrun.py")),
        Neighbours::Modules => ("fuelrun_sdk", "fuelrun_sdk.rs", include_str!("../../guest-sdk/fuelrun_sdk.rs")),
    };
    let mentions = |text: &Bytes| memchr::memmem::find(text, mention.as_bytes()).is_some();
    if sources.files.contains_key(name) || !sources.files.values().any(mentions) {
        return;
    }
    sources.files.insert(name.into(), Bytes::from_static(text.as_bytes()));
    if language.neighbours == Neighbours::Modules {
        // As a module it needs no build of its own. At the end, so that no line number changes.
        let main = sources.main().to_owned();
        let text = [&sources.files[&main][..], b"\n#[allow(dead_code)] mod fuelrun_sdk;\n"].concat();
        sources.files.insert(main, text.into());
    }
}
