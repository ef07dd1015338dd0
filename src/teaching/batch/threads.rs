//! Jobs on several threads, with a progress bar.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

/// Applies `work` to each item on `threads` threads, and returns the results in order.
/// Meanwhile a terminal shows a progress bar with this label.
pub fn map<'a, T: Sync, R: Send>(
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
