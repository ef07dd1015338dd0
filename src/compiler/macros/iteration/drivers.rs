//! The clauses of `loop` that drive it: `for`, `as` and `repeat`.

use super::loop_parser::Loop;
use crate::compiler::macros::{form, literal_value, placed};
use crate::data::error::{Fault, Result};
use crate::data::heap::Value;

const RANGE_WORDS: &[&str] =
    &["FROM", "UPFROM", "DOWNFROM", "TO", "UPTO", "DOWNTO", "BELOW", "ABOVE", "BY"];

/// What a clause does before one turn of the loop.
#[derive(Default, Clone)]
struct Turn {
    /// Variables and values. Those of clauses joined by `and` are assigned in parallel.
    assignments: Vec<Value>,
    /// What follows the assignments: tests for the end, and destructuring.
    forms: Vec<Value>,
}

#[derive(Default)]
struct Driver {
    first: Turn,
    later: Turn,
    /// Whether its assignments may use what earlier clauses have fetched for this turn.
    is_dependent: bool,
}

impl Driver {
    fn always(&mut self, form: Value) {
        self.first.forms.push(form);
        self.later.forms.push(form);
    }
}

impl Loop<'_> {
    pub fn repeat(&mut self) -> Result<()> {
        self.groups.push(Vec::new());
        let count = self.expression()?;
        let (left, finish) = (self.temporary(count), self.finish);
        let step = self.here(form!(
            self.vm,
            "(if (<= ,left 0) ,finish (setq ,left (1- ,left)))",
            left,
            finish
        ));
        self.first_steps.push(step);
        self.unplaced.push((None, vec![step]));
        Ok(())
    }

    pub fn for_clauses(&mut self) -> Result<()> {
        self.groups.push(Vec::new());
        let mut driver = Driver::default();
        loop {
            self.for_clause(&mut driver)?;
            if self.eat(&["AND"]).is_none() {
                break;
            }
            self.eat(&["FOR", "AS"]);
        }
        let [(first_step, first), (later_step, later)] =
            [driver.first, driver.later].map(|Turn { assignments, forms }| {
                let template = if assignments.len() > 2 {
                    "(psetq ,@assignments)"
                } else {
                    "(setq ,@assignments)"
                };
                ((!assignments.is_empty()).then(|| form!(self.vm, template, assignments)), forms)
            });
        let (first, mut later) = ([first_step.as_slice(), &first].concat(), later);
        if self.body.is_empty() {
            if driver.is_dependent {
                self.place_in_order();
            }
            self.first_steps.extend(first);
            self.unplaced.push((later_step, later));
        } else {
            match driver.is_dependent {
                true => drop(later.splice(0..0, later_step)),
                false => self.unplaced.push((later_step, Vec::new())),
            }
            // After a clause such as WHILE, what is left keeps its place among the others.
            let is_first = self.temporary(Value::T);
            self.body.push(form!(
                self.vm,
                "(if ,is_first (progn (setq ,is_first nil) ,@first) (progn ,@later))",
                is_first,
                first,
                later
            ));
        }
        Ok(())
    }

    fn for_clause(&mut self, driver: &mut Driver) -> Result<()> {
        let (pattern, specifier) = (self.token()?, self.type_specifier()?);
        if self.peek().is_some_and(|word| RANGE_WORDS.contains(&word)) {
            return self.range(pattern, driver);
        }
        let words = ["IN", "ON", "=", "ACROSS", "BEING"];
        let Some(word) = self.eat(&words) else {
            return Err(self.unexpected(
                "IN, ON, ACROSS, FROM, BELOW, = or BEING after the variable",
                &[&words, RANGE_WORDS].concat(),
            ));
        };
        let (variable, destructure) = self.target(pattern, specifier)?;
        match word {
            "IN" | "ON" => self.list(variable, word == "ON", driver)?,
            "ACROSS" => {
                let vector = self.expression()?;
                let (vector, cursor) = (
                    self.temporary(self.here(form!(self.vm, "(%the-vector ,vector)", vector))),
                    self.temporary(Value::fixnum(0)),
                );
                driver.always(form!(
                    self.vm,
                    "(if (%next ,variable ,cursor ,vector) nil ,finish)",
                    variable,
                    cursor,
                    vector,
                    finish = self.finish
                ));
            }
            "=" => {
                let first = self.expression()?;
                let later = self.eat(&["THEN"]).map_or(Ok(first), |_| self.expression())?;
                driver.is_dependent |=
                    [first, later].iter().any(|form| literal_value(self.vm, *form).is_none());
                driver.first.assignments.extend([variable, first]);
                driver.later.assignments.extend([variable, later]);
            }
            _ => self.being(variable, driver)?,
        }
        if let Some(form) = destructure {
            driver.always(form);
        }
        Ok(())
    }

    /// Binds a pattern. Returns the variable to assign, and the form that then spreads it.
    fn target(&mut self, pattern: Value, specifier: Value) -> Result<(Value, Option<Value>)> {
        self.bind_pattern(pattern, specifier)?;
        if !pattern.is_list() {
            return Ok((pattern, None));
        }
        let whole = self.temporary(Value::NIL);
        let pairs = self.vm.list_of(
            self.parts(pattern, whole, Value::NIL)?
                .into_iter()
                .flat_map(|[variable, part, _]| [variable, part]),
        );
        Ok((whole, Some(self.here(form!(self.vm, "(setq ,@pairs)", pairs)))))
    }

    fn list(&mut self, variable: Value, takes_tails: bool, driver: &mut Driver) -> Result<()> {
        let (vm, list, finish) = (self.vm, self.expression()?, self.finish);
        let (rest, site) = (self.temporary(list), self.last_site());
        let by = self
            .eat(&["BY"])
            .map(|_| self.expression())
            .transpose()?
            .map(|function| self.temporary(function));
        let test = |template| placed(vm, site, form!(vm, template, variable, rest, finish));
        if !takes_tails && by.is_none() {
            driver.first.forms.push(test("(if (%first ,variable ,rest) nil ,finish)"));
            driver.later.forms.push(test("(if (%further ,variable ,rest) nil ,finish)"));
            return Ok(());
        }
        let step = if by.is_some() {
            "(setq ,rest (funcall ,@by ,rest))"
        } else {
            "(setq ,rest (cdr ,rest))"
        };
        driver.later.forms.push(form!(vm, step, rest, by));
        driver.always(test(match takes_tails {
            true => "(if (atom (setq ,variable ,rest)) ,finish)",
            false => "(if (endp ,rest) ,finish (setq ,variable (car ,rest)))",
        }));
        Ok(())
    }

    fn range(&mut self, variable: Value, driver: &mut Driver) -> Result<()> {
        let (vm, variable) =
            (self.vm, variable.non_nil().unwrap_or_else(|| self.vm.temporary("COUNTER")));
        let (mut has_start, mut limit, mut step, mut goes_up, mut goes_down) =
            (false, None, Value::fixnum(1), false, false);
        while let Some(word) = self.eat(RANGE_WORDS) {
            let value = self.expression()?;
            goes_down |= matches!(word, "DOWNFROM" | "DOWNTO" | "ABOVE");
            goes_up |= matches!(word, "UPFROM" | "UPTO" | "BELOW");
            if word.ends_with("FROM") {
                has_start = true;
                self.bind(variable, value)?;
            } else {
                let value =
                    if literal_value(vm, value).is_some() { value } else { self.temporary(value) };
                if word == "BY" {
                    step = value
                } else {
                    limit = Some((value, matches!(word, "BELOW" | "ABOVE"), self.last_site()))
                }
            }
        }
        if goes_down && (goes_up || !has_start) {
            let why = if goes_up {
                "cannot go both up and down"
            } else {
                "needs FROM in order to count down"
            };
            return Err(Fault::BadLoopVariable { variable, why }.raise().at(self.last_site()));
        }
        if !has_start {
            self.bind(variable, Value::fixnum(0))?;
        }
        let next = form!(
            vm,
            if goes_down { "(- ,variable ,step)" } else { "(+ ,variable ,step)" },
            variable,
            step
        );
        driver.later.assignments.extend([variable, self.here(next)]);
        if let Some((limit, is_exclusive, site)) = limit {
            let template = match (goes_down, is_exclusive) {
                (false, false) => "(if (> ,variable ,limit) ,finish)",
                (false, true) => "(if (>= ,variable ,limit) ,finish)",
                (true, false) => "(if (< ,variable ,limit) ,finish)",
                (true, true) => "(if (<= ,variable ,limit) ,finish)",
            };
            driver.always(placed(
                vm,
                site,
                form!(vm, template, variable, limit, finish = self.finish),
            ));
        }
        Ok(())
    }

    /// The keys or values of a hash table, or the symbols of a package.
    fn being(&mut self, variable: Value, driver: &mut Driver) -> Result<()> {
        const KINDS: &[&str] = &[
            "HASH-KEY",
            "HASH-KEYS",
            "HASH-VALUE",
            "HASH-VALUES",
            "SYMBOL",
            "SYMBOLS",
            "PRESENT-SYMBOL",
            "PRESENT-SYMBOLS",
            "EXTERNAL-SYMBOL",
            "EXTERNAL-SYMBOLS",
        ];
        self.eat(&["EACH", "THE"]);
        let Some(kind) = self.eat(KINDS) else {
            return Err(self.unexpected("THE HASH-KEYS, THE HASH-VALUES or THE SYMBOLS", KINDS));
        };
        let (vm, finish, kind) = (self.vm, self.finish, kind.trim_end_matches('S'));
        let source = self.eat(&["IN", "OF"]).map(|_| self.expression()).transpose()?;
        if !kind.starts_with("HASH") {
            let rest = self.temporary(form!(
                vm,
                "(%loop-symbols ,kind ,@source)",
                kind = vm.keyword(kind),
                source
            ));
            driver.always(form!(
                vm,
                "(if (%next ,variable ,rest) nil ,finish)",
                variable,
                rest,
                finish
            ));
            return Ok(());
        }
        let Some(table) = source else {
            return Err(self.unexpected("OF and a hash table", &["OF", "IN"]));
        };
        let (table, cursor, site) =
            (self.temporary(table), self.temporary(Value::T), self.last_site());
        let using = self.eat(&["USING"]).map(|_| self.token()).transpose()?;
        let (other, destructure) = self.target(using.unwrap_or_default().nth(1), Value::NIL)?;
        let (key, value) = if kind == "HASH-KEY" { (variable, other) } else { (other, variable) };
        let template = "(%receive ($next $key $value) (%next-entry ,table ,cursor)
                          (if $next (setq ,cursor $next ,key $key ,value $value) ,finish)
                          ,@destructure)";
        driver.always(placed(
            vm,
            site,
            form!(vm, template, table, cursor, key, value, finish, destructure),
        ));
        Ok(())
    }
}
