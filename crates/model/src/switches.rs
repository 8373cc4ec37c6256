//! Hops that are switched off. A step or an action that no enabled hop leads to any more does not run.

use crate::pipeline::Upstream;
use crate::{Problem, Problems, codes, names};

/// A step or an action.
pub trait Switched: Clone {
    /// The setting that lists its hops.
    const HOPS: &str;

    fn name(&self) -> &str;
    fn hops(&mut self) -> &mut Option<Upstream>;
    fn disabled(&self) -> &[String];
}

/// The entries with only the hops that are followed, and whether each is off.
pub fn enabled<T: Switched>(entries: &[T], problems: &mut Problems) -> (Vec<T>, Vec<bool>) {
    let mut entries = entries.to_vec();
    if entries.iter().all(|entry| entry.disabled().is_empty()) {
        let off = vec![false; entries.len()];
        return (entries, off);
    }
    let all: Vec<_> = entries.iter().map(|entry| entry.name().to_owned()).collect();
    let source = |reference: &str| {
        names::position(reference.split('.').next().unwrap_or_default(), all.iter().map(String::as_str)).ok().flatten()
    };
    // For each entry, where its hops lead and whether each is enabled.
    let mut onward = vec![Vec::new(); entries.len()];
    let mut starts = Vec::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        let mut hops = Upstream::names(entry.hops()).to_vec();
        starts.push((hops.iter().any(|hop| source(hop).is_some()), index));
        for disabled in entry.disabled() {
            let found = names::find(disabled, hops.iter().map(String::as_str), codes::NOT_A_HOP);
            if let Some(found) = problems.keep(found.map_err(|found| found.at("disabled").step(entry.name()))) {
                source(&hops.remove(found)).into_iter().for_each(|from| onward[from].push((index, false)));
                let warning = Problem::new(codes::HOP_DISABLED).arg("name", disabled).warning();
                problems.add(warning.step(entry.name()).at(T::HOPS));
            }
        }
        hops.iter().filter_map(|hop| source(hop)).for_each(|from| onward[from].push((index, true)));
        *entry.hops() = Some(Upstream::Many(hops));
    }

    let reach = |start: usize, reached: &mut Vec<bool>, by_any_hop: bool| {
        let mut waiting = vec![start];
        while let Some(next) = waiting.pop() {
            if !std::mem::replace(&mut reached[next], true) {
                waiting.extend(onward[next].iter().filter(|(_, is_on)| by_any_hop || *is_on).map(|(to, _)| to));
            }
        }
    };
    // A cycle that nothing leads to starts at its first entry.
    starts.sort_unstable();
    let (mut drawn, mut on) = (vec![false; entries.len()], vec![false; entries.len()]);
    for (_, start) in starts {
        if !drawn[start] {
            reach(start, &mut drawn, true);
            reach(start, &mut on, false);
        }
    }
    for (entry, is_on) in entries.iter_mut().zip(&on) {
        let hops = Upstream::names(entry.hops()).iter().filter(|hop| *is_on && source(hop).is_none_or(|from| on[from]));
        *entry.hops() = Some(Upstream::Many(hops.cloned().collect()));
    }
    (entries, on.into_iter().map(|is_on| !is_on).collect())
}
