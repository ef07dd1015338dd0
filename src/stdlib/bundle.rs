//! The Lisp files that come with an interpreter, which `load` falls back to.
//!
//! **A bundled file never replaces a definition of the user's.** Tools load these files unasked, so
//! a form that would do so is passed over. A copy on the disk counts as bundled until it is edited.

use std::cell::OnceCell;
use std::rc::Rc;

use super::prelude::*;
use crate::data::objects::class::Class;
use crate::data::source::{Site, Source};
use crate::runtime::function::Function;

#[derive(Clone, Copy)]
pub struct BundledFile {
    pub name: &'static str,
    pub text: &'static str,
    /// Whether programs build on it, so that `check` takes it to be loaded.
    pub is_assumed: bool,
}

#[derive(Clone, Default)]
pub struct Bundle {
    pub files: Vec<BundledFile>,
    /// What a hint calls one of the files, such as "an example".
    pub description: &'static str,
    /// A line of the prompt's help that says how to start using them.
    pub help: &'static str,
    /// The symbols, in lower case, that the files use as data, and so that users forget to quote.
    pub marks: &'static [&'static str],
    /// The names of the files that users write to go with them.
    pub exercises: Vec<&'static str>,
    /// What to tell a user who has no such file.
    pub how_to_start: &'static str,
}

/// The part of an interpreter that holds its bundle.
#[derive(Default)]
pub struct Installed(OnceCell<Bundle>);

impl Installed {
    /// Does nothing once a bundle has been looked for.
    pub fn set(&self, bundle: Bundle) {
        self.0.get_or_init(|| bundle);
    }

    pub fn bundle(&self) -> &Bundle {
        self.0.get_or_init(Bundle::default)
    }
}

pub fn installed(vm: &Vm) -> Rc<Installed> {
    vm.plain_part()
}

pub fn files(vm: &Vm) -> Vec<BundledFile> {
    installed(vm).bundle().files.clone()
}

/// Whether a source is a bundled file, or an exact copy of one.
pub fn holds(vm: &Vm, source: &Source) -> bool {
    installed(vm).bundle().files.iter().any(|file| file.text == *source.text)
}

/// The name that a top-level form at `site` defines, if the form is bundled and the user has a
/// definition of that name.
pub fn name_taken_by_user(vm: &mut Vm, form: Value, site: Site) -> Result<Option<Value>> {
    let Some((loading, _)) = vm.sources.find(site).filter(|(source, _)| holds(vm, source)) else {
        return Ok(None);
    };
    // A structure's name may come with options.
    let name = if form.nth(1).is_cons() { form.nth(1).car() } else { form.nth(1) };
    let earlier = match vm.name_of(form.car()) {
        Some("DEFUN" | "DEFMACRO") => function_site(vm, name)?,
        Some("DEFPARAMETER") => variable_site(vm, name),
        Some("DEFSTRUCT") => match Class::named(vm, name) {
            Some(class) => function_site(vm, class.constructor.get())?,
            None => Definition::Absent,
        },
        _ => Definition::Absent,
    };
    let Definition::At(site) = earlier else { return Ok(None) };
    // Loading a file again brings it up to date, even if it used to have the user's edits.
    let is_replaceable = site
        .and_then(|site| vm.sources.find(site))
        .is_some_and(|(source, _)| source.name == loading.name || holds(vm, &source));
    Ok((!is_replaceable).then_some(name))
}

enum Definition {
    Absent,
    /// It has no site if it was not made by a defining form.
    At(Option<Site>),
}

fn function_site(vm: &mut Vm, name: Value) -> Result<Definition> {
    Ok(match untraced_definition(vm, name)? {
        Some(definition) => Definition::At(Function::of(definition).and_then(|found| found.site)),
        None => Definition::Absent,
    })
}

fn variable_site(vm: &Vm, name: Value) -> Definition {
    match vm.symbol(name).value.get().bound() {
        Some(_) => Definition::At(vm.property(name, sym::DEFINED_AT).and_then(Site::decode)),
        None => Definition::Absent,
    }
}

/// The function or the macro's expander that a name has, behind any wrapper of `trace`.
pub fn untraced_definition(vm: &mut Vm, name: Value) -> Result<Option<Value>> {
    let Some(definition) = vm.symbol(name).function.get().bound() else { return Ok(None) };
    let function = definition.as_macro().unwrap_or(definition);
    if !Function::of(function).is_some_and(|function| function.is_library) {
        return Ok(Some(function));
    }
    let entry = vm.call_library("%TRACE-ENTRY", &[name])?;
    Ok(entry.nth(1).non_nil().or(Some(function)))
}
