//! `sparsebound completions`.

use clap_complete::Shell;

use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
To load it, put the line for your shell in its start-up file:

    bash        eval \"$(sparsebound completions bash)\"
    zsh         eval \"$(sparsebound completions zsh)\"    # after compinit
    fish        sparsebound completions fish | source
    elvish      eval (sparsebound completions elvish | slurp)
    PowerShell  sparsebound completions powershell | Out-String | Invoke-Expression")]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    // The generator panics if a write fails, as one to a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::command(), "sparsebound", &mut script);
    output::print(|out| out.write_all(&script))
}
