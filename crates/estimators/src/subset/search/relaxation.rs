//! The bound: the dual of the perspective relaxation, raised one column at a time.
//!
//! Let `G`, `c` and `y'y` be the free columns' products once the forced ones are regressed out.
//! For a diagonal `D ≥ 0` with `G − D` positive definite, any `w`, and every subset `S`,
//! ```text
//! RSS(S) ≥ V − Σ_{j∈S} w_j²/d_j,    V = y'y − (c − w)'b,    b = M (c − w),    M = (G − D)⁻¹.
//! ```
//! `w_j²/d_j` is the *gain* of column `j`. A sweep sets each gain to the column's *price*.

use pulp::Simd;

use super::watch::Watch;
use crate::regression::linalg::{
    LANES, Lanes, Symmetric, Triangle, Vectors, add_scaled, flat, flat_mut, move_last, padded,
};

/// `M` is rebuilt once a diagonal entry falls below this share of its largest value.
const LEAST_SHARE_OF_PEAK: f64 = 1e-4;
/// The least relative error that the changes in `V` are assumed to have.
const LEAST_DRIFT: f64 = 1e-7;
/// `M` is left alone when `d_j` would move by under this share of the pivot `1/M_jj`.
const SMALL_STEP: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    In,
    Out,
}

/// The state of eight columns.
#[derive(Clone, Copy, Debug, Default)]
struct Group {
    w: Lanes,
    d: Lanes,
    gain: Lanes,
    price: Lanes,
    /// The largest `M_jj` since the last rebuild.
    peak: Lanes,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Relaxation {
    len: usize,
    m: Symmetric,
    b: Vec<Lanes>,
    groups: Vec<Group>,
    v: f64,
    /// The sum of the sizes of all that was added to `V` since the last rebuild.
    travel: f64,
    /// The relative error allowed for in `travel`.
    drift: f64,
    /// The error allowed for in the length of a residual.
    residual_error: f64,
    /// Set when cancellation has cost `M` too many digits. Nothing is then claimed.
    spoiled: bool,
}

/// How one sweep moves.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    /// The weight of the barrier `ln det(G − D)`.
    pub(super) barrier: f64,
    /// The multiple of each step to take.
    pub(super) stride: f64,
    /// End early once the bound has risen by this much.
    pub(super) enough: f64,
}

impl Relaxation {
    /// Starts from the fit of all the free columns, then moves to any `duals` given.
    pub(super) fn new(triangle: &Triangle, duals: &[(f64, f64)], watch: &Watch) -> Self {
        let len = triangle.rank();
        let b = padded(&triangle.coefficients());
        let mut relaxation = Self {
            len,
            m: Symmetric::zeros(len),
            groups: vec![Group::default(); b.len()],
            b,
            v: triangle.rss(),
            residual_error: triangle.residual_error(),
            ..Self::default()
        };
        build(&mut relaxation, triangle, duals, watch);
        relaxation
    }

    /// A copy, in the storage of `spare`.
    pub(super) fn fork(&mut self, mut spare: Self) -> Self {
        copy_matrix(&mut self.m, &mut spare.m);
        spare.b.clone_from(&self.b);
        spare.groups.clone_from(&self.groups);
        Self { m: spare.m, b: spare.b, groups: spare.groups, ..*self }
    }

    /// `(w_j, d_j)` for each column.
    pub(super) fn duals(&self) -> Vec<(f64, f64)> {
        let pairs = self.groups.iter().flat_map(|group| group.w.0.into_iter().zip(group.d.0));
        pairs.take(self.len).collect()
    }

    /// Whether the bound may be used. If not, the relaxation must be rebuilt.
    pub(super) fn is_sound(&self) -> bool {
        !self.spoiled && self.v.is_finite() && self.travel.is_finite()
    }

    /// The part of the margin for rounding that starting afresh would remove.
    pub(super) fn accumulated_error(&self) -> f64 {
        self.drift * self.travel
    }

