//! Weights, folds and products, and the same columns built from new data.

use sparsebound_data::{DataError, Dataset, NewData, Reading, Schema};

const FILE: &str = "a,g,b,y\n1,p,2,1\n2,q,2,2\n3,r,5,3\n4,p,5,5\n5,q,2,8\n6,r,2,9\n";

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

fn products() -> Schema {
    Schema { interactions: true, squares: true, ..Schema::new("y") }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, DataError>, cause: &str) {
    let message = outcome.expect_err(cause).to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

#[test]
fn products_are_plain_and_leave_out_what_repeats_a_column() {
    let data = Dataset::read(FILE.as_bytes(), &products()).unwrap();
    assert_eq!(data.term_names, ["a", "g", "b", "a^2", "a:g", "a:b", "g:b"]);
    let column = |name: &str| {
        let place = data.column_names.iter().position(|column| column == name).unwrap();
        data.x.column(place).to_vec()
    };
    assert_eq!(column("a^2"), [1.0, 4.0, 9.0, 16.0, 25.0, 36.0]);
    assert_eq!(column("a:g=r"), [0.0, 0.0, 3.0, 0.0, 0.0, 6.0]);
    assert_eq!(column("a:b"), [2.0, 4.0, 15.0, 20.0, 10.0, 12.0]);
}

#[test]
fn levels_that_never_meet_get_no_column() {
    let file = "g,h,y\np,s,1\nq,s,2\nr,t,3\nr,s,4\np,t,5\nq,s,6\n";
    let data = Dataset::read(file.as_bytes(), &products()).unwrap();
    assert_eq!(data.column_names, ["g=q", "g=r", "h", "g=r:h"]);
}

#[test]
fn products_can_be_forced_in_and_out() {
    let schema = Schema { include: names(&["a:b", "g"]), exclude: names(&["a^2"]), ..products() };
    let data = Dataset::read(FILE.as_bytes(), &schema).unwrap();
    assert_eq!(data.term_names, ["a", "g", "b", "a:g", "a:b", "g:b"]);
    assert_eq!(data.forced, [1, 4]);
}

#[test]
fn rows_of_weight_zero_go_with_their_levels_and_missing_cells() {
    let file = "g,w,f,y\np,1,10,1\nq,0,9,NA\nr,2.5,9,3\np,1,9,4\nr,1,10,5\nr,1,10,5\n";
    let schema =
        Schema { weights: Some("w".into()), fold_column: Some("f".into()), ..Schema::new("y") };
    let data = Dataset::read(file.as_bytes(), &schema).unwrap();
    assert_eq!(data.column_names, ["g"]);
    assert_eq!(data.weights.unwrap(), [1.0, 2.5, 1.0, 1.0, 1.0]);
    assert_eq!(data.folds.unwrap(), [1, 0, 0, 1, 1]);
}

#[test]
fn bad_requests_name_their_cause() {
    let weighted = Schema { weights: Some("w".into()), ..Schema::new("y") };
    let forcing = |name| Schema { include: names(&[name]), ..products() };
    for (file, schema, cause) in [
        ("w,x,y\n1,1,1\n-2,2,2\n", weighted.clone(), "\"-2.0\" in column w, row 2"),
        ("w,x,y\n0,1,1\n0,2,2\n", weighted.clone(), "every weight in column w is zero"),
        ("w,x,y\nhigh,1,1\n1,2,2\n", weighted.clone(), "\"high\" in column w, row 1"),
        ("w,x,y\n1,1,1\n,2,2\n", weighted.clone(), "column w, row 2"),
        (FILE, Schema { weights: Some("y".into()), ..products() }, "y is the response"),
        (FILE, Schema { exclude: names(&["a"]), ..forcing("a") }, "a is forced in, so it cannot"),
        (FILE, Schema { exclude: names(&["a:c"]), ..products() }, "no column named a:c"),
        (FILE, forcing("b^2"), "no column named b^2"),
        ("id,x,y\nk,1,1\nl,2,2\nm,3,4\n", forcing("id"), "id cannot be forced in"),
        ("x,y\n1e200,1\n2e200,2\n3e200,4\n", products(), "the product x^2"),
        ("x,y\n1e-200,1\n2e-200,2\n3e-200,4\n", products(), "the product x^2"),
    ] {
        assert_refused(Dataset::read(file.as_bytes(), &schema), cause);
    }
}

#[test]
fn new_data_are_matched_by_name_and_level() {
    let data = Dataset::read(FILE.as_bytes(), &products()).unwrap();
    let place = |name: &str| data.column_names.iter().position(|column| column == name).unwrap();
    let encoding = data.encoding.restricted_to([place("a:g=r"), place("a^2")]);
    let predict = |file: &str, drop_missing| {
        let reading = Reading { drop_missing, ..Reading::default() };
        NewData::read(file.as_bytes(), &encoding, reading)?.combine(0.5, [(0, 100.0), (1, 1.0)])
    };
    assert_eq!(predict("junk,g,a\nInf,r,2\n,p,3\n", false).unwrap(), [204.5, 9.5]);
    assert_eq!(predict("g,a\nnew,NA\nq,3\n", true).unwrap(), [9.5]);
    assert_refused(predict("g,a\nr,NA\ns,3\n", true), "\"s\" in column g, row 2");
    assert_refused(predict("g,a\nr,NA\nq,3\n", false), "column a, row 1");
    assert_refused(predict("g,b\nr,2\n", false), "no column named a");
    assert_refused(predict("g,a\nr,two\n", false), "\"two\" in column a, row 1");
}

#[test]
fn a_numeric_level_may_be_spelt_another_way() {
    let schema = Schema { factor: names(&["b"]), ..Schema::new("y") };
    let data = Dataset::read(FILE.as_bytes(), &schema).unwrap();
    let encoding = data.encoding.restricted_to([3]);
    let new = NewData::read(&b"b,z\n5.0,0\n2.0,0\n"[..], &encoding, Reading::default()).unwrap();
    assert_eq!(new.combine(0.0, [(0, 1.0)]).unwrap(), [1.0, 0.0]);
}

#[test]
fn truth_values_match_however_they_were_saved() {
    let files = [["True", "False"], ["TRUE", "FALSE"], ["1", "0"]]
        .map(|[yes, no]| format!("b,y\n{yes},{no}\n{no},{no}\n{no},{yes}\n{yes},{yes}\n"));
    for file in &files {
        let data = Dataset::read(file.as_bytes(), &Schema::new("y")).unwrap();
        assert_eq!(data.y, [0.0, 0.0, 1.0, 1.0]);
        for other in &files {
            let new = NewData::read(other.as_bytes(), &data.encoding, Reading::default()).unwrap();
            assert_eq!(new.combine(0.0, [(0, 1.0)]).unwrap(), [1.0, 0.0, 0.0, 1.0]);
        }
    }
    let stray = Dataset::read(&b"b,y\n1,2.5\n2,TRUE\n3,4\n"[..], &Schema::new("y"));
    assert_refused(stray, "\"TRUE\" in column y, row 2");
}
