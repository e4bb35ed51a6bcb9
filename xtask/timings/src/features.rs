//! What is timed. Each feature is one command line, which every interface reads.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use serde::Serialize;

use self::Growth::{Flat, Linear, Streamed};
use crate::meter::Cost;

/// What a job needs as `N` grows.
#[derive(Clone, Copy)]
pub(crate) enum Growth {
    /// Time and memory in proportion.
    Linear,
    /// Time in proportion, and no more memory.
    Streamed,
    /// No more of either.
    Flat,
}

/// A name, the small and the usual `N`, and a command line, whose files [`crate::inputs`] makes.
pub(crate) type Feature = (&'static str, [u64; 2], Growth, &'static str);

const ROWS: [u64; 2] = [100, 10_000];
const VALUES: [u64; 2] = [1000, 100_000];
const DIMENSIONS: [u64; 2] = [10_000, 1_000_000];

#[rustfmt::skip]
pub(crate) const FEATURES: &[Feature] = &[
    ("start-up", [10, 100], Flat, "bounds --p N --s 1"),
    ("read CSV", ROWS, Linear, "read Nx30.csv"),
    ("read gzip", ROWS, Linear, "read Nx30.csv.gz"),
    ("read Parquet", ROWS, Linear, "read Nx30.parquet"),
    ("read xlsx", [100, 2000], Linear, "read Nx30.xlsx"),
    ("read npy", ROWS, Linear, "read Nx30.npy --response x31"),
    ("read npz", ROWS, Linear, "read Nx30.npz"),
    ("read wide CSV", [100, 2000], Linear, "read 200xN.csv"),
    ("read factors", ROWS, Linear, "read Nx30-factors.csv"),
    ("select", ROWS, Linear, "select Nx30.csv"),
    ("select, factors", ROWS, Linear, "select Nx30-factors.csv"),
    ("select, weights", ROWS, Linear, "select Nx30-weights.csv --weights w"),
    ("select, top N", [10, 100], Linear, "select 100x30.csv --top N"),
    ("select, folds", ROWS, Linear, "select Nx30.csv --folds 10"),
    ("select, cv", ROWS, Linear, "select Nx30.csv --criterion cv"),
    ("select, assess", ROWS, Linear, "select Nx30.csv --assess 100"),
    ("select, report", ROWS, Linear, "select Nx30.csv --assess 100 --report out.html"),
    ("fit, Lasso", ROWS, Linear, "fit Nx30.csv"),
    ("fit, folds", ROWS, Linear, "fit Nx30.csv --folds 10"),
    ("fit, assess", ROWS, Linear, "fit Nx30.csv --alpha 0.05 --assess 100"),
    ("fit, report", ROWS, Linear, "fit Nx30.csv --folds 10 --report out.html"),
    ("fit, wide Lasso", [100, 2000], Linear, "fit 200xN.csv"),
    ("fit, wide MCP", [100, 2000], Linear, "fit 200xN.csv --penalty mcp"),
    ("fit, SLOPE", ROWS, Linear, "fit Nx30.csv --penalty slope"),
    ("fit, wide forward", [100, 2000], Linear, "fit 200xN.csv --penalty forward"),
    ("predict", ROWS, Linear, "predict 10000x30.json Nx30.csv"),
    ("predict, out", ROWS, Linear, "predict 10000x30.json Nx30.csv --out out.csv"),
    ("denoise", VALUES, Linear, "denoise N.csv"),
    ("denoise, out", VALUES, Linear, "denoise N.csv --out out.csv"),
    ("denoise, report", VALUES, Linear, "denoise N.csv --report out.html"),
    ("fdr", VALUES, Linear, "fdr N.csv --kind z"),
    ("fdr, t", VALUES, Linear, "fdr N.csv --kind t --df 30"),
    ("fdr, out", VALUES, Linear, "fdr N.csv --kind z --out out.csv"),
    ("bounds, all", DIMENSIONS, Flat, "bounds --p N --s 100 --a 4 --q 2.5 --f 1000 --n 100000 --t 4"),
    ("bounds, slowest", [1, 10], Linear, "bounds --table N-best_lower.csv"),
    ("plan", DIMENSIONS, Flat, "plan --p N --s 100 --fdr 0.1 --power 0.8"),
    ("plan, report", DIMENSIONS, Flat, "plan --p N --s 100 --a 4 --report out.html"),
    ("simulate, means", [100, 10_000], Streamed, "simulate --p 1000000 --s 100 --a 5 --replicates N"),
    ("simulate, dimension", DIMENSIONS, Flat, "simulate --p N --s 100 --a 5 --replicates 1000"),
    ("simulate, subset", [10, 200], Streamed, "simulate --n 100 --p 20 --s 4 --a 0.4 --rule subset --replicates N"),
    ("generate", ROWS, Linear, "generate --n N --p 30 --s 5 --out out.csv"),
];

