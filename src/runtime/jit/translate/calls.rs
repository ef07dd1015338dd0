//! Calls, returns and multiple values.
//!
//! A global function is assumed to stay as it is, and the code is thrown away if it is redefined.

use std::mem::offset_of;
use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};

use super::super::machine::signature;
use super::{Known, KnownType, Reason, Seen, Translator, Word, routines};
use crate::data::heap::Value;
use crate::data::heap::layout::{self, tag, word};
use crate::runtime::code::{Code, Op, Reg};
use crate::runtime::function::{Function, Role};
use crate::runtime::{LINK_WORDS, Vm};

/// One call's registers.
pub struct Call {
    pub dst: Reg,
    pub base: Reg,
    /// Where the arguments are now.
    pub arguments: Vec<Reg>,
}

enum Parameter {
    Given(Reg),
    Missing,
    Rest(Vec<Reg>),
}

impl Call {
    /// The call that an instruction makes, and the link if it is of a global function.
    pub fn of(op: Op) -> Option<(Call, Option<u32>)> {
        let (dst, base, arguments, link) = match op {
            Op::Call { dst, base, count, link } => {
                (dst, base, (base..base + count).collect(), Some(link))
            }
            Op::Call1 { dst, base, a, link } => (dst, base, vec![a], Some(link)),
            Op::Call2 { dst, base, a, b, link } => (dst, base, vec![a, b], Some(link)),
            Op::Call3 { dst, base, a, b, c, link } => (dst, base, vec![a, b, c], Some(link)),
            Op::Funcall { dst, base, count, .. } | Op::Apply { dst, base, count, .. } => {
                (dst, base, (base..base + count).collect(), None)
            }
            _ => return None,
        };
        Some((Call { dst, base, arguments }, link))
    }
}

