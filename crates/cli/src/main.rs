//! The `sparsebound` command.

#[cfg(target_os = "linux")]
mod caps;

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    caps::prepare();
    // A write past `ulimit -f` then fails like any other. The signal would leave a staged file behind.
    #[cfg(unix)]
    let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGXFSZ).thread_block();
    sparsebound_cli::run(std::env::args_os()).into()
}
