//! Finds a banned function or macro in the student's code that a part depends on.
//!
//! Most uses are there to be read. One through a name that is only data, or is put together as the
//! program runs, is found by running the part again with the function watched.

use std::collections::{BTreeMap, BTreeSet};

use super::scheme::Paper;
use super::sitting::{Fault, Sitting};
use crate::analysis::outline::Outline;
use crate::data::objects::package::is_standard_name;
use crate::teaching::confinement::insulation::quoted_names;
use crate::teaching::confinement::{Sandbox, top_level_forms};
use crate::text::syntax;

/// No program can do without these, so a list of the only names allowed need not have them.
const ALWAYS_ALLOWED: [&str; 6] = ["defun", "lambda", "quote", "function", "backquote", "declare"];
/// With these, a program can come by a symbol that is nowhere in its text.
const NAME_MAKERS: [&str; 8] = [
    "intern",
    "find-symbol",
    "find-all-symbols",
    "read",
    "read-from-string",
    "do-symbols",
    "do-external-symbols",
    "apropos-list",
];

#[derive(Clone, Default)]
pub struct Bans {
    pub forbidden: Vec<String>,
    /// If there is such a list, every other standard function and macro is banned.
    pub only: Option<Vec<String>>,
}

impl Bans {
    pub fn is_empty(&self) -> bool {
        self.forbidden.is_empty() && self.only.is_none()
    }

    /// The word for a name that is banned.
    fn objection(&self, name: &String) -> Option<&'static str> {
        let is_left_out = |only: &Vec<String>| {
            !only.contains(name) && !ALWAYS_ALLOWED.contains(&&**name) && is_standard_name(name)
        };
        if self.forbidden.contains(name) {
            Some("forbidden")
        } else {
            self.only.as_ref().is_some_and(is_left_out).then_some("not among those allowed")
        }
    }
}

fn defined_name(outline: &Outline) -> Option<&String> {
    outline.operator.as_ref().or(outline.defines.first())
}

/// For each definition, a name for each of its uses of what some part bans.
pub fn uses_in(outlines: &[Outline], paper: &Paper) -> BTreeMap<String, Vec<String>> {
    let mut uses: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for outline in outlines {
        for (name, _) in &outline.calls {
            if let Some(definition) = defined_name(outline)
                && paper.parts.iter().any(|part| part.bans.objection(name).is_some())
            {
                uses.entry(definition.clone()).or_default().push(name.clone());
            }
        }
    }
    uses
}

/// The search of one hand-in for what one part bans.
pub struct Search<'a> {
    paper: &'a Paper,
    part: usize,
    /// The student's top-level forms that the part's examples lead to.
    reached: Vec<&'a Outline>,
    /// A student's own function is allowed, whatever its name.
    defined: BTreeSet<&'a String>,
}

impl<'a> Search<'a> {
    pub fn new(
        paper: &'a Paper,
        part: usize,
        outlines: &'a [Outline],
        sandbox: &Sandbox,
    ) -> Search<'a> {
        let mut pending =
            Vec::from_iter(paper.names_reached(&paper.steps[paper.steps_of(Some(part))]));
        let (mut unreached, mut reached) = (Vec::from_iter(outlines), Vec::new());
        while let Some(name) = pending.pop() {
            for outline in unreached.extract_if(.., |outline| outline.defines.contains(&name)) {
                pending.extend(outline.mentions.iter().cloned());
                reached.push(outline);
            }
        }
        let is_students = |outline: &&Outline| sandbox.is_handed_in(&outline.source);
        reached.retain(is_students);
        let defined =
            outlines.iter().filter(is_students).filter_map(|outline| outline.operator.as_ref());
        Search { paper, part, reached, defined: defined.collect() }
    }

    fn objection(&self, name: &String) -> Option<&'static str> {
        self.paper.parts[self.part].bans.objection(name).filter(|_| !self.defined.contains(name))
    }

    fn describe(&self, place: &str, name: &String) -> Option<String> {
        Some(format!("{place} uses {}, which is {}", name.to_uppercase(), self.objection(name)?))
    }

    /// Says where a banned name is written, beyond the uses that the starter had.
    pub fn written_use(&self) -> Option<String> {
        let mut exempt = self.paper.exempt.clone();
        for outline in &self.reached {
            let allowed =
                exempt.entry(defined_name(outline).cloned().unwrap_or_default()).or_default();
            for (name, line) in &outline.calls {
                if let Some(index) = allowed.iter().position(|exempt| exempt == name) {
                    allowed.swap_remove(index);
                } else if let Some(found) =
                    self.describe(&format!("{}:{line}", outline.source), name)
                {
                    return Some(found);
                }
            }
        }
        None
    }

    /// The banned names that the student's code could call without writing the call.
    pub fn suspects(&self, sandbox: &Sandbox) -> BTreeSet<String> {
        let forms = top_level_forms(&sandbox.handed_in);
        let mut suspects = quoted_names(&forms);
        let mut calls = self.reached.iter().flat_map(|outline| &outline.calls);
        if calls.any(|(name, _)| NAME_MAKERS.contains(&&**name)) {
            suspects.extend(self.paper.parts[self.part].bans.forbidden.clone());
            for node in forms.iter().flat_map(|form| form.descendants()) {
                suspects.extend(
                    node.string_contents().into_iter().flat_map(|text| syntax::parse(text).names()),
                );
            }
        }
        // The student cannot help calling what the scheme passes in.
        let passed = quoted_names(&Vec::from_iter(self.paper.forms()));
        suspects.retain(|name| self.objection(name).is_some() && !passed.contains(name));
        suspects
    }

    /// Says where one of the suspects is called while the part runs in a fresh sitting.
    pub fn watched_use(
        &self,
        suspects: &BTreeSet<String>,
        mut sitting: Sitting,
    ) -> Result<Option<String>, Fault> {
        let (steps, limit) = (self.paper.steps_of(Some(self.part)), sitting.room.terms.limits.time);
        let watching = format!(
            "(dolist (%%each '({}))
               (let ((%%name %%each) (%%watched (and (fboundp %%each) (symbol-function %%each))))
                 (when (and (functionp %%watched) (not (macro-function %%name)))
                   (setf (symbol-function %%name)
                         (lambda (&rest %%all)
                           (pushnew (list %%name (%%caller-place)) %%calls :test #'equal)
                           (apply %%watched %%all))))))",
            Vec::from_iter(suspects.iter().map(String::as_str)).join(" ")
        );
        // A file may take a function as it loads, and may define one that is to be watched.
        for stop in [0, steps.start] {
            sitting.catch_up(stop)?;
            sitting.room.eval(&format!("(setq %%calls nil) {watching}"))?;
        }
        for step in steps {
            sitting.take(step, limit)?;
        }
        let calls = "(values-list (loop for (%%name %%place) in (reverse %%calls) repeat 500
                                        collect (format nil \"~(~a~) ~a\" %%name %%place)))";
        let calls = sitting.room.eval(calls)?.outcome.values;
        let unwritten_use = |call: &String| {
            let (name, place) = call.trim_matches('"').split_once(' ')?;
            let (file, line) = place.rsplit_once(':')?;
            let call = (name.to_owned(), line.parse().ok()?);
            let is_written = self.reached.iter().any(|outline| outline.calls.contains(&call));
            let is_students = sitting.room.terms.sandbox.is_handed_in(file);
            self.describe(place, &call.0).filter(|_| is_students && !is_written)
        };
        Ok(calls.iter().find_map(unwritten_use))
    }
}
