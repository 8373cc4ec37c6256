//! A batch that the database rejects is cut ever finer, until each bad row stands alone. The other rows are written, in
//! their order.

use std::ops::Range;

use samovar_model::Result;

use crate::drivers::{Failure, Outcome};
use crate::session::Session;

const PARTS: usize = 8;

/// What became of some rows.
#[derive(Default)]
pub struct Done {
    pub written: usize,
    pub filtered: usize,
    /// By row, with the server's words, or with none if an update found no row.
    pub rejected: Vec<(usize, Option<String>)>,
}

impl Done {
    pub fn written(written: usize, filtered: usize) -> Self {
        Self { written, filtered, rejected: Vec::new() }
    }
}

/// `attempt` writes a range of the rows, and counts from its start. With more than `tolerance` bad rows the run has
/// failed, and the rest is left.
pub fn narrow(
    rows: usize,
    tolerance: usize,
    session: &mut Session,
    mut attempt: impl FnMut(&mut Session, Range<usize>) -> Outcome<Done>,
) -> Result<Done> {
    let (mut all, mut ranges) = (Done::default(), Vec::from_iter((rows > 0).then_some(0..rows)));
    while let Some(range) = ranges.pop().filter(|_| all.rejected.len() <= tolerance) {
        match session.atomically(|session| attempt(session, range.clone())) {
            Ok(done) => {
                (all.written, all.filtered) = (all.written + done.written, all.filtered + done.filtered);
                all.rejected.extend(done.rejected.into_iter().map(|(row, cause)| (range.start + row, cause)));
            }
            Err(Failure::Rows(cause)) if range.len() == 1 => all.rejected.push((range.start, Some(cause))),
            Err(Failure::Rows(_)) => {
                let step = range.len().div_ceil(PARTS);
                ranges.extend(range.clone().step_by(step).rev().map(|start| start..range.end.min(start + step)));
            }
            Err(failure) => return Err(session.problem(failure)),
        }
    }
    Ok(all)
}
