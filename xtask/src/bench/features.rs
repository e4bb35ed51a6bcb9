//! `cargo xtask bench features`, which the package `timings` does.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use crate::TaskResult;

#[derive(clap::Subcommand)]
pub(super) enum Features {
    /// Times every feature through Rust, the command and Python.
    #[command(disable_help_flag = true)]
    Features {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

impl Features {
    pub(super) fn run(&self) -> TaskResult {
        let Self::Features { arguments } = self;
        let status = Command::new(env!("CARGO"))
            .args(["run", "--release", "--package", "timings", "--"])
            .args(arguments)
            .status()?;
        Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
