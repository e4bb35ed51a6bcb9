//! Files as people save them give the clean file's result, or an error that names the cause.

use sparsebound_data::{DataError, Dataset, Schema};

const CLEAN: &str = "a,soil,y\n1.5,sand,2\n-0.25,clay,3.5\n4,sand,1\n7,clay,0\n";

fn read(file: impl AsRef<[u8]>) -> Result<Dataset<'static>, DataError> {
    Dataset::read(file.as_ref(), &Schema::new("y"))
}

#[track_caller]
fn assert_refused(outcome: Result<Dataset, DataError>, cause: &str) {
    let message = outcome.expect_err(cause).to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

/// `CLEAN` with each line changed; the header is line 0.
fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

/// `CLEAN` behind a first column with this header, and cells made from the row's number.
fn labelled(header: &str, label: impl Fn(usize) -> String) -> String {
    each_line(|row, line| match row {
        0 => format!("{header}{line}"),
        _ => format!("{},{line}", label(row)),
    })
}

#[test]
fn saved_forms_give_the_clean_result() {
    let continental = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " ,\u{a0} "),
        CLEAN.replace('-', "−"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', "\n\n  \n,,\n"),
        CLEAN.replace(",sand", ", \"sand\""),
        continental.replace(';', "\t"),
        format!("sep=;\n{continental}"),
        format!("Trial 7, second year\n{continental}"),
        format!("\u{feff}{CLEAN}"),
        format!("Trial,,\n,,\n{CLEAN}"),
        format!("Year,2020\nSite,north\n{CLEAN}"),
        format!("# one, two, three\n# four, five, six, seven\n{CLEAN}"),
        format!("Year,2020,\nSite,north,\n{CLEAN}"),
        format!("inputs,,output\n{CLEAN}"),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        each_line(|row, line| format!("{line}{}", if row > 0 { "," } else { "" })),
        each_line(|_, line| line.replacen(',', ",,", 1)),
        labelled("\"\",", |row| format!("\"{row}\"")),
        labelled("", |row| row.to_string()),
        labelled("name,", |row| format!("\"plot {row},\nnorth\"")),
        labelled("day,", |row| format!("2024-01-0{row}")),
        labelled("remarks,", |_| String::new()),
        continental,
    ];
    let marked = format!("\u{feff}{CLEAN}");
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|order| marked.encode_utf16().flat_map(order).collect::<Vec<u8>>());
    for file in texts.map(String::into_bytes).into_iter().chain(utf16) {
        let shown = String::from_utf8_lossy(&file);
        let data = read(&file).unwrap_or_else(|error| panic!("{shown:?}: {error}"));
        assert_eq!(data.column_names, ["a", "soil"], "{shown:?}");
        assert_eq!(data.x.as_slice(), [1.5, -0.25, 4.0, 7.0, 1.0, 0.0, 1.0, 0.0], "{shown:?}");
        assert_eq!(data.y, [2.0, 3.5, 1.0, 0.0], "{shown:?}");
    }
}

#[test]
fn doubtful_files_are_refused_with_the_cause() {
    for (file, cause) in [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,y\n", "no rows"),
        ("a y\n1 2\n", "no columns separated"),
        ("1,2\n3,4\n", "no header"),
        ("a,Y\n1,2\n", "did you mean Y?"),
        ("a,b\n1,2\n", "the columns are a, b"),
        ("a,a,y\n1,2,3\n", "more than one column is named a"),
        ("a,,y\n1,2,3\n", "no name for \"2\" in column 2, row 1"),
        ("a,b,y\n1,2,3\n4,5\n6,7,8\n", "row 2 has 2"),
        ("a,y\n1,5,2,5\n3,5,4,5\n", "row 1 has 4"),
        ("a,y\n7,5,2\n3,5,4\n", "row 1 has 3"),
        ("y,g\n1,a\n2,\"b\n3,a\n4,b\n", "quotation mark in row 2"),
        ("a,y\n1,2\noops,3\n4,5\n", "\"oops\" in column a, row 2"),
        ("a,y\nkg,m\n1,2\n3,4\n", "\"m\" in column y, row 1"),
        ("a,y\n1,2\n(3),4\n(5),6\n", "\"(3)\" in column a, row 2"),
        ("a,y\n$1,2\n$3,4\n$5,6\n", "\"$1\" in column a, row 1"),
        ("a,y\n1 kg,2\n3 kg,4\n", "\"1 kg\" in column a, row 1"),
        ("a;y\n1.234,5;2\n2.345,6;4\n", "\"1.234,5\" in column a, row 1"),
        ("a,y\nlow,2\n0,4\nlow,6\n", "\"0\" in column a, row 2"),
        ("a,y\nlow,1\nlow,2\nlow,3\nLow.,4\n", "\"Low.\" in column a, row 4"),
        ("a,y\n\"1,234\",2\n567,3\n", "\"1,234\" in column a, row 1 is ambiguous"),
        ("a;y\n1.234;2\n567;3\n", "\"1.234\" in column a, row 1 is ambiguous"),
        ("a;y\n1.234;2,5\n567;3\n", "both points"),
        ("a,y\n1,2\n1e999,3\n", "non-finite value \"1e999\" in column a, row 2"),
        ("a,y\n1,2\n3,nan\n,4\n", "missing value in column y, row 2"),
        ("a,y\n1,1\n2,1\n3,1\n4,1\n5,1\n6,1\n7,1\n28,7\n", "row 8, the last, holds the totals"),
    ] {
        assert_refused(read(file), cause);
    }
    assert_refused(read(b"gr\xf6\xdfe,y\n1,2\n"), "UTF-8");
    assert_refused(read(b"a,y\n\xf6,2\n"), "column a, row 1 is not text in UTF-8");
    assert_refused(read(b"a\0,\0y\0\n\x001\0,\x002\0"), "byte-order mark");
    assert_refused(read(b"\x1f\x8b\x08\0"), "gzip");
}

