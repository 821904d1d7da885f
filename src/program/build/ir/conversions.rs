//! Gives a conversion from floating point to an integer the result that gcc gives on x86-64.
//!
//! When the value does not fit, the language leaves the result undefined, but programs lean on it.
//! gcc saturates a constant, as in `int best = 1e10`, and the processor gives the lowest integer.
//! clang is told to saturate every conversion, so that it folds constants as gcc does; those that
//! are left for run time are rewritten here, unless clang has made vector operations of them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The powers of two at which a conversion overflows, as LLVM writes a constant of either type.
const TWO_TO_THE_31: &str = "0x41E0000000000000";
const TWO_TO_THE_63: &str = "0x43E0000000000000";
const TWO_TO_THE_64: &str = "0x43F0000000000000";

pub(super) fn as_on_x86(ir: &str) -> String {
    static SATURATING: LazyLock<Regex> = LazyLock::new(|| {
        let call =
            r"^  %([\w.]+) = [\w (),-]*@llvm\.fpto([su])i\.sat\.i(\d+)\.f\d+\((\w+) (?:noundef )?(%[\w.]+)\)[ -~]*$";
        Regex::new(&format!("(?m-u){call}")).unwrap()
    });
    let rewritten = SATURATING.replace_all(ir, |call: &Captures| {
        let (_, [result, sign, bits, float, value]) = call.extract();
        conversion(result, sign == "s", bits, &format!("{float} {value}"))
    });
    rewritten.into_owned()
}

/// The instructions that convert `operand`, a type and a value, and leave that in `%result`.
fn conversion(result: &str, is_signed: bool, bits: &str, operand: &str) -> String {
    let temporary = format!("%converted.{result}");
    // WebAssembly's own conversion already gives the lowest integer for a value that is too low.
    let signed = |name: &str, bits: u32| {
        let (limit, lowest) = if bits == 32 { (TWO_TO_THE_31, i32::MIN.into()) } else { (TWO_TO_THE_63, i64::MIN) };
        format!(
            "{temporary}.plain = fptosi {operand} to i{bits}
            {temporary}.fits = fcmp olt {operand}, {limit}
            {name} = select i1 {temporary}.fits, i{bits} {temporary}.plain, i{bits} {lowest}\n"
        )
    };
    let narrowed_from =
        |wide: u32| signed(&temporary, wide) + &format!("%{result} = trunc i{wide} {temporary} to i{bits}");
    match (is_signed, bits) {
        // These are calls to the runtime, which decides for itself.
        _ if operand.starts_with("fp128") || !["8", "16", "32", "64"].contains(&bits) => {
            format!("%{result} = fpto{}i {operand} to i{bits}", if is_signed { "s" } else { "u" })
        }
        (true, "32") => signed(&format!("%{result}"), 32),
        (true, "64") => signed(&format!("%{result}"), 64),
        (false, "32") => narrowed_from(64),
        // x86 has no unsigned conversion. gcc converts a large value less 2^63, and adds that again.
        (false, "64") => {
            signed(&temporary, 64)
                + &format!(
                    "{temporary}.unsigned = fptoui {operand} to i64
                    {temporary}.bounded = fcmp olt {operand}, {TWO_TO_THE_64}
                    {temporary}.large = select i1 {temporary}.bounded, i64 {temporary}.unsigned, i64 0
                    {temporary}.is_large = fcmp oge {operand}, {TWO_TO_THE_63}
                    %{result} = select i1 {temporary}.is_large, i64 {temporary}.large, i64 {temporary}"
                )
        }
        _ => narrowed_from(32),
    }
}
