//! What is done to a module before it is compiled.

mod adapters;
mod body;
mod cache_model;
pub(super) mod counters;
mod data;
mod flow;
mod frames;
mod inline;
mod kind;
mod limits;
mod loops;
mod lower;
mod nan;
mod outline;
mod price;
mod snapshot;
mod static_pages;
mod unroll;

use wasm_encoder::reencode::{self, Reencode, RoundtripReencoder};
use wasm_encoder::{ExportSection, GlobalSection, MemorySection, RawSection, TagSection, TypeSection};
use wasmparser::{MemArg, Operator, Parser, Payload};

pub use adapters::{adapt_signatures, has_mismatched_calls};
use counters::Counters;
pub use limits::check_limits;
use lower::Lowering;
use outline::{Function, Outline};
pub use snapshot::snapshot;

/// Why a module cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(String);

impl From<wasmparser::BinaryReaderError> for Unusable {
    fn from(error: wasmparser::BinaryReaderError) -> Self {
        Self(format!("it is not a valid WebAssembly module: {}", error.message().lines().next().unwrap_or_default()))
    }
}

impl From<reencode::Error> for Unusable {
    fn from(error: reencode::Error) -> Self {
        Self(error.to_string())
    }
}

type Rewritten<T = Vec<u8>> = Result<T, Unusable>;

/// WebAssembly's page.
const PAGE: u64 = 1 << 16;

/// What a module is, which decides what is worth watching in it and what that costs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A compiled program.
    Program,
    /// An interpreter. Its branches on data are mostly checks of types, and it always links the timers.
    Interpreter,
    /// A program in Go, whose rate differs from the other compiled languages'.
    Go,
}

/// Meters a module that was built elsewhere.
pub fn meter(wasm: &[u8], role: Role) -> Rewritten {
    let outline = Outline::read_valid(wasm)?;
    instrument(wasm, &outline, role, None)
}

/// Meters and lowers a module that was linked against the C runtime.
pub fn lower(wasm: &[u8], role: Role) -> Rewritten {
    let outline = Outline::read_valid(wasm)?;
    instrument(wasm, &outline, role, Some(&Lowering::new(&outline, role)?))
}

fn instrument(wasm: &[u8], outline: &Outline, role: Role, lowering: Option<&Lowering>) -> Rewritten {
    if let Some(export) = outline.exports.iter().find(|export| counters::is_reserved(export.name)) {
        return Err(Unusable(format!("it exports `{}`, which is a name of the sandbox's own", export.name)));
    }
    let needs_private_memory = lowering.is_none_or(Lowering::watches_static_pages);
    let counters = Counters {
        first_global: outline.globals.len() as u32,
        private_memory: needs_private_memory.then_some(outline.memories.len() as u32),
    };
    // These sections are held back and written together, since a module may lack one that is added to.
    let mut held = Some(Definitions::default());
    rebuild(wasm, |payload, module| {
        if let Some(definitions) = &mut held
            && definitions.take(payload)?
        {
            return Ok(true);
        }
        if let Some(definitions) = held.take_if(|_| follows_exports(payload)) {
            definitions.write(module, &counters, lowering);
        }
        match (payload, lowering) {
            (Payload::TypeSection(_), _) => _ = module.section(&with_result_types(outline)?),
            (Payload::CodeSectionStart { .. }, _) => body::write_code(module, outline, role, counters, lowering)?,
            (Payload::DataSection(section), Some(_)) => _ = module.section(&lower::data_section(section)?),
            (Payload::CustomSection(section), _) => return Ok(section.name() != "name"),
            // Lowering splits segments, and nothing in a linked module needs their count.
            (Payload::DataCountSection { .. }, Some(_)) => {}
            _ => return Ok(false),
        }
        Ok(true)
    })
}

fn follows_exports(payload: &Payload) -> bool {
    matches!(
        payload,
        Payload::StartSection { .. }
            | Payload::ElementSection(_)
            | Payload::DataCountSection { .. }
            | Payload::CodeSectionStart { .. }
            | Payload::DataSection(_)
            | Payload::End(_)
    )
}

/// The sections from a module's memories to its exports.
#[derive(Default)]
struct Definitions {
    memories: MemorySection,
    tags: TagSection,
    globals: GlobalSection,
    exports: ExportSection,
}

impl Definitions {
    /// Returns whether the payload is one of these sections.
    fn take(&mut self, payload: &Payload) -> Rewritten<bool> {
        let mut copier = RoundtripReencoder;
        match payload {
            Payload::MemorySection(section) => copier.parse_memory_section(&mut self.memories, section.clone())?,
            Payload::TagSection(section) => copier.parse_tag_section(&mut self.tags, section.clone())?,
            Payload::GlobalSection(section) => copier.parse_global_section(&mut self.globals, section.clone())?,
            Payload::ExportSection(section) => copier.parse_export_section(&mut self.exports, section.clone())?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn write(mut self, module: &mut wasm_encoder::Module, counters: &Counters, lowering: Option<&Lowering>) {
        match lowering {
            Some(lowering) => self.memories = lower::memory_section(lowering.pages, counters.private_memory.is_some()),
            None => _ = self.memories.memory(counters::private_memory_type()),
        }
        counters.add_globals(&mut self.globals);
        counters.add_exports(&mut self.exports);
        module.section(&self.memories);
        if !self.tags.is_empty() {
            module.section(&self.tags);
        }
        module.section(&self.globals).section(&self.exports);
    }
}

/// A module's types, followed by each one's results alone, which a block around a function's code needs.
fn with_result_types(outline: &Outline) -> Rewritten<TypeSection> {
    let mut types = TypeSection::new();
    let signatures = outline.types.iter().map(|signature| RoundtripReencoder.func_type(signature.clone()));
    let signatures = signatures.collect::<Result<Vec<_>, _>>()?;
    for signature in &signatures {
        types.ty().func_type(signature);
    }
    for signature in &signatures {
        types.ty().function([], signature.results().iter().copied());
    }
    Ok(types)
}

/// Copies a module section by section. `replace` returns whether it has dealt with one itself.
fn rebuild<'a>(
    wasm: &'a [u8],
    mut replace: impl FnMut(&Payload<'a>, &mut wasm_encoder::Module) -> Rewritten<bool>,
) -> Rewritten {
    let mut module = wasm_encoder::Module::new();
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        if !replace(&payload, &mut module)?
            && let Some((id, range)) = payload.as_section()
        {
            let data = wasm.get(range).ok_or_else(|| Unusable("it is cut short".into()))?;
            module.section(&RawSection { id, data });
        }
    }
    Ok(module.finish())
}

/// The alignment and the constant offset of a load or a store.
fn memory_argument(operator: &Operator) -> Option<MemArg> {
    let mut found = None;
    macro_rules! field {
        (memarg $value:ident) => {
            found = Some(*$value)
        };
        ($other:ident $value:ident) => {
            _ = $value
        };
    }
    macro_rules! by_field_name {
        ($(@$proposal:ident $name:ident $({ $($field:ident: $kind:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
            match operator {
                $(Operator::$name $({ $($field),* })? => { $($(field!($field $field);)*)? })*
                _ => {}
            }
        };
    }
    wasmparser::for_each_operator!(by_field_name);
    found
}
