//! The directives that steer: choices, loops, jumps, and those that rework other output.

use super::fields::width;
use super::output::Output;
use super::parse::{Directive, Piece};
use super::{Arguments, Call, Flow, Formatter, run_control};
use crate::data::characters::{downcase, is_alphanumeric, upcase};
use crate::data::error::Result;
use crate::data::heap::Value;
use crate::data::objects::equality::eql;
use crate::runtime::Checkpoint;

/// The line length that `~<...~:;` assumes.
const LINE_LENGTH: usize = 72;

/// `~*`
pub fn jump(call: &Call, arguments: &mut Arguments) -> Result<()> {
    let target = match call.directive {
        Directive { at: true, .. } => Some(call.count(0, 0)?),
        Directive { colon: true, .. } => arguments.next.checked_sub(call.count(0, 1)?),
        _ => Some(arguments.next + call.count(0, 1)?),
    };
    arguments.next = target
        .ok_or_else(|| call.mistake("goes back past the first argument"))?
        .min(arguments.all.len());
    Ok(())
}

/// `~^`
pub fn escape(call: &Call, arguments: &Arguments) -> Result<Flow> {
    let in_order = |a: Value, b: Value| match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => a.is_real() && b.is_real() && a.compare(&b).is_le(),
        _ => a.as_char().is_some() && a.as_char() <= b.as_char(),
    };
    let is_done = match call.parameters[..3] {
        [Value::NIL, Value::NIL, Value::NIL] if call.directive.colon => {
            arguments.is_last_sublist.ok_or_else(|| call.mistake("belongs inside ~:{...~}"))?
        }
        [Value::NIL, Value::NIL, Value::NIL] => arguments.remaining().is_empty(),
        [only, Value::NIL, Value::NIL] => only == Value::fixnum(0),
        [a, b, Value::NIL] => eql(a, b),
        [a, b, c] => in_order(a, b) && in_order(b, c),
        _ => false,
    };
    Ok(match (is_done, call.directive.colon) {
        (false, _) => Flow::Continue,
        (true, false) => Flow::Escape,
        (true, true) => Flow::EscapeAll,
    })
}

impl<'a> Formatter<'a> {
    fn list_argument(&mut self, call: &Call, arguments: &mut Arguments) -> Result<Vec<Value>> {
        let list = call.take(arguments)?;
        list.to_vec().map_err(|_| self.wrong_argument(call, list, "a proper list", "list"))
    }

    /// The text of some pieces, which start at `column`.
    fn collect(
        &mut self,
        pieces: &'a [Piece],
        arguments: &mut Arguments,
        column: usize,
    ) -> Result<(String, Flow)> {
        let mut output = Output::collecting(column);
        let flow = Formatter { vm: self.vm, output: &mut output, source: self.source }
            .run(pieces, arguments)?;
        Ok((output.text, flow))
    }

    /// `~?`
    pub(super) fn indirect(&mut self, call: &Call, arguments: &mut Arguments) -> Result<()> {
        let control = call.take(arguments)?;
        if call.directive.at {
            return run_control(self.vm, self.output, control, arguments).map(drop);
        }
        let list = self.list_argument(call, arguments)?;
        let mut inner = Arguments::new(self.vm, &list);
        run_control(self.vm, self.output, control, &mut inner).map(drop)
    }

    /// `~/name/`
    pub(super) fn call_function(
        &mut self,
        call: &Call,
        object: Value,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        let text = String::from_iter(&self.source[call.directive.span.clone()]).to_uppercase();
        let name = text.rsplit('/').nth(1).unwrap_or_default();
        let (package, name) = name.split_once(':').unwrap_or(("COMMON-LISP-USER", name));
        let package = self
            .vm
            .packages
            .find(package)
            .ok_or_else(|| call.mistake("names a package that does not exist"))?;
        let function =
            self.vm.packages.intern(self.vm, name.strip_prefix(':').unwrap_or(name), package);
        let parameters = &call.parameters[..call.directive.parameters.len()];
        self.output.lend(self.vm, |vm, stream| {
            let fixed = [stream, object, call.directive.colon.into(), call.directive.at.into()];
            vm.call_from(checkpoint, None, function, &[&fixed, parameters].concat()).map(drop)
        })
    }

    /// `~[`
    pub(super) fn choose(&mut self, call: &Call<'a>, arguments: &mut Arguments) -> Result<Flow> {
        let Directive { colon, at, clauses, .. } = call.directive;
        let selector = call.parameters[0].non_nil().map_or_else(|| call.take(arguments), Ok)?;
        let chosen = if *colon {
            clauses.get(usize::from(selector.is_true()))
        } else if *at {
            arguments.next = arguments.next.saturating_sub(usize::from(selector.is_true()));
            clauses.first().filter(|_| selector.is_true())
        } else if selector.is_integer() {
            let default = || clauses.windows(2).find(|pair| pair[0].end.colon).map(|pair| &pair[1]);
            selector.as_index().and_then(|index| clauses.get(index)).or_else(default)
        } else {
            return Err(self.wrong_argument(call, selector, "an integer", "integer"));
        };
        chosen.map_or(Ok(Flow::Continue), |clause| self.run(&clause.pieces, arguments))
    }

