//! The documents that a step or an action names.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use samovar_model::document::{Document, LINK, Mentions};
use samovar_model::parameters::Parameters;
use samovar_model::placeholder::{self, Original};
use samovar_model::project::Project;
use samovar_model::template::Quoting;
use samovar_model::yaml::Places;
use samovar_model::{Problem, Problems, Result};
use samovar_step::runner::Runner;

use crate::{Context, codes};

pub(crate) const MAX_DEPTH: usize = 32;

pub struct Linked {
    pub document: Document,
    pub places: Places,
    /// From the project's folder.
    pub path: String,
    /// With the connections that another tool's file brings.
    pub project: Project,
    pub mentions: Mentions,
}

impl Linked {
    pub fn read(path: &str, cx: &Context) -> Result<Self> {
        let (full, mut project) = (cx.project.root.join(path), cx.project.clone());
        let (document, places) = (cx.read)(&full, &mut project).map_err(|problems| problems.at(LINK))?;
        let (path, mentions) =
            (project.shown(&samovar_model::real_path(&full).unwrap_or(full)), Mentions::of(&document, &project));
        Ok(Self { document, places, path, project, mentions })
    }

    /// Its parameters when it is `given` these. What is wrong with them is left to its own check.
    pub(crate) fn parameters(&self, given: &BTreeMap<String, String>, cx: &Context) -> Parameters {
        Parameters::declared(self.document.parameters(), "", &self.project, given, cx.now, &mut Problems::default())
    }
}

pub(crate) fn runner(cx: &Context) -> Runner {
    let inner = Context { depth: cx.depth + 1, ..cx.clone() };
    Arc::new(move |errand| match inner.depth {
        0..=MAX_DEPTH => (inner.run)(errand, &inner),
        _ => Err(Problem::new(codes::CALLS_TOO_DEEP).arg("limit", MAX_DEPTH).into()),
    })
}

/// The placeholders in all that `settings` lead to, as far as that is known before anything has run. `seen` has the
/// paths that need no second look.
pub fn placeholders(
    settings: &serde_json::Map<String, serde_json::Value>,
    parameters: &Parameters,
    cx: &Context,
    seen: &mut HashSet<String>,
) -> Vec<Problem> {
    let link = |settings: &serde_json::Map<_, _>, parameters: &Parameters| {
        Some((parameters.fill(settings.get(LINK)?.as_str()?, Quoting::Text).ok()?, parameters.all()))
    };
    let (mut found, mut waiting) = (Vec::new(), Vec::from_iter(link(settings, parameters)));
    while let Some((path, variables)) = waiting.pop() {
        let Some(linked) = Linked::read(&path, cx).ok().filter(|linked| seen.insert(linked.path.clone())) else {
            continue;
        };
        let parameters = linked.parameters(&linked.document.inherited(&variables, false), cx);
        for (name, kind, settings) in linked.document.entries() {
            let original =
                (kind == placeholder::TYPE).then(|| serde_json::from_value::<Original>(settings.clone().into()));
            found.extend(original.into_iter().flatten().map(|it| it.problem().step(name).file(&linked.path)));
            waiting.extend(link(settings, &parameters));
        }
    }
    found
}
