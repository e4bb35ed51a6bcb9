//! What each column of a file is for.

use std::collections::HashSet;

use crate::DataError;
use crate::cell::{composed, folded, number};
use crate::error::excerpt;

/// How to turn a table into a regression. Every column that is not named here is a candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    /// The column to predict.
    pub response: String,
    /// Columns to ignore, whatever they hold.
    pub exclude: Vec<String>,
    /// Columns to read as categories, even if they hold numbers or look like row labels.
    pub factors: Vec<String>,
    /// Whether to drop the rows with a missing value, which is otherwise an error.
    pub drop_missing: bool,
    /// Whether the model has an intercept. Without one, the first factor keeps all its levels.
    pub intercept: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Response,
    /// Numeric or a factor, as its cells say.
    Candidate,
    Factor,
    /// An unnamed first column, as R and pandas write.
    RowNames,
    /// Any other unnamed column, which must be empty.
    Unnamed,
    Excluded,
}

impl Schema {
    /// `response` on every other column, with an intercept and no missing values.
    pub fn new(response: impl Into<String>) -> Self {
        Self {
            response: response.into(),
            exclude: Vec::new(),
            factors: Vec::new(),
            drop_missing: false,
            intercept: true,
        }
    }

    /// The role of each of the header's `names`.
    pub(crate) fn roles(&self, names: &[String]) -> Result<Vec<Role>, DataError> {
        let known: HashSet<&str> = names.iter().map(String::as_str).collect();
        let resolve = |name: &String| match known.get(&*composed(name.trim())) {
            Some(&found) if !found.is_empty() => Ok(found),
            _ => Err(DataError::UnknownColumn { name: name.clone(), advice: advice(name, names) }),
        };
        let response = resolve(&self.response)?;
        let excluded = self.exclude.iter().map(resolve).collect::<Result<HashSet<_>, _>>()?;
        let factors = self.factors.iter().map(resolve).collect::<Result<HashSet<_>, _>>()?;
        if excluded.contains(response) || factors.contains(response) {
            return Err(DataError::ResponseReused(response.to_owned()));
        }
        let mut seen = HashSet::new();
        let roles = names.iter().enumerate().map(|(position, name)| match name.as_str() {
            "" if position == 0 => Ok(Role::RowNames),
            "" => Ok(Role::Unnamed),
            name if excluded.contains(name) => Ok(Role::Excluded),
            name if !seen.insert(name) => Err(DataError::DuplicateName(name.to_owned())),
            name if name == response => Ok(Role::Response),
            name if factors.contains(name) => Ok(Role::Factor),
            _ => Ok(Role::Candidate),
        });
        roles.collect()
    }
}

/// Help for someone who asked for `wanted`, which is not among `names`.
fn advice(wanted: &str, names: &[String]) -> String {
    const LISTED: usize = 12;
    let names: Vec<&String> = names.iter().filter(|name| !name.is_empty()).collect();
    let wanted = folded(wanted);
    let nearest = names
        .iter()
        .map(|name| (strsim::osa_distance(&wanted, &folded(name)), name))
        .min_by_key(|&(edits, _)| edits)
        .filter(|&(edits, _)| 3 * edits <= wanted.chars().count());
    if let Some((_, name)) = nearest {
        return format!("did you mean {name}?");
    }
    let listed: Vec<String> = names.iter().take(LISTED).map(|n| excerpt(n.as_bytes())).collect();
    let more = if names.len() > LISTED { ", ..." } else { "" };
    let lead = if names.iter().all(|name| number(name.as_bytes()).is_some()) {
        "the file seems to have no header, since its first row is"
    } else {
        "the columns are"
    };
    format!("{lead} {}{more}", listed.join(", "))
}
