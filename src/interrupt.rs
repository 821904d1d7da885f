//! One process-wide request to stop, which every run and compiler heeds within milliseconds.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use crate::{Error, Result};

static RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The flag to set, from a signal handler for instance.
pub fn flag() -> Arc<AtomicBool> {
    RAISED.clone()
}

/// Has Ctrl-C and its like set the flag. A second one does not wait, and exits with `status`.
pub fn on_signals(status: i32) {
    for signal in crate::platform::STOP_SIGNALS {
        let _ = signal_hook::flag::register_conditional_shutdown(signal, status, flag());
        let _ = signal_hook::flag::register(signal, flag());
    }
}

/// Fails once the flag is set.
pub fn check() -> Result<()> {
    if RAISED.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}
