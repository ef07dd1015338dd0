//! What the commands that run many jobs share: threads, a progress bar and tables of results.

pub mod table;

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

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
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            progress.tick();
            done.push((index, work(item)));
            progress.inc(1);
        }
    };
    let mut done: Vec<(usize, R)> = thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads.min(items.len())).map(|_| scope.spawn(take_turns)).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined
            .flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// `1 game`, `2 games`.
pub fn count_of(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