#[test]
fn a_header_may_be_numbers() {
    let data = read("Spectra\n400,410,y\n0.5,0.25,1\n0.75,1,2\n").unwrap();
    assert_eq!(data.term_names, ["400", "410"]);
    assert_eq!(data.y, [1.0, 2.0]);
}

#[test]
fn accents_match_however_they_are_stored() {
    let file = "g,e\u{301}\né,1\ne\u{301},2\nz,3\nz,4\n";
    let data = Dataset::read(file.as_bytes(), &Schema::new("é")).unwrap();
    assert_eq!(data.x.as_slice(), [1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn only_the_columns_in_use_drop_rows_and_their_levels_go_too() {
    let file = "g,junk,y\n10,,1\n9,Inf,2\n1,x,NA\n,,4\n2,,5\n";
    let schema = Schema {
        exclude: vec!["junk".into()],
        factor: vec!["g".into()],
        drop_missing: true,
        ..Schema::new("y")
    };
    let data = Dataset::read(file.as_bytes(), &schema).unwrap();
    assert_eq!(data.column_names, ["g=9", "g=10"]);
    assert_eq!(data.x.as_slice(), [0.0, 1.0, 0.0, 1.0, 0.0, 0.0]);
    assert_eq!(data.y, [1.0, 2.0, 5.0]);
    assert_eq!(data.notes[0], "2 of 5 rows dropped for missing values.");
}

#[test]
fn without_an_intercept_the_first_factor_keeps_every_level() {
    let file = "g,h,y\na,c,1\nb,c,2\na,d,3\nb,d,4\n";
    let data = Dataset::read(file.as_bytes(), &Schema { intercept: false, ..Schema::new("y") });
    assert_eq!(data.unwrap().column_names, ["g=a", "g=b", "h"]);
}

#[test]
fn a_long_file_is_read_past_the_sample_and_a_wide_factor_refused() {
    let rows: String = (0..20_000).map(|i| format!("{i}.5,site{},{}\n", i % 1001, -i)).collect();
    let file = format!("a,g,y\n{rows}");
    assert_refused(read(&file), "column g has 1001 levels");
    let schema = Schema { exclude: vec!["g".into()], ..Schema::new("y") };
    let data = Dataset::read(file.as_bytes(), &schema).unwrap();
    assert!(data.x.as_slice().iter().zip(&data.y).all(|(a, y)| a + y == 0.5));
    assert_eq!(data.y.len(), 20_000);
}

#[test]
fn amounts_are_refused_but_bands_dates_and_codes_are_text() {
    for pattern in ["USD #.50", "USD -#.50", "R$#", "#.5 m2", "1.234.56#,5", "(#.5)", "#%"] {
        let file = labelled("c,", |row| format!("\"{}\"", pattern.replace('#', &row.to_string())));
        assert_refused(read(file), "in column c, row 1 is not a plain number");
    }
    for pattern in ["Site #", "0#.01.2024", "NM_001.#", "#b7", "10.0.0.#", "2024-01-0# 09:30:00.5"]
    {
        let data = read(labelled("c,", |row| pattern.replace('#', &row.to_string()))).unwrap();
        assert_eq!(data.term_names, ["a", "soil"], "{pattern}");
    }
    let bands = read(labelled("age,", |row| ["<18", "65+"][row % 2].into())).unwrap();
    assert_eq!(bands.term_names, ["age", "a", "soil"]);
}

#[test]
fn an_index_that_was_read_and_saved_again_is_no_candidate_unless_named() {
    for name in ["Unnamed: 0", "...1"] {
        let file = labelled(&format!("{name},"), |row| row.to_string());
        assert_eq!(read(&file).unwrap().term_names, ["a", "soil"]);
        let schema = Schema { include: vec![name.into()], ..Schema::new("y") };
        assert_eq!(Dataset::read(file.as_bytes(), &schema).unwrap().term_names[0], name);
    }
}

#[test]
fn a_few_remarks_are_not_called_a_row_label() {
    let data = read(labelled("c,", |row| if row == 2 { "late" } else { "" }.into())).unwrap();
    assert_eq!(data.notes[0], "c was set aside as remarks: it has text in only 1 of 4 rows.");
}
