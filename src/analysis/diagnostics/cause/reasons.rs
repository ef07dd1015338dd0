//! The ways in which a wrong value comes about, and the words for each.

use super::Cause;
use super::replay::{Argument, Replay, Scene, View};
use super::trail::Trail;
use crate::analysis::advice::Advice;
use crate::analysis::meaning::{self, Outcome, standard};
use crate::analysis::misplaced;
use crate::compiler::ir::{Expr, Node, Test, VarId};
use crate::data::heap::{ListEnd, Value, sym};
use crate::data::objects::equality;
use crate::data::objects::table::Table;
use crate::data::source::Site;
use crate::runtime::Vm;
use crate::runtime::function::{Function, Role};
use crate::text::printer;
use crate::text::syntax::SyntaxNode;

const WIDTH: usize = 40;

/// It reads "FORM, on line N, gives NIL because WHY".
pub struct Reason {
    pub form: SyntaxNode,
    /// What the form is called, if that is not its own text.
    pub subject: Option<String>,
    pub outcome: &'static str,
    pub why: String,
    /// The call that the form is in, if that is not the one which failed.
    pub call: Option<String>,
    /// False if this is only one of the ways in which it could have happened.
    pub is_certain: bool,
    pub is_lookup: bool,
    pub advice: Option<Advice>,
}

impl Trail {
    pub fn told(self, vm: &mut Vm, datum: Value, site: Site) -> Option<Cause> {
        let here = SyntaxNode::at(vm, site)?;
        let is_here = |form: &SyntaxNode| form.source.start == here.source.start;
        let place = |form: &SyntaxNode| match is_here(form) {
            true => format!("on line {}", form.line()),
            false => format!("at {}:{}", form.source.name, form.line()),
        };
        let mut cause = Cause { sentences: Vec::new(), advice: None };
        if let Some(call) = self.call.filter(|_| datum.is_nil() || self.reason.is_some()) {
            let datum = printer::brief(vm, datum, WIDTH);
            cause.sentences.push(format!(
                "the {datum} comes from {}, {}",
                call.excerpt(),
                place(&call)
            ));
        }
        if let Some(Reason { form, subject, outcome, why, call, is_certain, advice, .. }) =
            self.reason
        {
            let within = call.map_or(String::new(), |call| format!("in {call}, "));
            let (subject, joint) =
                (subject.unwrap_or(form.excerpt()), if is_certain { "because" } else { "if" });
            cause
                .sentences
                .push(format!("{within}{subject} {} {outcome} {joint} {why}", place(&form)));
            cause.advice = advice.map(|own| if is_here(&form) { own } else { own.hint.into() });
        }
        (!cause.sentences.is_empty()).then_some(cause)
    }
}

impl Reason {
    fn new(form: SyntaxNode, why: impl Into<String>) -> Reason {
        let (why, outcome) = (why.into(), "gives NIL");
        Reason {
            form,
            subject: None,
            outcome,
            why,
            call: None,
            is_certain: true,
            is_lookup: false,
            advice: None,
        }
    }

    /// Calls the form by its operator, as "the COND".
    fn by_operator(self) -> Reason {
        Reason { subject: Some(format!("the {}", self.form.operator().to_uppercase())), ..self }
    }

    fn advising(self, advice: impl Into<Advice>) -> Reason {
        Reason { advice: Some(advice.into()), ..self }
    }

    /// Says which function the form is in, with the arguments if they are known.
    pub fn within(self, vm: &mut Vm, view: View) -> Reason {
        let Expr::Lambda(lambda) = &view.scene.tree.root.expr else { return self };
        if !std::ptr::eq(view.since, &lambda.body) || lambda.name.is_nil() {
            return self;
        }
        let held = view.held();
        let argument = |id: &VarId| held.iter().find(|own| own.0 == *id).map(|own| own.1);
        let arguments: Option<Vec<Value>> = lambda.parameters.iter().map(argument).collect();
        let call = arguments.map_or(lambda.name, |own| vm.cons(lambda.name, vm.list(&own)));
        Reason { call: Some(printer::brief(vm, call, WIDTH + 20)), ..self }
    }

