//! One run of a pipeline or a workflow, with its place in the history. Any thread may watch or stop it.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use samovar_engine::{Context, Logs, Mode, Options, Run, RunLog};
use samovar_model::controls::{Level, Log};
use samovar_model::document::Document;
use samovar_model::handover::Handover;
use samovar_model::parameters::{BIZDATE, Parameters, SCHEDULE_TIME};
use samovar_model::report::{Report, Status};
use samovar_model::workflow::Workflow;
use samovar_model::{Problem, Result, names, secrets};
use samovar_step::jobs::guarded;
use tokio_util::sync::CancellationToken;

use crate::flow::{self, Call};
use crate::history::{self, Folder, RunRecord, RunStatus};
use crate::ledger::{self, Ledger};
use crate::perform::{Rerun, WholeRun, is_stop};
use crate::{check, codes};

/// How a run is started, besides its document and its context.
#[derive(Clone, Default)]
pub struct Launch {
    pub options: Options,
    /// Whether users' own messages also go to standard error.
    pub echoes: bool,
    /// The schedule that fires it, and for which time.
    pub schedule: Option<(String, DateTime<Utc>)>,
}

enum Work {
    Pipeline(Box<Run>),
    Workflow(Box<(Workflow, WholeRun)>),
}

pub struct Job {
    pub id: String,
    /// Given up at the end, with the files that it holds open.
    work: Mutex<Option<Arc<Work>>>,
    folder: Folder,
    record: RunRecord,
    lock: Mutex<Option<File>>,
    stop: CancellationToken,
    started: Instant,
    ended: OnceLock<Report>,
    /// Cancelled once `ended` is set.
    ending: CancellationToken,
    /// Set at a pipeline's end.
    bad_rows: OnceLock<Vec<Problem>>,
    /// What a workflow has passed on at its end, if a step runs it.
    pub(crate) handover: Mutex<Option<Handover>>,
}

impl Job {
    /// For a workflow, [`Mode::Resume`] continues its last run that fits the given values.
    pub fn new(document: Document, cx: Context, launch: Launch) -> Result<Arc<Self>> {
        let follows_last =
            matches!(document, Document::Workflow(_)) && launch.schedule.is_none() && cx.mode != Mode::Restart;
        // Kept until the record is stored, or two that start at once would each find no other.
        let turn = follows_last.then(|| history::turn_to_start(&cx.project)).transpose()?;
        if turn.is_some() {
            let given = secrets::masked_values(&cx.given);
            let had = |record: &RunRecord, name, value| {
                record.parameters.iter().any(|(had, was)| names::same(had, name) && was == value)
            };
            let fits = |record: &RunRecord| {
                let has_run = !matches!(record.status, RunStatus::Invalid | RunStatus::Skipped);
                let is_same_place = record.document == cx.document && record.environment == cx.project.environment;
                has_run && is_same_place && given.iter().all(|(name, value)| had(record, name, value))
            };
            match history::records(&cx.project).find(fits) {
                Some(last) if cx.mode == Mode::Resume => {
                    return Self::resume(&last.id, document, cx, Rerun::Rest, launch);
                }
                Some(last) if last.status != RunStatus::Done && last.parameters == given => {
                    refuse_to_repeat(&last, &cx)?
                }
                _ => {}
            }
        }
        let (folder, lock, record) = history::begin(&cx, matches!(document, Document::Workflow(_)))?;
        let (schedule, scheduled) = launch.schedule.clone().unzip();
        Self::open(document, cx, Rerun::Rest, launch, (folder, lock, RunRecord { schedule, scheduled, ..record }))
    }

