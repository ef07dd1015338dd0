//! From Cranelift's IR to executable memory, which is given back when the code is dropped.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cranelift_codegen::Context;
use cranelift_codegen::ir::{AbiParam, Function, Signature, types};
use cranelift_codegen::isa::CallConv;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleError, default_libcall_names};

use super::routines::Entry;

const PAGE: usize =
    if cfg!(all(target_os = "macos", target_arch = "aarch64")) { 16384 } else { 4096 };
const CACHE_LINE: usize = 64;

pub struct MachineCode {
    module: ManuallyDrop<JITModule>,
    entry: Entry,
    pub bytes: usize,
}

impl MachineCode {
    pub fn entry(&self) -> Entry {
        self.entry
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        // SAFETY: a unit gives up its code only when no machine code is running.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

/// That of an `extern "C"` function from words to a word.
pub fn signature(convention: CallConv, words: usize) -> Signature {
    let word = AbiParam::new(types::I64);
    Signature { params: vec![word; words], returns: vec![word], call_conv: convention }
}

pub struct Assembler {
    context: Context,
    verifies: bool,
    /// Where in its page the next function starts. If all started alike, they would compete for
    /// the same few lines of the processor's cache.
    indent: usize,
}

impl Assembler {
    /// If it `verifies`, Cranelift checks each function before compiling it.
    pub fn new(verifies: bool) -> Assembler {
        Assembler { context: Context::new(), verifies, indent: 0 }
    }

    /// `None` if the system refuses executable memory.
    pub fn assemble(&mut self, translate: impl FnOnce(&mut Function)) -> Option<MachineCode> {
        // Cranelift's optimiser would cost more time than it saves.
        let flags = [
            ("opt_level", "none"),
            ("enable_verifier", if self.verifies { "true" } else { "false" }),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("unwind_info", "false"),
        ];
        let module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).ok()?);
        let mut code =
            MachineCode { module: ManuallyDrop::new(module), entry: Entry::default(), bytes: 0 };
        let (module, context) = (&mut *code.module, &mut self.context);
        context.clear();
        context.func.signature = signature(module.isa().default_call_conv(), 3);
        translate(&mut context.func);
        let mut declare = || module.declare_anonymous_function(&context.func.signature).ok();
        let (padding, function) = (declare()?, declare()?);
        module.define_function_bytes(padding, 1, &vec![0; self.indent + 1], &[]).ok()?;
        match module.define_function(function, context) {
            Err(ModuleError::Compilation(flaw)) => panic!("the IR is malformed: {flaw:?}"),
            outcome => outcome.ok()?,
        }
        // On ARM Linux, Cranelift panics if the system refuses it `membarrier`.
        catch_unwind(AssertUnwindSafe(|| module.finalize_definitions().ok())).ok()??;
        let size = context.compiled_code()?.code_buffer().len();
        code.bytes = (self.indent + size).next_multiple_of(PAGE);
        self.indent = (self.indent + size).next_multiple_of(CACHE_LINE) % PAGE;
        // SAFETY: the function has the signature of an entry.
        code.entry = unsafe {
            std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(function))
        };
        Some(code)
    }
}
