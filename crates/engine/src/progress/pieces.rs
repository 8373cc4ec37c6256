//! Finds what would give a wrong result when a load is committed in pieces, or must be committed exactly once.

use datafusion::logical_expr::LogicalPlan;
use samovar_model::Problem;
use samovar_model::pipeline::Pipeline;
use samovar_model::switches::Switched;
use samovar_step::Plan;
use samovar_step::target::Effect;

use super::{targets, tracked};
use crate::check::Checked;
use crate::context::{Context, Mode};
use crate::{codes, rowwise};

pub fn problems(pipeline: &Pipeline, checked: &Checked, cx: &Context) -> Vec<Problem> {
    let at = |code, step: usize| Problem::new(code).step(&pipeline.steps[step].name);
    let (is_restored, is_replay) = (checked.controls.restore.is_some(), matches!(cx.mode, Mode::Replay(_)));
    let mut problems = Vec::new();
    let mut sources = 0;
    let has_rows =
        |plan: &Plan| matches!(plan, Plan::Source(it) if it.at_hand().is_none_or(|rows| rows.num_rows() > 0));
    let has_only_saved_rows = is_replay && checked.plans().filter(|(_, plan)| has_rows(plan)).count() == 1;
    let takes_pieces = |plan: &LogicalPlan| match plan {
        LogicalPlan::Union(union) => has_only_saved_rows && union.inputs.iter().all(|part| rowwise::is_rowwise(part)),
        _ => rowwise::is_rowwise(plan),
    };
    for (step, plan) in checked.plans().filter(|_| is_restored || is_replay) {
        problems.extend(match plan {
            Plan::Source(source) if is_restored => {
                sources += 1;
                (sources > 1 || source.tracked().is_none()).then(|| at(codes::RESTORE_NEEDS_ONE_TABLE, step))
            }
            Plan::Rows(rows) if !takes_pieces(&rows.0) => Some(at(codes::NEEDS_ALL_ROWS, step)),
            Plan::Operate { operator, .. } if operator.needs_all_rows() => Some(at(codes::NEEDS_ALL_ROWS, step)),
            Plan::Sink { sink, .. } if sink.table().is_none() => Some(at(codes::FILE_IN_PIECES, step)),
            _ => None,
        });
    }

    let tracked = tracked(pipeline, checked, cx);
    let is_at_stake = is_replay || !tracked.is_empty();
    let disabled = (0..pipeline.steps.len()).filter(|step| is_at_stake && !pipeline.steps[*step].disabled().is_empty());
    problems.extend(disabled.map(|step| at(codes::DISABLED_WITH_PROGRESS, step).at("from")));
    let mut names = std::collections::HashSet::new();
    for (_, record) in
        tracked.iter().filter(|(_, record)| !record.checkpoints.iter().all(|name| names.insert(name.clone())))
    {
        problems.push(Problem::new(codes::CHECKPOINT_TWICE).step(&record.step).at("group"));
    }
    let is_incremental =
        |name: &String| tracked.iter().any(|(_, record)| record.is_watermark && record.targets.contains(name));
    let mut first = None;
    for (step, target) in targets(checked) {
        if target.effect == Effect::Replaces && checked.controls.is_stream() {
            problems.push(at(codes::STREAM_REPLACES, step));
        } else if target.effect == Effect::Replaces && target.witness.is_some() && is_incremental(&target.name) {
            problems.push(at(codes::INCREMENT_REPLACES, step).warning());
        }
        let system = target.witness.filter(|_| is_at_stake).map(|witness| witness.system().to_owned());
        if system.is_some_and(|system| *first.get_or_insert_with(|| system.clone()) != system) {
            problems.push(at(codes::TWO_WITNESSES, step));
        }
    }
    problems
}
