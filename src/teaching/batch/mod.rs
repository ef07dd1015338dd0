//! What the commands that run many jobs share: threads, a progress bar and tables of results.

pub mod table;

use std::num::NonZeroUsize;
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
pub fn map<T: Sync, R: Send>(
    label: &'static str,
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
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
    let jobs = items.iter().enumerate().par_bridge().map(job);
    let mut done: Vec<(usize, R)> =
        pool.expect("the system can start a thread").install(|| jobs.collect());
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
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
