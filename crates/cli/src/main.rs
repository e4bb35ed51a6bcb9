//! The `sparsebound` command.

fn main() -> std::process::ExitCode {
    sparsebound_cli::run(std::env::args_os()).into()
}
