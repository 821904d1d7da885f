//! One direction of a conversation between two guests.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::exec::Sink;

#[derive(Clone, Default)]
pub(super) struct Pipe(Arc<Mutex<State>>);

#[derive(Default)]
pub(super) struct State {
    bytes: VecDeque<u8>,
    /// The writer has ended.
    pub closed: bool,
    /// The reader is paused until there is something to read.
    pub awaited: bool,
    /// The reader is to stop waiting, since the writer waits too.
    pub deadlocked: bool,
}

impl Pipe {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }
}

impl State {
    pub fn is_readable(&self) -> bool {
        self.closed || !self.bytes.is_empty()
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        // How the ring happens to be split must not show in the size of a read.
        let count = buffer.len().min(self.bytes.len());
        self.bytes.read_exact(&mut buffer[..count]).expect("that many bytes are queued");
        count
    }
}

impl Sink for Pipe {
    fn write(&mut self, bytes: &[u8]) {
        self.state().bytes.extend(bytes);
    }
}
