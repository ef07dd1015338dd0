//! The Lisp files of the course, embedded so that the binary works in any folder.

/// A file of `lisp/`, which `load` falls back to.
pub struct BundledFile {
    pub name: &'static str,
    pub text: &'static str,
    /// What it is for, in a few words.
    pub summary: &'static str,
    /// Whether it answers an assignment. Marking keeps these out of a hand-in's reach.
    pub is_model_solution: bool,
    /// What a student starts from: a supplied file itself, or the outline of a solution.
    pub handout: &'static str,
}

macro_rules! bundled {
    (supplied $name:literal, $summary:literal) => {
        bundled!($name, $summary, false, "")
    };
    (solution $name:literal, $summary:literal) => {
        bundled!($name, $summary, true, "starters/")
    };
    ($name:literal, $summary:literal, $is_model_solution:literal, $handouts:literal) => {
        BundledFile {
            name: $name,
            text: include_str!(concat!("../../../lisp/", $name)),
            summary: $summary,
            is_model_solution: $is_model_solution,
            handout: include_str!(concat!("../../../lisp/", $handouts, $name)),
        }
    };
}

pub const BUNDLED: &[BundledFile] = &[
    bundled!(supplied "minimax.lisp", "minimax and alpha-beta search, (play) and (self-play)"),
    bundled!(supplied "connect-4.lisp", "the rules of Connect-4, on lists"),
    bundled!(supplied "c4lines.lisp", "the 69 winning lines"),
    bundled!(supplied "heuristic-search.lisp", "hill climbing and best-first search"),
    bundled!(solution "q1.lisp", "Question 1: a heuristic for Connect-4"),
    bundled!(solution "q2.lisp", "Question 2: information retrieval"),
    bundled!(solution "hanoi.lisp", "Homework 6, part 1: the Towers of Hanoi"),
    bundled!(solution "c4-array.lisp", "Homework 6, part 2: Connect-4 on an array"),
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
