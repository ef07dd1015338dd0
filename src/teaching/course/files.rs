//! The Lisp files of the course, embedded so that the binary works in any folder.

use crate::host::IS_IN_BROWSER;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// What the assignments build on. No hand-in can replace it.
    Supplied,
    /// A help to the student, which gives way to any file of theirs with the same name.
    Tool,
}

/// A file of `lisp/`, which `load` falls back to.
pub struct BundledFile {
    pub name: &'static str,
    pub text: &'static str,
    /// What it is for, in a few words.
    pub summary: &'static str,
    pub kind: Kind,
}

/// A file that students write. `load` never falls back to its solution, since a student whose own
/// file was misplaced would then see every answer come out right.
pub struct Exercise {
    pub name: &'static str,
    pub summary: &'static str,
    pub starter: &'static str,
    /// It is empty in the page, which is public.
    pub solution: &'static str,
}

macro_rules! lisp_file {
    ($($part:literal),+) => {
        include_str!(concat!("../../../lisp/", $($part),+))
    };
}

macro_rules! bundled {
    ($kind:ident $name:literal, $summary:literal) => {
        BundledFile { name: $name, text: lisp_file!($name), summary: $summary, kind: Kind::$kind }
    };
}

macro_rules! exercise {
    ($stem:literal, $summary:literal) => {
        Exercise {
            name: concat!($stem, ".lisp"),
            summary: $summary,
            starter: lisp_file!("assignments/", $stem, "/handout/", $stem, ".lisp"),
            solution: if IS_IN_BROWSER { "" } else { lisp_file!($stem, ".lisp") },
        }
    };
}

pub const BUNDLED: &[BundledFile] = &[
    bundled!(Supplied "minimax.lisp", "minimax and alpha-beta search, (play) and (self-play)"),
    bundled!(Supplied "minimax-prompt.lisp", "how (play) reads a move, and finds a game"),
    bundled!(Supplied "connect-4.lisp", "the rules of Connect-4, on lists"),
    bundled!(Supplied "c4lines.lisp", "the 69 winning lines"),
    bundled!(Supplied "heuristic-search.lisp", "hill climbing and best-first search"),
    bundled!(Tool "explain.lisp", "why, draw-search and draw-run"),
    bundled!(Tool "minimax-why.lisp", "the code of why, :why and :hint"),
    bundled!(Tool "search-picture.lisp", "the code of draw-search"),
    bundled!(Tool "run-picture.lisp", "the code of draw-run"),
    bundled!(Tool "model-game.lisp", "(play-the-model), a game against the model heuristic"),
];

pub const EXERCISES: &[Exercise] = &[
    exercise!("q1", "Question 1: a heuristic for Connect-4"),
    exercise!("q2", "Question 2: information retrieval"),
    exercise!("hanoi", "Homework 6, part 1: the Towers of Hanoi"),
    exercise!("c4-array", "Homework 6, part 2: Connect-4 on an array"),
];

macro_rules! schemes {
    ($($name:literal)*) => {
        &[$(($name, lisp_file!("assignments/", $name, "/scheme.transcript"))),*]
    };
}

/// The assignments of `lisp/assignments`: each one's name, and the text of its scheme.
pub const SCHEMES: &[(&str, &str)] = schemes!(
    "q1" "q2" "hanoi" "c4-array" "assignment" "homework-6"
    "q1-by-hand" "q2-by-hand" "hanoi-by-hand" "c4-array-by-hand"
);

/// What `course new` writes: the path and the text of each file.
pub const NEW_ASSIGNMENT: &[(&str, &str)] = &[
    ("scheme.transcript", lisp_file!("assignments/new/scheme.transcript")),
    ("handout/work.lisp", lisp_file!("assignments/new/handout/work.lisp")),
    ("model/work.lisp", lisp_file!("assignments/new/model/work.lisp")),
    ("private/long-list.txt", lisp_file!("assignments/new/private/long-list.txt")),
];

/// The bundled file with exactly this name, such as `minimax.lisp`.
pub fn find(name: &str) -> Option<&'static BundledFile> {
    BUNDLED.iter().find(|file| file.name == name)
}

/// The exercise whose file has exactly this name, such as `q1.lisp`.
pub fn exercise(name: &str) -> Option<&'static Exercise> {
    EXERCISES.iter().find(|exercise| exercise.name == name)
}

/// The name and the text of everything that a student is given.
pub fn handouts() -> impl Iterator<Item = (&'static str, &'static str)> {
    let starters = EXERCISES.iter().map(|exercise| (exercise.name, exercise.starter));
    BUNDLED.iter().map(|file| (file.name, file.text)).chain(starters)
}

/// The name and the text of each file of the course, with the worked solutions.
pub fn with_solutions() -> impl Iterator<Item = (&'static str, &'static str)> {
    let solutions = EXERCISES.iter().map(|exercise| (exercise.name, exercise.solution));
    BUNDLED.iter().map(|file| (file.name, file.text)).chain(solutions)
}