    /// Every subset has an RSS of at least this, less the prices of its columns.
    pub(super) fn bound(&self) -> f64 {
        let rounding = 2.0 * self.residual_error * (self.v.abs() + self.travel).sqrt();
        let bound = self.v - excess_gain(&self.groups) - self.accumulated_error() - rounding;
        if self.is_sound() && bound.is_finite() { bound } else { f64::NEG_INFINITY }
    }

    pub(super) fn set_all_prices(&mut self, price: f64) {
        self.groups.iter_mut().for_each(|group| group.price = Lanes([price; LANES]));
    }

    pub(super) fn set_price(&mut self, j: usize, price: f64) {
        self.groups[j / LANES].price.0[j % LANES] = price;
    }

    pub(super) fn gain(&self, j: usize) -> f64 {
        self.groups[j / LANES].gain.0[j % LANES]
    }

    /// How much of column `j` the relaxation takes: about 0 to 1. `None` before it is swept.
    pub(super) fn usage(&self, j: usize) -> Option<f64> {
        let w = self.groups[j / LANES].w.0[j % LANES];
        (self.gain(j) > 0.0).then(|| (w * flat(&self.b)[j] / self.gain(j)).max(0.0))
    }

    /// `w'b`, the total price of what the relaxation takes.
    pub(super) fn spending(&self) -> f64 {
        let products = |(group, b): (&Group, &Lanes)| {
            group.w.0.iter().zip(b.0).map(|(w, b)| w * b).sum::<f64>()
        };
        self.groups.iter().zip(&self.b).map(products).sum()
    }

    /// `b_j² / √M_jj` for each column. Branching on the largest gave far smaller trees than
    /// `b_j² / M_jj`, the rise of the bound, or than `b_j²`.
    pub(super) fn branching_scores(&self) -> impl Iterator<Item = f64> {
        let diagonal = &flat(self.m.diagonal())[..self.len];
        diagonal.iter().zip(flat(&self.b)).map(|(m, b)| b * b / m.sqrt())
    }

    /// What dropping each column would add to the bound.
    pub(super) fn rises(&self) -> Vec<f64> {
        let diagonal = &flat(self.m.diagonal())[..self.len];
        diagonal.iter().zip(flat(&self.b)).map(|(m, b)| b * b / m).collect()
    }

    pub(super) fn sweep(&mut self, how: Sweep, watch: &Watch) {
        sweep(self, how, watch);
    }

    /// Forces column `j` in or drops it. The last column takes its place.
    pub(super) fn remove(&mut self, j: usize, side: Side) {
        remove(self, j, side);
    }

    /// Lists each column and side that would raise the bound by more than `slack`. Forcing a
    /// column in earns `credit` as well, since it uses up a place in the model.
    pub(super) fn closing_moves(&self, slack: f64, credit: f64, moves: &mut Vec<(usize, Side)>) {
        closing_moves(self, slack, credit, moves);
    }

    /// Gives column `j` a new `w_j` and `d_j`, where `M_jj (d − d_j) < 1`. The increments are in a
    /// form that does not cancel when `b_j` is large.
    #[inline(always)]
    fn set_column<S: Simd>(&mut self, simd: S, j: usize, w: f64, d: f64, gain: f64) {
        let (group, lane) = (&mut self.groups[j / LANES], j % LANES);
        let (m, b) = (flat(self.m.diagonal())[j], flat(&self.b)[j]);
        let (w_fall, d_fall) = (group.w.0[lane] - w, group.d.0[lane] - d);
        (group.w.0[lane], group.d.0[lane], group.gain.0[lane]) = (w, d, gain);
        self.spoiled |= !(m > LEAST_SHARE_OF_PEAK * group.peak.0[lane]);
        let scale = (1.0 + d_fall * m).recip();
        let terms = [b * b * d_fall, -2.0 * b * w_fall, -w_fall * w_fall * m];
        self.v += (terms[0] + terms[1] + terms[2]) * scale;
        self.travel += (terms[0].abs() + terms[1].abs() + terms[2].abs()) * scale;
        add_scaled(simd, &mut self.b, (w_fall - b * d_fall) * scale, self.m.read_column(simd, j));
        if d_fall != 0.0 {
            self.m.hold_column(simd, -d_fall * scale);
        }
    }

