//! How much memory and processor stack the system will give.
//!
//! Rust aborts when an allocation fails, so the interpreter asks ahead of its needs.

use std::cell::Cell;
use std::mem::MaybeUninit;

use super::IS_IN_BROWSER;

/// The highest memory limit. A browser has 4 GiB of addresses, and the collector copies.
pub const MOST_MEMORY: usize = if IS_IN_BROWSER { 512 << 20 } else { isize::MAX as usize };
/// Whether zeroed memory costs nothing until it is touched.
pub const ZEROES_ON_DEMAND: bool = !IS_IN_BROWSER;
const LARGEST_STACK: usize = 256 << 20;
/// What is assumed of a thread that [`on_large_stack`] did not start.
const SMALL_STACK: usize = 768 << 10;
/// What a thread's own bookkeeping may take from its stack.
const STACK_MARGIN: usize = 1 << 20;

thread_local! {
    /// The lowest address that this thread's stack may reach, and its size.
    static STACK: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

/// Whether the system would give this much more memory now. None of it is touched.
pub fn can_allocate(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_given = trial.try_reserve_exact(bytes).is_ok();
    // The optimiser may otherwise assume that an unused allocation succeeds.
    std::hint::black_box(trial);
    is_given
}

/// `wanted`, or less if taking that would leave the system too little for the heap.
fn affordable(wanted: usize) -> usize {
    const SHARE: usize = 8;
    const LEAST: usize = 4 << 20;
    let mut bytes = wanted;
    while bytes > LEAST && !can_allocate(bytes.saturating_mul(SHARE)) {
        bytes /= 2;
    }
    bytes
}

#[inline(always)]
pub fn stack_address() -> usize {
    // In a browser, each level of a recursion must show here, to have the engine's stack probed.
    let marker = MaybeUninit::<[u8; if IS_IN_BROWSER { 256 } else { 1 }]>::uninit();
    std::ptr::from_ref(&marker) as usize
}

/// The lowest address that this thread's stack may reach.
pub fn stack_end() -> usize {
    // The linker puts a browser's stack first, so that it cannot overflow into data.
    let assumed = || if IS_IN_BROWSER { 0 } else { stack_address().saturating_sub(SMALL_STACK) };
    STACK.get().map_or_else(assumed, |(end, _)| end)
}

/// What the system has been found to afford for one stack.
pub fn affordable_stack() -> usize {
    STACK.get().map_or_else(|| affordable(LARGEST_STACK), |(_, size)| size)
}

/// Has every thread allocate from the first one's memory. Otherwise glibc gives the interpreter's
/// thread an arena that grows by a system call for each page, which is a tenth of start-up.
pub fn keep_to_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only changes a setting, which may be done at any time.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Runs `work` on a thread with enough stack to print or compare deeply nested lists.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let size = affordable(LARGEST_STACK);
    let work = || {
        STACK.set(Some((stack_address() - size + STACK_MARGIN, size)));
        work()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(size).spawn_scoped(scope, work);
        thread
            .expect("the system can start a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