    /// For a conditional or a loop that comes to its end with no value to give.
    pub fn of_fall(vm: &Vm, way: Outcome) -> Option<Reason> {
        let form = SyntaxNode::of(vm, way.form).filter(|_| way.is_nil())?;
        let operator = meaning::standard_name(vm, way.form.car())?;
        let last_test = way.form.items().last()?.car();
        let has_default = matches!(last_test, Value::T | sym::OTHERWISE);
        let is_else = matches!(way.test, Some((_, false)));
        let is_search = form.words().any(|own| own.is("return") || own.is("return-from"));
        let (why, hint) = match operator {
            "DOLIST" | "DOTIMES" | "DO" | "DO*" | "LOOP" if is_search => {
                return Some(Reason::new(form, "it runs to its end, with no RETURN").by_operator());
            }
            "COND" if is_else && !has_default => {
                ("none of its tests is true", "add a last clause, (t ...), for the other cases")
            }
            "CASE" | "TYPECASE" if is_else && !has_default => {
                ("none of its clauses matches", "add a last clause, (otherwise ...)")
            }
            "WHEN" if is_else => ("its test is false", "use IF, with a value for the other case"),
            "UNLESS" if is_else => ("its test is true", "use IF, with a value for the other case"),
            "IF" if is_else && way.form.skip(3).is_nil() => {
                ("its test is false", "give it a third part, with a value for that case")
            }
            "DOLIST" | "DOTIMES" if matches!(way.node.expr, Expr::Tagbody { .. }) => (
                "it runs to its end",
                "the values of a loop's body are not kept; put the result after the loop",
            ),
            "DO" | "DO*" if way.form.nth(2).cdr().is_nil() => {
                ("it runs to its end", "put the result after the end test: ((test) result)")
            }
            "LOOP" => (
                "it runs to its end",
                "give it a result, with SUM, COLLECT or FINALLY (RETURN ...)",
            ),
            _ => return None,
        };
        let reason = Reason::new(form.clone(), why).by_operator();
        let is_cut_short =
            |own: &misplaced::Misplaced| own.lists[0].range.start == form.range.start;
        Some(match misplaced::find(&form).into_iter().find(is_cut_short) {
            Some(misplaced) => reason.advising(misplaced.advice()),
            None => reason.advising(hint),
        })
    }

    /// For the reader of a structure's slot.
    pub fn of_slot(vm: &Vm, function: &Function, form: SyntaxNode) -> Option<Reason> {
        let Role::Reader(access) = function.role() else { return None };
        let slot = vm.name_of(*access.class.slot_names.borrow().get(usize::from(access.index))?)?;
        let default = access.class.details.get().nth(access.index.into()).cdr();
        let reason = Reason::new(form, format!("that is what the slot {slot} holds"));
        let hint = format!(
            "a slot that is never given a value is NIL; give one when the {} is made, or a default \
             in the DEFSTRUCT: ({} value)",
            vm.name_of(access.class.name.get())?,
            slot.to_lowercase()
        );
        Some(if default.is_cons() && default.car().is_nil() {
            reason.advising(hint)
        } else {
            reason
        })
    }

    pub fn of_pop(vm: &Vm, node: &Node) -> Option<Reason> {
        let Expr::Written(form) = node.expr else { return None };
        (meaning::standard_name(vm, form.car()) == Some("POP")).then_some(())?;
        Some(Reason {
            is_certain: false,
            ..Reason::new(SyntaxNode::of(vm, form)?, "the list is empty")
        })
    }

    /// For a variable that is NIL from the start.
    pub fn of_start(vm: &Vm, scene: &Scene, id: VarId) -> Option<Reason> {
        let (start, variable) = (scene.starts.get(&id)?, &scene.tree.variables[id]);
        let name = vm
            .name_of(variable.name)
            .filter(|_| super::backtrace::is_nameable(vm, variable.name))?;
        let about = |why: &str| {
            let reason = Reason::new(SyntaxNode::at(vm, variable.site?)?, why);
            Some(Reason {
                subject: Some(format!("the variable {name}")),
                outcome: "is NIL",
                ..reason
            })
        };
        if let (Expr::If, [test, default, _]) = (&start.value.expr, &start.value.parts[..])
            && let Expr::Test(Test::Eq) = test.expr
        {
            let register = meaning::variable(&test.parts[0])?;
            let is_left_out = matches!(scene.argument(register)?, Argument::Missing);
            (is_left_out && meaning::constant(default)?.is_nil()).then_some(())?;
            let hint = format!("give it a default: ({} value)", name.to_lowercase());
            return Some(about("the call leaves it out")?.advising(hint));
        }
        meaning::constant(start.value)?.is_nil().then_some(())?;
        let may_be_nil = |node: &Node| {
            let value = node
                .parts
                .first()
                .filter(|_| matches!(node.expr, Expr::SetLocal(own) if own == id));
            value.is_some_and(|value| !standard::is_never_nil(meaning::standard_callee(vm, value)))
        };
        let is_certain = !start.binder.descendants().any(may_be_nil);
        let why = if variable.is_assigned {
            "it still has its first value"
        } else {
            "it is given no other value"
        };
        let reason = Reason { is_certain, ..about(why)? };
        let unwrapped = (reason.form.operator().starts_with("let"))
            .then(|| misplaced::unwrapped_binding(&reason.form));
        Some(Reason { advice: unwrapped.flatten().map(|(_, advice)| advice), ..reason })
    }
}

