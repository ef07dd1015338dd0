//! The ways in which a wrong value begins, and the words for each. All that they say was recorded.

use super::ends_in;
use super::story::Teller;
use crate::analysis::diagnostics::backtrace::is_nameable;
use crate::analysis::meaning::standard;
use crate::compiler::instruments::record::Role;
use crate::compiler::list_path;
use crate::data::heap::{Handle, Value};
use crate::data::objects::equality::Test;
use crate::data::objects::table::Table;
use crate::runtime::function::{Function, Kind};
use crate::text::syntax::SyntaxNode;

/// It reads "SUBJECT on line N WHAT".
pub struct Reason {
    pub form: SyntaxNode,
    pub subject: String,
    pub what: String,
    pub hint: Option<String>,
}

impl Reason {
    fn new(form: &SyntaxNode, what: String) -> Reason {
        Reason { subject: form.excerpt(), form: form.clone(), what, hint: None }
    }

    fn nil(form: &SyntaxNode, why: &str) -> Reason {
        Reason::new(form, format!("gives NIL because {why}"))
    }

    /// Calls the form by its operator, as "the COND".
    fn by_operator(self) -> Reason {
        Reason { subject: format!("the {}", self.form.operator().to_uppercase()), ..self }
    }

    fn hinting(self, hint: &str) -> Reason {
        Reason { hint: (!hint.is_empty()).then(|| hint.to_owned()), ..self }
    }
}

/// For a key that is `equal` to others without being `eql` to them.
fn about_eql(key: Value) -> Option<String> {
    let kind = if key.is_cons() { "lists" } else { key.as_string().map(|_| "strings")? };
    Some(format!("with EQL, which tells {kind} apart even if they look the same"))
}

