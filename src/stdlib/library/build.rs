//! The build script: joins the files of `lisp/lib` and indexes their top-level forms, so that
//! start-up need not. The index holds offsets rather than strings, which would need relocating.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

/// The operator of a form, and the symbol that it defines if it is a definition.
fn heading(form: &str) -> (&str, &str) {
    let mut words = form.split(['(', ')', ' ', '\n']).filter(|word| !word.is_empty());
    let (definer, name) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    (definer, if name == "setf" { words.next().unwrap_or_default() } else { name })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=lisp/lib");
    // A program at a fixed address starts sooner, since the loader has nothing to relocate.
    if env::var("TARGET")?.ends_with("linux-gnu") && env::var_os("CARGO_CFG_SANITIZE").is_none() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    // `cfg(jit)` stands for the feature, on a processor that it has a back end for.
    println!("cargo::rustc-check-cfg=cfg(jit)");
    let has_back_end = matches!(&*env::var("CARGO_CFG_TARGET_ARCH")?, "x86_64" | "aarch64");
    if has_back_end && env::var_os("CARGO_FEATURE_JIT").is_some() {
        println!("cargo::rustc-cfg=jit");
    }
    let mut paths =
        fs::read_dir("lisp/lib")?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "lisp"));
    paths.sort();

    let (mut text, mut definitions, mut set_up) = (String::new(), Vec::new(), Vec::new());
    for (file, path) in paths.iter().enumerate() {
        let file_start = text.len();
        text += &fs::read_to_string(path)?;
        for (newline, _) in text[file_start..].match_indices("\n(") {
            let start = file_start + newline + 1;
            let (definer, name) = heading(&text[start..]);
            let kind = match definer {
                "defun" | "defmacro" => "Operator",
                "deftype" | "defsetf" | "define-setf-expander" => "Expander",
                _ => "SetUp",
            };
            set_up.extend((kind == "SetUp").then_some((file, start)));
            if definer.starts_with("def") && definer != "defmethod" {
                definitions.push((name.to_uppercase(), start, file, kind));
            }
        }
    }
    definitions.sort();

    let (mut names, mut entries) = (String::new(), String::new());
    for (name, start, file, kind) in definitions {
        let range = (names.len(), names.len() + name.len());
        names += &name;
        writeln!(
            entries,
            "Entry {{ name: {range:?}, start: {start}, file: {file}, kind: Kind::{kind} }},"
        )?;
    }
    let index = format!(
        "const NAMES: &str = {names:?};\n\
         const INDEX: &[Entry] = &[\n{entries}];\n\
         const SET_UP: &[(u8, u32)] = &{set_up:?};\n"
    );
    let out = env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?;
    fs::write(Path::new(&out).join("library.lisp"), text)?;
    Ok(fs::write(Path::new(&out).join("index.rs"), index)?)
}
