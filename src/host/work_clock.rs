//! A clock that runs only while this process computes or its program sleeps, so that a time limit
//! means the same on a busy machine as on an idle one.

use std::any::Any;
use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use std::time::Duration;

use chrono::{DateTime, NaiveDateTime, Utc};

use super::platform::processor_time;
use super::{Clock, SystemClock};

const GLANCE_INTERVAL: Duration = Duration::from_millis(5);

pub struct WorkClock {
    start: DateTime<Utc>,
    dial: Shared,
    seeds_given: Cell<u64>,
    _glances: Box<dyn Any>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Dial>>);

#[derive(Default)]
struct Dial {
    slept: Duration,
    alarm: Option<Alarm>,
}

struct Alarm {
    due: Duration,
    period: Duration,
    ring: Box<dyn Fn() + Send>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Dial> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Dial {
    fn reading(&self) -> Duration {
        processor_time() + self.slept
    }

    fn ring_if_due(&mut self) {
        let now = self.reading();
        if let Some(alarm) = self.alarm.as_mut().filter(|alarm| alarm.due <= now) {
            alarm.due = now + alarm.period;
            (alarm.ring)();
        }
    }
}

impl WorkClock {
    pub fn start() -> WorkClock {
        let (system, dial) = (SystemClock::default(), Shared::default());
        let watched = dial.clone();
        let glance = Box::new(move || watched.lock().ring_if_due());
        let _glances = system.set_alarm(GLANCE_INTERVAL, glance);
        WorkClock { start: system.now(), dial, seeds_given: Cell::new(0), _glances }
    }
}

/// Its time zone is Greenwich's, wherever the machine is.
impl Clock for WorkClock {
    fn now(&self) -> DateTime<Utc> {
        self.start + self.elapsed()
    }

    fn elapsed(&self) -> Duration {
        self.dial.lock().reading()
    }

    fn offset_at(&self, _: DateTime<Utc>) -> i64 {
        0
    }

    fn offset_when_showing(&self, _: NaiveDateTime) -> Option<i64> {
        Some(0)
    }

    /// The time counts, but nobody waits for it.
    fn sleep(&self, length: Duration) {
        let mut dial = self.dial.lock();
        dial.slept += length;
        dial.ring_if_due();
    }

    fn set_alarm(&self, period: Duration, ring: Box<dyn Fn() + Send>) -> Box<dyn Any> {
        let mut dial = self.dial.lock();
        dial.alarm = Some(Alarm { due: dial.reading() + period, period, ring });
        Box::new(Cancellation(self.dial.clone()))
    }

    /// The same series in every run.
    fn fresh_seed(&self) -> u64 {
        self.seeds_given.update(|count| count + 1);
        self.seeds_given.get()
    }
}

struct Cancellation(Shared);

impl Drop for Cancellation {
    fn drop(&mut self) {
        self.0.lock().alarm = None;
    }
}
