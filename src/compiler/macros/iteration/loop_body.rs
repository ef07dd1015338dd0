//! The clauses of `loop` that run on each turn: tests, actions and accumulation.

use super::loop_parser::Loop;
use crate::compiler::macros::form;
use crate::data::error::{Fault, Result};
use crate::data::heap::Value;

#[derive(Clone, Copy, PartialEq)]
enum Gathers {
    List,
    Sum,
    Extreme,
}

#[derive(Clone, Copy)]
pub(super) struct Accumulator {
    /// The variable after `into`, or NIL for the loop's own result.
    name: Value,
    gathers: Gathers,
    /// The number so far, or a dummy cons in front of the list so far.
    total: Value,
    /// The last cons of the list so far.
    tail: Value,
}

impl Loop<'_> {
    pub fn main_clause(&mut self) -> Result<Value> {
        let Some(word) = self.eat(&["WHILE", "UNTIL", "ALWAYS", "NEVER", "THEREIS"]) else {
            return self.selectable();
        };
        let (test, name, finish) = (self.expression()?, self.name, self.finish);
        if !matches!(word, "WHILE" | "UNTIL") {
            if self.accumulators.iter().any(|accumulator| accumulator.name.is_nil()) {
                return Err(self.two_results());
            }
            self.result = Some((word != "THEREIS" || self.result == Some(Value::T)).into());
        }
        let template = match word {
            "WHILE" => "(if ,test nil ,finish)",
            "UNTIL" => "(if ,test ,finish)",
            "ALWAYS" => "(if ,test nil (return-from ,name nil))",
            "NEVER" => "(if ,test (return-from ,name nil))",
            _ => "(let (($found ,test)) (if $found (return-from ,name $found)))",
        };
        Ok(form!(self.vm, template, test, name, finish))
    }

    fn two_results(&self) -> crate::data::error::Error {
        Fault::MixedLoopResults
            .raise()
            .at(self.last_site())
            .with_hint("gather one of them INTO a variable")
    }

    /// A clause that can stand after `when`.
    pub fn selectable(&mut self) -> Result<Value> {
        self.vm.descend()?;
        let (word, it) = (self.peek().unwrap_or_default(), self.it.take());
        let (gathers, template) = match word {
            "COLLECT" | "COLLECTING" => (Gathers::List, "(setq ,tail (%add-last ,tail ,value))"),
            "APPEND" | "APPENDING" => (Gathers::List, "(setq ,tail (%append-last ,tail ,value))"),
            "NCONC" | "NCONCING" => (Gathers::List, "(setq ,tail (%join-last ,tail ,value))"),
            "COUNT" | "COUNTING" => (Gathers::Sum, "(if ,value (setq ,total (1+ ,total)))"),
            "SUM" | "SUMMING" => (Gathers::Sum, "(setq ,total (+ ,total ,value))"),
            "MAXIMIZE" | "MAXIMIZING" => (
                Gathers::Extreme,
                "(let (($new ,value)) (setq ,total (max (or ,total $new) $new)))",
            ),
            "MINIMIZE" | "MINIMIZING" => (
                Gathers::Extreme,
                "(let (($new ,value)) (setq ,total (min (or ,total $new) $new)))",
            ),
            _ => return self.action(it),
        };
        self.token()?;
        let value = self.value_or(it)?;
        let site = self.last_site();
        let name = self.eat(&["INTO"]).map_or(Ok(Value::NIL), |_| self.token())?;
        let specifier = if gathers == Gathers::List { Value::NIL } else { self.type_specifier()? };
        let Accumulator { total, tail, .. } = self.accumulator(name, gathers, specifier)?;
        let step = crate::compiler::macros::placed(
            self.vm,
            site,
            form!(self.vm, template, total, tail, value),
        );
        let shows_list = gathers == Gathers::List && name.is_true();
        Ok(if shows_list {
            form!(self.vm, "(progn ,step (setq ,name (cdr ,total)))", step, name, total)
        } else {
            step
        })
    }

    fn value_or(&mut self, it: Option<Value>) -> Result<Value> {
        it.filter(|_| self.eat(&["IT"]).is_some()).map_or_else(|| self.expression(), Ok)
    }

    fn action(&mut self, it: Option<Value>) -> Result<Value> {
        match self.eat(&["DO", "DOING", "RETURN", "WHEN", "IF", "UNLESS"]) {
            Some("DO" | "DOING") => {
                Ok(form!(self.vm, "(progn ,@forms)", forms = self.compound_forms()?))
            }
            Some("RETURN") => Ok(form!(
                self.vm,
                "(return-from ,name ,value)",
                name = self.name,
                value = self.value_or(it)?
            )),
            Some(word) => self.conditional(word == "UNLESS"),
            // CLISP lets a test for the end stand here too.
            None if matches!(
                self.peek(),
                Some("WHILE" | "UNTIL" | "ALWAYS" | "NEVER" | "THEREIS")
            ) =>
            {
                self.main_clause()
            }
            None => Err(self.unknown_clause()),
        }
    }

    fn conditional(&mut self, is_negated: bool) -> Result<Value> {
        let test = self.expression()?;
        let it = self.is_second_token("IT").then(|| self.vm.temporary("IT"));
        self.it = it;
        let then = self.joined_clauses()?;
        let otherwise = self.eat(&["ELSE"]).map_or(Ok(Value::NIL), |_| self.joined_clauses())?;
        self.eat(&["END"]);
        let (then, otherwise) = if is_negated { (otherwise, then) } else { (then, otherwise) };
        Ok(match it {
            Some(it) => form!(
                self.vm,
                "(let ((,it ,test)) (if ,it ,then ,otherwise))",
                it,
                test,
                then,
                otherwise
            ),
            None => form!(self.vm, "(if ,test ,then ,otherwise)", test, then, otherwise),
        })
    }

    fn joined_clauses(&mut self) -> Result<Value> {
        let mut forms = vec![self.selectable()?];
        while self.eat(&["AND"]).is_some() {
            forms.push(self.selectable()?);
        }
        Ok(form!(self.vm, "(progn ,@forms)", forms))
    }

    fn accumulator(
        &mut self,
        name: Value,
        gathers: Gathers,
        specifier: Value,
    ) -> Result<Accumulator> {
        match self.accumulators.iter().find(|accumulator| accumulator.name == name) {
            Some(known) if (known.gathers == Gathers::List) == (gathers == Gathers::List) => {
                return Ok(*known);
            }
            None if name.is_true() || self.result.is_none() => {}
            _ => return Err(self.two_results()),
        }
        let vm = self.vm;
        let start = match gathers {
            Gathers::List => form!(vm, "(%list-head)"),
            Gathers::Sum => self.default_value(specifier).non_nil().unwrap_or(Value::fixnum(0)),
            Gathers::Extreme => Value::NIL,
        };
        self.groups.push(Vec::new());
        let total =
            if name.is_nil() || gathers == Gathers::List { self.temporary(start) } else { name };
        if name.is_nil() {
            self.result = Some(if gathers == Gathers::List {
                form!(vm, "(cdr ,total)", total)
            } else {
                total
            });
        } else {
            self.bind(name, if total == name { start } else { Value::NIL })?;
        }
        self.groups.push(Vec::new());
        let tail = if gathers == Gathers::List { self.temporary(total) } else { Value::NIL };
        self.accumulators.push(Accumulator { name, gathers, total, tail });
        Ok(Accumulator { name, gathers, total, tail })
    }
}
