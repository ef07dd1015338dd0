//! `--help`, the completions and the manual page, from the declarations that the parsers use.

use std::io;

use clap::{Arg, ArgAction, Command, CommandFactory, ValueHint};
use clap_complete::Shell;
use clap_mangen::Man;

use super::flags::{Declaration, OPTIONS};
use super::{fmt, subcommands};

const USAGE: &str = "\
courselisp [OPTION...] [FILE [ARGUMENT...]]
       courselisp --fmt [--check] [--force] FILE...   re-indent files in place
       courselisp COMMAND ...";

const ABOUT: &str = "\
With no FILE and no -x, starts the prompt. Try (load 'minimax) and then (play).
With - as FILE, reads the program from standard input.";

/// clap has no long option with one dash. Such an option is given this prefix, which is taken out
/// of the finished text together with the second dash.
const ONE_DASH: &str = "ONEDASH";

fn listed_options() -> impl Iterator<Item = &'static Declaration> {
    OPTIONS.iter().filter(|option| !option.help.is_empty())
}

fn commands() -> Vec<Command> {
    let all = subcommands::CommandLine::command();
    all.get_subcommands().filter(|command| !command.is_hide_set()).cloned().collect()
}

pub fn summary() -> String {
    let mut text = format!("Usage: {USAGE}\n\n{ABOUT}\n\nOptions:\n");
    for Declaration { names, value, help, .. } in listed_options() {
        let heading =
            format!("{} {}", names[..names.len().min(2)].join(", "), value.unwrap_or_default());
        text += &format!("  {heading:<21}{help}\n");
    }
    text += "\nCommands, each with its own --help:\n";
    for command in commands() {
        text +=
            &format!("  {:<9}{}\n", command.get_name(), command.get_about().unwrap_or_default());
    }
    text
}

fn argument(option: &Declaration) -> Arg {
    let named =
        |argument: Arg, name: &&'static str| match (name.strip_prefix("--"), name.as_bytes()) {
            (Some(long), _) if argument.get_long().is_some() => argument.visible_alias(long),
            (Some(long), _) => argument.long(long),
            (_, [_, letter]) => argument.short(char::from(*letter)),
            _ => argument.long(&*format!("{ONE_DASH}{name}").leak()),
        };
    let argument = option.names.iter().fold(Arg::new(option.names[0]), named).help(option.help);
    match option.value {
        None => argument.action(ArgAction::SetTrue),
        Some(name @ "FILE") => argument.value_name(name).value_hint(ValueHint::FilePath),
        Some(name @ "FOLDER") => argument.value_name(name).value_hint(ValueHint::DirPath),
        Some(name @ "ACTION") => argument.value_name(name).value_parser(["exit", "abort", "debug"]),
        Some(name @ "SHELL") => argument.value_name(name).value_parser(clap::value_parser!(Shell)),
        Some(name) => argument.value_name(name).value_hint(ValueHint::Other),
    }
}

/// The whole command line. It is only described, and never parses anything.
fn whole() -> Command {
    let formatter = fmt::Arguments::command();
    let switches = formatter.get_arguments().filter(|option| !option.is_positional());
    Command::new("courselisp")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .long_about(ABOUT)
        .disable_help_flag(true)
        .disable_version_flag(true)
        .disable_help_subcommand(true)
        .args(listed_options().map(argument))
        .args(switches.map(|option| option.clone().required(false).display_order(OPTIONS.len())))
        .subcommands(commands())
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole(), "courselisp", &mut script);
    let script = String::from_utf8_lossy(&script);
    script.replace(&format!("--{ONE_DASH}"), "").replace(&format!("-l {ONE_DASH}-"), "-o ")
}

/// One page, with a section for each command.
pub fn manual() -> io::Result<String> {
    let (mut command, mut page) = (whole(), Vec::new());
    command.build();
    let top = Man::new(command.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    let usage = USAGE.replace("\n       ", "\n").replace('-', "\\-");
    page.extend(format!(".SH SYNOPSIS\n.nf\n{usage}\n.fi\n").bytes());
    top.render_description_section(&mut page)?;
    top.render_options_section(&mut page)?;
    let mut text = String::from_utf8_lossy(&page).replace(&format!("\\-\\-{ONE_DASH}"), "");
    for command in command
        .get_subcommands()
        .flat_map(|command| [command].into_iter().chain(command.get_subcommands()))
    {
        let (page_of_command, mut section) = (Man::new(command.clone()), Vec::new());
        page_of_command.render_synopsis_section(&mut section)?;
        page_of_command.render_description_section(&mut section)?;
        page_of_command.render_options_section(&mut section)?;
        text += &format!(".SH {}\n", command.get_bin_name().unwrap_or_default().to_uppercase());
        for line in String::from_utf8_lossy(&section).lines() {
            text.extend([if line.starts_with(".SH") { ".PP" } else { line }, "\n"]);
        }
    }
    Ok(text)
}
