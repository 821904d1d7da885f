//! Tells fuelrun's own outputs from other files, by their content.
//!
//! The shapes are spelt out here and not taken from the code that writes them, since they must
//! also match what earlier releases wrote, including a file that a kill cut short. People add marks
//! and notes to gradebooks and result lines, so those two are read to the end.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::IgnoredAny;

/// Enough of a file's start to tell which format it claims to be.
const HEAD_SIZE: u64 = 1024;
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

const GRADEBOOK_HEADER: &str = "id,problem,verdict,passed,total,score,max_score,sandboxed,detail";
// The places of a gradebook's columns.
const VERDICT: usize = 2;
const PASSED: usize = 3;
const TOTAL: usize = 4;
const SCORE: usize = 5;
const DETAIL: usize = 8;
const FIRST_GROUP: usize = 9;

const MISMATCHES_HEADER: &str = "test case,not working output,working output";

const RESULT_FIELDS: [&str; 9] =
    ["id", "problem", "verdict", "passed", "total", "sandboxed", "cases", "schema", "meter"];
const OPTIONAL_RESULT_FIELDS: [&str; 5] = ["score", "max_score", "groups", "detail", "speed"];
/// In alphabetical order.
const BASELINE_FIELDS: [&str; 3] = ["meter", "solutions", "version"];

/// The names in a JSON object.
type Fields = BTreeMap<String, IgnoredAny>;

/// A file that cannot be read is not known to be an output.
pub(super) fn is_earlier_output(path: &Path) -> bool {
    File::open(path).and_then(has_known_shape).unwrap_or(false)
}

fn has_known_shape(mut file: File) -> io::Result<bool> {
    let mut head = Vec::new();
    (&file).take(HEAD_SIZE).read_to_end(&mut head)?;
    file.rewind()?;
    if head.starts_with(ZSTD_MAGIC) {
        return is_runtime_export(file);
    }
    let head = String::from_utf8_lossy(&head);
    let has_line = |start: &str| head.lines().any(|line| line.starts_with(start));
    match head.lines().next().unwrap_or_default() {
        "<!doctype html>" => Ok(has_line("<title>fuelrun report</title>")),
        MISMATCHES_HEADER => Ok(true),
        "{" => Ok(is_baseline(file)),
        first if first.starts_with("<?xml ") => Ok(has_line(r#"<testsuites name="fuelrun">"#)),
        first if first.starts_with(r#"{"id":"#) => has_only_result_lines(file),
        first if first.starts_with(GRADEBOOK_HEADER) => is_gradebook(file),
        first if first.starts_with('.') => Ok(has_line(".TH fuelrun")),
        _ => Ok(false),
    }
}

/// An export is a tar file of folders that are named after a runtime and its recipe's digest.
fn is_runtime_export(file: File) -> io::Result<bool> {
    let runtime_folder =
        regex::bytes::Regex::new("^(zig|c|cpp|python|rust)-[0-9a-f]{12}/?$").expect("the pattern is valid");
    let mut archive = tar::Archive::new(zstd::Decoder::new(file)?);
    let Some(first) = archive.entries()?.next().transpose()? else { return Ok(false) };
    Ok(runtime_folder.is_match(&first.path_bytes()))
}

fn is_baseline(file: File) -> bool {
    serde_json::from_reader::<_, Fields>(BufReader::new(file)).is_ok_and(|fields| fields.keys().eq(BASELINE_FIELDS))
}

fn has_only_result_lines(file: File) -> io::Result<bool> {
    for (index, line) in BufReader::new(file).split(b'\n').enumerate() {
        let is_result = match serde_json::from_slice::<Fields>(&line?) {
            Ok(fields) => {
                let is_known = |name: &str| RESULT_FIELDS.contains(&name) || OPTIONAL_RESULT_FIELDS.contains(&name);
                RESULT_FIELDS.iter().all(|name| fields.contains_key(*name)) && fields.keys().all(|name| is_known(name))
            }
            // A line that was cut short proves nothing, so whole ones must have come before it.
            Err(error) => error.is_eof() && index > 0,
        };
        if !is_result {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_gradebook(mut file: File) -> io::Result<bool> {
    let mut last_byte = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last_byte)?;
    file.rewind()?;
    let mut csv = csv::ReaderBuilder::new().flexible(true).from_reader(file);
    let width = csv.byte_headers()?.len();
    let mut rows = csv.into_byte_records().peekable();
    while let Some(row) = rows.next().transpose()? {
        let is_cut_short = row.len() < width && rows.peek().is_none() && last_byte != *b"\n";
        let is_as_written = row.len() == width && adds_up(&row) && has_fitting_verdict(&row);
        if !is_cut_short && !is_as_written {
            return Ok(false);
        }
    }
    Ok(true)
}

fn number_in(row: &csv::ByteRecord, column: usize) -> Option<f64> {
    str::from_utf8(row.get(column)?).ok()?.parse().ok()
}

/// Whether a gradebook's row still has a verdict that fits its counts and its detail.
fn has_fitting_verdict(row: &csv::ByteRecord) -> bool {
    let (Some(passed), Some(total)) = (number_in(row, PASSED), number_in(row, TOTAL)) else { return false };
    if &row[VERDICT] == b"AC" {
        // Skipped cases count in the total, so an accepted program need not have passed them all.
        passed > 0.0 && row[DETAIL].is_empty()
    } else {
        passed < total || total == 0.0
    }
}

/// Whether a gradebook's row still has the score that its other cells give: the sum of the groups'
/// columns, or with no groups the number of cases passed. A changed mark or an added column breaks that.
fn adds_up(row: &csv::ByteRecord) -> bool {
    /// Each figure is rounded to two decimals.
    const ROUNDING: f64 = 0.0051;

    let number = |column: usize| number_in(row, column);
    let parts = if row.len() > FIRST_GROUP { FIRST_GROUP..row.len() } else { PASSED..PASSED + 1 };
    let tolerance = ROUNDING * (parts.len() + 1) as f64;
    match (number(SCORE), parts.map(number).sum::<Option<f64>>()) {
        (Some(score), Some(sum)) => (score - sum).abs() <= tolerance,
        _ => false,
    }
}
