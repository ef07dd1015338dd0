//! Who owns machine code, and everything that it reads.
//!
//! A builtin can call back into Lisp, and there a function may be translated again, redefined or
//! collected while its old machine code is still waiting on the processor's stack. Two rules make
//! that safe, and neither depends on anybody remembering to call something:
//!
//! - A [`Unit`] owns its machine code together with every value that the code refers to.
//! - Dropping a unit, for any reason, frees nothing while any machine code is waiting. The contents
//!   pass to the [`Retirement`], which frees them once the outermost activation has come back.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::feedback::Seen;
use super::machine::MachineCode;
use crate::data::heap::{Trace, Tracer, Value};

/// What one translation took for granted.
#[derive(Default)]
pub(super) struct Assumptions {
    /// The indices of the instructions at which the dispatch loop can come in.
    pub entry_points: Vec<usize>,
    /// The names of the global functions that it calls without looking them up.
    pub functions: Vec<Value>,
    /// The type feedback of each instruction, as it was then.
    pub feedback: Vec<Seen>,
    pub constants: Constants,
}

/// The values that machine code refers to. The collector keeps them alive and up to date.
#[derive(Default)]
pub(super) struct Constants(
    #[expect(clippy::vec_box, reason = "machine code has the address of each cell")]
    Vec<Box<Cell<Value>>>,
);

impl Constants {
    /// Returns an address from which the value can be loaded for as long as the unit lives.
    pub fn add(&mut self, value: Value) -> *const Cell<Value> {
        &raw const **self.0.push_mut(Box::new(Cell::new(value)))
    }
}

struct Contents {
    machine_code: MachineCode,
    assumptions: Assumptions,
}

/// One translation of some bytecode.
pub(super) struct Unit {
    /// `None` only while the unit is being dropped.
    contents: Option<Contents>,
    /// Whether a guard has failed at each instruction.
    pub failed_guards: Vec<Cell<bool>>,
    retirement: Rc<Retirement>,
}

impl Unit {
    pub fn new(
        machine_code: MachineCode,
        assumptions: Assumptions,
        retirement: &Rc<Retirement>,
    ) -> Unit {
        Unit {
            failed_guards: vec![Cell::new(false); assumptions.feedback.len()],
            contents: Some(Contents { machine_code, assumptions }),
            retirement: Rc::clone(retirement),
        }
    }

    fn contents(&self) -> &Contents {
        self.contents.as_ref().expect("only dropping takes them")
    }

    pub fn machine_code(&self) -> &MachineCode {
        &self.contents().machine_code
    }

    pub fn assumptions(&self) -> &Assumptions {
        &self.contents().assumptions
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.assumptions().constants.0.iter().for_each(|cell| cell.trace(tracer));
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        let retirement = &self.retirement;
        retirement.count.update(|count| count + 1);
        if retirement.activations.get() > 0 {
            retirement.retired.borrow_mut().extend(self.contents.take());
        }
    }
}

/// Keeps dropped units until no machine code can return into them.
#[derive(Default)]
pub(super) struct Retirement {
    activations: Cell<usize>,
    retired: RefCell<Vec<Contents>>,
    count: Cell<u64>,
}

impl Retirement {
    /// Does `run`, which enters machine code, and frees no unit in the meantime.
    pub fn while_running<T>(&self, run: impl FnOnce() -> T) -> T {
        self.activations.update(|count| count + 1);
        let result = run();
        self.activations.update(|count| count - 1);
        if self.activations.get() == 0 {
            self.retired.borrow_mut().clear();
        }
        result
    }

    /// How many units have ever been dropped. Waiting code that sees this change may be out of
    /// date, so it exits before it runs another instruction.
    #[inline(always)]
    pub fn count(&self) -> u64 {
        self.count.get()
    }
}
