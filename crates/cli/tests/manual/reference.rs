//! Writes the command reference from the parser, and checks that the page is current.

use std::{env, fs};

use clap::{Arg, Command};

use crate::page::root;

const REGENERATE: &str = "WRITE_REFERENCE=1 cargo test -p sparsebound-cli --test manual reference";

const INTRODUCTION: &str = "\
# Command reference

Every command and option, as `sparsebound COMMAND --help` gives them. A command's own page has its \
definitions, limits and JSON.

Results go to standard output, and all else to standard error. The exit status is 0 with a result, \
even one stopped by its time limit, 2 for bad input or options, and 130 after an interrupt.
";

#[test]
fn the_reference_is_current() {
    let (path, current) = (root().join("docs/commands.md"), reference());
    if env::var_os("WRITE_REFERENCE").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == current, "it is stale: run `{REGENERATE}`");
}

fn reference() -> String {
    let mut program = sparsebound_cli::command().disable_help_subcommand(true);
    program.build();
    let mut page = format!("<!-- Written by `{REGENERATE}`. -->\n\n{INTRODUCTION}");
    page += "\n| Command | Does |\n|---|---|\n";
    for command in program.get_subcommands() {
        page +=
            &format!("| [`{0}`](#{0}) | {1} |\n", command.get_name(), cell(command.get_about()));
    }
    page += &table("Every command", program.get_arguments().filter(|arg| is_shared(arg)));
    page + &program.get_subcommands_mut().map(section).collect::<String>()
}

fn is_shared(arg: &Arg) -> bool {
    arg.is_global_set() || arg.get_id() == "help"
}

fn section(command: &mut Command) -> String {
    let (usage, name) = (command.render_usage(), command.get_name());
    let mut text = format!("\n## {name}\n\n```text\n{usage}\n```\n");
    if root().join(format!("docs/{name}.md")).exists() {
        text += &format!("\nIts page is [{name}.md]({name}.md).\n");
    }
    let own = || command.get_arguments().filter(|arg| !is_shared(arg) && !arg.is_hide_set());
    let mut headings = Vec::new();
    for heading in own().map(Arg::get_help_heading) {
        if !headings.contains(&heading) {
            headings.push(heading);
        }
    }
    headings.sort_by_key(Option::is_some);
    for heading in headings {
        let under = own().filter(|arg| arg.get_help_heading() == heading);
        text += &table(heading.unwrap_or("Option"), under);
    }
    if let Some(after) = command.get_after_help() {
        text += &format!("\n{after}\n");
    }
    text
}

fn table<'a>(heading: &str, args: impl Iterator<Item = &'a Arg>) -> String {
    format!("\n| {heading} | Meaning |\n|---|---|\n") + &args.map(row).collect::<String>()
}

fn row(arg: &Arg) -> String {
    let mut meaning = cell(arg.get_long_help().or(arg.get_help()));
    if let ([default], true) = (arg.get_default_values(), arg.get_action().takes_values()) {
        meaning += &format!(" [default: {}]", default.display());
    }
    for alias in arg.get_visible_aliases().unwrap_or_default() {
        meaning += &format!(" [also `--{alias}`]");
    }
    for value in arg.get_possible_values().iter().filter(|value| !value.is_hide_set()) {
        let help = value.get_help().map(|help| format!(": {}", cell(Some(help))));
        meaning += &format!("<br>`{}`{}", value.get_name(), help.unwrap_or_default());
    }
    format!("| `{}` | {meaning} |\n", cell(Some(arg)))
}

fn cell(text: Option<impl ToString>) -> String {
    text.expect("everything has help").to_string().replace('|', "\\|").replace('\n', " ")
}
