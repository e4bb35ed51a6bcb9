//! Delimited text and NumPy's files.

use sparsebound::Cancel;
use sparsebound::data::{Dataset, NewData, Schema, Sheet, Vector, VectorRequest};
use sparsebound::fdr::{Kind, Options, fdr_of_column};

pub(crate) const TABLES: [&str; 4] = [
    "Trial\na,soil,y\n0.5,clay,3\n1e0,\"sand\",4\n−2,clay,NA\n7,sand,1\n",
    "\u{feff}a;y;\r\n0,5;TRUE;\r\n1000;false;\r\n",
    "# y\n0.5\n\n1e-400\n\"\"\n",
    "\"\",\"id\",\"y\"\n\"1\",\"a \"\"b\"\"\",2\n\"2\",\"=c\",#N/A\n",
];

/// A table that is read has finite numbers, which its own encoding gives again, and a column that
/// is read is written back row for row.
pub(crate) fn table(file: &[u8]) -> bool {
    let _ = Sheet::read(file, |_| true);
    let schema = Schema { drop_missing: true, interactions: file.len() < 200, ..Schema::new("y") };
    is_data(file, &schema) | is_column(file)
}

/// The same, for an array.
pub(crate) fn array(file: &[u8]) -> bool {
    is_data(file, &Schema::new("x1"))
}

fn is_data(file: &[u8], schema: &Schema) -> bool {
    let Ok(data) = Dataset::read(file, schema) else { return false };
    assert_eq!(data.x.shape(), (data.y.len(), data.column_names.len()));
    assert!(data.x.as_slice().iter().chain(&data.y).all(|value| value.is_finite()));
    // It lacks the columns that were set aside, so it may keep more rows.
    if let Ok(again) = NewData::read(file, &data.encoding, data.test_reading())
        && again.y.as_ref() == Some(&data.y)
    {
        for (column, values) in data.x.column_iter().enumerate() {
            assert_eq!(again.combine(0.0, [(column, 1.0)]).expect("the same levels"), values);
        }
    }
    true
}

fn is_column(file: &[u8]) -> bool {
    let request = VectorRequest { keep_all: true, ..VectorRequest::default() };
    let Ok(mut input) = Vector::read(file, request) else { return false };
    let options = Options { kind: Kind::Z, drop_missing: true, ..Options::default() };
    let Ok(found) = fdr_of_column(&input, &options, &Cancel::new()) else { return false };
    let adjusted = found.adjusted(input.values(), &Cancel::new()).expect("it was not cancelled");
    let mut output = Vec::new();
    found.write_csv(&mut input, &adjusted, &mut output).expect("a vector takes any bytes");
    let place = input.names().position(|name| name == input.name()).expect("it is kept");
    let cells = csv::Reader::from_reader(&output[..]).into_records();
    let cells = Vec::from_iter(cells.map(|row| row.expect("CSV")[place].parse::<f64>().ok()));
    let values = Vec::from_iter(input.values().iter().map(|&v| (!v.is_nan()).then_some(v)));
    assert!(cells == values || input.names().filter(|&name| name == input.name()).count() > 1);
    true
}

/// The first byte picks a dialect, and the rest are rows in it.
pub(crate) const ROWS: [&str; 5] = [
    "\x001.5,\"lo\",-2e3\r\n\n7,up,NA,\n",
    "\x011,5;lo;3\n 2 ;up;\"4\"\n",
    "\x02\"1,5\",lo,3\n",
    "\x031\tlo\t2.5\n",
    "\x042.5\r\n\r\n\"\"\r3\n",
];

/// The fast parser gives the same table or error as the full one. That takes over from `"1"5`,
/// which it reads as 15.
pub(crate) fn rows(input: &[u8]) -> bool {
    const DIALECTS: [[&str; 3]; 5] = [
        ["a,g,y\n", ",lo,1\n", "0.5,up,2.25\n"],
        ["a;g;y\n", ";lo;1\n", "0,5;up;2,25\n"],
        ["a,g,y\n", ",lo,1\n", "\"0,5\",up,2\n"],
        ["a\tg\ty\n", "\tlo\t1\n", "5000\tup\t2000\n"],
        ["y\n", "\n", "0.123456789\n"],
    ];
    let Some((&dialect, rows)) = input.split_first() else { return false };
    let [header, first, filler] = DIALECTS[usize::from(dialect) % DIALECTS.len()];
    let read = |cell: &str| {
        // Numbers are taken on trust from the third block on, which starts within 2100 bytes.
        let above = [header, cell, first, &filler.repeat(2100 / filler.len())].concat();
        let schema = Schema { drop_missing: true, ..Schema::new("y") };
        let file = [above.as_bytes(), rows].concat();
        Dataset::read(&file[..], &schema).map_err(|error| error.to_string())
    };
    let fast = read("15");
    assert_eq!(fast, read("\"1\"5"));
    fast.is_ok()
}
