//! A sparse estimate of a vector of means, with the number of false picks to expect.
//!
//! ```
//! use sparsebound::denoise::{Options, denoise};
//!
//! let y = [0.3, -9.0, 0.9, -0.2, 8.0, 0.1, -0.7, 0.4, -0.5, 0.6];
//! let found = denoise(&y, &Options::default())?;
//! assert_eq!(found.support, [1, 4]);
//! assert_eq!(found.estimates, [-9.0, 8.0]);
//! assert!((found.sigma - 0.55 / 0.6745).abs() < 1e-4);
//! # Ok::<(), sparsebound::denoise::DenoiseError>(())
//! ```

mod noise;
mod options;
mod plot;
mod result;

use std::borrow::Cow;

use sparsebound_core::{Cancel, NoiseLevel, normal};
use sparsebound_estimators::means::{Estimate, PickChance, Support, median};

use self::noise::Scores;
pub use self::options::{Center, DenoiseError, Options};
pub use self::result::{Denoised, Pick};
use crate::rules;
use crate::vector::{Checked, missing_note};

/// How many of the largest picks are described.
const LEADERS: usize = 20;

/// Estimates the means of `y`, in which NaN is a missing value.
///
/// # Errors
/// If an option or a value cannot be used, or sigma is not given and its estimate is zero.
pub fn denoise(y: &[f64], options: &Options) -> Result<Denoised, DenoiseError> {
    denoise_with(y, None, options, &Cancel::new())
}

/// As [`denoise`]. Given standard `errors`, it applies the rule to `(y − center) / errors`.
///
/// # Errors
/// As for [`denoise`], or if it is cancelled.
pub fn denoise_with(
    y: &[f64],
    errors: Option<&[f64]>,
    options: &Options,
    cancel: &Cancel,
) -> Result<Denoised, DenoiseError> {
    options.check()?;
    run(y, errors, options, cancel).map_err(|error| {
        let values = Checked::finite(y, options.drop_missing);
        let fault = (!cancel.is_cancelled()).then(|| values.first_fault()).flatten();
        fault.map_or(error, DenoiseError::Value)
    })
}

fn run(
    y: &[f64],
    errors: Option<&[f64]>,
    options: &Options,
    cancel: &Cancel,
) -> Result<Denoised, DenoiseError> {
    let mut scores =
        errors.map_or(Ok(Cow::Borrowed(y)), |errors| usable(y, errors, options, cancel))?;
    let missing = Checked::finite(&scores, options.drop_missing).missing(cancel)?;
    let present = y.len() - missing.len();
    if present == 0 {
        return Err(DenoiseError::Empty);
    }
    let center = match options.center {
        Center::Value(center) => center,
        Center::Median => median(&scores, present, cancel)?,
    };
    if let Some(errors) = errors {
        for (score, error) in scores.to_mut().iter_mut().zip(errors) {
            cancel.check()?;
            *score = (*score - center) / error;
        }
    }
    let (scores_center, given_sigma) = match errors {
        Some(_) => (0.0, options.sigma.or(Some(1.0))),
        None => (center, options.sigma),
    };
    let scores = Scores { values: &scores, present, options, cancel };
    let mut notes: Vec<String> = missing_note(&missing, y.len()).into_iter().collect();
    if options.center == Center::Median {
        notes.push(format!("The center is the median, {center}."));
    }
    let noise = scores.noise(scores_center, given_sigma, &mut notes)?;

    let rule = options.resolve(present, noise.level)?;
    let prepared = rule.prepare(present as u64, noise.level)?;
    let Estimate { support, values: mut estimates, threshold } =
        prepared.estimate_about(scores.values, scores_center, cancel)?;
    if let Some(errors) = errors {
        for (estimate, place) in estimates.iter_mut().zip(support.iter()) {
            cancel.check()?;
            let is_unshrunk = *estimate == scores.values[place];
            *estimate = if is_unshrunk { y[place] } else { center + *estimate * errors[place] };
        }
    }
    let count = support.len();
    if options.max_size == Some(count as u64) && count < present {
        notes.push(format!("The cap of {count} picks was reached, and may have decided."));
    }
    let size = |place: usize| (scores.values[place] - scores_center) / noise.level.get();
    let (chance, is_exact) = match prepared.pick_chance(noise.level) {
        PickChance::Exactly(chance) => (chance, true),
        PickChance::AtLeast(chance) => (chance, false),
    };
    Ok(Denoised {
        rule: options.rule,
        parameters: rules::parameters(&rule).into_iter().collect(),
        rows_used: present,
        center,
        sigma: noise.level.get(),
        sigma_estimated: given_sigma.is_none(),
        standard_errors: errors.is_some(),
        threshold: threshold.is_finite().then_some(threshold),
        count,
        expected_false: expected_false(threshold, noise.level, noise.null_count).min(count as f64),
        noise_fwer: chance,
        noise_fwer_exact: is_exact,
        other_null: noise.other,
        leaders: leaders(&support, &estimates, y, size, cancel)?,
        support,
        estimates,
        missing,
        notes,
    })
}

/// A copy of `y` in which a row that lacks its standard error is missing.
fn usable(
    y: &[f64],
    errors: &[f64],
    options: &Options,
    cancel: &Cancel,
) -> Result<Cow<'static, [f64]>, DenoiseError> {
    if errors.len() != y.len() {
        return Err(DenoiseError::Lengths(y.len(), errors.len()));
    }
    let checked = Checked {
        range: [0.0_f64.next_up(), f64::MAX],
        requirement: "each must be positive",
        ..Checked::finite(errors, options.drop_missing)
    };
    if let Some(fault) = checked.first_fault() {
        return Err(DenoiseError::StandardError(fault));
    }
    let mut usable = Vec::with_capacity(y.len());
    for (&value, error) in y.iter().zip(errors) {
        cancel.check()?;
        usable.push(if error.is_nan() && value.is_finite() { f64::NAN } else { value });
    }
    Ok(usable.into())
}

/// How many of `nulls` values of Gaussian noise reach `threshold`, on average.
fn expected_false(threshold: f64, noise: NoiseLevel, nulls: usize) -> f64 {
    nulls as f64 * 2.0 * normal::sf(threshold / noise.get())
}

/// The picks with the largest `score` in size, largest first.
fn leaders(
    support: &Support,
    estimates: &[f64],
    y: &[f64],
    score: impl Fn(usize) -> f64,
    cancel: &Cancel,
) -> Result<Vec<Pick>, DenoiseError> {
    let mut leaders: Vec<Pick> = Vec::new();
    for (place, &estimate) in support.iter().zip(estimates) {
        cancel.check()?;
        let z = score(place);
        if leaders.get(LEADERS - 1).is_none_or(|last| z.abs() > last.z.abs()) {
            let rank = leaders.partition_point(|pick| pick.z.abs() >= z.abs());
            leaders.insert(rank, Pick { row: place + 1, id: None, value: y[place], z, estimate });
            leaders.truncate(LEADERS);
        }
    }
    Ok(leaders)
}
