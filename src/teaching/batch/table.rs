//! Rows of results, for a terminal or a spreadsheet. Whatever a cell holds stays text.

use std::io;
use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::host::replace_file;

/// Who a table's cells are written for.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Reading,
    /// Bare figures, for a spreadsheet.
    Figures,
}

/// The first row is the heading.
pub struct Table(pub Vec<Vec<String>>);

impl Table {
    /// `heading` names the columns, with commas between them.
    pub fn headed(heading: &str, rows: impl Iterator<Item = Vec<String>>) -> Table {
        Table([heading.split(',').map(String::from).collect()].into_iter().chain(rows).collect())
    }

    /// Aligned columns: figures to the right, and words to the left.
    pub fn to_text(&self) -> String {
        let one_line = |cell: &String| printable(cell).replace(['\n', '\t'], " ");
        let rows: Vec<Vec<String>> =
            self.0.iter().map(|row| row.iter().map(one_line).collect()).collect();
        let mut lines = vec![String::new(); rows.len()];
        for column in 0..rows.first().map_or(0, Vec::len) {
            let cells = || rows.iter().map(|row| row[column].as_str());
            let width = cells().map(UnicodeWidthStr::width).max().unwrap_or(0);
            let is_figure = |cell: &str| {
                ["", "-"].contains(&cell)
                    || cell.starts_with(|c: char| c.is_ascii_digit() || c == '<')
            };
            let is_last = column + 1 == rows[0].len();
            let holds_figures = column > 0
                && cells().skip(1).all(|cell| is_figure(cell) && !(is_last && cell.contains(' ')));
            for (line, cell) in lines.iter_mut().zip(cells()) {
                let padding = " ".repeat(width - cell.width());
                line.extend(if holds_figures {
                    [&padding, cell, "  "]
                } else {
                    [cell, &padding, "  "]
                });
            }
        }
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    pub fn write_csv(&self, path: &Path) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.0 {
            writer.write_record(row.iter().map(|cell| without_formula(cell)))?;
        }
        let bytes = writer.into_inner().map_err(io::Error::other)?;
        // Without this mark, Excel takes UTF-8 for the system's own code page.
        let mark = if bytes.is_ascii() { "" } else { "\u{feff}" };
        replace_file(path, &[mark.as_bytes(), &bytes].concat())
    }
}

/// Replaces the control characters with which text could take over a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// A spreadsheet takes a cell for a formula unless an apostrophe comes first.
pub fn without_formula(cell: &str) -> String {
    let is_formula = cell.starts_with('\t') || cell.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{}", if is_formula { "'" } else { "" }, printable(cell))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up() {
        let rows = [["name", "score", "note"], ["é\x1b", "7", "late"], ["student-001", "12.5", ""]];
        let table = Table(rows.map(|row| row.map(String::from).to_vec()).to_vec());
        let lines =
            ["name         score  note", "é\u{fffd}               7  late", "student-001   12.5"];
        assert_eq!(table.to_text().lines().collect::<Vec<_>>(), lines);
    }

    #[test]
    fn no_cell_is_a_formula() {
        for cell in ["=1+1", " +1", "-x", "@SUM(A1)"] {
            assert_eq!(without_formula(cell), format!("'{cell}"));
        }
        assert_eq!(without_formula("12.5"), "12.5");
    }
}
