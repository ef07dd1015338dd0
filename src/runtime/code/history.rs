//! What the instructions say about how a frame came to hold its values, for reports.

use super::{Code, Home, Reg};

impl Code {
    /// Whether a loop's variable has been given an element on every way to an instruction.
    pub fn has_element(&self, register: Reg, index: usize) -> bool {
        let is_outside = |at: &usize| {
            self.variables_at(*at).all(|variable| variable.home != Home::Element(register))
        };
        let mut may_be_unset: Vec<bool> = (0..self.ops().len()).map(|at| is_outside(&at)).collect();
        may_be_unset[0] = true;
        let mut pending: Vec<usize> =
            (0..self.ops().len()).filter(|at| may_be_unset[*at]).collect();
        while let Some(at) = pending.pop() {
            for (next, writes) in self.ways_on(at) {
                let is_set = !is_outside(&at) && writes.contains(&register.into());
                if !is_set && !std::mem::replace(&mut may_be_unset[next], true) {
                    pending.push(next);
                }
            }
        }
        !may_be_unset[index]
    }
}
