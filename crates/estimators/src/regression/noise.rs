//! The random numbers that a caller supplies, since this crate makes none.

/// A source of independent draws. A closure that gives standard normal ones is such a source.
pub trait Noise {
    /// A standard normal draw.
    fn normal(&mut self) -> f64;

    /// The sum of the squares of this many, which a source may have a quicker way to draw.
    fn chi_square(&mut self, freedom: usize) -> f64 {
        (0..freedom).map(|_| self.normal().powi(2)).sum()
    }
}

impl<F: FnMut() -> f64> Noise for F {
    fn normal(&mut self) -> f64 {
        self()
    }
}
