//! Refusing what cannot fit in memory, before the system ends the process for it.

use std::fmt;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::DataError;

/// Asking the system takes longer than allocating this much.
const NEGLIGIBLE_BYTES: f64 = 4e6;
/// Kept back for the buffers and small things that no estimate counts.
const SLACK_BYTES: u64 = 8_000_000;

/// A request for more memory than is left.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "{what} needs {} of memory, but {limit} is {}, of which {} is free",
    Size(*.needed), Size(*.total as f64), Size(*.free as f64)
)]
pub struct OverLimit {
    what: String,
    needed: f64,
    limit: &'static str,
    total: u64,
    free: u64,
}

/// Checks that a new matrix of doubles would fit beside all that the process holds now.
///
/// The limit is the tightest of the machine's free memory, a control group's cap, and `ulimit`.
/// ```
/// assert!(sparsebound_data::check_matrix(1000, 100).is_ok());
/// let refusal = sparsebound_data::check_matrix(1_000_000_000, 100_000).unwrap_err();
/// assert!(refusal.to_string().contains("needs 800.0 TB of memory"));
/// ```
///
/// # Errors
/// If it would not, with the size and the limit.
pub fn check_matrix(rows: usize, columns: usize) -> Result<(), DataError> {
    let bytes = rows as f64 * columns as f64 * size_of::<f64>() as f64;
    check(bytes, || format!("a matrix of {rows} rows and {columns} columns"))
}

/// Checks that `needed` more bytes would fit. They are a float so that no product overflows.
pub(crate) fn check(needed: f64, what: impl FnOnce() -> String) -> Result<(), DataError> {
    Ok(how_many_fit(needed, 1, what).map(drop)?)
}

/// How many of the `wanted` pieces of work, of `bytes` each, would fit side by side. The limit is
/// that of [`check_matrix`].
///
/// # Errors
/// If not even one would. The error calls it `what`.
pub fn how_many_fit(
    bytes: f64,
    wanted: usize,
    what: impl FnOnce() -> String,
) -> Result<usize, OverLimit> {
    if bytes <= NEGLIGIBLE_BYTES {
        return Ok(wanted);
    }
    let free = |(name, total, used): (_, u64, u64)| {
        (total.saturating_sub(used + SLACK_BYTES), name, total)
    };
    match limits().into_iter().map(free).min() {
        Some((free, limit, total)) if bytes > free as f64 => {
            Err(OverLimit { what: what(), needed: bytes, limit, total, free })
        }
        Some((free, ..)) => Ok(wanted.min((free as f64 / bytes) as usize)),
        None => Ok(wanted),
    }
}

/// The name, size and use of each limit that the system tells of.
fn limits() -> Vec<(&'static str, u64, u64)> {
    let mut limits = vec![("the limit of the address space", isize::MAX as u64, 0)];
    let (Ok(mut system), Ok(pid)) = (System::new(), sysinfo::get_current_pid()) else {
        return limits;
    };
    system.refresh_memory();
    let machine = system.total_memory();
    if machine > 0 {
        let used = machine.saturating_sub(system.available_memory());
        limits.push(("the machine's limit", machine, used));
    }
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    let Some(process) = system.process(pid) else { return limits };
    if let Some(group) = process.cgroup_limits().filter(|group| group.total_memory < machine) {
        // Its own figure for free memory counts cached files as used, though they give way.
        limits.push(("the control group's limit", group.total_memory, group.rss));
    }
    #[cfg(target_os = "linux")]
    for (name, resource, used) in [
        ("the limit of ulimit -v", rlimit::Resource::AS, process.virtual_memory()),
        ("the limit of ulimit -d", rlimit::Resource::DATA, data_size().unwrap_or(0)),
    ] {
        limits.extend(resource.get().map(|(soft, _)| (name, soft, used)));
    }
    limits
}

/// What `ulimit -d` counts, which includes stacks and pages that have yet to be written.
#[cfg(target_os = "linux")]
fn data_size() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once("VmData:")?.1.split_whitespace().next()?;
    Some(1024 * kilobytes.parse::<u64>().ok()?)
}

/// A number of bytes, as people write it.
struct Size(f64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1e9 => write!(f, "{:.0} MB", self.0 / 1e6),
            ..1e12 => write!(f, "{:.1} GB", self.0 / 1e9),
            _ => write!(f, "{:.1} TB", self.0 / 1e12),
        }
    }
}
