//! Seeded properties of the comparer, the digester and the module rewriting.

use fuelrun::exec::Sink;
use fuelrun::exec::sandbox::rewrite;
use fuelrun::judge::compare::{Comparer, Comparison, Digester, Mode};
use fuelrun::judge::tidy;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::property_cases;

/// An answer and a nearly equal output, after a common start that may end near a batch's end.
fn texts() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    let piece = || select(&["1", "12", "a", "A", "0.5", " ", "  ", "\n", "\n\n", "\r\n", " \n", "\t"][..]);
    let start = prop_oneof![Just(0), 64_400..65_600usize];
    (start, prop::collection::vec((piece(), prop::option::weighted(0.15, piece())), 0..14), 0..2usize).prop_map(
        |(start, pieces, tail)| {
            let filler = |size: usize| "123 45\n".chars().cycle().take(size).collect::<String>();
            let (answer, output): (String, String) =
                pieces.into_iter().map(|(piece, other)| (piece, other.unwrap_or(piece))).unzip();
            [answer, output].map(|middle| [filler(start), middle, filler(tail * 3000)].concat().into_bytes()).into()
        },
    )
}

fn fed<S: Sink>(mut sink: S, bytes: &[u8], cuts: &[Index]) -> S {
    let mut start = 0;
    for end in itertools::sorted(cuts.iter().map(|cut| cut.index(bytes.len() + 1))).chain([bytes.len()]) {
        sink.write(&bytes[std::mem::replace(&mut start, end)..end]);
    }
    sink
}

/// Each mode's definition, written the plain way.
fn plainly_equal(mode: Mode, answer: &[u8], output: &[u8]) -> bool {
    let [answer, output] = [answer, output].map(|bytes| std::str::from_utf8(bytes).unwrap());
    let lines = |text| str::trim_end(text).split('\n').map(|line| line.split_whitespace().collect::<Vec<_>>());
    match mode {
        Mode::Tokens => answer.split_whitespace().eq(output.split_whitespace()),
        Mode::Lines => lines(answer).eq(lines(output)),
        _ => answer == output,
    }
}

proptest! {
    #![proptest_config(property_cases(3000))]

    #[test]
    fn comparison_and_digest_agree_however_the_output_is_split(
        (answer, output) in texts(),
        mode in select(&[Mode::Tokens, Mode::Lines, Mode::Exact][..]),
        cuts in prop::collection::vec(any::<Index>(), 0..9),
    ) {
        let compare = |cuts| fed(Comparer::new(Comparison { mode, ..Comparison::default() }, answer.clone().into()), &output, cuts).finish();
        let digest = |text, cuts| fed(Digester::new(mode), text, cuts).finish(b"");
        let equal = plainly_equal(mode, &answer, &output);
        prop_assert_eq!(compare(&cuts), compare(&[]));
        prop_assert_eq!(compare(&cuts).is_none(), equal);
        prop_assert_eq!(digest(&output, &cuts), digest(&output, &[]));
        prop_assert_eq!(digest(&output, &cuts).answer == digest(&answer, &[]).answer, equal);
    }

    #[test]
    fn tidying_undoes_what_editors_do(text in "([a-c \r]{0,3}[a-c]\n){0,5}", bom in select(&["", "\u{feff}"][..]), cut in 0..2usize) {
        let saved = format!("{bom}{}", text[..text.len().saturating_sub(cut)].replace('\n', "\r\n"));
        prop_assert_eq!(tidy(saved.into()), text.as_bytes());
    }

    #[test]
    fn lowering_keeps_a_module_valid_and_never_panics_on_a_damaged_one(damage in prop::collection::vec((any::<Index>(), any::<u8>()), 0..4)) {
        let mut wasm = wat::parse_str(r#"(module (memory i64 2) (global (mut i64) (i64.const 9)) (data (i64.const 70000) "x")
            (func (export "fuelrun_stack_grew") (param i64) (result i64) (local f64)
                (global.set 0 (i64.load offset=70000 (local.get 0))) (f64.store (local.get 0) (local.get 1))
                (memory.copy (local.get 0) (local.get 0) (memory.size)) (memory.grow (local.get 0))))"#).unwrap();
        for (place, byte) in &damage {
            *place.get_mut(&mut wasm) = *byte;
        }
        let lowered = rewrite::check_limits(&wasm).and_then(|()| rewrite::lower(&wasm, rewrite::Role::Program));
        prop_assert!(!damage.is_empty() || wasmparser::validate(&lowered.unwrap()).is_ok());
    }
}
