//! How a game looks on a terminal. Its text stays the same, and a dribble sees only that.

use anstyle::{AnsiColor, Style};

use crate::stdlib::prelude::*;
use crate::stdlib::stream_data::Output;
use crate::text::streams;

const LINE_LENGTH: usize = 4;
const ROWS: usize = 6;

builtins!(
    /// Prints `string`, in `:red` or `:yellow` if it goes to a screen that shows colour.
    #[lisp("WRITE-COLOURED")]
    fn write_coloured(vm: &mut Vm, string: String, colour: Value, stream: Output) -> Result<()> {
        let colour = match vm.keyword_name(colour) {
            Some("RED") => AnsiColor::Red,
            Some("YELLOW") => AnsiColor::Yellow,
            _ => return Err(Error::wrong_type(colour, "(member :red :yellow)")),
        };
        streams::write_coloured(vm, stream.0, &string, colour.on_default().bold())
    }

    /// Returns true if standard output is a screen that shows colour, at the start of a line.
    #[lisp("CAN-HIGHLIGHT-P")]
    fn can_highlight_p(vm: &mut Vm) -> Result<bool> {
        let stream = vm.variable(sym::STANDARD_OUTPUT);
        Ok(streams::is_console(vm, stream)
            && vm.host.console.wants_colour()
            && streams::column(vm, stream) == 0)
    }

    /// Prints the text of a board. What differs from the text `before` stands out, and so does
    /// four in a line.
    #[lisp("WRITE-BOARD")]
    fn write_board(vm: &mut Vm, text: String, before: OrNil<String>) -> Result<()> {
        let stream = vm.variable(sym::STANDARD_OUTPUT);
        for (character, style) in styled(&text, before.0.as_deref()) {
            streams::write_coloured(vm, stream, character.encode_utf8(&mut [0; 4]), style)?;
        }
        Ok(())
    }

    /// Prints a line on a terminal, and nowhere else.
    #[lisp("WRITE-ASIDE")]
    fn write_aside(vm: &mut Vm, line: String) -> Result<()> {
        streams::write_aside(vm, vm.variable(sym::STANDARD_OUTPUT), &line)
    }
);

fn styled(text: &str, before: Option<&str>) -> Vec<(char, Style)> {
    let characters: Vec<char> = text.chars().collect();
    let before: Vec<char> = before.unwrap_or_default().chars().collect();
    let grid = grid(&characters);
    let (cells, winners) = (grid.concat(), winning_cells(&grid, &characters));
    let style = |index: usize, character: char| {
        let style = match character {
            'X' if cells.contains(&index) => AnsiColor::Red.on_default().bold(),
            'O' if cells.contains(&index) => AnsiColor::Yellow.on_default().bold(),
            _ => Style::new(),
        };
        let is_new = before.len() == characters.len() && before[index] != character;
        let style = if winners.contains(&index) || is_new { style.invert() } else { style };
        if is_new { style.underline() } else { style }
    };
    characters.iter().enumerate().map(|(index, &shown)| (shown, style(index, shown))).collect()
}

/// The index of each cell of the last Connect-4 board, whose rows look like `|X| |O|`.
fn grid(characters: &[char]) -> Vec<Vec<usize>> {
    let (mut rows, mut start) = (Vec::new(), 0);
    for line in characters.split(|&character| character == '\n') {
        let bars: Vec<usize> = (0..line.len()).filter(|&index| line[index] == '|').collect();
        let cells = bars.windows(2).map(|pair| start + pair[0].midpoint(pair[1]));
        rows.extend((bars.len() == 8).then(|| cells.collect()));
        start += line.len() + 1;
    }
    rows.len().checked_sub(ROWS).map_or(Vec::new(), |first| rows.split_off(first))
}

pub(super) fn winning_cells(grid: &[Vec<usize>], characters: &[char]) -> Vec<usize> {
    let line = |row: usize, column: usize, (down, across): (usize, isize)| {
        let cell = |step: usize| {
            let column = column.checked_add_signed(across * step as isize)?;
            grid.get(row + down * step)?.get(column).copied()
        };
        let cells: Vec<usize> = (0..LINE_LENGTH).map(cell).collect::<Option<_>>()?;
        let holds = |piece| cells.iter().all(|&index| characters[index] == piece);
        (holds('X') || holds('O')).then_some(cells)
    };
    let mut winners = Vec::new();
    for (row, cells) in grid.iter().enumerate() {
        for column in 0..cells.len() {
            let directions = [(0, 1), (1, 0), (1, 1), (1, -1)].into_iter();
            winners.extend(directions.filter_map(|way| line(row, column, way)).flatten());
        }
    }
    winners
}

#[cfg(test)]
mod tests {
    use anstyle::Effects;

    use super::*;

    /// The board, with what stands out in lower case.
    fn shown(text: &str, before: Option<&str>) -> String {
        let show = |(character, style): (char, Style)| {
            let stands_out = style.get_effects().contains(Effects::INVERT);
            if stands_out { character.to_ascii_lowercase() } else { character }
        };
        styled(text, before).into_iter().map(show).collect()
    }

    #[test]
    fn a_winning_line_and_the_last_piece_stand_out() {
        let empty = "| | | | | | | |\n---\n".repeat(2);
        let board = format!(
            "{empty}| | | |x| | | |\n| | |x|O| | | |\n| |x|O|X| | | |\n|x|O|O|O|X| | |\n 0 1 2\n"
        );
        assert_eq!(shown(&board.to_uppercase(), None), board);
        assert_eq!(shown("X.O\nO..\n", Some("X..\nO..\n")), "X.o\nO..\n");
        assert_eq!(shown("XXXX", Some("longer")), "XXXX");
    }
}
