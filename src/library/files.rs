//! The files of `lisp/lib`.

macro_rules! library {
    ($($name:literal),* $(,)?) => {
        pub const FILES: &[&str] = &[$(include_str!(concat!("../../lisp/lib/", $name, ".lisp"))),*];
    };
}

#[rustfmt::skip]
library![
    "control",
    "loading",
    "places",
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
