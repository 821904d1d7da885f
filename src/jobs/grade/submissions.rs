//! Reads submissions, from a folder or from a JSON Lines file. They are strangers': only their
//! source files are read, and no link is followed out of one.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::judge::{BOM, Verdict};
use crate::program::{Blueprint, Builder, Language, Sources, read_source};
use crate::suite::{is_clutter, list_files, open_folder, open_regular};
use crate::{At, Result, invalid};

const LONGEST_LINE: u64 = 1 << 30;

/// One submission.
pub struct Submission {
    /// Its id.
    pub id: Value,
    /// Its problem's id.
    pub problem: Value,
    /// Its program, or the verdict and the reason that there is none.
    pub program: Result<Blueprint, (Verdict, String)>,
    /// Where it came from, for messages.
    pub place: String,
}

impl Submission {
    /// A submission of one source file.
    pub fn new(builder: &Builder, id: Value, problem: Value, language: &str, source: impl Into<bytes::Bytes>) -> Self {
        let program = builder.languages.named(language).and_then(|language| single(language, source.into()));
        Self {
            place: super::id_text(&id),
            id,
            problem,
            program: program.map_err(|error| (Verdict::JE, error.to_string())),
        }
    }
}

/// Every lone file has one name, so that identical sources are identical programs.
fn single(language: &Language, source: bytes::Bytes) -> Result<Blueprint> {
    Ok(Blueprint::new(language, Sources::single(language.main_file_name(), source).complete(language, None)?))
}

/// A line that is not blank.
pub(super) struct Line {
    pub place: String,
    pub offset: u64,
    pub text: Result<Vec<u8>, String>,
}

pub(super) fn lines(path: &Path) -> Result<impl Iterator<Item = Line> + Send + use<>> {
    let mut file = BufReader::new(File::open(path).at("read", path)?);
    let start = file.fill_buf().at("read", path)?;
    if crate::program::is_utf16(start) {
        return Err(invalid!("{} is saved as UTF-16; save it as UTF-8", path.display()));
    }
    if start.trim_ascii_start().starts_with(b"[") {
        return Err(invalid!("{} is a JSON array, not JSON Lines; `jq -c '.[]'` converts it", path.display()));
    }
    let mut offset = if start.starts_with(BOM) { BOM.len() as u64 } else { 0 };
    file.consume(offset as usize);
    let (name, mut has_failed) = (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), false);
    let all = (1u64..).map_while(move |number| {
        let (mut text, start) = (Vec::new(), offset);
        let read = file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut text);
        let rest = if text.len() as u64 == LONGEST_LINE { file.skip_until(b'\n').unwrap_or(0) } else { 0 };
        offset += (text.len() + rest) as u64;
        let text = match read {
            _ if has_failed => return None,
            Ok(0) => return None,
            Ok(_) if rest > 0 => Err(format!("the line is longer than the limit of {} GiB", LONGEST_LINE >> 30)),
            Ok(_) => Ok(text),
            Err(error) => Err(error.to_string()).inspect_err(|_| has_failed = true),
        };
        Some(Line { place: format!("{name}:{number}"), offset: start, text })
    });
    Ok(all.filter(|line| !line.text.as_ref().is_ok_and(|text| text.trim_ascii().is_empty())))
}

pub(super) fn parse_line<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Result<T, String> {
    serde_json::from_slice(text.trim_ascii_end()).map_err(|error| match text.windows(2).any(|pair| pair == b"\r{") {
        true => "the file has lines that end in CR alone; save it with LF or CRLF".into(),
        false => error.to_string().replace(" at line 1 column", " at column"),
    })
}

/// What identifies a line.
#[derive(Default, Deserialize)]
pub(super) struct Ids {
    pub id: Option<Value>,
    pub problem: Option<Value>,
}

impl Ids {
    /// As much as can be read of a line that does not have the right shape.
    pub fn of(text: &[u8]) -> Self {
        serde_json::from_slice(text).unwrap_or_default()
    }
}

/// A line of submissions. Its language and source must be there, but are null where a model gave no program.
#[derive(Deserialize)]
struct Record {
    id: Value,
    problem: Value,
    #[serde(deserialize_with = "Option::deserialize")]
    language: Option<String>,
    /// Bytes, since a JSON string may hold a lone surrogate, which a `String` cannot.
    #[serde(deserialize_with = "Option::deserialize")]
    source: Option<bytes::Bytes>,
}

