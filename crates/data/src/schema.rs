//! What each column of a file is for.

use std::collections::{HashMap, HashSet};

use crate::DataError;
use crate::cell::{composed, folded, number};
use crate::error::excerpt;

/// How to turn a table into a regression. Every column that is not named here is a candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    /// The column to predict.
    pub response: String,
    /// Terms that every model has: columns, or products such as `a:b` and `a^2`.
    pub include: Vec<String>,
    /// Columns to ignore, whatever they hold, and products to leave out.
    pub exclude: Vec<String>,
    /// Columns to read as categories, even if they hold numbers or look like row labels.
    pub factor: Vec<String>,
    /// A column of precisions. Rows of weight zero are dropped.
    pub weights: Option<String>,
    /// A column that puts each row in a fold, for cross-validation.
    pub fold_column: Option<String>,
    /// Whether to add a term `a:b` for each pair of candidates.
    pub interactions: bool,
    /// Whether to add a term `a^2` for each numeric candidate with more than two values.
    pub squares: bool,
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
    /// Must hold numbers, and is never set aside.
    Numeric,
    /// Read as text, and never set aside.
    Labels,
    /// As `Labels`, but even the spellings of a missing value are kept.
    Verbatim,
    /// Kept as text to be written out again, and otherwise not looked at.
    Carried,
    /// As `Carried`, unless it turns out to be the one such column with numbers.
    Undecided,
    /// An unnamed first column, as R and pandas write.
    RowNames,
    /// Any other unnamed column, which must be empty.
    Unnamed,
    Excluded,
}

const FORCED: &str = "forced in";
const FACTOR: &str = "a factor";
const EXCLUDED: &str = "excluded";

impl Schema {
    /// `response` on every other column, with an intercept and no missing values.
    pub fn new(response: impl Into<String>) -> Self {
        Self {
            response: response.into(),
            include: Vec::new(),
            exclude: Vec::new(),
            factor: Vec::new(),
            weights: None,
            fold_column: None,
            interactions: false,
            squares: false,
            drop_missing: false,
            intercept: true,
        }
    }

    /// The role of each of the header's `names`.
    pub(crate) fn roles(&self, names: &[String]) -> Result<Vec<Role>, DataError> {
        self.roles_with(std::slice::from_ref(&self.response), names)
    }

    /// The same, with one `response` or none.
    pub(crate) fn roles_with(
        &self,
        response: &[String],
        names: &[String],
    ) -> Result<Vec<Role>, DataError> {
        let known: HashSet<&String> = names.iter().filter(|name| !name.is_empty()).collect();
        let uses = [
            (response, "the response", Role::Response),
            (self.weights.as_slice(), "the column of weights", Role::Numeric),
            (self.fold_column.as_slice(), "the column of folds", Role::Labels),
            (&self.include, FORCED, Role::Candidate),
            (&self.factor, FACTOR, Role::Factor),
            (&self.exclude, EXCLUDED, Role::Excluded),
        ];
        let mut assigned: HashMap<String, (&str, Role)> = HashMap::new();
        for (wanted, second, role) in uses {
            for column in wanted.iter().map(|name| tidy(name)) {
                let may_be_product = matches!(second, FORCED | EXCLUDED)
                    && (self.interactions || self.squares)
                    && column.contains([':', '^']);
                if !known.contains(&column) && !may_be_product {
                    return Err(unknown(&column, names));
                }
                let (first, its_role) = assigned.entry(column.clone()).or_insert((second, role));
                match (*first, second) {
                    (FORCED, FACTOR) | (FACTOR, EXCLUDED) => *its_role = role,
                    // Keeping these from being candidates is what they do anyway.
                    (_, EXCLUDED) if matches!(its_role, Role::Numeric | Role::Labels) => {}
                    (first, _) if first == second => {}
                    (first, _) => return Err(DataError::ConflictingUses { column, first, second }),
                }
            }
        }
        assign(names, |position, name| match name {
            "" if position == 0 => Role::RowNames,
            "" => Role::Unnamed,
            // What pandas and readr call that column, if they read the file and save it again.
            "Unnamed: 0" | "...1" if position <= 1 && !assigned.contains_key(name) => {
                Role::RowNames
            }
            _ => assigned.get(name).map_or(Role::Candidate, |&(_, role)| role),
        })
    }
}

/// `name` as a header would store it.
pub(crate) fn tidy(name: &str) -> String {
    composed(name.trim()).into_owned()
}

/// The role of each of `names`, of which those in use must differ.
pub(crate) fn assign(
    names: &[String],
    role_of: impl Fn(usize, &str) -> Role,
) -> Result<Vec<Role>, DataError> {
    let mut seen = HashSet::new();
    let roles = names.iter().enumerate().map(|(position, name)| match role_of(position, name) {
        role @ (Role::Excluded | Role::RowNames | Role::Unnamed) => Ok(role),
        role @ (Role::Carried | Role::Undecided) => Ok(role),
        _ if !seen.insert(name) => Err(DataError::DuplicateName(name.clone())),
        role => Ok(role),
    });
    roles.collect()
}

/// The error for someone who asked for `wanted`, which is not among `names`.
pub(crate) fn unknown(wanted: &str, names: &[String]) -> DataError {
    DataError::UnknownColumn { name: wanted.to_owned(), advice: advice(wanted, names) }
}

/// The start of a list that may be long.
pub(crate) fn first_few(names: &[impl AsRef<str>]) -> String {
    const LISTED: usize = 12;
    let shown = names.iter().take(LISTED).map(|name| excerpt(name.as_ref().as_bytes()));
    let more = (names.len() > LISTED).then(|| "...".to_owned());
    shown.chain(more).collect::<Vec<_>>().join(", ")
}

fn advice(wanted: &str, names: &[String]) -> String {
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
    let lead = if names.iter().all(|name| number(name.as_bytes()).is_some()) {
        "the file seems to have no header, since its first row is"
    } else {
        "the columns are"
    };
    format!("{lead} {}", first_few(&names))
}