impl Translator<'_> {
    /// False if the instruction is not one of these.
    pub(super) fn on_calls(&mut self, op: Op) -> bool {
        match (op, Call::of(op)) {
            (_, Some((call, Some(link)))) => self.call_link(&call, link),
            (Op::Funcall { function, .. }, Some((call, _))) => self.funcall(&call, function),
            (Op::Apply { function, .. }, Some((call, _))) => {
                let function = self.read(function);
                let value = self.call_through(routines::apply as _, function, &call);
                self.finish(&call, value);
            }
            (Op::FunctionOf { dst, link }, _) if self.trusts_links => {
                match self.assume_function(link) {
                    Some(function) => self.write(dst, function, KnownType::Any),
                    None => self.exit_as_never_run(),
                }
            }
            (Op::Builtin { dst, first, count, run }, _) => {
                self.builtin(dst, run as _, first, count)
            }
            (Op::Builtin1 { dst, a, run }, _) => self.builtin(dst, run as _, a, 1),
            (Op::Builtin2 { dst, a, b, run }, _) => {
                let words = [self.address(run as *const ()), self.read(a), self.read(b)];
                let value = self.call_in_frame(routines::builtin_of_two as _, words);
                self.write(dst, value, KnownType::Any);
            }
            (Op::Return { a } | Op::ReturnValues { a }, _) => {
                let value = self.read(a);
                self.give_back(value, matches!(op, Op::Return { .. }));
            }
            (Op::ReturnConst { value }, _) => {
                let value = self.constant(value);
                self.give_back(value, true);
            }
            (Op::OneValue, _) => self.one_value(),
            (Op::SetValues { dst, first, count }, _) => {
                let words = [self.address_of(first), self.integer(count.into())];
                let value = self.call_routine(routines::set_values as _, &words);
                self.body.forget_words();
                self.write(dst, value, KnownType::Any);
            }
            (Op::TakeValues { first, count }, _) => {
                let words = [self.address_of(first), self.integer(count.into())];
                self.call_routine(routines::take_values as _, &words);
                self.body.forget_words();
                op.for_each_written(|register| self.body.known[register] = Known::default());
            }
            _ => return false,
        }
        true
    }

    pub(super) fn one_value(&mut self) {
        let one = self.integer(1);
        self.store(one, self.machine, offset_of!(Vm, returned.count) as i32);
    }

    fn give_back(&mut self, value: Word, is_only_value: bool) {
        match self.body.return_to {
            Some(block) => drop(self.ir.ins().jump(block, &[value.into()])),
            None => {
                if is_only_value {
                    self.one_value();
                }
                self.ir.ins().return_(&[value]);
            }
        }
        self.is_open = false;
    }

    pub(super) fn address_of(&mut self, register: Reg) -> Word {
        self.plus(self.registers, Self::offset_of(register).into())
    }

    /// Calls machine code with the VM and some more words.
    fn call_address(&mut self, address: Word, words: &[Word]) -> Word {
        let words = [&[self.machine], words].concat();
        let signature = signature(self.ir.func.signature.call_conv, words.len());
        let signature = self.ir.func.import_signature(signature);
        let call = self.ir.ins().call_indirect(signature, address, &words);
        self.ir.func.dfg.first_result(call)
    }

    pub(super) fn call_routine(&mut self, routine: *const (), words: &[Word]) -> Word {
        let address = self.address(routine);
        self.call_address(address, words)
    }

    /// Calls a routine that needs the frame, because it may call Lisp or fail.
    fn call_in_frame(&mut self, routine: *const (), [callee, first, second]: [Word; 3]) -> Word {
        assert!(!self.body.is_inlined(), "an inlined call has no frame");
        let next = self.address(self.pc().wrapping_add(1));
        let value = self.call_routine(routine, &[self.registers, next, callee, first, second]);
        self.body.forget_words();
        self.exit_if_callee_did(value);
        value
    }

    fn builtin(&mut self, dst: Reg, run: *const (), first: Reg, count: u16) {
        let words = [self.address(run), self.address_of(first), self.integer(count.into())];
        let value = self.call_in_frame(routines::builtin as _, words);
        self.write(dst, value, KnownType::Any);
    }

    fn call_through(&mut self, routine: *const (), callee: Word, call: &Call) -> Word {
        self.place_arguments(call);
        let words = [callee, self.address_of(call.base), self.integer(call.arguments.len() as i64)];
        self.call_in_frame(routine, words)
    }

    pub(super) fn place_arguments(&mut self, call: &Call) {
        let moved = (call.base..).zip(&call.arguments).filter(|(to, from)| to != *from);
        let words: Vec<_> = moved.map(|(to, from)| (to, self.read(*from))).collect();
        words.into_iter().for_each(|(to, word)| self.write(to, word, KnownType::Any));
    }

    /// The callee has had the registers from its link words on.
    pub(super) fn finish(&mut self, call: &Call, value: Word) {
        self.body.known[usize::from(call.base) - LINK_WORDS..].fill(Known::default());
        self.write(call.dst, value, KnownType::Any);
    }

    /// Exits, since the instruction has never been run and so nothing is known of its function.
    fn exit_as_never_run(&mut self) {
        let block = if self.body.is_inlined() {
            self.guard_failure_block()
        } else {
            let block = self.cold_block();
            self.exits.push((block, Reason::NeverRun.at(self.pc())));
            block
        };
        self.end_with_jump(block);
    }

    pub(super) fn linked(&self, link: u32) -> Option<Value> {
        self.vm.definitions.links.get(link).closure.bound()
    }

    /// Assumes that a link keeps its function, and loads that. `None` if it has none yet.
    fn assume_function(&mut self, link: u32) -> Option<Word> {
        let cell = self.constant_cell(self.linked(link)?);
        self.assumptions.functions.push(self.vm.linked_symbol(link));
        Some(self.load(cell, 0))
    }

    /// The code of a link's function, if that is all there is to calling it.
    pub(super) fn direct_code(&self, link: u32) -> Option<Rc<Code>> {
        let function = Function::of(self.linked(link)?).filter(|_| self.trusts_links)?;
        let is_plain = matches!(function.role(), Role::Plain | Role::Constructor(_));
        (is_plain && !function.entry.get().is_null()).then(|| function.current_code())?
    }

    /// What each of the callee's first registers starts with. `None` if only the VM can tell.
    fn parameters(&self, call: &Call, code: &Code) -> Option<Vec<Parameter>> {
        let (signature, given) = (code.signature(), &call.arguments);
        signature.arity().check(given.len()).ok()?;
        let positional = signature.required + signature.optional;
        let others = given.get(positional..).unwrap_or_default();
        let or_missing = |argument: Option<&Reg>| {
            argument.map_or(Parameter::Missing, |argument| Parameter::Given(*argument))
        };
        let mut parameters: Vec<_> =
            (0..positional).map(|index| or_missing(given.get(index))).collect();
        parameters.extend(signature.has_rest.then(|| Parameter::Rest(others.to_vec())));
        if let Some(keywords) = &signature.keywords {
            let is = |pair: &[Reg], keyword: &Value| {
                self.type_of(pair[0]) == KnownType::Constant(*keyword)
            };
            let is_known =
                |pair: &[Reg]| pair.len() == 2 && keywords.iter().any(|keyword| is(pair, keyword));
            if !others.chunks(2).all(is_known) {
                return None;
            }
            let value = |keyword| {
                or_missing(others.chunks(2).find(|pair| is(pair, keyword)).map(|pair| &pair[1]))
            };
            parameters.extend(keywords.iter().map(value));
        }
        Some(parameters)
    }

    fn call_link(&mut self, call: &Call, link: u32) {
        if self.linked(link).is_none() && self.trusts_links && !self.seen().has(Seen::OTHER) {
            self.exit_as_never_run();
        } else if !self.call_assumed(call, link) {
            let link = self.integer(link.into());
            let value = self.call_through(routines::call_link as _, link, call);
            self.finish(call, value);
        }
    }

    /// False if the link's function has no shorter way in than the VM's own.
    fn call_assumed(&mut self, call: &Call, link: u32) -> bool {
        let function = self.linked(link).and_then(Function::of).filter(|_| self.trusts_links);
        let direct =
            self.direct_code(link).and_then(|code| Some((self.parameters(call, &code)?, code)));
        match (direct, function.map(|function| function.role())) {
            (Some((parameters, code)), _) => self.call_directly(call, link, &code, parameters),
            (_, Some(Role::Dispatcher(generic))) if !call.arguments.is_empty() => {
                self.assume_function(link);
                self.call_generic(call, generic);
            }
            _ => return false,
        }
        true
    }

    fn call_directly(
        &mut self,
        call: &Call,
        link: u32,
        code: &Rc<Code>,
        parameters: Vec<Parameter>,
    ) {
        let closure = self.assume_function(link).expect("it has code");
        let parameters: Vec<Known> =
            parameters.into_iter().map(|parameter| self.prepare_parameter(parameter)).collect();
        if self.should_inline(code) {
            return self.inline(call, code, &parameters);
        }
        let function = self.linked(link).and_then(Function::of).expect("it has code");
        let function = self.constant(function.value());
        // The callee reads its arguments from the frame, so one that is only in a machine register
        // goes there first.
        for (register, parameter) in (call.base..).zip(parameters) {
            let in_frame = self.body.known.get(usize::from(register)).and_then(|known| known.word);
            if let Some(word) = parameter.word
                && in_frame != Some(word)
            {
                self.store(word, self.registers, Self::offset_of(register));
            }
        }
        let value = self.enter(call, closure, function);
        self.finish(call, value);
    }

    fn prepare_parameter(&mut self, parameter: Parameter) -> Known {
        let (word, known_type) = match parameter {
            Parameter::Given(register) => (self.read(register), self.type_of(register)),
            Parameter::Missing => {
                (self.constant(Value::UNBOUND), KnownType::Constant(Value::UNBOUND))
            }
            Parameter::Rest(items) if items.is_empty() => {
                (self.constant(Value::NIL), KnownType::Constant(Value::NIL))
            }
            Parameter::Rest(items) => (self.list(&items), KnownType::Cons),
        };
        Known { word: Some(word), known_type }
    }

    /// Makes the callee's frame, and calls its machine code or the routine that stands in for that.
    fn enter(&mut self, call: &Call, closure: Word, function: Word) -> Word {
        let next = self.address(self.pc().wrapping_add(1));
        for (index, link_word) in [closure, self.registers, next].into_iter().enumerate() {
            self.store(
                link_word,
                self.registers,
                Self::offset_of(call.base) - word(0, LINK_WORDS - index),
            );
        }
        let entry = self.load(
            function,
            layout::foreign::<Function>() + offset_of!(Function, machine_entry) as i32,
        );
        let words = [self.address_of(call.base), self.integer(0)];
        let value = self.call_address(entry, &words);
        self.body.forget_words();
        self.exit_if_callee_did(value);
        value
    }

    fn funcall(&mut self, call: &Call, register: Reg) {
        let callee = self.read(register);
        let likely = self.likely_link(register).filter(|_| !self.seen().has(Seen::OTHER));
        if let Some(link) = likely.filter(|link| self.trusts_links && self.linked(*link).is_some())
        {
            let expected = self.assume_function(link).expect("it is linked");
            let is_expected = self.ir.ins().icmp(IntCC::Equal, callee, expected);
            self.guard(is_expected);
            if self.call_assumed(call, link) {
                return;
            }
        }
        let (done, result) = self.junction();
        self.call_value(call, callee, done);
        self.finish(call, result);
    }

    /// Calls whatever `callee` designates, and goes on at `done` with its value. The arguments are
    /// in place.
    pub(super) fn call_value(&mut self, call: &Call, callee: Word, done: Block) {
        let (indirect, count) = (self.block(), call.arguments.len());
        let is_other = self.other_than(callee, tag::CLOSURE);
        self.divert(is_other, true, indirect, &[]);
        let function = self.load(callee, word(tag::CLOSURE, 1));
        let offset = layout::foreign::<Function>() + offset_of!(Function, direct_arity) as i32;
        let arity = self.ir.ins().uload32(MemFlagsData::trusted(), function, offset);
        let is_direct = self.compare(IntCC::Equal, arity, count as i64);
        self.divert(is_direct, false, indirect, &[]);
        let value = self.enter(call, callee, function);
        self.ir.ins().jump(done, &[value.into()]);
        self.open(indirect);
        let value = self.call_through(routines::funcall as _, callee, call);
        self.ir.ins().jump(done, &[value.into()]);
        self.open(done);
    }

    /// The link that a register was last loaded from, as for `(mapcar #'f list)`.
    fn likely_link(&self, register: Reg) -> Option<u32> {
        let writes_it = |op: &&Op| {
            let mut is_written = false;
            op.for_each_written(|written| is_written |= written == usize::from(register));
            is_written
        };
        match self.body.code.ops()[..self.body.index].iter().rfind(writes_it)? {
            Op::FunctionOf { link, .. } => Some(*link),
            _ => None,
        }
    }
}
