//! Parsing plain lines: each a whole row, with no quote or line end inside a quoted cell.

use std::iter;
use std::ops::Range;

use super::is_line_end;
use crate::DataError;
use crate::cell::{is_blank, is_ordinary};
use crate::column::Column;
use crate::grid::Grid;

/// Which cells need no more than parsing, given the rows stored so far.
pub(super) struct Plan {
    separator: u8,
    /// The decimal mark. Until it is known, only whole numbers are taken on trust.
    mark: Option<u8>,
    numeric: Vec<bool>,
}

impl Plan {
    pub(super) fn new(grid: &Grid, separator: u8) -> Self {
        let numeric = grid.columns.iter().map(Column::has_numbers).collect();
        Self { separator, mark: grid.marks.settled(), numeric }
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.separator || is_line_end(&byte)
    }

    /// The contents of the cell that starts at `start`, and the index of the byte that ends it.
    fn cell(&self, text: &[u8], start: usize) -> Option<(Range<usize>, usize)> {
        if text[start] != b'"' {
            let end = start + text[start..].iter().position(|&byte| self.ends_cell(byte))?;
            return Some((start..end, end));
        }
        let close = start + 1 + memchr::memchr3(b'"', b'\n', b'\r', &text[start + 1..])?;
        (text[close] == b'"' && self.ends_cell(text[close + 1]))
            .then_some((start + 1..close, close + 1))
    }

    /// Where the next line starts, if this one has only empty cells from `start` on.
    fn skip_blanks(&self, text: &[u8], start: usize) -> Option<usize> {
        let is_filler = |byte: u8| byte == self.separator || byte == b' ';
        let end = start + text[start..].iter().position(|&byte| !is_filler(byte))?;
        is_line_end(&text[end]).then_some(end + 1)
    }
}

/// Whole lines and what they hold.
#[derive(Default)]
pub(super) struct Block {
    /// Ends with a line end.
    pub(super) text: Vec<u8>,
    /// Their number, if all the lines were plain.
    pub(super) rows: Option<usize>,
    /// The text with its decimal marks as points, and no other points.
    respelt: Vec<u8>,
    /// The cells, row by row. Those in `others` have no value here.
    values: Vec<f64>,
    /// The index and text of each cell that its column must judge.
    others: Vec<(usize, Range<usize>)>,
    /// How many rows came before its first blank line.
    first_gap: Option<usize>,
}

impl Block {
    pub(super) fn parse(&mut self, plan: &Plan) {
        self.values.clear();
        self.others.clear();
        self.respelt.clear();
        self.first_gap = None;
        if plan.mark != Some(b'.') {
            let comma = if plan.mark == Some(b',') { b'.' } else { b',' };
            self.respelt.extend(self.text.iter().map(|&byte| match byte {
                b',' => comma,
                b'.' => b'?',
                _ => byte,
            }));
        }
        self.rows = self.parse_rows(plan);
    }

    fn parse_rows(&mut self, plan: &Plan) -> Option<usize> {
        let Self { text, respelt, values, others, first_gap, .. } = self;
        let (text, digits) = (&text[..], if respelt.is_empty() { &text[..] } else { &respelt[..] });
        // Where commas have both uses, a number could run on into the next cell.
        let numbers_end_cells = plan.mark != Some(plan.separator);
        let (mut at, mut rows) = (0, 0);
        while at < text.len() {
            if let Some(next_line) = plan.skip_blanks(text, at) {
                let ends_crlf = text[at] == b'\n' && (at == 0 || text[at - 1] == b'\r');
                *first_gap = first_gap.or((!ends_crlf).then_some(rows));
                at = next_line;
                continue;
            }
            // In a single column, this is how a missing value is told from a blank line.
            let is_empty_cell = plan.numeric.len() == 1 && text[at] == b'"';
            let (first_other, mut ender) = (others.len(), plan.separator);
            for &numeric in &plan.numeric {
                if ender != plan.separator {
                    return None;
                }
                // Parsing a number finds the end of its cell, so most bytes are seen only once.
                // Indicators and genotypes fill whole tables with one digit, which needs no parser.
                let (value, end) = if numeric
                    && text[at].is_ascii_digit()
                    && plan.ends_cell(text[at + 1])
                {
                    (f64::from(text[at] - b'0'), at + 1)
                } else if numeric
                    && numbers_end_cells
                    && let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(&digits[at..])
                    && plan.ends_cell(text[at + length])
                    && is_ordinary(value, &digits[at..at + length])
                {
                    (value, at + length)
                } else {
                    let (cell, end) = plan.cell(text, at)?;
                    let value = numeric.then(|| ordinary_number(&digits[cell.clone()])).flatten();
                    if value.is_none() {
                        others.push((values.len(), cell));
                    }
                    (value.unwrap_or(f64::NAN), end)
                };
                values.push(value);
                (ender, at) = (text[end], end + 1);
            }
            if ender == plan.separator {
                at = plan.skip_blanks(text, at)?;
            }
            let unparsed = &others[first_other..];
            if !is_empty_cell
                && unparsed.len() == plan.numeric.len()
                && unparsed.iter().all(|(_, cell)| is_blank(&text[cell.clone()]))
            {
                values.truncate(values.len() - unparsed.len());
                others.truncate(first_other);
            } else {
                rows += 1;
            }
        }
        Some(rows)
    }

    /// Adds the block's `rows` to `grid`, judging the other cells in the order of the file.
    pub(super) fn store(&self, rows: usize, grid: &mut Grid) -> Result<(), DataError> {
        let width = grid.columns.len();
        let mut numbers = vec![rows; width];
        self.others.iter().for_each(|(position, _)| numbers[position % width] -= 1);
        for (index, column) in grid.columns.iter_mut().enumerate().filter(|&(i, _)| numbers[i] > 0)
        {
            column.count_numbers(numbers[index]);
            let cells = &mut grid.store[column.slot][grid.rows..];
            iter::zip(cells, self.values.chunks_exact(width))
                .for_each(|(to, row)| *to = row[index]);
        }
        for (position, cell) in &self.others {
            let row = grid.rows + position / width + 1;
            grid.set_text(position % width, row, &self.text[cell.clone()])?;
        }
        grid.has_gaps |= self.first_gap.is_some_and(|gap| gap < rows && grid.rows + gap > 0);
        grid.rows += rows;
        Ok(())
    }
}

fn ordinary_number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell.trim_ascii()).ok().filter(|&value| is_ordinary(value, cell))
}
