//! What a name means at each place in a form, for an editor's references and renaming.
//!
//! A symbol has no position, and macros move it about. So the form is analysed with a stand-in at
//! that place. What the stand-in is taken for, and what was in scope there, is the answer.

use rustc_hash::FxHashMap;

use super::advice::edited;
use super::outline;
use crate::compiler::ir::{Tree, VarId};
use crate::compiler::scope::Binding;
use crate::compiler::{self, Findings, Use};
use crate::stdlib::loading::{read_source_form, source_stream};
use crate::stdlib::prelude::*;
use crate::text::syntax::SyntaxNode;

/// A stand-in can spoil a form for the others, as in place of a keyword of `loop`. So each has an
/// analysis to itself, unless there are more than this, when they share.
const MOST_ANALYSES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// A global function or macro.
    Function,
    /// A global variable.
    Variable,
    /// A local function or variable is made here. A macro may make several from one word.
    Binds { ids: Vec<VarId>, is_function: bool },
    /// The numbers are those of one top-level form.
    Local { id: VarId, is_function: bool },
    /// Quoted, or part of some macro's syntax.
    Data,
    /// It is in a part of the form that has a mistake, and so could not be analysed.
    Unknown,
}

/// The meaning of each of some words, which are mentions of one name in one top-level form.
pub fn meanings(vm: &mut Vm, words: &[SyntaxNode]) -> Result<Vec<Meaning>> {
    let Some(form) = words.first().map(SyntaxNode::top_level) else { return Ok(Vec::new()) };
    let is_sound = analyse(vm, &form, &[])?.is_some_and(|plain| plain.findings.mistakes.is_empty());
    let unseen = if is_sound { Meaning::Data } else { Meaning::Unknown };
    let mut meanings = vec![unseen; words.len()];
    for first in 0..words.len().min(MOST_ANALYSES) {
        let indexes: Vec<usize> = (first..words.len()).step_by(MOST_ANALYSES).collect();
        let chosen: Vec<&SyntaxNode> = indexes.iter().map(|index| &words[*index]).collect();
        let Some(analysed) = analyse(vm, &form, &chosen)? else { continue };
        for (number, meaning) in analysed.meanings(vm) {
            meanings[indexes[number]] = meaning;
        }
    }
    Ok(meanings)
}

struct Analysed {
    form: Value,
    tree: Tree,
    findings: Findings,
    /// For each stand-in, its number and the symbol that it stands for.
    stand_ins: FxHashMap<Value, (usize, Value)>,
}

/// Analyses a form with a stand-in for each of the `words`. `None` if that cannot be done.
fn analyse(vm: &mut Vm, form: &SyntaxNode, words: &[&SyntaxNode]) -> Result<Option<Analysed>> {
    let (mut pairs, mut edits) = (String::new(), Vec::new());
    for (number, word) in words.iter().enumerate() {
        let stand_in = format!("%stand-in-{number}%");
        pairs += &format!("({stand_in} {})", word.text());
        edits.extend(word.replaced(stand_in));
    }
    let text = edited(&form.source.text, form.range.clone(), &edits);
    let missing_closers = ")".repeat(form.lists_around(form.range.end).count());
    let stream = source_stream(vm, "", format!("({pairs}) {text}\n{missing_closers}"));
    let outcome = vm.with_bindings(&[(sym::HANDLER_CLUSTERS, Value::NIL)], |vm| {
        let (pairs, _) = read_source_form(vm, stream)?;
        let (form, _) = read_source_form(vm, stream)?;
        let numbered = pairs.items().enumerate();
        let stand_ins =
            numbered.map(|(number, pair)| (pair.car(), (number, pair.nth(1)))).collect();
        let mut findings = Findings::default();
        let tree = compiler::inspect(vm, form, vm.sources.site_of(form), &mut findings)?;
        Ok(Analysed { form, tree, findings, stand_ins })
    });
    // Only a stop is passed on, since half-typed code fails in all sorts of ways.
    vm.poll()?;
    Ok(outcome.ok())
}

impl Analysed {
    /// What each stand-in that the compiler has met was taken for, by its number. A macro may use
    /// one in several ways, and then the later in this function counts.
    fn meanings(&self, vm: &Vm) -> FxHashMap<usize, Meaning> {
        let findings = &self.findings;
        let mut meanings = FxHashMap::default();
        let mut note = |name: Value, meaning: Meaning| {
            meanings.extend(self.number_of(vm, name).map(|number| (number, meaning)));
        };
        let defined = findings.functions.keys().chain(&findings.may_define).copied();
        for name in defined.chain(outline::called_symbols(vm, self.form, &self.tree)) {
            note(name, Meaning::Function);
        }
        for name in &findings.variables {
            note(*name, Meaning::Variable);
        }
        for usage in findings.variable_uses.iter().chain(&findings.assignments) {
            note(usage.name, self.local(usage, false).unwrap_or(Meaning::Variable));
        }
        for usage in &findings.function_uses {
            note(usage.name, self.local(usage, true).unwrap_or(Meaning::Function));
        }
        let variables = self.tree.variables.iter().enumerate();
        let variables: Vec<_> = variables.map(|(id, variable)| (variable.name, id)).collect();
        for (bound, is_function) in [(&findings.local_functions, true), (&variables, false)] {
            let mut ids_by_name: FxHashMap<Value, Vec<VarId>> = FxHashMap::default();
            for (name, id) in bound {
                ids_by_name.entry(*name).or_default().push(*id);
            }
            for (name, ids) in ids_by_name {
                note(name, Meaning::Binds { ids, is_function });
            }
        }
        meanings
    }

    /// The function `(setf name)` counts as a mention of `name`.
    fn number_of(&self, vm: &Vm, name: Value) -> Option<usize> {
        let inside_setf = || self.stand_ins.get(&vm.name_behind(name).nth(1));
        let found = self.stand_ins.get(&name).or_else(|| name.is_symbol().then(inside_setf)?);
        found.map(|(number, _)| *number)
    }

    /// The local function or variable that a stand-in's own name would have meant there.
    fn local(&self, usage: &Use, is_function: bool) -> Option<Meaning> {
        let (_, name) = self.stand_ins.get(&usage.name)?;
        let bindings = usage.scope.bindings();
        let mut of_name =
            bindings.filter(|(bound, _)| bound == name || self.stand_ins.contains_key(bound));
        of_name.find_map(|(_, binding)| match (binding, is_function) {
            (Binding::Variable(id), false) | (Binding::Function(id), true) => {
                Some(Some(Meaning::Local { id, is_function }))
            }
            (Binding::Special | Binding::SymbolMacro(_), false) | (Binding::Macro(_), true) => {
                Some(None)
            }
            _ => None,
        })?
    }
}
