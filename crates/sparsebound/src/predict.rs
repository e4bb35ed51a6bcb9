//! A fitted model that can be saved, and applied to other files.
//!
//! ```
//! use sparsebound::data::{Dataset, Schema};
//! use sparsebound::predict::Model;
//! use sparsebound::select::{Options, select};
//!
//! let data = Dataset::read(&b"dose,yield\n1,3\n2,5\n3,7\n4,9\n"[..], &Schema::new("yield"))?;
//! let mut saved = Vec::new();
//! select(&data, &Options::default())?.model.write(&mut saved)?;
//!
//! let result = Model::read(saved.as_slice())?.predict(&b"plot,dose\nA,10\n"[..], false)?;
//! assert!(result.predictions[0].is_some_and(|value| (value - 21.0).abs() < 1e-12));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::iter;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sparsebound_data::{Cancel, DataError, Dataset, Encoding, Frame, NewData, Reading, TableFile};
use sparsebound_report::{Cell, CsvWriter, Table};

use crate::stored::StagedFile;

const FORMAT: u64 = 1;
const HEADER: [&str; 2] = ["row", "prediction"];

/// A linear model, with the recipe for each of its columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    format: u64,
    response: String,
    /// How it was chosen, for people.
    origin: String,
    intercept: f64,
    coefficients: Vec<f64>,
    encoding: Encoding,
}

/// What a model predicts for a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Predictions {
    /// The column that is predicted.
    pub response: String,
    /// One for each row, in order; `None` where a value that the model needs is missing.
    pub predictions: Vec<Option<f64>>,
    /// What was skipped or left without a prediction, in sentences.
    pub notes: Vec<String>,
}

/// Why a model could not be loaded or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PredictError {
    /// The model's file is not JSON, or lacks something.
    #[error("this is not a saved model: {0}")]
    Malformed(String),
    /// The model was saved in this other format.
    #[error("the model is in format {0}, and this version reads format {FORMAT}")]
    Format(u64),
    /// The new data do not suit the model.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The prediction for this row, from 1, overflows.
    #[error("the prediction for row {0} is beyond the range of a double")]
    Overflow(usize),
}

impl Model {
    pub(crate) fn new(
        data: &Dataset,
        origin: String,
        intercept: f64,
        by_column: &[(usize, f64)],
    ) -> Self {
        let (columns, coefficients): (Vec<_>, _) = by_column.iter().copied().unzip();
        let (response, encoding) =
            (data.schema.response.clone(), data.encoding.restricted_to(columns));
        Self { format: FORMAT, response, origin, intercept, coefficients, encoding }
    }

    /// The prediction where every column is zero.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// The name and the coefficient of each column.
    pub fn coefficients(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        iter::zip(self.encoding.column_names(), self.coefficients.iter().copied())
    }

    /// How the columns are made from those of a table.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The same model, for a table in which its inputs have these names.
    ///
    /// # Errors
    /// As for [`Encoding::with_input_names`].
    pub fn with_input_names(self, names: &[String]) -> Result<Self, DataError> {
        Ok(Self { encoding: self.encoding.with_input_names(names)?, ..self })
    }

    /// Reads a model from its JSON.
    ///
    /// # Errors
    /// If it is damaged, or in a format that this version does not know.
    pub fn read(input: impl Read) -> Result<Self, PredictError> {
        let malformed = |error: serde_json::Error| PredictError::Malformed(error.to_string());
        let json: serde_json::Value =
            serde_json::from_reader(BufReader::new(input)).map_err(malformed)?;
        // Checked first, since another format may have other fields.
        if let Some(format) = json["format"].as_u64().filter(|&format| format != FORMAT) {
            return Err(PredictError::Format(format));
        }
        let model = Self::deserialize(json).map_err(malformed)?;
        let (given, needed) = (model.coefficients.len(), model.encoding.column_names().len());
        let mismatch =
            || PredictError::Malformed(format!("it has {given} coefficients for {needed} columns"));
        (given == needed).then_some(model).ok_or_else(mismatch)
    }

    /// Writes the model as JSON, whose numbers read back exactly.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut output, self)?;
        writeln!(output)?;
        output.flush()
    }

    /// Writes the model to `path`, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let staged = StagedFile::create(path.as_ref())?;
        self.write(BufWriter::new(staged.file()))?;
        staged.commit()
    }

    /// Reads from a file the columns that the model needs. With `drop_missing`, a row that lacks
    /// one of their values is no error, and gets no prediction.
    ///
    /// # Errors
    /// If a column is absent, or a cell is missing or cannot be read.
    pub fn read_data<'a>(
        &self,
        input: impl Into<TableFile<'a>>,
        drop_missing: bool,
    ) -> Result<NewData, DataError> {
        NewData::read(input, &self.encoding, Reading { drop_missing, ..Reading::default() })
    }

    /// Applies the model to what [`read_data`](Self::read_data) gave.
    ///
    /// # Errors
    /// If a factor has a level that the model has not seen, or a prediction overflows.
    ///
    /// # Panics
    /// If `data` were read for another model.
    pub fn apply(&self, data: &NewData) -> Result<Predictions, PredictError> {
        assert!(data.encoding() == &self.encoding, "the data were read for another model");
        let coefficients = self.coefficients.iter().copied().enumerate();
        let mut values = data.combine(self.intercept, coefficients)?.into_iter();
        let predictions: Vec<_> =
            data.used.iter().map(|&used| used.then(|| values.next())?).collect();
        if let Some(row) = predictions.iter().position(|p| p.is_some_and(|p| !p.is_finite())) {
            return Err(PredictError::Overflow(row + 1));
        }
        Ok(Predictions { response: self.response.clone(), predictions, notes: data.notes.clone() })
    }

    /// [`read_data`](Self::read_data), then [`apply`](Self::apply).
    ///
    /// # Errors
    /// As for those two.
    pub fn predict<'a>(
        &self,
        input: impl Into<TableFile<'a>>,
        drop_missing: bool,
    ) -> Result<Predictions, PredictError> {
        self.apply(&self.read_data(input, drop_missing)?)
    }

    /// As [`predict`](Self::predict), for columns in memory. A row with no prediction gets NaN.
    ///
    /// # Errors
    /// As for `predict`, and if `cancel` is set.
    pub fn predict_frame(
        &self,
        frame: Frame,
        drop_missing: bool,
        cancel: &Cancel,
    ) -> Result<Vec<f64>, PredictError> {
        let coefficients = self.coefficients.iter().copied().enumerate();
        if let Some(values) = frame.combine(&self.encoding, self.intercept, coefficients, cancel) {
            return Ok(values);
        }
        let reading = Reading { drop_missing, ..Reading::default() };
        let result = self.apply(&NewData::from_frame(frame, &self.encoding, reading, cancel)?)?;
        Ok(result.predictions.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
    }
}

impl Predictions {
    /// The predictions, each with its row.
    pub fn table(&self) -> Table {
        let mut table = Table::new(HEADER).with_digits(7);
        self.rows().for_each(|row| table.push(row));
        table
    }

    /// Writes the same as CSV, with every digit.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_csv(&self, output: impl Write) -> io::Result<()> {
        let mut writer = CsvWriter::new(output, HEADER)?;
        self.rows().try_for_each(|row| writer.write_row(row))?;
        writer.finish()
    }

    fn rows(&self) -> impl Iterator<Item = [Cell; 2]> {
        iter::zip(1_usize.., &self.predictions).map(|(row, &value)| [row.into(), value.into()])
    }
}
