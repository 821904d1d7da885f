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
/// No guest's memory holds more, and the linker is left to say so.
const ADDRESS_SPACE: u64 = 4 << 30;

/// The same IR, with each large zeroed variable defined by padding. The linker keeps unused padding
/// only if its name is global, so the names are told apart by the `unit`'s number in its program.
pub fn without_zeros(ir: &str, unit: usize) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^(@(?:"[^"]*"|[^ "]+) = (?:[a-z_]+ )*?)global "#).unwrap());
    static ALIGNMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(", align [0-9]+").unwrap());
    let mut types = Types::read(ir);
    let mut edited = String::with_capacity(ir.len());
    let (mut padded_size, mut pads) = (0, 0);
    for line in ir.lines() {
        let zeroed = VARIABLE.captures(line).and_then(|found| {
            let (start, [declaration]) = found.extract();
            let (size, rest) = types.read_size(&line[start.len()..])?;
            let attributes = rest.strip_prefix(" zeroinitializer").or(rest.strip_prefix(" undef"))?;
            let is_plain = !attributes.contains(" section ") && !declaration.contains(" thread_local ");
            (size > LARGE && is_plain).then_some((declaration, size, attributes))
        });
        let Some((declaration, size, attributes)) = zeroed else {
            edited.extend([line, "\n"]);
            continue;
        };
        let alignment = ALIGNMENT.find(attributes).map_or("", |found| found.as_str());
        let first_byte = format!("@__fuelrun_array_{unit}_{pads}");
        let _ = writeln!(edited, "{declaration}alias i8, ptr {first_byte}");
        let _ = writeln!(edited, "{first_byte} = weak hidden global i8 0{alignment}");
        let size = size.min(ADDRESS_SPACE.saturating_sub(padded_size));
        padded_size += size;
        for left in (0..size / STRIDE + 2).rev() {
            // The last piece puts the next variable where it would fall in the processor's cache
            // without any padding. Otherwise all large arrays would compete for the same sets.
            let length = if left == 0 { 1 + padded_size % STRIDE } else { 1 };
            let name = format!("__fuelrun_padding_{unit}_{pads}");
            let _ = writeln!(edited, "@{name} = hidden global [{length} x i8] zeroinitializer, align {STRIDE}");
            let _ = writeln!(edited, "module asm \".no_dead_strip {name}\"");
            pads += 1;
        }
    }
    edited
}
