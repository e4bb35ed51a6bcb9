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
}

impl Block {
    pub(super) fn parse(&mut self, plan: &Plan) {
        self.values.clear();
        self.others.clear();
        self.respelt.clear();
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
        let Self { text, respelt, values, others, .. } = self;
        let (text, digits) = (&text[..], if respelt.is_empty() { &text[..] } else { &respelt[..] });
        // Where commas have both uses, a number could run on into the next cell.
        let numbers_end_cells = plan.mark != Some(plan.separator);
        // In a single column, what a blank line means depends on the lines below it.
        let is_single = plan.numeric.len() == 1;
        let (mut at, mut rows) = (0, 0);
        while at < text.len() {
            if let Some(next_line) = plan.skip_blanks(text, at) {
                if is_single && !(at > 0 && text[at - 1..=at] == *b"\r\n") {
                    return None;
                }
                at = next_line;
                continue;
            }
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
            if unparsed.len() == plan.numeric.len()
                && unparsed.iter().all(|(_, cell)| is_blank(&text[cell.clone()]))
            {
                if is_single {
                    return None;
                }
                values.truncate(values.len() - unparsed.len());
                others.truncate(first_other);
            } else {
                rows += 1;
            }
        }
        Some(rows)
    }
}

/// Adds the rows of plain `blocks` to `grid`, which has room for them.
pub(super) fn store(blocks: &[Block], grid: &mut Grid) -> Result<(), DataError> {
    /// Across blocks, since in a wide table each has a row or two.
    const ROWS_AT_ONCE: usize = 256;
    let (width, mut above) = (grid.columns.len(), grid.rows);
    let mut all_rows = blocks.iter().flat_map(|block| block.values.chunks_exact(width)).peekable();
    while all_rows.peek().is_some() {
        let rows = Vec::from_iter(all_rows.by_ref().take(ROWS_AT_ONCE));
        for (index, column) in grid.columns.iter().enumerate().filter(|(_, c)| c.has_numbers()) {
            let cells = &mut grid.store[column.slot][above..];
            iter::zip(cells, &rows).for_each(|(cell, row)| *cell = row[index]);
        }
        above += rows.len();
    }
    for block in blocks {
        for (position, cell) in &block.others {
            let row = grid.rows + position / width + 1;
            grid.set_text(position % width, row, &block.text[cell.clone()])?;
        }
        grid.rows += block.values.len() / width;
    }
    Ok(())
}

fn ordinary_number(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell.trim_ascii()).ok().filter(|&value| is_ordinary(value, cell))
}
