//! The pages whose Rust examples run as doctests. They are here, in a crate that is not published,
//! because a published one cannot reach outside its folder.

#![cfg(doctest)]

#[doc = include_str!("../../docs/simulate.md")]
struct Simulate;

#[doc = include_str!("../../docs/studies.md")]
struct Studies;

#[doc = include_str!("../../docs/guides/rust.md")]
struct RustGuide;
