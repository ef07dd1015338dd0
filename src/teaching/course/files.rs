//! The Lisp files of the course, embedded so that the binary works in any folder.

use std::sync::{LazyLock, OnceLock};

use crate::host::IS_IN_BROWSER;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// What the assignments build on. No hand-in can replace it.
    Supplied,
    /// An answer to an assignment. Marking keeps these out of a hand-in's reach.
    Solution,
    /// A help to the student, which gives way to any file of theirs with the same name.
    Tool,
}

/// A file of `lisp/`, which `load` falls back to.
#[derive(Clone, Copy)]
pub struct BundledFile {
    pub name: &'static str,
    pub text: &'static str,
    /// What it is for, in a few words.
    pub summary: &'static str,
    pub kind: Kind,
    /// What a student starts from: a supplied file itself, or the outline of a solution.
    pub handout: &'static str,
}

macro_rules! bundled {
    (supplied $name:literal, $summary:literal) => {
        bundled!($name, $summary, Kind::Supplied, "")
    };
    (tool $name:literal, $summary:literal) => {
        bundled!($name, $summary, Kind::Tool, "")
    };
    (solution $name:literal, $summary:literal) => {
        bundled!($name, $summary, Kind::Solution, "starters/")
    };
    ($name:literal, $summary:literal, $kind:expr, $handouts:literal) => {
        BundledFile {
            name: $name,
            text: match $kind {
                Kind::Solution if IS_IN_BROWSER => "",
                _ => include_str!(concat!("../../../lisp/", $name)),
            },
            summary: $summary,
            kind: $kind,
            handout: include_str!(concat!("../../../lisp/", $handouts, $name)),
        }
    };
}

/// A page is public, so its solutions are not built in. These are the names and texts of any that
/// it has been given.
pub static SOLUTIONS: OnceLock<Vec<(String, String)>> = OnceLock::new();

pub static BUNDLED: LazyLock<Vec<BundledFile>> = LazyLock::new(|| {
    let with_text = |file: &BundledFile| match file.text {
        "" => {
            let (_, text) = SOLUTIONS.get()?.iter().find(|(name, _)| name == file.name)?;
            Some(BundledFile { text, ..*file })
        }
        _ => Some(*file),
    };
    BUILT_IN.iter().filter_map(with_text).collect()
});

const BUILT_IN: &[BundledFile] = &[
    bundled!(supplied "minimax.lisp", "minimax and alpha-beta search, (play) and (self-play)"),
    bundled!(supplied "connect-4.lisp", "the rules of Connect-4, on lists"),
    bundled!(supplied "c4lines.lisp", "the 69 winning lines"),
    bundled!(supplied "heuristic-search.lisp", "hill climbing and best-first search"),
    bundled!(solution "q1.lisp", "Question 1: a heuristic for Connect-4"),
    bundled!(solution "q2.lisp", "Question 2: information retrieval"),
    bundled!(solution "hanoi.lisp", "Homework 6, part 1: the Towers of Hanoi"),
    bundled!(solution "c4-array.lisp", "Homework 6, part 2: Connect-4 on an array"),
    bundled!(tool "explain.lisp", "(why board player) and (draw-search file form)"),
    bundled!(tool "minimax-why.lisp", "the code of why, :why and :hint"),
    bundled!(tool "search-picture.lisp", "the code of draw-search"),
    bundled!(tool "model-game.lisp", "(play-the-model), a game against the model heuristic"),
];

macro_rules! schemes {
    ($($name:literal)*) => {
        &[$((
            concat!($name, ".transcript"),
            include_str!(concat!("../../../lisp/schemes/", $name, ".transcript")),
        )),*]
    };
}

/// The marking schemes of `lisp/schemes`: each one's name and text.
pub const SCHEMES: &[(&str, &str)] = schemes!(
    "q1" "q2" "hanoi" "c4-array" "assignment" "homework-6"
    "q1-by-hand" "q2-by-hand" "hanoi-by-hand" "c4-array-by-hand"
);

/// The bundled file with exactly this name, such as `minimax.lisp`.
pub fn find(name: &str) -> Option<&'static BundledFile> {
    BUNDLED.iter().find(|file| file.name == name)
}
