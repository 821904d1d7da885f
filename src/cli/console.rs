//! Standard output, and the progress bar beneath it.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fuelrun::At;
use fuelrun::jobs::Event;
use fuelrun::program::Progress;
use fuelrun::report::printable;
use indicatif::{ProgressBar, ProgressStyle};

const REDRAW: Duration = Duration::from_millis(80);

#[derive(Clone)]
pub struct Console {
    /// Whether standard output is for one JSON document and nothing else.
    pub json: bool,
    bar: ProgressBar,
    /// Text waits here, since a write and a redraw for each case would take longer than judging it.
    pending: Arc<Mutex<String>>,
    task: Arc<Mutex<String>>,
    failure: Arc<Mutex<Option<io::Error>>>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let bar = ProgressBar::no_length().with_style(style(""));
        let console = Self { json, bar, pending: Arc::default(), task: Arc::default(), failure: Arc::default() };
        let ticking = console.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(REDRAW);
                ticking.flush();
                ticking.bar.tick();
            }
        });
        console
    }

    fn write(&self, text: &str) {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            // A reader that has left, such as `head`, is no error.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => *self.failure.lock().unwrap() = Some(error),
            _ => {}
        }
    }

    /// Fails if any output was lost.
    pub fn written(&self) -> fuelrun::Result<()> {
        self.failure.lock().unwrap().take().map_or(Ok(()), Err).at("write", "standard output")
    }

    fn flush(&self) {
        let mut pending = self.pending.lock().unwrap();
        if !pending.is_empty() {
            self.bar.suspend(|| {
                let plain = anstream::AutoStream::choice(&std::io::stdout()) == anstream::ColorChoice::Never;
                let text = if plain {
                    anstream::adapter::strip_str(&pending).to_string()
                } else {
                    std::mem::take(&mut *pending)
                };
                self.write(&text);
            });
            pending.clear();
        }
    }

    /// Takes the bar away and writes what is waiting.
    pub fn finish(&self) {
        self.bar.set_style(style(""));
        self.bar.tick();
        self.bar.finish_and_clear();
        self.flush();
    }

    /// Text for people, which `--json` leaves out.
    pub fn print(&self, text: &str) {
        if !self.json {
            *self.pending.lock().unwrap() += text;
        }
    }

    /// The JSON document, under `--json`.
    pub fn document(&self, value: &impl serde::Serialize) {
        if self.json {
            self.finish();
            self.write(&(serde_json::to_string(value).expect("a result is plain data") + "\n"));
        }
    }

    /// A remark on standard error.
    pub fn note(&self, text: &str) {
        self.flush();
        self.bar.suspend(|| anstream::eprintln!("note: {}", printable(text)));
    }

    /// [`Self::note`] as a function that a job can keep.
    pub fn note_taker(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let console = self.clone();
        move |text| console.note(text)
    }

    fn start(&self, task: &str, length: Option<u64>) {
        self.bar.reset();
        self.bar.set_length(length.unwrap_or(0));
        self.bar.set_message(printable(task));
        self.bar.set_style(style(match length {
            Some(_) => "{msg} [{bar:30}] {human_pos}/{human_len}, {rate} a second",
            None => "{spinner} {msg} {steps}",
        }));
    }

    pub fn observe(&self, event: Event) {
        match event {
            Event::Started(task, length) => self.start(task, length),
            Event::Stepped | Event::Judged(_) => self.bar.inc(1),
        }
    }

    /// Shows set-up. Where there is no bar, each task gets a line, so that a long wait is explained.
    pub fn set_up(&self, progress: Progress) {
        let Progress::At(task, done, total) = progress else { return self.start("building", None) };
        let mut current = self.task.lock().unwrap();
        if *current != task {
            self.start(&task, Some(total as u64).filter(|total| *total > 0));
            if !std::io::stderr().is_terminal() {
                eprintln!("setting up, once: {task}");
            }
            *current = task;
        }
        self.bar.set_position(done as u64);
    }
}

fn style(template: &str) -> ProgressStyle {
    type Key = fn(&indicatif::ProgressState, &mut dyn std::fmt::Write);
    let rate: Key = |state, text| _ = write!(text, "{:.0}", state.per_sec());
    let steps: Key = |state, text| {
        _ = if state.pos() > 0 { write!(text, "{}, {:.0} a second", state.pos(), state.per_sec()) } else { Ok(()) }
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    style.progress_chars("=> ").tick_chars("-\\|/ ").with_key("rate", rate).with_key("steps", steps)
}