    /// `~{`
    pub(super) fn iterate(&mut self, call: &Call<'a>, arguments: &mut Arguments) -> Result<()> {
        let body = &call.directive.clauses[0];
        let control = (body.end.span.start == call.directive.span.end)
            .then(|| call.take(arguments))
            .transpose()?;
        let rounds = call.count(0, usize::MAX)?;
        let list;
        let all = if call.directive.at {
            arguments.remaining()
        } else {
            list = self.list_argument(call, arguments)?;
            &list
        };
        let mut items = Arguments::new(self.vm, all);
        let run_body = |formatter: &mut Self, arguments: &mut Arguments| match control {
            Some(control) => run_control(formatter.vm, formatter.output, control, arguments),
            None => formatter.run(&body.pieces, arguments),
        };
        for round in 0..rounds {
            let (start, is_exhausted) = (items.next, items.remaining().is_empty());
            if is_exhausted && !(round == 0 && body.end.colon) {
                break;
            }
            let is_over = if call.directive.colon {
                let sublist =
                    if is_exhausted { Vec::new() } else { self.list_argument(call, &mut items)? };
                let is_last_sublist = Some(items.remaining().is_empty());
                let mut inner = Arguments { is_last_sublist, ..Arguments::new(self.vm, &sublist) };
                run_body(self, &mut inner)? == Flow::EscapeAll
            } else {
                run_body(self, &mut items)? != Flow::Continue
            };
            if is_over {
                break;
            }
            if items.next == start && !is_exhausted && rounds == usize::MAX {
                return Err(
                    call.mistake("would repeat for ever, since its body uses up no argument")
                );
            }
            self.output.make_room(self.vm, 0)?;
            self.vm.poll()?;
        }
        arguments.next += if call.directive.at { items.next } else { 0 };
        Ok(())
    }

    /// `~(`
    pub(super) fn convert_case(
        &mut self,
        call: &Call<'a>,
        arguments: &mut Arguments,
    ) -> Result<Flow> {
        let column = self.output.column();
        let (text, flow) = self.collect(&call.directive.clauses[0].pieces, arguments, column)?;
        let (mut in_word, mut seen_letter) = (false, false);
        self.output.text.extend(text.chars().map(|character| {
            let is_capital = match (call.directive.colon, call.directive.at) {
                (true, true) => true,
                (true, false) => !in_word,
                (false, true) => !seen_letter,
                (false, false) => false,
            };
            in_word = is_alphanumeric(character);
            seen_letter |= character.is_alphabetic();
            if is_capital { upcase(character) } else { downcase(character) }
        }));
        Ok(flow)
    }

    /// `~<...~>`
    pub(super) fn justify(&mut self, call: &Call<'a>, arguments: &mut Arguments) -> Result<Flow> {
        let (mut segments, mut line_break, mut flow) = (Vec::new(), None, Flow::Continue);
        for (index, clause) in call.directive.clauses.iter().enumerate() {
            let text;
            (text, flow) = self.collect(&clause.pieces, arguments, 0)?;
            if flow != Flow::Continue {
                break;
            } else if index == 0 && clause.end.colon {
                let limits = self.prepare(&clause.end, arguments)?;
                line_break =
                    Some((text, limits.count(1, LINE_LENGTH)?.saturating_sub(limits.count(0, 0)?)));
            } else {
                segments.push(text);
            }
        }
        // An empty segment at either end stands for the padding there.
        if call.directive.colon || (segments.len() <= 1 && !call.directive.at) {
            segments.insert(0, String::new());
        }
        while segments.len() < 2 - usize::from(call.directive.at) {
            segments.push(String::new());
        }
        segments.extend(call.directive.at.then(String::new));

        let (gaps, text_width) =
            (segments.len() - 1, segments.iter().map(|segment| width(segment)).sum::<usize>());
        let (least, needed) =
            (call.count(0, 0)?, gaps.saturating_mul(call.count(2, 0)?).saturating_add(text_width));
        self.output.make_room(self.vm, needed)?;
        let total = least + needed.saturating_sub(least).next_multiple_of(call.count(1, 1)?.max(1));
        if let Some((text, _)) = line_break.filter(|(_, room)| self.output.column() + total > *room)
        {
            self.output.text.push_str(&text);
        }
        let padding = total - text_width;
        for (index, segment) in segments.iter().enumerate() {
            self.output.text.push_str(segment);
            if index < gaps {
                self.repeat(
                    call.pad_character(3)?,
                    padding / gaps + usize::from(index < padding % gaps),
                )?;
            }
        }
        Ok(if flow == Flow::EscapeAll { flow } else { Flow::Continue })
    }

    /// `~<prefix~;body~;suffix~:>`, on one line.
    pub(super) fn logical_block(
        &mut self,
        call: &Call<'a>,
        arguments: &mut Arguments,
    ) -> Result<()> {
        let items = if call.directive.at {
            arguments.all[std::mem::replace(&mut arguments.next, arguments.all.len())..].to_vec()
        } else {
            let object = call.take(arguments)?;
            if !object.is_list() {
                return self.output.print(
                    self.vm,
                    object,
                    crate::text::printer::Settings::current(self.vm, None)?,
                    None,
                );
            }
            object.to_vec()?
        };
        let clauses = &call.directive.clauses;
        let (opener, closer) = if call.directive.colon { ("(", ")") } else { ("", "") };
        self.output.text.push_str(if clauses.len() < 2 { opener } else { "" });
        for clause in clauses {
            self.run(&clause.pieces, &mut Arguments::new(self.vm, &items))?;
        }
        self.output.text.push_str(if clauses.len() < 3 { closer } else { "" });
        Ok(())
    }
}
