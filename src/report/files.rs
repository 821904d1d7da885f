//! Results as files. Each is written as results come, so its size costs no memory.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use quick_xml::events::{BytesEnd, BytesStart, BytesText, Event};

use super::text::{inline, printable};
use crate::exec::Speed;
use crate::jobs::grade::{Graded, id_text};
use crate::jobs::stress::Finding;
use crate::jobs::{Points, SolutionResult};
use crate::judge::{CaseResult, Verdict};
use crate::output::Output;
use crate::{At, Result};

/// A format of results.
#[derive(Clone, Copy)]
pub enum Format {
    /// One JSON object a line.
    Lines,
    /// A gradebook.
    Csv,
    /// JUnit XML: a suite for each submission.
    Junit,
    /// One self-contained page.
    Html,
}

type Buffered = BufWriter<Output>;

trait Encoder: Send {
    fn add(&mut self, graded: &Graded) -> io::Result<()>;
    /// Ends the file, and hands it back.
    fn finish(self: Box<Self>, meter: &str) -> io::Result<Buffered>;
}

/// One batch's files of results. Unless they are finished, none of them appears.
pub struct ResultFiles(Vec<(PathBuf, Box<dyn Encoder>)>);

impl ResultFiles {
    /// Starts each output in its format.
    pub fn start(outputs: impl IntoIterator<Item = (Output, Format)>, points: &Points) -> Result<Self> {
        let mut files = Vec::new();
        for (output, format) in outputs {
            let (path, file) = (output.path().to_owned(), BufWriter::new(output));
            let encoder: Box<dyn Encoder> = match format {
                Format::Lines => Box::new(Lines(file, Instant::now())),
                Format::Csv => Box::new(Gradebook::start(file, points).at("write", &path)?),
                Format::Junit => Box::new(Junit::start(file).at("write", &path)?),
                Format::Html => {
                    Box::new(Page { file, solutions: Vec::new(), cells: 0, left_out: 0, speed: Speed::REFERENCE })
                }
            };
            files.push((path, encoder));
        }
        Ok(Self(files))
    }

    /// Whether there are no files to write.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the next result to each file.
    pub fn add(&mut self, graded: &Graded) -> Result<()> {
        self.0.iter_mut().try_for_each(|(path, encoder)| encoder.add(graded).at("write", path))
    }

    /// Ends the files, and puts them in place.
    pub fn finish(self, meter: &str) -> Result<()> {
        let mut outputs = Vec::new();
        for (path, encoder) in self.0 {
            outputs.push(encoder.finish(meter).at("write", &path)?.into_inner().at("write", &path)?);
        }
        Output::commit_all(outputs)
    }
}

struct Lines(Buffered, Instant);

impl Encoder for Lines {
    fn add(&mut self, graded: &Graded) -> io::Result<()> {
        // In one write, so that the buffer never sends half a line.
        self.0.write_all((serde_json::to_string(graded)? + "\n").as_bytes())?;
        if self.1.elapsed() > Duration::from_millis(200) {
            self.1 = Instant::now();
            self.0.flush()?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: &str) -> io::Result<Buffered> {
        Ok(self.0)
    }
}

/// Text that no spreadsheet takes for a formula.
fn cell(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with('\t') {
        format!("'{text}")
    } else {
        text
    }
}

struct Gradebook(csv::Writer<Buffered>, Vec<String>);

impl Gradebook {
    fn start(file: Buffered, points: &Points) -> io::Result<Self> {
        let (mut csv, groups) = (csv::Writer::from_writer(file), Vec::from_iter(points.0.keys().cloned()));
        let columns = ["id", "problem", "verdict", "passed", "total", "score", "max_score", "sandboxed", "detail"];
        csv.write_record(columns.into_iter().chain(groups.iter().map(String::as_str)).map(cell))?;
        Ok(Self(csv, groups))
    }
}

impl Encoder for Gradebook {
    fn add(&mut self, graded: &Graded) -> io::Result<()> {
        // Without points, each case is worth one.
        let (score, most) = graded
            .score
            .as_ref()
            .map_or((graded.passed as f64, graded.total as f64), |score| (score.score, score.max_score));
        let texts = [&graded.id, &graded.problem].map(|id| cell(&id_text(id)));
        let figures = [
            graded.verdict.to_string(),
            graded.passed.to_string(),
            graded.total.to_string(),
            super::grade::points(score),
            most.to_string(),
            graded.sandboxed.to_string(),
        ];
        let groups = self
            .1
            .iter()
            .map(|group| super::grade::points(graded.score.as_ref().map_or(0.0, |score| score.groups[group])));
        Ok(self.0.write_record(
            texts.into_iter().chain(figures).chain([cell(&super::grade::first_failure(graded))]).chain(groups),
        )?)
    }

