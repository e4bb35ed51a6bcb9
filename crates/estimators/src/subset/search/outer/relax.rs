//! Bounding a branch: solve the relaxation on a few columns, look at all of them, and repeat.

use super::descent::Descent;
use super::gains::Gains;
use super::{Branch, FEW_COLUMNS, Outer};

/// The most times that one node looks at all of its columns.
const MOST_PASSES: usize = 12;
/// A pass follows at most this many changes of price, each by at most this factor.
const PRICE_STEPS: (usize, f64) = (4, 1.15);
/// Passes end once the slack is within this factor of the least that it could be.
const STUCK: f64 = 2.0;
/// A column joins the descent when it gains this share of its price.
const NEARLY_ACTIVE: f64 = 0.9;

impl<'a> Outer<'a> {
    /// A descent that holds the columns forced in everywhere and those of `forced`.
    pub(super) fn descent(&self, forced: &[usize], start: &[(usize, f64)]) -> Descent<'a> {
        let mut descent = Descent::new(self.reduced);
        for (column, _) in self.reduced.columns_of(&[&self.reduced.forced[..], forced].concat()) {
            let coefficient = start.iter().find(|pair| pair.0 == column).map_or(0.0, |pair| pair.1);
            descent.admit(column, 0.0, coefficient);
        }
        descent
    }

    fn share(&self, column: usize) -> f64 {
        (self.reduced.terms.width(self.term_of[column]) as f64).recip()
    }

    /// Raises the branch's bounds and drops the terms that they rule out. `None` if that closes it;
    /// otherwise the gains of the terms that are left, if they were worth computing.
    pub(super) fn relax(&mut self, branch: &mut Branch) -> Option<Option<Gains>> {
        let mut descent = self.descent(&branch.forced, &branch.active);
        for &(column, coefficient) in &branch.active {
            if branch.is_free(self.term_of[column]) {
                descent.admit(column, self.share(column), coefficient);
            }
        }
        let mut gains = None;
        for pass in 1..=MOST_PASSES {
            self.settle_price(branch, &mut descent);
            let highest = descent.objective(branch.price);
            let line = |branch: &Branch, size: usize| {
                highest - branch.price * (size - branch.forced.len()) as f64
            };
            // With a slack over the price, a pass could neither close the branch nor drop a term.
            if pass == 1 && !branch.active.is_empty() && self.slack(branch, line) > branch.price {
                break;
            }
            let (found, mut outsiders) = self.gains(branch, &descent);
            for size in branch.low..=branch.high {
                branch.bounds[size] =
                    branch.bounds[size].max(found.bound(size - branch.forced.len()));
            }
            self.trim(branch)?;
            let found = gains.insert(found);
            (branch.free, found.of_term) =
                found.survivors(&branch.free, branch.sizes(), &self.cutoffs);
            self.trim(branch)?;

            let is_free = |column: usize| branch.is_free(self.term_of[column]);
            descent.retain(|member| member.share == 0.0 || is_free(member.column));
            if self.slack(branch, |branch, size| branch.bounds[size])
                < STUCK * self.slack(branch, line)
                || branch.free.len() <= FEW_COLUMNS
                || self.search.watch.must_stop()
            {
                break;
            }
            outsiders.retain(|&(column, _)| is_free(column));
            outsiders.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
            outsiders.truncate(descent.members.len().clamp(32, 512));
            outsiders
                .into_iter()
                .for_each(|(column, _)| descent.admit(column, self.share(column), 0.0));
        }
        let active = descent.members.iter().filter(|member| member.coefficient != 0.0);
        branch.active = active.map(|member| (member.column, member.coefficient)).collect();
        Some(gains)
    }

    /// The most by which `bound` is under a cutoff.
    fn slack(&self, branch: &Branch, bound: impl Fn(&Branch, usize) -> f64) -> f64 {
        (branch.low..=branch.high)
            .map(|size| self.cutoffs[size] - bound(branch, size))
            .fold(0.0, f64::max)
    }

    fn settle_price(&self, branch: &mut Branch, descent: &mut Descent) {
        let (steps, factor) = PRICE_STEPS;
        for _ in 0..steps {
            let old = branch.price;
            descent.solve(old, 8);
            branch.price =
                branch.sizes().next_price(old, descent.taken(old), &self.cutoffs, factor);
            if (branch.price - old).abs() < 0.03 * old {
                break;
            }
        }
        descent.solve(branch.price, 16);
    }

    /// The gains at the descent's residual, and the columns that should join it, with their merits.
    fn gains(&self, branch: &Branch, descent: &Descent) -> (Gains, Vec<(usize, f64)>) {
        let (terms, per_square) = (&self.reduced.terms, self.reduced.ridge.recip());
        let mut columns = Vec::with_capacity(branch.free.len());
        branch.free.iter().for_each(|&term| columns.extend(terms.columns(term)));
        let mut products = self.rounded.product_bounds(&columns, descent.residual());
        let mut is_member = vec![false; columns.len()];
        let mut base = descent.dual_base();
        for member in &descent.members {
            let product = descent.product_bound(member);
            match columns.binary_search(&member.column) {
                Ok(place) => (products[place], is_member[place]) = (product, true),
                Err(_) => base -= product * product * per_square,
            }
        }
        let (mut start, mut outsiders) = (0, Vec::new());
        let gain_of = |&term: &usize| {
            let (width, mut total) = (terms.width(term), 0.0);
            for place in start..start + width {
                let gain = products[place] * products[place] * per_square;
                total += gain;
                if gain * width as f64 > NEARLY_ACTIVE * branch.price && !is_member[place] {
                    outsiders.push((columns[place], gain * width as f64));
                }
            }
            start += width;
            total
        };
        let of_term = branch.free.iter().map(gain_of).collect();
        (Gains::new(base, of_term, branch.high - branch.forced.len()), outsiders)
    }
}
