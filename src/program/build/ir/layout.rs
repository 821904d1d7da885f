//! The sizes of LLVM's types on wasm64.

use std::collections::HashMap;

/// A type that is nested more deeply than this has no size here.
const MAX_NESTING: u32 = 200;

#[derive(Clone, Copy)]
struct Layout {
    size: u64,
    alignment: u64,
}

/// The named types of one file of IR.
pub(super) struct Types<'a> {
    definitions: HashMap<&'a str, &'a str>,
    known: HashMap<&'a str, Layout>,
}

impl<'a> Types<'a> {
    pub fn read(ir: &'a str) -> Self {
        let named = ir.lines().filter(|line| line.starts_with('%'));
        Self { definitions: named.filter_map(|line| line.rsplit_once(" = type ")).collect(), known: HashMap::new() }
    }

    /// Reads the type at the start of `text`, and returns its size and the text that follows it.
    pub fn read_size(&mut self, mut text: &'a str) -> Option<(u64, &'a str)> {
        Some((self.read_type(&mut text, 0)?.size, text))
    }

    fn read_type(&mut self, text: &mut &'a str, nesting: u32) -> Option<Layout> {
        if nesting > MAX_NESTING {
            return None;
        }
        if skip(text, "<{") {
            let layout = self.read_fields(text, true, nesting)?;
            skip(text, ">").then_some(layout)
        } else if skip(text, "{") {
            self.read_fields(text, false, nesting)
        } else if skip(text, "[") {
            self.read_elements(text, "]", nesting)
        } else if skip(text, "<") {
            let size = self.read_elements(text, ">", nesting)?.size.checked_next_power_of_two()?;
            Some(Layout { size, alignment: size })
        } else {
            self.layout_of_name(read_word(text)?, nesting)
        }
    }

    fn read_elements(&mut self, text: &mut &'a str, closing: &str, nesting: u32) -> Option<Layout> {
        let count: u64 = read_word(text)?.parse().ok()?;
        skip(text, "x");
        let element = self.read_type(text, nesting + 1)?;
        skip(text, closing).then_some(Layout { size: element.size.checked_mul(count)?, ..element })
    }

    fn read_fields(&mut self, text: &mut &'a str, is_packed: bool, nesting: u32) -> Option<Layout> {
        let (mut size, mut alignment) = (0_u64, 1);
        while !skip(text, "}") {
            let field = self.read_type(text, nesting + 1)?;
            let field_alignment = if is_packed { 1 } else { field.alignment };
            size = size.checked_next_multiple_of(field_alignment)?.checked_add(field.size)?;
            alignment = alignment.max(field_alignment);
            skip(text, ",");
        }
        Some(Layout { size: size.checked_next_multiple_of(alignment)?, alignment })
    }

    fn layout_of_name(&mut self, name: &'a str, nesting: u32) -> Option<Layout> {
        let size = match name {
            "half" => 2,
            "float" => 4,
            "double" | "ptr" => 8,
            "fp128" => 16,
            _ if name.starts_with('%') => {
                if !self.known.contains_key(name) {
                    let mut definition = *self.definitions.get(name)?;
                    let layout = self.read_type(&mut definition, nesting + 1)?;
                    self.known.insert(name, layout);
                }
                return Some(self.known[name]);
            }
            _ => {
                name.strip_prefix('i')?.parse::<u64>().ok().filter(|bits| *bits <= 128)?.div_ceil(8).next_power_of_two()
            }
        };
        Some(Layout { size, alignment: size })
    }
}

/// Moves past `token` if it comes next, and says whether it did.
fn skip(text: &mut &str, token: &str) -> bool {
    let Some(rest) = text.trim_start().strip_prefix(token) else { return false };
    *text = rest;
    true
}

/// Reads a keyword, a number or a name, which may be quoted.
fn read_word<'a>(text: &mut &'a str) -> Option<&'a str> {
    let start = text.trim_start();
    let length = match start.strip_prefix("%\"") {
        Some(quoted) => "%\"\"".len() + quoted.find('"')?,
        None => start.find([' ', ',', ']', '>', '}']).unwrap_or(start.len()),
    };
    let word;
    (word, *text) = start.split_at(length);
    Some(word)
}
