//! The few things that the VM needs from the layers above it.
//!
//! Lisp is circular: calling a function may need the compiler, and an error message needs the
//! printer. Every such upward call goes through this trait, which the session implements.

use super::Vm;
use super::function::Function;
use crate::data::error::diagnostic::Diagnostic;
use crate::data::error::{Incident, Result};
use crate::data::heap::{Handle, Value};
use crate::data::objects::package::Package;

pub trait Services {
    /// Gives code to a function that has none, or whose code is out of date.
    fn compile(&self, vm: &mut Vm, function: Handle<Function>) -> Result<()>;

    /// Defines whatever the library has under this name. It is asked once for each.
    fn load_library(&self, vm: &mut Vm, name: Value) -> Result<()>;

    /// The package with this name, which the library may have to define first.
    fn load_package(&self, vm: &mut Vm, name: &str) -> Result<Option<Handle<Package>>>;

    /// A stand-in for a symbol that one of the library's packages leaves out.
    fn missing_symbol(&self, vm: &Vm, package: Handle<Package>, name: &str) -> Option<Value>;

    /// Makes a condition and signals it. Returns if no handler takes it.
    fn offer_to_handlers(&self, vm: &mut Vm, incident: &Incident) -> Result<()>;

    /// Explains an incident, while the frames in which it happened are still there.
    fn diagnose(&self, vm: &mut Vm, incident: &Incident) -> Diagnostic;

    /// Tells the user of an error that a `load` is going to skip.
    fn report(&self, vm: &mut Vm, diagnostic: &Diagnostic) -> Result<()>;

    /// Lets the profiler see which calls are running.
    fn sample(&self, vm: &Vm);
}
