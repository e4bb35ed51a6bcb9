//! Threads that are kept from one call to the next.
//!
//! Each Python thread has a pool of its own, so calls made side by side do not queue, and there is
//! no lock for `fork` to copy while it is held.

use std::cell::{Cell, LazyCell};
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, process, thread};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::refused;
use crate::keywords::Keywords;

const MOST_THREADS: usize = 1024;
/// Rayon never frees a pool that adopts a thread, and a server may start threads without end.
const MOST_ADOPTED: usize = 256;

thread_local! {
    static IDLE: Cell<Option<Pool>> = const { Cell::new(None) };
    static IS_ADOPTED: LazyCell<bool> = const { LazyCell::new(adopt) };
}

/// Whether the library can run on the calling thread alone. Outside any pool it would start rayon's
/// global one, which ignores `n_jobs` and does not survive `fork`.
pub(crate) fn can_run_here() -> bool {
    IS_ADOPTED.with(|is_adopted| **is_adopted)
}

/// Makes the calling thread a pool of one, for good.
fn adopt() -> bool {
    static ADOPTED: AtomicUsize = AtomicUsize::new(0);
    let alone = ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    ADOPTED.fetch_add(1, Ordering::Relaxed) < MOST_ADOPTED
        && alone.build().map(std::mem::forget).is_ok()
}

/// The keyword `n_jobs`, as scikit-learn reads it.
pub(crate) fn n_jobs(keywords: &Keywords) -> PyResult<isize> {
    let n_jobs = keywords.get("n_jobs")?.map_or_else(|| joblib_default(keywords.py()), Ok)?;
    if n_jobs == 0 || n_jobs > MOST_THREADS.cast_signed() {
        let rule = format!("from 1 to {MOST_THREADS}, or negative to count back from every core");
        return Err(refused(format!("n_jobs must be {rule}, got {n_jobs}")));
    }
    Ok(n_jobs)
}

pub(crate) struct Pool {
    threads: Option<ThreadPool>,
    n_jobs: isize,
    process: u32,
}

impl Pool {
    /// A pool of the size that [`n_jobs`] asks for.
    pub(crate) fn take(n_jobs: isize) -> PyResult<Self> {
        let process = process::id();
        if let Some(pool) =
            IDLE.take().filter(|pool| (pool.n_jobs, pool.process) == (n_jobs, process))
        {
            return Ok(pool);
        }
        let size = if n_jobs < 0 {
            cores().saturating_add_signed(n_jobs + 1).max(1)
        } else {
            n_jobs as usize
        };
        let threads = ThreadPoolBuilder::new().num_threads(size).build();
        let threads = threads.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        Ok(Self { threads: Some(threads), n_jobs, process })
    }

    pub(crate) fn threads(&self) -> &ThreadPool {
        self.threads.as_ref().expect("they are taken only on drop")
    }

    pub(crate) fn put_back(self) {
        IDLE.set(Some(self));
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.process != process::id() {
            // After `fork` the threads are gone, and may have left their locks held.
            std::mem::forget(self.threads.take());
        }
    }
}

/// One, except under `joblib.parallel_config`.
fn joblib_default(py: Python<'_>) -> PyResult<isize> {
    match py.import("sys")?.getattr("modules")?.get_item("joblib") {
        Ok(joblib) => joblib.call_method1("effective_n_jobs", (py.None(),))?.extract(),
        Err(_) => Ok(1),
    }
}

/// joblib gives each of its workers a share of the cores through `OMP_NUM_THREADS`.
fn cores() -> usize {
    let limit = |name| env::var(name).ok()?.parse::<NonZero<usize>>().ok();
    let limit = ["RAYON_NUM_THREADS", "OMP_NUM_THREADS"].into_iter().find_map(limit);
    let cores = limit.or_else(|| thread::available_parallelism().ok());
    cores.map_or(1, NonZero::get).min(MOST_THREADS)
}
