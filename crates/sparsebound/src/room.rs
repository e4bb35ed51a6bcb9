//! Keeping work within the memory that is left.

use sparsebound_data::{OverLimit, how_many_fit};

/// How many pieces of work there is memory for at once.
#[derive(Clone, Copy)]
pub(crate) struct Room(usize);

impl Room {
    /// For pieces that take `bytes` each. If none fits, the error calls it `what`.
    pub(crate) fn new(bytes: f64, what: impl FnOnce() -> String) -> Result<Self, OverLimit> {
        how_many_fit(bytes, rayon::current_num_threads(), what).map(Self)
    }

    /// Runs `work` on the caller's pool or, if its threads would hold too much, on a smaller one.
    pub(crate) fn run<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        let smaller = || rayon::ThreadPoolBuilder::new().num_threads(self.0).build().ok();
        match (self.0 < rayon::current_num_threads()).then(smaller).flatten() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