    /// Continues a run with its own values. Of those in `cx`, only the ones that were masked count.
    pub fn resume(id: &str, document: Document, cx: Context, rerun: Rerun, launch: Launch) -> Result<Arc<Self>> {
        let folder = Folder::of(id, &cx.project)?;
        let (lock, record) = (folder.lock()?, folder.record()?);
        if let Rerun::One(key) = &rerun
            && !ledger::latest(&folder.ledger_file())?.contains_key(key)
        {
            return Err(Problem::new(codes::UNKNOWN_KEY).arg("name", key).into());
        }
        let was_masked = |name: &String| {
            record.parameters.iter().any(|(had, was)| names::same(had, name) && was.contains(secrets::MASK))
        };
        let again: BTreeMap<_, _> = cx
            .given
            .iter()
            .filter(|(name, _)| was_masked(name))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        let cx = Context {
            given: secrets::restored(&record.parameters, &again)?,
            now: record.started,
            document: record.document.clone(),
            mode: Mode::Resume,
            engine: record.engine,
            ..cx
        };
        Self::open(
            document,
            cx,
            rerun,
            launch,
            (folder, lock, RunRecord { status: RunStatus::Running, problems: Vec::new(), ..record }),
        )
    }

    fn open(
        document: Document,
        mut cx: Context,
        rerun: Rerun,
        launch: Launch,
        (folder, lock, record): (Folder, File, RunRecord),
    ) -> Result<Arc<Self>> {
        folder.store(&record)?;
        let zone = record
            .schedule
            .as_ref()
            .and_then(|name| cx.project.schedules.get(name)?.time_zone.as_ref()?.parse().ok())
            .unwrap_or(cx.project.zone);
        let time = record.scheduled.unwrap_or(cx.now).with_timezone(&zone).format("%F %T");
        cx.project.variables.entry(SCHEDULE_TIME.to_owned()).or_insert(time.to_string());
        cx.log = Some(Arc::new(RunLog::append(&folder.log_file(), &Log::default(), cx.project.zone, launch.echoes)?));
        cx.stop = cx.stop.child_token();
        let (id, stop) = (record.id.clone(), cx.stop.clone());
        let work = match document {
            Document::Pipeline(pipeline) => Work::Pipeline(Run::new(pipeline, cx, launch.options).into()),
            Document::Workflow(workflow) => {
                let run = WholeRun {
                    id: id.clone(),
                    cx,
                    options: launch.options,
                    ledger: Ledger::open(folder.ledger_file())?,
                    rerun,
                    warnings: Default::default(),
                };
                Work::Workflow((workflow, run).into())
            }
        };
        let (work, lock) = (Some(Arc::new(work)).into(), Some(lock).into());
        Ok(Arc::new(Self {
            id,
            work,
            folder,
            record,
            lock,
            stop,
            started: Instant::now(),
            ended: OnceLock::new(),
            ending: CancellationToken::new(),
            bad_rows: OnceLock::new(),
            handover: Mutex::default(),
        }))
    }

    pub fn is_workflow(&self) -> bool {
        self.record.is_workflow
    }

    /// Runs to the end. Blocks.
    pub fn execute(&self) -> Report {
        let work = self.work.lock().clone();
        let mut report = match work.as_deref() {
            Some(Work::Pipeline(run)) => {
                let report = run.execute();
                self.bad_rows.get_or_init(|| run.bad_rows());
                report
            }
            Some(Work::Workflow(whole)) => self.run_workflow(&whole.0, &whole.1),
            None => return self.report(),
        };
        let record = RunRecord {
            status: report.status.into(),
            elapsed_ms: self.record.elapsed_ms + report.elapsed_ms,
            problems: report.problems.iter().map(history::stored).collect(),
            steps: if self.is_workflow() { Vec::new() } else { report.steps.clone() },
            ..self.record.clone()
        };
        report.problems.extend(self.folder.store(&record).err().into_iter().flatten().map(Problem::warning));
        self.lock.lock().take();
        report.yielded = Default::default();
        let report = self.ended.get_or_init(|| report).clone();
        self.ending.cancel();
        self.work.lock().take();
        report
    }

