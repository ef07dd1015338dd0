//! Code as text, for `disassemble`.

use super::operand::Operand;
use super::{Code, Home, destination};
use crate::data::heap::Value;
use crate::data::objects::class::Class;
use crate::runtime::Vm;
use crate::runtime::function::Function;

impl Code {
    /// A line for each instruction and then for each variable. `show` prints a value.
    pub fn listing(&self, vm: &mut Vm, show: fn(&mut Vm, Value) -> String) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, mut op) in self.ops().iter().copied().enumerate() {
            let mut words = vec![format!("{index:4}  {}", op.name())];
            op.for_each_operand(|operand| words.extend(self.spell(operand, index, vm, show)));
            lines.push(words.join(" "));
        }
        for variable in &self.draft.variables {
            if vm.symbol(variable.name).package.get().is_nil() {
                continue;
            }
            let home = match variable.home {
                Home::Special => "special".to_owned(),
                Home::Register(register) | Home::Element(register) => format!("r{register}"),
                Home::Cell(register) => format!("in the cell r{register}"),
                Home::Capture(index) => format!("capture {index}"),
                Home::CapturedCell(index) => format!("in the cell of capture {index}"),
                Home::Literal(index) => format!("always {}", show(vm, self.literal(index))),
            };
            lines.push(format!("{} is {home}", show(vm, variable.name)));
        }
        lines
    }

    #[inline(never)]
    fn spell(
        &self,
        operand: Operand,
        index: usize,
        vm: &mut Vm,
        show: fn(&mut Vm, Value) -> String,
    ) -> Option<String> {
        use Operand as O;
        Some(match operand {
            O::In(register) | O::Out(register) | O::InOut(register) => format!("r{register}"),
            O::OutIfTaken(register) | O::OutUnlessTaken(register) => format!("r{register}"),
            O::InRun(first) | O::OutRun(first) | O::Base(first) | O::Unused(first) => {
                format!("r{first}..")
            }
            O::Count(number) | O::Capture(number) | O::Slot(number) => number.to_string(),
            O::Mistake(number) | O::Entries(number) => number.to_string(),
            O::Target(target) => format!("-> {}", destination(index, *target)?),
            O::Fixed(value) | O::Symbol(value) => show(vm, *value),
            O::Class(class) => show(vm, class.foreign::<Class>()?.name.get()),
            O::Function(function) => show(vm, function.foreign::<Function>()?.name.get()),
            O::Literal(index) | O::Global(index) => show(vm, self.literal(*index)),
            O::Link(link) => show(vm, vm.name_behind(vm.definitions.links.symbol(*link)?)),
            O::Builtin(run) => vm.definitions.name_of_builtin(*run)?.to_owned(),
            O::Test(check) => format!("{check:?}"),
            O::Flag(flag) => flag.to_string(),
            O::Character(character) => show(vm, (*character).into()),
            O::Place(_) => return None,
        })
    }
}
