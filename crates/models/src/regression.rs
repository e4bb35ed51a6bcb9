//! The regression model `y = Xβ + σZ`.

use std::sync::{Arc, OnceLock};

use nalgebra::DMatrix;
use rand::RngExt;
use sparsebound_core::{Cancel, NoiseLevel, require};

use crate::design::product;
use crate::stream::{gaussian, stream};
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
    design: Design,
    validation_seed: u64,
    validation: OnceLock<Result<Box<Self>, ModelError>>,
}

impl RegressionSample {
    /// `E (xᵀ(β̂ − β))²` at a new row `x` of the design, given the places and values of the non-zero
    /// entries of `β̂`. For a fixed design it is the mean over the rows.
    pub fn prediction_error(&self, estimate: &[(usize, f64)]) -> f64 {
        self.design.mean_square(&self.truth.error_of(estimate))
    }

    /// As many rows again, drawn independently with the same `β`, to tune an estimator on. A fixed
    /// design keeps its rows and gets new noise. Every caller sees the same.
    ///
    /// # Errors
    /// If the response overflows.
    pub fn validation(&self) -> Result<&Self, ModelError> {
        let drawn = self.validation.get_or_init(|| {
            let rng = &mut stream(self.validation_seed, 0);
            Self::draw(&self.design, self.truth.clone(), self.noise, None, rng).map(Box::new)
        });
        drawn.as_deref().map_err(Clone::clone)
    }

    fn draw(
        design: &Design,
        truth: Truth,
        noise: NoiseLevel,
        cancel: Option<&Cancel>,
        rng: &mut Stream,
    ) -> Result<Self, ModelError> {
        let x = design.draw(cancel, rng)?;
        let means = product(&x, &truth);
        let y: Vec<f64> = means.iter().map(|mean| mean + noise.get() * gaussian(rng)).collect();
        if !y.iter().all(|value| value.is_finite()) {
            return Err(ModelError::Overflow);
        }
        let (design, validation_seed) = (design.clone(), rng.random());
        Ok(Self { x, y, truth, noise, design, validation_seed, validation: OnceLock::new() })
    }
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
        let is_valid = ratio > 0.0 && ratio.is_finite();
        require(is_valid, "the signal-to-noise ratio", "finite and positive", ratio)?;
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
        self.draw_unless(None, rng)
    }

    /// [`draw`](Self::draw), which gives up soon after `cancel` is set.
    ///
    /// # Errors
    /// As for [`draw`](Self::draw), and if it gave up.
    pub fn draw_unless(
        &self,
        cancel: Option<&Cancel>,
        rng: &mut Stream,
    ) -> Result<RegressionSample, ModelError> {
        let mut truth = self.signal.draw(rng);
        if let Some(ratio) = self.signal_to_noise {
            self.rescale(&mut truth, ratio)?;
        }
        RegressionSample::draw(&self.design, truth, self.noise, cancel, rng)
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
