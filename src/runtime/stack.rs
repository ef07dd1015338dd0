//! The VM's stack: every frame's registers, in one block that never moves.
//!
//! ```text
//! ... caller's registers | closure | caller's frame | return address | r0 r1 ...
//!                                                                     ^ frame
//! ```
//!
//! The two addresses are even, so the collector takes them for fixnums and can scan
//! the stack as plain values. A register may hold a dead value but never a stale
//! one: a collection updates every word up to the top and zeroes the words above.

use std::alloc::{self, Layout};

use super::Vm;
use super::code::{Op, Reg};
use super::function::Function;
use crate::data::heap::{Handle, Tracer, Value};
use crate::host::capacity::{ZEROES_ON_DEMAND, affordable_stack};

/// The words below each frame.
pub const LINK_WORDS: usize = 3;
/// A frame that stands for a call from Rust has the result and the site of that call.
pub const BOUNDARY_WORDS: usize = 2;
const MOST_WORDS: usize = 32 << 20;
/// Room for the handlers of a stack overflow.
const RESERVE_WORDS: usize = 256 << 10;
/// Room for frames that start just under a limit, before the limit is next checked.
const SLACK_WORDS: usize = 4 * Reg::MAX as usize;
/// The least by which the watermark is raised.
const STEP_WORDS: usize = 4096;

pub(super) struct Stack {
    base: *mut Value,
    words: usize,
    /// No frame starts above this without passing a safepoint, so all is zero well above it.
    watermark: *mut Value,
    /// The end of the words that have been zeroed for the first time.
    ready: *mut Value,
    largest_frame: usize,
    /// Whether an overflow is being handled in the reserve.
    pub overflowed: bool,
}

impl Stack {
    pub fn new(memory_limit: usize) -> Stack {
        let bytes = (memory_limit / 4).min(affordable_stack());
        let words = (bytes / size_of::<Value>()).clamp(RESERVE_WORDS, MOST_WORDS);
        let layout = Stack::layout(words);
        let allocate = if ZEROES_ON_DEMAND { alloc::alloc_zeroed } else { alloc::alloc };
        // SAFETY: the size is not zero.
        let base = unsafe { allocate(layout) }.cast::<Value>();
        if base.is_null() {
            alloc::handle_alloc_error(layout);
        }
        let mut stack = Stack {
            base,
            words,
            watermark: base.wrapping_add(STEP_WORDS),
            ready: base,
            largest_frame: BOUNDARY_WORDS,
            overflowed: false,
        };
        stack.make_ready();
        stack
    }

    /// Zeroes whatever the watermark has brought within reach, unless the system will.
    fn make_ready(&mut self) {
        let end = self.watermark.wrapping_add(SLACK_WORDS);
        if !ZEROES_ON_DEMAND && end > self.ready {
            // SAFETY: the block has this slack beyond any watermark, and none of it is in use.
            unsafe { self.ready.write_bytes(0, end.offset_from_unsigned(self.ready)) };
            self.ready = end;
        }
    }

    fn layout(words: usize) -> Layout {
        Layout::array::<Value>(words + RESERVE_WORDS + SLACK_WORDS).expect("the size is bounded")
    }

    /// Its zeroed link words mark it as the last.
    pub fn outermost_frame(&self) -> Frame {
        Frame { registers: self.base.wrapping_add(LINK_WORDS), pc: std::ptr::null() }
    }

    pub fn allow_frame(&mut self, size: usize) {
        self.largest_frame = self.largest_frame.max(size);
    }

    pub fn watermark(&self) -> usize {
        self.watermark as usize
    }

    pub fn bytes_below(&self, top: *mut Value) -> usize {
        top as usize - self.base as usize
    }

    /// Raises the watermark past `top`. False if that is beyond the limit.
    #[inline]
    pub fn reach(&mut self, top: *mut Value) -> bool {
        if top <= self.watermark {
            return true;
        }
        let limit =
            self.base.wrapping_add(self.words + if self.overflowed { RESERVE_WORDS } else { 0 });
        // Machine code exits each time, so a deep recursion must not come here often.
        let step = STEP_WORDS.max(self.bytes_below(top) / size_of::<Value>());
        self.watermark = top.wrapping_add(step).min(limit).max(self.watermark);
        self.make_ready();
        top <= limit
    }

    /// Gives the reserve back, once the frames that used it are gone.
    pub fn leave_reserve(&mut self, top: *mut Value) {
        let limit = self.base.wrapping_add(self.words);
        if self.overflowed && top < limit {
            self.clear_above(top);
            self.overflowed = false;
        }
    }

    pub fn clear_above(&mut self, top: *mut Value) {
        let end = self.watermark.max(top).wrapping_add(2 * (self.largest_frame + LINK_WORDS));
        // SAFETY: the slack keeps `end` inside the block, and nothing above `top` is in use.
        unsafe { top.write_bytes(0, end.offset_from_unsigned(top)) };
        self.watermark = top.wrapping_add(STEP_WORDS).min(self.watermark);
    }

    pub fn trace(&self, top: *mut Value, tracer: &mut Tracer) {
        let mut word = self.base;
        // SAFETY: every word below `top` is a valid value. One that does not move is not
        // written, because a builtin further up may have it in its slice of arguments.
        unsafe {
            while word < top {
                let mut value = *word;
                tracer.update(&mut value);
                if value != *word {
                    *word = value;
                }
                word = word.add(1);
            }
        }
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: allocated in `new` with the same layout.
        unsafe { alloc::dealloc(self.base.cast(), Stack::layout(self.words)) }
    }
}

/// A call, which is valid only while it is running.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Frame {
    pub(super) registers: *mut Value,
    /// The next instruction to run.
    pub(super) pc: *const Op,
}

impl Frame {
    /// Fills in the link words below `registers`.
    ///
    /// # Safety
    /// `registers` is in the stack, above everything that `caller` still needs.
    #[inline(always)]
    pub(super) unsafe fn link(registers: *mut Value, closure: Value, caller: Frame) {
        unsafe {
            registers.sub(3).write(closure);
            // Whole words, since an address may be narrower than a value.
            registers.sub(2).cast::<u64>().write(caller.registers as u64);
            registers.sub(1).cast::<u64>().write(caller.pc as u64);
        }
    }

    /// Has null registers for the outermost frame.
    #[inline(always)]
    pub fn caller(self) -> Frame {
        // SAFETY: every frame has its link words.
        unsafe {
            Frame { registers: *self.registers.sub(2).cast(), pc: *self.registers.sub(1).cast() }
        }
    }

    pub fn outer(self) -> Option<Frame> {
        Some(self.caller()).filter(|caller| !caller.registers.is_null())
    }

    /// This frame, and all those that are waiting for it.
    pub fn outwards(self) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(self), |frame| frame.outer())
    }

    #[inline(always)]
    pub(super) fn closure(self) -> Value {
        // SAFETY: every frame has its link words.
        unsafe { *self.registers.sub(3) }
    }

    /// `None` for a frame that stands for a call from Rust.
    pub fn function(self) -> Option<Handle<Function>> {
        Function::of(self.closure())
    }

    #[inline]
    pub(super) fn top(self) -> *mut Value {
        self.registers.wrapping_add(
            self.function().map_or(BOUNDARY_WORDS, |function| function.frame_size.get()),
        )
    }
}

impl Vm {
    /// The first word that no running call uses.
    #[inline]
    pub(super) fn top(&self) -> *mut Value {
        self.frame.top().max(self.arguments_end)
    }
}
