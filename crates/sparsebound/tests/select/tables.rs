//! Tables with a known truth.

use rand::RngExt;
use rand_distr::StandardNormal;
use sparsebound::data::{Dataset, Schema};
use sparsebound_models::{Stream, stream};

/// Columns `x1, x2, …`, then any others by name.
#[derive(Clone)]
pub(crate) struct Table {
    pub(crate) x: Vec<Vec<f64>>,
    pub(crate) y: Vec<f64>,
    pub(crate) others: Vec<(String, Vec<String>)>,
    rng: Stream,
}

impl Table {
    /// Gaussian columns with correlation `rho^|i − j|`, of which the first have the coefficients
    /// `beta`, and noise of level 1.
    pub(crate) fn new((n, p): (usize, usize), rho: f64, beta: &[f64], seed: u64) -> Self {
        let mut rng = stream(seed, 1 << 40);
        let mut normals = || (0..n).map(|_| rng.sample(StandardNormal)).collect::<Vec<f64>>();
        let mut x: Vec<Vec<f64>> = (0..p).map(|_| normals()).collect();
        for (j, i) in (1..p).flat_map(|j| (0..n).map(move |i| (j, i))) {
            x[j][i] = rho * x[j - 1][i] + (1.0 - rho * rho).sqrt() * x[j][i];
        }
        let signal = |i: usize| beta.iter().zip(&x).map(|(b, column)| b * column[i]).sum::<f64>();
        let y = normals().iter().enumerate().map(|(i, noise)| signal(i) + noise).collect();
        Self { x, y, others: Vec::new(), rng }
    }

    pub(crate) fn with<T: ToString>(mut self, name: &str, cell: impl Fn(usize) -> T) -> Self {
        self.others
            .push((name.to_owned(), (0..self.y.len()).map(|i| cell(i).to_string()).collect()));
        self
    }

    /// Adds factors `g1, g2, …` of pure noise, with levels of equal size.
    pub(crate) fn with_factors(mut self, count: usize, levels: usize) -> Self {
        for factor in 1..=count {
            let mut codes: Vec<usize> = (0..self.y.len()).map(|row| row % levels).collect();
            rand::seq::SliceRandom::shuffle(&mut codes[..], &mut self.rng);
            self = self.with(&format!("g{factor}"), |row| format!("level{}", codes[row]));
        }
        self
    }

    /// The given rows, as a file.
    pub(crate) fn csv(&self, rows: impl IntoIterator<Item = usize>) -> String {
        let numbered = (1..=self.x.len()).map(|j| format!("x{j},"));
        let named = self.others.iter().map(|(name, _)| format!("{name},"));
        let mut text = numbered.chain(named).collect::<String>() + "y\n";
        for row in rows {
            text.extend(self.x.iter().map(|column| format!("{:e},", column[row])));
            text.extend(self.others.iter().map(|(_, cells)| format!("{},", cells[row])));
            text += &format!("{:e}\n", self.y[row]);
        }
        text
    }

    pub(crate) fn read(&self, schema: &Schema) -> Dataset<'static> {
        Dataset::read(self.csv(0..self.y.len()).as_bytes(), schema).expect("a clean table")
    }

    pub(crate) fn data(&self) -> Dataset<'static> {
        self.read(&Schema::new("y"))
    }
}

#[track_caller]
pub(crate) fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-9 * expected.abs(), "{actual} != {expected}");
}
