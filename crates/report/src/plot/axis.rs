//! Axes, and the place of a value along one.

use std::ops::RangeInclusive;

use super::ticks::{self, Tick};

/// The label and scale of an axis. By default it spans the data, with a small margin.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Axis {
    pub(super) label: String,
    kind: Kind,
    ends: [f64; 2],
    named_ticks: Option<Vec<(f64, String)>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Linear,
    Integer,
    Log,
}

/// The share of the data's span that is left clear at each end.
const MARGIN: f64 = 0.04;

impl Axis {
    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Linear, ends: [f64::NAN; 2], named_ticks: None }
    }

    /// A linear axis with ticks at whole numbers only, if the data span any.
    pub fn integer(label: impl Into<String>) -> Self {
        Self { kind: Kind::Integer, ..Self::linear(label) }
    }

    /// A logarithmic axis.
    pub fn log(label: impl Into<String>) -> Self {
        Self { kind: Kind::Log, ..Self::linear(label) }
    }

    /// The same axis with fixed ends, which cut off whatever lies beyond.
    ///
    /// An end that has no place on the axis still follows the data, so `range(0.0, f64::INFINITY)`
    /// fixes only the lower one.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { ends: if low > high { [high, low] } else { [low, high] }, ..self }
    }

    /// The same axis, with these ticks and labels in place of round numbers.
    pub fn ticks(self, ticks: impl IntoIterator<Item = (f64, impl Into<String>)>) -> Self {
        let named = ticks.into_iter().map(|(value, label)| (value, label.into())).collect();
        Self { named_ticks: Some(named), ..self }
    }

    pub(super) fn admits(&self, value: f64) -> bool {
        self.straighten(value).is_finite()
    }

    /// The axis fitted to `values`.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>) -> Scale<'_> {
        let [fixed_low, fixed_high] =
            self.ends.map(|end| Some(self.straighten(end)).filter(|end| end.is_finite()));
        let (least, most) = (values.chain(self.ends).map(|value| self.straighten(value)))
            .filter(|value| value.is_finite())
            .fold(None, |span, v| span.map_or(Some((v, v)), |(a, b)| Some((v.min(a), v.max(b)))))
            .unwrap_or((0.0, 1.0));
        let (low, high) = (fixed_low.unwrap_or(least), fixed_high.unwrap_or(most));

        let size = low.abs().max(high.abs());
        let (rounding, room) = match self.kind {
            Kind::Log => (1e-12 * size.max(1.0), 0.5),
            Kind::Linear if size > 1e-290 => (1e-12 * size, 0.05 * size),
            _ => ((1e-12 * size).max(1e-300), (1e-11 * size).max(0.5)),
        };
        let (low, high) = if high - low > rounding {
            let margin = MARGIN * high - MARGIN * low;
            (fixed_low.unwrap_or(low - margin), fixed_high.unwrap_or(high + margin))
        } else {
            (low - room, high + room)
        };
        Scale { axis: self, low: low.max(f64::MIN), high: high.min(f64::MAX), data: least..=most }
    }

    /// The coordinate in which the axis is linear. On a logarithmic one, zero and below are −∞.
    fn straighten(&self, value: f64) -> f64 {
        match self.kind {
            Kind::Log if value <= 0.0 => f64::NEG_INFINITY,
            Kind::Log => value.log10(),
            _ => value,
        }
    }
}

/// An axis whose ends are settled: finite, apart, and in its straightened coordinate.
pub(super) struct Scale<'a> {
    pub(super) axis: &'a Axis,
    low: f64,
    high: f64,
    /// The span without its margins.
    data: RangeInclusive<f64>,
}

impl Scale<'_> {
    /// Where `value` lies, from 0 at the low end to 1 at the high end. NaN stays NaN.
    pub(super) fn share(&self, value: f64) -> f64 {
        // Halving keeps the differences finite, and the clamp gives infinities a place.
        let (value, low, high) =
            (self.axis.straighten(value) / 2.0, self.low / 2.0, self.high / 2.0);
        ((value - low) / (high - low)).clamp(-1e9, 1e9)
    }

    /// Whether `value` lies between the ends.
    pub(super) fn shows(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.share(value))
    }

    /// The ticks between the ends, of which at most about `count` are labelled.
    pub(super) fn ticks(&self, count: usize) -> Vec<Tick> {
        let mut ticks = match (&self.axis.named_ticks, self.axis.kind) {
            (Some(named), _) => named.iter().map(|(at, name)| Tick::named(*at, name)).collect(),
            (None, Kind::Linear) => ticks::linear(self.low, self.high, count, 0.0),
            (None, Kind::Integer) => {
                // A tick in the margin would suggest a count that does not occur, such as −1.
                let mut whole = ticks::linear(self.low, self.high, 2 * count, 1.0);
                whole.retain(|tick| self.data.contains(&tick.value));
                if whole.is_empty() {
                    ticks::linear(self.low, self.high, count, 0.0)
                } else {
                    whole
                }
            }
            (None, Kind::Log) => ticks::logarithmic(self.low, self.high, count),
        };
        ticks.retain(|tick| self.shows(tick.value));
        ticks
    }
}
