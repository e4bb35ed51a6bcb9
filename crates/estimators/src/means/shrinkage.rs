//! What the rules that treat each value alone do to a magnitude above their threshold.

use sparsebound_core::{InvalidParameter, require};

#[derive(Clone, Copy, Debug)]
pub(super) enum Shrinkage {
    None,
    Soft,
    Scad(f64),
    Mcp(f64),
}

impl Shrinkage {
    pub(super) fn scad(concavity: f64) -> Result<Self, InvalidParameter> {
        scad_concavity(concavity).map(Self::Scad)
    }

    pub(super) fn mcp(concavity: f64) -> Result<Self, InvalidParameter> {
        mcp_concavity(concavity).map(Self::Mcp)
    }

    /// The fitted magnitude, for `magnitude > threshold`.
    pub(super) fn apply(self, magnitude: f64, threshold: f64) -> f64 {
        let excess = magnitude - threshold;
        match self {
            Self::None => magnitude,
            Self::Soft => excess,
            Self::Scad(c) => (excess + (excess - threshold).max(0.0) / (c - 2.0)).min(magnitude),
            Self::Mcp(c) => (excess + excess / (c - 1.0)).min(magnitude),
        }
    }
}

pub(crate) fn scad_concavity(value: f64) -> Result<f64, InvalidParameter> {
    let (name, requirement) = ("the concavity of SCAD", "finite and above 2");
    require(value.is_finite() && value > 2.0, name, requirement, value)?;
    Ok(value)
}

pub(crate) fn mcp_concavity(value: f64) -> Result<f64, InvalidParameter> {
    let (name, requirement) = ("the concavity of MCP", "finite and above 1");
    require(value.is_finite() && value > 1.0, name, requirement, value)?;
    Ok(value)
}
