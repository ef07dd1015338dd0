//! Text of CLISP's own that turns up in its dribbles, and is no part of any example.

pub const TOP_LEVEL_HELP: &str = "You are in the top-level Read-Eval-Print loop.";
pub const TOP_LEVEL_HELP_LENGTH: usize = 4;

/// How many of `lines` are the help that CLISP prints when Tab is typed to indent.
pub fn help_length(lines: &[&str]) -> usize {
    match lines.first() {
        Some(&TOP_LEVEL_HELP) => TOP_LEVEL_HELP_LENGTH.min(lines.len()),
        Some(line) if line.starts_with("Commands may be abbreviated") => {
            let commands = lines
                .iter()
                .position(|line| line.starts_with("Return value "))
                .map_or(0, |at| at + 1);
            commands + lines[commands..].iter().take_while(|line| is_about_restarts(line)).count()
        }
        _ => 0,
    }
}

fn is_about_restarts(line: &str) -> bool {
    let key = line.split_whitespace().nth(1).unwrap_or_default();
    ["The following restarts are", "If you continue"].iter().any(|start| line.starts_with(start))
        || line.starts_with(char::is_uppercase) && (key.starts_with(":R") || key == ":c")
}

/// Whether a function prints what each Lisp words in its own way.
pub fn is_self_description(operator: &str) -> bool {
    ["apropos", "describe", "disassemble", "room"].contains(&operator)
}
