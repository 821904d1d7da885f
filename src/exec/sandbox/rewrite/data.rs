//! Moves a module's initialised data, and drops the zeros from it.

use std::ops::Range;

use wasm_encoder::{ConstExpr, DataSection};
use wasmparser::{Data, DataKind, DataSectionReader, Operator};

use super::{Rewritten, Unusable};

/// A run of zeros is worth leaving out from about this length.
static ZEROS: [u8; 1 << 16] = [0; 1 << 16];

/// The ranges of `bytes` that are left when long runs of zeros are taken out.
pub(super) fn non_zero_parts(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    for (start, chunk) in (0..).step_by(ZEROS.len()).zip(bytes.chunks(ZEROS.len())) {
        if chunk == ZEROS {
            continue;
        }
        match parts.last_mut() {
            Some(part) if part.end == start => part.end += chunk.len(),
            _ => parts.push(start..start + chunk.len()),
        }
    }
    parts
}

/// Where a segment is put when the module starts. A passive one has no address.
pub(super) fn address_of(segment: &Data) -> Rewritten<Option<u64>> {
    let DataKind::Active { offset_expr, .. } = &segment.kind else { return Ok(None) };
    match offset_expr.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(Some(u64::from(value as u32))),
        Operator::I64Const { value } => Ok(Some(value as u64)),
        _ => Err(Unusable("its data has no fixed address".into())),
    }
}

/// Copies the data section of a linked module, with each segment moved by `distance`. The linker's
/// segments do not overlap and no instruction names one, so they can be split.
pub(super) fn move_data(section: &DataSectionReader, distance: i64) -> Rewritten<DataSection> {
    let mut moved = DataSection::new();
    for segment in section.clone() {
        let segment = segment?;
        // Wizer leaves an empty passive segment in the place of each that it has replaced.
        let Some(address) = address_of(&segment)? else { continue };
        for part in non_zero_parts(segment.data) {
            let start = address.wrapping_add_signed(distance).wrapping_add(part.start as u64);
            moved.active(0, &ConstExpr::i32_const(start as i32), segment.data[part].iter().copied());
        }
    }
    Ok(moved)
}
