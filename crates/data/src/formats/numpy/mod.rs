//! NumPy's `.npy` and `.npz` files.

mod array;

use std::io::Read;

use self::array::Array;
use super::archive::Archive;
use super::damaged;
use crate::DataError;
use crate::file::Source;
use crate::grid::{Grid, Roles};

/// One array, whose columns are named x1, x2, ...
pub(super) fn read_npy(source: Source, roles: Roles) -> Result<Grid, DataError> {
    let length = source.length();
    let array = Array::open(source, length)?;
    let mut grid = new_grid(array.rows, array.columns, None, roles)?;
    array.read(&mut grid, 0)?;
    Ok(grid)
}

/// The arrays `X` and `y`, of which one may be absent. Others, such as the true coefficients of a
/// simulation, must not become candidates just because they have the right length.
pub(super) fn read_npz(mut archive: Archive, roles: Roles) -> Result<Grid, DataError> {
    let entries = archive.file_names().flatten();
    let mut others: Vec<String> =
        entries.map(|entry| entry.strip_suffix(".npy").unwrap_or(&entry).to_owned()).collect();
    let mut take = |spellings: [&str; 2]| {
        let index = spellings.iter().find_map(|&name| others.iter().position(|n| n == name))?;
        Some(others.remove(index))
    };
    let (x, y) = (take(["X", "x"]), take(["y", "Y"]));
    let mut shape = |name: &Option<String>| {
        let open = |name| open(&mut archive, name).map(|array| (array.rows, array.columns));
        name.as_deref().map(open).transpose()
    };
    let (rows, width) = match (shape(&x)?, shape(&y)?) {
        (Some((rows, width)), None) => Ok((rows, width)),
        (None, Some((rows, 1))) => Ok((rows, 0)),
        (Some((rows, width)), Some((length, 1))) if length == rows => Ok((rows, width)),
        (Some((rows, _)), Some((length, 1))) => {
            Err(format!("X has {rows} rows, but y has {length}"))
        }
        (_, Some((_, width))) => Err(format!("y has {width} columns, and must have one")),
        (None, None) => Err(format!(
            "there is no array named X or y, only {}; save with numpy.savez(file, X=X, y=y)",
            others.join(", ")
        )),
    }
    .map_err(DataError::UnusableArray)?;
    let mut grid = new_grid(rows, width, y.clone(), roles)?;
    for (name, first) in [(x, 0), (y, width)] {
        if let Some(name) = name {
            open(&mut archive, &name)?.read(&mut grid, first)?;
        }
    }
    if !others.is_empty() {
        grid.notes.push(format!("Only X and y were read, not {}.", others.join(", ")));
    }
    Ok(grid)
}

fn open<'a>(archive: &'a mut Archive, name: &str) -> Result<Array<impl Read + use<'a>>, DataError> {
    let entry = archive.by_name(&format!("{name}.npy")).map_err(damaged(".npz"))?;
    let length = entry.size();
    Array::open(entry, Some(length))
}

/// Room for `width` numbered columns, and then one that is named `last`.
fn new_grid(
    rows: usize,
    width: usize,
    last: Option<String>,
    roles: Roles,
) -> Result<Grid, DataError> {
    Grid::check_width(width)?;
    let names: Vec<String> = (1..=width).map(|index| format!("x{index}")).chain(last).collect();
    let roles = roles(&names)?;
    let mut grid = Grid::new(names, roles)?;
    grid.reserve(rows)?;
    grid.rows = rows;
    Ok(grid)
}
