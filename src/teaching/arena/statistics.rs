//! How sure a score is, and whether two scores really differ.

use crate::teaching::batch::table::Style;

/// The normal deviate for 95% confidence.
const Z: f64 = 1.96;
pub const SIGNIFICANCE: f64 = 0.05;

/// A fraction of some trials, with its 95% interval.
#[derive(Clone, Copy)]
pub struct Score {
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

impl Score {
    /// Wilson's interval. It holds near 0 and 1, and half points only make it cautious.
    pub fn new(points: f64, trials: usize) -> Score {
        let (share, weight) = (points / trials as f64, Z * Z / trials as f64);
        let centre = share + weight / 2.0;
        let spread = (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt();
        let end = |end: f64| (end / (1.0 + weight)).clamp(0.0, 1.0);
        Score { share, low: end(centre - spread), high: end(centre + spread) }
    }

    /// The share, and then the interval: in one cell for a reader, and in two for a spreadsheet.
    pub fn cells(self, style: Style) -> Vec<String> {
        let shares = [self.share, self.low, self.high];
        let [share, low, high] = shares.map(|share| 100.0 * share);
        match style {
            Style::Reading => vec![format!("{share:.1}%"), format!("{low:.0}-{high:.0}%")],
            Style::Figures => shares.map(|share| format!("{share:.4}")).to_vec(),
        }
    }
}

/// The chance that a fair coin splits at least as unevenly as `heads` to `tails`. On the cases
/// where only one of two is right, this is McNemar's exact test.
pub fn sign_test(heads: usize, tails: usize) -> f64 {
    let tosses = heads + tails;
    // Logarithms, since 2 to the power of -1,200 is too small for a float.
    let (mut log_chance, mut tail) = (-(tosses as f64) * 2f64.ln(), 0.0);
    for count in 0..=heads.min(tails) {
        tail += log_chance.exp();
        log_chance += ((tosses - count) as f64 / (count + 1) as f64).ln();
    }
    (2.0 * tail).min(1.0)
}

/// Holm's correction, so that making many comparisons does not make one look real by luck.
pub fn corrected(chances: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..chances.len());
    order.sort_by(|&a, &b| chances[a].total_cmp(&chances[b]));
    let (mut corrected, mut floor) = (vec![0.0; chances.len()], 0f64);
    for (rank, index) in order.into_iter().enumerate() {
        floor = floor.max(chances[index] * (chances.len() - rank) as f64).min(1.0);
        corrected[index] = floor;
    }
    corrected
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_wilsons() {
        assert_eq!(Score::new(50.0, 100).cells(Style::Figures), ["0.5000", "0.4038", "0.5962"]);
        assert_eq!(Score::new(10.0, 10).cells(Style::Reading), ["100.0%", "72-100%"]);
    }

    #[test]
    fn the_sign_test_is_the_binomial_tail_twice() {
        // Of 1,024 outcomes, 1 + 10 + 45 have at most two heads.
        assert!((sign_test(8, 2) - 112.0 / 1024.0).abs() < 1e-12);
        assert_eq!([sign_test(0, 0), sign_test(600, 600)], [1.0; 2]);
        assert!(sign_test(700, 500) < 1e-7);
    }

    #[test]
    fn the_smallest_chance_is_corrected_most_and_the_order_is_kept() {
        assert_eq!(corrected(&[0.25, 0.125, 0.1875]), [0.375; 3]);
        assert_eq!(corrected(&[0.5, 0.125]), [0.5, 0.25]);
    }
}
