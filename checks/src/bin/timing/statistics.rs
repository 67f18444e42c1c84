//! Timing a call, and comparing the times of two classes of input.

use std::fmt;
use std::time::Instant;

/// Each class's times in nanoseconds.
pub type Times = [Vec<f64>; 2];

pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64
}

pub struct Difference {
    /// The absolute value of Welch's t.
    pub t: f64,
    /// By how many percent the second class is slower.
    percent: f64,
}

impl Difference {
    /// The clearest difference over several cuts of the slow tail, where interrupts drown a small one.
    pub fn between(times: &Times) -> Self {
        let mut pooled = times.concat();
        pooled.sort_by(f64::total_cmp);
        let cut_at = |quantile: f64| pooled[((pooled.len() - 1) as f64 * quantile) as usize];
        let none = Self {
            t: 0.0,
            percent: 0.0,
        };
        // A cut that leaves a class empty gives a t that is not a number, which is never the greater.
        [0.5, 0.75, 0.9, 0.99, 1.0]
            .map(|quantile| Self::below(times, cut_at(quantile)))
            .into_iter()
            .fold(none, |best, next| if next.t > best.t { next } else { best })
    }

    fn below(times: &Times, cut: f64) -> Self {
        let [(mean_a, error_a), (mean_b, error_b)] = times.each_ref().map(|class| {
            let kept = || class.iter().filter(|&&time| time <= cut);
            let count = kept().count() as f64;
            let mean = kept().sum::<f64>() / count;
            let variance = kept().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1.0);
            (mean, variance / count)
        });
        Self {
            t: (mean_a - mean_b).abs() / (error_a + error_b).sqrt(),
            percent: 100.0 * (mean_b / mean_a - 1.0),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "|t| = {:.1} ({:+.2}%)", self.t, self.percent)
    }
}
