use super::fs::File;
use crate::io;
use crate::mem::ManuallyDrop;

pub struct Stream<const FD: i32>;
pub type Stdin = Stream<0>;
pub type Stdout = Stream<1>;
pub type Stderr = Stream<2>;

pub const STDIN_BUF_SIZE: usize = crate::sys::io::DEFAULT_BUF_SIZE;

impl<const FD: i32> Stream<FD> {
    pub const fn new() -> Self {
        Self
    }
}

impl io::Read for Stdin {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        ManuallyDrop::new(File(0)).read(bytes)
    }
}

impl<const FD: i32> io::Write for Stream<FD> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ManuallyDrop::new(File(FD)).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn is_ebadf(_: &io::Error) -> bool {
    false
}

pub fn panic_output() -> Option<Stderr> {
    Some(Stream)
}
