//! Character output, and the column that it leaves a stream at.

use anstyle::Style;
use unicode_width::UnicodeWidthChar;

use super::{Direction, Kind, Stream, file, terminal, working_end};
use crate::data::error::Result;
use crate::data::heap::{Handle, Value};
use crate::runtime::Vm;

/// The column that writing `text` at `column` leads to.
pub fn column_after(column: usize, text: &str) -> usize {
    let (column, line) = match text.bytes().rposition(|byte| byte == b'\n') {
        Some(newline) => (0, &text[newline + 1..]),
        None => (column, text),
    };
    if line.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return column + line.len();
    }
    line.chars().fold(column, |column, character| match character {
        '\t' => (column + 1).next_multiple_of(8),
        _ => column + character.width().unwrap_or(0),
    })
}

pub fn write(vm: &mut Vm, stream: Value, text: &str) -> Result<()> {
    let stream = working_end(vm, stream, Direction::Output)?;
    let merges = !text.is_empty() && stream.is_elastic.take();
    let text = text.strip_prefix('\n').filter(|_| merges).unwrap_or(text);
    match &stream.kind {
        Kind::Terminal(_) => {
            terminal::record(vm, text);
            vm.host.console.write(text).map_err(terminal::closed)?;
        }
        Kind::ErrorTerminal => {
            terminal::record(vm, text);
            vm.host.console.write_error(text).map_err(terminal::closed)?;
        }
        Kind::StringOutput(collected) => {
            let collected = &mut *collected.borrow_mut();
            if collected.len() + text.len() > collected.capacity() {
                vm.reserve(collected.len() + text.len(), size_of::<char>())?;
            }
            vm.note_growth(text.len());
            collected.push_str(text);
        }
        Kind::FillPointer(string) => {
            let push = vm.system_symbol("VECTOR-PUSH-EXTEND");
            let push = vm.symbol(push).original.get();
            for character in text.chars() {
                vm.call(push, &[character.into(), string.get()])?;
            }
        }
        Kind::Page(page) => page.borrow_mut().write(vm, text)?,
        Kind::Broadcast(streams) => {
            vm.check_depth()?;
            streams.iter().try_for_each(|part| write(vm, *part, text))?;
        }
        _ => file::write_text(vm, stream, text)?,
    }
    column_keeper(vm, stream).column.update(|column| column_after(column, text));
    Ok(())
}

/// On a screen, errors and ordinary output share their lines.
fn column_keeper(vm: &Vm, stream: Handle<Stream>) -> Handle<Stream> {
    let shares_screen = matches!(stream.kind, Kind::ErrorTerminal)
        && (vm.host.console.is_terminal() || vm.host.console.echoes_input());
    let screen = if shares_screen { super::terminal(vm).foreign() } else { None };
    screen.unwrap_or(stream)
}

pub fn column(vm: &Vm, stream: Value) -> usize {
    let Ok(stream) = working_end(vm, stream, Direction::Output) else { return 0 };
    match &stream.kind {
        Kind::Page(page) => page.borrow().column(),
        Kind::Broadcast(streams) if vm.check_depth().is_ok() => {
            streams.last().map_or(0, |last| column(vm, *last))
        }
        _ => column_keeper(vm, stream).column.get(),
    }
}

/// Ends the line unless it is empty, and returns whether it did.
pub fn fresh_line(vm: &mut Vm, stream: Value) -> Result<bool> {
    let end = working_end(vm, stream, Direction::Output)?;
    if let Kind::Broadcast(streams) = &end.kind {
        vm.check_depth()?;
        return streams.iter().try_fold(false, |_, part| fresh_line(vm, *part));
    }
    let needed = column(vm, stream) != 0;
    if needed {
        write(vm, stream, "\n")?;
    }
    Ok(end.is_elastic.take() || needed)
}

/// Ends the line in a way that leaves no blank line if `print` comes next. CLISP ends
/// its own notices so, and `format` has `~.` for it.
pub fn elastic_newline(vm: &mut Vm, stream: Value) -> Result<()> {
    write(vm, stream, "\n")?;
    working_end(vm, stream, Direction::Output).map(|end| end.is_elastic.set(true))
}

/// Whether what is written to `stream` goes straight to the console.
pub fn is_console(vm: &Vm, stream: Value) -> bool {
    working_end(vm, stream, Direction::Output)
        .is_ok_and(|end| matches!(end.kind, Kind::Terminal(_)))
}

/// Writes a line for whoever is at a terminal. It reaches no file, pipe or dribble.
pub fn write_aside(vm: &mut Vm, stream: Value, line: &str) -> Result<()> {
    if !is_console(vm, stream) || !vm.host.console.is_terminal() || column(vm, stream) != 0 {
        return Ok(());
    }
    vm.host.console.write(&format!("{line}\n")).map_err(terminal::closed)
}

/// Tells the user something that is no part of the program's output, and so is not in a dribble.
pub fn write_note(vm: &mut Vm, line: &str) -> Result<()> {
    let screen = super::terminal(vm);
    let written = if !vm.host.console.is_terminal() {
        vm.host.console.write_note(line)
    } else if column(vm, screen) == 0 {
        vm.host.console.write(&format!("{line}\n"))
    } else {
        vm.host.console.write(&format!("\n{line}\n"))
    };
    written.map_err(terminal::closed)
}

/// Writes `text` in a style if it goes to a console that wants colour.
/// The codes reach neither the column nor the dribble.
pub fn write_coloured(vm: &mut Vm, stream: Value, text: &str, style: Style) -> Result<()> {
    if !is_console(vm, stream) || !vm.host.console.wants_colour() {
        return write(vm, stream, text);
    }
    vm.host.console.write(&style.render().to_string()).map_err(terminal::closed)?;
    write(vm, stream, text)?;
    vm.host.console.write(&style.render_reset().to_string()).map_err(terminal::closed)
}