    fn finish(self: Box<Self>, _: &str) -> io::Result<Buffered> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

struct Junit(quick_xml::Writer<Buffered>);

impl Junit {
    fn start(mut file: Buffered) -> io::Result<Self> {
        writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        let mut xml = quick_xml::Writer::new_with_indent(file, b' ', 2);
        xml.write_event(Event::Start(BytesStart::new("testsuites").with_attributes([("name", "fuelrun")])))?;
        Ok(Self(xml))
    }
}

fn element_for(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::AC => None,
        Verdict::SKIP => Some("skipped"),
        Verdict::JE => Some("error"),
        _ => Some("failure"),
    }
}

impl Encoder for Junit {
    fn add(&mut self, graded: &Graded) -> io::Result<()> {
        let name = inline(&id_text(&graded.id));
        let build = [CaseResult::without_run("build", graded.verdict, graded.detail.clone().unwrap_or_default())];
        let cases = if graded.cases.is_empty() { &build[..] } else { &graded.cases };
        let counted =
            |element| cases.iter().filter(|case| element_for(case.verdict) == Some(element)).count().to_string();
        let totals = [
            ("tests", cases.len().to_string()),
            ("failures", counted("failure")),
            ("errors", counted("error")),
            ("skipped", counted("skipped")),
        ];
        let suite = self
            .0
            .create_element("testsuite")
            .with_attribute(("name", &*name))
            .with_attributes(totals.iter().map(|(key, value)| (*key, &**value)));
        suite.write_inner_content(|xml| {
            let mut properties = vec![("sandboxed", graded.sandboxed.to_string())];
            if !graded.speed.is_reference() {
                properties.push(("speed", graded.speed.to_string()));
            }
            xml.create_element("properties").write_inner_content(|xml| {
                for (name, value) in &properties {
                    xml.create_element("property")
                        .with_attributes([("name", *name), ("value", value)])
                        .write_empty()?;
                }
                Ok(())
            })?;
            for case in cases {
                let time = format!("{:.6}", case.cost.seconds.unwrap_or(0.0));
                let test = xml.create_element("testcase").with_attributes([
                    ("name", &*inline(&case.name)),
                    ("classname", &name),
                    ("time", &time),
                ]);
                let detail = printable(case.detail.as_deref().unwrap_or_default());
                let kind = case.verdict.to_string();
                let about = [("type", &*kind), ("message", detail.lines().next().unwrap_or_default())];
                match element_for(case.verdict) {
                    Some(element) => test.write_inner_content(|xml| {
                        xml.create_element(element)
                            .with_attributes(about)
                            .write_text_content(BytesText::new(&detail))
                            .map(drop)
                    }),
                    None => test.write_empty(),
                }?;
            }
            Ok(())
        })?;
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &str) -> io::Result<Buffered> {
        self.0.write_event(Event::End(BytesEnd::new("testsuites")))?;
        self.0.get_mut().write_all(b"\n")?;
        Ok(self.0.into_inner())
    }
}

struct Page {
    file: Buffered,
    solutions: Vec<SolutionResult>,
    cells: usize,
    left_out: usize,
    speed: Speed,
}

impl Encoder for Page {
    fn add(&mut self, graded: &Graded) -> io::Result<()> {
        // More would be too much for a browser.
        if self.solutions.len() >= 2000 || self.cells >= 100_000 {
            self.left_out += 1;
            return Ok(());
        }
        self.speed = graded.speed;
        self.cells += graded.cases.len();
        let Graded { verdict, score, detail, cases, .. } = graded.clone();
        self.solutions.push(SolutionResult {
            verdict,
            score,
            detail,
            cases,
            ..SolutionResult::named(id_text(&graded.id), graded.sandboxed)
        });
        Ok(())
    }

    fn finish(mut self: Box<Self>, meter: &str) -> io::Result<Buffered> {
        self.file.write_all(super::html::page(&self.solutions, self.left_out, meter, self.speed).as_bytes())?;
        Ok(self.file)
    }
}

/// The CSV file of a stress test's mismatches. Unless it is finished, it does not appear.
pub struct Mismatches {
    path: PathBuf,
    csv: csv::Writer<Output>,
}

impl Mismatches {
    /// Starts it with its header.
    pub fn start(output: Output) -> Result<Self> {
        let mut file = Self { path: output.path().into(), csv: csv::Writer::from_writer(output) };
        file.write(["test case", "not working output", "working output"].map(String::from))?;
        Ok(file)
    }

    /// Adds a row. It is not buffered, so a pipe's reader sees it at once.
    pub fn add(&mut self, finding: &Finding) -> Result<()> {
        let texts = [&finding.input[..], &finding.actual, finding.expected.as_deref().unwrap_or_default()];
        self.write(texts.map(|text| cell(String::from_utf8_lossy(text).trim())))
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result<()> {
        self.csv.into_inner().map_err(csv::IntoInnerError::into_error).at("write", &self.path)?.commit()
    }

    fn write(&mut self, row: [String; 3]) -> Result<()> {
        self.csv.write_record(row).map_err(io::Error::from).and_then(|()| self.csv.flush()).at("write", &self.path)
    }
}
