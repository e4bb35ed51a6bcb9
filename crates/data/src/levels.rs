//! The distinct words of a column.

use std::collections::HashMap;

use crate::cell::{composed, folded, number};

/// Gives each distinct word a code, in order of appearance.
#[derive(Default)]
pub(crate) struct Dictionary(HashMap<String, (usize, usize)>);

pub(crate) struct Level {
    pub(crate) text: String,
    pub(crate) first_row: usize,
}

impl Dictionary {
    pub(crate) fn code(&mut self, word: &str, row: usize) -> usize {
        let word = composed(word);
        if let Some(&(code, _)) = self.0.get(&*word) {
            return code;
        }
        let code = self.0.len();
        self.0.insert(word.into_owned(), (code, row));
        code
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The levels, each at the index of its code.
    pub(crate) fn into_levels(self) -> Vec<Level> {
        let mut levels: Vec<Level> =
            self.0.into_iter().map(|(text, (_, first_row))| Level { text, first_row }).collect();
        levels.sort_unstable_by_key(|level| level.first_row);
        levels
    }
}

/// Recodes a factor with no missing values to the levels that it uses, and returns them. They are
/// sorted, so that the order of rows does not matter.
pub(crate) fn sort_levels(values: &mut [f64], levels: &[Level]) -> Vec<String> {
    if levels.is_empty() {
        return Vec::new();
    }
    let mut used = vec![false; levels.len()];
    values.iter().for_each(|&code| used[code as usize] = true);
    let mut codes: Vec<usize> = (0..used.len()).filter(|&code| used[code]).collect();
    let text = |code: usize| &levels[code].text;
    let value = |code: usize| number(text(code).as_bytes()).unwrap_or(f64::INFINITY);
    codes.sort_by(|&a, &b| value(a).total_cmp(&value(b)).then_with(|| text(a).cmp(text(b))));
    let mut places = vec![0.0; used.len()];
    codes.iter().enumerate().for_each(|(place, &code)| places[code] = place as f64);
    values.iter_mut().for_each(|code| *code = places[*code as usize]);
    codes.into_iter().map(|code| text(code).clone()).collect()
}

/// Two levels that differ only in how they were typed, the later one first.
pub(crate) fn similar_pair(levels: &[Level]) -> Option<(&Level, &Level)> {
    let mut seen = HashMap::new();
    levels.iter().find_map(|level| Some((level, seen.insert(folded(&level.text), level)?)))
}

/// The first of them, if most levels are amounts in one unit: `$1,200`, `15%` or `3 kg`.
pub(crate) fn amount(levels: &[Level]) -> Option<&Level> {
    let mut amounts = levels.iter().filter_map(|level| Some((level, unit(&level.text)?)));
    let (first, its_unit) = amounts.next()?;
    let alike = 1 + amounts.filter(|&(_, unit)| unit == its_unit).count();
    (2 * alike > levels.len()).then_some(first)
}

/// The words before and after the number, if `text` is an amount and not a band, a date or a code.
fn unit(text: &str) -> Option<[&str; 2]> {
    let (before, rest) = text.split_at(text.find(char::is_numeric)?);
    let after = rest.trim_start_matches(|c: char| {
        c.is_numeric() || c.is_whitespace() || matches!(c, '.' | ',' | '\'' | '’')
    });
    let number = rest[..rest.len() - after.len()].trim_end();
    let is_band = before.contains(['<', '>', '≤', '≥']) || after.starts_with('+');
    // As in 31.01.2024, where the marks cannot be for thousands.
    let is_dotted = number.splitn(3, '.').count() == 3
        && number.split('.').nth(1).is_some_and(|group| group.len() != 3);
    // "Site 12" and "3b7" are labels, but "USD 12.50", "R$12" and "12.5 m2" are not.
    let has_fraction = number.trim_end_matches(['.', ',']).contains(['.', ',']);
    let [prefix, suffix] = [before, after].map(|s| s.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_prefix = prefix.is_empty()
        || before.contains(['$', '€', '£', '¥'])
        || (has_fraction && before.trim_end_matches('-').ends_with(' '));
    let is_suffix = !suffix.contains(char::is_numeric)
        || (has_fraction && after.starts_with(char::is_alphabetic));
    (is_prefix && is_suffix && !is_band && !is_dotted).then_some([prefix, suffix])
}