    fn run_workflow(&self, workflow: &Workflow, run: &WholeRun) -> Report {
        let (logs, cx) = (Logs::of(&run.cx), &run.cx);
        logs.write(Level::Info, None, format_args!("run {} started with {:?}", run.id, self.record.parameters));
        let (status, problems) = match check(workflow, cx).and_then(|problems| problems.clone().or(problems)) {
            // A run that has begun stays one that can be resumed.
            Err(problems) if cx.mode == Mode::Resume => (Status::Failed, problems),
            Err(problems) => (Status::Invalid, problems),
            Ok(warnings) => match guarded(|| {
                flow::run(workflow, cx, Call { run, caller: None, depth: 0, inherited: BTreeMap::new() })
                    .inspect(|outcome| *self.handover.lock() = (cx.depth > 0).then(|| outcome.handover.clone()))
            }) {
                Ok(outcome) if outcome.bad_rows == 0 => (Status::Done, warnings),
                Ok(outcome) => {
                    let bad = Problem::new(codes::HAD_BAD_ROWS).arg("count", outcome.bad_rows).warning();
                    (Status::Done, warnings.into_iter().chain([bad]).collect::<Vec<_>>().into())
                }
                Err(problems) if is_stop(&problems) => (Status::Cancelled, Default::default()),
                Err(problems) => (Status::Failed, problems),
            },
        };
        problems.problems.iter().filter(|_| status == Status::Invalid).for_each(|problem| logs.problem(problem));
        logs.write(Level::Info, None, format_args!("{status:?} after {} ms", self.started.elapsed().as_millis()));
        self.summary(status, std::mem::take(&mut *run.warnings.lock()).into_iter().chain(problems).collect(), run)
    }

    fn summary(&self, status: Status, problems: Vec<Problem>, run: &WholeRun) -> Report {
        let (steps, commits) = run.ledger.totals();
        Report {
            elapsed_ms: self.started.elapsed().as_millis() as u64,
            steps,
            commits,
            ..Report::empty(status, problems)
        }
    }

    /// A workflow's has its actions as steps.
    pub fn report(&self) -> Report {
        let work = self.work.lock().clone();
        match (self.ended.get(), work.as_deref()) {
            (Some(report), _) => report.clone(),
            // Not ended until the history says so.
            (None, Some(Work::Pipeline(run))) => Report { status: Status::Running, ..run.report() },
            (None, Some(Work::Workflow(whole))) => self.summary(Status::Running, Vec::new(), &whole.1),
            (None, None) => Report::empty(Status::Running, Vec::new()),
        }
    }

    /// The first of each of a pipeline's steps.
    pub fn bad_rows(&self) -> Vec<Problem> {
        let work = self.work.lock().clone();
        match work.as_deref() {
            Some(Work::Pipeline(run)) => run.bad_rows(),
            _ => self.bad_rows.get().cloned().unwrap_or_default(),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.ended.get().is_some()
    }

    /// Blocks until it has ended, or for `most`.
    pub fn await_end(&self, most: Duration) {
        let _ = samovar_engine::sleep(most, &self.ending);
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }
}

/// Starting anew on the same day's values would load the committed part of `last` twice.
fn refuse_to_repeat(last: &RunRecord, cx: &Context) -> Result<()> {
    let bizdate = |now| {
        Parameters::declared(&Default::default(), "", &cx.project, &cx.given, now, &mut Default::default())
            .get(BIZDATE)
            .ok()
    };
    let entries = ledger::latest(&Folder::of(&last.id, &cx.project)?.ledger_file())?;
    if bizdate(last.started) != bizdate(cx.now) || entries.values().all(|entry| entry.commits == 0) {
        return Ok(());
    }
    let code = if last.status == RunStatus::Running { codes::RUN_IS_LIVE } else { codes::RUN_UNFINISHED };
    Err(Problem::new(code).arg("run", &last.id).into())
}
