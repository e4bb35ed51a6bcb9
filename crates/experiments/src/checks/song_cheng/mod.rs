//! Song and Cheng's results, on the false positives of estimators that have a small risk.
//!
//! Their "worst" is over the vectors with at most `s` signals of any size, and a budget `f` allows
//! a worst squared error of `s f`. Pinned figures are from independent computations.

mod consistency;
mod decay;
mod errors;
mod familywise;
mod floor;
mod lasso;
mod line;
mod penalty;
mod random_design;
mod rates;
mod regimes;
mod regression;
mod sampling;
mod setting;
mod wide_regression;

use super::Check;

pub(super) const CHECKS: &[Check] = &[
    floor::LEMMA_A_1,
    floor::THM_2_1,
    floor::THM_2_2,
    rates::COR_2_1,
    rates::COR_2_2,
    rates::THM_2_3,
    decay::THM_2_4,
    regimes::FIG_2,
    familywise::THM_2_5,
    random_design::THM_2_6,
    regression::THM_2_7,
    familywise::THM_2_10,
    consistency::TOP_S,
    consistency::ESTIMATOR_3_1,
    consistency::LEMMA_3_1,
    penalty::ESTIMATOR_4_1,
    penalty::REMARK_6,
    penalty::THM_4_1,
    regression::THM_4_2,
    wide_regression::THM_4_2_WIDE,
    random_design::LEMMA_A_3,
    lasso::THM_B_1,
    decay::FIG_1,
    decay::FIG_1_EXTENDED,
    decay::FIG_C,
    decay::SLOPE_CONJECTURE,
    sampling::TAIL_SAMPLING,
];
