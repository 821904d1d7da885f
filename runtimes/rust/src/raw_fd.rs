//! `std::os::fd`, as far as the `File::from_raw_fd(1)` idiom for fast output needs it.
#![stable(feature = "rust1", since = "1.0.0")]
#![allow(missing_docs)]

use crate::sys::FromInner;

#[stable(feature = "rust1", since = "1.0.0")]
pub type RawFd = i32;

#[stable(feature = "rust1", since = "1.0.0")]
pub trait FromRawFd {
    #[stable(feature = "rust1", since = "1.0.0")]
    unsafe fn from_raw_fd(fd: RawFd) -> Self;
}

#[stable(feature = "rust1", since = "1.0.0")]
impl FromRawFd for crate::fs::File {
    unsafe fn from_raw_fd(fd: RawFd) -> Self {
        Self::from_inner(crate::sys::guest::fs::File(fd))
    }
}
