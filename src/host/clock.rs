//! Telling the time, waiting, and keeping a time limit.

use std::any::Any;
use std::time::Duration;

use chrono::{DateTime, NaiveDateTime, Utc};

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
