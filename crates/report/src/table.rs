//! A table, and its drawing as aligned text or HTML.

use std::{fmt, io, iter};

use unicode_width::UnicodeWidthStr;

use crate::text::escaped;
use crate::{Cell, CsvWriter, printable, significant};

/// Named columns and rows of cells. `Display` draws it as aligned text.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<Cell>>,
    digits: usize,
}

impl Table {
    /// A table with these columns and no rows, which shows six significant digits as text.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new(), digits: 6 }
    }

    /// The same table, showing this many significant digits as text.
    #[must_use]
    pub fn with_digits(self, digits: usize) -> Self {
        Self { digits, ..self }
    }

    /// Adds a row.
    ///
    /// # Panics
    /// Unless there is one cell for each column.
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        let row: Vec<Cell> = row.into_iter().collect();
        assert_eq!(row.len(), self.header.len(), "a row needs one cell for each column");
        self.rows.push(row);
    }

    /// Writes the table as a [`CsvWriter`] does.
    ///
    /// # Errors
    /// If `output` fails.
    pub fn write_csv(&self, output: impl io::Write) -> io::Result<()> {
        let mut writer = CsvWriter::new(output, &self.header)?;
        for row in &self.rows {
            writer.write_row(row)?;
        }
        writer.finish()
    }

    /// The table as an HTML element, with numeric columns in the class `number`.
    pub fn to_html(&self) -> String {
        let classes: Vec<&str> = (0..self.header.len())
            .map(|column| if self.is_numeric(column) { r#" class="number""# } else { "" })
            .collect();
        let mut html = String::from("<table>\n<thead><tr>");
        for (name, class) in self.header.iter().zip(&classes) {
            html += &format!("<th{class}>{}</th>", escaped(name));
        }
        html += "</tr></thead>\n<tbody>\n";
        for row in &self.rows {
            html += "<tr>";
            for (cell, class) in row.iter().zip(&classes) {
                html += &format!("<td{class}>{}</td>", escaped(&self.shown(cell)));
            }
            html += "</tr>\n";
        }
        html + "</tbody>\n</table>"
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Cell::Count(_) | Cell::Number(_)))
    }

    fn shown(&self, cell: &Cell) -> String {
        match cell {
            Cell::Empty => String::new(),
            Cell::Text(text) => printable(text),
            Cell::Count(count) => count.to_string(),
            Cell::Number(value) => significant(*value, self.digits),
        }
    }

    /// The lines of one column, the header first, in one string; and the width of the widest.
    fn shown_column(&self, column: usize) -> (String, usize) {
        let mut lines = printable(&self.header[column]);
        let mut width = lines.width();
        for row in &self.rows {
            let line = self.shown(&row[column]);
            width = width.max(line.width());
            // Printable text has no line end of its own.
            lines.extend(["\n", &line]);
        }
        (lines, width)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = Vec::from_iter((0..self.header.len()).map(|column| self.shown_column(column)));
        let columns = shown.iter().enumerate();
        let columns =
            columns.map(|(j, (text, width))| (text.split('\n'), width, self.is_numeric(j)));
        let (mut columns, mut line) = (Vec::from_iter(columns), String::new());
        for _ in 0..=self.rows.len() {
            line.clear();
            for (cells, width, is_numeric) in &mut columns {
                let cell = cells.next().unwrap_or_default();
                let padding = *width - cell.width();
                let before = if *is_numeric { padding } else { 0 };
                line.extend(iter::repeat_n(' ', before));
                line.push_str(cell);
                line.extend(iter::repeat_n(' ', padding - before + 2));
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_align_by_width_on_screen() {
        let mut table = Table::new(["name", "n", "note"]).with_digits(3);
        table.push(["身長体".into(), 12_usize.into(), "a\nb".into()]);
        table.push(["é".into(), 0.123_45.into(), None::<f64>.into()]);
        assert_eq!(table.to_string(), "name        n  note\n身長体     12  a\\nb\né       0.123\n");
    }
}
