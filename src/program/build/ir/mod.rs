//! Edits the LLVM IR of a source file between the optimiser and the code generator, where no flag
//! gives what gcc and x86-64 would. The IR is text with one definition or instruction to a line.

mod conversions;
mod layout;
mod printf;
mod zeroed_data;

use std::sync::LazyLock;

use regex::Regex;

pub(super) use zeroed_data::Padding;

/// The name by which the runtime's start-up calls a `main` of neither standard form.
pub(super) const OTHER_MAIN: &str = "__fuelrun_main";
/// The names that clang gives to `int main()` and `int main(int, char **)`.
const STANDARD_MAINS: [&str; 2] = ["__main_void", "__main_argc_argv"];

const BULKY_DATA: u64 = 32 << 20;

/// A C or C++ file, ready for the code generator.
pub(super) struct Unit {
    pub text: String,
    /// The functions that it defines.
    pub functions: Vec<String>,
}

impl Unit {
    pub fn from_clang(ir: &str) -> Self {
        static FUNCTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m-u)^(?:define [ -?A-~]*@([\w.$]+)\(|@(__main_void) =)").unwrap());
        let functions = FUNCTION.captures_iter(ir).map(|found| found.extract::<1>().1[0].to_owned());
        let text = printf::with_wide_slots(&conversions::as_on_x86(ir));
        let mut unit = Self { text, functions: functions.collect() };
        if !unit.has_main() && unit.functions.iter().any(|name| name == "main") {
            unit.text = with_other_main(&unit.text);
            unit.functions.push(OTHER_MAIN.into());
        }
        unit
    }

    /// Whether so much of its data has values that the object would be slow to make, or too large.
    pub fn has_bulky_data(&self) -> bool {
        zeroed_data::initialised_size(&self.text) > BULKY_DATA
    }

    pub fn has_main(&self) -> bool {
        self.functions.iter().any(|name| name == OTHER_MAIN || STANDARD_MAINS.contains(&name.as_str()))
    }
}

/// The same IR, with `main` under the name by which start-up calls any form of it.
fn with_other_main(ir: &str) -> String {
    // String constants are matched too, so that they are skipped.
    static MAIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""[^"]*"|@main([^\w.$-])"#).unwrap());
    let renamed = MAIN.replace_all(ir, |found: &regex::Captures| match found.get(1) {
        Some(next) => format!("@{OTHER_MAIN}{}", next.as_str()),
        None => found[0].to_owned(),
    });
    renamed.into_owned()
}
