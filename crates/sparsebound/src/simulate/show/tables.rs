//! A study's result as tables.

use std::collections::BTreeSet;

use sparsebound_report::{Cell as Entry, Table, significant};

use super::super::study::name_of;
use super::super::{Cell, Measure, Metric, Quantity, Simulation};
use super::DIGITS;

/// A table's columns, each with its name and the way to fill it.
#[derive(Default)]
struct Columns<'a>(Vec<(String, Filler<'a>)>);

type Filler<'a> = Box<dyn Fn(&Cell) -> Entry + 'a>;

impl<'a> Columns<'a> {
    fn add<T: Into<Entry>>(&mut self, name: impl ToString, value: impl Fn(&Cell) -> T + 'a) {
        self.0.push((name.to_string(), Box::new(move |cell| value(cell).into())));
    }

    fn add_quantity(&mut self, quantity: Quantity) {
        self.add(quantity, move |cell| match cell.setting.value(quantity) {
            Some(count) if quantity.is_count() => Entry::Count(count as u64),
            value => value.into(),
        });
    }

    fn fill(&self, cells: &[Cell]) -> Table {
        let mut table = Table::new(self.0.iter().map(|(name, _)| name));
        cells.iter().for_each(|cell| table.push(self.0.iter().map(|(_, value)| value(cell))));
        table
    }
}

impl Simulation {
    /// A row for each cell: its setting, its rule and parameters, each metric with its standard
    /// error and exact value, and the bounds.
    pub fn table(&self) -> Table {
        let mut columns = Columns::default();
        columns.add("model", |cell| cell.setting.model.to_string());
        columns.add("design", |cell| cell.setting.design.clone());
        Quantity::LISTED.into_iter().for_each(|quantity| columns.add_quantity(quantity));
        columns.add("q", |_| self.q);
        columns.add("method", |cell| name_of(cell.setting.method));
        columns.add("rule", |cell| cell.rule.clone());
        columns.add("label", |cell| cell.label.clone());
        for key in BTreeSet::from_iter(self.results.iter().flat_map(|cell| cell.parameters.keys()))
        {
            let name =
                if key == "s" || key == "a" { format!("assumed_{key}") } else { key.clone() };
            columns.add(name, move |cell| {
                let value = cell.parameters.get(key)?;
                let number = value.as_u64().map(Entry::Count).or(value.as_f64().map(Entry::Number));
                number.or(value.as_str().map(Entry::from))
            });
        }
        columns.add("replicates", |cell| cell.replicates);
        columns.add("unproved", |cell| cell.unproved);
        columns.add("failed", |cell| cell.failed);
        for measure in Measure::ALL {
            columns.add(measure, move |cell| mean(cell, measure));
            columns.add(format!("{measure}_se"), move |cell| cell.metric(measure)?.se);
            columns.add(format!("{measure}_exact"), move |cell| cell.metric(measure)?.exact);
        }
        columns.add("worst_risk", |cell| cell.worst_risk);
        columns.add("oracle_risk", |cell| cell.setting.oracle_risk);
        columns.add("lower_bound", |cell| cell.setting.lower_bound);
        columns.fill(&self.results)
    }

    /// The same for people: only what varies, and the metrics that are plotted.
    pub(super) fn brief_table(&self) -> Table {
        let mut columns = Columns::default();
        if self.varies(|cell| cell.setting.design.clone()) {
            columns.add("design", |cell| cell.setting.design.clone().unwrap_or("means".into()));
        }
        self.varying().into_iter().for_each(|quantity| columns.add_quantity(quantity));
        columns.add("rule", |cell| cell.label.clone());
        if self.varies(|cell| cell.replicates) {
            columns.add("replicates", |cell| cell.replicates);
        }
        for measure in self.measures() {
            columns.add(measure.in_words(), move |cell| mean(cell, measure));
            columns.add("se", move |cell| rounded_se(cell.metric(measure)?));
        }
        columns.add("lower bound", |cell| cell.setting.lower_bound);
        if self.results.iter().any(|cell| cell.unproved + cell.failed > 0) {
            columns.add("unproved", |cell| cell.unproved);
            columns.add("failed", |cell| cell.failed);
        }
        columns.fill(&self.results).with_digits(4)
    }
}

impl Cell {
    /// A row for each metric.
    pub(super) fn table(&self) -> Table {
        let metrics: Vec<_> =
            Measure::ALL.into_iter().filter_map(|each| Some((each, self.metric(each)?))).collect();
        let any_exact = metrics.iter().any(|(_, metric)| metric.exact.is_some());
        let mut table = Table::new(["", "mean", "se", if any_exact { "exact" } else { "" }]);
        for (measure, metric) in metrics {
            table.push([
                measure.in_words().into(),
                metric.mean.into(),
                rounded_se(metric).into(),
                metric.exact.into(),
            ]);
        }
        if let Some(worst) = self.worst_risk {
            table.push(["worst risk".into(), Entry::Empty, Entry::Empty, worst.into()]);
        }
        table.with_digits(DIGITS)
    }
}

fn mean(cell: &Cell, measure: Measure) -> Option<f64> {
    cell.metric(measure).filter(|_| cell.replicates > 0).map(|metric| metric.mean)
}

fn rounded_se(metric: Metric) -> Option<f64> {
    significant(metric.se?, 2).parse().ok()
}
