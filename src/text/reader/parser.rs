//! Builds forms from tokens, keeping the forms that are still open on a stack.

use std::cell::RefCell;

use super::input::Input;
use super::labels::Labels;
use super::readtable::{Readtable, Syntax};
use super::sharp::Construct;
use crate::data::error::{Error, Exit, Fault, Result};
use crate::data::heap::{Handle, ListBuilder, Trace, Tracer, Value, sym};
use crate::data::number::FloatFormat;
use crate::data::objects::package::Package;
use crate::data::source::Site;
use crate::runtime::{Checkpoint, Vm};
use crate::text::spans;
use crate::text::streams;
use crate::text::syntax::{SyntaxNode, imbalance};
use crate::text::tokens;

/// The state in which a read begins.
pub enum Start {
    Anywhere,
    /// As if this standard macro character had just been read.
    After(char),
    /// As if `#`, this argument and this sub-character had just been read.
    AfterSharp(Option<usize>, char),
    /// Inside a list that this character closes.
    InList(char),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dot {
    None,
    Seen,
    Tail(Value),
}

/// A form that has begun, and is waiting for its parts.
pub(super) enum Open {
    List {
        items: ListBuilder,
        dot: Dot,
        closer: char,
    },
    /// `'x` and the like, which become `(quote x)`.
    Wrap(Value),
    Sharp(Construct),
}

/// What reading one token led to.
pub(super) enum Step {
    Form(Value),
    Begin(Open),
    Nothing,
}

/// How characters are classified, which does not change during a read.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// `None` for the standard syntax.
    pub readtable: Option<Handle<Readtable>>,
    straightens_quotes: bool,
}

impl Dialect {
    #[inline]
    fn syntax(self, character: char) -> Syntax {
        match self
            .readtable
            .map_or(Syntax::Like(character), |readtable| readtable.syntax(character))
        {
            Syntax::Like(like) if self.straightens_quotes => {
                Syntax::Like(tokens::straightened(like))
            }
            syntax => syntax,
        }
    }

    /// The standard character that this one acts as inside a token.
    #[inline]
    pub fn role(self, character: char) -> char {
        match self.readtable.map(|readtable| readtable.syntax(character)) {
            None => character,
            Some(Syntax::Like(like)) => like,
            Some(Syntax::Macro { .. } | Syntax::Dispatch { .. }) => '#',
        }
    }

    #[inline]
    pub fn ends_atom(self, character: char) -> bool {
        self.syntax(character).ends_atom()
    }
}

pub struct Reader<'a, 't> {
    pub(super) vm: &'a mut Vm,
    pub(super) input: Input<'t>,
    pub(super) dialect: Dialect,
    pub(super) package: Handle<Package>,
    pub(super) base: u32,
    pub(super) float_format: FloatFormat,
    /// Above zero while a form is being skipped.
    pub(super) suppression: usize,
    pub(super) labels: Option<Handle<Labels>>,
    /// Where calls of reader macros are made from, once there has been one.
    checkpoint: Option<Checkpoint>,
    backquotes: isize,
    /// Each open form, with the offset at which it began.
    open: Vec<(Open, usize)>,
    pub(super) token_start: usize,
    form_start: usize,
    /// Leave the white space that ends a symbol or a number unread.
    pub preserves_whitespace: bool,
}

impl<'a, 't> Reader<'a, 't> {
    pub(super) fn for_library(
        vm: &'a mut Vm,
        text: &'t str,
        package: Handle<Package>,
    ) -> Reader<'a, 't> {
        Reader { package, ..Reader::standard(vm, Input::fixed(text)) }
    }

    fn standard(vm: &'a mut Vm, input: Input<'t>) -> Reader<'a, 't> {
        Reader {
            dialect: Dialect { readtable: None, straightens_quotes: input.is_source() },
            package: vm.packages.library,
            base: 10,
            float_format: FloatFormat::Single,
            suppression: 0,
            labels: None,
            checkpoint: None,
            backquotes: 0,
            open: Vec::new(),
            token_start: input.offset,
            form_start: input.offset,
            preserves_whitespace: false,
            input,
            vm,
        }
    }

    /// A reader that follows the reader variables.
    pub fn new(vm: &'a mut Vm, input: Input<'t>) -> Result<Reader<'a, 't>> {
        vm.check_depth()?;
        let mut reader = Reader::standard(vm, input);
        let vm = &reader.vm;
        reader.dialect.readtable =
            vm.variable(sym::READTABLE).foreign::<Readtable>().filter(|table| !table.is_standard());
        reader.package = vm.current_package();
        reader.base = vm
            .variable(sym::READ_BASE)
            .as_index()
            .filter(|base| (2..=36).contains(base))
            .unwrap_or(10) as u32;
        reader.float_format = match vm.variable(sym::READ_DEFAULT_FLOAT_FORMAT) {
            sym::DOUBLE_FLOAT => FloatFormat::Double,
            sym::LONG_FLOAT => FloatFormat::Long,
            _ => FloatFormat::Single,
        };
        reader.suppression = vm.variable(sym::READ_SUPPRESS).is_true().into();
        Ok(reader)
    }

