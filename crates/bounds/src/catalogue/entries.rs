//! The list of quantities.

use sparsebound_core::{Level, LossPower, NoiseLevel, PenaltyWeight, SignalStrength, Threshold};

use super::{Kind, Quantity};
use crate::Value;
use crate::domain::Result;

/// What the functions return, brought to one type.
trait Outcome {
    fn into_value(self) -> Result<Value>;
}

impl Outcome for Value {
    fn into_value(self) -> Result<Value> {
        Ok(self)
    }
}

impl<T: Into<Value>> Outcome for Result<T> {
    fn into_value(self) -> Result<Value> {
        self.map(Into::into)
    }
}

#[rustfmt::skip]
macro_rules! argument {
    ($inputs:ident, sparsity) => { $inputs.sparsity()? };
    ($inputs:ident, norms) => { $inputs.norms()? };
    ($inputs:ident, s) => { $inputs.count("s")? };
    ($inputs:ident, n) => { $inputs.count("n")? };
    ($inputs:ident, a) => { SignalStrength::new($inputs.number("a")?)? };
    ($inputs:ident, sigma) => { NoiseLevel::new($inputs.number("sigma")?)? };
    ($inputs:ident, q) => { LossPower::new($inputs.number("q")?)? };
    ($inputs:ident, t) => { Threshold::new($inputs.number("t")?)? };
    ($inputs:ident, gamma) => { PenaltyWeight::new($inputs.number("gamma")?)? };
    ($inputs:ident, level) => { Level::new($inputs.number("level")?)? };
    ($inputs:ident, $name:ident) => { $inputs.number(stringify!($name))? };
}

/// Derives each entry's name and inputs from its call, so that they cannot drift from the function.
macro_rules! quantities {
    ($($name:ident($($argument:ident),*): $kind:ident, $source:literal, $summary:literal;)*) => {
        pub(super) static ALL: &[Quantity] = &[$(Quantity {
            name: stringify!($name),
            kind: Kind::$kind,
            source: $source,
            summary: $summary,
            arguments: &[$(stringify!($argument)),*],
            function: |inputs| Ok(crate::$name($(argument!(inputs, $argument)),*).into_value()?),
        }),*];
    };
}

