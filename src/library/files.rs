//! The files of `lisp/lib`. They are searched in order, so the most used come first.

macro_rules! library {
    ($($name:literal),* $(,)?) => {
        pub const FILES: &[&str] = &[$(include_str!(concat!("../../lisp/lib/", $name, ".lisp"))),*];
    };
}

#[rustfmt::skip]
library![
    "control",
    "lists",
    "sequences",
    "io",
    "conditions",
    "restarts",
    "classes",
    "generics",
    "dispatch",
    "packages",
    "types",
    "trace",
    "describe",
];
