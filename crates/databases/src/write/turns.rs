//! Steps that write tables with a foreign key between them take turns: parents are added first, and deleted last.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use samovar_model::Result;
use samovar_step::codes::stopped;
use tokio_util::sync::CancellationToken;

pub struct Turn {
    /// As [`crate::catalog::bare`] gives them.
    pub table: String,
    pub parents: Vec<String>,
    pub deletes: bool,
    pub is_over: AtomicBool,
}

impl Turn {
    fn follows(&self, other: &Self) -> bool {
        self.table != other.table
            && ((self.parents.contains(&other.table) && !other.deletes)
                || (other.parents.contains(&self.table) && self.deletes))
    }
}

#[derive(Default)]
pub struct Turns(Mutex<Vec<Arc<Turn>>>);

impl Turns {
    pub fn add(&self, turn: Arc<Turn>) {
        self.0.lock().push(turn);
    }

    /// Those that must be over before `turn` starts. Keys that go round in a circle give no order.
    pub fn before(&self, turn: &Turn) -> Vec<Arc<Turn>> {
        let all = self.0.lock();
        let leads_back = |first: &Turn| {
            let (mut open, mut left) = (vec![first], Vec::from_iter(all.iter().map(|turn| &**turn)));
            while let Some(next) = open.pop() {
                if next.follows(turn) {
                    return true;
                }
                open.extend(left.extract_if(.., |other| next.follows(other)));
            }
            false
        };
        all.iter().filter(|other| turn.follows(other) && !leads_back(other)).cloned().collect()
    }

    /// Whether some step's rows depend on those of `turn`, or the other way round.
    pub fn involve(&self, turn: &Turn) -> bool {
        self.0.lock().iter().any(|other| turn.parents.contains(&other.table) || other.parents.contains(&turn.table))
    }

    /// The table of a step that has not seen the end of its rows.
    pub fn unfinished(&self) -> Option<String> {
        self.0.lock().iter().find(|turn| !turn.is_over.load(Ordering::Acquire)).map(|turn| turn.table.clone())
    }

    pub fn wait_for(&self, turn: &Turn, stop: &CancellationToken) -> Result<()> {
        let earlier = self.before(turn);
        while !earlier.iter().all(|other| other.is_over.load(Ordering::Acquire)) {
            if stop.is_cancelled() {
                return Err(stopped());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }
}