quantities! {
    normal_sf(x): Exact, "definition",
        "normal upper tail";
    normal_isf(ln_prob): Exact, "definition",
        "normal upper quantile of a log probability";
    tail_lower(x): LowerBound, "Ndaoud, proofs",
        "normal upper tail";
    tail_upper(x): UpperBound, "Ndaoud, proofs",
        "normal upper tail";
    abs_moment(sigma, q): Exact, "definition",
        "risk of one unshrunk observation";
    tail_moment(q, x): Exact, "definition",
        "absolute normal moment above x";

    t_star(sparsity, sigma): Exact, "Ndaoud (6)",
        "signal strength where hard recovery ends";
    t_of_a(sparsity, a, sigma): Exact, "Ndaoud (5)",
        "threshold with the fewest selection errors";
    est7_threshold(sparsity, a, sigma): Exact, "Ndaoud (7)",
        "threshold of the scaled estimator";
    t_adaptive(sparsity, sigma, q): Exact, "Ndaoud (8)",
        "threshold of the adaptive estimator";
    a_q(sparsity, sigma, q, eps): Exact, "Ndaoud",
        "signal strength at eps in the transition";
    eps_of_a(sparsity, a, sigma, q): Exact, "Ndaoud",
        "place of a in the transition, which ends at 1";
    a_recovery(sparsity, sigma): Rate, "Ndaoud",
        "signal strength for exact support recovery";
    l0_penalty(sparsity, gamma): Exact, "Song and Cheng (4.1)",
        "penalty on a model of size s";
    bh_threshold(sparsity, sigma, level): Exact, "Song and Cheng, Remark 6",
        "Benjamini-Hochberg threshold at rank s";

    best_lower(sparsity, a, sigma, q): LowerBound, "two-point bound",
        "minimax risk: the best bound here";
    two_point_lower(sparsity, a, sigma, q, w): LowerBound, "two-point bound",
        "minimax risk";
    prop5_lower(sparsity, a, sigma, q): LowerBound, "Ndaoud, Prop 5",
        "minimax risk";
    thm4_lower(sparsity, a, sigma, q, s_prime): LowerBound, "Ndaoud, Thm 4",
        "minimax risk";
    oracle_risk(sparsity, sigma, q): LowerBound, "Ndaoud, Thm 3",
        "minimax risk, even with the support known";
    thm3_lower(sparsity, sigma, q, norms): LowerBound, "Ndaoud, Thm 3",
        "minimax risk with a fixed design";
    est7_sup_risk(sparsity, a, sigma, q): Exact, "Ndaoud (7)",
        "worst-case risk of the scaled estimator";
    est8_sup_risk(sparsity, a, sigma, q): Exact, "Ndaoud (8)",
        "worst-case risk of the adaptive estimator";
    bayes_risk(sparsity, a, sigma, q): Exact, "Ndaoud, Thm 1",
        "Bayes risk with independent signals at a";
    phi(sparsity, a, sigma, q): Rate, "Ndaoud, Prop 5 and Thm 7",
        "minimax risk, up to a constant";
    phi_o(sparsity, a, sigma, q): Rate, "Ndaoud, Thm 9",
        "minimax risk as s/p tends to 0";
    phi_ad(sparsity, a, sigma, q): Rate, "Ndaoud, Thm 12",
        "risk of the adaptive estimator, up to a constant";

    hard_risk(a, sigma, q, t): Exact, "direct calculation",
        "risk of hard thresholding one mean a";
    soft_risk(a, sigma, q, t): Exact, "direct calculation",
        "risk of soft thresholding one mean a";
    hard_worst_signal(a, sigma, q, t): Exact, "direct calculation",
        "least favourable signal for hard thresholding";
    hard_sup_risk(sparsity, a, sigma, q, t): Exact, "direct calculation",
        "worst-case risk of hard thresholding";
    soft_sup_risk(sparsity, sigma, q, t): Exact, "direct calculation",
        "worst-case risk of soft thresholding";
    hard_upper9(sparsity, t): UpperBound, "Song and Cheng (9)",
        "worst-case squared error of hard thresholding at sigma = 1";

    psi(sparsity, a, sigma): Exact, "Ndaoud",
        "expected selection errors of y > t_of_a";
    psi_plus(sparsity, a, sigma): Exact, "Ndaoud",
        "psi with at most half of the signals missed";
    psi_design(sparsity, a, sigma, norms): Exact, "Ndaoud, Thm 4",
        "psi averaged over a design's columns";
    expected_fp(sparsity, sigma, t): Exact, "direct calculation",
        "expected false positives of threshold t";
    expected_fn(s, a, sigma, t): Exact, "direct calculation",
        "expected missed signals of threshold t";
    fwer(sparsity, sigma, t): Exact, "direct calculation",
        "chance of any false positive at threshold t";
    fdr(sparsity, a, sigma, t): Exact, "direct calculation",
        "false discovery rate of threshold t";

    sc_h(f): LowerBound, "Song and Cheng, Thm 2.1",
        "worst-case chance of selecting a given null";
    fp_lower(sparsity, f): LowerBound, "Song and Cheng, Thm 2.1",
        "worst-case expected false positives";
    fp_lower_gauss(sparsity, f, n, c3): LowerBound, "Song and Cheng, Thm 2.6",
        "worst-case expected false positives, Gaussian design";
    fwer_lower(sparsity, f): LowerBound, "Song and Cheng, Thm 2.5",
        "worst-case chance of any false positive";
    fwer_lower_sharp(sparsity, f): LowerBound, "Song and Cheng, Thm 2.5, sharpened",
        "worst-case chance of any false positive";
    fwer_lower_gauss(sparsity, f, n): LowerBound, "Song and Cheng, Thm 2.10",
        "worst-case chance of any false positive, Gaussian design";
}
