//! `bits/stdc++.h`, precompiled once for each set of flags.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use regex::bytes::Regex;

use super::Built;
use super::compiler::Stage;
use crate::program::Builder;
use crate::program::sources::pattern;

const TIME_LIMIT: Duration = Duration::from_secs(300);

/// The header of the C++ runtime in `runtime`, precompiled with the flags that `compiler` has.
pub(super) fn precompiled(builder: &Builder, stage: &Stage, mut compiler: Command, runtime: &Path) -> Built<PathBuf> {
    compiler.args(["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp", "-x", "c++-header"]);
    compiler.arg(runtime.join("include/bits/stdc++.h"));
    let key = blake3::hash(format!("{:?}", compiler.get_args()).as_bytes());
    compiler.arg("-o").arg(stage.output("header"));
    builder.prepared(&key, "precompiling bits/stdc++.h", || {
        stage.run_with(compiler, stage.confinement(), TIME_LIMIT)?;
        stage.read("header")
    })
}

/// Whether nothing that could change the library's meaning comes before `bits/stdc++.h`.
pub(super) fn starts_with_whole_library(text: &[u8]) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"\A(?:\xEF\xBB\xBF)?(?:\s|//[^\n\\]*\n|/\*(?:[^*]|\*+[^*/])*\*+/|#\s*pragma\s+(?:GCC|once|comment)[^\n\\]*\n|#\s*include\s*<\w+>)*#\s*include\s*[<"]bits/stdc\+\+\.h[>"]"#,
        )
    });
    START.is_match(text)
}
