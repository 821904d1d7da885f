//! What the rewrites need to know of a module as a whole.

use std::collections::HashSet;

use wasmparser::{
    ConstExpr, Element, ElementItems, ElementKind, ExternalKind, FuncType, FunctionBody, KnownCustom, Name,
    NameSectionReader, Operator, Parser, Payload, TypeRef, Validator,
};

use super::{Rewritten, Unusable};
use crate::exec::sandbox::engine::FEATURES;

/// A function that a module defines.
pub(super) struct Function<'a> {
    pub type_index: u32,
    pub signature: FuncType,
    pub body: FunctionBody<'a>,
}

/// The function table of a linked module, which one segment fills.
#[derive(Default)]
pub(super) struct TableEntries {
    pub size: i64,
    /// The index of the first entry that is filled.
    pub start: i64,
    pub functions: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub types: Vec<FuncType>,
    /// How many functions are imported. Their indices come before those of the defined ones.
    pub imported: u32,
    pub defined: Vec<Function<'a>>,
    /// Each function's name and index, where the module gives names.
    pub names: Vec<(&'a str, u32)>,
    pub table: TableEntries,
    /// The functions that can end up in the table.
    pub address_taken: HashSet<u32>,
    /// The first value of each global, where that is a 64-bit constant.
    pub globals: Vec<Option<i64>>,
    pub memories: Vec<wasmparser::MemoryType>,
    pub exports: Vec<wasmparser::Export<'a>>,
    pub data: Vec<wasmparser::Data<'a>>,
}

impl<'a> Outline<'a> {
    /// A module is validated before its code is rewritten, so it cannot name the locals, the globals
    /// and the memory that are added.
    pub fn read_valid(wasm: &'a [u8]) -> Rewritten<Self> {
        Validator::new_with_features(FEATURES).validate_all(wasm)?;
        Self::read(wasm)
    }

    pub fn read(wasm: &'a [u8]) -> Rewritten<Self> {
        let mut outline = Self::default();
        let mut type_indices: Vec<u32> = Vec::new();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::TypeSection(section) => {
                    outline.types = section.into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
                }
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        match import?.ty {
                            TypeRef::Func(_) => outline.imported += 1,
                            TypeRef::Global(_) => outline.globals.push(None),
                            TypeRef::Memory(memory) => outline.memories.push(memory),
                            _ => {}
                        }
                    }
                }
                Payload::FunctionSection(section) => type_indices = section.into_iter().collect::<Result<_, _>>()?,
                Payload::TableSection(section) => {
                    for table in section {
                        outline.table.size = table?.ty.initial as i64;
                    }
                }
                Payload::MemorySection(section) => {
                    outline.memories.extend(section.into_iter().collect::<Result<Vec<_>, _>>()?);
                }
                Payload::GlobalSection(section) => {
                    for global in section {
                        let value = outline.read_constant(&global?.init_expr)?;
                        outline.globals.push(value);
                    }
                }
                Payload::ExportSection(section) => {
                    outline.exports = section.into_iter().collect::<Result<_, _>>()?;
                    let functions = outline.exports.iter().filter(|export| export.kind == ExternalKind::Func);
                    outline.address_taken.extend(functions.map(|export| export.index));
                }
                Payload::ElementSection(section) => {
                    for element in section {
                        outline.read_elements(element?)?;
                    }
                }
                Payload::CodeSectionEntry(body) => {
                    let no_type = || Unusable("a function has no type".into());
                    let type_index = *type_indices.get(outline.defined.len()).ok_or_else(no_type)?;
                    let signature = outline.types.get(type_index as usize).ok_or_else(no_type)?.clone();
                    outline.defined.push(Function { type_index, signature, body });
                }
                Payload::DataSection(section) => outline.data = section.into_iter().collect::<Result<_, _>>()?,
                Payload::CustomSection(section) => {
                    if let KnownCustom::Name(names) = section.as_known() {
                        outline.read_names(names);
                    }
                }
                _ => {}
            }
        }
        Ok(outline)
    }

    /// Names are no part of a module's meaning, so malformed ones only end the list.
    fn read_names(&mut self, section: NameSectionReader<'a>) {
        for subsection in section.map_while(Result::ok) {
            if let Name::Function(names) = subsection {
                self.names.extend(names.into_iter().map_while(Result::ok).map(|naming| (naming.name, naming.index)));
            }
        }
    }

    /// Returns the value of a 64-bit constant, and takes note of a reference to a function.
    fn read_constant(&mut self, expression: &ConstExpr) -> Rewritten<Option<i64>> {
        match expression.get_operators_reader().read()? {
            Operator::I64Const { value } => return Ok(Some(value)),
            Operator::RefFunc { function_index } => _ = self.address_taken.insert(function_index),
            _ => {}
        }
        Ok(None)
    }

    fn read_elements(&mut self, element: Element) -> Rewritten<()> {
        if let ElementKind::Active { offset_expr, .. } = &element.kind {
            self.table.start = self.read_constant(offset_expr)?.unwrap_or(0);
        }
        match element.items {
            ElementItems::Functions(functions) => {
                self.table.functions = functions.into_iter().collect::<Result<_, _>>()?;
                self.address_taken.extend(&self.table.functions);
            }
            ElementItems::Expressions(_, expressions) => {
                for expression in expressions {
                    self.read_constant(&expression?)?;
                }
            }
        }
        Ok(())
    }

    /// The signature of a function that the module defines.
    pub fn signature(&self, index: u32) -> Option<&FuncType> {
        Some(&self.defined.get(index.checked_sub(self.imported)? as usize)?.signature)
    }

    fn export_of_kind(&self, kind: ExternalKind, name: &str) -> Option<u32> {
        self.exports.iter().find(|export| export.kind == kind && export.name == name).map(|export| export.index)
    }

    /// The index of an exported function.
    pub fn export(&self, name: &str) -> Rewritten<u32> {
        self.export_of_kind(ExternalKind::Func, name).ok_or_else(|| Unusable(format!("it does not export `{name}`")))
    }

    /// The address of a variable, which the linker exports as a global.
    pub fn exported_address(&self, name: &str) -> Option<u64> {
        let global = self.export_of_kind(ExternalKind::Global, name)?;
        Some((*self.globals.get(global as usize)?)? as u64)
    }
}
