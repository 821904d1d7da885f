//! What is done to a module before it is compiled.

mod body;
mod cache_model;
mod flow;
mod inline;
mod kind;
mod limits;
mod lower;
mod nan;
mod price;
mod snapshot;
mod unroll;

use std::sync::Arc;

use wasm_encoder::{RawSection, reencode};
use wasmparser::{Parser, Payload};

pub(super) use cache_model::MISSES;
pub use limits::check_limits;
pub use lower::{Role, lower};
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

/// Meters a module that was built elsewhere.
pub fn meter(wasm: &[u8]) -> Rewritten {
    let functions = Functions::read_valid(wasm)?;
    rebuild(wasm, |payload, module| match payload {
        Payload::CodeSectionStart { .. } => body::write_code(module, &functions, None).map(|()| true),
        Payload::CustomSection(section) => Ok(section.name() != "name"),
        _ => Ok(false),
    })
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

/// A module's functions, as the rewrites need them.
#[derive(Default)]
struct Functions<'a> {
    imported: u32,
    /// The parameters and the body of each function that the module defines.
    defined: Vec<(Arc<[wasmparser::ValType]>, wasmparser::FunctionBody<'a>)>,
    exported: Vec<(&'a str, u32)>,
}

impl<'a> Functions<'a> {
    /// A module is validated before its code is rewritten, so it cannot name the locals and globals that are added.
    fn read_valid(wasm: &'a [u8]) -> Rewritten<Self> {
        wasmparser::Validator::new_with_features(super::engine::FEATURES).validate_all(wasm)?;
        Self::read(wasm)
    }

    fn read(wasm: &'a [u8]) -> Rewritten<Self> {
        let (mut functions, mut types, mut signatures) = (Self::default(), Vec::new(), Vec::new());
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::TypeSection(section) => {
                    for signature in section.into_iter_err_on_gc_types() {
                        types.push(Arc::from(signature?.params()));
                    }
                }
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        functions.imported += u32::from(matches!(import?.ty, wasmparser::TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(section) => signatures = section.into_iter().collect::<Result<_, _>>()?,
                Payload::ExportSection(section) => {
                    for export in section {
                        let export = export?;
                        if export.kind == wasmparser::ExternalKind::Func {
                            functions.exported.push((export.name, export.index));
                        }
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    let parameters =
                        signatures.get(functions.defined.len()).and_then(|index| types.get(*index as usize));
                    functions
                        .defined
                        .push((parameters.cloned().ok_or_else(|| Unusable("a function has no type".into()))?, body));
                }
                _ => {}
            }
        }
        Ok(functions)
    }

    fn export(&self, wanted: &str) -> Rewritten<u32> {
        let found = self.exported.iter().find(|(name, _)| *name == wanted);
        found.map(|(_, index)| *index).ok_or_else(|| Unusable(format!("it does not export `{wanted}`")))
    }
}

/// Copies a data section, with each segment moved by `distance`.
fn move_data(section: &wasmparser::DataSectionReader, distance: i64) -> Rewritten<wasm_encoder::DataSection> {
    use wasmparser::{DataKind, Operator};
    let mut moved = wasm_encoder::DataSection::new();
    for segment in section.clone() {
        let segment = segment?;
        let DataKind::Active { offset_expr, .. } = segment.kind else {
            moved.passive(segment.data.iter().copied());
            continue;
        };
        let offset = match offset_expr.get_operators_reader().read()? {
            Operator::I32Const { value } => i64::from(value as u32),
            Operator::I64Const { value } => value,
            _ => return Err(Unusable("its data has no fixed address".into())),
        };
        moved.active(
            0,
            &wasm_encoder::ConstExpr::i32_const(offset.wrapping_add(distance) as i32),
            segment.data.iter().copied(),
        );
    }
    Ok(moved)
}

const PAGE: u64 = 1 << 16;

/// A lowered module's one memory.
fn memory_section(pages: u64) -> wasm_encoder::MemorySection {
    let maximum = Some(((1 << 32) - super::memory::NULL_GUARD) / PAGE);
    let mut section = wasm_encoder::MemorySection::new();
    section.memory(wasm_encoder::MemoryType {
        minimum: pages,
        maximum,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    section
}
