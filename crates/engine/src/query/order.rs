//! The order of some keys. Each is sorted by a number made of the first bytes in which any two keys differ, and of its
//! place. That leaves out the marks of NULLs and the high bytes of small numbers, so the number is mostly the whole key.

/// How many bytes of a key are looked at in one round.
const WINDOW_BYTES: usize = 48;
const NUMBER_BYTES: usize = size_of::<u128>() - size_of::<u32>();

/// Ties are compared byte by byte if they are fewer than this, or still tie after this many bytes.
const FEW_TIES: usize = 48;
const DEEPEST_BYTE: usize = 256;

/// The places of `keys` in ascending order. Equal keys keep their order. No key may be the start of another.
pub fn sorted(keys: &[&[u8]]) -> Vec<u32> {
    let mut entries = Vec::from_iter(0..keys.len() as u128);
    sort(&mut entries, keys, 0);
    entries.into_iter().map(|entry| entry as u32).collect()
}

/// The keys of `entries` agree before the byte `from`, and their places ascend.
fn sort(entries: &mut [u128], keys: &[&[u8]], from: usize) {
    let rest = |entry: u128| keys[entry as u32 as usize].get(from..).unwrap_or_default();
    if entries.len() < FEW_TIES || from > DEEPEST_BYTE {
        return entries.sort_by_key(|entry| rest(*entry));
    }
    let (first, mut differences, mut longest) = (window(rest(entries[0])), [0; WINDOW_BYTES], 0);
    for key in entries.iter().map(|entry| rest(*entry)) {
        let own = window(key);
        (0..WINDOW_BYTES).for_each(|at| differences[at] |= own[at] ^ first[at]);
        longest = longest.max(key.len());
    }
    let mut telling = (0..WINDOW_BYTES).filter(|at| differences[*at] != 0);
    let used = Vec::from_iter(telling.by_ref().take(NUMBER_BYTES));
    let unused = telling.next().unwrap_or(WINDOW_BYTES);
    for entry in entries.iter_mut() {
        let key = rest(*entry);
        let number = used.iter().fold(0, |number, at| number << 8 | u128::from(key.get(*at).copied().unwrap_or(0)));
        *entry = number << 32 | u128::from(*entry as u32);
    }
    entries.sort_unstable();
    if unused < longest {
        let ties = entries.chunk_by_mut(|left, right| left >> 32 == right >> 32);
        ties.filter(|ties| ties.len() > 1).for_each(|ties| sort(ties, keys, from + unused));
    }
}

/// The zeros after a short key decide nothing, since it is not the start of another.
fn window(key: &[u8]) -> [u8; WINDOW_BYTES] {
    let (mut window, length) = ([0; WINDOW_BYTES], key.len().min(WINDOW_BYTES));
    window[..length].copy_from_slice(&key[..length]);
    window
}
