//! Stops a top-level form whose macros never finish, so that the rest can still be checked.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::runtime::Vm;

/// How many times the watchdog looks in within the time limit of the whole check.
const ROUNDS: u32 = 5;

pub struct Watchdog {
    signals: Arc<Signals>,
    _alarm: Box<dyn Any>,
}

#[derive(Default)]
struct Signals {
    /// Whether a form has been begun since the last round.
    has_progressed: AtomicBool,
    has_stopped_form: AtomicBool,
}

impl Watchdog {
    pub fn start(vm: &Vm, time_limit: Duration) -> Watchdog {
        let signals = Arc::new(Signals::default());
        let (shared, stopper) = (Arc::clone(&signals), vm.host.stopper.clone());
        let rounds_done = Cell::new(0);
        let look_in = move || {
            rounds_done.update(|rounds| rounds + 1);
            let is_time_up = rounds_done.get() >= ROUNDS;
            if is_time_up || !shared.has_progressed.swap(false, SeqCst) {
                shared.has_stopped_form.store(!is_time_up, SeqCst);
                stopper.time_out();
            }
        };
        Watchdog {
            signals,
            _alarm: vm.host.clock.set_alarm(time_limit / ROUNDS, Box::new(look_in)),
        }
    }

    pub fn note_progress(&self) {
        self.signals.has_progressed.store(true, SeqCst);
    }

    /// Whether the time-out that has just come was for one form, and not for the whole check.
    pub fn has_stopped_form(&self) -> bool {
        self.signals.has_stopped_form.swap(false, SeqCst)
    }
}
