//! Lets a C function be called with another signature than its own, as it can be on x86-64.
//!
//! There, integers and floats each travel in their own row of registers, so a call works whatever
//! their widths, and with too few or too many. WebAssembly traps instead. So each such call goes
//! through an adapter that does what the registers would.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{
    CodeSection, ConstExpr, ElementSection, Elements, Function, FunctionSection, InstructionSink, TableSection,
};
use wasmparser::{FuncType, FunctionBody, Operator, ValType};

use super::outline::TableEntries;
use super::{Outline, Payload, Rewritten, rebuild};

/// For a direct call with the wrong signature, the linker and the compiler each write a function
/// that traps. This gives the name of the function that was meant, from the name of such a stub.
fn meant_by_stub(name: &str) -> Option<&str> {
    let by_compiler = || Some(name.strip_prefix(".L")?.split_once("_bitcast_invalid")?.0);
    name.strip_prefix("signature_mismatch:").or_else(by_compiler)
}

/// Whether a linked module has such stubs. The linker then drops the functions that they stand for,
/// unless it is told to keep everything.
pub fn has_mismatched_calls(wasm: &[u8]) -> Rewritten<bool> {
    Ok(Outline::read(wasm)?.names.iter().any(|(name, _)| meant_by_stub(name).is_some()))
}

/// Makes the stubs of a linked module call the functions that were meant, and lets a pointer to
/// one of `own_functions` be called with any signature.
pub fn adapt_signatures(wasm: &[u8], own_functions: &HashSet<String>) -> Rewritten {
    let outline = Outline::read_valid(wasm)?;
    // The library has static functions with common names. The program's own are linked first, and so win.
    let by_name: HashMap<&str, u32> = outline.names.iter().rev().copied().collect();
    let stubs = outline.names.iter().filter_map(|(name, stub)| Some((*stub, *by_name.get(meant_by_stub(name)?)?)));
    let stubs: HashMap<u32, u32> = stubs.collect();
    let own = own_functions.iter().filter_map(|name| by_name.get(name.as_str()).copied()).collect();
    let tables = TableCopies::plan(&outline, &own)?;

    rebuild(wasm, |payload, module| {
        match payload {
            Payload::FunctionSection(section) => {
                let mut functions = FunctionSection::new();
                RoundtripReencoder.parse_function_section(&mut functions, section.clone())?;
                for adapter in &tables.adapters {
                    functions.function(adapter.type_index);
                }
                module.section(&functions)
            }
            Payload::TableSection(section) => {
                let mut section_copy = TableSection::new();
                for table in section.clone() {
                    let mut kind = RoundtripReencoder.table_type(table?.ty)?;
                    kind.minimum *= 1 + tables.copies.len() as u64;
                    kind.maximum = Some(kind.minimum);
                    section_copy.table(kind);
                }
                module.section(&section_copy)
            }
            Payload::ElementSection(section) => {
                let mut elements = ElementSection::new();
                RoundtripReencoder.parse_element_section(&mut elements, section.clone())?;
                for copy in tables.copies.values() {
                    let start = ConstExpr::i64_const(copy.distance + outline.table.start);
                    elements.active(None, &start, Elements::Functions(copy.functions.as_slice().into()));
                }
                module.section(&elements)
            }
            Payload::CodeSectionStart { .. } => {
                let mut code = CodeSection::new();
                for (index, function) in (outline.imported..).zip(&outline.defined) {
                    code.function(&match stubs.get(&index) {
                        Some(meant) => write_adapter(&outline, &function.signature, *meant),
                        None => tables.redirect_calls(&function.body)?,
                    });
                }
                for adapter in &tables.adapters {
                    code.function(&write_adapter(
                        &outline,
                        &outline.types[adapter.type_index as usize],
                        adapter.callee,
                    ));
                }
                module.section(&code)
            }
            _ => return Ok(false),
        };
        Ok(true)
    })
}

/// A function of this type that is added, and calls `callee`.
struct Adapter {
    type_index: u32,
    callee: u32,
}

/// The function table as the indirect calls of one type see it.
struct TableCopy {
    /// How far from the original it lies.
    distance: i64,
    functions: Vec<u32>,
}

/// For each type of indirect call that needs one, a copy of the table with adapters in place of
/// the program's own functions of other types. A call of the right type stays as fast as it was.
#[derive(Default)]
struct TableCopies {
    copies: BTreeMap<u32, TableCopy>,
    adapters: Vec<Adapter>,
}

