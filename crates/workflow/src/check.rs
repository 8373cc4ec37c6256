//! Finds a workflow's problems without running it. The documents that it names are read; each is checked in full only
//! when it runs, since an earlier action may make its tables and files.

use std::collections::{BTreeMap, HashSet};

use samovar_engine::{Context, links};
use samovar_model::codes::MISSING_PARAMETER;
use samovar_model::parameters::Parameters;
use samovar_model::workflow::Workflow;
use samovar_model::{Problems, Result};

use crate::action::{Common, Role};
use crate::graph::Graph;

/// The variable that tells a handler what has failed.
pub const ERROR: &str = "error";

pub fn check(workflow: &Workflow, cx: &Context) -> Result<Problems> {
    let mut problems = Problems::default();
    let (workflow, _) = workflow.enabled(&mut problems);
    problems.add(samovar_engine::apart(|| checked(&workflow, cx, &BTreeMap::new()))?.2);
    Ok(problems)
}

/// `workflow` has only what is enabled. `inherited` are the variables of the workflow that calls it.
pub fn checked(
    workflow: &Workflow,
    cx: &Context,
    inherited: &BTreeMap<String, String>,
) -> Result<(Graph, Parameters, Problems)> {
    let mut problems = Problems::default();
    let graph = Graph::new(workflow, &mut problems)?;
    let mut declared = workflow.parameters.clone();
    declared.extend(
        inherited
            .keys()
            .filter(|name| !workflow.parameters.contains_key(*name))
            .map(|name| (name.clone(), Default::default())),
    );
    let mut given = inherited.clone();
    cx.given.iter().for_each(|(name, value)| samovar_model::handover::set(&mut given, name, value.clone()));
    let text = serde_json::to_string(workflow).unwrap_or_default();
    let parameters = Parameters::declared(&declared, &text, &cx.project, &given, cx.now, &mut problems);

    let mut seen = HashSet::new();
    for (index, (entry, kind)) in workflow.actions.iter().zip(&graph.kinds).enumerate() {
        let mut found = Problems::default();
        found.keep(Common::of(&entry.settings, &parameters));
        found.keep(kind.map_or(Ok(()), |kind| kind.check(&entry.settings, cx, &parameters)));
        found.add(links::placeholders(&entry.settings, &parameters, cx, &mut seen));
        // What an earlier action sets is known only when it has run.
        let is_before = |other: usize| {
            (other != index && graph.reaches[other][index])
                || graph.back.iter().any(|hop| graph.is_in_cycle(hop.to, other) && graph.reaches[hop.to][index])
        };
        let sets = |other: usize| graph.kinds[other].is_none_or(|kind| matches!(kind.role, Role::Sets | Role::Scripts));
        let may_be_set = (0..graph.kinds.len()).any(|other| is_before(other) && sets(other));
        let is_later =
            |name: &String| may_be_set || (name.eq_ignore_ascii_case(ERROR) && !graph.into[index].is_empty());
        found
            .problems
            .retain(|problem| problem.code != MISSING_PARAMETER || !problem.args.get("name").is_some_and(is_later));
        problems.add(found.step(&entry.name));
    }
    Ok((graph, parameters, problems))
}
