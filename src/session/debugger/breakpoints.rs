//! `:break` and `:unbreak`.

use std::path::Path;
use std::rc::Rc;

use crate::compiler;
use crate::compiler::ir::{Expr, Node};
use crate::compiler::watch::{self, BreakPlace, Breakpoint};
use crate::data::heap::{Handle, Value};
use crate::data::source::Source;
use crate::runtime::Vm;
use crate::runtime::function::{Function, Kind, Role};
use crate::text::spans;
use crate::text::syntax::{self, SyntaxNode};

/// Sets a breakpoint or, with no `words`, lists them. Returns what to tell the user.
pub fn set(vm: &mut Vm, words: &str) -> String {
    let mut all = watch::breakpoints(vm);
    if !words.is_empty() {
        let (target, condition) = words.split_once(" if ").unwrap_or((words, watch::ALWAYS));
        let forms: Vec<SyntaxNode> = syntax::parse(condition).children().collect();
        if !matches!(&forms[..], [form] if form.is_form() && form.is_closed()) {
            return format!("After IF comes one whole form, as in :break {target} if (= n 0)");
        }
        let place = match parse(vm, target.trim()) {
            Ok(place) => place,
            Err(why) => return why,
        };
        all.retain(|breakpoint| breakpoint.place != place);
        all.push(Breakpoint { place, condition: condition.trim().to_owned() });
        watch::set_breakpoints(vm, all.clone());
    }
    list(&all)
}

/// Removes a breakpoint or, with no `target`, all of them.
pub fn remove(vm: &mut Vm, target: &str) -> String {
    let mut all = watch::breakpoints(vm);
    let meant = parse(vm, target).ok();
    let is_meant = |Breakpoint { place, .. }: &Breakpoint| {
        Some(place) == meant.as_ref() || place.to_string().eq_ignore_ascii_case(target)
    };
    if !target.is_empty() && !all.iter().any(is_meant) {
        return format!("There is no breakpoint at {target}.");
    }
    all.retain(|breakpoint| !target.is_empty() && !is_meant(breakpoint));
    watch::set_breakpoints(vm, all.clone());
    list(&all)
}

fn list(all: &[Breakpoint]) -> String {
    let describe = |Breakpoint { place, condition }: &Breakpoint| match condition.as_str() {
        watch::ALWAYS => place.to_string(),
        _ => format!("{place} if {condition}"),
    };
    match all.iter().map(describe).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "There are no breakpoints.".to_owned(),
        names => format!("Breakpoints: {names}. :unbreak removes them."),
    }
}

fn parse(vm: &mut Vm, target: &str) -> Result<BreakPlace, String> {
    match target.rsplit_once(':').map(|(file, line)| (file, line.parse())) {
        Some((file, Ok(line))) => at_line(vm, file.trim_matches('"'), line),
        _ => at_function(vm, &target.trim_start_matches(['#', '\'']).to_uppercase()),
    }
}

/// The user's own functions, with any that have been replaced but not yet collected.
fn functions(vm: &Vm) -> impl Iterator<Item = Handle<Function>> + use<> {
    vm.all_foreign::<Function>()
        .into_iter()
        .filter(|function| !function.is_library)
        .filter(|function| matches!(function.kind, Kind::Ordinary | Kind::Implicit))
}

fn at_function(vm: &mut Vm, name: &str) -> Result<BreakPlace, String> {
    let symbol = vm.current_package().find(name).map(|(symbol, _)| symbol);
    let is_named = |function: &Handle<Function>| {
        Some(function.name.get()) == symbol
            && matches!(function.role(), Role::Plain | Role::Native(_))
    };
    let named: Vec<Handle<Function>> = functions(vm).filter(is_named).collect();
    if named.is_empty() {
        let is_defined = symbol.is_some_and(|symbol| {
            vm.is_library_symbol(symbol) || vm.symbol(symbol).function.get() != Value::UNBOUND
        });
        return Err(match is_defined {
            true => format!("{name} is not a function of your own, so it has no place to stop."),
            false => format!("There is no function {name}. Load its file first."),
        });
    }
    // A native version would answer without running the function's code.
    named.iter().for_each(|function| function.set_role(Role::Plain));
    Ok(BreakPlace::Function(name.to_owned()))
}

fn at_line(vm: &mut Vm, file: &str, line: usize) -> Result<BreakPlace, String> {
    let is_meant = |source: &Rc<Source>| {
        let path = source.path.get().map_or(Path::new(&source.name), |path| path);
        source.name == file || path.ends_with(file) || path.with_extension("").ends_with(file)
    };
    let source = vm.sources.files().into_iter().rfind(is_meant);
    let source = source.ok_or_else(|| format!("No file {file} has been loaded. Load it first."))?;
    for function in functions(vm) {
        let whole = function.site.and_then(|site| SyntaxNode::at(vm, site));
        let Some(span) =
            whole.filter(|form| form.source.start == source.start).map(|form| form.span())
        else {
            continue;
        };
        let tree = (span.start.line..=span.end.line)
            .contains(&line)
            .then(|| compiler::survey_function(vm, function));
        let is_here = |node: &Node| {
            matches!(node.expr, Expr::Written(form) if watch::is_a_step(form))
                && node
                    .origin
                    .site
                    .and_then(|site| spans::place(vm, site))
                    .is_some_and(|place| place.point.line == line)
        };
        if tree.is_some_and(|tree| tree.is_ok_and(|tree| tree.root.descendants().any(is_here))) {
            return Ok(BreakPlace::Line(source.name.clone(), line));
        }
        if let (true, Some(name)) = (
            span.start.line == line,
            vm.name_of(function.name.get()).filter(|_| function.name.get().is_true()),
        ) {
            return Ok(BreakPlace::Function(name.to_owned()));
        }
    }
    Err(format!(
        "No function has a form in parentheses that starts on line {line} of {}.",
        source.name
    ))
}
