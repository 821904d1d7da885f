//! A case, as it is judged.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::compare::{AnswerDigest, Comparison};

/// The mark with which some editors start a UTF-8 file.
pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// An input and what to check the output against.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Case {
    /// What reports call it.
    pub name: String,
    /// The group that it is in.
    pub group: String,
    /// The input's file name, for a program that opens it itself.
    pub file_name: String,
    /// The input.
    pub input: Bytes,
    /// What to check against.
    pub answer: Answer,
    /// What a package lays down for this case.
    pub rules: CaseRules,
    /// What an oracle took to give the answer.
    #[serde(skip)]
    pub oracle_seconds: f64,
}

/// What an output is checked against.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Answer {
    /// Nothing, unless a checker needs no answer.
    #[default]
    Missing,
    /// The answer itself.
    Text(Bytes),
    /// Its digest.
    Digest(AnswerDigest),
    /// The case cannot be judged, for this reason.
    Faulty(String),
}

/// Settings that differ from case to case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CaseRules {
    /// Replaces the judge's comparison, unless the user chose that.
    pub comparison: Option<Comparison>,
    /// Follow the checker's or interactor's usual arguments.
    pub checker_arguments: Vec<String>,
    /// Are given to each input validator.
    pub validator_arguments: Vec<String>,
}

/// Undoes, in place, what editors do to a text file: a BOM, CRLF and a missing last line end.
/// Binary data stays as it is.
pub fn tidy(mut bytes: Vec<u8>) -> Vec<u8> {
    let has_marks = bytes.starts_with(BOM) || memchr::memchr(b'\r', &bytes).is_some();
    let is_unfinished = bytes.last().is_some_and(|last| *last != b'\n');
    if !(has_marks || is_unfinished) || memchr::memchr(0, &bytes).is_some() {
        return bytes;
    }
    if has_marks {
        let (mut from, mut size) = (if bytes.starts_with(BOM) { BOM.len() } else { 0 }, 0);
        while from < bytes.len() {
            let end = memchr::memchr(b'\r', &bytes[from..]).map_or(bytes.len(), |offset| from + offset);
            let is_lone = end < bytes.len() && bytes.get(end + 1) != Some(&b'\n');
            let kept = from..end + usize::from(is_lone);
            bytes.copy_within(kept.clone(), size);
            (from, size) = (end + 1, size + kept.len());
        }
        bytes.truncate(size);
    }
    if bytes.last().is_some_and(|last| *last != b'\n') {
        bytes.reserve_exact(1);
        bytes.push(b'\n');
    }
    bytes
}

/// Why a file cannot be what its author meant, if that shows.
pub fn misencoded(bytes: &[u8]) -> Option<&'static str> {
    let lines_end_in_cr = bytes.last() == Some(&b'\r') && memchr::memchr(b'\n', bytes).is_none();
    match () {
        () if crate::program::is_utf16(bytes) => Some("is saved as UTF-16; save it as UTF-8"),
        () if bytes.starts_with(b"version https://git-lfs.") => Some("is a Git LFS pointer; run `git lfs pull`"),
        () if lines_end_in_cr => Some("has lines that end in CR alone; save it with LF or CRLF"),
        () => None,
    }
}
