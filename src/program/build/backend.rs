//! From LLVM's IR to a linked module, by clang's code generator and lld.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use super::clang::FLAGS;
use super::compiler::{LINK_FLAGS, Stage, TARGET_FLAGS};
use super::ir::Padding;
use super::{Built, Failure};
use crate::At;
use crate::exec::sandbox::rewrite;

/// One program's objects, as they are made.
pub(super) struct Backend<'a> {
    zig: &'a Path,
    objects: Vec<OsString>,
    padding: Padding,
}

impl<'a> Backend<'a> {
    /// `zig` is the folder of the compiler.
    pub fn new(zig: &'a Path) -> Self {
        Self { zig, objects: Vec::new(), padding: Padding::default() }
    }

    /// Compiles IR that has been optimised already. `name` is the source file's, for the linker's messages.
    pub fn compile(&mut self, stage: &Stage, name: &str, ir: &str) -> Built<()> {
        // Each object has a folder of its own, since files in different folders may have the same name.
        let folder = stage.output(&format!("unit{}", self.objects.len()));
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let (source, object) = (folder.join("edited.ll"), folder.join(format!("{file_name}.o")));
        let ir =
            self.padding.replace_zeros(ir).map_err(|reason| Failure::Rejected(format!("{name}: error: {reason}\n")))?;
        std::fs::create_dir(&folder).and_then(|()| std::fs::write(&source, &ir)).at("write", &source)?;

        let mut command = stage.command(self.zig.join("zig"));
        command.arg("clang").args(TARGET_FLAGS.split_whitespace()).args(FLAGS.split_whitespace());
        command.args(["-O2", "-Xclang", "-disable-llvm-passes", "-c"]).arg(source).arg("-o").arg(&object);
        stage.run(command)?;
        self.objects.push(object.into());
        Ok(())
    }

    /// Links the objects. A function that is called with another signature than its own gets an
    /// adapter, and so does each of `loosely_typed` that is called so through a pointer.
    pub fn link(&self, stage: &Stage, libraries: &[OsString], loosely_typed: &HashSet<String>) -> Built<Vec<u8>> {
        let link = |flags: &[&str]| {
            let mut command = stage.command(self.zig.join("zig"));
            command.arg("wasm-ld").args(LINK_FLAGS.split_whitespace()).arg("--no-fatal-warnings").args(flags);
            command.args(&self.objects).args(libraries).arg("-o").arg(stage.output("linked"));
            stage.run(command)?;
            stage.read("linked")
        };
        let mut linked = link(&[])?;
        let has_stubs = rewrite::has_mismatched_calls(&linked)?;
        if has_stubs {
            linked = link(&["--no-gc-sections"])?;
        }
        if has_stubs || !loosely_typed.is_empty() {
            linked = rewrite::adapt_signatures(&linked, loosely_typed)?;
        }
        Ok(linked)
    }
}
