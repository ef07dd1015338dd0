//! All that the page and the interpreter say to each other.
//!
//! `page/interpreter/messages.ts` is written from these declarations, by the test below.

use serde::{Deserialize, Serialize};

use crate::data::error::diagnostic::{MendedLines, Place, Severity, Span};
use crate::session::observer::FailedCall;
use crate::teaching::arena::rating::report::Mistake;
use crate::teaching::course::events::GameEvent;
use crate::teaching::edition::PublicChecks;
use crate::teaching::edition::contents::Contents;

/// Each file's name and contents.
pub type Folder = Vec<(String, Contents)>;
/// A file with no contents has been removed.
pub type Changes = Vec<(String, Option<Contents>)>;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Tokens { text: String },
    Cursor { before: String, margin: usize },
    Form { before: String, after: String },
    Margins { text: String },
    Complete { before: String, names: Vec<String>, files: Vec<String>, texts: Vec<String> },
    Describe { name: String, texts: Vec<String> },
    Definitions { text: String },
    Reference {},
    Decode { contents: Contents },
    Unpack { name: String, contents: Contents },
    Zip { files: Folder },
    Check { files: Folder, file: String },
    Mark { files: Folder, checks: PublicChecks },
    Rate { files: Folder, file: String, deepest: u8 },
    Prompt {},
}

/// Each has the name of its request. Offsets in a text count UTF-16 units.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Answer {
    /// Each one's start, end and look, and for a parenthesis the index of its partner.
    Tokens(Vec<(usize, usize, &'static str, Option<usize>)>),
    Cursor {
        is_whole: bool,
        indentation: Option<usize>,
        operators: Vec<String>,
    },
    Form(Option<(usize, usize)>),
    /// For each line that should move: its number, its margin's length, and the right length.
    Margins(Vec<(usize, usize, usize)>),
    Complete {
        from: usize,
        words: Vec<String>,
    },
    Describe(Option<Description>),
    Definitions(Vec<String>),
    Reference(Vec<Topic>),
    Decode(Contents),
    Unpack {
        files: Folder,
        refusals: Vec<String>,
    },
    Zip(Contents),
    Check(Vec<Finding>),
    Mark {
        notes: Vec<String>,
        loading: String,
        parts: Vec<PartMarks>,
    },
    /// Why the file cannot be rated, if it cannot.
    Rate(Option<String>),
    Prompt(()),
}

/// What the prompt is given each time that it waits.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Input {
    /// `None` is the end of input.
    pub line: Option<String>,
    pub changes: Changes,
    /// Where the form that starts on this line stands in a file.
    pub origin: Option<Place>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Event {
    Answer(Answer),
    Refusal(String),
    Panic(String),
    /// There is much of this, so it has a quicker way than JSON.
    #[allow(dead_code)]
    Output {
        text: String,
        is_error: bool,
    },
    /// The start of a report, while the error is being looked into.
    Opening(String),
    Report {
        text: String,
        calls: Vec<FailedCall>,
    },
    /// Each name that the prompt knows, and how it is called.
    Names(Vec<(String, Option<String>)>),
    Prompt {
        is_at_top: bool,
        is_new_stop: bool,
        stopped_at: Option<Span>,
        can_step: bool,
    },
    Waiting {
        is_for_form: bool,
    },
    Changes(Changes),
    Game(GameEvent),
    /// What went wrong in loading the file that is being rated.
    Loading(String),
    Progress {
        depth: usize,
        done: usize,
        of: usize,
    },
    /// The table's first row names the columns, as in `arena --csv`.
    Rating {
        table: Vec<Vec<String>>,
        mistakes: Vec<Mistake>,
        failures: String,
        page: String,
    },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged, rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Description {
    Reference { html: String },
    Plain { usage: String, text: Option<String> },
}

/// An entry of the reference.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Topic {
    pub names: Vec<&'static str>,
    pub html: String,
    /// The forms of each of its transcripts.
    pub examples: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub severity: Severity,
    pub kind: &'static str,
    pub message: String,
    pub span: Option<Span>,
    pub hint: Option<String>,
    pub mend: Vec<MendedLines>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PartMarks {
    pub name: String,
    pub marks: f64,
    pub score: f64,
    pub is_hidden: bool,
    pub is_by_hand: bool,
    pub examples: usize,
    pub passes: usize,
    pub unchecked: usize,
    pub forfeits: bool,
    pub remarks: String,
    pub failures: Vec<FailedExample>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FailedExample {
    pub report: String,
    /// What tries it at the prompt: the set-up that it needs, and then its own form.
    pub forms: String,
}

#[cfg(test)]
mod tests {
    use ts_rs::{Config, TS};

    use super::*;
    use crate::data::error::diagnostic::{Point, Reading};
    use crate::teaching::course::events::{Cell, MoveScore, Turn};
    use crate::teaching::edition::{CourseFile, Edition};

    macro_rules! declarations {
        ($($name:ty),*) => { [$(format!("export {}\n", <$name>::decl(&Config::default()))),*] };
    }

    #[test]
    fn the_page_has_these_declarations() {
        let declarations = declarations![
            Request,
            Answer,
            Input,
            Event,
            Description,
            Topic,
            Finding,
            PartMarks,
            FailedExample,
            GameEvent,
            Turn,
            Cell,
            MoveScore,
            Edition,
            CourseFile,
            PublicChecks,
            Contents,
            FailedCall,
            Mistake,
            MendedLines,
            Reading,
            Severity,
            Span,
            Place,
            Point
        ];
        let heading = "// A test in ../../messages.rs writes this file.\n/* eslint-disable */\n";
        let text = [heading, &declarations.join("\n")].join("\n");
        let path =
            concat!(env!("CARGO_MANIFEST_DIR"), "/src/frontends/web/page/interpreter/messages.ts");
        if std::fs::read_to_string(path).ok().map(|old| old.replace('\r', "")) != Some(text.clone())
        {
            std::fs::write(path, text).unwrap();
            panic!("{path} was out of date, and has been written again");
        }
    }
}