impl Growth {
    /// What grew too fast from the usual input to the one ten times as large.
    pub(crate) fn excess(self, usual: Cost, large: Cost) -> impl Iterator<Item = String> {
        // Twice the need leaves room for a logarithm and for the caches.
        let (time, memory) = match self {
            Linear => (20.0, 20.0),
            Streamed => (20.0, 2.0),
            Flat => (2.0, 2.0),
        };
        // Below these floors a ratio is mostly noise.
        let slower = large.seconds / usual.seconds.max(1e-3);
        let larger =
            large.megabytes.zip(usual.megabytes).map(|(large, usual)| large / usual.max(2.0));
        [("time", Some(slower), time), ("memory", larger, memory)].into_iter().filter_map(
            |(what, ratio, most)| ratio.filter(|&r| r > most).map(|r| format!("{what} ×{r:.0}")),
        )
    }
}

/// A command line in parts. Every option has a value.
#[derive(Serialize)]
pub(crate) struct Line {
    pub(crate) job: String,
    pub(crate) files: Vec<String>,
    pub(crate) options: BTreeMap<String, String>,
}

impl Line {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut parts = text.split(" --");
        let mut words = parts.next().unwrap_or_default().split(' ').map(String::from);
        let pair = |part: &str| part.split_once(' ').map(|(key, value)| (key.into(), value.into()));
        let options = parts.map(pair).collect::<Option<_>>().context("an option has no value")?;
        let mut line =
            Self { job: words.next().unwrap_or_default(), files: words.collect(), options };
        if matches!(&*line.job, "read" | "select" | "fit") {
            line.options.entry("response".into()).or_insert("y".into());
        }
        Ok(line)
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &String> {
        self.files.iter().chain(self.options.get("table"))
    }

    /// The command's arguments. It reads a table by giving it the least work to do.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let job = if self.job == "read" { "select --size 1" } else { &self.job };
        let options = self.options.iter().map(|(key, value)| format!("--{key}={value}"));
        job.split(' ').map(String::from).chain(self.files.clone()).chain(options).collect()
    }

    /// Removes an option, so that any left over are known to have been ignored.
    pub(crate) fn take<T: FromStr>(&mut self, key: &str) -> Result<Option<T>> {
        let value = self.options.remove(key);
        value
            .map(|value| value.parse().map_err(|_| anyhow!("--{key} cannot be {value}")))
            .transpose()
    }

    pub(crate) fn need<T: FromStr>(&mut self, key: &str) -> Result<T> {
        self.take(key)?.with_context(|| format!("--{key} is needed"))
    }

    pub(crate) fn choice<T: clap::ValueEnum>(&mut self, key: &str) -> Result<Option<T>> {
        let value = self.options.remove(key);
        value.map(|value| T::from_str(&value, false).map_err(anyhow::Error::msg)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_growth_beyond_the_need_is_flagged() {
        let cost = |seconds, megabytes| Cost { seconds, megabytes: Some(megabytes) };
        let flags = |growth: Growth, large| Vec::from_iter(growth.excess(cost(0.1, 10.0), large));
        assert!(flags(Linear, cost(1.2, 100.0)).is_empty());
        assert_eq!(flags(Linear, cost(10.0, 100.0)), ["time ×100"]);
        assert_eq!(flags(Streamed, cost(1.2, 100.0)), ["memory ×10"]);
        assert_eq!(flags(Flat, cost(1.2, 100.0)), ["time ×12", "memory ×10"]);
    }
}