impl Teller<'_> {
    /// Why the last step of a trail has the value, if there is more to say than that it does.
    pub fn reason(&mut self, trail: &[usize]) -> Option<Reason> {
        let (&end, earlier) = trail.split_last()?;
        let (steps, form) = (self.steps, self.form(end)?);
        let is_nil = self.value.is_nil() && steps.gives(end, Value::NIL);
        match steps.role(end) {
            Role::Constant if form.prefix() == "'" => self.quoted(&form),
            Role::Constant | Role::Other if is_nil => {
                let previous = earlier.last().copied();
                of_loop(&form).or_else(|| self.of_written_nil(previous?, earlier, &form))
            }
            Role::Call(_) if is_nil => self.of_call(end, &form),
            Role::Call(_) if ends_in(steps.value(end), self.value) => self.dotted(end, &form),
            Role::Call(_) if self.value.is_nil() => self.of_unfilled(end, *earlier.last()?, &form),
            Role::Parameter(..) if steps.is_in_macro(end) => self.of_macro_argument(),
            _ => None,
        }
    }

    /// For `'x` or `'(x y)`, where `x` is a variable or a call that was meant to be evaluated.
    fn quoted(&self, form: &SyntaxNode) -> Option<Reason> {
        let is_code = match self.vm.name_of(self.value) {
            Some(name) => {
                let is_global = self.vm.symbol(self.value).value.get().bound().is_some();
                let definition = form.top_level();
                let is_named = definition
                    .words()
                    .any(|word| word.is(name) && word.text() != definition.operator());
                (is_global || is_named) && !self.vm.is_library_symbol(self.value)
            }
            None => {
                let operator = self.value.car();
                operator.is_symbol() && self.vm.symbol(operator).function.get().is_function()
            }
        };
        let what = "stays as it is written because nothing is evaluated after a quote";
        (is_code && !self.vm.is_keyword(self.value)).then(|| Reason::new(form, what.to_owned()))
    }

    /// For a NIL that is in the code, whether the user wrote it or a macro such as `when` did.
    /// `user` is the step that took it, which is the last of the `trail`.
    fn of_written_nil(&self, user: usize, trail: &[usize], form: &SyntaxNode) -> Option<Reason> {
        let steps = self.steps;
        let about_variable = |step: usize, why: &str| {
            let Role::Bind(variable) = steps.role(step) else { return None };
            let name =
                self.vm.name_of(variable.name).filter(|_| is_nameable(self.vm, variable.name))?;
            let reason = Reason::new(&self.form(step)?, format!("is NIL because {why}"));
            Some((
                Reason { subject: format!("the variable {name}"), ..reason },
                name.to_lowercase(),
            ))
        };
        match steps.role(user) {
            Role::Bind(_) => Some(about_variable(user, "it still has its first value")?.0),
            Role::Default => {
                let binding = *trail.iter().nth_back(1)?;
                let (reason, name) = about_variable(binding, "the call leaves it out")?;
                Some(reason.hinting(&format!("give it a default: ({name} value)")))
            }
            Role::Choice => self.of_choice(*steps.parts(user).first()?, form),
            _ => None,
        }
    }

    /// For a conditional that has come to NIL, just after this test.
    fn of_choice(&self, test: usize, form: &SyntaxNode) -> Option<Reason> {
        let is_true = self.steps.value(test).is_true();
        let last_key = form.elements().last()?.operator();
        let has_default = last_key == "t" || last_key == "otherwise";
        let (why, hint) = match (form.operator().as_str(), is_true) {
            ("cond" | "case" | "typecase", false) if has_default => {
                ("it takes its last clause", "")
            }
            ("cond", false) => {
                ("none of its tests is true", "add a last clause, (t ...), for the other cases")
            }
            ("case" | "typecase", false) => {
                ("none of its clauses matches", "add a last clause, (otherwise ...)")
            }
            ("when", false) => ("its test is false", "use IF, with a value for the other case"),
            ("unless", false) => ("its test is true", "use IF, with a value for the other case"),
            ("if", false) if form.element(3).is_none() => {
                ("its test is false", "give it a third part, with a value for that case")
            }
            ("if" | "cond" | "and", _) => {
                let written = self.form(test).filter(|test| test != form && form.holds(test));
                let test = match (written, self.steps.role(test)) {
                    (Some(written), _) => written.excerpt(),
                    (None, Role::Read(variable)) => self.vm.name_of(variable.name)?.to_owned(),
                    _ => return None,
                };
                (&*format!("{test} is {}", if is_true { "true" } else { "false" }), "")
            }
            _ => return None,
        };
        Some(Reason::nil(form, why).by_operator().hinting(hint))
    }

    /// For a standard function that has returned NIL.
    fn of_call(&mut self, call: usize, form: &SyntaxNode) -> Option<Reason> {
        let (steps, name) = (self.steps, self.steps.operator(self.vm, call).to_owned());
        let arguments = steps.parts(call);
        let first = arguments.first().map_or(Value::NIL, |first| steps.value(*first));
        let key = arguments.first().and_then(|first| self.shown_as_it_was(*first));
        let key = key.unwrap_or("its key".to_owned());
        Some(match name.as_str() {
            "FORMAT" => Reason::nil(form, "it prints its text, and does not return it")
                .by_operator()
                .hinting("a function returns the value of its last form, so put the result last"),
            _ if standard::SILENT_PRINTERS.contains(&name) => Reason::nil(form, "it only prints"),
            _ if standard::FINDERS.contains(&name) => {
                let is_by_eql = arguments.len() == 2;
                let hint = about_eql(first).filter(|_| is_by_eql);
                let hint = hint.map(|hint| format!("{name} compares {hint}; add :test #'equal"));
                Reason { hint, ..Reason::nil(form, &format!("it does not find {key}")) }
            }
            _ if standard::FINDERS_BY_TEST.contains(&name) && !name.ends_with("-NOT") => {
                Reason::nil(form, "no element passes its test")
            }
            _ => return self.past_the_end(&name, &arguments, form),
        })
    }

    /// For `nth`, `third`, `cdr` and the like.
    fn past_the_end(
        &mut self,
        name: &str,
        arguments: &[usize],
        form: &SyntaxNode,
    ) -> Option<Reason> {
        let (list, index) = match (list_path(name), arguments) {
            (Some(path), [list]) if !path[1..].contains('A') => (*list, path.matches('D').count()),
            (None, [index, list]) if name == "NTH" => (*list, self.steps.value(*index).as_index()?),
            _ => return None,
        };
        let (length, _) = self.steps.value(list).measure();
        let shown = self.shown_as_it_was(list).filter(|_| index >= length)?;
        let count =
            if length == 1 { "one element".to_owned() } else { format!("{length} elements") };
        let reason = Reason::nil(form, &format!("{shown} has only {count}"));
        let hint =
            format!("NTH counts from 0, so the last element is number {}", length.max(1) - 1);
        Some(if name == "NTH" && index == length { reason.hinting(&hint) } else { reason })
    }

    /// For a NIL that `reader` has found in what `maker` made, and that nothing has put there.
    fn of_unfilled(&mut self, maker: usize, reader: usize, form: &SyntaxNode) -> Option<Reason> {
        let (steps, data) = (self.steps, self.steps.value(maker));
        let arguments = steps.parts(reader);
        let reading = self.form(reader)?;
        if let Some(table) = data.foreign::<Table>() {
            let key = steps.value(*arguments.first()?);
            table.get(self.vm, key).ok().filter(Option::is_none)?;
            let why = format!("the table has no entry for {}", self.shown_as_it_was(arguments[0])?);
            let hint = match about_eql(key).filter(|_| matches!(table.test, Test::Eq | Test::Eql)) {
                Some(hint) => format!("the table compares keys {hint}; give it :test #'equal"),
                None => "GETHASH takes a default for a missing key: (gethash key table 0)".into(),
            };
            return Some(Reason::nil(&reading, &why).hinting(&hint));
        }
        let has_keywords_only = |step: &usize| self.vm.is_keyword(steps.value(*step));
        let is_by_keywords = steps.parts(maker).iter().step_by(2).all(has_keywords_only);
        let (what, hint) = match self.steps.operator(self.vm, maker) {
            "MAKE-ARRAY" if steps.parts(maker).len() == 1 => {
                ("makes an array that is full of NIL", "give MAKE-ARRAY an :initial-element")
            }
            "" if data.as_instance().is_some() && is_by_keywords => (
                "gives that slot no value, and so it is NIL",
                "give the slot a value there, or a default in the DEFSTRUCT: (slot value)",
            ),
            _ => return None,
        };
        Some(Reason::new(form, what.to_owned()).hinting(hint))
    }

    fn dotted(&mut self, call: usize, form: &SyntaxNode) -> Option<Reason> {
        let last = *self.steps.parts(call).last()?;
        let hint = match self.steps.operator(self.vm, call) {
            _ if !self.steps.gives(last, self.value) => return None,
            "APPEND" => "APPEND joins lists, so put the element in one",
            "CONS" => "CONS takes an element and then a list; for two elements, use LIST",
            _ => return None,
        };
        let end = self.shown(self.value);
        let what = format!("gives a dotted list because its last argument, {end}, is not a list");
        Some(Reason::new(form, what).hinting(hint))
    }

    fn of_macro_argument(&mut self) -> Option<Reason> {
        let is_expander = |function: Handle<Function>| function.kind == Kind::Expander;
        let expander = self.vm.frames().find(|frame| frame.function().is_some_and(is_expander))?;
        let call = SyntaxNode::at(self.vm, expander.caller()?.origin().site?)?;
        let argument = self.shown(self.value);
        let what = format!("calls a macro, which gets {argument} as written, and not its value");
        (self.is_users)(&call.source).then(|| Reason::new(&call, what))
    }
}

/// For a loop whose own code has given NIL.
fn of_loop(form: &SyntaxNode) -> Option<Reason> {
    let is_search = form.words().any(|word| word.is("return") || word.is("return-from"));
    let hint = match form.operator().as_str() {
        "dolist" | "dotimes" if form.element(1)?.element(2).is_none() => {
            "the values of a loop's body are not kept; put the result after the loop"
        }
        "do" | "do*" if form.element(2)?.element(1).is_none() => {
            "put the result after the end test: ((test) result)"
        }
        "loop" if !form.elements().any(|word| word.is("nil") || word.name().ends_with("ing")) => {
            let gathers = ["collect", "append", "nconc", "maximize", "minimize", "with", "always"];
            if form.elements().any(|word| gathers.contains(&word.name().as_str())) {
                return None;
            }
            "give it a result, with SUM, COLLECT or FINALLY (RETURN ...)"
        }
        _ => return None,
    };
    Some(match is_search {
        true => Reason::nil(form, "it runs to its end, with no RETURN").by_operator(),
        false => Reason::nil(form, "it runs to its end").by_operator().hinting(hint),
    })
}
