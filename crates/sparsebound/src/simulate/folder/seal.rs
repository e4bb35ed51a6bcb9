//! Lines of JSON that carry their own digest, so that one which was torn or altered is never believed.

use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::super::SimulateError;
use super::super::outline::digest;
use super::FORMAT;

#[derive(Deserialize, Serialize)]
struct Sealed<'a> {
    format: u32,
    digest: &'a str,
    #[serde(borrow)]
    record: &'a RawValue,
}

/// The number of a format that this release cannot read.
pub(super) struct OtherFormat(u32);

impl OtherFormat {
    pub(super) fn refusal(self, folder: &Path) -> SimulateError {
        let reason =
            format!("has a file in format {}, and this release reads format {FORMAT}", self.0);
        SimulateError::folder(folder, reason)
    }
}

pub(super) fn seal(out: &mut dyn Write, record: &impl Serialize) -> io::Result<()> {
    let record = &to_raw_value(record)?;
    serde_json::to_writer(&mut *out, &Sealed { format: FORMAT, digest: &digest(record), record })?;
    writeln!(out)
}

/// What was sealed in `bytes`, or `None` if they are damaged or were never ours.
pub(super) fn unseal<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<T>, OtherFormat> {
    match serde_json::from_slice::<Sealed>(bytes) {
        Ok(Sealed { format, .. }) if format != FORMAT => Err(OtherFormat(format)),
        Ok(sealed) if sealed.digest == digest(sealed.record) => {
            Ok(serde_json::from_str(sealed.record.get()).ok())
        }
        _ => Ok(None),
    }
}
