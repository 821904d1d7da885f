//! Where output goes as it is written.

use std::any::Any;

/// Takes a program's output, in pieces of any size.
pub trait Sink: Any + Send {
    /// Takes the next piece.
    fn write(&mut self, bytes: &[u8]);
}

impl Sink for Vec<u8> {
    fn write(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// Discards the output.
impl Sink for () {
    fn write(&mut self, _: &[u8]) {}
}

/// A function that sees each piece.
pub type Watcher = fn(&[u8]);

impl Sink for Watcher {
    fn write(&mut self, bytes: &[u8]) {
        self(bytes);
    }
}

impl<A: Sink, B: Sink> Sink for (A, B) {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
        self.1.write(bytes);
    }
}

impl<S: Sink> Sink for Option<S> {
    fn write(&mut self, bytes: &[u8]) {
        if let Some(sink) = self {
            sink.write(bytes);
        }
    }
}

/// Keeps the start and the end of a text of any length.
#[derive(Default)]
pub struct Clipped {
    head: Vec<u8>,
    tail: Vec<u8>,
    total: u64,
}

impl Clipped {
    const KEPT: usize = 16 << 10;

    /// The text, with a note where its middle was left out.
    pub fn into_text(mut self) -> String {
        let tail = &self.tail[self.tail.len().saturating_sub(Self::KEPT)..];
        let left_out = self.total - (self.head.len() + tail.len()) as u64;
        if left_out > 0 {
            self.head.extend(format!("\n[{left_out} bytes left out]\n").bytes());
        }
        self.head.extend(tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

impl Sink for Clipped {
    fn write(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(Self::KEPT - self.head.len()));
        self.head.extend(head);
        self.tail.extend(&rest[rest.len().saturating_sub(Self::KEPT)..]);
        if self.tail.len() > 4 * Self::KEPT {
            self.tail.drain(..self.tail.len() - Self::KEPT);
        }
    }
}
