//! What an interpreter is attached to: a console, files, a clock, and a way to be stopped.
//!
//! The layers from `data` to `session` reach the operating system only through this one, so the
//! same interpreter can run for a user or wholly in memory. Nothing here
//! knows of Lisp.

pub mod capacity;
mod clock;
mod console;
pub mod files;
mod interrupts;
pub mod journal;
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
pub mod platform;
pub mod work_clock;

use std::rc::Rc;

pub use clock::Clock;
pub use console::{Console, Names, Silence};
pub use files::{Files, SystemFiles, replace_file};
pub use interrupts::{Stop, Stopper, Tripwire};
pub use platform::SystemClock;

pub const IS_IN_BROWSER: bool = cfg!(target_family = "wasm");

pub struct Host {
    pub console: Box<dyn Console>,
    pub files: Rc<dyn Files>,
    pub clock: Box<dyn Clock>,
    pub stopper: Stopper,
}

impl Host {
    /// A host with the system's clock.
    pub fn new(console: impl Console + 'static, files: impl Files + 'static) -> Host {
        Host {
            console: Box::new(console),
            files: Rc::new(files),
            clock: Box::new(SystemClock::default()),
            stopper: Stopper::default(),
        }
    }
}
