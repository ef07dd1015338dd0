//! Reports each name that is misused, once, with its hint.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::neighbours::Neighbours;
use super::problems::{Problem, Problems, error};
use crate::analysis::diagnostics::hints::{self, Known};
use crate::analysis::diagnostics::message;
use crate::analysis::misuses::Misuse;
use crate::compiler::{Findings, Use};
use crate::data::source::Site;
use crate::stdlib::prelude::*;
use crate::text::printer;
use crate::text::spans::Mark;
use crate::text::syntax::{DefinitionKind, SyntaxNode};

/// How many lines the note about a name's other uses lists.
const MOST_LINES_LISTED: usize = 5;

/// Makes a problem of each misuse. One undefined name is one problem, however often it is used,
/// except where a later use has a hint of its own.
pub fn report(
    vm: &mut Vm,
    misuses: &[Misuse],
    program: &Findings,
    neighbours: &Neighbours,
    problems: &mut Problems,
) {
    let problem_of = |vm: &mut Vm, misuse: &Misuse, problems: &mut Problems| {
        let advice = problems.within_budget(|| {
            let known = known_at(vm, misuse, program, neighbours);
            hints::for_mistake(vm, &misuse.incident, misuse.usage.site, &known)
        });
        misuse.problem(vm).advised(vm, &misuse.incident, advice)
    };
    // The first use of every name gets its hint before any repeat does.
    let groups = grouped_by_name(vm, misuses);
    let firsts: Vec<Problem> =
        groups.iter().map(|group| problem_of(vm, group[0], problems)).collect();
    for (mut first, group) in firsts.into_iter().zip(&groups) {
        let mut repeats = Vec::new();
        for misuse in &group[1..] {
            let mut later = problem_of(vm, misuse, problems);
            let hint = &later.diagnostic.hint;
            later.is_repeat = hint.is_none() || *hint == first.diagnostic.hint;
            if later.is_repeat {
                repeats.extend(later.diagnostic.span.as_ref().map(|span| span.start.line));
            }
            problems.add(later);
        }
        first.diagnostic.notes.extend(note_of_repeats(&first, repeats));
        problems.add(first);
    }
}

/// The uses of one undefined name in one file go together. Each other misuse stands alone.
fn grouped_by_name<'m, 'f>(vm: &Vm, misuses: &'m [Misuse<'f>]) -> Vec<Vec<&'m Misuse<'f>>> {
    let mut groups: Vec<Vec<&Misuse>> = Vec::new();
    let mut group_of_name = FxHashMap::default();
    for misuse in misuses {
        let mut index = groups.len();
        if misuse.is_undefined() {
            let source = misuse.usage.site.and_then(|site| vm.sources.find(site));
            let file = source.map(|(source, _)| source.start);
            let key = (misuse.incident.fault.kind(), misuse.usage.name, file);
            index = *group_of_name.entry(key).or_insert(index);
        }
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(misuse);
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|misuse| misuse.usage.site));
    groups
}

fn note_of_repeats(first: &Problem, lines: Vec<usize>) -> Option<String> {
    let mut lines = BTreeSet::from_iter(lines);
    lines.remove(&first.diagnostic.span.as_ref()?.start.line);
    let mut listed: Vec<String> =
        lines.iter().take(MOST_LINES_LISTED).map(usize::to_string).collect();
    if lines.len() > MOST_LINES_LISTED {
        listed.push(format!("{} more", lines.len() - MOST_LINES_LISTED));
    }
    Some(match listed.split_last()? {
        (only, []) => format!("It is also used on line {only}."),
        (last, others) => format!("It is also used on lines {} and {last}.", others.join(", ")),
    })
}

impl Misuse<'_> {
    /// For a name that is undefined, a file beside the program's that defines it.
    fn unloaded_file(&self, vm: &Vm, neighbours: &Neighbours) -> Option<String> {
        let is_wanted = match self.incident.fault {
            Fault::UnboundVariable { .. } => DefinitionKind::is_variable,
            Fault::UndefinedFunction { .. } => DefinitionKind::is_operator,
            _ => return None,
        };
        neighbours.defining(vm, vm.name_of(self.usage.name)?, is_wanted)
    }

    fn problem(&self, vm: &mut Vm) -> Problem {
        let (text, mark) = match self.incident.fault {
            Fault::UnboundVariable { name } => {
                (format!("undefined variable {}", printer::brief(vm, name, 80)), Mark::Symbol(name))
            }
            _ => (message(vm, &self.incident), Mark::Form),
        };
        Problem::new(vm, self.usage.site, mark, error(self.incident.fault.kind(), text))
    }
}

fn known_at(vm: &Vm, misuse: &Misuse, program: &Findings, neighbours: &Neighbours) -> Known {
    let mut known = Known {
        variables: program.variables.iter().map(|name| (*name, None)).collect(),
        functions: program.functions.keys().copied().collect(),
        unloaded_file: misuse.unloaded_file(vm, neighbours),
    };
    known.add_scope(misuse.usage.scope);
    known
}

/// What was taken for function calls, but has since turned out to be calls of macros, or may be
/// of macros in a file that could not be followed. Their arguments need not be code.
pub struct LateMacroCalls {
    /// The positions at which each starts and ends. Those inside another are here too.
    all: BTreeMap<u32, u32>,
    outermost: BTreeMap<u32, u32>,
}

impl LateMacroCalls {
    pub fn find(vm: &Vm, findings: &Findings) -> LateMacroCalls {
        let may_be_macro_call = |call: &&Use| {
            let definition = vm.symbol(call.name).function.get();
            let may_be_loaded = findings.has_unknown_loads
                && definition == Value::UNBOUND
                && !findings.functions.contains_key(&call.name);
            call.count.is_some() && (definition.as_macro().is_some() || may_be_loaded)
        };
        let extent = |call: &Use| {
            let start = call.site?.position;
            Some((start, start + SyntaxNode::at(vm, Site::at(start))?.range.len() as u32))
        };
        let calls = findings.function_uses.iter().filter(may_be_macro_call);
        let all: BTreeMap<u32, u32> = calls.filter_map(extent).collect();
        let mut outermost = BTreeMap::new();
        for (&start, &end) in &all {
            if outermost.last_key_value().is_none_or(|(_, last_end)| *last_end <= start) {
                outermost.insert(start, end);
            }
        }
        LateMacroCalls { all, outermost }
    }

    pub fn start_at(&self, site: Option<Site>) -> bool {
        site.is_some_and(|site| self.all.contains_key(&site.position))
    }

    pub fn hold(&self, site: Option<Site>) -> bool {
        let Some(Site { position, .. }) = site else { return false };
        let last_begun = self.outermost.range(..=position).next_back();
        last_begun.is_some_and(|(_, end)| position < *end)
    }
}
