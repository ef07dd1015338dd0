//! Stopping an interpreter from outside: from another thread, or from a signal handler.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// A word that the VM compares with its stack pointer at every call and jump.
/// Zeroing it, from any thread, brings the VM to a safepoint.
#[derive(Clone, Default)]
pub struct Tripwire(Arc<AtomicUsize>);

impl Tripwire {
    pub fn trip(&self) {
        self.0.store(0, SeqCst);
    }

    #[inline(always)]
    pub fn is_tripped(&self) -> bool {
        self.0.load(Relaxed) == 0
    }

    pub fn word(&self) -> &AtomicUsize {
        &self.0
    }
}

/// Why an evaluation has been asked to stop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stop {
    Interrupt,
    TimeOut,
    /// The process has been told to end, by the signal with this number.
    Signal(i32),
}

#[derive(Clone, Default)]
pub struct Stopper {
    interrupted: Arc<AtomicBool>,
    timed_out: Arc<AtomicBool>,
    /// Zero until a signal has come.
    signal: Arc<AtomicUsize>,
    tripwire: Tripwire,
    stays_in_one_thread: bool,
}

impl Stopper {
    /// One that never runs work aside, so that nothing is left running after a stop.
    pub fn in_one_thread() -> Stopper {
        Stopper { stays_in_one_thread: true, ..Stopper::default() }
    }

    /// A new one that runs work aside if this one does.
    pub fn another(&self) -> Stopper {
        Stopper { stays_in_one_thread: self.stays_in_one_thread, ..Stopper::default() }
    }

    pub fn tripwire(&self) -> Tripwire {
        self.tripwire.clone()
    }

    /// Stops the evaluation once, which lets its cleanup forms run.
    pub fn interrupt(&self) {
        self.interrupted.store(true, SeqCst);
        self.tripwire.trip();
    }

    /// Stops the evaluation, and its cleanup forms too, until [`reset`](Self::reset).
    pub fn time_out(&self) {
        self.timed_out.store(true, SeqCst);
        self.tripwire.trip();
    }

    /// Makes the signals that end a process stop every evaluation instead, so that output can be
    /// saved first. A second one ends the process at once. On Unix this takes no thread, which
    /// start-up could not afford.
    #[cfg_attr(target_family = "wasm", allow(unused_variables))]
    pub fn stop_when_told_to_end(&self, includes_ctrl_c: bool) {
        #[cfg(windows)]
        if includes_ctrl_c {
            const SIGINT: usize = 2;
            let stopper = self.clone();
            let _ = ctrlc::set_handler(move || match stopper.signal.swap(SIGINT, SeqCst) {
                0 => stopper.tripwire.trip(),
                _ => std::process::exit(130),
            });
        }
        #[cfg(unix)]
        {
            use signal_hook::{consts, flag};
            let is_second = Arc::new(AtomicBool::new(false));
            let ctrl_c = includes_ctrl_c.then_some(consts::SIGINT);
            for signal in [consts::SIGTERM].into_iter().chain(ctrl_c) {
                let _ = flag::register_conditional_default(signal, Arc::clone(&is_second))
                    .and_then(|_| flag::register(signal, Arc::clone(&is_second)))
                    .and_then(|_| {
                        flag::register_usize(signal, Arc::clone(&self.signal), signal as usize)
                    })
                    .and_then(|_| flag::register_usize(signal, Arc::clone(&self.tripwire.0), 0));
            }
        }
    }

    /// Ends the process as the signal would have, so that its parent can tell.
    #[cfg_attr(not(unix), allow(unused_variables))]
    pub fn end_by_signal(signal: i32) {
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }

    pub fn reset(&self) {
        self.interrupted.store(false, SeqCst);
        self.timed_out.store(false, SeqCst);
    }

    pub fn pending(&self) -> Option<Stop> {
        match self.signal.load(SeqCst) {
            0 if self.timed_out.load(SeqCst) => Some(Stop::TimeOut),
            0 => self.interrupted.load(SeqCst).then_some(Stop::Interrupt),
            signal => Some(Stop::Signal(signal as i32)),
        }
    }

    /// Like [`pending`](Self::pending), but an interrupt is given only once.
    pub fn take(&self) -> Option<Stop> {
        let stop = self.pending()?;
        if stop == Stop::Interrupt {
            self.interrupted.store(false, SeqCst);
        }
        Some(stop)
    }

    /// Runs `work`, which cannot look for a stop, on another thread. If `is_wanted` fails first,
    /// the thread is left to finish alone and that error is returned.
    pub fn run_aside<T: Send + 'static, E>(
        &self,
        work: impl FnOnce() -> T + Clone + Send + 'static,
        is_wanted: impl Fn() -> Result<(), E>,
    ) -> Result<T, E> {
        use std::sync::mpsc::{RecvTimeoutError, channel};
        const PATIENCE: std::time::Duration = std::time::Duration::from_millis(20);
        if self.stays_in_one_thread || super::IS_IN_BROWSER {
            return Ok(work());
        }
        let ((sender, receiver), job) = (channel(), work.clone());
        let _ = std::thread::Builder::new().spawn(move || sender.send(job()));
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => is_wanted()?,
                // The system had no thread to spare.
                Err(RecvTimeoutError::Disconnected) => return Ok(work()),
            }
        }
    }
}
