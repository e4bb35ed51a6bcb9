//! Reading a study, and finding the line of whatever is wrong with it.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{RuleSet, Study};
use crate::simulate::SimulateError;

const LARGEST_FILE: u64 = 1 << 24;

/// A key of a study.
#[derive(Clone, Copy, Debug)]
pub(in crate::simulate) enum Key {
    Top(&'static str),
    /// One in the table of this name.
    In(&'static str, &'static str),
    /// One in the rule set with this index.
    Rule(usize, &'static str),
}

/// The lines of the keys in a study's file. The default knows none.
#[derive(Clone, Debug, Default)]
pub struct Lines(HashMap<String, usize>);

impl Lines {
    fn note(&mut self, prefix: &str, table: &DeTable, line_at: &impl Fn(usize) -> usize) {
        for (key, value) in table {
            let path = match key.get_ref().as_ref() {
                "signal" => "a".to_owned(),
                "rules" => "rule".to_owned(),
                key => format!("{prefix}{key}"),
            };
            let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |all| all);
            for (index, item) in items.iter().enumerate() {
                let path = if path == "rule" { format!("rule.{index}") } else { path.clone() };
                if let DeValue::Table(table) = item.get_ref() {
                    self.note(&format!("{path}."), table, line_at);
                }
                self.0.insert(path, line_at(item.span().start));
            }
            self.0.insert(path, line_at(key.span().start));
        }
    }

    /// The line of `key` or, if it was left out, of its table.
    fn of(&self, key: Key) -> Option<usize> {
        let (table, key) = match key {
            Key::Top(key) => return self.0.get(key).copied(),
            Key::In(table, key) => (table.to_owned(), key),
            Key::Rule(index, key) => (format!("rule.{index}"), key),
        };
        self.0.get(&format!("{table}.{key}")).or(self.0.get(&table)).copied()
    }
}

impl Study {
    /// Reads a study from a TOML file. Its `design_file` is relative to that file.
    ///
    /// # Errors
    /// If the file cannot be read, or as for [`from_toml`](Self::from_toml).
    pub fn read(path: &Path) -> Result<Self, SimulateError> {
        let file = File::open(path).map_err(SimulateError::io("open", path))?;
        let mut study = Self::read_from(file).map_err(|error| error.in_file(path))?;
        study.design_file = study.design_file.map(|file| path.with_file_name("").join(file));
        Ok(study)
    }

    /// Reads TOML from any reader.
    ///
    /// # Errors
    /// If it fails, holds over 16 MiB, or as for [`from_toml`](Self::from_toml).
    pub fn read_from(input: impl Read) -> Result<Self, SimulateError> {
        let mut bytes = Vec::new();
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
        let read = decoded.take(LARGEST_FILE).read_to_end(&mut bytes);
        if read.map_err(SimulateError::io("read", Path::new("the study")))? as u64 == LARGEST_FILE {
            return Err(SimulateError::invalid("a study file may have at most 16 MiB"));
        }
        Self::from_toml(&String::from_utf8_lossy(&bytes))
    }

    /// Reads a study from the text of a TOML file.
    ///
    /// # Errors
    /// If it is not TOML, or has a key or a kind of value that no study has.
    pub fn from_toml(text: &str) -> Result<Self, SimulateError> {
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_at = |offset| 1 + breaks.partition_point(|&at| at < offset);
        let located = |error: toml::de::Error| SimulateError::Invalid {
            line: error.span().map(|span| line_at(span.start)),
            reason: with_suggestion(error.message()),
        };
        let (mut table, mut lines) = (DeTable::parse(text).map_err(located)?, Lines::default());
        gather_options(table.get_mut());
        lines.note("", table.get_ref(), &line_at);
        let study = Self::deserialize(toml::de::Deserializer::from(table)).map_err(located)?;
        Ok(Self { lines, ..study })
    }

    /// Reads a study from any format that describes itself, with advice on a misspelt name.
    ///
    /// # Errors
    /// If it has a key or a kind of value that no study has.
    pub fn from_deserializer<'de>(input: impl Deserializer<'de>) -> Result<Self, SimulateError> {
        Self::deserialize(input)
            .map_err(|error| SimulateError::invalid(with_suggestion(&error.to_string())))
    }

    /// Refuses the study on account of `key`.
    pub(in crate::simulate) fn refusal(&self, key: Key, reason: impl ToString) -> SimulateError {
        SimulateError::Invalid { line: self.lines.of(key), reason: reason.to_string() }
    }
}

/// Where the rules are only named, their options may stand beside them, as on the command line.
/// This puts the names and the options in one table.
fn gather_options(study: &mut DeTable) {
    let names = study.get("rule").or(study.get("rules")).map(Spanned::get_ref);
    let is_name = |value: &Spanned<DeValue>| value.get_ref().is_str();
    let are_names =
        |rules: &DeValue| rules.as_array().map_or(rules.is_str(), |all| all.iter().all(is_name));
    if !names.is_none_or(are_names) {
        return;
    }
    let mut set =
        DeTable::from_iter(RuleSet::OPTIONS.iter().filter_map(|&key| study.remove_entry(key)));
    let Some(mut span) = set.keys().next().map(Spanned::span) else { return };
    let mut key = "rule".into();
    if let Some((its, names)) = study.remove_entry("rule").or_else(|| study.remove_entry("rules")) {
        (span, key) = (its.span(), its.into_inner());
        set.insert(Spanned::new(span.clone(), "name".into()), names);
    }
    study.insert(Spanned::new(span.clone(), key), Spanned::new(span, DeValue::Table(set)));
}

/// Rewords what serde says of an unknown name, which quotes it and then all that it could be.
pub(super) fn with_suggestion(message: &str) -> String {
    let what = match message.split_once(" `") {
        Some(("unknown field", _)) => "key",
        Some(("unknown variant", _)) => "name",
        _ => {
            return message
                .replace("expected f64", "expected a number")
                .replace("sequence", "list");
        }
    };
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let (given, known) = (quoted[0], &quoted[1..]);
    let folded = given.to_lowercase();
    let distances = known.iter().map(|name| (strsim::osa_distance(&folded, name), name));
    let nearest =
        distances.min_by_key(|&(edits, _)| edits).filter(|&(edits, _)| 3 * edits <= given.len());
    let advice = match nearest {
        _ if what == "key" && known.contains(&"rule") && RuleSet::OPTIONS.contains(&given) => {
            "it belongs in a [[rule]] table, under the rule's name".to_owned()
        }
        _ if known.contains(&"ar1") && given.contains('.') => {
            "a file is given as design_file".to_owned()
        }
        Some((_, name)) => format!("did you mean {name:?}?"),
        None if what == "key" && !known.contains(&"rule") => {
            format!(
                "this table takes {}; the study's own keys go above every table",
                known.join(", ")
            )
        }
        None => format!("it could be {}", known.join(", ")),
    };
    format!("unknown {what} {given:?}: {advice}")
}
