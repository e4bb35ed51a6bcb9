//! Every quantity that one setting determines.

use std::collections::BTreeMap;
use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use sparsebound_bounds::{
    EvaluationError, Inputs, LossPower, NoiseLevel, Quantity, Regime, SignalStrength, Sparsity,
    Threshold, Value, regime,
};
use sparsebound_core::require;
use sparsebound_report::{Cell, Page, Table};

const DIGITS: usize = 6;
const CAVEATS: [&str; 2] = [
    "A lower bound is on the worst case over the class: one signal vector may do better.",
    "A rate holds up to a constant or in a limit, and is not a bound.",
];

/// A problem, and optionally a risk budget or a threshold to judge in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    /// The dimension and the most signals.
    pub sparsity: Sparsity,
    /// The least size of a signal. By default 0: signals may be of any size.
    pub a: Option<SignalStrength>,
    /// The noise level. By default 1.
    pub sigma: Option<NoiseLevel>,
    /// The power of the loss. By default 2.
    pub q: Option<LossPower>,
    /// A budget of `s f σ²` on the worst-case squared error, for the bounds on false positives.
    pub f: Option<f64>,
    /// The rows of a Gaussian design, for those bounds in regression.
    pub n: Option<u64>,
    /// A threshold, for its exact risks and error rates.
    pub t: Option<Threshold>,
}

/// What the theory says about a [`Setting`].
#[derive(Clone, Debug)]
pub struct Survey {
    /// The inputs by name, defaults included.
    pub inputs: Vec<(&'static str, f64)>,
    /// The regime, unless signals are too dense to have one.
    pub regime: Option<Regime>,
    /// The quantities that apply.
    pub entries: Vec<Entry>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// One quantity's value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What it is.
    pub quantity: &'static Quantity,
    /// Its value.
    pub value: Value,
    /// The value given to a parameter that the setting leaves free.
    pub at: Option<(&'static str, f64)>,
}

impl Setting {
    /// The setting with every default.
    pub fn new(sparsity: Sparsity) -> Self {
        Self { sparsity, a: None, sigma: None, q: None, f: None, n: None, t: None }
    }

    /// A bound holds at any value of its free parameter; these are the customary ones.
    fn free_parameters(&self) -> Vec<(&'static str, f64)> {
        let mut free = vec![("eps", 1.0), ("w", 0.5), ("s_prime", 0.5 * self.sparsity.s() as f64)];
        free.extend(self.n.map(|n| ("c3", (n as f64).powf(-0.25))));
        free
    }

    fn check(&self) -> Result<(), EvaluationError> {
        self.f.map(sparsebound_bounds::sc_h).transpose()?;
        let Some(n) = self.n else { return Ok(()) };
        require(n >= 1, "the number of rows n", "at least 1", n as f64)?;
        self.f.map(drop).ok_or(EvaluationError::Missing("f"))
    }
}

/// Evaluates every quantity whose inputs `setting` gives and whose hypotheses it meets.
///
/// # Errors
/// If `f` or `n` is out of range, or `n` is given without `f`.
pub fn survey(setting: &Setting) -> Result<Survey, EvaluationError> {
    setting.check()?;
    let a = setting.a.unwrap_or(SignalStrength::ZERO);
    let sigma = setting.sigma.unwrap_or(NoiseLevel::UNIT);
    let q = setting.q.unwrap_or(LossPower::SQUARED);
    let (p, s) = (setting.sparsity.p() as f64, setting.sparsity.s() as f64);
    let mut given =
        vec![("p", p), ("s", s), ("a", a.get()), ("sigma", sigma.get()), ("q", q.get())];
    given.extend(setting.f.map(|f| ("f", f)));
    given.extend(setting.n.map(|n| ("n", n as f64)));
    given.extend(setting.t.map(|t| ("t", t.get())));
    let free = setting.free_parameters();
    let mut inputs = Inputs::default();
    for &(name, value) in given.iter().chain(&free) {
        inputs.set(name, value)?;
    }

    let (mut entries, mut left_out) = (Vec::new(), BTreeMap::<String, Vec<&str>>::new());
    for quantity in Quantity::all() {
        let takes = |name: &str| quantity.inputs().any(|input| input == name);
        let at = free.iter().copied().find(|(name, _)| takes(name));
        let reason = match quantity.evaluate(&inputs) {
            Err(EvaluationError::Missing(_)) => continue,
            Err(outside) => outside.to_string(),
            Ok(_) if takes("t") && !takes("sigma") && sigma != NoiseLevel::UNIT => {
                "is stated for sigma = 1".to_owned()
            }
            Ok(value) => {
                entries.push(Entry { quantity, value, at });
                continue;
            }
        };
        left_out.entry(reason).or_default().push(quantity.name);
    }
    let note = |(reason, names): (String, Vec<&str>)| {
        format!("Left out what {reason}: {}.", names.join(", "))
    };
    Ok(Survey {
        inputs: given,
        regime: regime(setting.sparsity, a, sigma, q).ok(),
        entries,
        notes: left_out.into_iter().map(note).collect(),
    })
}

impl Survey {
    /// One row for each quantity, for people to read.
    pub fn table(&self) -> Table {
        let mut table =
            Table::new(["quantity", "value", "kind", "of", "source"]).with_digits(DIGITS);
        for Entry { quantity, value, at } in &self.entries {
            let at = at.map(|(name, x)| format!(" ({name} = {:.3})", Value::from(x)));
            table.push([
                format!("{}{}", quantity.name, at.unwrap_or_default()).into(),
                if value.fits_f64() {
                    value.get().into()
                } else {
                    format!("{value:.DIGITS$}").into()
                },
                Cell::from(quantity.kind.to_string()),
                quantity.summary.into(),
                quantity.source.into(),
            ]);
        }
        table
    }

    /// The same as a page, with the setting and the notes.
    pub fn page(&self) -> Page {
        let page = self.heading().fold(Page::new("Bounds"), Page::paragraph);
        page.table(&self.table()).list(CAVEATS).list(&self.notes)
    }

    fn heading(&self) -> impl Iterator<Item = String> {
        let inputs = self.inputs.iter().map(|&(name, x)| format!("{name} = {}", Value::from(x)));
        let regime = self.regime.map(|regime| format!("Regime: {regime}"));
        [inputs.collect::<Vec<_>>().join(", ")].into_iter().chain(regime)
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.heading().try_for_each(|line| writeln!(f, "{line}"))?;
        writeln!(f, "\n{}\n{}", self.table(), CAVEATS.join("\n"))
    }
}

impl Serialize for Survey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("inputs", &BTreeMap::from_iter(self.inputs.iter().copied()))?;
        map.serialize_entry("regime", &self.regime.map(|regime| regime.to_string()))?;
        for entry in &self.entries {
            map.serialize_entry(entry.quantity.name, entry)?;
        }
        map.serialize_entry("notes", &self.notes)?;
        map.end()
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finite = |x: f64| x.is_finite().then_some(x);
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("value", &finite(self.value.get()))?;
        map.serialize_entry("ln_value", &finite(self.value.ln()))?;
        map.serialize_entry("kind", &self.quantity.kind.to_string())?;
        map.serialize_entry("of", self.quantity.summary)?;
        map.serialize_entry("source", self.quantity.source)?;
        if let Some((name, value)) = self.at {
            map.serialize_entry(name, &value)?;
        }
        map.end()
    }
}