    /// For a read made by a reader macro, which may be inside any number of backquotes, and
    /// shares the labels of the read that it is part of.
    pub fn recursive(mut self) -> Self {
        self.backquotes = isize::MAX / 2;
        self.labels = self.vm.variable(sym::READ_LABELS).foreign();
        self
    }

    /// Reads one form, or gives `None` if the input ends before one begins.
    pub fn read(&mut self, start: Start) -> Result<Option<Value>> {
        let is_suppressed = self.suppression > 0;
        let form = self.build(start).map_err(|error| self.explain(error));
        self.checkpoint = None;
        self.input.settle(self.vm)?;
        Ok(form?.map(|form| if is_suppressed { Value::NIL } else { form }))
    }

    /// Where the form that was last read began.
    pub fn form_site(&self) -> Option<Site> {
        self.input.site(self.form_start)
    }

    fn build(&mut self, start: Start) -> Result<Option<Value>> {
        let mut step = match start {
            Start::Anywhere => Step::Nothing,
            Start::After(character) => self.standard_macro(character, character)?,
            Start::AfterSharp(argument, sub) => self.standard_sharp(argument, sub)?,
            Start::InList(closer) => Step::Begin(Open::list(closer)),
        };
        loop {
            step = match step {
                Step::Begin(open) => {
                    self.open.push((open, self.token_start));
                    Step::Nothing
                }
                Step::Form(form) if self.open.is_empty() => return Ok(Some(form)),
                Step::Form(form) => self.deliver(form)?,
                Step::Nothing => match self.next_character()? {
                    Some(character) => self.token(character)?,
                    None if self.open.is_empty() => return Ok(None),
                    None => return Err(self.unfinished("form")),
                },
            }
        }
    }

    /// Skips white space, and looks at what follows.
    fn next_character(&mut self) -> Result<Option<char>> {
        loop {
            let rest = self.input.rest();
            let blank = tokens::blank(rest, |character| self.dialect.role(character));
            self.input.offset += blank.map_or(0, |(_, blank)| blank.len());
            self.token_start = self.input.offset;
            match self.input.rest().chars().next() {
                None if self.input.extend(self.vm)? => {}
                next => return Ok(next),
            }
        }
    }

    fn token(&mut self, character: char) -> Result<Step> {
        if self.open.is_empty() {
            self.form_start = self.token_start;
        }
        let syntax = self.dialect.syntax(character);
        let innermost = self.open.last().map(|(open, _)| open);
        let closes = matches!(innermost, Some(Open::List { closer, .. }) if *closer == character);
        if !closes
            && matches!(syntax, Syntax::Like(like) if like != '#' && !tokens::is_delimiter(like))
        {
            return self.atom_or_dot();
        }
        self.input.offset += character.len_utf8();
        match syntax {
            _ if closes => self.close_list(),
            Syntax::Like(like) => self.standard_macro(like, character),
            Syntax::Macro { function, .. } => self.call_macro(function, &[character.into()]),
            Syntax::Dispatch { .. } => self.dispatch(character, false),
        }
    }

    fn standard_macro(&mut self, like: char, actual: char) -> Result<Step> {
        if self.dialect.straightens_quotes && tokens::straightened(actual) != actual {
            self.warn_about_quotes()?;
        }
        Ok(match like {
            '(' => Step::Begin(Open::list(')')),
            ')' => match self.open.last() {
                Some((Open::List { closer: ')', .. }, _)) => self.close_list()?,
                Some(_) => {
                    return Err(self.mistake(Fault::NothingBeforeParenthesis.raise()));
                }
                None => return Err(self.mistake(Fault::SpareParenthesis.raise())),
            },
            '\'' => Step::Begin(Open::Wrap(sym::QUOTE)),
            '`' => {
                self.backquotes += 1;
                Step::Begin(Open::Wrap(sym::BACKQUOTE))
            }
            ',' => self.comma()?,
            ';' => self
                .input
                .parse(self.vm, true, |text| tokens::rest_of_line(text).map(|(rest, _)| (rest, ())))
                .map(|_| Step::Nothing)?,
            '"' => {
                let string = self.input.parse(self.vm, false, |text| {
                    tokens::rest_of_string(text, actual)
                        .map(|(rest, contents)| (rest, tokens::unescaped(contents)))
                })?;
                let string = string.ok_or_else(|| self.unfinished("string"))?;
                Step::Form(self.vm.string(&string))
            }
            '#' => self.dispatch(actual, true)?,
            _ => Step::Nothing,
        })
    }

