//! The cost of one call. A peak of memory never falls, so each needs a process of its own.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sparsebound::report::significant;

/// Quick calls are repeated for this long, and the median counts.
pub(crate) const LEAST_TIME: Duration = Duration::from_millis(100);

/// The first call also pays for fresh memory, so it must not be the median.
pub(crate) const LEAST_CALLS: usize = 3;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    /// Known on Linux only.
    pub(crate) megabytes: Option<f64>,
}

/// Where the work is done.
#[derive(Clone, Copy)]
pub(crate) enum Worker {
    ThisProcess,
    Children,
}

/// The memory is what the first call adds to this process at its peak, or all that of a child.
pub(crate) fn measure(
    worker: Worker,
    cpu: bool,
    mut call: impl FnMut() -> Result<()>,
) -> Result<Cost> {
    // Linux then lowers the peak to what is held now.
    let before = std::fs::write("/proc/self/clear_refs", "5").ok().and_then(|()| own_peak());
    let (start, mut times, mut megabytes) = (Instant::now(), Vec::new(), None);
    let clock = || match usage(worker).filter(|_| cpu) {
        Some(used) => used.seconds,
        None => start.elapsed().as_secs_f64(),
    };
    while times.len() < LEAST_CALLS || start.elapsed() < LEAST_TIME {
        let began = clock();
        call()?;
        times.push(clock() - began);
        megabytes = megabytes.or_else(|| match worker {
            Worker::ThisProcess => Some((own_peak()? - before?).max(0.0)),
            Worker::Children => usage(worker)?.megabytes,
        });
    }
    times.sort_by(f64::total_cmp);
    Ok(Cost { seconds: times[times.len() / 2], megabytes })
}

fn own_peak() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024e-6)
}

/// The processor time and the peak so far.
#[cfg(target_os = "linux")]
fn usage(worker: Worker) -> Option<Cost> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let who = match worker {
        Worker::ThisProcess => UsageWho::RUSAGE_SELF,
        Worker::Children => UsageWho::RUSAGE_CHILDREN,
    };
    let used = getrusage(who).ok()?;
    let seconds = (used.user_time() + used.system_time()).num_microseconds() as f64 * 1e-6;
    Some(Cost { seconds, megabytes: Some(used.max_rss() as f64 * 1024e-6) })
}

#[cfg(not(target_os = "linux"))]
fn usage(_: Worker) -> Option<Cost> {
    None
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let milliseconds = 1e3 * self.seconds;
        match milliseconds {
            10.0.. => write!(f, "{milliseconds:.0}"),
            _ => write!(f, "{}", significant(milliseconds, 2)),
        }?;
        self.megabytes.map_or(Ok(()), |megabytes| write!(f, " ({megabytes:.0})"))
    }
}
