//! `format`. A control string is parsed once, and its tree is kept for the next call.
//!
//! [`fields`], [`floats`] and [`words`] print one argument each, and [`flow`] has the
//! directives that steer. The pretty printer's directives give their text without
//! its line breaks.

mod fields;
mod floats;
mod flow;
mod output;
pub mod parse;
mod words;

use std::cell::{Cell, RefCell};
use std::hash::Hasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::data::error::{Error, Result};
use crate::data::heap::{Trace, Tracer, Value};
use crate::runtime::{Checkpoint, Vm};
use crate::text::printer;
use crate::text::streams;
use output::Output;
use parse::{Control, Directive, Parameter, Piece};

const MOST_PARAMETERS: usize = 7;

/// The control strings that have been parsed, each with its hash.
#[derive(Default)]
struct Cache(RefCell<HashTable<(u64, Rc<Control>)>>);

// SAFETY: it holds no value.
unsafe impl Trace for Cache {
    fn trace(&self, _: &mut Tracer) {}
}

impl Cache {
    /// A program that builds its control strings must not fill the memory with them.
    const MOST_ENTRIES: usize = 1024;
    const LONGEST_ENTRY: usize = 4096;

    fn parsed(&self, source: &[Cell<char>]) -> Result<Rc<Control>> {
        let mut table = self.0.borrow_mut();
        let characters = || source.iter().map(Cell::get);
        let mut hasher = FxHasher::default();
        characters().for_each(|character| hasher.write_u32(character.into()));
        let hash = hasher.finish();
        if let Some((_, control)) =
            table.find(hash, |(_, control)| characters().eq(control.source.iter().copied()))
        {
            return Ok(Rc::clone(control));
        }
        let control = Rc::new(parse::parse(characters().collect())?);
        if table.len() == Cache::MOST_ENTRIES {
            table.clear();
        }
        if source.len() <= Cache::LONGEST_ENTRY {
            table.insert_unique(hash, (hash, Rc::clone(&control)), |(hash, _)| *hash);
        }
        Ok(control)
    }
}

/// Formats to a stream, and returns the number of arguments that were used.
pub fn write(vm: &mut Vm, stream: Value, control: Value, arguments: &[Value]) -> Result<usize> {
    let mut output = Output::to_stream(stream, streams::column(vm, stream));
    let mut arguments = Arguments::new(vm, arguments);
    let outcome = run_control(vm, &mut output, control, &mut arguments);
    // What came before an error is still shown.
    let flushed = output.flush(vm);
    outcome.and(flushed).map(|_| arguments.next)
}

pub fn to_text(vm: &mut Vm, control: Value, arguments: &[Value]) -> Result<String> {
    let mut output = Output::default();
    let mut arguments = Arguments::new(vm, arguments);
    run_control(vm, &mut output, control, &mut arguments)?;
    Ok(output.text)
}

/// Runs a control string, or a function made by `formatter`.
fn run_control(
    vm: &mut Vm,
    output: &mut Output,
    control: Value,
    arguments: &mut Arguments,
) -> Result<Flow> {
    vm.check_depth()?;
    if control.is_function() {
        let unused = output.lend(vm, |vm, stream| {
            let all = [&[stream], arguments.remaining()].concat();
            vm.call_from(&arguments.checkpoint, None, control, &all)
        })?;
        arguments.next = arguments.all.len().saturating_sub(unused.measure().0);
        return Ok(Flow::Continue);
    }
    let source = control.as_string().ok_or_else(|| {
        let hint = "the destination comes first and the string second, as in (format t \"~a\" x)";
        Error::wrong_type(control, "(or string function)").with_hint(hint)
    })?;
    let control = vm.part::<Cache>().parsed(&source)?;
    Formatter { vm, output, source: &control.source }.run(&control.pieces, arguments)
}

struct Arguments<'a> {
    all: &'a [Value],
    next: usize,
    /// Inside `~:{`, whether these are the last of the sublists.
    is_last_sublist: Option<bool>,
    /// Where printing them calls Lisp from, so that one's garbage is not frozen for the next.
    checkpoint: Checkpoint,
}

impl<'a> Arguments<'a> {
    fn new(vm: &Vm, all: &'a [Value]) -> Arguments<'a> {
        // SAFETY: `format` holds only arguments, and takes a new checkpoint with each list of them
        // that it reads. The streams that it makes are in roots.
        Arguments {
            all,
            next: 0,
            is_last_sublist: None,
            checkpoint: unsafe { Checkpoint::now(vm) },
        }
    }

    fn remaining(&self) -> &'a [Value] {
        &self.all[self.next..]
    }
}

/// How a run of pieces ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Continue,
    /// By `~^`.
    Escape,
    /// By `~:^`, which ends the whole of a `~:{`.
    EscapeAll,
}

/// A directive with the values of its parameters. One that was left out is NIL.
struct Call<'a> {
    directive: &'a Directive,
    source: &'a [char],
    parameters: [Value; MOST_PARAMETERS],
}

