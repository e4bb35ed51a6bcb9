//! The exact search against answers found another way.
#![allow(clippy::unwrap_used)]

mod claims;
mod deep;
mod designs;
mod double_double;
mod enumeration;
mod inputs;
mod oracle;
mod runner;
mod wide_ridge;
