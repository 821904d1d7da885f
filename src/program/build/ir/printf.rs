//! Gives each integer argument of `printf` the eight bytes that it has on x86-64.
//!
//! There, `printf("%d %d", list.size(), 9)` works by luck. In WebAssembly an `int` takes four bytes of the
//! argument list, so the second `%d` would read the size's upper half. So each `int` is followed by
//! a zero, and the call goes to a function that reads such a list: see `runtimes/c/src/stdio/slots.c`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Each function, with the types of the parameters that come before its list.
const FUNCTIONS: [(&str, &str); 4] =
    [("printf", "ptr"), ("fprintf", "ptr, ptr"), ("sprintf", "ptr, ptr"), ("snprintf", "ptr, i64, ptr")];

pub(super) fn with_wide_slots(ir: &str) -> String {
    // A line with a quoted name is left alone, since such a name may hold commas and parentheses.
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m-u)^(  [\w %.=]+ \(([\w, ]+), \.\.\.\) )@(\w*printf)\(([ !#-~]*)$").unwrap());
    static DECLARATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m-u)^declare [\w ]+ @(\w*printf)\(").unwrap());
    // A file that defines one of the functions keeps its own.
    let declared: Vec<_> = DECLARATION.captures_iter(ir).map(|found| found.extract::<1>().1[0]).collect();
    let functions: Vec<_> = FUNCTIONS.into_iter().filter(|(name, _)| declared.contains(name)).collect();
    let rewritten = CALL.replace_all(ir, |call: &Captures| {
        let (line, [start, parameters, name, rest]) = call.extract();
        if functions.contains(&(name, parameters)) {
            format!("{start}@__{name}_with_slots({}", with_ints_padded(rest))
        } else {
            line.to_owned()
        }
    });
    let mut text = rewritten.into_owned();
    for (name, parameters) in functions {
        text += &format!("declare i32 @__{name}_with_slots({parameters}, ...)\n");
    }
    text
}

/// `rest` is a call from its first argument on.
fn with_ints_padded(rest: &str) -> String {
    let (mut padded, mut depth, mut argument_start) = (String::new(), 0, 0);
    for (at, character) in rest.char_indices() {
        let ends_argument = depth == 0 && matches!(character, ',' | ')');
        if ends_argument {
            if rest[argument_start..at].trim_start().starts_with("i32 ") {
                padded += ", i32 0";
            }
            if character == ')' {
                return padded + &rest[at..];
            }
            argument_start = at + 1;
        } else if matches!(character, '(' | '[' | '{' | '<') {
            depth += 1;
        } else if matches!(character, ')' | ']' | '}' | '>') {
            depth -= 1;
        }
        padded.push(character);
    }
    padded
}
