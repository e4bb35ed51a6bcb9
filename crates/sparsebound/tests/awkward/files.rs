//! Tables and saved models with random damage.

use sparsebound::Cancel;
use sparsebound::data::{Dataset, Schema, Vector, VectorRequest};
use sparsebound::fdr::{self, Kind, fdr_of_column};
use sparsebound::fit::{Options, fit};
use sparsebound::predict::Model;

use crate::{Draws, for_seeds};

const TABLE: &str = "dose,soil,y\n0.5,clay,0.31\n1,sand,0.4\n1.5,loam,0.62\n2,sand,0.7\n\
    2.5,\"clay\",0.55\n3e0,loam,0.9\n-1,clay,0.01\n4,sand,0.87\n";

#[rustfmt::skip]
const PIECES: [&[u8]; 32] = [
    b"\n", b"\r", b"\"", b",", b";", b"\t", b" ", b"#", b"\0", b"\xff", b"\xff\xfe", b"\xef\xbb\xbf",
    b"NA", b"inf", b"-", b".", b"e308", b"e-400", b"e999", b"0", b"1", b"2", b"9", b"\n\n", b"sep=",
    b"18446744073709551615", b"null", b"[", b"]", b"{", b"}", "\u{2212}".as_bytes(),
];

fn damaged(draws: &mut Draws, whole: &[u8]) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    for _ in 0..=draws.below(3) {
        let [at, from] = [(); 2].map(|()| draws.below(bytes.len() + 1));
        let [end, to] = [at, from].map(|start| bytes.len().min(start + draws.below(20)));
        let digit = bytes[at..].iter().position(u8::is_ascii_digit).map(|ahead| at + ahead);
        let (range, piece) = match (draws.below(8), digit) {
            (0, _) => (at..bytes.len(), Vec::new()),
            (1, _) => (at..end, Vec::new()),
            (2, _) => (at..at, bytes[from..to].repeat(draws.one_of(&[1, 300]))),
            (3..6, Some(digit)) => (digit..digit + 1, draws.one_of(&PIECES[15..26]).to_vec()),
            _ => (at..at, draws.one_of(&PIECES).to_vec()),
        };
        bytes.splice(range, piece);
    }
    bytes
}

fn table(draws: &mut Draws) -> Vec<u8> {
    // The long one is read in blocks.
    let rows = TABLE.split_once('\n').expect("a header").1.repeat(draws.one_of(&[0, 0, 0, 30]));
    let text = TABLE.to_owned() + &rows;
    let text = match draws.below(4) {
        0 => text.replace(',', ";").replace('.', ","),
        1 => text.replace(',', "\t").replace('\n', "\r\n"),
        _ => text,
    };
    damaged(draws, text.as_bytes())
}

fn model_of(data: &Dataset) -> Option<Model> {
    fit(data, &Options { alpha: vec![1e-3], ..Options::default() }).ok()?.model
}

#[test]
fn a_damaged_table_is_refused_or_gives_finite_data() {
    for_seeds(4000, |draws| {
        let (drop_missing, interactions) = (draws.chance(0.5), draws.chance(0.2));
        let (file, schema) =
            (table(draws), Schema { drop_missing, interactions, ..Schema::new("y") });
        let Ok(data) = Dataset::read(&file[..], &schema) else { return false };
        assert_eq!(data.x.shape(), (data.y.len(), data.column_names.len()));
        assert!(data.x.as_slice().iter().chain(&data.y).all(|value| value.is_finite()));
        model_of(&data).is_some()
    });
}

#[test]
fn a_damaged_column_is_refused_or_written_back_row_for_row() {
    for_seeds(4000, |draws| {
        let (file, cancel) = (table(draws), Cancel::new());
        let request = VectorRequest { column: Some("y"), errors: None, keep_all: true };
        let Ok(mut input) = Vector::read(&file[..], request) else { return false };
        let kind = draws.one_of(&[Kind::P, Kind::Z]);
        let options = fdr::Options { kind, drop_missing: true, ..fdr::Options::default() };
        let Ok(found) = fdr_of_column(&input, &options, &cancel) else { return false };
        let (adjusted, mut output) = (found.adjusted(input.values(), &cancel).unwrap(), Vec::new());
        found.write_csv(&mut input, &adjusted, &mut output).unwrap();
        let mut reader = csv::Reader::from_reader(&output[..]);
        let column = input.names().position(|name| name == "y").unwrap();
        let cells = reader.records().map(|row| row.unwrap()[column].parse::<f64>().ok());
        assert!(cells.eq(input.values().iter().map(|&value| (!value.is_nan()).then_some(value))));
        true
    });
}

#[test]
fn a_damaged_model_is_refused_or_predicts_finite_values() {
    let schema = Schema { interactions: true, squares: true, ..Schema::new("y") };
    let model = model_of(&Dataset::read(TABLE.as_bytes(), &schema).unwrap()).unwrap();
    let saved = serde_json::to_vec(&model).unwrap();
    for_seeds(20_000, |draws| {
        let Ok(model) = Model::read(&damaged(draws, &saved)[..]) else { return false };
        let Ok(result) = model.predict(TABLE.as_bytes(), false) else { return false };
        assert_eq!(result.predictions.iter().flatten().filter(|p| p.is_finite()).count(), 8);
        true
    });
}
