//! What the commands that run many jobs share: threads, a progress bar and tables of results.

pub mod page;
pub mod sheet;
pub mod table;
#[cfg(not(target_family = "wasm"))]
mod threads;

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

#[cfg(not(target_family = "wasm"))]
use threads::map;

/// The number of jobs to run at once: as asked, or one for each core.
pub fn job_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// A browser's worker has one thread.
#[cfg(target_family = "wasm")]
fn map<'a, T, R>(_: &str, items: &'a [T], _: usize, work: impl Fn(&'a T) -> R) -> Vec<R> {
    items.iter().map(work).collect()
}

/// Like [`map`], but after the first error no more work is started.
pub fn try_map<'a, T: Sync, R: Send, E: Send>(
    label: &'static str,
    items: &'a [T],
    threads: usize,
    work: impl Fn(&'a T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let has_failed = AtomicBool::new(false);
    let job = |item| {
        (!has_failed.load(SeqCst))
            .then(|| work(item).inspect_err(|_| has_failed.store(true, SeqCst)))
    };
    map(label, items, threads, job).into_iter().flatten().collect()
}

/// `1 game`, `2 games`.
pub fn count_of(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
