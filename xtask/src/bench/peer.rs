//! A file of another solver's times and answers.

use std::path::Path;
use std::{fmt, fs};

use serde::Deserialize;
use serde_json::Value;
use sparsebound_estimators::subset::Status;

use super::task::{Answer, Task};
use crate::Attempt;

/// A relative difference in RSS that rounding in the peer may explain.
const SAME_RSS: f64 = 1e-7;

/// One line of the file.
#[derive(Deserialize)]
pub(super) struct Run {
    task: Value,
    /// A file's name or, with `seed`, what comes before `-seed7.csv` in it.
    instance: String,
    seed: Option<u64>,
    pub(super) seconds: f64,
    objective: Option<f64>,
    size: Option<usize>,
    /// By size, where there is a model of each.
    #[serde(default)]
    rss: Value,
}

pub(super) struct PeerTimes(Vec<Run>);

/// In order of concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Agreement {
    Unknown,
    Same,
    Better,
    Worse,
    /// The peer beat a model that we had called optimal.
    Refuted,
}

impl PeerTimes {
    pub(super) fn read(path: &Path, task: Task) -> Attempt<Self> {
        let runs = fs::read(path).and_then(|text| Ok(Self::parse(&text, task)?));
        runs.map_err(|error| format!("{}: {error}", path.display()).into())
    }

    fn parse(text: &[u8], task: Task) -> serde_json::Result<Self> {
        let mut runs: Vec<Run> =
            serde_json::Deserializer::from_slice(text).into_iter().collect::<Result<_, _>>()?;
        runs.retain(|run| Task::deserialize(&run.task).is_ok_and(|own| own == task.of_peers()));
        Ok(Self(runs))
    }

    fn runs(&self, name: &str) -> impl Iterator<Item = &Run> {
        let seeded = |run: &Run| run.seed.map(|seed| format!("{}-seed{seed}.csv", run.instance));
        self.0
            .iter()
            .filter(move |run| run.instance == name || seeded(run).as_deref() == Some(name))
    }

    /// The file may hold several peers.
    pub(super) fn fastest(&self, name: &str) -> Option<&Run> {
        self.runs(name).min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }

    /// For a task whose one answer every peer finds.
    pub(super) fn compare_size(&self, name: &str, size: usize) -> Agreement {
        let verdict = |theirs| if theirs == size { Agreement::Same } else { Agreement::Refuted };
        self.runs(name).filter_map(|run| run.size).map(verdict).max().unwrap_or(Agreement::Unknown)
    }

    /// Our answer beside the best of the peers' answers.
    pub(super) fn compare(&self, name: &str, answer: &Answer) -> Agreement {
        let least = |value: &dyn Fn(&Run) -> Option<f64>| {
            self.runs(name).filter_map(value).reduce(f64::min)
        };
        let verdict = |ours: f64, theirs: Option<f64>, margin: f64| match theirs {
            None => Agreement::Unknown,
            Some(theirs) if ours < theirs - margin => Agreement::Better,
            Some(theirs) if ours <= theirs + margin => Agreement::Same,
            Some(_) if matches!(answer.status, Status::Optimal | Status::WithinGap) => {
                Agreement::Refuted
            }
            Some(_) => Agreement::Worse,
        };
        if let Some((objective, margin)) = answer.objective {
            return verdict(objective, least(&|run| run.objective), margin);
        }
        let at_size = |&(size, rss): &(usize, f64)| {
            verdict(rss, least(&|run| run.rss[size.to_string()].as_f64()), SAME_RSS * rss)
        };
        answer.rss.iter().map(at_size).max().unwrap_or(Agreement::Unknown)
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "",
            Self::Same => "same",
            Self::Better => "ours is better",
            Self::Worse => "ours is worse",
            Self::Refuted => "OURS IS WRONG",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fastest_peer_sets_the_time_and_the_best_sets_the_answer() {
        let text =
            br#"{"task": "path", "instance": "a", "seed": 3, "seconds": 2, "rss": {"1": 9, "2": 5}}
            {"task": "path", "instance": "a-seed3.csv", "seconds": 1, "rss": {"1": 9, "2": 6}}
            {"task": "bh", "instance": "a-seed3.csv", "seconds": 0.1}"#;
        let peers = PeerTimes::parse(text, Task::Path).unwrap();
        assert_eq!(peers.fastest("a-seed3.csv").unwrap().seconds, 1.0);
        assert!(peers.fastest("a-seed4.csv").is_none());
        let compare = |rss, status| {
            let answer = Answer {
                size: 2,
                status,
                nodes: 1,
                rss: vec![(1, 9.0), (2, rss)],
                objective: None,
            };
            peers.compare("a-seed3.csv", &answer)
        };
        assert_eq!(compare(5.0, Status::Optimal), Agreement::Same);
        assert_eq!(compare(4.0, Status::Optimal), Agreement::Better);
        assert_eq!(compare(5.5, Status::Optimal), Agreement::Refuted);
        assert_eq!(compare(5.5, Status::TimeLimit), Agreement::Worse);
    }
}
