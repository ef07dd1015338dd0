//! The extended `loop`: its state, its tokens, and the shape of its expansion.
//!
//! ```text
//! (block name
//!   (let (...) (let (...)
//!     (tagbody  initially... first-steps...
//!      again    body... later-steps... (go again)
//!      end)
//!     finally... result)))
//! ```

use super::loop_body::Accumulator;
use crate::compiler::macros::{form, literal_value, placed};
use crate::data::error::{Error, Fault, Result};
use crate::data::heap::{Value, sym};
use crate::data::source::Site;
use crate::runtime::Vm;

#[rustfmt::skip]
const CLAUSE_WORDS: &[&str] = &[
    "FOR", "AS", "WITH", "REPEAT", "WHILE", "UNTIL", "ALWAYS", "NEVER", "THEREIS", "INITIALLY",
    "FINALLY", "DO", "DOING", "RETURN", "WHEN", "IF", "UNLESS", "COLLECT", "COLLECTING", "APPEND",
    "APPENDING", "NCONC", "NCONCING", "COUNT", "COUNTING", "SUM", "SUMMING", "MAXIMIZE",
    "MAXIMIZING", "MINIMIZE", "MINIMIZING",
];

pub(super) struct Loop<'a> {
    pub vm: &'a Vm,
    site: Option<Site>,
    tokens: &'a [Value],
    position: usize,
    pub name: Value,
    /// Each is the bindings of one `let`, outermost first.
    pub groups: Vec<Vec<Value>>,
    declared: Vec<Value>,
    initially: Vec<Value>,
    pub first_steps: Vec<Value>,
    pub later_steps: Vec<Value>,
    /// The step and the tests of each clause that has no place in `later_steps` yet.
    pub unplaced: Vec<(Option<Value>, Vec<Value>)>,
    pub body: Vec<Value>,
    finally: Vec<Value>,
    pub accumulators: Vec<Accumulator>,
    /// The value at a normal end, once some clause has decided it.
    pub result: Option<Value>,
    /// The variable that `it` stands for, where it may come next.
    pub it: Option<Value>,
    /// Ends the loop normally.
    pub finish: Value,
}

