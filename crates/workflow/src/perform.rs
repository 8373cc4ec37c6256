//! One action or iteration against the ledger: what is recorded as done is not done again, and all else is recorded as
//! it goes.

use std::time::Instant;

use parking_lot::Mutex;
use samovar_engine::{Context, Options, sleep};
use samovar_model::controls::Level;
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::STOPPED;
use tokio_util::sync::CancellationToken;

use crate::action::{ActionCategory, ActionContext, ActionKind, Common, Outcome, seconds};
use crate::codes;
use crate::ledger::{Ledger, State};

const MAX_WAIT_SECONDS: f64 = 3600.0;

/// What a run shares with every workflow that it calls.
pub struct WholeRun {
    pub id: String,
    pub cx: Context,
    pub options: Options,
    pub ledger: Ledger,
    pub rerun: Rerun,
    /// Those of its pipelines.
    pub warnings: Mutex<Vec<Problem>>,
}

impl WholeRun {
    /// A loop's iterations give each kind once.
    pub(crate) fn warn(&self, warning: Problem) {
        let mut warnings = self.warnings.lock();
        let kind = |problem: &Problem| (problem.code, problem.file.clone(), problem.step.clone(), problem.at.clone());
        if !warnings.iter().any(|known| kind(known) == kind(&warning)) {
            warnings.push(warning);
        }
    }
}

/// What a resume runs.
#[derive(Clone, Default, PartialEq)]
pub enum Rerun {
    /// All that is not done.
    #[default]
    Rest,
    /// Of a loop's iterations, only those that failed.
    Failed,
    /// The entry with this key, even if it is done.
    One(String),
}

impl Rerun {
    /// Whether it names this entry, or one inside it.
    pub fn leads_into(&self, key: &str) -> bool {
        matches!(self, Self::One(one) if one.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '@'])))
    }
}

pub struct Performed {
    pub outcome: Outcome,
    pub is_fresh: bool,
}

pub fn is_stop(problems: &Problems) -> bool {
    problems.problems.iter().any(|problem| problem.code == STOPPED)
}

/// With `is_due` it runs even if it is recorded as done.
pub fn action(index: usize, kind: Option<&ActionKind>, is_due: bool, cx: ActionContext) -> Result<Performed> {
    let (settings, kind) =
        (&cx.scope.workflow.actions[index].settings, kind.ok_or_else(|| Problem::internal("an unknown action ran"))?);
    let (run, logs) = (cx.scope.run, &cx.scope.logs);
    let performed = recorded(is_due, cx, |cx| {
        let Common { retry, timeout_seconds, .. } = Common::of(settings, &cx.parameters)?;
        loop {
            let outcome = within(timeout_seconds, cx, |cx| kind.run(settings, cx));
            let tried = cx.entry.attempts;
            let Some((retry, problems)) = retry
                .filter(|retry| tried <= retry.times)
                .zip(outcome.as_ref().err().filter(|problems| !is_stop(problems)))
            else {
                return outcome;
            };
            let wait = (retry.wait_seconds * retry.factor.powi(tried as i32 - 1)).min(MAX_WAIT_SECONDS);
            logs.write(
                Level::Warn,
                Some(&cx.entry.action),
                format_args!("try {tried} failed, the next is in {wait} s: {problems}"),
            );
            sleep(seconds(wait), &cx.stop)?;
            cx.entry.attempts += 1;
            run.ledger.write(std::slice::from_ref(&cx.entry))?;
            if kind.category == ActionCategory::Run {
                run.ledger.read_again()?;
            }
        }
    });
    // Only the ledger knows that a command has run or a mail has gone.
    if kind.category == ActionCategory::Task {
        run.ledger.sync()?;
    }
    performed
}

fn within(
    limit: Option<f64>,
    cx: &ActionContext,
    work: impl FnOnce(&ActionContext) -> Result<Outcome>,
) -> Result<Outcome> {
    let Some(limit) = limit else { return work(cx) };
    let (inner, ended) = (ActionContext { stop: cx.stop.child_token(), ..cx.clone() }, CancellationToken::new());
    let outcome = std::thread::scope(|threads| {
        threads.spawn(|| sleep(seconds(limit), &ended).map(|()| inner.stop.cancel()));
        let _ends_the_wait = ended.clone().drop_guard();
        work(&inner)
    });
    outcome.map_err(|problems| match is_stop(&problems) && !cx.stop.is_cancelled() {
        true => Problem::new(codes::TIMED_OUT).arg("seconds", limit).into(),
        false => problems,
    })
}

/// Does `work` for the entry of `cx`, unless the ledger has its outcome.
pub fn recorded(
    is_due: bool,
    mut cx: ActionContext,
    work: impl FnOnce(&mut ActionContext) -> Result<Outcome>,
) -> Result<Performed> {
    let (WholeRun { ledger, rerun, .. }, logs, started) = (cx.scope.run, &cx.scope.logs, Instant::now());
    if let Some(earlier) = ledger.earlier(&cx.entry.key) {
        let is_asked_for = rerun.leads_into(&earlier.key);
        if let Some(outcome) = earlier.outcome().filter(|_| !is_due && !is_asked_for) {
            ledger.count(&earlier);
            return Ok(Performed { outcome, is_fresh: false });
        }
        if matches!(rerun, Rerun::One(_))
            && !is_asked_for
            && earlier.state == State::Failed
            && earlier.iteration.is_none()
        {
            ledger.count(&earlier);
            return Err(Problem::new(codes::FAILED_BEFORE).into());
        }
        // A new turn commits anew. One that was only cut short keeps its turn, and so its commit if it made one.
        let is_unknown =
            earlier.problems.iter().any(|problem| problem["code"] == samovar_engine::codes::COMMIT_UNKNOWN.id);
        cx.entry.turn =
            earlier.turn + u32::from(*rerun == Rerun::One(earlier.key) && (earlier.state == State::Done || is_unknown));
    }
    (cx.entry.state, cx.entry.attempts) = (State::Running, 1);
    cx.entry.started_ms = Some(chrono::Utc::now().timestamp_millis());
    ledger.write(std::slice::from_ref(&cx.entry))?;
    let outcome = work(&mut cx);
    let mut entry = cx.entry.ended(&outcome, started.elapsed());
    if let Some((document, steps)) = ledger.pipelines.lock().remove(&entry.key) {
        (entry.document, entry.steps) = (Some(document), steps);
    }
    ledger.write(std::slice::from_ref(&entry))?;
    let level = if entry.state == State::Failed { Level::Error } else { Level::Info };
    let cause = outcome.as_ref().err().map(|problems| format!(": {problems}")).unwrap_or_default();
    logs.write(
        level,
        Some(&entry.action),
        format_args!(
            "{}: {} after {} ms, with {} rows{cause}",
            entry.key,
            format!("{:?}", entry.state).to_lowercase(),
            entry.elapsed_ms,
            entry.rows
        ),
    );
    outcome.map(|outcome| Performed { outcome, is_fresh: true })
}