    fn comma(&mut self) -> Result<Step> {
        if self.backquotes <= 0 && self.suppression == 0 {
            let error = Fault::CommaOutsideBackquote.raise();
            // A comma that unquotes follows a space or a parenthesis, and touches what comes next.
            let before = self.input.taken().strip_suffix(',').unwrap_or_default();
            let is_unquote = before.ends_with([' ', '\t', '\n', '(', '\''])
                && !self.input.rest().starts_with(char::is_whitespace);
            let hint = if is_unquote {
                "a comma needs a backquote around it: `(list ,x), not '(list ,x)"
            } else {
                "in Lisp, spaces separate the elements of a list"
            };
            return Err(self.mistake(error.with_hint(hint)));
        }
        self.backquotes -= 1;
        let marker = match self.input.rest().chars().next() {
            Some('@') => sym::SPLICE,
            Some('.') => sym::NSPLICE,
            _ => return Ok(Step::Begin(Open::Wrap(sym::UNQUOTE))),
        };
        self.input.offset += 1;
        Ok(Step::Begin(Open::Wrap(marker)))
    }

    fn atom_or_dot(&mut self) -> Result<Step> {
        let token = self.atom_text()?;
        if self.open.iter().rev().all(|(open, _)| !matches!(open, Open::List { .. }))
            && !self.preserves_whitespace
        {
            self.input.offset += self
                .input
                .rest()
                .chars()
                .next()
                .filter(|next| tokens::is_space(*next))
                .map_or(0, char::len_utf8);
        }
        match self.open.last_mut() {
            _ if self.suppression > 0 => Ok(Step::Form(Value::NIL)),
            Some((Open::List { items, dot: dot @ Dot::None, closer: ')' }, _))
                if token == "." && !items.is_empty() =>
            {
                *dot = Dot::Seen;
                Ok(Step::Nothing)
            }
            _ => self.atom(&token).map(Step::Form).map_err(|error| self.mistake(error)),
        }
    }

    pub(super) fn atom_text(&mut self) -> Result<String> {
        let dialect = self.dialect;
        let text = self.input.parse(self.vm, true, |text| {
            tokens::atom(text, |next| dialect.ends_atom(next), |next| dialect.role(next))
                .map(|(rest, atom)| (rest, atom.to_owned()))
        })?;
        text.ok_or_else(|| self.unfinished("symbol between bars (|)"))
    }

    fn close_list(&mut self) -> Result<Step> {
        let Some((Open::List { items, dot, .. }, start)) = self.open.pop() else {
            return Ok(Step::Nothing);
        };
        let list = match dot {
            Dot::None => items.finish(),
            Dot::Tail(tail) => items.finish_with(tail),
            Dot::Seen => {
                return Err(self.mistake(Fault::NothingAfterDot.raise()));
            }
        };
        Ok(Step::Form(self.recorded(list, start)))
    }

    fn recorded(&mut self, form: Value, start: usize) -> Value {
        if let (true, Some(site)) = (form.is_cons(), self.input.site(start)) {
            self.vm.sources.record(form, site.position);
        }
        form
    }

    /// Gives a finished form to the innermost open one.
    fn deliver(&mut self, form: Value) -> Result<Step> {
        if let Some((Open::List { items, dot, .. }, _)) = self.open.last_mut() {
            match dot {
                Dot::None => items.push(self.vm, form),
                Dot::Seen => *dot = Dot::Tail(form),
                Dot::Tail(_) => {
                    return Err(self.mistake(Fault::TooMuchAfterDot.raise()));
                }
            }
            return self.vm.poll().map(|()| Step::Nothing);
        }
        match self.open.pop() {
            Some((Open::Wrap(operator), start)) => {
                self.backquotes += match operator {
                    sym::BACKQUOTE => -1,
                    sym::UNQUOTE | sym::SPLICE | sym::NSPLICE => 1,
                    _ => 0,
                };
                Ok(Step::Form(self.recorded(self.vm.list(&[operator, form]), start)))
            }
            Some((Open::Sharp(construct), start)) => {
                self.token_start = start;
                self.finish_sharp(construct, form).map_err(|error| self.mistake(error))
            }
            _ => Ok(Step::Form(form)),
        }
    }

