//! Notes that either job may give.

use sparsebound_data::{Dataset, NewData};

const MOST_NAMED: usize = 50;

pub(crate) fn about_test(data: &Dataset, test: &NewData) -> impl Iterator<Item = String> {
    let unweighted = (data.weights.is_some() && test.weights.is_none())
        .then(|| "There is no column of weights, so the rows count equally.".to_owned());
    test.notes.iter().cloned().chain(unweighted).map(|note| format!("Test data: {note}"))
}

/// That the named columns, if there are any, are constant or have some `other` fault.
pub(crate) fn unusable<'a>(
    data: &Dataset,
    names: impl ExactSizeIterator<Item = &'a str>,
    other: &str,
) -> Option<String> {
    let verb = if names.len() == 1 { "is" } else { "are" };
    let fault = if data.schema.intercept { "constant" } else { "all zero" };
    (names.len() > 0)
        .then(|| format!("{} {verb} {fault}{other}, and cannot be selected.", joined(names)))
}

/// The names of `terms`, as "a, b and c".
pub(crate) fn list(data: &Dataset, terms: &[usize]) -> String {
    joined(terms.iter().map(|&term| data.term_names[term].as_str()))
}

fn joined<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = (names.len() > MOST_NAMED).then(|| format!("{} more", names.len() - MOST_NAMED));
    let mut names: Vec<&str> = names.take(MOST_NAMED).collect();
    names.extend(more.as_deref());
    match &names[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
