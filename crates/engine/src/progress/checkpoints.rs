//! Places that targets keep in their own commits. They count before the project's own record, so a load goes on rightly
//! from another machine, or after its table was dropped or restored.

use samovar_model::{Problem, Result};
use samovar_step::progress::{Checkpoints, Mark, PART_SEPARATOR};
use samovar_step::target::{Effect, Target};

use super::Record;
use crate::codes;
use crate::state::State;

impl Record {
    /// The parts of its mark, by name.
    pub fn parts(&self) -> Checkpoints {
        let value = self.value().unwrap_or_default();
        let parts = self.checkpoints.iter().cloned().zip(value.split(PART_SEPARATOR).map(str::to_owned));
        parts.filter(|(_, part)| !part.is_empty()).collect()
    }
}

/// Of two places of one reading, the later has the larger sum of offsets.
fn distance(part: &str) -> u128 {
    part.split(',').filter_map(|item| item.split_once(':')?.1.parse::<u128>().ok()).sum()
}

/// Moves `record` to where its `targets` are. Where they differ, that is the place of the one furthest behind, if the
/// others can take the same rows again.
pub fn adopt(record: &mut Record, targets: &[Target], state: &mut State) -> Result<()> {
    let kept = |target: &Target| {
        target.keeper.as_ref().map_or(Ok(Some(Checkpoints::new())), |keeper| keeper.kept(&record.checkpoints))
    };
    // Each is asked, since that also makes room for what the commit will store.
    let kept = targets.iter().map(kept).collect::<Result<Vec<_>>>().map_err(|problems| problems.step(&record.step))?;
    let fed = targets.iter().zip(kept).filter(|(target, _)| record.targets.contains(&target.name));
    let (targets, kept): (Vec<_>, Vec<_>) = fed.unzip();
    if record.is_set_by_hand {
        return Ok(());
    }
    // A step whose list of topics has changed has another record.
    let mut related: Vec<Record> = state.read("select record from progress where document = ?", &record.document)?;
    related.retain(|other| (&other.step, &other.targets) == (&record.step, &record.targets));
    related.sort_by_key(|other| other.updated);
    let local: Checkpoints = related.iter().flat_map(Record::parts).collect();

    let mut parts = Vec::new();
    for name in &record.checkpoints {
        let own = local.get(name).map_or("", String::as_str);
        let places =
            kept.iter().map(|kept| kept.as_ref().map_or("", |kept| kept.get(name).map_or(own, String::as_str)));
        let least = places.clone().min_by_key(|place| (distance(place), place.len())).unwrap_or(own);
        if let Some((target, place)) =
            targets.iter().zip(places).find(|(target, place)| *place != least && target.effect != Effect::Merges)
        {
            let problem = Problem::new(codes::CHECKPOINTS_DIFFER).arg("target", &target.name).arg("position", place);
            return Err(problem.arg("other", if least.is_empty() { "-" } else { least }).step(&record.step).into());
        }
        parts.push(least);
    }
    let value = parts.iter().any(|part| !part.is_empty()).then(|| parts.join(PART_SEPARATOR));
    record.mark = value.map(|value| Mark { value: Some(value), ..Mark::default() });
    Ok(())
}
