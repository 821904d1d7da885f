//! Rewrites the few things that gcc accepts and no flag makes clang accept. Lines keep their numbers.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::program::sources::pattern;

/// C's `void main`, which would compile to a function that start-up does not find.
pub(super) fn with_int_main(text: &[u8]) -> Cow<'_, [u8]> {
    static VOID_MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([ \t]*)void(\s+main\s*\()"));
    VOID_MAIN.replace(text, &b"${1}signed$2"[..])
}

/// `text` with what clang's `errors` in the file `name` point at mended, if anything can be.
pub(super) fn mended(name: &str, text: &[u8], errors: &str) -> Option<Vec<u8>> {
    static BARE_MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\Amain\s*\("));
    static FILLED_ARRAY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\A(\w+)((?:\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\])+)\s*=?\s*\{[{\s]*([^{},]*?)[,\s]*(?:\}\s*)+")
    });
    let mut lines: Vec<Vec<u8>> = text.split_inclusive(|byte| *byte == b'\n').map(Vec::from).collect();
    let places = errors.lines().filter_map(|error| {
        let mut parts = error.strip_prefix(name)?.splitn(4, ':').skip(1);
        Some((
            parts.next()?.parse::<usize>().ok()?.checked_sub(1)?,
            parts.next()?.parse::<usize>().ok()?.checked_sub(1)?,
            parts.next()?,
        ))
    });
    // From the end, so that no change moves a place that is still to come.
    for (row, column, error) in itertools::sorted(places).rev() {
        let Some(line) = lines.get_mut(row).filter(|line| column < line.len()) else { continue };
        let (start, replaced) = if error.contains("a type specifier is required") {
            (column, BARE_MAIN.replace(&line[column..], &b"signed $0"[..]))
        } else if error.contains("variable-sized object may not be initialized") {
            // The error points into the array's first size.
            let bracket = line[..column].iter().rposition(|byte| *byte == b'[').unwrap_or(0);
            let name = line[..bracket]
                .trim_ascii_end()
                .iter()
                .rposition(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
            let start = name.map_or(0, |before| before + 1);
            (start, FILLED_ARRAY.replace(&line[start..], cleared_array))
        } else {
            continue;
        };
        *line = [&line[..start], &replaced].concat();
    }
    Some(lines.concat()).filter(|mended| mended != text)
}

/// `a[n] = {x}` becomes `a[n]` and one more declarator, whose initialiser does the filling.
fn cleared_array(found: &Captures) -> String {
    let [name, sizes, first] = [1, 2, 3].map(|group| String::from_utf8_lossy(&found[group]));
    let element = format!("{name}{}", "[0]".repeat(sizes.matches("][").count() + 1));
    let clear = format!(
        "__is_trivially_constructible(__typeof__({element})) ? __builtin_memset((void *){name}, 0, sizeof {name}) : nullptr"
    );
    let set =
        if first.is_empty() { String::new() } else { format!("sizeof {name} && ({element} = ({first}), true), ") };
    format!("{name}{sizes}, *__fill_{name} = (({clear}), {set}nullptr)")
}
