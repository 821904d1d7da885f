//! Simplifies the tape of a generator's random draws, as Hypothesis does: fewer draws, and smaller.
//! The generator turns each tape into an input, so every input is one that it could have made.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::shrink::{Search, runs};
use crate::Result;

/// The most draws that one element of a list is taken to need.
const WIDEST_ELEMENT: usize = 4;
const RANDOM_TRIES: usize = 400;

fn values(search: &Search) -> Vec<u64> {
    search.draws.iter().map(|draw| draw.value).collect()
}

fn attempt(search: &mut Search, change: impl FnOnce(&mut Vec<u64>)) -> Result<bool> {
    let mut tape = values(search);
    change(&mut tape);
    Ok(tape != values(search) && search.replay(tape)?.0)
}

pub(super) fn simplify(search: &mut Search) -> Result<()> {
    let mut random = ChaCha8Rng::seed_from_u64(search.seed());
    while !search.is_spent() {
        let before = values(search);
        shorten_lists(search)?;
        delete_runs(search)?;
        if values(search).len() == before.len() {
            lower_values(search)?;
        }
        if values(search) == before && !perturb(search, &mut random)? {
            break;
        }
    }
    Ok(())
}

/// Lowers each draw that decides how many others are made, and deletes draws to match.
fn shorten_lists(search: &mut Search) -> Result<()> {
    let mut index = 0;
    while index < search.draws.len() && !search.is_spent() {
        let length = search.draws.len();
        // A count is seldom larger than the tape that follows it.
        if (1..=length as u64).contains(&search.draws[index].value) {
            let mut tape = values(search);
            tape[index] -= 1;
            let (adopted, made) = search.replay(tape)?;
            if made < length {
                remove_elements(search, index, length - made)?;
                if adopted {
                    continue;
                }
            }
        }
        index += 1;
    }
    Ok(())
}

/// Lowering the draw at `count` by one saves `saved` draws. Tries to make those any element's.
fn remove_elements(search: &mut Search, count: usize, saved: usize) -> Result<()> {
    let mut elements = search.draws[count].value as usize;
    while elements > 0 {
        let widths = if elements == 1 { 1..=saved.min(WIDEST_ELEMENT) } else { saved..=saved };
        for width in
            widths.chain((elements == 1 && saved > WIDEST_ELEMENT).then_some(saved)).map(|width| width * elements)
        {
            let mut start = count + 1;
            while start + width <= search.draws.len()
                && search.draws[count].value >= elements as u64
                && !search.is_spent()
            {
                let removed = attempt(search, |tape| {
                    tape[count] -= elements as u64;
                    tape.drain(start..start + width);
                })?;
                start += if removed { 0 } else { (width / 2).max(1) };
            }
        }
        elements /= 2;
    }
    Ok(())
}

fn delete_runs(search: &mut Search) -> Result<()> {
    for run in runs(search.draws.len()) {
        if search.is_spent() {
            break;
        }
        while run.end <= search.draws.len() && attempt(search, |tape| drop(tape.drain(run.clone())))? {}
    }
    Ok(())
}

fn lower_values(search: &mut Search) -> Result<()> {
    let mut index = 0;
    while let Some(&draw) = search.draws.get(index).filter(|_| !search.is_spent()) {
        // Equal draws are often what makes the failure, so they move together first.
        let twins: Vec<_> = (index..search.draws.len()).filter(|other| search.draws[*other] == draw).collect();
        for places in [&twins[..], &[index]].into_iter().take(twins.len().min(2)) {
            let set = |search: &mut Search, value| {
                attempt(search, |tape| {
                    places.iter().for_each(|place| tape.get_mut(*place).into_iter().for_each(|slot| *slot = value))
                })
            };
            // The middle of a range such as -100..100 is its shortest number.
            if set(search, 0)? || set(search, 1.min(draw.value))? || set(search, draw.most / 2)? {
                continue;
            }
            let (mut passing, mut failing) = (0, search.draws.get(index).map_or(0, |draw| draw.value));
            while failing - passing > 1 + failing / 64 {
                let middle = passing + (failing - passing) / 2;
                *(if set(search, middle)? { &mut failing } else { &mut passing }) = middle;
            }
        }
        index += 1;
    }
    Ok(())
}

/// Escapes a local minimum: lowers one draw while others change at random, until that fails too.
fn perturb(search: &mut Search, random: &mut ChaCha8Rng) -> Result<bool> {
    for _ in 0..RANDOM_TRIES {
        let draws = search.draws.clone();
        if draws.is_empty() || search.is_spent() {
            break;
        }
        // Sizes are drawn early.
        let lowered = random.random_range(0..draws.len()).min(random.random_range(0..draws.len().min(4)));
        // The draws just after a size are often sizes too.
        let kept = random.random_range(0..3);
        let share = [0.1, 0.4, 1.0][random.random_range(0..3)];
        let found = attempt(search, |tape| {
            for (index, draw) in draws.iter().enumerate().skip(lowered + 1 + kept) {
                if random.random_bool(share) {
                    let any = random.random_range(0..=draw.most);
                    tape[index] = [
                        any,
                        any,
                        draw.most,
                        any.min(random.random_range(0..=3)),
                        tape[random.random_range(0..=index)],
                    ][random.random_range(0..5)];
                }
            }
            tape[lowered] = random.random_range(tape[lowered] / 2..=tape[lowered]).min(tape[lowered].saturating_sub(1));
        })?;
        if found {
            return Ok(true);
        }
    }
    Ok(false)
}
