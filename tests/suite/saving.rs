//! One program, saved in each ordinary way, gives one result.

use crate::helpers::workspace::{Finished, Workspace};

const PROGRAM: &str = "\
;;; Café prices.
(defun total (items)
  (loop for (nil . price) in items sum price))
(format t \"café: ~a, in ~
           two lines~%\" (total '((tea . 1) (cake . 3/2))))
";

fn utf_16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn every_way_of_saving_gives_the_clean_result() {
    let windows = PROGRAM.replace('\n', "\r\n");
    let typographic = PROGRAM.replace('\'', "‘").replacen('"', "“", 1).replacen('"', "”", 1);
    let savings: [(&str, Vec<u8>); 13] = [
        ("clean", PROGRAM.into()),
        ("with CRLF", windows.clone().into()),
        ("with CR", PROGRAM.replace('\n', "\r").into()),
        ("with a byte-order mark", format!("\u{FEFF}{windows}").into()),
        ("in UTF-16LE", utf_16(&windows, u16::to_le_bytes)),
        ("in UTF-16BE", utf_16(PROGRAM, u16::to_be_bytes)),
        ("in Windows-1252", windows.chars().map(|c| u8::try_from(c).unwrap()).collect()),
        ("with a shebang", format!("#!/usr/bin/env clisp\n{PROGRAM}").into()),
        ("with Ctrl-Z", format!("{windows}\x1A").into()),
        ("with no final newline", PROGRAM.trim_end().into()),
        ("with no-break spaces", PROGRAM.replace("\n  (loop ", "\n\u{A0}(loop\u{A0}").into()),
        ("with zero-width spaces", PROGRAM.replace("(total", "(\u{200B}total").into()),
        ("with pasted quotes, à la Word", typographic.into()),
    ];
    for (way, bytes) in savings {
        let (workspace, name) = (Workspace::new(), format!("saved {way}.lisp"));
        let finished =
            Finished::of(workspace.write(&name, bytes).command().env("LC_ALL", "C").arg(&name));
        assert_eq!(finished.stdout, "café: 5/2, in two lines\n", "{way}: {}", finished.stderr);
    }
}
