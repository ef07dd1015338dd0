//! What the commands that run many jobs share: threads, a progress bar and tables of results.

pub mod page;
pub mod sheet;
pub mod table;

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

/// The number of jobs to run at once: as asked, or one for each core.
pub fn job_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
}

/// Applies `work` to each item on `threads` threads, and returns the results in order.
/// Meanwhile a terminal shows a progress bar with this label.
fn map<'a, T: Sync, R: Send>(
    label: &'static str,
    items: &'a [T],
    threads: usize,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let style = ProgressStyle::with_template("{msg} [{bar:40}] {pos}/{len}, {elapsed}");
    let progress = ProgressBar::new(items.len() as u64)
        .with_style(style.expect("the template is valid").progress_chars("=> "))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear);
    let pool = ThreadPoolBuilder::new().num_threads(threads.min(items.len()).max(1)).build();
    let job = |(index, item)| {
        progress.tick();
        let result = work(item);
        progress.inc(1);
        (index, result)
    };
    // Unlike `par_iter`, a bridge starts the jobs in order, so a caller can put the longest first.

    let mut done: Vec<(usize, R)> = match pool {
        Ok(pool) => pool.install(|| items.iter().enumerate().par_bridge().map(job).collect()),
        Err(_) => items.iter().enumerate().map(job).collect(),
    };
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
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

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn as_many_jobs_as_asked_run_at_once_and_their_results_keep_their_order() {
        let (items, all_running) = (Vec::from_iter(0..48), Barrier::new(16));
        let work = |&item: &usize| {
            all_running.wait();
            item
        };
        assert_eq!(map("Testing", &items, 16, work), items);
    }
}
