//! The system, when that is a browser's worker: one thread, no clock of Rust's, and a small stack.
//!
//! Nothing can interrupt the thread. So the interpreter counts its work, and now and then looks at
//! the time, rings the alarms that are due, and lets the worker hear from the page.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use chrono::{DateTime, NaiveDateTime, TimeDelta, Utc};

use super::{Clock, Stopper};

// `src/frontends/web/page/interpreter/machine.ts` has the other side of these.
#[link(wasm_import_module = "system")]
unsafe extern "C" {
    safe fn uptime_ms() -> f64;
    safe fn unix_ms() -> f64;
    safe fn minutes_behind_utc(unix_ms: f64) -> f64;
    safe fn random() -> f64;
    /// Hands the thread back to the browser. Returns true if the user has pressed Stop.
    safe fn pause(ms: f64) -> bool;
    /// Whether [`dig`] can go this deep.
    safe fn can_dig(levels: usize) -> bool;
}

/// The most work between two looks at the time. A jump is one unit.
const MOST_WORK: i32 = 8192;
/// If the work between two looks takes longer than this, there is less of it next time.
const LONGEST_BEAT: Duration = Duration::from_millis(4);
const TIME_BETWEEN_PAUSES: Duration = Duration::from_millis(25);

struct Alarm {
    due: Cell<Duration>,
    period: Duration,
    ring: Box<dyn Fn() + Send>,
}

thread_local! {
    static WORK_LEFT: Cell<i32> = const { Cell::new(0) };
    static WORK_ALLOWED: Cell<i32> = const { Cell::new(1) };
    static LAST_BEAT: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static LAST_PAUSE: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static ALARMS: RefCell<Vec<Weak<Alarm>>> = const { RefCell::new(Vec::new()) };
    static LISTENER: RefCell<Option<Stopper>> = const { RefCell::new(None) };
    /// Where Rust's stack stood when the engine's was last known to have room.
    static PROBED_AT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// A worker cannot tell its own time from that of others.
pub fn processor_time() -> Duration {
    uptime()
}

fn uptime() -> Duration {
    Duration::from_secs_f64(uptime_ms() / 1000.0)
}

/// Has Stop interrupt this interpreter.
pub fn stop_when_pressed(stopper: Stopper) {
    LISTENER.set(Some(stopper));
}

/// Counts some work, and returns whether it is time for a [`beat`].
#[inline(always)]
pub fn count(work: i32) -> bool {
    WORK_LEFT.set(WORK_LEFT.get() - work);
    WORK_LEFT.get() < 0
}

#[cold]
pub fn beat() {
    let now = uptime();
    let allowed = match now - LAST_BEAT.replace(now) > LONGEST_BEAT {
        true => WORK_ALLOWED.get() / 16,
        false => MOST_WORK.min(2 * WORK_ALLOWED.get() + 1),
    };
    WORK_ALLOWED.set(allowed);
    WORK_LEFT.set(allowed);
    for alarm in ALARMS.with_borrow(Vec::clone).iter().filter_map(Weak::upgrade) {
        if alarm.due.get() <= now {
            alarm.due.set(now + alarm.period);
            (alarm.ring)();
        }
    }
    if now - LAST_PAUSE.get() > TIME_BETWEEN_PAUSES {
        rest(Duration::ZERO);
    }
}

pub fn rest(length: Duration) {
    if pause(length.as_secs_f64() * 1000.0) {
        LISTENER.with_borrow(|listener| listener.iter().for_each(Stopper::interrupt));
    }
    LAST_PAUSE.set(uptime());
}

/// Whether the engine's stack has about `bytes` left. It holds most of each call, but only the
/// engine can see it, so it is tried each time that the part which Rust sees has grown a little.
#[inline]
pub fn has_engine_stack(address: usize, bytes: usize) -> bool {
    const STEP: usize = 4 << 10;
    if address + STEP > PROBED_AT.get() {
        PROBED_AT.set(PROBED_AT.get().max(address));
        return true;
    }
    let has_room = can_dig(bytes / size_of::<Ballast>());
    if has_room {
        PROBED_AT.set(address);
    }
    has_room
}

type Ballast = [u64; 32];

/// Uses the engine's stack and none of Rust's, so that an overflow here does no harm.
#[unsafe(no_mangle)]
extern "C" fn dig(levels: usize) {
    static mut SINK: u64 = 0;
    let sink = &raw mut SINK;
    // SAFETY: there is one thread. Being volatile, each word must be held across the call.
    unsafe {
        let held: Ballast = std::array::from_fn(|_| sink.read_volatile());
        if levels > 0 {
            dig(levels - 1);
        }
        for word in held {
            sink.write_volatile(word);
        }
    }
}

pub struct SystemClock(Duration);

impl Default for SystemClock {
    fn default() -> SystemClock {
        SystemClock(uptime())
    }
}

impl Clock for SystemClock {
    fn now(&self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(unix_ms() as i64).unwrap_or_default()
    }

    fn elapsed(&self) -> Duration {
        uptime() - self.0
    }

    fn offset_at(&self, instant: DateTime<Utc>) -> i64 {
        (minutes_behind_utc(instant.timestamp_millis() as f64) * -60.0) as i64
    }

    fn offset_when_showing(&self, time: NaiveDateTime) -> Option<i64> {
        let offset_after = |seconds| {
            Some(self.offset_at(time.and_utc().checked_add_signed(TimeDelta::seconds(seconds))?))
        };
        let mut a_day_away = [-86_400, 86_400].into_iter().filter_map(offset_after);
        a_day_away.find(|offset| offset_after(-offset) == Some(*offset))
    }

    fn sleep(&self, length: Duration) {
        rest(length);
        beat();
    }

    fn set_alarm(&self, period: Duration, ring: Box<dyn Fn() + Send>) -> Box<dyn Any> {
        let alarm = Rc::new(Alarm { due: Cell::new(uptime() + period), period, ring });
        ALARMS.with_borrow_mut(|alarms| {
            alarms.retain(|other| other.strong_count() > 0);
            alarms.push(Rc::downgrade(&alarm));
        });
        Box::new(alarm)
    }

    fn fresh_seed(&self) -> u64 {
        random().to_bits()
    }
}

/// A page has no environment.
pub fn setting(_name: &str) -> Option<String> {
    None
}