    /// Notes new peaks of the diagonal, and any entry that has fallen too far from its own.
    #[inline(always)]
    fn watch_diagonal<S: Simd>(&mut self, simd: S) {
        let mut fallen = false;
        for (group, m) in self.groups.iter_mut().zip(self.m.diagonal()) {
            group.peak = simd.load(&group.peak).max(simd.load(m)).lanes;
            for (m, peak) in m.0.iter().zip(group.peak.0) {
                fallen |= !(*m >= LEAST_SHARE_OF_PEAK * peak);
            }
        }
        self.spoiled |= fallen;
    }
}

#[pulp::with_simd(build = pulp::Arch::new())]
#[inline(always)]
fn build_with<S: Simd>(
    simd: S,
    this: &mut Relaxation,
    triangle: &Triangle,
    duals: &[(f64, f64)],
    watch: &Watch<'_>,
) {
    for j in 0..this.len {
        if watch.must_stop_at(j) {
            this.spoiled = true;
            return;
        }
        this.m.add_square(simd, triangle.inverse_column(j));
    }
    // The trace of G⁻¹ is about the square of the columns' condition number.
    let condition = flat(this.m.diagonal()).iter().sum::<f64>().sqrt();
    this.drift = LEAST_DRIFT.max(64.0 * f64::EPSILON * condition);
    for (j, &(w, d)) in duals.iter().enumerate().take_while(|&(j, _)| !watch.must_stop_at(j)) {
        // These are the pivots of a Cholesky factorisation, so G − D is shown to be definite.
        if d > 0.0 && w.is_finite() && d * flat(this.m.diagonal())[j] < 0.99 {
            this.set_column(simd, j, w, d, w * w / d);
        }
    }
    this.watch_diagonal(simd);
}

#[pulp::with_simd(copy_matrix = pulp::Arch::new())]
#[inline(always)]
fn copy_matrix_with<S: Simd>(simd: S, matrix: &mut Symmetric, copy: &mut Symmetric) {
    matrix.copy_into(simd, copy);
}

/// What the columns can gain beyond their prices. Counting it keeps the bound valid when prices
/// have changed since the last sweep.
#[pulp::with_simd(excess_gain = pulp::Arch::new())]
#[inline(always)]
fn excess_gain_with<S: Simd>(simd: S, groups: &[Group]) -> f64 {
    let mut total = simd.splat(0.0);
    for group in groups {
        total = total + (simd.load(&group.gain) - simd.load(&group.price)).max(simd.splat(0.0));
    }
    total.sum()
}

