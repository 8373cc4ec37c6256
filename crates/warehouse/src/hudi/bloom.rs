//! The filter of a file's keys, in its footer. Spark trusts it: a key that it lacks is inserted a second time.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::f64::consts::LN_2;
use std::sync::Arc;

use arrow::array::{Array, StringArray};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use samovar_model::Result;
use samovar_step::jobs::{self, Jobs};

const FILTER: &str = "org.apache.hudi.bloomfilter";
const TYPE: &str = "hoodie_bloom_filter_type_code";
pub const LEAST: &str = "hoodie_min_record_key";
const MOST: &str = "hoodie_max_record_key";

/// A filter is a series of rows. One for this many keys stays in a core's cache.
const ROW_KEYS: usize = 250_000;

/// Each hash of a key is seeded with the one before, so several keys are hashed side by side.
const LANES: usize = 8;

const M: u32 = 0x5bd1_e995;

/// Hadoop's MurmurHash2 of keys that have as many whole words, as far as no seed changes it.
struct Mixed<const N: usize> {
    words: Vec<[u32; N]>,
    lengths: [u32; N],
    tails: [u32; N],
    factors: [u32; N],
}

impl<const N: usize> Mixed<N> {
    fn new() -> Self {
        Self { words: Vec::new(), lengths: [0; N], tails: [0; N], factors: [0; N] }
    }

    fn load(&mut self, keys: [&[u8]; N]) {
        self.words.resize(keys[0].len() / 4, [0; N]);
        for (lane, key) in keys.into_iter().enumerate() {
            let (words, tail) = key.as_chunks();
            for (mixed, word) in self.words.iter_mut().zip(words) {
                let word = u32::from_le_bytes(*word).wrapping_mul(M);
                mixed[lane] = (word ^ word >> 24).wrapping_mul(M);
            }
            // Unlike the standard hash, it takes the last bytes in reverse, and with their signs.
            self.tails[lane] = tail.iter().fold(0, |all, byte| all << 8 ^ *byte as i8 as u32);
            (self.lengths[lane], self.factors[lane]) = (key.len() as u32, if tail.is_empty() { 1 } else { M });
        }
    }

    fn hash(&self, seeds: [u32; N]) -> [u32; N] {
        let mut hashes: [u32; N] = std::array::from_fn(|lane| seeds[lane] ^ self.lengths[lane]);
        for word in &self.words {
            hashes = std::array::from_fn(|lane| hashes[lane].wrapping_mul(M) ^ word[lane]);
        }
        std::array::from_fn(|lane| {
            let hash = (hashes[lane] ^ self.tails[lane]).wrapping_mul(self.factors[lane]);
            let hash = (hash ^ hash >> 13).wrapping_mul(M);
            hash ^ hash >> 15
        })
    }
}

#[derive(Clone, Copy)]
struct Shape {
    bits: u32,
    hashes: u32,
}

impl Shape {
    fn bit(self, hash: u32) -> u32 {
        (hash as i32).unsigned_abs() % self.bits
    }

    fn header(self) -> Vec<u8> {
        [&(-1i32).to_be_bytes()[..], &self.hashes.to_be_bytes(), &[1], &self.bits.to_be_bytes()].concat()
    }

    fn bits_of(self, keys: &[&str]) -> Vec<u32> {
        let mut by_words = BTreeMap::<_, Vec<_>>::new();
        keys.iter().for_each(|key| by_words.entry(key.len() / 4).or_default().push(key.as_bytes()));
        let (mut bits, mut mixed) =
            (Vec::with_capacity((keys.len() + 64) * self.hashes as usize), Mixed::<LANES>::new());
        for keys in by_words.values().flat_map(|keys| keys.chunks(LANES)) {
            mixed.load(std::array::from_fn(|lane| keys[lane.min(keys.len() - 1)]));
            let mut hashes = [0; LANES];
            for _ in 0..self.hashes {
                hashes = mixed.hash(hashes);
                bits.extend(hashes.map(|hash| self.bit(hash)));
            }
        }
        bits
    }
}

/// As Java orders text: by UTF-16 units.
fn compare(one: &str, other: &str) -> Ordering {
    if one.is_ascii() || other.is_ascii() { one.cmp(other) } else { one.encode_utf16().cmp(other.encode_utf16()) }
}

fn bounds<'a>(keys: impl Iterator<Item = &'a str> + Clone) -> Option<[String; 2]> {
    let least = keys.clone().min_by(|one, other| compare(one, other));
    Some([least?, keys.max_by(|one, other| compare(one, other))?].map(str::to_owned))
}

/// A filter that is being filled, on all cores.
pub struct Filling {
    shape: Shape,
    row_keys: usize,
    rows: Vec<Arc<Mutex<Vec<u8>>>>,
    /// How many more keys the last row takes.
    room: usize,
    bounds: Option<[String; 2]>,
    jobs: Jobs<Option<[String; 2]>>,
}

