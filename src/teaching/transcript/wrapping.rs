//! Undoes the printer's line wrapping, which depends on the width of the terminal.

/// Joins the lines of each list that runs over several. A parenthesis never closed joins nothing.
pub fn unwrap_lists(lines: &[String]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for (line, continues) in lines.iter().zip(continuations(lines)) {
        match joined.last_mut() {
            Some(last) if continues => last.extend([" ", line.trim_start()]),
            _ => joined.push(line.clone()),
        }
    }
    joined
}

/// Does the same, and also moves each such list up: the printer starts one on a new line.
pub fn unwrap_onto_previous_line(lines: &[String]) -> Vec<String> {
    let continues = continuations(lines);
    let mut moved: Vec<String> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let starts_wrapped_list = !continues[index]
            && continues.get(index + 1) == Some(&true)
            && line.starts_with(['(', '#']);
        match moved.last_mut() {
            Some(last) if starts_wrapped_list && !last.ends_with(')') => last.extend([" ", line]),
            _ => moved.push(line.clone()),
        }
    }
    unwrap_lists(&moved)
}

/// For each line, whether it is the indented continuation of a list from the line before.
fn continuations(lines: &[String]) -> Vec<bool> {
    let mut continues = vec![false; lines.len()];
    let mut open_lists = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !line.starts_with(' ') {
            open_lists.clear();
        }
        for (c, is_quoted) in quoted_chars(line) {
            match c {
                '(' if !is_quoted => open_lists.push(index),
                ')' if !is_quoted => {
                    let opened = open_lists.pop().unwrap_or(index);
                    continues[opened + 1..=index].fill(true);
                }
                _ => {}
            }
        }
    }
    continues
}

/// Puts each value of a REPL's answer on one line, with single spaces outside its strings.
pub fn squeeze_values(lines: &[String]) -> Vec<String> {
    let mut squeezed = String::new();
    for (c, is_quoted) in quoted_chars(&lines.join("\n")) {
        if is_quoted {
            squeezed.push(c);
        } else if c == '\n' && squeezed.ends_with(" ;") {
            squeezed.push('\n');
        } else if c.is_whitespace() {
            if !squeezed.is_empty() && !squeezed.ends_with([' ', '(', '\n']) {
                squeezed.push(' ');
            }
        } else {
            if c == ')' && squeezed.ends_with(' ') {
                squeezed.pop();
            }
            squeezed.push(c);
        }
    }
    squeezed.lines().map(str::to_owned).collect()
}

/// Each character, and whether it is escaped or inside a string.
fn quoted_chars(text: &str) -> impl Iterator<Item = (char, bool)> {
    let (mut in_string, mut is_escaped) = (false, false);
    text.chars().map(move |c| {
        let is_quoted = in_string || is_escaped;
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        (c, is_quoted)
    })
}
