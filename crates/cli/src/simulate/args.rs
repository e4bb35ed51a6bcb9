//! A study on the command line. Each option is the key of a study file with its name.

use std::path::PathBuf;

use sparsebound::generate::{Design, Placement};
use sparsebound::parse_count;
use sparsebound::select::Criterion;
use sparsebound::simulate::{Measure, Model, Procedure, RuleSet, Study, Tuning, Until};

use crate::rules;

#[derive(clap::Args)]
#[command(next_help_heading = "The problem, without a study file; numbers may be lists, as 1,2,3")]
pub(super) struct ProblemArgs {
    /// Number of means, or of columns
    #[arg(long, value_delimiter = ',', value_parser = parse_count)]
    p: Vec<u64>,
    /// Number of signals
    #[arg(long, value_delimiter = ',', value_parser = parse_count)]
    s: Vec<u64>,
    /// In place of --s: p to this power
    #[arg(long, value_name = "POWER", value_delimiter = ',')]
    s_power: Vec<f64>,
    /// Size of each signal; needed unless there are none
    #[arg(long, alias = "signal", value_delimiter = ',')]
    a: Vec<f64>,
    /// In place of --a: this multiple of sigma sqrt(2 ln(p/s)), over sqrt(n) in a regression
    #[arg(long, value_name = "RATIO", value_delimiter = ',')]
    a_ratio: Vec<f64>,
    /// In place of --a, in a regression: the ratio of signal variance to noise variance
    #[arg(long, value_name = "RATIO", value_delimiter = ',')]
    snr: Vec<f64>,
    /// The i-th signal is divided by i to this power [default: 0]
    #[arg(long, value_name = "POWER", value_delimiter = ',')]
    decay: Vec<f64>,
    /// Standard deviation of the noise, which the rules are told [default: 1]
    #[arg(long, value_name = "S", value_delimiter = ',')]
    sigma: Vec<f64>,
    /// The models [default: regression given --n or a design, else means]
    #[arg(long, value_delimiter = ',')]
    model: Vec<Model>,
    /// Rows of a regression
    #[arg(long, value_delimiter = ',', value_parser = parse_count)]
    n: Vec<u64>,
    /// The law of the columns [default: independent]
    #[arg(long, value_delimiter = ',')]
    design: Vec<Design>,
    /// Correlation, for the ar1 and equicorrelated designs
    #[arg(long, value_delimiter = ',')]
    rho: Vec<f64>,
    /// A table whose columns are the design
    #[arg(long, value_name = "FILE")]
    design_file: Option<PathBuf>,
    /// Columns of that table to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    design_exclude: Vec<String>,
    /// Leave its columns as they are, and not with mean 0 and variance 1
    #[arg(long, alias = "no-standardise")]
    no_standardize: bool,
    /// Flip each signal's sign with chance one half
    #[arg(long)]
    random_signs: bool,
    /// Where the signals lie [default: first]
    #[arg(long)]
    placement: Option<Placement>,
    /// The power of the loss [default: 2]
    #[arg(long)]
    q: Option<f64>,
    /// Draw all p values, even where the largest would do
    #[arg(long)]
    draw_all: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Replicates, with or without a study file")]
pub(super) struct ReplicateArgs {
    /// Number of replicates; with a standard error to reach, the fewest [default: 1000]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    replicates: Option<u64>,
    /// Go on until each cell's standard error is this small
    #[arg(long, value_name = "SE")]
    until_se: Option<f64>,
    /// The same, as a share of the mean
    #[arg(long, value_name = "SHARE")]
    until_relative_se: Option<f64>,
    /// Whose standard error counts [default: risk]
    #[arg(long, value_name = "METRIC")]
    until_metric: Option<Measure>,
    /// Stop here even if it is not reached [default: 1e8]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_replicates: Option<u64>,
    /// Rerun this replicate alone, counting from 1
    #[arg(long, value_name = "I", value_parser = parse_count)]
    only_replicate: Option<u64>,
    /// Seed of the random numbers [default: 0]
    #[arg(long, value_parser = parse_count)]
    seed: Option<u64>,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Rules, without a study file; each runs once for every value that it uses"
)]
#[command(mut_args = rules::lists(&["gamma", "level", "threshold", "concavity", "max_size", "assumed_s", "assumed_a"]))]
#[command(mut_args = also_in_regression)]
pub(super) struct RuleArgs {
    /// The rules, which all see the same draws [default: minimax]
    ///
    /// For means: minimax, consistent, scaled, adaptive, top, hard, soft, bh, slope, mcp, scad.
    /// For regression: subset, minimax, lasso, relaxed, slope, mcp, scad, forward.
    #[arg(long, value_name = "R1,R2", value_delimiter = ',', verbatim_doc_comment)]
    rule: Vec<Procedure>,
    #[command(flatten)]
    shared: rules::Args,
    #[command(flatten)]
    assumed: rules::Assumed,
    /// What subset chooses by [default: as select]
    #[arg(long, value_delimiter = ',')]
    criterion: Vec<Criterion>,
    /// The weight of EBIC's extra penalty [default: 1]
    #[arg(long, value_name = "G", value_delimiter = ',')]
    ebic_gamma: Vec<f64>,
    /// A fixed size, for subset and forward
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = parse_count)]
    size: Vec<u64>,
    /// A fixed weight, for a penalised fit
    #[arg(long, value_name = "A", value_delimiter = ',')]
    alpha: Vec<f64>,
    /// How a rule of regression chooses its size or weight [default: cv, but for subset]
    #[arg(long, value_delimiter = ',')]
    tuning: Vec<Tuning>,
    /// The folds of cross-validation [default: 10]
    #[arg(long, value_name = "K", value_delimiter = ',', value_parser = parse_count)]
    folds: Vec<u64>,
    /// Below 1, it makes lasso the elastic net [default: 1]
    #[arg(long, value_name = "R", value_delimiter = ',')]
    l1_ratio: Vec<f64>,
    /// The nodes after which a search ends unproved [default: 1e5, or fewer if p > n]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = parse_count)]
    nodes: Vec<u64>,
}