    /// Calls a user's reader macro with the stream and `arguments`.
    pub(super) fn call_macro(&mut self, function: Value, arguments: &[Value]) -> Result<Step> {
        let bindings = [
            (sym::READ_SUPPRESS, (self.suppression > 0).into()),
            (sym::READ_LABELS, self.labels().value()),
        ];
        let site = self.input.site(self.token_start);
        self.calling_lisp(|vm, input, checkpoint| {
            input.lend(vm, |vm, stream| {
                let arguments = [&[stream], arguments].concat();
                let form = vm.with_bindings(&bindings, |vm| {
                    vm.call_from(checkpoint, site, function, &arguments)
                })?;
                Ok(vm.all_values(form).first().map_or(Step::Nothing, |form| Step::Form(*form)))
            })
        })
    }

    /// Lets `work` call Lisp without freezing what earlier calls in this read have made.
    pub(super) fn calling_lisp<T>(
        &mut self,
        work: impl FnOnce(&mut Vm, &mut Input<'t>, &Checkpoint) -> T,
    ) -> T {
        // SAFETY: the open forms and the labels are in a root during each call. The reader's other
        // values are older than its first call, and so than the checkpoint.
        let checkpoint = self.checkpoint.get_or_insert_with(|| unsafe { Checkpoint::now(self.vm) });
        let kept = self
            .vm
            .root(Unfinished { open: std::mem::take(&mut self.open).into(), labels: self.labels });
        let result = work(self.vm, &mut self.input, checkpoint);
        self.open = kept.open.take();
        result
    }

    pub(super) fn labels(&mut self) -> Handle<Labels> {
        *self.labels.get_or_insert_with(|| self.vm.foreign(Labels::default()))
    }

    /// Places an error at the current token.
    pub(super) fn mistake(&self, error: Error) -> Error {
        error
            .with_slot("STREAM", self.input.stream)
            .at(self.input.site(self.token_start))
            .in_operator(self.vm.system_symbol("READ"))
    }

    /// The error for input that ends inside something, placed where that opens.
    pub(super) fn unfinished(&mut self, what: &'static str) -> Error {
        if what != "form" {
            return self.mistake(Fault::UnclosedToken { what }.raise());
        }
        self.token_start = self.open.first().map_or(self.token_start, |(_, start)| *start);
        match self.open.iter().filter(|(open, _)| matches!(open, Open::List { .. })).count() {
            0 => self.mistake(Fault::MissingForm.raise()),
            1 => self.mistake(Fault::UnclosedParenthesis.raise()),
            count => self.mistake(Fault::UnclosedParentheses { count }.raise()),
        }
    }

    /// Looks through the source text for the likely cause of an error in it.
    fn explain(&self, mut error: Error) -> Error {
        if let Exit::Fault(incident) = &mut *error.0
            && let Some((source, _)) =
                self.input.site(0).and_then(|site| self.vm.sources.find(site))
        {
            let root = SyntaxNode::root(&source);
            imbalance::explain(incident, &root, self.form_start, self.input.offset);
        }
        error
    }

    fn warn_about_quotes(&mut self) -> Result<()> {
        let site = self
            .input
            .site(self.token_start)
            .filter(|site| self.vm.sources.first_warning_in(*site));
        let Some(place) = site.and_then(|site| spans::place(self.vm, site)) else { return Ok(()) };
        let warning = format!(
            "WARNING: {place}: typographic quotes are read as ' and \"; \
             retype them, since other Lisps will not.\n"
        );
        streams::write(self.vm, streams::error_terminal(self.vm), &warning)
    }

    pub(super) fn straightened(&mut self, character: char) -> Result<char> {
        if !self.dialect.straightens_quotes || tokens::straightened(character) == character {
            return Ok(character);
        }
        self.warn_about_quotes().map(|()| tokens::straightened(character))
    }

    pub(super) fn begin(&mut self, open: Open) {
        self.open.push((open, self.token_start));
    }
}

/// What a reader holds while it waits for Lisp.
struct Unfinished {
    open: RefCell<Vec<(Open, usize)>>,
    labels: Option<Handle<Labels>>,
}

// SAFETY: every value is traced.
unsafe impl Trace for Unfinished {
    fn trace(&self, tracer: &mut Tracer) {
        self.labels.into_iter().for_each(|labels| tracer.keep(labels.value()));
        for (open, _) in self.open.borrow_mut().iter_mut() {
            match open {
                Open::List { items, dot, .. } => {
                    items.trace(tracer);
                    if let Dot::Tail(tail) = dot {
                        tracer.update(tail);
                    }
                }
                Open::Wrap(operator) => tracer.keep(*operator),
                Open::Sharp(Construct::Condition { package, .. }) => tracer.keep(package.value()),
                Open::Sharp(_) => {}
            }
        }
    }
}

impl Open {
    pub fn list(closer: char) -> Open {
        Open::List { items: ListBuilder::default(), dot: Dot::None, closer }
    }
}
