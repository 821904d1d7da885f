//! Joins two programs, each one's output to the other's input.
//!
//! A write never waits and never fails, and a read waits until the other side writes or ends.
//! Both run to their end, so neither's ending depends on which is first.

use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::Scope;

use super::{Executable, Input, Invocation, Outcome, Sink, sandbox};
use crate::error::At;
use crate::{Result, platform};

/// What one side wrote before the other wrote again.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Utterance {
    /// Whether the first of the two programs wrote it.
    pub from_first: bool,
    /// The text.
    pub text: String,
}

/// How a conversation went.
pub struct Conversation {
    /// The outcome of each program.
    pub outcomes: [Outcome; 2],
    /// The start of what they wrote.
    pub dialogue: Vec<Utterance>,
}

#[derive(Default)]
struct Dialogue {
    utterances: Vec<Utterance>,
    size: usize,
}

struct Recorder {
    dialogue: Option<Arc<Mutex<Dialogue>>>,
    from_first: bool,
}

impl Sink for Recorder {
    fn write(&mut self, bytes: &[u8]) {
        const KEPT: usize = 64 << 10;
        let Some(mut dialogue) = self.dialogue.as_ref().map(|shared| shared.lock().unwrap()) else { return };
        let kept = &bytes[..bytes.len().min(KEPT - dialogue.size)];
        dialogue.size += kept.len();
        let text = String::from_utf8_lossy(kept);
        match dialogue.utterances.last_mut() {
            Some(last) if last.from_first == self.from_first => last.text += &text,
            _ if text.is_empty() => {}
            _ => dialogue.utterances.push(Utterance { from_first: self.from_first, text: text.into() }),
        }
        let full = dialogue.size == KEPT;
        drop(dialogue);
        self.dialogue.take_if(|_| full);
    }
}

impl Sink for mpsc::Sender<Vec<u8>> {
    fn write(&mut self, bytes: &[u8]) {
        let _ = self.send(bytes.to_vec());
    }
}

/// Runs both programs to their end.
pub fn converse(sides: [(&Executable, &Invocation); 2]) -> Result<Conversation> {
    let dialogue = Arc::new(Mutex::new(Dialogue::default()));
    let recorders = [true, false].map(|from_first| Recorder { dialogue: Some(dialogue.clone()), from_first });
    let outcomes = match sides {
        [(Executable::Sandboxed(first), one), (Executable::Sandboxed(second), other)] => {
            sandbox::take_turns([(first, one), (second, other)], recorders)?
        }
        [first, second] => std::thread::scope(|scope| -> Result<_> {
            let [first_recorder, second_recorder] = recorders;
            let (to_first, first_input) = relay(scope)?;
            let (to_second, second_input) = relay(scope)?;
            let other = scope.spawn(move || Ok(second.0.run(second.1, second_input, (second_recorder, to_first))?.0));
            let one = first.0.run(first.1, first_input, (first_recorder, to_second)).map(|(outcome, _)| outcome);
            let other: Result<_> = other.join().expect("a run does not panic");
            Ok([one?, other?])
        })?,
    };
    let dialogue = std::mem::take(&mut dialogue.lock().unwrap().utterances);
    Ok(Conversation { outcomes, dialogue })
}

/// A pipe with a queue before it, so that the writer never waits.
fn relay<'scope>(scope: &'scope Scope<'scope, '_>) -> Result<(mpsc::Sender<Vec<u8>>, Input)> {
    let (reader, mut writer) = io::pipe().at("create", "a pipe")?;
    let (sender, queue) = mpsc::channel::<Vec<u8>>();
    scope.spawn(move || queue.iter().try_for_each(|bytes| writer.write_all(&bytes)));
    Ok((sender, Input::Stream(File::from(platform::Handle::from(reader)))))
}