/// Rewords the help of the options that mean more here than for a vector.
fn also_in_regression(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "level" => arg
            .help("Level, for bh, and slope with its weights [default: 0.05; 0.1 in a regression]"),
        "max_size" => arg.help("The most picks, for minimax and the rules of regression"),
        _ => arg,
    }
}

impl ProblemArgs {
    pub(super) fn with_rules(self, rules: RuleArgs) -> Study {
        Study {
            model: self.model,
            p: self.p,
            s: self.s,
            s_power: self.s_power,
            a: self.a,
            a_ratio: self.a_ratio,
            snr: self.snr,
            decay: self.decay,
            sigma: self.sigma,
            n: self.n,
            design: self.design,
            rho: self.rho,
            design_file: self.design_file,
            design_exclude: self.design_exclude,
            placement: self.placement,
            random_signs: self.random_signs,
            q: self.q,
            draw_all: self.draw_all,
            standardize: self.no_standardize.then_some(false),
            rule: vec![rules.into()],
            ..Study::default()
        }
    }
}

impl From<RuleArgs> for RuleSet {
    fn from(args: RuleArgs) -> Self {
        Self {
            name: args.rule,
            gamma: args.shared.gamma,
            level: args.shared.level,
            threshold: args.shared.threshold,
            concavity: args.shared.concavity,
            max_size: args.shared.max_size,
            slope_weights: args.shared.slope_weights,
            assumed_s: args.assumed.assumed_s,
            assumed_a: args.assumed.assumed_a,
            criterion: args.criterion,
            ebic_gamma: args.ebic_gamma,
            size: args.size,
            alpha: args.alpha,
            tuning: args.tuning,
            folds: args.folds,
            l1_ratio: args.l1_ratio,
            nodes: args.nodes,
        }
    }
}

impl ReplicateArgs {
    /// Puts what was given in place of the study's own values.
    pub(super) fn apply(self, study: &mut Study) {
        study.replicates = self.replicates.or(study.replicates);
        study.only_replicate = self.only_replicate.or(study.only_replicate);
        study.seed = self.seed.unwrap_or(study.seed);
        if self.until_se.or(self.until_relative_se).is_some() {
            let until = study.until.unwrap_or_default();
            study.until =
                Some(Until { se: self.until_se, relative_se: self.until_relative_se, ..until });
        }
        if let Some(metric) = self.until_metric {
            study.until.get_or_insert_default().metric = metric;
        }
        if let Some(most) = self.max_replicates {
            study.until.get_or_insert_default().max_replicates = Some(most);
        }
    }
}
