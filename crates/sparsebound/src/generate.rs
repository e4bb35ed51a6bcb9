//! A data set drawn from the means model or the regression model, with the truth behind it.

use std::io::{self, Write};
use std::iter;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sparsebound_core::{InvalidParameter, NoiseLevel, SignalStrength, Sparsity};
use sparsebound_data::OverLimit;
use sparsebound_models as models;
use sparsebound_models::{
    MeansModel, MeansSample, ModelError, RegressionModel, RegressionSample, Signal,
};
use sparsebound_report::{Cell, CsvWriter, push_csv_numbers};

use crate::room::Room;

/// Printing values costs far more than drawing them, so threads take so many at a time.
const VALUES_IN_BLOCK: usize = 1 << 13;

/// What to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    /// The vector `β`, or its law.
    pub coefficients: Coefficients,
    /// Whether each signal's sign is flipped with chance one half.
    pub random_signs: bool,
    /// Where the signals lie. By default a prior places them at random, given ones stay where they
    /// are, and others come first.
    pub placement: Option<Placement>,
    /// The standard deviation of the noise.
    pub sigma: f64,
    /// `y = Xβ + σZ`; or, if `None`, the means model `y = β + σZ`.
    pub regression: Option<Regression>,
    /// The same seed gives the same data.
    pub seed: u64,
}

/// The vector `β`, or its law.
#[derive(Clone, Debug, PartialEq)]
pub enum Coefficients {
    /// This vector.
    Given(Vec<f64>),
    /// `s` signals of size `a` among `p` coordinates, varied as `pattern` says.
    Sparse {
        /// The number of coordinates.
        p: u64,
        /// The number of signals.
        s: u64,
        /// Their size.
        a: f64,
        /// How their number or sizes vary.
        pattern: Pattern,
    },
}

/// How the number or the sizes of the signals vary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    /// Exactly `s`, all equal.
    Constant,
    /// The `i`-th is `a` over `i` to this power.
    Decaying(f64),
    /// Each coordinate is a signal with chance `s/p`: Ndaoud's least favourable prior.
    Bernoulli,
    /// `s` with this chance and otherwise `s − 1`: Song and Cheng's least favourable prior.
    TwoPoint(f64),
}

/// Where the signals lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// In the first s places.
    First,
    /// Evenly spaced.
    Even,
    /// In places chosen uniformly.
    Random,
}

/// The part of a [`Recipe`] that only regression has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regression {
    /// The number of rows.
    pub n: usize,
    /// The law of `X`.
    pub design: Design,
    /// The correlation, which the correlated designs need and the others refuse.
    pub rho: Option<f64>,
    /// Rescales `β` so that the variance of `Xβ` is this multiple of `σ²`.
    pub snr: Option<f64>,
}

/// The law of `X`, whose entries have variance one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Design {
    /// Independent Gaussian entries.
    #[default]
    Independent,
    /// Gaussian, with correlation rho^|i - j| between columns i and j.
    Ar1,
    /// Gaussian, with correlation rho between any two columns.
    Equicorrelated,
    /// Uniform among the matrices with X'X = nI.
    Orthogonal,
}