impl Filling {
    /// `error_rate` is the share of other keys that a row lets pass.
    pub fn new(keys: usize, error_rate: f64, busy_nanos: Arc<std::sync::atomic::AtomicU64>) -> Self {
        let row_keys = keys.div_ceil(keys.div_ceil(ROW_KEYS).max(1)).max(64);
        let bits = (row_keys as f64 * -error_rate.ln() / (LN_2 * LN_2)).ceil();
        let shape = Shape { bits: bits as u32, hashes: (LN_2 * bits / row_keys as f64).ceil() as u32 };
        let jobs = Jobs::new(4 * jobs::cores(), busy_nanos);
        Self { shape, row_keys, rows: Vec::new(), room: 0, bounds: None, jobs }
    }

    fn add_row(&mut self) {
        self.rows.push(Arc::new(Mutex::new(vec![0; self.shape.bits.div_ceil(8) as usize])));
        self.room = self.row_keys;
    }

    pub fn add(&mut self, keys: &StringArray) -> Result<()> {
        let mut start = 0;
        while start < keys.len() {
            if self.room == 0 {
                self.add_row();
            }
            let keys = keys.slice(start, self.room.min(keys.len() - start));
            (start, self.room) = (start + keys.len(), self.room - keys.len());
            let (row, shape) = (self.rows[self.rows.len() - 1].clone(), self.shape);
            self.jobs.start(move || {
                let keys: Vec<_> = keys.iter().flatten().collect();
                let bits = shape.bits_of(&keys);
                let row: &mut [u8] = &mut row.lock();
                bits.into_iter().for_each(|bit| row[bit as usize / 8] |= 1 << (bit % 8));
                Ok(bounds(keys.into_iter()))
            });
            self.collect(Jobs::ready)?;
        }
        Ok(())
    }

    fn collect(&mut self, next: jobs::Next<Option<[String; 2]>>) -> Result<()> {
        while let Some(more) = next(&mut self.jobs)? {
            self.bounds = bounds(self.bounds.iter().chain(&more).flatten().map(String::as_str));
        }
        Ok(())
    }

    pub fn footer(mut self) -> Result<Vec<(&'static str, String)>> {
        self.collect(Jobs::wait)?;
        if self.rows.is_empty() {
            self.add_row();
        }
        let mut bytes = self.shape.header();
        let counts = [self.row_keys, self.row_keys - self.room, self.rows.len()];
        bytes.extend(counts.into_iter().flat_map(|count| (count as u32).to_be_bytes()));
        self.rows.iter().for_each(|row| bytes.extend([&self.shape.header()[..], &row.lock()].concat()));
        let filter = [(FILTER, BASE64_STANDARD.encode(bytes)), (TYPE, "DYNAMIC_V0".to_owned())];
        Ok(filter.into_iter().chain([LEAST, MOST].into_iter().zip(self.bounds.into_iter().flatten())).collect())
    }
}

/// A filter that has been read.
pub struct Filter {
    shape: Shape,
    bytes: Vec<u8>,
    /// Where the bits of each row start.
    rows: Vec<usize>,
    bounds: [String; 2],
    mixed: Mixed<1>,
}

impl Filter {
    /// `None` if the footer has none of a known form.
    pub fn of<'a>(footer: impl Fn(&str) -> Option<&'a str>) -> Option<Self> {
        const HEADER_BYTES: usize = 13;
        let bytes = BASE64_STANDARD.decode(footer(FILTER)?).ok()?;
        let number = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        let shape = Shape { hashes: number(4)?, bits: number(9).filter(|bits| *bits > 0)? };
        let (start, count) = if footer(TYPE) == Some("DYNAMIC_V0") { (25, number(21)? as usize) } else { (0, 1) };
        let row_bytes = HEADER_BYTES + shape.bits.div_ceil(8) as usize;
        if bytes.len() != start + count * row_bytes || !bytes.starts_with(&shape.header()) || shape.hashes > 1000 {
            return None;
        }
        let rows = (0..count).map(|row| start + row * row_bytes + HEADER_BYTES).collect();
        Some(Self {
            shape,
            bytes,
            rows,
            bounds: [footer(LEAST)?, footer(MOST)?].map(str::to_owned),
            mixed: Mixed::new(),
        })
    }

    pub fn may_hold(&mut self, key: &str) -> bool {
        if compare(key, &self.bounds[0]).is_lt() || compare(key, &self.bounds[1]).is_gt() {
            return false;
        }
        self.mixed.load([key.as_bytes()]);
        let hashes = std::iter::successors(Some([0]), |seed| Some(self.mixed.hash(*seed)));
        let bits = hashes.skip(1).take(self.shape.hashes as usize).map(|[hash]| self.shape.bit(hash) as usize);
        self.rows.iter().any(|row| bits.clone().all(|bit| self.bytes[row + bit / 8] >> (bit % 8) & 1 == 1))
    }
}
