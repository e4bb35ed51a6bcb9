//! One column of a table, however it was saved.

use sparsebound_data::{DataError, Entry, Vector, VectorRequest};

fn read(text: &str, column: Option<&str>) -> Result<Vector, DataError> {
    Vector::read(text.as_bytes(), VectorRequest { column, errors: None, keep_all: true })
}

fn values(text: &str, column: Option<&str>) -> String {
    read(text, column).map_or_else(|error| error.to_string(), |read| format!("{:?}", read.values()))
}

#[test]
fn every_form_gives_the_same_values() {
    for text in [
        "z\n0.5\nNA\n-2\n",
        "0.5\nnan\n-2",
        "\u{feff}0.5\r\nNA\r\n-2\r\n",
        "z\n0.5\n\n-2\n",
        "\n\n0.5\n \n-2\n\n \n",
        "\r\nz\r\n0.5\r\n\r\n-2\r\n\r\n",
        "z\r0.5\r\r-2\r\r",
        "z\r\r\n0.5\r\r\n\"\"\r\r\n-2\r\r\n",
        "z,\n0.5,\n,\n-2,\n,\n",
        "# z\n5e-1\nnan\n-2\n",
        "z\n0.5\n\"\"\n-2\n",
        "\"z\"\n\"0,5\"\n\"\"\n\"-2\"\n",
        "z\n0,5\nNA\n-2,0\n",
        "Results, by gene\n# run 3\n\nz\n0.5\nNA\n-2\n",
        ",0\n0,0.5\n1,\n2,-2\n",
        "\"\",\"x\"\n\"1\",0.5\n\"2\",NA\n\"3\",-2\n",
        "gene;z;remark\nA;0,5;\nB;;lost\nC;-2;\n",
        "A\t0.5\nB\tNA\nC\t-2\n",
    ] {
        assert_eq!(values(text, None), "[0.5, NaN, -2.0]", "{text:?}");
    }
    assert_eq!(values("id,z\nA,\nB,1\n", None), "[NaN, 1.0]");
}

#[test]
fn what_is_in_doubt_is_refused_until_the_column_is_named() {
    for (text, cause, column, right) in [
        ("0\n0.5\n", "header or data", "0", "[0.5]"),
        ("0\n0.5\n", "header or data", "x1", "[0.0, 0.5]"),
        ("town,2020\nA,3\n", "header or data", "2020", "[3.0]"),
        ("id,z\n1,0.5\n", "id and z", "z", "[0.5]"),
        ("0.1,0.5\n0.2,0.6\n", "x1 and x2", "x2", "[0.5, 0.6]"),
    ] {
        assert!(values(text, None).contains(cause), "{}", values(text, None));
        assert_eq!(values(text, Some(column)), right);
    }
}

#[test]
fn a_bad_value_is_never_taken_for_a_title_or_a_label() {
    for (text, cause) in [
        ("p value\n<0.001\n0.5\n", "\"<0.001\" in column p value, row 1"),
        ("<0.001\n0.5\n", "header or data"),
        ("n/a\n0.5\n", "header or data"),
        ("p\nlow\n0.5\n", "\"low\" in column p, row 1"),
        ("id,p\nA,<0.001\nB,0.5\n", "\"<0.001\" in column p, row 1"),
        ("id,p\n1,<0.001\n2,0.5\n", "id and p"),
        ("id,p\nA,low\n", "none of the columns"),
        ("id,z\nA,1\nB,2.5\nTotal,3.5\n", "totals"),
    ] {
        assert!(values(text, None).contains(cause), "{}", values(text, None));
    }
}

#[test]
fn a_blank_line_keeps_its_row_only_in_a_single_column() -> Result<(), DataError> {
    assert_eq!(values("z\n\n1\n\"\"\n\n", None), "[NaN, 1.0, NaN]");
    assert_eq!(values("id,z\n\nA,1\n\nB,2\n", None), "[1.0, 2.0]");
    assert!(values("z\n1\n\n\nlow\n", None).contains("row 4"));
    assert!(read("z\n1\n\n2\n", None)?.notes[0].contains("blank line"));
    assert!(read("z\r\n1\r\n2\r\n\r\n", None)?.notes.is_empty());
    Ok(())
}

#[test]
fn a_line_end_that_is_cut_between_blocks_is_no_blank_line() -> Result<(), DataError> {
    for end in ["\n", "\r", "\r\n", "\r\r\n"] {
        // Each length of the first value moves every cut by a byte.
        for (shift, blank) in (1..8).flat_map(|shift| [(shift, 0), (shift, 2500)]) {
            let cell = |row: usize| if row == blank { String::new() } else { row.to_string() };
            let lines = ["z".into(), "0".repeat(shift)].into_iter().chain((1..3000).map(cell));
            let vector = read(&lines.map(|line| line + end).collect::<String>(), None)?;
            let found = vector.values().iter().map(|v| (!v.is_nan()).then_some(*v as usize));
            assert!(found.eq((0..3000).map(|row| (row == 0 || row != blank).then_some(row))));
        }
    }
    Ok(())
}

#[test]
fn a_long_column_of_identifiers_comes_back_as_it_was() -> Result<(), DataError> {
    let id = |row: usize| format!("{row:050}");
    let text =
        (0..100_000).fold("id,z\n".to_owned(), |text, row| text + &format!("{},{row}\n", id(row)));
    let mut vector = read(&text, Some("z"))?;
    assert_eq!(vector.labels(&[99_999, 3, 3])?, Some(vec![id(99_999), id(3), id(3)]));
    let mut rows = 0;
    vector.for_each_row(|value, row| {
        assert_eq!((row, value), (&[Entry::Text(id(rows)), Entry::Number(value)][..], rows as f64));
        rows += 1;
        Ok(())
    })?;
    assert_eq!(rows, 100_000);
    Ok(())
}
