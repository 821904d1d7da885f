//! Makes sure that a program is at fault before its rejection becomes a verdict.

use std::time::SystemTime;

use super::{Built, Failure, OUT_OF_TIME, shortage};
use crate::program::runtime::Runtime;
use crate::program::{Builder, Check, Language, Languages, Sources};
use crate::{Error, Result, platform};

/// Whether another try, or another machine, might not give this compile error.
pub fn may_not_recur(message: &str) -> bool {
    message.starts_with(OUT_OF_TIME) || shortage::is_named_in(message)
}

/// A compiler of the machine's own, which has no digest to be checked against.
pub(super) struct MachineCompiler {
    /// The built-in language that it compiles.
    pub language: &'static str,
    /// The name and the text of a program that it accepts when it is in working order.
    pub empty_program: (&'static str, &'static str),
    pub build: fn(&Builder, &Language, &Sources) -> Built<Vec<u8>>,
}

impl MachineCompiler {
    /// Builds a program. A rejection that names none of its files counts only if the empty program builds.
    pub fn build_checked(&self, builder: &Builder, language: &Language, sources: &Sources) -> Built<Vec<u8>> {
        let built = (self.build)(builder, language, sources);
        if let Err(Failure::Rejected(message)) = &built
            && !message.starts_with(OUT_OF_TIME)
            && !sources.files.keys().any(|name| message.contains(name))
        {
            self.require_working_order(builder)?;
        }
        built
    }

    fn require_working_order(&self, builder: &Builder) -> Result<()> {
        let (name, text) = self.empty_program;
        match (self.build)(builder, Languages::default().named(self.language)?, &Sources::single(name, text)) {
            Ok(_) => Ok(()),
            Err(Failure::Error(error)) => Err(error),
            Err(Failure::Rejected(message)) => Err(Error::Toolchain(format!(
                "the {} compiler fails even on an empty program, so install it again: {}",
                self.language,
                message.trim_end()
            ))),
        }
    }
}

impl Builder {
    /// Runs `build`, and runs it again if its rejection may have come from a passing shortage or
    /// from damage to `runtimes`. Each run repairs the runtimes that it finds damaged.
    pub(super) fn confirmed<T>(&self, runtimes: &[Runtime], build: impl Fn() -> Built<T>) -> Built<T> {
        let started = SystemTime::now();
        let built = build();
        let Err(Failure::Rejected(message)) = &built else { return built };
        if !runtimes.iter().all(|runtime| self.has_been_sound(*runtime, started)) {
            // The loaded interpreter may have come from a damaged runtime.
            self.tools.python.lock().unwrap().take();
            return build();
        }
        if shortage::is_named_in(message) { build() } else { built }
    }

    /// Whether a runtime is sound, and is the same one that was there at `since`. The first time
    /// that a builder asks, the runtime is read in full.
    fn has_been_sound(&self, runtime: Runtime, since: SystemTime) -> bool {
        let mut fully_checked = self.tools.fully_checked.lock().unwrap();
        let check = if fully_checked.contains(&runtime) { Check::Quick } else { Check::Full };
        if check == Check::Full {
            fully_checked.push(runtime);
        }
        let is_the_same = self.installed(runtime).is_some_and(|folder| !platform::has_changed_since(&folder, since));
        self.is_sound(runtime, check) && is_the_same
    }
}
