//! Living under `ulimit -v` or `ulimit -d`, where an allocation can fail.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

use rlimit::{INFINITY, Resource};
use signal_hook::consts::SIGABRT;
use sparsebound_cli::OWN_VARIABLE;

const ARENAS: &str = "MALLOC_ARENA_MAX";
/// Eight times the 64 MiB of address space that glibc reserves for an arena.
const BYTES_PER_ARENA: u64 = 1 << 29;

/// Prepares for whichever cap is set. It may start the program again, so it must come first.
pub(crate) fn prepare() {
    let cap = |resource: Resource| resource.get_soft().ok().filter(|&soft| soft != INFINITY);
    let (space, data) = (cap(Resource::AS), cap(Resource::DATA));
    // glibc gives each thread an arena, which can use up the cap, and a thread that gets none takes
    // a page for every allocation. It reads the variable only as a program starts.
    if let Some(space) = space
        && env::var_os(ARENAS).is_none()
        && let Ok(program) = env::current_exe()
    {
        let arenas = (space / BYTES_PER_ARENA).max(1).to_string();
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .env(ARENAS, arenas)
            .env(OWN_VARIABLE, ARENAS)
            .exec();
    }
    // Large needs are refused beforehand. If a small one fails, Rust says so and aborts.
    if space.or(data).is_some() {
        let (status, always) = (sparsebound_cli::BAD_INPUT.into(), Arc::new(true.into()));
        let _ = signal_hook::flag::register_conditional_shutdown(SIGABRT, status, always);
    }
}
