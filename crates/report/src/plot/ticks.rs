//! Round numbers along an axis, and their labels.

use std::ops::Range;

/// A mark on an axis. Minor ticks have no text.
pub(super) struct Tick {
    pub(super) value: f64,
    pub(super) text: String,
    /// Raised after the text.
    pub(super) exponent: Option<i32>,
}

/// The powers of ten at which numbers are written out.
const PLAIN: Range<i32> = -3..6;

impl Tick {
    pub(super) fn named(value: f64, text: &str) -> Self {
        Self { value, text: text.to_owned(), exponent: None }
    }

    fn plain(value: f64, decimals: i32) -> Self {
        let decimals = decimals.max(0) as usize;
        Self::named(value, &format!("{value:.decimals$}").replace('-', "−"))
    }

    fn scientific(value: f64) -> Self {
        match decompose(value) {
            _ if value == 0.0 => Self::named(value, "0"),
            (mantissa, exponent) => {
                let text = format!("{mantissa}×10").replace('-', "−");
                Self { value, text, exponent: Some(exponent) }
            }
        }
    }
}

/// The shortest decimal mantissa of `value`, and its exponent.
fn decompose(value: f64) -> (String, i32) {
    let text = format!("{value:e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

/// The float nearest to `digits × 10^exponent`, which multiplying would often miss.
fn decimal(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().unwrap_or(f64::NAN)
}

/// Multiples of 1, 2 or 5 times a power of ten, which cover `low..high` in about `count` steps.
pub(super) fn linear(low: f64, high: f64, count: usize, least_step: f64) -> Vec<Tick> {
    let wanted = (high / count as f64 - low / count as f64).max(least_step);
    let (_, power) = decompose(wanted);
    let (unit, power) = [(1, power), (2, power), (5, power)]
        .into_iter()
        .find(|&(unit, power)| decimal(unit, power) >= wanted)
        .unwrap_or((1, power + 1));
    let step = decimal(unit, power);
    let (_, magnitude) = decompose(low.abs().max(high.abs()));
    ((low / step).floor() as i64..=(high / step).ceil() as i64)
        .map(|multiple| decimal(multiple * unit, power))
        .map(|value| match PLAIN.contains(&magnitude) {
            true => Tick::plain(value, -power),
            false => Tick::scientific(value),
        })
        .collect()
}

/// Ticks that cover `10^low..10^high`: powers of ten, or finer ones where there would be too few.
pub(super) fn logarithmic(low: f64, high: f64, count: usize) -> Vec<Tick> {
    let decades = high - low;
    if decades < 1.0 {
        let [low, high] = [low, high].map(|end| 10_f64.powf(end).clamp(1e-310, f64::MAX));
        return if low < high { linear(low, high, count, 0.0) } else { Vec::new() };
    }
    let stride = [1, 2, 3, 5, 10, 20, 50, 100]
        .into_iter()
        .find(|&stride| decades <= 1.25 * f64::from(stride) * count as f64)
        .unwrap_or(200);
    let fine = decades < 2.5 && count > 5;
    let plain = low > -4.0 && high < 5.0;
    let mut ticks = Vec::new();
    for power in low.floor() as i32..=high.ceil() as i32 {
        for digit in 1..if decades <= 8.0 { 10 } else { 2 } {
            let value = decimal(digit, power);
            let labelled = (digit == 1 && power % stride == 0) || (fine && matches!(digit, 2 | 5));
            if labelled && plain {
                ticks.push(Tick::plain(value, -power));
            } else if labelled {
                let text = if digit == 1 { "10".to_owned() } else { format!("{digit}×10") };
                ticks.push(Tick { value, text, exponent: Some(power) });
            } else if stride <= 5 {
                ticks.push(Tick::named(value, ""));
            }
        }
    }
    ticks
}
