//! Somebody's CSV file, in which some cells can be changed and every other byte stays as it is.

use csv_core::{ReadFieldResult, ReaderBuilder};
use unicode_normalization::UnicodeNormalization;

use super::table::without_formula;
use crate::text::charset::{self, BYTE_ORDER_MARK, Charset, Decoded};

const LINES_SAMPLED: usize = 40;

#[derive(Clone)]
pub struct Sheet {
    rows: Vec<Row>,
    /// The blank lines before the first row.
    start: String,
    delimiter: char,
    charset: Charset,
    has_mark: bool,
}

#[derive(Clone, Default)]
struct Row {
    cells: Vec<Cell>,
    /// Its line end, and the blank lines after it.
    end: String,
}

#[derive(Clone, Default)]
struct Cell {
    text: String,
    /// As it stands in the file.
    written: String,
}

impl Sheet {
    pub fn new(bytes: &[u8]) -> Result<Sheet, &'static str> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            return Err("it is a workbook; save it as CSV");
        }
        let Decoded { text, charset, has_errors } = charset::decode(bytes, None);
        if has_errors {
            return Err("its text is damaged; save it again as CSV");
        }
        let body = text.trim_start_matches(['\r', '\n']);
        let delimiter = delimiter_of(body);
        let start = text[..text.len() - body.len()].to_owned();
        let has_mark = Charset::of_mark(bytes).is_some();
        Ok(Sheet { rows: rows(body, delimiter), start, delimiter, charset, has_mark })
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = &str> {
        self.rows.get(row).into_iter().flat_map(|row| &row.cells).map(|cell| cell.text.as_str())
    }

    /// Without the spaces around it, or the apostrophe that keeps it from being a formula.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        let text = self.row(row).nth(column).unwrap_or_default().trim();
        text.strip_prefix('\'').filter(|rest| without_formula(rest) == text).unwrap_or(text)
    }

    /// Adds rows and cells as they are needed.
    pub fn set(&mut self, row: usize, column: usize, text: &str) {
        let line_end = if self.rows.first().is_some_and(|first| first.end.contains('\r')) {
            "\r\n"
        } else {
            "\n"
        };
        while self.rows.len() <= row {
            if let Some(last) = self.rows.last_mut().filter(|last| last.end.is_empty()) {
                last.end = line_end.into();
            }
            self.rows.push(Row { cells: Vec::new(), end: line_end.into() });
        }
        let (cells, text) = (&mut self.rows[row].cells, without_formula(text));
        cells.resize(cells.len().max(column + 1), Cell::default());
        let is_quoted =
            cells[column].written.starts_with('"') || text.contains([self.delimiter, '"', '\n']);
        let written =
            if is_quoted { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.clone() };
        // A spreadsheet takes a file for UTF-8 only if it has the mark.
        if !written.is_ascii()
            && (self.charset == Charset::UTF_8 || self.charset.encode(&written).is_none())
        {
            (self.charset, self.has_mark) = (Charset::UTF_8, true);
        }
        cells[column] = Cell { text, written };
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut text = String::from_iter(self.has_mark.then_some(BYTE_ORDER_MARK)) + &self.start;
        for Row { cells, end } in &self.rows {
            let written: Vec<&str> = cells.iter().map(|cell| cell.written.as_str()).collect();
            text.extend([&*written.join(&self.delimiter.to_string()), end]);
        }
        match self.charset.encode(&text) {
            Some(bytes) => bytes.into_owned(),
            // Some character sets have characters that can be read but not written.
            None => format!("{BYTE_ORDER_MARK}{text}").into_bytes(),
        }
    }
}

/// The one that a `sep=` line names, or else the one that divides the most of the first rows.
fn delimiter_of(text: &str) -> char {
    let start = text.split_inclusive(['\r', '\n']).take(LINES_SAMPLED).collect::<String>();
    let named = start.trim_start_matches('"').strip_prefix("sep=");
    let evidence = |delimiter: &char| {
        let widths = rows(&start, *delimiter).into_iter().map(|row| row.cells.len());
        let divided = Vec::from_iter(widths.filter(|width| *width > 1));
        (
            named.is_some_and(|named| named.starts_with(*delimiter)),
            divided.len(),
            divided.iter().sum::<usize>(),
        )
    };
    ['\t', ';', ','].into_iter().max_by_key(evidence).unwrap_or(',')
}

fn rows(text: &str, delimiter: char) -> Vec<Row> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter as u8).build();
    let (mut rows, mut cells) = (Vec::<Row>::new(), Vec::new());
    let (mut buffer, mut start, mut read, mut length) = (vec![0; text.len() + 1], 0, 0, 0);
    loop {
        let (result, taken, given) =
            reader.read_field(&text.as_bytes()[read..], &mut buffer[length..]);
        (read, length) = (read + taken, length + given);
        let record_end = match result {
            ReadFieldResult::Field { record_end } => record_end,
            ReadFieldResult::End => return rows,
            _ => continue,
        };
        // Unless the text ended, the last character taken was the one that ends the field.
        let end = read - usize::from(taken > 0);
        let written = text[start..end].to_owned();
        cells.push(Cell {
            text: String::from_utf8_lossy(&buffer[..length]).nfc().collect(),
            written,
        });
        (start, length) = (read, 0);
        if record_end {
            start = text.len() - text[end..].trim_start_matches(['\r', '\n']).len();
            rows.push(Row { cells: std::mem::take(&mut cells), end: text[end..start].to_owned() });
        }
    }
}

/// What is left of a name or an id after a spreadsheet and a typist have had it.
pub fn key(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let whole = match text.split_once(['.', ',']) {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => &text,
    };
    whole.parse::<u64>().map_or(text.clone(), |number| number.to_string())
}

/// A number with a decimal point or a decimal comma.
pub fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_cell_that_is_set_changes() {
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let samples: [(&[u8], &[u8]); 5] = [
            (b"a,b\r\n\"x\r\n\"\"y\", 1 \r\n\r\nz,", b"a,b\r\n\"x\r\n\"\"y\",\"2,5\"\r\n\r\nz,"),
            (b"\na;b;\xE9\n1,5;;\n", b"\na;b;\xE9\n1,5;2,5;\n"),
            (b"\xEF\xBB\xBFa;b\r1", b"\xEF\xBB\xBFa;b\r1;2,5"),
            (b"a,b", b"a,b\n,\"2,5\"\n"),
            (&wide("\u{feff}a\tb\né\t\"\"\n"), &wide("\u{feff}a\tb\né\t\"2,5\"\n")),
        ];
        for (before, after) in samples {
            let mut sheet = Sheet::new(before).unwrap();
            assert_eq!(sheet.to_bytes(), before);
            sheet.set(1, 1, "2,5");
            assert_eq!(sheet.to_bytes(), after);
        }
    }

    #[test]
    fn a_name_that_the_code_page_lacks_makes_it_unicode() {
        let mut sheet = Sheet::new(b"\xE9\n").unwrap();
        sheet.set(1, 0, "=受");
        assert_eq!(sheet.to_bytes(), "\u{feff}é\n'=受\n".as_bytes());
        assert_eq!(sheet.cell(1, 0), "=受");
    }
}
