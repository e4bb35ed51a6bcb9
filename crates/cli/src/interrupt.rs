//! Ctrl-C, which stops a long job without losing what it has found.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use sparsebound::Cancel;

/// The exit status after an interrupt, as shells report it.
pub(crate) const EXIT_STATUS: u8 = 130;

/// The flag of the job that is running. A process can install only one handler, and `run` may be
/// called many times.
fn running() -> MutexGuard<'static, Option<Cancel>> {
    static RUNNING: Mutex<Option<Cancel>> = Mutex::new(None);
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now until [`finish`], Ctrl-C sets the flag that is returned.
pub(crate) fn catch() -> Cancel {
    static INSTALL: Once = Once::new();
    let cancel = running().insert(Cancel::new()).clone();
    INSTALL.call_once(|| {
        // If it cannot be installed, Ctrl-C ends the process as it always did.
        let _ = ctrlc::set_handler(|| match &*running() {
            Some(cancel) => cancel.cancel(),
            None => std::process::exit(EXIT_STATUS.into()),
        });
    });
    cancel
}

/// Ends the job, and returns whether it was interrupted.
pub(crate) fn finish() -> bool {
    running().take().is_some_and(|cancel| cancel.is_cancelled())
}
