//! How a search ended.

/// What is known of a solution. Reaching a limit is an outcome, not an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Proved: no model beats it by more than [`tolerance`](crate::subset::Outcome::tolerance).
    Optimal,
    /// Proved to within the gap that was asked for.
    WithinGap,
    /// The deadline passed; a better model may exist.
    TimeLimit,
    /// The nodes ran out; a better model may exist.
    NodeLimit,
    /// The search was cancelled; a better model may exist.
    Interrupted,
    /// The best that a local search found, where columns outnumber rows and no proof is in reach.
    Unproved,
}
