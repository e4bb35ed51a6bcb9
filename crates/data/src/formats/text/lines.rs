//! Cutting text into blocks of whole lines, and parsing them on the caller's pool.

use std::io::Read;
use std::mem;

use super::LONGEST_ROW;
use super::block::{self, Block, Plan};
use super::extent::Extent;
use crate::DataError;
use crate::grid::Grid;

/// Small enough that a block's numbers are still in the cache when they go to their columns.
const BLOCK_BYTES: usize = 1 << 17;
const BATCH_BYTES: usize = 8 * BLOCK_BYTES;

/// Adds the rows of `text`, of this `extent` if that is known, to `grid` while they are plain.
/// If some are not, it gives back the bytes that it read and did not use.
///
/// Batches do not depend on the number of threads, so neither does any message.
pub(super) fn read(
    text: impl Read,
    extent: Option<Extent>,
    separator: u8,
    grid: &mut Grid,
) -> Result<Option<Vec<u8>>, DataError> {
    let mut lines = Lines { text, partial: Vec::new(), bytes_read: 0 };
    let (mut parsed, mut next, mut bytes_stored) = (Vec::<Block>::new(), Vec::new(), 0);
    loop {
        lines.fill_batch(&mut next)?;
        let plan = &Plan::new(grid, separator);
        let (stored, rows) = (parsed.iter().map_while(|block| block.rows))
            .fold((0, 0), |(blocks, rows), more| (blocks + 1, rows + more));
        bytes_stored += parsed[..stored].iter().map(|block| block.text.len()).sum::<usize>();
        let extent = extent.filter(|_| bytes_stored >= BATCH_BYTES);
        grid.grow(rows, extent.map(|extent| extent.expected_rows(grid.rows + rows, bytes_stored)))?;
        rayon::in_place_scope(|scope| {
            next.iter_mut().for_each(|block| scope.spawn(move |_| block.parse(plan)));
            block::store(&parsed[..stored], grid)
        })?;
        if stored < parsed.len() {
            let unused = parsed[stored..].iter().chain(&next).flat_map(|block| &block.text);
            return Ok(Some(unused.chain(&lines.partial).copied().collect()));
        }
        if next.is_empty() {
            return Ok(None);
        }
        mem::swap(&mut parsed, &mut next);
    }
}

struct Lines<R> {
    text: R,
    /// The start of a line whose end has not been read.
    partial: Vec<u8>,
    bytes_read: usize,
}

impl<R: Read> Lines<R> {
    /// Refills `batch`, reusing its memory. It is left empty at the end of the text.
    fn fill_batch(&mut self, batch: &mut Vec<Block>) -> Result<(), DataError> {
        // Batches start small, since a column is slow until its first number has been stored.
        let size = self.bytes_read.clamp(1 << 10, BATCH_BYTES);
        let (end, mut spare) = (self.bytes_read + size, mem::take(batch));
        while self.bytes_read < end {
            let mut block = spare.pop().unwrap_or_default();
            self.fill(&mut block.text, size.min(BLOCK_BYTES))?;
            if block.text.is_empty() {
                break;
            }
            self.bytes_read += block.text.len();
            batch.push(block);
        }
        Ok(())
    }

    /// Replaces `lines` by about `size` bytes of whole lines, each with its end.
    fn fill(&mut self, lines: &mut Vec<u8>, size: usize) -> Result<(), DataError> {
        lines.clear();
        lines.append(&mut self.partial);
        while lines.len() < LONGEST_ROW {
            let start = lines.len();
            lines.reserve(size);
            if self.text.by_ref().take(size as u64).read_to_end(lines)? == 0 {
                lines.extend((start > 0).then_some(b'\n'));
                return Ok(());
            }
            // Carriage returns at the very end may be part of a longer line end.
            let sure =
                lines[start..].iter().rposition(|&byte| byte != b'\r').map_or(0, |at| at + 1);
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', &lines[start..][..sure]) {
                self.partial.extend(lines.drain(start + end + 1..));
                return Ok(());
            }
        }
        Err(DataError::LongRow(LONGEST_ROW))
    }
}