impl<'a> Loop<'a> {
    pub fn new(vm: &'a Vm, form: Value, tokens: &'a [Value]) -> Loop<'a> {
        Loop {
            vm,
            site: vm.sources.site_of(form),
            tokens,
            position: 0,
            name: Value::NIL,
            groups: Vec::new(),
            declared: Vec::new(),
            initially: Vec::new(),
            first_steps: Vec::new(),
            later_steps: Vec::new(),
            unplaced: Vec::new(),
            body: Vec::new(),
            finally: Vec::new(),
            accumulators: Vec::new(),
            result: None,
            it: None,
            finish: form!(vm, "(go %end-loop)"),
        }
    }

    pub fn expand(mut self) -> Result<Value> {
        if self.eat(&["NAMED"]).is_some() {
            self.name = self.token()?;
        }
        while self.position < self.tokens.len() {
            self.clause()?;
        }
        // As in CLISP, these all step before any tests. It shows in a counter's value at the end.
        let (steps, tests): (Vec<_>, Vec<_>) = self.unplaced.drain(..).unzip();
        self.later_steps.extend(steps.into_iter().flatten().chain(tests.concat()));
        // The last steps need stand only once if they are the same on every turn.
        while self.first_steps.last().is_some_and(|step| Some(step) == self.later_steps.last()) {
            self.later_steps.pop();
            self.body.splice(0..0, self.first_steps.pop());
        }
        let (vm, result) = (self.vm, self.result.unwrap_or_default());
        let Loop { initially, first_steps, body, later_steps, finally, .. } = &self;
        let template = "(progn (tagbody ,@initially ,@first_steps
                                $again ,@body ,@later_steps (go $again)
                                %end-loop)
                               ,@finally ,result)";
        let inner = form!(vm, template, initially, first_steps, body, later_steps, finally, result);
        let bind = |body, bindings: &Vec<Value>| {
            let names = vm.list_of(bindings.iter().map(|binding| binding.car()));
            form!(vm, "(let ,bindings (declare (ignorable ,@names)) ,body)", bindings, names, body)
        };
        Ok(vm.list(&[
            sym::BLOCK,
            self.name,
            self.groups.iter().filter(|group| !group.is_empty()).rfold(inner, bind),
        ]))
    }

    /// Finishes each clause so far before the next, which may use what they have fetched.
    pub fn place_in_order(&mut self) {
        for (step, tests) in self.unplaced.drain(..) {
            self.later_steps.extend(step.into_iter().chain(tests));
        }
    }

    fn clause(&mut self) -> Result<()> {
        match self.eat(&["WITH", "FOR", "AS", "REPEAT", "INITIALLY", "FINALLY"]) {
            Some("WITH") => {
                self.place_in_order();
                self.with()
            }
            Some("FOR" | "AS") => self.for_clauses(),
            Some("REPEAT") => self.repeat(),
            Some("INITIALLY") => self.compound_forms().map(|forms| self.initially.extend(forms)),
            // CLISP accepts FINALLY RETURN and FINALLY DO, from before the standard.
            Some(_) if matches!(self.peek(), Some("RETURN" | "DO" | "DOING")) => {
                self.selectable().map(|form| self.finally.push(form))
            }
            Some(_) => self.compound_forms().map(|forms| self.finally.extend(forms)),
            None => self.main_clause().map(|form| self.body.push(form)),
        }
    }

    /// The name of the next token, if it is a symbol.
    pub fn peek(&self) -> Option<&'a str> {
        self.vm.name_of(*self.tokens.get(self.position)?)
    }

    pub fn is_second_token(&self, word: &str) -> bool {
        self.tokens.get(self.position + 1).and_then(|token| self.vm.name_of(*token)) == Some(word)
    }

    pub fn eat(&mut self, words: &[&str]) -> Option<&'a str> {
        self.peek().filter(|word| words.contains(word)).inspect(|_| self.position += 1)
    }

    pub fn token(&mut self) -> Result<Value> {
        let Some(token) = self.tokens.get(self.position) else {
            return Err(Fault::UnfinishedLoop { last: self.tokens[self.position - 1] }
                .raise()
                .at(self.last_site()));
        };
        self.position += 1;
        Ok(*token)
    }

    /// Where the token that was last taken is.
    pub fn last_site(&self) -> Option<Site> {
        self.site.map(|site| site.element(self.position))
    }

    /// Makes errors in `form` point at the token that was last taken.
    pub fn here(&self, form: Value) -> Value {
        placed(self.vm, self.last_site(), form)
    }

    pub fn expression(&mut self) -> Result<Value> {
        self.token().map(|form| {
            if form.is_symbol() && literal_value(self.vm, form).is_none() {
                self.here(form)
            } else {
                form
            }
        })
    }

    /// The forms after `do`, `initially` or `finally`. CLISP allows atoms among them.
    pub fn compound_forms(&mut self) -> Result<Vec<Value>> {
        let mut forms = Vec::new();
        while self.position < self.tokens.len() && (forms.is_empty() || self.is_at_form()) {
            let form = self.token()?;
            // In a `tagbody`, a bare atom would be a tag.
            forms.push(if form.is_cons() { form } else { form!(self.vm, "(progn ,form)", form) });
        }
        Ok(forms)
    }

    /// A symbol with an argument after it is taken for a keyword, so a misspelt one is reported.
    fn is_at_form(&self) -> bool {
        let ends_forms = |offset: usize| {
            self.tokens.get(self.position + offset).is_none_or(|token| {
                self.vm.name_of(*token).is_some_and(|word| {
                    CLAUSE_WORDS.contains(&word) || ["AND", "ELSE", "END"].contains(&word)
                })
            })
        };
        match self.tokens[self.position] {
            Value::NIL | Value::T => true,
            token => !token.is_symbol() || (!ends_forms(0) && ends_forms(1)),
        }
    }

    /// The error for the next token, which is none of `words`.
    pub fn unexpected(&mut self, what: &'static str, words: &[&str]) -> Error {
        let token = match self.token() {
            Ok(token) => token,
            Err(error) => return error,
        };
        let error =
            Fault::BadLoopSyntax { token, wanted: what.into() }.raise().at(self.last_site());
        match self
            .vm
            .name_of(token)
            .and_then(|name| crate::text::spelling::nearest(name, words.iter().copied()))
        {
            Some(word) => error.with_hint(format!("did you mean {word}?")),
            None if token.is_cons() && words == CLAUSE_WORDS => {
                error.with_hint("write DO before a form that is run for its effect")
            }
            None => error,
        }
    }

    pub fn unknown_clause(&mut self) -> Error {
        self.unexpected("a loop keyword such as FOR, DO, COLLECT or WHEN", CLAUSE_WORDS)
    }

    /// Skips the type after a variable, and returns it.
    pub fn type_specifier(&mut self) -> Result<Value> {
        if self.eat(&["OF-TYPE"]).is_some()
            || matches!(self.peek(), Some("FIXNUM" | "FLOAT" | "T" | "NIL"))
        {
            return self.token();
        }
        // CLISP also takes other types without OF-TYPE.
        let is_simple = matches!(
            self.peek(),
            Some(
                "INTEGER"
                    | "NUMBER"
                    | "SINGLE-FLOAT"
                    | "DOUBLE-FLOAT"
                    | "LIST"
                    | "SYMBOL"
                    | "STRING"
            )
        );
        if is_simple { self.token() } else { Ok(Value::NIL) }
    }

    /// The value that a variable of this type starts with.
    pub fn default_value(&self, specifier: Value) -> Value {
        match self.vm.name_of(if specifier.is_cons() { specifier.car() } else { specifier }) {
            Some(
                "FIXNUM" | "INTEGER" | "NUMBER" | "REAL" | "RATIONAL" | "BIT" | "MOD"
                | "UNSIGNED-BYTE" | "SIGNED-BYTE",
            ) => Value::fixnum(0),
            Some("FLOAT" | "SINGLE-FLOAT" | "SHORT-FLOAT") => 0.0.into(),
            Some("DOUBLE-FLOAT") => self.vm.double(0.0),
            Some("LONG-FLOAT") => form!(self.vm, "(coerce 0 'long-float)"),
            _ => Value::NIL,
        }
    }

    /// Binds a user's variable in the current group.
    pub fn bind(&mut self, variable: Value, value: Value) -> Result<()> {
        if !variable.is_symbol() || self.declared.contains(&variable) {
            let why = if variable.is_symbol() { "is bound twice" } else { "is not a variable" };
            return Err(Fault::BadLoopBinding { variable, why }.raise().at(self.last_site()));
        }
        self.declared.push(variable);
        self.groups
            .last_mut()
            .into_iter()
            .for_each(|group| group.push(self.vm.list(&[variable, value])));
        Ok(())
    }

    pub fn temporary(&mut self, value: Value) -> Value {
        let variable = self.vm.temporary("LOOP-VARIABLE");
        self.groups
            .last_mut()
            .into_iter()
            .for_each(|group| group.push(self.vm.list(&[variable, value])));
        variable
    }

    /// The variables of a pattern, each with the form that takes its part of `source`, and its
    /// type.
    pub fn parts(
        &self,
        pattern: Value,
        source: Value,
        specifier: Value,
    ) -> Result<Vec<[Value; 3]>> {
        self.vm.descend()?;
        if !pattern.is_cons() {
            return Ok(pattern
                .non_nil()
                .map(|variable| [variable, source, specifier])
                .into_iter()
                .collect());
        }
        let (first, others) = if specifier.is_cons() {
            (specifier.car(), specifier.cdr())
        } else {
            (specifier, specifier)
        };
        let mut parts =
            self.parts(pattern.car(), form!(self.vm, "(car ,source)", source), first)?;
        parts.extend(self.parts(pattern.cdr(), form!(self.vm, "(cdr ,source)", source), others)?);
        Ok(parts)
    }

    fn with(&mut self) -> Result<()> {
        self.groups.push(Vec::new());
        let mut parts = Vec::new();
        loop {
            let (pattern, specifier) = (self.token()?, self.type_specifier()?);
            match self.eat(&["="]).map(|_| self.expression()).transpose()? {
                Some(value) if pattern.is_list() => {
                    let whole = self.temporary(value);
                    parts.extend(self.parts(pattern, whole, specifier)?);
                }
                Some(value) => self.bind(pattern, value)?,
                None => self.bind_pattern(pattern, specifier)?,
            }
            if self.eat(&["AND"]).is_none() {
                break;
            }
        }
        self.groups.push(Vec::new());
        parts.into_iter().try_for_each(|[variable, value, _]| self.bind(variable, value))
    }

    /// Binds each variable of a pattern to the default for its type.
    pub fn bind_pattern(&mut self, pattern: Value, specifier: Value) -> Result<()> {
        let parts = self.parts(pattern, Value::NIL, specifier)?;
        parts.into_iter().try_for_each(|[variable, _, specifier]| {
            self.bind(variable, self.default_value(specifier))
        })
    }
}
