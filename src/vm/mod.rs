//! The virtual machine. (Its interface only: the engine follows.)
#![allow(unused_variables)]

mod names;

use std::ops::Deref;

use crate::builtins::declare::Builtin;
use crate::error::{Error, Result};
use crate::heap::{Heap, Value};
use crate::host::{Console, Options};
use crate::objects::package::Packages;
use crate::source::Sources;

pub struct Vm {
    pub heap: Heap,
    pub packages: Packages,
    pub sources: Sources,
    pub options: Options,
    pub console: Box<dyn Console>,
    pub terminal: crate::streams::Terminal,
    pub formats: crate::format::Cache,
}

impl Deref for Vm {
    type Target = Heap;

    fn deref(&self) -> &Heap {
        &self.heap
    }
}

impl Vm {
    /// Calls a function designator and returns its first value.
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        Err(Error::unsupported("call"))
    }
    /// Calls the library's function of this name.
    pub fn call_library(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        Err(Error::unsupported("call"))
    }
    /// Runs `work` with special variables bound.
    pub fn with_bindings<T>(
        &mut self,
        bindings: &[(Value, Value)],
        work: impl FnOnce(&mut Vm) -> Result<T>,
    ) -> Result<T> {
        work(self)
    }
    /// The function that a function or a symbol designates.
    pub fn designated_function(&mut self, designator: Value) -> Result<Value> {
        Ok(designator)
    }
    /// Loads whatever the Lisp library defines under this symbol. Cheap when repeated.
    pub fn autoload(&mut self, symbol: Value) -> Result<()> {
        Ok(())
    }
    /// The symbol that names a builtin function.
    pub fn builtin_name(&self, function: Value) -> Option<Value> {
        None
    }
    /// A symbol or `(setf name)`, and NIL for an anonymous function.
    pub fn function_name(&self, function: Value) -> Value {
        Value::NIL
    }
    /// `(lambda-list . body)`, for a function that the user wrote.
    pub fn function_source(&self, function: Value) -> Option<Value> {
        None
    }
    /// Makes these the values being returned, and gives the first.
    pub fn set_values(&mut self, values: &[Value]) -> Value {
        Value::NIL
    }
    /// Fails if Rust's stack is nearly used up. Call it in whatever recurses.
    pub fn check_depth(&self) -> Result<()> {
        Ok(())
    }
    /// Fails on Ctrl-C, at the time limit, or far past the memory limit. Call it in long loops.
    pub fn poll(&self) -> Result<()> {
        Ok(())
    }
    /// Fails if `count` things of `size` bytes would not fit in the memory limit.
    pub fn reserve(&self, count: usize, size: usize) -> Result<()> {
        Ok(())
    }
    pub fn make_dispatcher(
        &self,
        name: Value,
        generic: crate::heap::Handle<crate::objects::generic::Generic>,
    ) -> Value {
        Value::NIL
    }
    pub fn generic_of(
        &self,
        function: Value,
    ) -> Option<crate::heap::Handle<crate::objects::generic::Generic>> {
        None
    }
    pub fn define_builtins(&mut self, builtins: &'static [Builtin]) {}
}