#[pulp::with_simd(sweep = pulp::Arch::new())]
#[inline(always)]
fn sweep_with<S: Simd>(simd: S, this: &mut Relaxation, how: Sweep, watch: &Watch<'_>) {
    let mut target = this.v + how.enough;

    for j in 0..this.len {
        let (group, lane) = (&this.groups[j / LANES], j % LANES);
        let (w, d, price) = (group.w.0[lane], group.d.0[lane], group.price.0[lane]);
        let (m, b) = (flat(this.m.diagonal())[j], flat(&this.b)[j]);
        target -= (group.gain.0[lane] - price).max(0.0);

        // With g = 1/M_jj + d_j, r = w_j + b_j/M_jj and ρ² = r²/(price · g), the best w_j is
        // r u/ρ, where (ρ − u)(1 − ρu) = barrier · u (1 − u²). One round from the present u does.
        // Everything is multiplied through, since each division holds up the next column.
        let (gm, rm) = (1.0 + d * m, b + w * m);
        let (scale, square) = (price * m * gm, rm * rm);
        let e = scale + square + how.barrier * price * m;
        let best = 2.0 * rm * price * gm / (e + (e * e - 4.0 * square * scale).sqrt());

        // Going past the best must leave at least half of the pivot that the best would.
        let further = w + how.stride * (best - w);
        let is_safe = (2.0 * further * further - best * best) * m < price * gm;
        let new_w = if is_safe { further } else { best };
        let new_d = new_w * new_w * price.recip();
        if this.len > 64 && (new_d - d).abs() * m < SMALL_STEP && (new_d - d).abs() < 0.5 * d {
            // Not worth an update of M. The gain must still equal the price.
            this.set_column(simd, j, (price * d).sqrt().copysign(rm), d, price);
        } else if new_d * m < gm && new_d > 0.0 {
            this.set_column(simd, j, new_w, new_d, price);
        } else {
            this.set_column(simd, j, 0.0, 0.0, 0.0);
        }
        if this.v > target || watch.must_stop_at(j) {
            break;
        }
    }
    this.watch_diagonal(simd);
}

#[pulp::with_simd(remove = pulp::Arch::new())]
#[inline(always)]
fn remove_with<S: Simd>(simd: S, this: &mut Relaxation, j: usize, side: Side) {
    match side {
        _ if this.spoiled => {}
        Side::In => this.set_column(simd, j, 0.0, 0.0, 0.0),
        Side::Out => {
            let (m, b) = (flat(this.m.diagonal())[j], flat(&this.b)[j]);
            this.v += b * b / m;
            this.travel += b * b / m;
            add_scaled(simd, &mut this.b, -b / m, this.m.read_column(simd, j));
            this.m.hold_column(simd, -m.recip());
        }
    }
    this.len -= 1;
    let last = this.len;
    this.m.swap_remove(j);
    move_last(flat_mut(&mut this.b), last, j);
    let fields: [fn(&mut Group) -> &mut Lanes; 5] =
        [|g| &mut g.w, |g| &mut g.d, |g| &mut g.gain, |g| &mut g.price, |g| &mut g.peak];
    for field in fields {
        let moved = field(&mut this.groups[last / LANES]).0[last % LANES];
        field(&mut this.groups[j / LANES]).0[j % LANES] = moved;
        field(&mut this.groups[last / LANES]).0[last % LANES] = 0.0;
    }
    this.b.truncate(last.div_ceil(LANES));
    this.groups.truncate(last.div_ceil(LANES));
    this.watch_diagonal(simd);
}

#[pulp::with_simd(closing_moves = pulp::Arch::new())]
#[inline(always)]
fn closing_moves_with<S: Simd>(
    simd: S,
    this: &Relaxation,
    slack: f64,
    credit: f64,
    moves: &mut Vec<(usize, Side)>,
) {
    let (low, high) = (simd.splat(1.0 - this.drift), simd.splat(1.0 + this.drift));
    let (slack, credit) = (simd.splat(slack), simd.splat(credit));
    for (i, ((group, b), m)) in this.groups.iter().zip(&this.b).zip(this.m.diagonal()).enumerate() {
        let (w, d, b, m) = (simd.load(&group.w), simd.load(&group.d), simd.load(b), simd.load(m));
        // Each is (rise − slack) times a positive denominator.
        let dropping = low * b * b - slack * m;
        let (gm, rm) = (d.mul_add(m, simd.splat(1.0)), w.mul_add(m, b));
        let forcing = low * b * b * gm - high * rm * rm + (credit - slack) * m * gm;
        if dropping.max(forcing).largest() > 0.0 {
            for (excess, side) in [(dropping, Side::Out), (forcing, Side::In)] {
                let closing = (0..LANES).filter(|&lane| excess.lanes.0[lane] > 0.0);
                moves.extend(closing.map(|lane| (i * LANES + lane, side)));
            }
        }
    }
}
