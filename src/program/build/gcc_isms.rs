//! Mends what gcc accepts and clang does not, from clang's errors. Lines keep their numbers.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::{Captures, Regex};

use super::ir::{OTHER_MAIN, Unit};
use super::{c_tokens, floating_point, plain_arrays};
use crate::program::sources::pattern;

/// The limits on the steps of a constant expression that are tried in turn; the last is gcc's.
/// clang tries to evaluate each global's constructor, for each element of an array, until the limit
/// stops it. So a high limit costs seconds for `vector<int> graph[200005]`.
const CONSTEXPR_STEPS: [u32; 3] = [1 << 14, 1 << 20, 1 << 25];

/// A source file as clang is to see it.
#[derive(Clone, PartialEq)]
pub(super) struct Attempt {
    pub text: Vec<u8>,
    /// Lines of C that go before the file.
    pub prelude: BTreeSet<String>,
    is_cpp: bool,
    steps_index: usize,
    /// Whether static arrays of plain structs are given `{}`.
    fills_arrays: bool,
    /// Whether the optimiser may run the constructors of globals, and store what they leave.
    folds_constructors: bool,
}

/// An error in the file itself.
struct Diagnostic<'a> {
    line: Range<usize>,
    /// The offset that it points at.
    at: usize,
    message: &'a str,
}

/// Text that takes the place of a range of the source.
struct Edit(Range<usize>, Vec<u8>);

