//! The order of the rows of one run of a sort. Each row is sorted by a number made of the first bytes of its key in
//! which any two keys differ. That leaves out the marks of NULLs and the high bytes of small numbers, so the number is
//! mostly the whole key.

use arrow::row::Rows;

/// How many bytes of a key are looked at.
const HEAD_BYTES: usize = 48;
const NUMBER_BYTES: usize = size_of::<u128>();

struct Entry {
    /// In halves, which need no padding.
    number: [u64; 2],
    batch: u32,
    row: u32,
}

/// No key is the start of another, so the zeros after a short one decide nothing.
fn head(key: &[u8]) -> [u8; HEAD_BYTES] {
    let (mut head, length) = ([0; HEAD_BYTES], key.len().min(HEAD_BYTES));
    head[..length].copy_from_slice(&key[..length]);
    head
}

/// Each row's batch and its index there. Equal keys keep their order.
pub fn sorted(batches: &[Rows]) -> Vec<(usize, usize)> {
    let keys = || batches.iter().flat_map(|rows| rows.iter().map(|key| key.data()));
    let (first, mut differences, mut longest) = (head(keys().next().unwrap_or_default()), [0; HEAD_BYTES], 0);
    for key in keys() {
        let own = head(key);
        (0..HEAD_BYTES).for_each(|at| differences[at] |= own[at] ^ first[at]);
        longest = longest.max(key.len());
    }
    let mut telling = Vec::from_iter((0..HEAD_BYTES).filter(|at| differences[*at] != 0));
    let is_whole = longest <= HEAD_BYTES && telling.len() <= NUMBER_BYTES;
    telling.truncate(NUMBER_BYTES);

    let mut entries = Vec::with_capacity(batches.iter().map(Rows::num_rows).sum());
    for (rows, batch) in batches.iter().zip(0..) {
        entries.extend(rows.iter().zip(0..).map(|(key, row)| {
            let byte = |at: &usize| key.data().get(*at).copied().unwrap_or(0);
            let number = telling.iter().map(byte).fold(0, |number, byte| number << 8 | u128::from(byte));
            Entry { number: [(number >> 64) as u64, number as u64], batch, row }
        }));
    }
    entries.sort_by_key(|Entry { number: [high, low], .. }| u128::from(*high) << 64 | u128::from(*low));
    for ties in entries.chunk_by_mut(|left, right| left.number == right.number).filter(|_| !is_whole) {
        ties.sort_by_key(|entry| batches[entry.batch as usize].row(entry.row as usize));
    }
    entries.into_iter().map(|entry| (entry.batch as usize, entry.row as usize)).collect()
}
