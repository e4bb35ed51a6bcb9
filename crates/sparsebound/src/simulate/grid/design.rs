//! The user's own design.

use std::path::Path;
use std::sync::Arc;

use nalgebra::DMatrix;
use sparsebound_data::{Dataset, TableFile};

use super::super::study::Key;
use super::super::{SimulateError, Study};

/// A design that is the same in every replicate.
pub(in crate::simulate) struct Given {
    pub(in crate::simulate) x: Arc<DMatrix<f64>>,
    pub(super) notes: Vec<String>,
}

impl Given {
    pub(super) fn of(study: &Study) -> Result<Option<Self>, SimulateError> {
        let refuse = |reason: String| study.refusal(Key::Top("design_file"), reason);
        let (mut given, names) = match (&study.design_file, &study.design_matrix) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => {
                return Err(refuse("give a design as a file or in memory, not both".into()));
            }
            (None, Some(x)) => (Self { x: Arc::clone(x), notes: Vec::new() }, Vec::new()),
            (Some(path), None) => read(path, &study.design_exclude)
                .map_err(|error| refuse(format!("{}: {error}", path.display())))?,
        };
        sparsebound_models::Design::fixed(Arc::clone(&given.x))
            .map_err(|error| refuse(error.to_string()))?;
        let standardizes = study.standardize.unwrap_or(true);
        let is_useless = |column: &[f64]| {
            column.iter().all(|&value| value == if standardizes { column[0] } else { 0.0 })
        };
        if let Some(column) = given.x.as_slice().chunks(given.x.nrows()).position(is_useless) {
            let name = names.get(column).cloned().unwrap_or_else(|| (column + 1).to_string());
            return Err(refuse(format!(
                "column {name} of the design is constant: leave it out with `design_exclude`"
            )));
        }
        if standardizes {
            standardize(Arc::make_mut(&mut given.x));
            given.notes.push("The design's columns were given mean 0 and variance 1.".into());
        }
        Ok(Some(given))
    }

    pub(super) fn shape(&self) -> (u64, u64) {
        (self.x.nrows() as u64, self.x.ncols() as u64)
    }
}

fn read(
    path: &Path,
    exclude: &[String],
) -> Result<(Given, Vec<String>), Box<dyn std::error::Error>> {
    let Dataset { x, column_names, notes, .. } =
        Dataset::read_design(TableFile::open(path)?, exclude)?;
    Ok((Given { x: Arc::new(x.into()), notes }, column_names))
}

fn standardize(x: &mut DMatrix<f64>) {
    let root_n = (x.nrows() as f64).sqrt();
    for mut column in x.column_iter_mut() {
        // First to sizes near one, whose squares neither overflow nor underflow.
        column /= column.amax();
        column.add_scalar_mut(-column.mean());
        column *= root_n / column.norm();
    }
}
