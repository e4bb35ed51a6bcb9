//! The regression model `y = Xβ + σZ`.

use std::sync::Arc;

use nalgebra::DMatrix;
use sparsebound_core::{InvalidParameter, NoiseLevel};

use crate::design::product;
use crate::stream::gaussian;
use crate::{Design, ModelError, Signal, Stream, Truth};

/// The regression model `y = Xβ + σZ`, with `Z` standard normal and no intercept.
#[derive(Clone, Debug, PartialEq)]
pub struct RegressionModel {
    design: Design,
    signal: Signal,
    noise: NoiseLevel,
    signal_to_noise: Option<f64>,
}

/// One replicate of a [`RegressionModel`].
#[derive(Clone, Debug, PartialEq)]
pub struct RegressionSample {
    /// The design, which replicates share when it is fixed.
    pub x: Arc<DMatrix<f64>>,
    /// The response.
    pub y: Vec<f64>,
    /// The coefficients.
    pub truth: Truth,
    /// The standard deviation of the noise.
    pub noise: NoiseLevel,
}

impl RegressionModel {
    /// Coefficients from `signal` on the columns of `design`, in Gaussian noise.
    ///
    /// # Errors
    /// If the design does not have one column for each coordinate of the signal.
    pub fn new(design: Design, signal: Signal, noise: NoiseLevel) -> Result<Self, ModelError> {
        let (columns, dimension) = (design.columns(), signal.dimension());
        if columns as u64 != dimension {
            return Err(ModelError::DimensionMismatch { columns, dimension });
        }
        Ok(Self { design, signal, noise, signal_to_noise: None })
    }

    /// Scales each draw of `β` so that `E ‖Xβ‖² / (nσ²)` equals `ratio`.
    ///
    /// # Errors
    /// Unless `ratio` is finite and positive.
    pub fn with_signal_to_noise(self, ratio: f64) -> Result<Self, ModelError> {
        if !(ratio > 0.0 && ratio.is_finite()) {
            let (name, requirement) = ("the signal-to-noise ratio", "finite and positive");
            return Err(InvalidParameter { name, requirement, value: ratio }.into());
        }
        Ok(Self { signal_to_noise: Some(ratio), ..self })
    }

    /// The law of `X`.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The noise level `σ`.
    pub fn noise(&self) -> NoiseLevel {
        self.noise
    }

    /// Draws one data set.
    ///
    /// # Errors
    /// If the response overflows, or a signal-to-noise ratio is set and `Xβ` is zero.
    pub fn draw(&self, rng: &mut Stream) -> Result<RegressionSample, ModelError> {
        let mut truth = self.signal.draw(rng);
        if let Some(ratio) = self.signal_to_noise {
            self.rescale(&mut truth, ratio)?;
        }
        let x = self.design.draw(rng);
        let means = product(&x, &truth);
        let y: Vec<f64> = means.iter().map(|m| m + self.noise.get() * gaussian(rng)).collect();
        if !y.iter().all(|value| value.is_finite()) {
            return Err(ModelError::Overflow);
        }
        Ok(RegressionSample { x, y, truth, noise: self.noise })
    }

    fn rescale(&self, truth: &mut Truth, ratio: f64) -> Result<(), ModelError> {
        // First to sizes near one, whose squares neither overflow nor underflow.
        let largest = self.signal.largest_size();
        truth.values.iter_mut().for_each(|value| *value /= largest);
        let mean_square = self.design.mean_square(truth);
        if !mean_square.is_finite() {
            return Err(ModelError::Overflow);
        } else if mean_square <= 0.0 {
            return Err(ModelError::NoSignal);
        }
        let scale = self.noise.get() * (ratio.sqrt() / mean_square.sqrt());
        truth.values.iter_mut().for_each(|value| *value *= scale);
        Ok(())
    }
}
