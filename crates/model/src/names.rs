//! Names match without regard to case, unless that is ambiguous.

use crate::{Code, Problem, Result, codes};

pub fn same(left: &str, right: &str) -> bool {
    left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}

/// The index of `name` among `known`. An exact spelling wins over any other.
pub fn position<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<Option<usize>> {
    if let Some(index) = known.clone().position(|candidate| candidate == name) {
        return Ok(Some(index));
    }
    match known.enumerate().filter(|(_, candidate)| same(candidate, name)).collect::<Vec<_>>().as_slice() {
        [] => Ok(None),
        [(index, _)] => Ok(Some(*index)),
        several => {
            let known = list(several.iter().map(|(_, name)| *name));
            Err(Problem::new(codes::AMBIGUOUS_NAME).arg("name", name).arg("known", known).into())
        }
    }
}

/// Like [`position`], but an absent name is the problem `missing`.
pub fn find<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone, missing: &'static Code) -> Result<usize> {
    position(name, known.clone())?.ok_or_else(|| unknown(missing, name, known).into())
}

/// The problem `code` with the arguments `name` and `known`, and the nearest name as its suggestion.
pub fn unknown<'a>(code: &'static Code, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Problem {
    let wanted = name.to_lowercase();
    let nearest = known
        .clone()
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance * 3 <= name.chars().count() + 1)
        .min_by_key(|(distance, _)| *distance);
    Problem::new(code).arg("name", name).arg("known", list(known)).suggest(nearest.map(|(_, name)| name))
}

/// The first names, for a message.
pub fn list<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let mut shown: Vec<_> = names.by_ref().take(24).collect();
    shown.extend(names.next().map(|_| "…"));
    shown.join(", ")
}

/// Letters of any script, digits and `_`.
pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Hands out names that differ from all earlier ones, also without regard to case.
#[derive(Clone, Default)]
pub struct Unique {
    /// For each name in lower case, the last suffix that was tried on it.
    taken: std::collections::HashMap<String, usize>,
}

impl Unique {
    pub fn after<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self { taken: names.map(|name| (name.to_lowercase(), 1)).collect() }
    }

    /// `wanted`, or else `wanted_2`, `wanted_3` and so on.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name.to_lowercase()) {
            let suffix = self.taken.entry(wanted.to_lowercase()).or_default();
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        self.taken.insert(name.to_lowercase(), 1);
        name
    }
}
