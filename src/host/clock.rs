//! Telling the time, waiting, and keeping a time limit.

use std::any::Any;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use chrono::{DateTime, Local, NaiveDateTime, TimeZone, Utc};

pub trait Clock {
    fn now(&self) -> DateTime<Utc>;

    /// The time since the clock was made. It never goes back.
    fn elapsed(&self) -> Duration;

    /// The seconds that local time is ahead of Greenwich at an instant.
    fn offset_at(&self, instant: DateTime<Utc>) -> i64;

    /// The same, when local clocks first show `time`. `None` if summer time skips it.
    fn offset_when_showing(&self, time: NaiveDateTime) -> Option<i64>;

    fn sleep(&self, length: Duration);

    /// Calls `ring` after each `period`, whatever the caller is doing, until the result is dropped.
    fn set_alarm(&self, period: Duration, ring: Box<dyn Fn() + Send>) -> Box<dyn Any>;

    /// A number to start some random numbers from, which is new each time.
    fn fresh_seed(&self) -> u64;
}

pub struct SystemClock(Instant);

impl Default for SystemClock {
    fn default() -> SystemClock {
        SystemClock(Instant::now())
    }
}

impl Clock for SystemClock {
    fn now(&self) -> DateTime<Utc> {
        Utc::now()
    }

    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn offset_at(&self, instant: DateTime<Utc>) -> i64 {
        Local.offset_from_utc_datetime(&instant.naive_utc()).local_minus_utc().into()
    }

    fn offset_when_showing(&self, time: NaiveDateTime) -> Option<i64> {
        Some(Local.offset_from_local_datetime(&time).earliest()?.local_minus_utc().into())
    }

    fn sleep(&self, length: Duration) {
        thread::sleep(length);
    }

    fn set_alarm(&self, period: Duration, ring: Box<dyn Fn() + Send>) -> Box<dyn Any> {
        let (cancel, cancelled) = mpsc::channel();
        let watchdog = thread::spawn(move || {
            while cancelled.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                ring();
            }
        });
        Box::new(Alarm { cancel, watchdog: Some(watchdog) })
    }

    fn fresh_seed(&self) -> u64 {
        fastrand::u64(..)
    }
}

struct Alarm {
    cancel: Sender<()>,
    watchdog: Option<JoinHandle<()>>,
}

impl Drop for Alarm {
    /// Waits for the thread, so that it cannot ring during a later evaluation.
    fn drop(&mut self) {
        let _ = self.cancel.send(());
        self.watchdog.take().map(JoinHandle::join);
    }
}
