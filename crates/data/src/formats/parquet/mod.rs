//! Parquet files.

mod values;

use parquet::basic::Repetition;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::Type;

use self::values::Destination;
use super::damaged;
use crate::DataError;
use crate::cell::composed;
use crate::file::Source;
use crate::grid::{Grid, Roles};
use crate::schema::Role;

const FORMAT: &str = "Parquet";

pub(super) fn read(source: Source, roles: Roles) -> Result<Grid, DataError> {
    let file: Box<dyn FileReader> = match source {
        Source::File(file, _) => {
            Box::new(SerializedFileReader::new(file).map_err(damaged(FORMAT))?)
        }
        stream => {
            let bytes = bytes::Bytes::from(stream.into_bytes()?);
            Box::new(SerializedFileReader::new(bytes).map_err(damaged(FORMAT))?)
        }
    };
    let metadata = file.metadata().file_metadata();
    let mut grid = new_grid(metadata, roles)?;
    let promised = usize::try_from(metadata.num_rows()).map_err(damaged(FORMAT))?;
    grid.reserve(promised)?;
    let schema = metadata.schema_descr();
    for index in 0..file.num_row_groups() {
        let group = file.get_row_group(index).map_err(damaged(FORMAT))?;
        let rows = usize::try_from(group.metadata().num_rows()).map_err(damaged(FORMAT))?;
        grid.grow(rows, None)?;
        for leaf in 0..schema.num_columns() {
            let column = schema.get_column_root_idx(leaf);
            if !grid.columns[column].is_ignored() {
                let reader = group.get_column_reader(leaf).map_err(damaged(FORMAT))?;
                let destination = Destination { column, row: grid.rows, grid: &mut grid };
                values::read(reader, &schema.column(leaf), rows, destination)?;
            }
        }
        grid.rows += rows;
    }
    if grid.rows != promised {
        return Err(damaged(FORMAT)(format!("it has {} of its {promised} rows", grid.rows)));
    }
    Ok(grid)
}

/// A column for each top-level field.
fn new_grid(metadata: &FileMetaData, roles: Roles) -> Result<Grid, DataError> {
    let fields = metadata.schema().get_fields();
    if fields.is_empty() {
        return Err(DataError::Empty);
    }
    let names: Vec<String> =
        fields.iter().map(|f| composed(f.name().trim()).into_owned()).collect();
    let mut roles = roles(&names)?;
    let (index, mut notes) = (pandas_index(metadata).unwrap_or_default(), Vec::new());
    for (field, role) in fields.iter().zip(&mut roles) {
        let name = field.name();
        if *role == Role::Candidate && index.iter().any(|level| level == name) {
            *role = Role::Excluded;
            notes.push(format!("{name} is pandas's index, and was set aside as a row label."));
        } else if matches!(role, Role::Carried | Role::Undecided) && is_nested(field) {
            *role = Role::Excluded;
            notes.push(format!("{name} holds lists or records, and was left out."));
        } else if *role == Role::Undecided && index.iter().any(|level| level == name) {
            *role = Role::Carried;
        }
    }
    let mut grid = Grid::new(names, roles)?;
    for (field, column) in fields.iter().zip(&grid.columns) {
        if is_nested(field) && !column.is_ignored() {
            return Err(DataError::NestedColumn(field.name().to_owned()));
        }
    }
    grid.notes = notes;
    Ok(grid)
}

fn is_nested(field: &Type) -> bool {
    field.is_group() || field.get_basic_info().repetition() == Repetition::REPEATED
}

/// The columns in which pandas stored a data frame's index.
fn pandas_index(metadata: &FileMetaData) -> Option<Vec<String>> {
    let entry = metadata.key_value_metadata()?.iter().find(|entry| entry.key == "pandas")?;
    let description: serde_json::Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    // A plain range is described here by an object, and has no column.
    let levels = description["index_columns"].as_array()?.iter();
    Some(levels.filter_map(|level| Some(level.as_str()?.to_owned())).collect())
}