impl TableCopies {
    /// Beyond this many adapters, calls through pointers stay strict.
    const MAX_ADAPTERS: usize = 2_000;

    fn plan(outline: &Outline, own: &HashSet<u32>) -> Rewritten<Self> {
        let mut called_types = BTreeSet::new();
        for function in &outline.defined {
            for operator in function.body.get_operators_reader()? {
                if let Operator::CallIndirect { type_index, .. } = operator? {
                    called_types.insert(type_index);
                }
            }
        }
        let mut plan = Self::default();
        let TableEntries { size, functions, .. } = &outline.table;
        if called_types.len() * functions.iter().filter(|entry| own.contains(entry)).count() > Self::MAX_ADAPTERS {
            return Ok(plan);
        }
        for type_index in called_types {
            let called_as = Some(&outline.types[type_index as usize]);
            let mut copy = functions.clone();
            for entry in copy.iter_mut().filter(|entry| own.contains(entry) && outline.signature(**entry) != called_as)
            {
                let adapter = outline.imported + (outline.defined.len() + plan.adapters.len()) as u32;
                plan.adapters.push(Adapter { type_index, callee: *entry });
                *entry = adapter;
            }
            if copy != *functions {
                let distance = (1 + plan.copies.len() as i64) * size;
                plan.copies.insert(type_index, TableCopy { distance, functions: copy });
            }
        }
        Ok(plan)
    }

    /// Copies a function, with each indirect call looking in the copy for its type.
    fn redirect_calls(&self, source: &FunctionBody) -> Rewritten<Function> {
        let mut function = RoundtripReencoder.new_function_with_parsed_locals(source)?;
        for operator in source.get_operators_reader()? {
            let operator = operator?;
            if let Operator::CallIndirect { type_index, .. } = &operator
                && let Some(copy) = self.copies.get(type_index)
            {
                function.instructions().i64_const(copy.distance).i64_add();
            }
            function.instruction(&RoundtripReencoder.instruction(operator)?);
        }
        Ok(function)
    }
}

fn is_integer(kind: ValType) -> bool {
    matches!(kind, ValType::I32 | ValType::I64)
}

/// A function with the signature `called_as`, which calls `callee`.
fn write_adapter(outline: &Outline, called_as: &FuncType, callee: u32) -> Function {
    let mut function = Function::new([]);
    let code = &mut function.instructions();
    let Some(signature) = outline.signature(callee) else {
        code.unreachable().end();
        return function;
    };
    let given = (0..).zip(called_as.params().iter().copied());
    let (integers, floats): (Vec<_>, Vec<_>) = given.partition(|(_, kind)| is_integer(*kind));
    let (mut integers, mut floats) = (integers.into_iter(), floats.into_iter());
    for wanted in signature.params() {
        let argument = if is_integer(*wanted) { integers.next() } else { floats.next() };
        if let Some((local, _)) = argument {
            code.local_get(local);
        }
        write_conversion(code, argument.map(|(_, kind)| kind), Some(*wanted));
    }
    code.call(callee);
    write_conversion(code, signature.results().first().copied(), called_as.results().first().copied());
    code.end();
    function
}

/// Turns the value on the stack, if there is one, into what a register would be read as. Where
/// x86-64 would read whatever the register last held, this gives zero.
fn write_conversion(code: &mut InstructionSink, given: Option<ValType>, wanted: Option<ValType>) {
    use ValType::{F32, F64, I32, I64};
    match (given, wanted) {
        _ if given == wanted => code,
        (Some(I32), Some(I64)) => code.i64_extend_i32_u(),
        (Some(I64), Some(I32)) => code.i32_wrap_i64(),
        (Some(F32), Some(F64)) => code.i32_reinterpret_f32().i64_extend_i32_u().f64_reinterpret_i64(),
        (Some(F64), Some(F32)) => code.i64_reinterpret_f64().i32_wrap_i64().f32_reinterpret_i32(),
        (Some(_), _) => write_zero(code.drop(), wanted),
        (None, _) => write_zero(code, wanted),
    };
}

fn write_zero<'a, 'b>(code: &'a mut InstructionSink<'b>, kind: Option<ValType>) -> &'a mut InstructionSink<'b> {
    match kind {
        None => code,
        Some(ValType::I32) => code.i32_const(0),
        Some(ValType::I64) => code.i64_const(0),
        Some(ValType::F32) => code.f32_const(0.0.into()),
        Some(ValType::F64) => code.f64_const(0.0.into()),
        Some(ValType::V128) => code.v128_const(0),
        Some(ValType::Ref(_)) => code.unreachable(),
    }
}
