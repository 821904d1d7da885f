//! Copies the runtime's 128-bit multiplication into its callers: natively it is one instruction,
//! and a call costs ten.

use wasmparser::{FunctionBody, Operator, ValType};

use super::Outline;
use super::kind::Traits;

const PARAMETERS: u32 = 5;
/// The `i64` locals that a copy needs.
pub(super) const LOCALS: u32 = PARAMETERS + 1;
const MOST_BYTES: usize = 64;

/// A function with the shape of `runtimes/c/src/multiply.s`, which is all that makes copying it right.
pub(super) struct Helper<'a> {
    index: u32,
    operators: Vec<Operator<'a>>,
}

impl<'a> Helper<'a> {
    pub fn find(outline: &Outline<'a>) -> Option<Self> {
        (outline.imported..).zip(&outline.defined).find_map(|(index, function)| {
            let (parameters, body) = (function.signature.params(), &function.body);
            let fits = parameters == [ValType::I64; PARAMETERS as usize] && body.as_bytes().len() <= MOST_BYTES;
            Some(Self { index, operators: fits.then(|| straight_line(body))?? })
        })
    }

    pub fn is_called_by(&self, operator: &Operator) -> bool {
        *operator == Operator::Call { function_index: self.index }
    }

    /// What takes the place of a call, using the locals from `first` on.
    pub fn copy(&self, first: u32) -> impl Iterator<Item = Operator<'a>> {
        let arguments = (0..LOCALS).rev().map(move |index| Operator::LocalSet { local_index: first + index });
        let body = self.operators.iter().cloned().map(move |mut operator| {
            if let Operator::LocalGet { local_index }
            | Operator::LocalSet { local_index }
            | Operator::LocalTee { local_index } = &mut operator
            {
                *local_index += first;
            }
            operator
        });
        [Operator::I64Const { value: 0 }].into_iter().chain(arguments).chain(body)
    }
}

fn straight_line<'a>(body: &FunctionBody<'a>) -> Option<Vec<Operator<'a>>> {
    let locals: Vec<_> = body.get_locals_reader().ok()?.into_iter().collect::<Result<_, _>>().ok()?;
    let mut operators: Vec<_> = body.get_operators_reader().ok()?.into_iter().collect::<Result<_, _>>().ok()?;
    operators.pop();
    let is_plain = |operator| !Traits::of(operator).kind.ends_straight_line();
    (locals == [(1, ValType::I64)] && operators.contains(&Operator::I64MulWideU) && operators.iter().all(is_plain))
        .then_some(operators)
}