impl Replay {
    /// Why an outcome has the value `wanted`, if it is where that value begins.
    pub(super) fn reason(
        &mut self,
        vm: &mut Vm,
        view: View,
        way: Outcome,
        wanted: Value,
    ) -> Option<Reason> {
        // The place of an `incf` has a site, but is not a form in the tree.
        let form = SyntaxNode::at(vm, way.node.origin.site?)?;
        match meaning::standard_callee(vm, way.node).to_owned().as_str() {
            _ if way.is_nil() => {
                Reason::of_fall(vm, way).or_else(|| self.chosen_nil(vm, view, way, form))
            }
            name @ ("APPEND" | "CONS") if wanted.is_true() => self.dotted(vm, name, form, wanted),
            _ if wanted.is_true() => self.quoted(vm, view, way.node, form),
            "FORMAT" => {
                meaning::constant(way.node.parts.first()?).is_none_or(Value::is_true).then(|| {
                    Reason::new(form, "it prints its text, and does not return it")
                        .by_operator()
                        .advising(
                            "a function returns the value of its last form, so put the result last",
                        )
                })
            }
            name if standard::SILENT_PRINTERS.contains(name) => {
                Some(Reason::new(form, "it only prints"))
            }
            "" => {
                let function = vm.symbol(meaning::callee(vm, way.node)?).function.get();
                Reason::of_slot(vm, &*Function::of(function)?, form)
            }
            name => self.lookup(vm, view, way.node, name, form),
        }
    }

    /// For a NIL that is written as a result.
    fn chosen_nil(&self, vm: &Vm, view: View, way: Outcome, form: SyntaxNode) -> Option<Reason> {
        let is_choice =
            matches!(meaning::standard_name(vm, way.form.car())?, "IF" | "COND" | "AND");
        let (test, is_true) = way.test.filter(|_| is_choice)?;
        let test = match test.expr {
            Expr::Written(test) => SyntaxNode::of(vm, test)?.excerpt(),
            _ => "its test".to_owned(),
        };
        let why = format!("{test} is {}", if is_true { "true" } else { "false" });
        let reason = Reason::new(form, why).by_operator();
        Some(match &*self.operator {
            _ if !view.scene.tree.root.descendants().any(|node| view.calls_itself(vm, node)) => {
                reason
            }
            "+" | "1+" => reason.advising("a sum of nothing is 0, not NIL"),
            "*" => reason.advising("a product of nothing is 1, not NIL"),
            _ => reason,
        })
    }

    fn dotted(&self, vm: &mut Vm, name: &str, form: SyntaxNode, list: Value) -> Option<Reason> {
        let (_, ListEnd::Dotted(end)) = list.measure() else { return None };
        let last = form.elements().last()?;
        let why = format!("its last argument, {}, is not a list", printer::brief(vm, end, WIDTH));
        let advice = match name {
            "APPEND" => form.advise(
                "APPEND joins lists, so put the element in one",
                last.wrapped("(list ", ")"),
            ),
            _ => "CONS takes an element and then a list; for two elements, use LIST".into(),
        };
        Some(Reason { outcome: "gives a dotted list", ..Reason::new(form, why).advising(advice) })
    }

    /// For `'x` or `'(x y)`, where `x` is a variable or a call that was meant to be evaluated.
    fn quoted(&self, vm: &Vm, view: View, node: &Node, form: SyntaxNode) -> Option<Reason> {
        let (constant, datum) = (meaning::constant(node)?, self.datum);
        let is_code = match datum.is_cons() {
            true => datum.car().is_symbol() && vm.symbol(datum.car()).function.get().is_function(),
            false => view.scene.tree.variables.iter().any(|own| own.name == datum),
        };
        let text = form.text().strip_prefix('\'').filter(|_| is_code)?;
        let (hint, mended) = match text.strip_prefix('(') {
            _ if constant == datum => ("leave the quote out", text.to_owned()),
            Some(rest) if constant.items().any(|own| own == datum) => {
                ("to make a list of values, use LIST", format!("(list {rest}"))
            }
            _ => return None,
        };
        let advice = form.advise(hint, form.replaced(mended));
        let reason = Reason::new(form, "nothing is evaluated after a quote").advising(advice);
        Some(Reason { outcome: "stays as it is written", ..reason })
    }