impl Call<'_> {
    #[cold]
    fn mistake(&self, problem: &str) -> Error {
        parse::mistake(self.source, &self.directive.span, problem)
    }

    fn take(&self, arguments: &mut Arguments) -> Result<Value> {
        let argument = arguments
            .remaining()
            .first()
            .ok_or_else(|| self.mistake("has no argument left to use"))?;
        arguments.next += 1;
        Ok(*argument)
    }

    fn parameter<T>(
        &self,
        index: usize,
        convert: fn(Value) -> Option<T>,
        kind: &str,
    ) -> Result<Option<T>> {
        let wrong = || self.mistake(&format!("needs {kind} as parameter {}", index + 1));
        self.parameters[index].non_nil().map(|value| convert(value).ok_or_else(wrong)).transpose()
    }

    fn integer(&self, index: usize) -> Result<Option<i64>> {
        self.parameter(index, Value::as_fixnum, "a small integer")
    }

    /// A parameter for which a negative number means the same as zero.
    fn count(&self, index: usize, default: usize) -> Result<usize> {
        Ok(self.integer(index)?.map_or(default, |count| count.clamp(0, isize::MAX as i64) as usize))
    }

    fn character(&self, index: usize) -> Result<Option<char>> {
        self.parameter(index, Value::as_char, "a character, such as '0,")
    }

    fn pad_character(&self, index: usize) -> Result<char> {
        Ok(self.character(index)?.unwrap_or(' '))
    }
}

struct Formatter<'a> {
    vm: &'a mut Vm,
    output: &'a mut Output,
    source: &'a [char],
}

impl<'a> Formatter<'a> {
    fn run(&mut self, pieces: &'a [Piece], arguments: &mut Arguments) -> Result<Flow> {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.output.text.push_str(text),
                Piece::Directive(directive) => {
                    let call = self.prepare(directive, arguments)?;
                    let flow = self.perform(&call, arguments)?;
                    self.output.make_room(self.vm, 0)?;
                    if flow != Flow::Continue {
                        return Ok(flow);
                    }
                }
            }
        }
        Ok(Flow::Continue)
    }

    fn prepare(&self, directive: &'a Directive, arguments: &mut Arguments) -> Result<Call<'a>> {
        let mut call =
            Call { directive, source: self.source, parameters: [Value::NIL; MOST_PARAMETERS] };
        for (index, parameter) in directive.parameters.iter().enumerate() {
            call.parameters[index] = match *parameter {
                Parameter::Absent => Value::NIL,
                Parameter::Integer(integer) => Value::fixnum(integer),
                Parameter::Character(character) => character.into(),
                Parameter::NextArgument => call.take(arguments)?,
                Parameter::ArgumentCount => arguments.remaining().len().into(),
            };
        }
        Ok(call)
    }

    fn perform(&mut self, call: &Call<'a>, arguments: &mut Arguments) -> Result<Flow> {
        let Directive { letter, colon, at, .. } = *call.directive;
        match letter {
            'A' | 'S' => self.object(call, call.take(arguments)?, &arguments.checkpoint)?,
            'W' => self.output.print(
                self.vm,
                call.take(arguments)?,
                printer::Settings::current(self.vm, None)?,
                Some(&arguments.checkpoint),
            )?,
            'D' => self.integer(call, call.take(arguments)?, 10, 0)?,
            'B' => self.integer(call, call.take(arguments)?, 2, 0)?,
            'O' => self.integer(call, call.take(arguments)?, 8, 0)?,
            'X' => self.integer(call, call.take(arguments)?, 16, 0)?,
            'R' => self.radix(call, call.take(arguments)?)?,
            'F' | 'E' | 'G' | '$' => self.float(call, call.take(arguments)?)?,
            'C' => self.character(call, call.take(arguments)?)?,
            'P' => self.plural(call, arguments)?,
            '%' => self.repeat('\n', call.count(0, 1)?)?,
            '|' => self.repeat('\x0C', call.count(0, 1)?)?,
            '~' => self.repeat('~', call.count(0, 1)?)?,
            '&' => {
                let at_line_start = usize::from(self.output.column() == 0);
                self.repeat('\n', call.count(0, 1)?.saturating_sub(at_line_start))?;
            }
            '.' => {
                self.output.lend(self.vm, streams::elastic_newline)?;
            }
            'T' => self.tabulate(call)?,
            '*' => flow::jump(call, arguments)?,
            '?' => self.indirect(call, arguments)?,
            '/' => self.call_function(call, call.take(arguments)?, &arguments.checkpoint)?,
            '{' => self.iterate(call, arguments)?,
            '<' if call.directive.clauses.last().is_some_and(|last| last.end.colon) => {
                self.logical_block(call, arguments)?
            }
            '<' => return self.justify(call, arguments),
            '(' => return self.convert_case(call, arguments),
            '[' => return self.choose(call, arguments),
            '^' => return flow::escape(call, arguments),
            '_' if colon && at => self.repeat('\n', 1)?,
            // The other newlines and the indentation of the pretty printer.
            _ => {}
        }
        Ok(Flow::Continue)
    }

    fn repeat(&mut self, character: char, count: usize) -> Result<()> {
        self.output.make_room(self.vm, count)?;
        self.output.text.extend(std::iter::repeat_n(character, count));
        Ok(())
    }
}
