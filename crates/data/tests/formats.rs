//! Files from real writers, made by `files/write.py`, give the table that was written.

use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use sparsebound_data::{DataError, Dataset, Entry, Schema, TableFile, Vector, VectorRequest};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

fn open(name: &str) -> TableFile<'static> {
    TableFile::open(path(name)).expect("the file exists")
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).expect("the file exists")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("a vector takes any bytes")
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// The file read from disk, from a stream, and from a gzipped stream.
fn each_way(name: &str, schema: &Schema) -> [Dataset<'static>; 3] {
    let bytes = bytes(name);
    let packed = if name.ends_with(".gz") { bytes.clone() } else { gzip(&bytes) };
    [open(name), bytes.as_slice().into(), packed.as_slice().into()]
        .map(|file| Dataset::read(file, schema).unwrap_or_else(|error| panic!("{name}: {error}")))
}

#[track_caller]
fn assert_refused(outcome: Result<Dataset, DataError>, cause: &str) {
    let message = outcome.expect_err(cause).to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

#[test]
fn every_format_gives_the_clean_table() {
    for (name, note) in [
        ("clean.csv", ""),
        ("clean.csv.gz", "unnamed first column"),
        ("clean_index.parquet", "__index_level_0__ is pandas's index"),
        ("clean_named_index.parquet", "plot is pandas's index"),
        ("clean_polars.parquet", ""),
        ("clean_codecs.parquet", ""),
        ("clean_offset.xlsx", "unnamed first column"),
        ("clean_sheets.xlsx", "Skipped 1 line above the header. Read sheet Data"),
    ] {
        for data in each_way(name, &Schema::new("y")) {
            assert_eq!(data.column_names, ["a", "soil"], "{name}");
            assert_eq!(data.x.as_slice(), [1.5, -0.25, 4.0, 7.0, 1.0, 0.0, 1.0, 0.0], "{name}");
            assert_eq!(data.y, [2.0, 3.5, 1.0, 0.0], "{name}");
            assert!(data.notes.join(" ").contains(note), "{name}: {:?}", data.notes);
        }
    }
}

#[test]
fn every_member_of_a_gzip_file_is_read() {
    let file = [gzip(b"a,y\n1,2\n"), gzip(b"3,4\n")].concat();
    assert_eq!(Dataset::read(&file[..], &Schema::new("y")).unwrap().y, [2.0, 4.0]);
}

#[test]
fn parquet_types_keep_their_values() {
    let schema = Schema {
        exclude: names(&["list", "record"]),
        factor: names(&["code"]),
        drop_missing: true,
        ..Schema::new("y")
    };
    let data = Dataset::read(open("types.parquet"), &schema).unwrap();
    let expected = [
        ("flag", [1.0, 0.0, 1.0]),
        ("i8", [-128.0, 127.0, 0.0]),
        ("u32", [4_294_967_295.0, 1.0, 0.0]),
        ("u64", [2_f64.powi(64), 1.0, 0.0]),
        ("f16", [0.5, -2.0, 0.0]),
        ("f32", [0.25, -2.0, 0.0]),
        ("short_decimal", [0.1, -1234.56, 7.0]),
        ("long_decimal", [0.1, -1234.56, 7.0]),
        ("digits", [1.5, 2.0, 3.0]),
        ("code", [0.0, 1.0, 1.0]),
        ("day", [1.0, 0.0, 0.0]),
        ("moment", [1.0, 0.0, 0.0]),
    ];
    assert_eq!(data.column_names, expected.map(|(name, _)| name));
    assert_eq!(data.x.as_slice(), expected.map(|(_, values)| values).as_flattened());
    assert_eq!(data.y, [1.0, 2.0, 4.0]);
    let notes = data.notes.join(" ");
    assert!(notes.contains(r#"1 for "2024-01-31" and 0 for "1969-12-31"."#), "{notes}");
    assert!(notes.contains(r#"1 for "2024-01-31" and 0 for "1969-12-31 09:30:00"."#), "{notes}");

    let strict = Schema { drop_missing: false, ..schema };
    assert_refused(Dataset::read(open("types.parquet"), &strict), "column flag, row 3");
    assert_refused(Dataset::read(open("types.parquet"), &Schema::new("y")), "list holds lists");
}

#[test]
fn a_sheet_is_never_guessed() {
    let read = |file, response| Dataset::read(file, &Schema::new(response));
    let book = || open("sheets.xlsx");
    assert_refused(read(book(), "y"), "sheets North, South all have");
    assert_refused(read(book(), "q"), "none of the sheets North, South, Cells, Stray");
    assert_refused(read(book().sheet("East"), "y"), "the sheets are North, South");
    assert_refused(read(open("clean.csv").sheet("North"), "y"), "not an .xlsx workbook");
    assert_eq!(read(book().sheet("south"), "y").unwrap().y, [10.0, 20.0]);
}

#[test]
fn a_sheets_cells_mean_what_they_show() {
    let read = |exclude: &[&str]| {
        let schema = Schema { exclude: names(exclude), drop_missing: true, ..Schema::new("z") };
        Dataset::read(open("sheets.xlsx"), &schema)
    };
    assert_refused(read(&[]), "\"#DIV/0!\" in column ratio, row 2");
    assert_refused(read(&["ratio"]), "the formula in column sum, row 3 has no value");
    assert_eq!(read(&["ratio", "sum"]).unwrap().y, [2.0, 4.0]);
    let data = read(&["ratio", "sum", "gap"]).unwrap();
    assert_eq!(data.x.as_slice(), [1., 0., 1., 0., 1., 0., 1., 0., 0., 1., 0., 1.]);
    let notes = data.notes.join(" ");
    assert!(notes.contains(r#"1 for "2024-01-31" and 0 for "1969-12-31 09:30:00""#), "{notes}");
    assert!(notes.contains(r#"1 for "17:00:00" and 0 for "09:30:00""#), "{notes}");
    assert_refused(Dataset::read(open("sheets.xlsx"), &Schema::new("w")), "no name for \"check\"");
}

#[test]
fn an_empty_cell_in_a_sheet_of_one_column_keeps_its_row() {
    let vector = Vector::read(open("column.xlsx"), VectorRequest::default()).unwrap();
    assert_eq!(format!("{:?}", vector.values()), "[0.5, NaN, NaN, -2.0]");
}

#[test]
fn arrays_are_read_in_any_type_and_layout() {
    for (name, response) in [
        ("big_endian.npy", "x3"),
        ("fortran.npy", "x3"),
        ("plain.npz", "y"),
        ("compressed.npz", "y"),
    ] {
        for data in each_way(name, &Schema::new(response)) {
            assert_eq!(data.column_names, ["x1", "x2"], "{name}");
            assert_eq!(data.x.as_slice(), [1.0, 2.0, 3.0, 0.0, 5.0, 100.0], "{name}");
            assert_eq!(data.y, [7.0, 8.0, 9.0], "{name}");
        }
    }
    for (name, cause) in [
        ("unnamed.npz", "no array named X or y, only arr_0, arr_1"),
        ("uneven.npz", "X has 3 rows, but y has 2"),
        ("complex.npy", "dtype '<c16'"),
        ("cube.npy", "shape [1, 2, 3]"),
    ] {
        assert_refused(Dataset::read(open(name), &Schema::new("x1")), cause);
    }
}

/// A `.npy` file that claims `shape`.
fn npy(shape: &str, fortran: &str, values: impl Iterator<Item = f64>) -> Vec<u8> {
    let header = format!("{{'descr': '<f8', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    let mut file = [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..]].concat();
    file.extend(header.bytes().chain(values.flat_map(f64::to_le_bytes)));
    file
}

#[test]
fn arrays_longer_than_a_batch_keep_their_order() {
    let rows = 70_001;
    for (fortran, row_step, column_step) in [("False", 3, 1), ("True", 1, rows)] {
        let file = npy(&format!("{rows}, 3"), fortran, (0..3 * rows).map(f64::from));
        let data = Dataset::read(&file[..], &Schema::new("x3")).unwrap();
        let expected = (0..3).flat_map(|j| (0..rows).map(move |i| i * row_step + j * column_step));
        assert!(data.x.as_slice().iter().chain(&data.y).copied().eq(expected.map(f64::from)));
    }
}

#[test]
fn a_bad_value_far_down_an_array_is_named_with_its_row() {
    for (value, cause) in [(f64::NAN, "missing value"), (f64::INFINITY, "non-finite value")] {
        let file = npy(
            "70000, 2",
            "False",
            (0..140_000).map(|at| if at == 139_000 { value } else { 1.0 }),
        );
        let read = || Dataset::read(&file[..], &Schema::new("x2"));
        assert_refused(read(), cause);
        assert_refused(read(), "column x1, row 69501");
    }
}

#[test]
fn a_damaged_header_is_refused_at_once_and_in_few_words() {
    let read = |file: &[u8]| Dataset::read(file, &Schema::new("x1"));
    assert_refused(read(b"\x93NUMPY\x02\0\xff\xff\xff\xff{"), "claims 4294967295 bytes");
    for shape in ["[".repeat(60), "1 ".repeat(4000)] {
        let file = npy(&shape, "False", std::iter::empty());
        assert!(read(&file).unwrap_err().to_string().len() < 200);
    }
}

#[test]
fn a_header_that_promises_too_much_is_refused_with_the_limit() {
    for shape in ["1000000000000, 100", "2, 1000000000000000"] {
        let file = npy(shape, "False", std::iter::empty());
        assert_refused(Dataset::read(&file[..], &Schema::new("x1")), "of memory, but the");
    }
    let overflowing = npy("4294967296, 4294967296", "False", std::iter::empty());
    assert!(Dataset::read(&overflowing[..], &Schema::new("x1")).is_err());
}

#[test]
fn damaged_files_are_refused_or_read_rightly() {
    // Without a checksum over all of a file, a changed byte may be a changed value.
    for (name, response, checksummed) in [
        ("clean.csv.gz", "y", true),
        ("clean_offset.xlsx", "y", true),
        ("compressed.npz", "y", true),
        ("big_endian.npy", "x3", false),
        ("clean_polars.parquet", "y", false),
        ("clean_codecs.parquet", "y", false),
    ] {
        let (whole, schema) = (bytes(name), Schema::new(response));
        let right = Dataset::read(&whole[..], &schema).unwrap();
        for at in (8..whole.len()).step_by(whole.len().div_ceil(1500)) {
            assert_refused(Dataset::read(&whole[..at], &schema), "damaged or cut short");
            let mut changed = whole.clone();
            changed[at] ^= 1 << (at % 8);
            // Nor do the names in a zip archive have one, so an array may be reported as left out.
            if let Ok(data) = Dataset::read(&changed[..], &schema)
                && checksummed
                && !data.notes.iter().any(|note| note.starts_with("Only X and y"))
            {
                assert_eq!((&data.x, &data.y), (&right.x, &right.y), "{name} at byte {at}");
            }
        }
    }
}

#[test]
fn a_vector_keeps_the_other_columns_of_any_format() -> Result<(), DataError> {
    // The sheet starts with pandas's index.
    for (name, labels, soil) in
        [("clean_polars.parquet", ["-0.25", "4"], 1), ("clean_offset.xlsx", ["1", "2"], 2)]
    {
        let request = VectorRequest { column: Some("y"), errors: None, keep_all: true };
        let (mut vector, mut first) = (Vector::read(open(name), request)?, Vec::new());
        assert_eq!(vector.values(), [2.0, 3.5, 1.0, 0.0]);
        assert_eq!(vector.labels(&[1, 2])?, Some(names(&labels)));
        vector.for_each_row(|_, row| {
            first.push(row[soil] == Entry::Text("sand".into()));
            Ok(())
        })?;
        assert_eq!(first, [true, false, true, false]);
    }
    let unnamed = Vector::read(open("fortran.npy"), VectorRequest::default());
    assert!(matches!(unnamed, Err(DataError::SeveralNumeric(_))));
    Ok(())
}
