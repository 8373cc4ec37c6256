//! What sorts and large joins share: an input is cut into portions, and each portion's rows are rearranged on a core of
//! its own.

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, UInt32Array};
use arrow::compute::{concat, take};
use datafusion::error::{DataFusionError, Result};
use datafusion::physical_expr::PhysicalExprRef;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use samovar_step::codes;
use samovar_step::jobs::{Jobs, cores, guarded};
use samovar_step::source::bytes_of;
use tokio::sync::oneshot;

use super::Budget;
use super::feed::Batches;

/// One column of a portion of this size mostly fits the processor's cache.
pub const PORTION_BYTES: usize = 16 << 20;

/// Finding a row's place takes about this much, however narrow the row is.
const LEAST_ROW_BYTES: usize = 48;

/// Rows are stored and read back in pieces of about this size.
pub const PIECE_BYTES: usize = 128 << 10;

/// How many portions are worked on at once within `bytes`.
pub fn at_once(bytes: usize) -> usize {
    cores().min(bytes / (8 * PORTION_BYTES)).max(2)
}

/// The size at which those portions, each with its keys and its copy, take half of `bytes`.
pub fn portion_bytes(bytes: usize) -> usize {
    (bytes / (5 * at_once(bytes))).min(PORTION_BYTES)
}

/// Portions of about `size()`, each with the bytes of its rows.
pub fn portions(
    input: Batches,
    size: impl Fn() -> usize + Send,
) -> impl Stream<Item = Result<(Vec<RecordBatch>, usize)>> + Send {
    stream::try_unfold((input.fuse(), size), |(mut input, size)| async move {
        let (mut portion, mut bytes, mut rows) = (Vec::new(), 0, 0);
        while rows == 0 || bytes.max(rows * LEAST_ROW_BYTES) < size() {
            let Some(batch) = input.try_next().await? else { break };
            (bytes, rows) = (bytes + bytes_of(&batch), rows + batch.num_rows());
            portion.extend((batch.num_rows() > 0).then_some(batch));
        }
        Ok((rows > 0).then_some(((portion, bytes), (input, size))))
    })
}

/// The results of `jobs` in their order. The next is taken only while fewer than `at_once` are under way.
pub fn on_cores<T: Send + 'static, J: FnOnce() -> Result<T> + Send + 'static, S: Stream<Item = Result<J>> + Send>(
    jobs: S,
    at_once: usize,
    budget: &Budget,
) -> impl Stream<Item = Result<T>> + Send + use<T, J, S> {
    let busy_nanos = budget.meter.busy_nanos.clone();
    let start = move |job: J| {
        let (sender, receiver) = oneshot::channel();
        Jobs::new(1, busy_nanos.clone()).start(move || {
            // Nobody receives if the run has failed meanwhile.
            drop(sender.send(guarded(|| Ok(job()))));
            Ok(())
        });
        async {
            receiver.await.map_err(|error| DataFusionError::External(error.into()))?.map_err(codes::to_datafusion)?
        }
    };
    jobs.map_ok(start).try_buffered(at_once)
}

pub fn evaluated<'a>(keys: impl Iterator<Item = &'a PhysicalExprRef>, batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
    keys.map(|key| key.evaluate(batch)?.into_array(batch.num_rows())).collect()
}

/// A batch for each list of `rows`, which count through all of `portion`. It goes a column at a time, to stay in the
/// cache and to free each as it is done.
pub fn gathered<'a>(portion: Vec<RecordBatch>, rows: impl Iterator<Item = &'a [u32]>) -> Result<Vec<RecordBatch>> {
    let Some(schema) = portion.first().map(RecordBatch::schema) else { return Ok(Vec::new()) };
    let mut sources = Vec::from_iter(portion.into_iter().map(|batch| batch.into_parts().1.into_iter()));
    let mut batches = Vec::from_iter(rows.map(|rows| (UInt32Array::from(rows.to_vec()), Vec::new())));
    for _ in schema.fields() {
        let parts = Vec::from_iter(sources.iter_mut().filter_map(Iterator::next));
        let column = concat(&Vec::from_iter(parts.iter().map(AsRef::as_ref)))?;
        drop(parts);
        for (rows, columns) in &mut batches {
            columns.push(take(&column, rows, None)?);
        }
    }
    let batch = |(rows, columns): (UInt32Array, _)| {
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        Ok(RecordBatch::try_new_with_options(schema.clone(), columns, &options)?)
    };
    batches.into_iter().map(batch).collect()
}
