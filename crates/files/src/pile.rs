//! Rows that wait to be encoded together.

use arrow::array::RecordBatch;
use arrow::compute::concat_batches;
use samovar_model::Result;
use samovar_step::source::bytes_of;

const FULL_ROWS: usize = 128 << 10;
const FULL_BYTES: usize = 12 << 20;

/// Smaller batches are put together, since each is encoded by itself.
const BATCH_ROWS: usize = 2048;
const BATCH_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct Pile {
    batches: Vec<RecordBatch>,
    small: Vec<RecordBatch>,
    small_size: (usize, usize),
    /// The rows and bytes of `batches` and `small`.
    size: (usize, usize),
}

impl Pile {
    /// Says whether it is full.
    pub fn push(&mut self, rows: RecordBatch) -> Result<bool> {
        let added = (rows.num_rows(), bytes_of(&rows));
        [self.size, self.small_size] =
            [self.size, self.small_size].map(|(rows, bytes)| (rows + added.0, bytes + added.1));
        self.small.extend((added.0 > 0).then_some(rows));
        if self.small_size.0 >= BATCH_ROWS || self.small_size.1 >= BATCH_BYTES {
            self.join_small()?;
        }
        Ok(self.size.0 >= FULL_ROWS || self.size.1 >= FULL_BYTES)
    }

    fn join_small(&mut self) -> Result<()> {
        if let Some(first) = self.small.first() {
            self.batches.push(concat_batches(first.schema_ref(), &self.small).map_err(samovar_step::codes::arrow)?);
        }
        (self.small, self.small_size) = Default::default();
        Ok(())
    }

    /// None of them is empty.
    pub fn take(&mut self) -> Result<Vec<RecordBatch>> {
        self.join_small()?;
        Ok(std::mem::take(self).batches)
    }
}
