//! Dates, timers, `sleep`, and facts about the machine.

use std::time::Duration;

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta, Timelike, Utc};

use super::prelude::*;
use crate::data::number::Number;
use crate::text::streams;

/// The seconds from 1900, when universal time starts, to 1970.
pub const UNIX_EPOCH_AS_UNIVERSAL: i64 = 2_208_988_800;
const SECONDS_PER_HOUR: i64 = 3600;

pub fn install(vm: &mut Vm) {
    vm.define_constant("INTERNAL-TIME-UNITS-PER-SECOND", Value::fixnum(1_000_000));
}

builtins!(
    /// Returns the number of seconds since the start of 1900.
    #[lisp("GET-UNIVERSAL-TIME")]
    fn get_universal_time(vm: &mut Vm) -> Result<i64> {
        Ok(vm.host.clock.now().timestamp() + UNIX_EPOCH_AS_UNIVERSAL)
    }

    /// Returns the present time as `decode-universal-time` does.
    #[lisp("GET-DECODED-TIME")]
    fn get_decoded_time(vm: &mut Vm) -> Result<Values> {
        let now = get_universal_time(vm)?;
        decode_universal_time(vm, Value::fixnum(now), OrNil(None))
    }

    /// Returns the second, minute, hour, date, month, year, day of the week (0 is Monday),
    /// whether it is summer time, and the time zone in hours west of Greenwich.
    #[lisp("DECODE-UNIVERSAL-TIME")]
    fn decode_universal_time(vm: &mut Vm, time: Value, zone: OrNil<Value>) -> Result<Values> {
        // It is checked as an index is, but is wider than one in a browser.
        usize::from_value(vm, time)?;
        let time = time.as_fixnum().ok_or_else(too_distant)?;
        let at = |offset: i64| {
            DateTime::from_timestamp(time - UNIX_EPOCH_AS_UNIVERSAL + offset, 0)
                .ok_or_else(too_distant)
        };
        let (offset, standard_offset) = match zone.0 {
            Some(zone) => zone_offset(zone).map(|offset| (offset, offset))?,
            None => local_offsets(vm, at(0)?),
        };
        let there = at(offset)?;
        let fields = [
            there.second(),
            there.minute(),
            there.hour(),
            there.day(),
            there.month(),
            there.year() as u32,
            there.weekday().num_days_from_monday(),
        ];
        let zone = Number::Integer((-standard_offset).into())
            .divide(&Number::Integer(SECONDS_PER_HOUR.into()))?;
        let numbers = fields.into_iter().map(|field| Value::fixnum(field.into()));
        Ok(Values(numbers.chain([(offset != standard_offset).into(), vm.number(zone)]).collect()))
    }

    /// Returns the universal time of a date, in the local time zone unless another is given.
    #[lisp("ENCODE-UNIVERSAL-TIME")]
    fn encode_universal_time(
        vm: &mut Vm,
        second: i64,
        minute: i64,
        hour: i64,
        date: i64,
        month: i64,
        year: usize,
        zone: OrNil<Value>,
    ) -> Result<i64> {
        for (field, least, most) in
            [(second, 0, 59), (minute, 0, 59), (hour, 0, 23), (date, 1, 31), (month, 1, 12)]
        {
            if !(least..=most).contains(&field) {
                return Err(Error::wrong_type(
                    Value::fixnum(field),
                    format!("(integer {least} {most})"),
                ));
            }
        }
        let year = i32::try_from(year).map_err(|_| too_distant())?;
        // A year of two digits is the one within fifty years of now.
        let earliest = vm.host.clock.now().year() - 50;
        let year = if year < 100 { earliest + (year - earliest).rem_euclid(100) } else { year };
        let seconds =
            TimeDelta::seconds(second + 60 * minute + SECONDS_PER_HOUR * (hour + 24 * (date - 1)));
        let start =
            NaiveDate::from_ymd_opt(year, month as u32, 1).and_then(|day| day.and_hms_opt(0, 0, 0));
        let wall =
            start.and_then(|start| start.checked_add_signed(seconds)).ok_or_else(too_distant)?;
        let local = || {
            vm.host
                .clock
                .offset_when_showing(wall)
                .unwrap_or_else(|| local_offsets(vm, wall.and_utc()).1)
        };
        Ok(wall.and_utc().timestamp() + UNIX_EPOCH_AS_UNIVERSAL
            - zone.0.map_or_else(|| Ok(local()), zone_offset)?)
    }

    /// Returns the time on the clock, in microseconds.
    #[lisp("GET-INTERNAL-REAL-TIME")]
    fn get_internal_real_time(vm: &mut Vm) -> Result<i64> {
        Ok(vm.host.clock.elapsed().as_micros() as i64)
    }

    /// Returns the microseconds that the session has spent working, not sleeping or waiting for
    /// input.
    #[lisp("GET-INTERNAL-RUN-TIME")]
    fn get_internal_run_time(vm: &mut Vm) -> Result<i64> {
        Ok(streams::run_time(vm).as_micros() as i64)
    }

    /// Waits for a number of seconds.
    #[lisp("SLEEP")]
    fn sleep(vm: &mut Vm, seconds: Value) -> Result<()> {
        let length = seconds.as_number().filter(|number| number.is_real() && !number.is_negative());
        let length = length.ok_or_else(|| Error::wrong_type(seconds, "(real 0 *)"))?.to_f64();
        let (length, start) =
            (Duration::try_from_secs_f64(length).unwrap_or(Duration::MAX), vm.host.clock.elapsed());
        streams::flush(vm, streams::terminal(vm))?;
        while let Some(left) = length.checked_sub(vm.host.clock.elapsed() - start) {
            let nap = vm.host.clock.elapsed();
            vm.host.clock.sleep(left.min(Duration::from_millis(20)));
            streams::note_sleep(vm, nap);
            vm.poll()?;
        }
        Ok(())
    }

    /// Returns the bytes allocated so far, the bytes in the heap now, and the memory limit.
    #[lisp("%MEMORY-USE")]
    fn memory_use(vm: &mut Vm) -> Result<(i64, i64, i64)> {
        Ok((
            vm.total_allocation() as i64,
            vm.bytes() as i64,
            i64::try_from(vm.limit).unwrap_or(i64::MAX),
        ))
    }

    /// Returns the name of this Lisp.
    #[lisp("LISP-IMPLEMENTATION-TYPE")]
    fn lisp_implementation_type(_vm: &mut Vm) -> Result<String> {
        Ok(env!("CARGO_PKG_NAME").to_owned())
    }

    /// Returns the version of this Lisp.
    #[lisp("LISP-IMPLEMENTATION-VERSION")]
    fn lisp_implementation_version(_vm: &mut Vm) -> Result<String> {
        Ok(env!("CARGO_PKG_VERSION").to_owned())
    }

    /// Returns the kind of processor.
    #[lisp("MACHINE-TYPE")]
    fn machine_type(_vm: &mut Vm) -> Result<String> {
        Ok(std::env::consts::ARCH.to_uppercase())
    }

    /// Returns the name of the operating system.
    #[lisp("SOFTWARE-TYPE")]
    fn software_type(_vm: &mut Vm) -> Result<String> {
        Ok(std::env::consts::OS.to_owned())
    }

    /// Returns the value of an environment variable, or NIL.
    #[lisp("GETENV")]
    fn getenv(vm: &mut Vm, name: String) -> Result<Option<String>> {
        Ok(vm.host.files.environment_variable(&name))
    }
);

fn too_distant() -> Error {
    Fault::DateTooDistant.raise()
}

/// The seconds east of Greenwich of a zone that is given in hours west.
fn zone_offset(zone: Value) -> Result<i64> {
    let hours = zone
        .as_number()
        .filter(|hours| hours.is_rational())
        .map(|hours| hours.to_f64())
        .filter(|hours| hours.abs() <= 24.0);
    hours
        .map(|hours| (-hours * SECONDS_PER_HOUR as f64).round() as i64)
        .ok_or_else(|| Error::wrong_type(zone, "(rational -24 24)"))
}

/// The seconds that local time is ahead at an instant, and what they are without summer time.
fn local_offsets(vm: &Vm, instant: DateTime<Utc>) -> (i64, i64) {
    let offset = |instant| vm.host.clock.offset_at(instant);
    let solstices = [1, 7].into_iter().filter_map(|month| instant.with_day(1)?.with_month(month));
    (offset(instant), solstices.map(offset).fold(offset(instant), i64::min))
}
