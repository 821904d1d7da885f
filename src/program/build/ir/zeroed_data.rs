//! Keeps large zeroed variables out of an object file.
//!
//! A WebAssembly object holds every byte of its data, zeros too, so a 400 MB array would take that
//! much of the compiler's memory and of the disk. But the linker keeps variables in their order and
//! pads them to their alignment for nothing. So such an array becomes an alias of a single byte,
//! which is followed by enough highly aligned bytes that the gaps between them hold all of it.
//!
//! That byte is weak, so that the code generator does not trust its size. Otherwise it would take a
//! reference to anything larger than a byte to point elsewhere, and reorder accesses through it.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use super::layout::Types;

/// Smaller variables are left as they are.
const LARGE: u64 = 4 << 20;
/// The alignment of each byte of padding.
const STRIDE: u64 = 128 << 10;
/// What a guest's memory has room for beside its stack. Past 4 GiB, the linker's addresses would wrap in silence.
const MAX_TOTAL: u64 = 3584 << 20;

/// The padding of one program, over all its files.
#[derive(Default)]
pub struct Padding {
    /// The size of the variables that it stands for.
    total: u64,
    /// The linker keeps an unused piece only if its name is global, so the pieces are numbered throughout.
    pieces: u64,
}

impl Padding {
    /// The same IR, with each large zeroed variable defined by padding. The error is a message for the user.
    pub fn replace_zeros(&mut self, ir: &str) -> Result<String, String> {
        let mut types = Types::read(ir);
        let mut edited = String::with_capacity(ir.len());
        for line in ir.lines() {
            match LargeVariable::read(line, &mut types) {
                Some(variable) if variable.is_zeroed => self.write(&variable, &mut edited)?,
                _ => edited.extend([line, "\n"]),
            }
        }
        Ok(edited)
    }

    fn write(&mut self, variable: &LargeVariable, ir: &mut String) -> Result<(), String> {
        let LargeVariable { declaration, size, alignment, .. } = *variable;
        self.total = self.total.saturating_add(size);
        if self.total > MAX_TOTAL {
            return Err(format!("the static arrays are too large: the limit is {} MiB in all", MAX_TOTAL >> 20));
        }
        let first_byte = format!("@__fuelrun_array_{}", self.pieces);
        let _ = writeln!(ir, "{declaration}alias i8, ptr {first_byte}");
        let _ = writeln!(ir, "{first_byte} = weak hidden global i8 0{alignment}");
        for left in (0..size / STRIDE + 2).rev() {
            // The last piece puts the next variable where it would fall in the processor's cache
            // without any padding. Otherwise all large arrays would compete for the same sets.
            let length = if left == 0 { 1 + self.total % STRIDE } else { 1 };
            let name = format!("__fuelrun_padding_{}", self.pieces);
            let _ = writeln!(ir, "@{name} = hidden global [{length} x i8] zeroinitializer, align {STRIDE}");
            let _ = writeln!(ir, "module asm \".no_dead_strip {name}\"");
            self.pieces += 1;
        }
        Ok(())
    }
}

/// The size of the large variables that have a value somewhere, and so are in the object whole.
pub(super) fn initialised_size(ir: &str) -> u64 {
    let mut types = Types::read(ir);
    let variables = ir.lines().filter_map(|line| LargeVariable::read(line, &mut types));
    variables.filter(|variable| !variable.is_zeroed).fold(0, |total, variable| total.saturating_add(variable.size))
}

/// The definition of a large variable.
struct LargeVariable<'a> {
    /// Its name and its linkage, as in `@table = internal `.
    declaration: &'a str,
    size: u64,
    is_zeroed: bool,
    /// As in `, align 16`, or empty.
    alignment: &'a str,
}

impl<'a> LargeVariable<'a> {
    fn read(line: &'a str, types: &mut Types<'a>) -> Option<Self> {
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"^(@(?:"[^"]*"|[^ "]+) = (?:[a-z_]+ )*?)global "#).unwrap());
        static ALIGNMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(", align [0-9]+").unwrap());
        let (start, [declaration]) = VARIABLE.captures(line)?.extract();
        let (size, rest) = types.read_size(&line[start.len()..])?;
        // A declaration has no value after its type.
        if size <= LARGE
            || !rest.starts_with(' ')
            || rest.contains(" section ")
            || declaration.contains(" thread_local ")
        {
            return None;
        }
        let is_zeroed = rest.starts_with(" zeroinitializer") || rest.starts_with(" undef");
        Some(Self { declaration, size, is_zeroed, alignment: ALIGNMENT.find(rest).map_or("", |found| found.as_str()) })
    }
}
