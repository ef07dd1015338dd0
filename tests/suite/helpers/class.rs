//! Helpers for the tests that mark a class.

use std::io::{Cursor, Write};

use crate::helpers::workspace::Workspace;

/// A scheme for `work.lisp`, which it loads before `rest`.
pub fn scheme(rest: &str) -> String {
    format!(";;; submit work.lisp\n> (load 'work)\n{rest}")
}

/// A workspace with the assignment `week`, which asks for `work.lisp` and loads it before `rest`.
pub fn assignment(starter: &str, model: &str, rest: &str) -> Workspace {
    let workspace = Workspace::new();
    let scheme = format!(";;; @submit work.lisp\n> (load 'work)\n{rest}");
    workspace.write("week/scheme.transcript", scheme);
    workspace.write("week/handout/work.lisp", starter).write("week/model/work.lisp", model);
    workspace
}

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

impl Workspace {
    /// Returns each row's score and note.
    #[track_caller]
    pub fn mark(&self, arguments: &str) -> Vec<(f64, String)> {
        self.expect(0, &format!("mark {arguments} --csv marks.csv"));
        let rows = self.read_csv("marks.csv").into_iter().skip(1);
        rows.map(|mut row| (row[1].parse().unwrap(), row.pop().unwrap())).collect()
    }

    /// Marks each text as a `work.lisp`, and checks its score and a phrase of its note. The
    /// feedback of the first is `feedback/00.txt`.
    #[track_caller]
    pub fn assert_scores(&self, scheme: &str, hand_ins: &[(&str, f64, &str)]) {
        self.write("s.transcript", scheme).assert_marks("s.transcript", hand_ins);
    }

    /// The same, for a scheme or an assignment that has been written.
    #[track_caller]
    pub fn assert_marks(&self, assignment: &str, hand_ins: &[(&str, f64, &str)]) {
        for (index, (text, ..)) in hand_ins.iter().enumerate() {
            self.write(&format!("class/{index:02}/work.lisp"), text);
        }
        let marks = self.mark(&format!("{assignment} class --time-limit 600 --feedback feedback"));
        assert_eq!(marks.len(), hand_ins.len());
        for ((score, note), (text, right_score, phrase)) in marks.iter().zip(hand_ins) {
            assert!(score == right_score && note.contains(phrase), "{text} got {score}: {note}");
        }
    }
}