impl Attempt {
    pub fn first(text: &[u8], is_cpp: bool) -> Self {
        Self {
            text: text.into(),
            prelude: BTreeSet::new(),
            is_cpp,
            steps_index: 0,
            fills_arrays: is_cpp,
            folds_constructors: true,
        }
    }

    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if self.is_cpp {
            flags.push(format!("-fconstexpr-steps={}", CONSTEXPR_STEPS[self.steps_index]));
        }
        if !self.folds_constructors {
            flags.extend(["-mllvm".into(), "-opt-disable=globalopt".into()]);
        }
        flags
    }

    /// What to try after this one has compiled to `unit`. A constructor that sets one field of a huge
    /// object is left for run time, as gcc leaves it, since otherwise all the object's zeros are stored.
    pub fn after_success(&self, unit: &Unit) -> Option<Self> {
        let may_shrink = self.is_cpp && self.folds_constructors && unit.has_bulky_data();
        may_shrink.then(|| Self { folds_constructors: false, ..self.clone() })
    }

    /// The text to compile.
    pub fn source(&self) -> Vec<u8> {
        edited(&self.text, self.array_ends().into_iter().map(|at| Edit(at..at, b"{}".into())).collect())
    }

    fn array_ends(&self) -> Vec<usize> {
        if self.fills_arrays { plain_arrays::find(&self.text) } else { Vec::new() }
    }

    /// What to try after clang has printed `errors` for this one, which it knew as `name`.
    pub fn after_errors(&self, name: &str, errors: &str) -> Option<Self> {
        let mut next = self.clone();
        let needs_steps = errors.contains("step limit") || errors.contains("-fconstexpr-steps");
        if needs_steps && self.steps_index + 1 < CONSTEXPR_STEPS.len() {
            next.steps_index += 1;
            return Some(next);
        }
        let diagnostics = diagnostics(name, &self.text, errors);
        // The user must not be shown braces that they did not write, and they may be the cause.
        let array_ends = self.array_ends();
        if diagnostics.iter().any(|diagnostic| array_ends.iter().any(|at| diagnostic.line.contains(at))) {
            next.fills_arrays = false;
            return Some(next);
        }
        if floating_point::lacks_a_constant(errors) {
            next.prelude.insert(floating_point::CONSTANT_MATH.into());
            // Where a `const` variable ran out of steps, the error is at its use and does not say so.
            next.steps_index = next.steps_index.max(usize::from(self.is_cpp));
        }
        let mut edits = Vec::new();
        for diagnostic in diagnostics {
            if self.is_cpp {
                edits.extend(self.mend_cpp(&diagnostic));
            } else {
                edits.extend(next.mend_c(&diagnostic, errors));
            }
        }
        next.text = edited(&self.text, edits);
        (next != *self).then_some(next)
    }

    fn mend_c(&mut self, Diagnostic { at, message, .. }: &Diagnostic, errors: &str) -> Vec<Edit> {
        if message.contains("conflicting types for ") && errors.contains("previous implicit declaration is here") {
            return self.rename_early_calls(*at);
        }
        if message.contains("'main'") && message.contains("parameter") {
            // clang has rules for the parameters of `main` alone. Under another name it lacks its `return 0`.
            self.prelude.insert(format!("#define main {OTHER_MAIN}"));
            let end = c_tokens::end_of_next_block(&self.text, *at);
            return end.map(|end| Edit(end..end, b";return 0;".into())).into_iter().collect();
        }
        Vec::new()
    }

    /// gcc lets a function that returns nothing be called before it is declared. `declared_at` is its name
    /// in the declaration. The calls before that get a second name for the same symbol.
    fn rename_early_calls(&mut self, declared_at: usize) -> Vec<Edit> {
        let (before, rest) = self.text.split_at(declared_at);
        let returns_nothing = c_tokens::tokens(before).last().is_some_and(|token| token.text == b"void");
        let Some(function) = c_tokens::tokens(rest).next().filter(|token| returns_nothing && token.is_word()) else {
            return Vec::new();
        };
        let name = String::from_utf8_lossy(function.text);
        let early_name = format!("__early_{name}");
        self.prelude.insert(format!("int {early_name}() __asm__(\"{name}\");"));
        let pairs = c_tokens::tokens(before).tuple_windows();
        let calls = pairs.filter(|(callee, next)| callee.text == function.text && next.text == b"(");
        calls.map(|(callee, _)| Edit(callee.start..callee.end(), early_name.clone().into())).collect()
    }

    fn mend_cpp(&self, Diagnostic { line, at, message }: &Diagnostic) -> Option<Edit> {
        static BARE_MAIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\Amain\s*\("));
        static FILLED_ARRAY: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"\A(\w+)((?:\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\])+)\s*=?\s*\{[{\s]*([^{},]*?)[,\s]*(?:\}\s*)+")
        });
        let text = &self.text;
        // With no type before it, `main` is also taken for a misspelt `min`.
        if message.contains("a type specifier is required") || message.contains("named 'main'") {
            return BARE_MAIN.is_match(&text[*at..]).then(|| Edit(*at..*at, b"signed ".into()));
        }
        if message.contains("variable-sized object may not be initialized") {
            // The error points into the array's first size.
            let before = &text[line.start..*at];
            let name = before[..before.iter().rposition(|byte| *byte == b'[')?].trim_ascii_end();
            let gap = name.iter().rposition(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
            let start = line.start + gap.map_or(0, |gap| gap + 1);
            let found = FILLED_ARRAY.captures(&text[start..line.end])?;
            return Some(Edit(start..start + found[0].len(), cleared_array(&found).into()));
        }
        None
    }
}

/// The errors and notes that clang gives for the file `name`, as `name:line:column: message`.
fn diagnostics<'a>(name: &str, text: &[u8], errors: &'a str) -> Vec<Diagnostic<'a>> {
    let line_starts: Vec<_> = [0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1)).collect();
    let read = |error: &'a str| {
        let mut parts = error.strip_prefix(name)?.strip_prefix(':')?.splitn(3, ':');
        let mut index = || parts.next()?.parse::<usize>().ok()?.checked_sub(1);
        let (row, column) = (index()?, index()?);
        let line = *line_starts.get(row)?..line_starts.get(row + 1).copied().unwrap_or(text.len());
        Some(Diagnostic { at: (line.start + column).min(line.end), line, message: parts.next()? })
    };
    errors.lines().filter_map(read).collect()
}

/// Applies the edits that do not overlap an earlier one. A template's error can be given many times.
fn edited(text: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|Edit(range, _)| range.start);
    edits.dedup_by_key(|Edit(range, _)| range.start);
    let (mut result, mut copied) = (Vec::with_capacity(text.len()), 0);
    for Edit(range, replacement) in edits {
        if range.start >= copied {
            result.extend(&text[copied..range.start]);
            result.extend(replacement);
            copied = range.end;
        }
    }
    result.extend(&text[copied..]);
    result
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