    fn lookup(
        &mut self,
        vm: &mut Vm,
        view: View,
        call: &Node,
        name: &str,
        form: SyntaxNode,
    ) -> Option<Reason> {
        let mut argument = |index: usize| self.value(vm, view, call.parts.get(index)?);
        let (first, second) = (argument(0), argument(1));
        let key = first.map_or("its key".to_owned(), |key| printer::brief(vm, key, WIDTH));
        let container = standard::container_of(name).and_then(|index| [first, second][index]);
        let reason = match name {
            "GETHASH" => {
                not_in_table(vm, form, &key, first, second.and_then(Value::foreign).as_deref())
            }
            _ if standard::FINDERS.contains(name) => {
                let reason = Reason::new(form, format!("it does not find {key}"));
                let has_test = meaning::keyword_argument(&call.parts, sym::KEY_TEST).is_some();
                match first.and_then(unequal_kind).filter(|_| !has_test) {
                    Some(kind) => {
                        let hint = format!(
                            "{name} compares with EQL, which tells {kind} apart even if they look \
                             the same"
                        );
                        let advice =
                            reason.form.advise(hint, reason.form.extended(" :test #'equal"));
                        reason.advising(advice)
                    }
                    None => reason,
                }
            }
            _ if standard::FINDERS_BY_TEST.contains(name) => {
                Reason::new(form, "no element passes its test")
            }
            "GET" | "GETF" => Reason::new(form, "that property has not been given a value"),
            "AREF" | "SVREF" => {
                let hint = "an array is full of NIL unless MAKE-ARRAY is given an :initial-element";
                return Some(Reason::new(form, "that is what the element holds").advising(hint));
            }
            _ => return past_the_end(vm, form, name, first, container?),
        };
        Some(Reason { is_lookup: true, ..reason })
    }
}

/// What to call the objects that are `equal` to this one, if they need not be `eql` to it.
fn unequal_kind(key: Value) -> Option<&'static str> {
    key.is_cons().then_some("lists").or(key.as_string().map(|_| "strings"))
}

fn not_in_table(
    vm: &Vm,
    form: SyntaxNode,
    shown: &str,
    key: Option<Value>,
    table: Option<&Table>,
) -> Reason {
    let Some((key, table)) = key.zip(table) else {
        return Reason {
            is_certain: false,
            ..Reason::new(form, "the table has no entry for its key")
        };
    };
    if table.get(vm, key).is_ok_and(|found| found.is_some()) {
        return Reason::new(form, format!("that is what the table holds for {shown}"));
    }
    let reason = Reason::new(form, format!("the table has no entry for {shown}"));
    let by_identity = matches!(table.test, equality::Test::Eq | equality::Test::Eql);

    match unequal_kind(key).filter(|_| by_identity) {
        Some(kind) => reason.advising(format!(
            "the table compares keys with EQL, which tells {kind} apart even if they look the \
             same; make it with (make-hash-table :test #'equal)"
        )),
        None => reason.advising("GETHASH takes a default for a missing key: (gethash key table 0)"),
    }
}

/// For `nth`, `third` and the like, on a list that is known.
fn past_the_end(
    vm: &mut Vm,
    form: SyntaxNode,
    name: &str,
    first: Option<Value>,
    list: Value,
) -> Option<Reason> {
    let path = crate::compiler::list_path(name).and_then(|path| path.strip_prefix('A'));
    let index = match path {
        Some(path) if !path.contains('A') => path.len(),
        _ => first?.as_index().filter(|_| name == "NTH")?,
    };
    let (length, shown) = (list.measure().0, printer::brief(vm, list, WIDTH));
    let reason = match length {
        0 => Reason::new(form, "the list is empty"),
        _ if index < length => Reason::new(form, format!("that is the element of {shown}")),
        1 => Reason::new(form, format!("{shown} has only one element")),
        _ => Reason::new(form, format!("{shown} has only {length} elements")),
    };
    let hint =
        format!("NTH counts from 0, so the last element is number {}", length.saturating_sub(1));
    Some(if name == "NTH" && index == length && length > 0 {
        reason.advising(hint)
    } else {
        reason
    })
}
