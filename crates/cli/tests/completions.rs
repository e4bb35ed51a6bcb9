//! Completion scripts, and what bash makes of its own.

mod common;

#[test]
fn every_shell_has_a_script_with_the_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(common::stdout(&format!("completions {shell}"), "").contains("all-sizes"));
    }
    common::assert_refused("completions csh", "", &["csh", "bash"]);
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_commands_options_and_values() {
    let script = r#"eval "$("$0" completions bash)"
        COMP_WORDS=(sparsebound "$@") COMP_CWORD=$#
        _sparsebound sparsebound "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [
        ("den", "denoise\n"),
        ("select --all", "--all-sizes\n"),
        ("fit --penalty s", "slope scad\n"),
    ] {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", script, env!("CARGO_BIN_EXE_sparsebound")]).args(typed.split(' '));
        assert_eq!(String::from_utf8(bash.output().unwrap().stdout).unwrap(), offered);
    }
}
