//! The values of options that are times or sizes.

use std::time::Duration;

const LONGEST_TIME: f64 = 1e9;

/// `5`, `0.5`, `5s`, `500ms` or `2m`.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds =
        quantity(text, &[("", 1.0), ("s", 1.0), ("ms", 0.001), ("m", 60.0), ("min", 60.0)]);
    let seconds = seconds.ok_or("expected a positive number of seconds, such as 5 or 0.5")?;
    Ok(Duration::from_secs_f64(seconds.min(LONGEST_TIME)))
}

/// `256`, which is in megabytes, or `64K`, `256MB` or `1GiB`.
pub fn bytes(text: &str) -> Result<usize, String> {
    let (k, m, g) = (1024f64, 1024f64.powi(2), 1024f64.powi(3));
    let units =
        [("", m), ("b", 1.0), ("k", k), ("kb", k), ("m", m), ("mb", m), ("g", g), ("gb", g)];
    let bytes = quantity(&text.to_lowercase().replace("ib", "b"), &units);
    Ok(bytes.ok_or("expected a positive size, such as 256 (megabytes), 64K or 1G")? as usize)
}

fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let figure = text.trim_end_matches(char::is_alphabetic);
    let (_, scale) = units.iter().find(|(unit, _)| *unit == &text[figure.len()..])?;
    figure.trim().parse::<f64>().ok().filter(|figure| *figure > 0.0).map(|figure| figure * scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_optional() {
        assert_eq!(["0.5", "500ms"].map(seconds), [const { Ok(Duration::from_millis(500)) }; 2]);
        assert_eq!(["1024", "1G", "1 GiB", "1048576kb"].map(bytes), [const { Ok(1 << 30) }; 4]);
    }

    #[test]
    fn only_positive_figures_are_taken() {
        for text in ["", "0", "-1", "inf", "NaN", "5 years"] {
            assert!(seconds(text).is_err() && bytes(text).is_err(), "{text}");
        }
    }
}
