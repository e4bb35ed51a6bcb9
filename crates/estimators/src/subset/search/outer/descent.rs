//! The perspective relaxation with `D` equal to the ridge, solved on a few of the columns.
//!
//! A free coefficient costs `2√(price · ridge) |β|` up to `√(price/ridge)`, and `price + ridge β²`
//! beyond; a forced one costs `ridge β²`. Nothing rests on convergence: any residual gives a bound.

use pulp::Simd;

use crate::regression::linalg::{
    Lanes, add_scaled, dot, flat, flat_mut, padded, product, subtract_scaled, zeros,
};
use crate::subset::reduced::Reduced;

/// A sweep that moves no coefficient by this share of the threshold is the last.
const PRECISION: f64 = 0.005;

pub(super) struct Member {
    pub(super) column: usize,
    /// Its part of its term's price; zero if it is forced in.
    pub(super) share: f64,
    pub(super) coefficient: f64,
    values: Vec<Lanes>,
}

pub(super) struct Descent<'a> {
    reduced: &'a Reduced<'a>,
    pub(super) members: Vec<Member>,
    residual: Vec<Lanes>,
}

impl<'a> Descent<'a> {
    pub(super) fn new(reduced: &'a Reduced<'a>) -> Self {
        Self { reduced, members: Vec::new(), residual: padded(&reduced.source.response) }
    }

    pub(super) fn residual(&self) -> &[f64] {
        &flat(&self.residual)[..self.reduced.source.rows()]
    }

    pub(super) fn admit(&mut self, column: usize, share: f64, coefficient: f64) {
        let mut values = zeros(self.reduced.source.rows());
        self.reduced.source.read(column, flat_mut(&mut values));
        if coefficient != 0.0 {
            subtract_scaled(&mut self.residual, coefficient, &values);
        }
        self.members.push(Member { column, share, coefficient, values });
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Member) -> bool) {
        for member in self.members.extract_if(.., |member| !keep(member)) {
            subtract_scaled(&mut self.residual, -member.coefficient, &member.values);
        }
    }

    /// Sweeps until the coefficients settle, or `most` times.
    pub(super) fn solve(&mut self, price: f64, most: usize) {
        let threshold = (price * self.reduced.ridge).sqrt();
        for turn in 0..most {
            // Columns at zero seldom leave it.
            let all = turn % 4 == 0;
            if !(sweep(self, price, all) > PRECISION * threshold) {
                break;
            }
        }
    }

    /// About how many free terms the relaxation takes.
    pub(super) fn taken(&self, price: f64) -> f64 {
        let scale = (self.reduced.ridge / price).sqrt();
        self.members
            .iter()
            .map(|m| (m.coefficient.abs() * scale * m.share.sqrt()).min(m.share))
            .sum()
    }

    /// The relaxation's objective. No residual gives a higher line of this slope.
    pub(super) fn objective(&self, price: f64) -> f64 {
        let cost = |member: &Member| {
            let (price, square) =
                (price * member.share, self.reduced.ridge * member.coefficient.powi(2));
            if square < price { 2.0 * (price * square).sqrt() } else { price + square }
        };
        product(&self.residual, &self.residual) + self.members.iter().map(cost).sum::<f64>()
    }

    /// `2 r'y − r'r`, for the residual `r`.
    pub(super) fn dual_base(&self) -> f64 {
        self.residual()
            .iter()
            .zip(&self.reduced.source.response)
            .map(|(r, y)| r * (2.0 * y - r))
            .sum()
    }

    /// At least the size of the member's product with the residual.
    pub(super) fn product_bound(&self, member: &Member) -> f64 {
        product(&member.values, &self.residual).abs() + 1e-13
    }
}

/// Returns the largest move.
#[pulp::with_simd(sweep = pulp::Arch::new())]
#[inline(always)]
fn sweep_with<S: Simd>(simd: S, this: &mut Descent<'_>, price: f64, all: bool) -> f64 {
    let ridge = this.reduced.ridge;
    let mut largest = 0.0_f64;
    for member in this.members.iter_mut().filter(|member| all || member.coefficient != 0.0) {
        let alone = member.coefficient + dot(simd, &member.values, &this.residual);
        let threshold = (price * member.share * ridge).sqrt();
        // The first is right on the linear part of the cost, the second on the quadratic.
        let size = (alone.abs() - threshold).min(alone.abs() / (1.0 + ridge)).max(0.0);
        let change = size.copysign(alone) - member.coefficient;
        if change != 0.0 {
            member.coefficient = size.copysign(alone);
            add_scaled(simd, &mut this.residual, -change, &member.values);
            largest = largest.max(change.abs());
        }
    }
    largest
}
