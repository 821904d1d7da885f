//! Sorts operators into the kinds that the analysis and the meter tell apart.

use wasmparser::Operator;

/// What an operator asks of a processor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Registers, immediates, and conversions that need no instruction.
    Free,
    /// The start or the end of a block.
    Boundary,
    Jump,
    Branch,
    Switch,
    Call,
    IndirectCall,
    /// Work that is handed to wasmtime's runtime.
    Bulk,
    Load,
    Store,
    Select,
    Integer,
    /// On a vector of integers.
    Vector,
    Multiply,
    Divide,
    Float,
    FloatDivide,
}

impl Kind {
    /// Whether wasmtime settles the fuel at such an operator.
    pub fn ends_straight_line(self) -> bool {
        use Kind::*;
        matches!(self, Boundary | Jump | Branch | Switch | Call | IndirectCall | Bulk)
    }
}

/// A floating-point type, or a vector of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Floats {
    F32,
    F64,
    F32x4,
    F64x2,
}

/// All that is known of an operator from its name.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub kind: Kind,
    /// Operands and results, where they do not depend on a type.
    pub arity: Option<(u32, u32)>,
    /// It tells which of two values is the larger.
    pub orders: bool,
    /// It can return a NaN of this type, whose bits the processor chooses.
    pub makes_nan: Option<Floats>,
    /// It takes this type, and what it does with a NaN does not depend on the bits.
    pub ignores_nan_bits: Option<Floats>,
}

const fn has(name: &str, parts: &[&str]) -> bool {
    let Some((part, others)) = parts.split_first() else { return false };
    let (mut rest, part) = (name.as_bytes(), part.as_bytes());
    while rest.len() >= part.len() {
        let mut same = 0;
        while same < part.len() && rest[same] == part[same] {
            same += 1;
        }
        if same == part.len() {
            return true;
        }
        rest = rest.split_at(1).1;
    }
    has(name, others)
}

/// `name` is wasmparser's, between `^` and `$`.
const fn kind(name: &str) -> Kind {
    let is_float = has(name, &["^F32", "^F64"]);
    match () {
        () if has(name, &["^Nop$", "^Drop$", "^Block$", "^Local", "Const$"]) => Kind::Free,
        () if has(name, &["I32WrapI64", "I64ExtendI32U", "Reinterpret"]) => Kind::Free,
        () if has(name, &["^Loop$", "^Else$", "^End$", "^TryTable$", "^Unreachable$"]) => Kind::Boundary,
        () if has(name, &["^Br$", "^Return$"]) => Kind::Jump,
        () if has(name, &["^BrIf$", "^If$"]) => Kind::Branch,
        () if has(name, &["^BrTable$"]) => Kind::Switch,
        () if has(name, &["Call$"]) => Kind::Call,
        () if has(name, &["CallIndirect$"]) => Kind::IndirectCall,
        () if has(name, &["^Memory", "^Table", "^Throw", "^RefFunc", "Drop$"]) => Kind::Bulk,
        () if has(name, &["Load"]) => Kind::Load,
        () if has(name, &["Store"]) => Kind::Store,
        () if has(name, &["Select$"]) => Kind::Select,
        () if is_float && has(name, &["Div", "Sqrt"]) => Kind::FloatDivide,
        () if is_float => Kind::Float,
        () if has(name, &["^I8x", "^I16x", "^I32x", "^I64x", "^V128"]) => Kind::Vector,
        () if has(name, &["Div", "Rem"]) => Kind::Divide,
        () if has(name, &["Mul"]) => Kind::Multiply,
        () => Kind::Integer,
    }
}

const fn traits(name: &str, arity: Option<(u32, u32)>) -> Traits {
    let floats = match () {
        () if has(name, &["^F32x4"]) => Some(Floats::F32x4),
        () if has(name, &["^F64x2"]) => Some(Floats::F64x2),
        () if has(name, &["^F32"]) => Some(Floats::F32),
        () if has(name, &["^F64"]) => Some(Floats::F64),
        () => None,
    };
    let calculates = has(name, &["Add", "Sub", "Mul", "Div", "Sqrt", "Ceil", "Floor", "Trunc", "Nearest"])
        || (has(name, &["Min", "Max"]) && !has(name, &["PMin", "PMax"]));
    let compares = has(name, &["Eq$", "Ne$", "Lt$", "Gt$", "Le$", "Ge$"]);
    Traits {
        kind: kind(name),
        arity,
        orders: has(
            name,
            &["Lt$", "LtS$", "LtU$", "Gt$", "GtS$", "GtU$", "Le$", "LeS$", "LeU$", "Ge$", "GeS$", "GeU$"],
        ),
        makes_nan: if calculates || has(name, &["Demote", "Promote"]) { floats } else { None },
        ignores_nan_bits: if calculates || compares { floats } else { None },
    }
}

impl Traits {
    pub fn of(operator: &Operator) -> Self {
        macro_rules! arity {
            (arity $operands:tt -> $results:tt) => {
                Some(($operands, $results))
            };
            (arity custom) => {
                None
            };
        }
        macro_rules! by_name {
            ($(@$proposal:ident $name:ident $({ $($field:ident: $kind:ty),* })? => $visit:ident ($($arity:tt)*))*) => {
                match operator {
                    $(Operator::$name { .. } => const { traits(concat!("^", stringify!($name), "$"), arity!($($arity)*)) },)*
                    _ => unreachable!("the macro lists every operator"),
                }
            };
        }
        wasmparser::for_each_operator!(by_name)
    }
}
