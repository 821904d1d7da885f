//! Pairs the files of a tests folder into cases.

use std::collections::{BTreeMap, BTreeSet};

use rayon::slice::ParallelSliceMut;

use super::Entry;

/// The extensions of answers, the preferred one first.
/// The extensions of answer files.
pub const ANSWERS: [&str; 3] = ["ans", "out", "ok"];

/// The convention that a tests folder follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `NAME.in` with `NAME.ans`, `NAME.out` or `NAME.ok`.
    Pairs,
    /// `atN.txt` with `atN.expected.txt`, for a program that opens the file itself.
    Acceptance,
}

fn folder_and_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn stem_and_extension(path: &str) -> (&str, &str) {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).unwrap_or((path, ""))
}

/// A case that `stress` added must not change how the others are read.
fn is_saved_by_stress(path: &str) -> bool {
    let (prefix, number) = stem_and_extension(stem_and_extension(folder_and_name(path).1).0);
    ["gen", "worst"].contains(&prefix) && number.parse::<u64>().is_ok()
}

/// The layout, the cases in natural order, and notes for the user.
pub(super) fn arrange(mut files: Vec<String>, out_is_answer: bool) -> (Layout, Vec<Entry>, Vec<String>) {
    files.par_sort_unstable();
    let is_acceptance_test = |path: &String| {
        let number = folder_and_name(path).1.strip_prefix("at").and_then(|rest| rest.strip_suffix(".txt"));
        number.is_some_and(|number| number.starts_with(|first: char| first.is_ascii_digit()))
            || path.contains(".expected.")
    };
    let mut notes = Vec::new();
    let (saved, own): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| is_saved_by_stress(path));
    let (layout, mut entries) = if !own.iter().any(|path| path.ends_with(".in")) && own.iter().any(is_acceptance_test) {
        (Layout::Acceptance, acceptance_tests(&own))
    } else {
        (Layout::Pairs, pairs(&own, out_is_answer, &mut notes))
    };
    entries.extend(pairs(&saved, out_is_answer, &mut notes));
    // The sort is stable, so names that tie stay in string order.
    entries.par_sort_by(|one, other| match one.group == other.group {
        true => natord::compare_ignore_case(&one.name, &other.name),
        false => natord::compare_ignore_case(&one.group, &other.group).then_with(|| one.group.cmp(&other.group)),
    });
    (layout, entries, notes)
}

fn acceptance_tests(files: &[String]) -> Vec<Entry> {
    let tests = files
        .iter()
        .filter(|path| !folder_and_name(path).1.contains("expected") && *path != super::manifest::FILE_NAME);
    let entries = tests.map(|path| {
        let (stem, extension) = stem_and_extension(path);
        let answer = Some(format!("{stem}.expected.{extension}").trim_end_matches('.').into());
        Entry {
            name: stem.into(),
            group: folder_and_name(path).0.into(),
            input: path.clone(),
            answer,
            ..Entry::default()
        }
    });
    entries.collect()
}

fn pairs(files: &[String], out_is_answer: bool, notes: &mut Vec<String>) -> Vec<Entry> {
    // A folder with `in/` is one group with all that lies beneath it.
    let split: BTreeSet<&str> = files
        .iter()
        .filter_map(|path| if path.starts_with("in/") { Some("") } else { Some(path.split_once("/in/")?.0) })
        .collect();
    let mut groups: BTreeMap<&str, (Vec<&String>, Vec<&String>)> = BTreeMap::new();
    for path in files {
        let mut above = std::iter::once(0).chain(path.match_indices('/').map(|(end, _)| end)).map(|end| &path[..end]);
        let group = groups.entry(above.find(|folder| split.contains(folder)).unwrap_or(folder_and_name(path).0));
        match stem_and_extension(path).1 {
            "in" => group.or_default().0.push(path),
            "out" if !out_is_answer => {}
            extension if ANSWERS.contains(&extension) => group.or_default().1.push(path),
            _ => {}
        }
    }

    let mut entries = Vec::new();
    for (group, (inputs, answers)) in groups {
        // `in/1.in` goes with `out/1.out`.
        let key = |path: &str| {
            let within = stem_and_extension(path).0[group.len()..].trim_start_matches('/');
            within
                .split_once('/')
                .filter(|(first, _)| *first == "in" || ANSWERS.contains(first))
                .map_or(within, |(_, rest)| rest)
                .to_owned()
        };
        let mut by_name = BTreeMap::new();
        for extension in ANSWERS.iter().rev() {
            by_name.extend(
                answers.iter().filter(|path| stem_and_extension(path).1 == *extension).map(|path| (key(path), *path)),
            );
        }
        let mut paired: Vec<_> = inputs.iter().map(|input| by_name.remove(&key(input))).collect();
        if paired.iter().all(Option::is_none) && inputs.len() == answers.len() {
            paired = answers.iter().copied().map(Some).collect();
            notes.push(format!(
                "no names match, so inputs and answers are paired by sorted order: {} with {}",
                inputs[0], answers[0]
            ));
        } else if let Some(orphan) = by_name.values().next() {
            let others = if by_name.len() > 1 {
                format!(", nor have {} more answers beside it", by_name.len() - 1)
            } else {
                String::new()
            };
            notes.push(format!("{orphan} has no input{others}"));
        }
        entries.extend(inputs.into_iter().zip(paired).map(|(input, answer)| Entry {
            name: stem_and_extension(input).0.into(),
            group: group.into(),
            input: input.clone(),
            answer: answer.cloned(),
            ..Entry::default()
        }));
    }
    entries
}