/// Why nothing was drawn.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GenerateError {
    /// The model does not exist, or is too large.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A parameter is outside its range.
    #[error(transparent)]
    Parameter(#[from] InvalidParameter),
    /// The data would not fit in the memory that is left.
    #[error(transparent)]
    Memory(#[from] OverLimit),
    /// A correlated design has no `rho`, or another design has one.
    #[error("the ar1 and equicorrelated designs need a correlation rho, and the others take none")]
    Correlation,
}

/// One draw.
#[derive(Clone, Debug, PartialEq)]
pub enum Generated {
    /// From the means model.
    Means(MeansSample),
    /// From the regression model.
    Regression(RegressionSample),
}

/// Draws one data set.
///
/// # Errors
/// If a parameter is outside its range, or the data would be too large to hold.
pub fn generate(recipe: &Recipe) -> Result<Generated, GenerateError> {
    let (signal, noise) = (recipe.signal()?, NoiseLevel::new(recipe.sigma)?);
    check_room(recipe.regression, &signal)?;
    let rng = &mut models::stream(recipe.seed, 0);
    Ok(match recipe.regression {
        None => Generated::Means(MeansModel::new(signal, noise)?.draw(rng)?),
        Some(regression) => Generated::Regression(regression.model(signal, noise)?.draw(rng)?),
    })
}

fn check_room(regression: Option<Regression>, signal: &Signal) -> Result<(), OverLimit> {
    /// Its place and size, and what choosing the place takes.
    const BYTES_FOR_A_SIGNAL: f64 = 48.0;
    let (rows, copies) = regression.map_or((1.0, 1.0), |r| (r.n as f64, r.design.copies()));
    let entries = rows * signal.dimension() as f64;
    // The model refuses that on any machine, and says so.
    if entries > models::MAX_ENTRIES as f64 {
        return Ok(());
    }
    let bytes =
        8.0 * (copies * entries + 2.0 * rows) + BYTES_FOR_A_SIGNAL * signal.most_signals() as f64;
    Room::new(bytes, || "the data set".into()).map(drop)
}

impl Recipe {
    /// The means model with these coefficients, `σ = 1` and seed 0.
    pub fn new(coefficients: Coefficients) -> Self {
        Self {
            coefficients,
            random_signs: false,
            placement: None,
            sigma: 1.0,
            regression: None,
            seed: 0,
        }
    }

    pub(crate) fn signal(&self) -> Result<Signal, GenerateError> {
        let signal = match self.coefficients {
            Coefficients::Given(ref beta) => Signal::given(beta),
            Coefficients::Sparse { p, s, a, pattern } => {
                let sparsity = Sparsity::new(p, s).map_err(ModelError::from)?;
                let a = SignalStrength::new(a)?;
                // These list every signal, in lists that grow by doubling.
                if matches!(pattern, Pattern::Constant | Pattern::Decaying(_))
                    && s <= models::MAX_TAIL
                {
                    Room::new(32.0 * s as f64, || format!("a list of {s} signals"))?;
                }
                match pattern {
                    Pattern::Constant => Signal::constant(sparsity, a),
                    Pattern::Decaying(power) => Signal::decaying(sparsity, a, power),
                    Pattern::Bernoulli => Signal::independent(sparsity, a),
                    Pattern::TwoPoint(weight) => Signal::two_point(sparsity, a, weight),
                }
            }
        }?;
        let signal = if self.random_signs { signal.with_random_signs() } else { signal };
        Ok(match self.placement {
            None => signal,
            Some(Placement::First) => signal.placed(models::Placement::First),
            Some(Placement::Even) => signal.placed(models::Placement::EvenlySpaced),
            Some(Placement::Random) => signal.placed(models::Placement::Random),
        })
    }
}

impl Regression {
    /// `n` rows of independent Gaussian entries.
    pub fn new(n: usize) -> Self {
        Self { n, design: Design::default(), rho: None, snr: None }
    }

    fn model(self, signal: Signal, noise: NoiseLevel) -> Result<RegressionModel, GenerateError> {
        let design = self.design.law(self.n, signal.dimension(), self.rho)?;
        let model = RegressionModel::new(design, signal, noise)?;
        Ok(match self.snr {
            Some(ratio) => model.with_signal_to_noise(ratio)?,
            None => model,
        })
    }
}

impl Design {
    pub(crate) fn is_correlated(self) -> bool {
        matches!(self, Self::Ar1 | Self::Equicorrelated)
    }

    /// How many matrices of its size are held while it is drawn.
    pub(crate) fn copies(self) -> f64 {
        if self == Self::Orthogonal { 2.0 } else { 1.0 }
    }

    pub(crate) fn law(
        self,
        n: usize,
        p: u64,
        rho: Option<f64>,
    ) -> Result<models::Design, GenerateError> {
        let p = usize::try_from(p).unwrap_or(usize::MAX);
        Ok(match (self, rho) {
            (Self::Independent, None) => models::Design::independent(n, p),
            (Self::Orthogonal, None) => models::Design::orthogonal(n, p),
            (Self::Ar1, Some(rho)) => models::Design::ar1(n, p, rho),
            (Self::Equicorrelated, Some(rho)) => models::Design::equicorrelated(n, p, rho),
            _ => return Err(GenerateError::Correlation),
        }?)
    }
}

impl Generated {
    /// Writes the data as CSV: the columns `x1`, `x2`, ... of a regression, then `y`.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_data(&self, mut output: impl Write) -> io::Result<()> {
        let (x, y) = match self {
            Self::Means(sample) => (None, &sample.y),
            Self::Regression(sample) => (Some(&*sample.x), &sample.y),
        };
        let columns = 0..x.map_or(0, |x| x.ncols());
        let header = columns.clone().map(column_name).chain(iter::once("y".to_owned()));
        CsvWriter::new(&mut output, header)?.finish()?;
        let rows_in_block = VALUES_IN_BLOCK.div_ceil(columns.len() + 1);
        let fill = |(text, first): (&mut Vec<u8>, &usize)| {
            text.clear();
            for (row, &response) in y.iter().enumerate().skip(*first).take(rows_in_block) {
                let predictors = columns.clone().filter_map(|column| Some(x?[(row, column)]));
                push_csv_numbers(text, predictors.chain(iter::once(response)));
            }
        };
        let firsts = Vec::from_iter((0..y.len()).step_by(rows_in_block));
        let mut texts = vec![Vec::new(); 4 * rayon::current_num_threads()];
        for wave in firsts.chunks(texts.len()) {
            texts.par_iter_mut().zip(wave).for_each(fill);
            texts[..wave.len()].iter().try_for_each(|text| output.write_all(text))?;
        }
        output.flush()
    }

    /// Writes the non-zero entries of `β` as CSV: `term,coefficient`, or for means `row,mean`.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_truth(&self, output: impl Write) -> io::Result<()> {
        let (truth, header, label): (_, _, fn(usize) -> Cell) = match self {
            Self::Means(sample) => (&sample.truth, ["row", "mean"], |row| (row + 1).into()),
            Self::Regression(sample) => {
                (&sample.truth, ["term", "coefficient"], |column| column_name(column).into())
            }
        };
        let mut csv = CsvWriter::new(output, header)?;
        for (place, value) in truth.entries() {
            csv.write_row([label(place), value.into()])?;
        }
        csv.finish()
    }
}

fn column_name(column: usize) -> String {
    format!("x{}", column + 1)
}
