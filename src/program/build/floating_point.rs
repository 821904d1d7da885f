//! Finds the programs that need more of the runtime for their floating point to be what gcc gives.

use memchr::memmem;

use crate::program::Sources;

/// Makes calls such as `acos(-1)` constants, as they are to gcc. The header takes time to read and adds
/// overloads, so only a program that does not compile without it gets it.
pub(super) const CONSTANT_MATH: &str = "#include <bits/constant_math.h>";

/// Whether clang refused something because it needed a constant.
pub(super) fn lacks_a_constant(errors: &str) -> bool {
    const SIGNS: [&str; 4] =
        ["constant expression", "compile-time constant", "is not a constant", "variable length array"];
    errors.lines().any(|line| line.contains("error: ") && SIGNS.iter().any(|sign| line.contains(sign)))
}

/// The linker's flag for a program that names `__float128`. clang calls the same routines for that type as
/// for `long double`, and they round to x87's 64 bits unless this symbol is linked.
pub(super) fn precision_flag(sources: &Sources) -> Option<&'static str> {
    let names_it = sources.files.values().any(|text| memmem::find(text, b"__float128").is_some());
    names_it.then_some("--undefined=__fuelrun_float128")
}
