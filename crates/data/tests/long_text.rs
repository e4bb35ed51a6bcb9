//! Files long enough to be cut into blocks give the values that were written.

use sparsebound_data::{Dataset, Schema};

const ROWS: usize = 3000;

/// Of many lengths and sizes, and whole now and then.
fn value(row: usize, column: usize) -> f64 {
    let mixed = (row * 7919 + column * 104_729) % 1009;
    (mixed as f64 - 500.0) / [1.0, 8.0, 7.0, 3e7][(row + column) % 4]
}

/// The columns a, g, b and y, with each line then changed; the header is line 0.
fn file(rows: usize, change: impl Fn(usize, String) -> String) -> String {
    let line = |row: usize| match row {
        0 => "a,g,b,y".to_owned(),
        _ => {
            let level = ["lo", "up"][row % 2];
            format!("{},{level},{:e},{}", value(row, 0), value(row, 1), value(row, 2))
        }
    };
    (0..=rows).map(|row| change(row, line(row)) + "\n").collect()
}

/// The plain file with one line replaced.
fn with_line(at: usize, text: &str) -> String {
    file(ROWS, |row, line| if row == at { text.to_owned() } else { line })
}

#[track_caller]
fn assert_right(file: &str, rows: usize) {
    let data = Dataset::read(file.as_bytes(), &Schema::new("y")).expect("a good file");
    let column = |index| (1..=rows).map(move |row| value(row, index));
    let levels = (1..=rows).map(|row| (row % 2) as f64);
    assert!(data.x.as_slice().iter().copied().eq(column(0).chain(levels).chain(column(1))));
    assert!(data.y.iter().copied().eq(column(2)));
}

#[test]
fn every_dialect_gives_the_values_written() {
    let quoted = |line: String| format!("\"{}\"", line.replace(',', "\",\""));
    let dialects: [&dyn Fn(usize, String) -> String; 10] = [
        &|_, line| line,
        &|_, line| line.replace(',', ";").replace('.', ",") + "\r",
        &|_, line| line.replace(',', " \t "),
        &|_, line| line.replace('-', "−").replace("e−", "e-"),
        &|_, line| quoted(line),
        &|_, line| {
            let quote = |cell: &str| format!("\"{}\"", cell.replace('.', ","));
            let cells = line.split(',').map(|c| if c.contains('.') { quote(c) } else { c.into() });
            cells.collect::<Vec<_>>().join(",")
        },
        &|_, line| line + ",,",
        &|row, line| line + ["", "\n", "\n,,,", "\n  ", "\n\"\",\u{a0},,"][row % 5],
        &|row, line| if row == 0 { line } else { format!("\"{row}\",{line}") },
        // One label needs the full parser, which must take up where the blocks left off.
        &|row, line| match row {
            0 => format!("name,{line}"),
            1700 => format!("\"the \"\"odd\"\"\none\",{line}"),
            _ => format!("\"plot, {row}\",{line}"),
        },
    ];
    for dialect in dialects {
        let text = file(ROWS, dialect);
        assert_right(&text, ROWS);
        assert_right(text.trim_end(), ROWS);
    }
    assert_right(&file(ROWS, dialects[0]).replace('\n', "\r"), ROWS);
}

#[test]
fn many_blocks_keep_their_order_on_any_number_of_threads() {
    let text = file(100_000, |_, line| line);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| assert_right(&text, 100_000));
    }
}

#[test]
fn a_wide_table_keeps_each_value_in_its_place() {
    let (rows, columns) = (150, 2000);
    let line =
        |cell: &dyn Fn(usize) -> String| Vec::from_iter((0..columns).map(cell)).join(",") + "\n";
    let mut text = line(&|column| format!("x{column}"));
    text.extend((0..rows).map(|row| line(&|column| value(row, column).to_string())));
    let data = Dataset::read(text.as_bytes(), &Schema::new("x0")).unwrap();
    let expected = (0..columns).flat_map(|column| (0..rows).map(move |row| value(row, column)));
    assert!(data.y.iter().chain(data.x.as_slice()).copied().eq(expected));
}

#[test]
fn a_fault_far_down_is_named_with_its_row() {
    for (line, cause) in [
        ("1,lo,2x,3", "\"2x\" in column b, row 2500"),
        ("1,lo,1e999,3", "non-finite value \"1e999\" in column b, row 2500"),
        ("1,lo,nan,3", "missing value in column b, row 2500"),
        ("1,lo,2,", "missing value in column y, row 2500"),
        ("1,7,2,3", "\"7\" in column g, row 2500"),
        ("1,lo,\"2,5\",3", "commas (\"2,5\" in column b, row 2500)"),
        ("1,lo,2", "row 2500 has 3"),
        ("1,lo,2,3,4", "row 2500 has 5"),
        ("1,\"lo,2,3", "quotation mark in row 2500"),
    ] {
        let error = Dataset::read(with_line(2500, line).as_bytes(), &Schema::new("y")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error} does not say {cause}");
    }
    let commas = with_line(2500, "1,lo,2!5,3").replace(',', ";").replace('.', ",");
    let error = Dataset::read(commas.replace('!', ".").as_bytes(), &Schema::new("y")).unwrap_err();
    assert!(error.to_string().contains("points (\"2.5\" in column b, row 2500)"), "{error}");
}

#[test]
fn the_full_parser_takes_over_without_dropping_a_byte() {
    let error = Dataset::read("a,y\n\u{feff}\n1,2\n".as_bytes(), &Schema::new("y")).unwrap_err();
    assert!(error.to_string().contains("row 1 has 1"), "{error}");
}

#[test]
fn a_single_column_is_a_table() {
    let data = Dataset::read(&b"y\n1.5\n-2\n"[..], &Schema::new("y")).unwrap();
    assert_eq!(data.y, [1.5, -2.0]);
}
