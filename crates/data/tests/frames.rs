//! Columns in memory give what a file of them gives.

use sparsebound_data::{Cancel, Dataset, Frame, Labels, Matrix, NewData, Reading, Schema};

const FILE: &str = "a,g,b,w,y\n1,q,7,1,3\n2,p,5,2,1\n3,r,NA,1,4\n4,q,8,0,1\n5,p,2,3,5\n6,r,4,1,9\n";
const NAN: f64 = f64::NAN;
const X: [[f64; 6]; 3] =
    [[1., 2., 3., 4., 5., 6.], [0., 1., 2., 0., 1., 2.], [7., 5., NAN, 8., 2., 4.]];
const W: [f64; 6] = [1., 2., 1., 0., 3., 1.];
const Y: [f64; 6] = [3., 1., 4., 1., 5., 9.];

fn texts(words: [&str; 3]) -> Vec<String> {
    words.map(str::to_owned).to_vec()
}

fn frame(matrix: Matrix<'_>, labels: Labels) -> Frame<'_> {
    let frame = Frame::new(["a", " g", "b"], matrix).with_labels(1, labels);
    frame.with_column("w", &W).and_then(|frame| frame.with_column("y", &Y)).expect("six rows")
}

fn borrowed() -> Matrix<'static> {
    Matrix::new(6, 3, X.as_flattened())
}

#[test]
fn a_frame_gives_what_its_file_gives() {
    let base = Schema { drop_missing: true, ..Schema::new("y") };
    let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    for schema in [
        Schema { weights: Some("w".into()), interactions: true, ..base.clone() },
        Schema { exclude: names(&["a"]), factor: names(&["w"]), intercept: false, ..base.clone() },
        Schema { fold_column: Some("g".into()), include: names(&["b"]), ..base.clone() },
        Schema { exclude: names(&["b"]), ..Schema::new("y") },
        Schema::new("y"),
        Schema::new("g"),
    ] {
        let expected = Dataset::read(FILE.as_bytes(), &schema).map_err(|error| error.to_string());
        for matrix in [borrowed(), Matrix::new(6, 3, X.as_flattened().to_vec())] {
            let frame = frame(matrix, Labels::Text(texts(["q", "p ", "r"])));
            let data = Dataset::from_frame(frame, &schema, &Cancel::new());
            assert_eq!(data.map_err(|error| error.to_string()), expected, "{schema:?}");
        }
    }
}

#[test]
fn plain_candidates_stay_where_they_are() {
    let (x, w) = (X[..2].as_flattened(), [1., 2., 1., 4., 3., 1.]);
    let frame = Frame::new(["a", "b"], Matrix::new(6, 2, x)).with_column("y", &Y).unwrap();
    let schema =
        Schema { weights: Some("w".into()), include: vec!["b".into()], ..Schema::new("y") };
    let data = Dataset::from_frame(frame.with_column("w", &w).unwrap(), &schema, &Cancel::new());
    let data = data.unwrap();
    assert!(std::ptr::eq(data.x.as_slice(), x));
    let file = "a,b,y,w\n1,0,3,1\n2,1,1,2\n3,2,4,1\n4,0,1,4\n5,1,5,3\n6,2,9,1\n";
    assert_eq!(data, Dataset::read(file.as_bytes(), &schema).unwrap());
}

#[test]
fn categories_are_levels_whatever_they_look_like() {
    let schema = Schema { exclude: vec!["b".into(), "w".into()], ..Schema::new("y") };
    let frame = || frame(borrowed(), Labels::Categories(texts(["NA", "10", "9"])));
    let data = Dataset::from_frame(frame(), &schema, &Cancel::new()).unwrap();
    assert_eq!(data.column_names, ["a", "g=10", "g=NA"]);
    let new = NewData::from_frame(frame(), &data.encoding, Reading::default(), &Cancel::new());
    assert_eq!(
        new.unwrap().combine(1.0, [(0, 1.0), (2, 10.0)]).unwrap(),
        [12., 3., 4., 15., 6., 7.]
    );
}

#[test]
fn bad_frames_and_cancelled_work_are_refused() {
    let schema = Schema { drop_missing: true, ..Schema::new("y") };
    let refusal =
        |frame, cancel| Dataset::from_frame(frame, &schema, cancel).unwrap_err().to_string();
    let (going, cancelled) = (Cancel::new(), Cancel::new());
    cancelled.cancel();
    let labels = || Labels::Text(texts(["q", "p", "r"]));
    assert!(refusal(frame(borrowed(), labels()), &cancelled).contains("interrupted"));
    let few = frame(borrowed(), Labels::Text(vec!["q".into()]));
    assert_eq!(refusal(few, &going), "1 in column g, row 2 stands for no label");
    let infinite = Frame::new(["a"], Matrix::new(2, 1, &[1.0, f64::INFINITY]));
    assert!(refusal(infinite.with_column("y", &[1., 2.]).unwrap(), &going).contains("a, row 2"));
    let empty = Frame::new(["a"], Matrix::new(0, 1, &[])).with_column("y", &[]).unwrap();
    assert_eq!(refusal(empty, &going), "the table has no rows");
    let short = frame(borrowed(), labels()).with_column("z", &[1.0]).unwrap_err();
    assert_eq!(short.to_string(), "z has 1 values, but the table has 6 rows");
}
