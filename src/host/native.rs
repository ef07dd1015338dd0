//! The system, when that is an operating system: it has clocks, threads, and one stack for each.

use std::any::Any;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use chrono::{DateTime, Local, NaiveDateTime, TimeZone, Utc};

use super::Clock;

/// The processor time that this process has used.
pub fn processor_time() -> Duration {
    cpu_time::ProcessTime::now().as_duration()
}

/// Another thread keeps the time here, so work need not be counted.
#[inline(always)]
pub fn count(_work: i32) -> bool {
    false
}

pub fn beat() {}

/// A variable of the environment that is meant for courselisp itself.
pub fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

#[inline(always)]
pub fn has_engine_stack(_address: usize, _bytes: usize) -> bool {
    true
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
