//! Holds all the sources of a run to its limits in rows and bytes a second.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use samovar_model::Result;
use samovar_model::controls::Speed;
use samovar_step::source::{Chunk, Chunks, Decoded};
use tokio_util::sync::CancellationToken;

use crate::threads;

/// Rows come in pieces that are each worth about this long, so that a low limit gives a trickle and not bursts.
const PIECE_SECONDS: f64 = 0.1;

pub struct Throttle {
    rows: f64,
    bytes: f64,
    /// When all that has been let through is paid for.
    due: Mutex<Instant>,
}

impl Throttle {
    /// `None` with no limit. As in ChunJun, 0 is none.
    pub fn new(speed: Speed) -> Option<Arc<Self>> {
        let rate = |limit: Option<u64>| limit.filter(|limit| *limit > 0).map_or(f64::INFINITY, |limit| limit as f64);
        let (rows, bytes) = (rate(speed.rows_per_second), rate(speed.bytes_per_second));
        rows.min(bytes).is_finite().then(|| Arc::new(Self { rows, bytes, due: Mutex::new(Instant::now()) }))
    }

    fn seconds(&self, piece: &Decoded) -> f64 {
        ((piece.rows.num_rows() + piece.bad.len()) as f64 / self.rows).max(piece.bytes as f64 / self.bytes)
    }

    /// The same rows, decoded on the caller's thread and no sooner than they are due.
    pub fn slow(self: Arc<Self>, chunks: Chunks, stop: CancellationToken) -> Chunks {
        let throttle = self.clone();
        let pieces = chunks.flat_map(move |chunk| match chunk.and_then(|decode| decode()) {
            Ok(decoded) => decoded.into_iter().flat_map(|whole| throttle.cut(whole)).map(Ok).collect(),
            Err(problems) => vec![Err(problems)],
        });
        Box::new(pieces.map(move |piece: Result<Decoded>| {
            let piece = piece?;
            let mut due = self.due.lock();
            // Time that was not used is not saved up.
            let earliest = Instant::now().checked_sub(Duration::from_secs_f64(PIECE_SECONDS)).unwrap_or(*due);
            *due = due.max(earliest) + Duration::from_secs_f64(self.seconds(&piece));
            let wait = due.saturating_duration_since(Instant::now());
            drop(due);
            threads::sleep(wait, &stop)?;
            Ok(Box::new(move || Ok(vec![piece])) as Chunk)
        }))
    }

    fn cut(&self, mut whole: Decoded) -> Vec<Decoded> {
        let count = whole.rows.num_rows();
        let size = ((count as f64 * PIECE_SECONDS / self.seconds(&whole)) as usize).clamp(1, count.max(1));
        let share = |row: usize| whole.bytes * row as u64 / count as u64;
        let piece = |start: usize| {
            let length = size.min(count - start);
            let (rows, positions) = (whole.rows.slice(start, length), whole.positions.slice(start, length));
            Decoded { rows, positions, bad: Vec::new(), bytes: share(start + length) - share(start) }
        };
        let mut pieces: Vec<_> = (0..count).step_by(size).map(piece).collect();
        match pieces.first_mut() {
            Some(first) => first.bad = std::mem::take(&mut whole.bad),
            None => pieces.push(whole),
        }
        pieces
    }
}