/// A sound line whose source is no program is a failed sample. Only a malformed line is an error.
fn read_submission(builder: &Builder, text: &[u8], place: &str) -> Result<Submission, String> {
    let Record { id, problem, language, source } = parse_line(text)?;
    let reason = match (language, source) {
        (_, None) => "the source is null",
        (None, _) => return Err("the language is null".into()),
        (Some(language), Some(source)) if str::from_utf8(&source).is_ok() => {
            return Ok(Submission { place: place.into(), ..Submission::new(builder, id, problem, &language, source) });
        }
        _ if str::from_utf8(text).is_err() => return Err("the line is not UTF-8; save the file as UTF-8".into()),
        _ => "the source is not text: it holds a lone surrogate",
    };
    Ok(Submission { id, problem, program: Err((Verdict::CE, reason.into())), place: place.into() })
}

/// The submissions of a JSON Lines file whose positions `wanted` accepts.
pub fn from_lines<'a>(
    builder: &'a Builder,
    path: &Path,
    wanted: impl Fn(usize) -> bool + Send + 'a,
) -> Result<impl Iterator<Item = Submission> + Send + 'a> {
    let chosen = lines(path)?.enumerate().filter(move |(index, _)| wanted(*index));
    Ok(chosen.map(|(_, Line { place, text, .. })| {
        let submission = text.as_ref().map_err(String::clone).and_then(|text| read_submission(builder, text, &place));
        submission.unwrap_or_else(|reason| {
            let Ids { id, problem } = Ids::of(text.as_deref().unwrap_or_default());
            Submission {
                id: id.unwrap_or_default(),
                problem: problem.unwrap_or_default(),
                program: Err((Verdict::JE, reason)),
                place,
            }
        })
    }))
}

fn names_in(folder: &cap_std::fs::Dir, path: &Path) -> Result<Vec<String>> {
    let entries = folder
        .entries()
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect());
    let mut names: Vec<String> = entries.at("read", path)?;
    names.retain(|name| !is_clutter(name));
    if names.is_empty() {
        return Err(invalid!("{} has no submissions; put a file or a folder there for each", path.display()));
    }
    names.sort_by(|one, other| natord::compare(one, other).then(one.cmp(other)));
    Ok(names)
}

/// How many submissions a folder or a file holds.
pub fn count(path: &Path) -> Result<usize> {
    Ok(if path.is_dir() { names_in(&open_folder(path)?, path)?.len() } else { lines(path)?.count() })
}

/// The entries of a folder, each a file or a folder, whose positions in natural order `wanted` accepts.
pub fn from_folder<'a>(
    builder: &'a Builder,
    path: &Path,
    problem: Value,
    wanted: impl Fn(usize) -> bool,
) -> Result<impl Iterator<Item = Submission> + Send + 'a> {
    let folder = open_folder(path)?;
    let names: Vec<_> = names_in(&folder, path)?
        .into_iter()
        .enumerate()
        .filter(|(index, _)| wanted(*index))
        .map(|(_, name)| name)
        .collect();
    Ok(names.into_iter().map(move |name| {
        let program = read_entry(builder, &folder, &name).map_err(|error| match error {
            crate::Error::Invalid(reason) => (Verdict::CE, reason),
            unreadable => (Verdict::JE, unreadable.to_string()),
        });
        Submission { id: name.clone().into(), problem: problem.clone(), program, place: name }
    }))
}

fn read_entry(builder: &Builder, folder: &cap_std::fs::Dir, name: &str) -> Result<Blueprint> {
    let kind = folder.symlink_metadata(name).at("read", name)?;
    // It could lead to another submission.
    if kind.is_symlink() {
        return Err(std::io::Error::other("it is a link, which is not followed")).at("read", name);
    }
    if kind.is_dir() {
        let own = folder.open_dir(name).at("read", name)?;
        let files = itertools::sorted(list_files(&own).at("read", name)?).collect();
        let (language, sources) = builder.gather_folder(files, |file| Ok(open_regular(&own, file)?.0))?;
        return Ok(Blueprint::new(language, sources.complete(language, None)?));
    }
    let (file, _) = open_regular(folder, name).at("read", name)?;
    match builder.languages.of_file(name.as_ref()) {
        Some(language) => single(language, read_source(file).at("read", name)?),
        None if builder.is_source(name.as_ref()) => Blueprint::read_module(name, file),
        None => Err(invalid!("no language has the extension of {name}")),
    }
}
