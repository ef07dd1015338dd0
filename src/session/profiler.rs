//! The profiler. Calls are counted by code that is compiled in; time is found by sampling.
//!
//! An alarm brings the VM to a safepoint each millisecond. The time since the last sample goes to
//! the innermost of the user's functions as its own, and to every running one as part of its total.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::counters::{self, Identity};
use crate::runtime::Vm;
use crate::text::{printer, spans, streams};

const PERIOD: Duration = Duration::from_millis(1);
/// Sampling a deep recursion takes long, so the program gets this many times as long in between.
const REST: u32 = 20;
const MOST_ROWS: usize = 30;

#[derive(Clone, Copy, Default)]
struct Times {
    in_itself: Duration,
    total: Duration,
}

#[derive(Default)]
struct Samples {
    is_due: Arc<AtomicBool>,
    start: Duration,
    last: Duration,
    not_before: Duration,
    times: FxHashMap<Identity, Times>,
}

/// It samples until it is finished.
pub struct Profiler(Box<dyn Any>);

impl Profiler {
    /// `None` if another is running.
    pub fn start(vm: &mut Vm) -> Option<Profiler> {
        if !counters::start(vm) {
            return None;
        }
        let (now, tripwire) = (streams::own_time(vm), vm.host.stopper.tripwire());
        let samples = Samples { start: now, last: now, ..Samples::default() };
        let is_due = Arc::clone(&samples.is_due);
        vm.plain_part::<RefCell<Samples>>().replace(samples);
        vm.is_sampled = true;
        let ring = move || {
            is_due.store(true, Relaxed);
            tripwire.trip();
        };
        Some(Profiler(vm.host.clock.set_alarm(PERIOD, Box::new(ring))))
    }

    /// The table of functions, with the most costly first.
    pub fn finish(self, vm: &mut Vm) -> String {
        drop(self.0);
        vm.is_sampled = false;
        let samples = vm.plain_part::<RefCell<Samples>>().take();
        let whole = streams::own_time(vm) - samples.start;
        let mut rows: Vec<(Times, usize, String)> = Vec::new();
        for (identity, name, calls) in counters::finish(vm) {
            let name =
                name.non_nil().map_or("LAMBDA".to_owned(), |name| printer::brief(vm, name, 40));
            let place = identity.0.and_then(|site| spans::place(vm, site));
            let place = place.map_or(String::new(), |place| {
                format!(" at {}:{}", place.source, place.point.line)
            });
            rows.push((
                samples.times.get(&identity).copied().unwrap_or_default(),
                calls,
                name + &place,
            ));
        }
        rows.sort_by(|a, b| (b.0.in_itself, b.1, &a.2).cmp(&(a.0.in_itself, a.1, &b.2)));
        table(&rows, whole)
    }
}

fn table(rows: &[(Times, usize, String)], whole: Duration) -> String {
    let mut text = format!("Profile of {:.3} s:\n", whole.as_secs_f64());
    if rows.is_empty() {
        return text + "None of your functions was called.\n";
    }
    let share = |time: Duration| {
        let percent = 100.0 * time.as_secs_f64() / whole.as_secs_f64().max(f64::MIN_POSITIVE);
        format!("{:7.3} s {percent:3.0}%", time.as_secs_f64())
    };
    text += &format!("{:>14}  {:>14}  {:>11}  Function\n", "Own time", "With callees", "Calls");
    for (times, calls, name) in rows.iter().take(MOST_ROWS) {
        text +=
            &format!("{}  {}  {calls:11}  {name}\n", share(times.in_itself), share(times.total));
    }
    match rows.len().saturating_sub(MOST_ROWS) {
        0 => text,
        more => text + &format!("... and {more} more, which took less time\n"),
    }
}

pub fn sample(vm: &Vm) {
    let samples = vm.plain_part::<RefCell<Samples>>();
    let samples = &mut *samples.borrow_mut();
    let now = streams::own_time(vm);
    if !samples.is_due.swap(false, Relaxed) || now < samples.not_before {
        return;
    }
    let (spent, mut seen) = (now - samples.last, FxHashSet::default());
    // A call comes to a safepoint as it starts, when all the time has been its caller's.
    let frames = vm.frames().skip_while(|frame| frame.is_starting());
    for identity in frames.filter_map(|frame| counters::identity(vm, frame.function()?)) {
        if seen.insert(identity) {
            let times = samples.times.entry(identity).or_default();
            times.in_itself += if seen.len() == 1 { spent } else { Duration::ZERO };
            times.total += spent;
        }
    }
    samples.last = streams::own_time(vm);
    samples.not_before = samples.last + REST * (samples.last - now);
}
