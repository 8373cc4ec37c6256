//! The runs that this program has started: by hand, by a schedule or as a backfill.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use samovar_engine::Context;
use samovar_model::report::Status;
use samovar_model::{Problem, Result};
use samovar_workflow::scheduler::Timer;
use samovar_workflow::{Job, Launch};

use crate::{App, codes, context};

/// How many ended runs keep their reports. The history has them all.
const KEPT_RUNS: usize = 50;

const TICK: Duration = Duration::from_millis(250);

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new()
        .name("samovar-run".into())
        .spawn(work)
        .map(drop)
        .map_err(|cause| Problem::internal(cause).into())
}

impl App {
    fn enlist(&self, job: &Arc<Job>) {
        let mut runs = self.runs.lock();
        runs.shift_remove(&job.id);
        if let Some(oldest) = runs.values().position(|run| runs.len() >= KEPT_RUNS && run.has_ended()) {
            runs.shift_remove_index(oldest);
        }
        runs.insert(job.id.clone(), job.clone());
        if self.closing.is_cancelled() {
            job.stop();
        }
    }

    /// Gives its id.
    pub(crate) fn start(&self, job: Arc<Job>) -> Result<String> {
        self.enlist(&job);
        let id = job.id.clone();
        spawn(move || drop(job.execute())).map(|()| id)
    }

    pub(crate) fn job(&self, id: &str) -> Result<Arc<Job>> {
        self.runs.lock().get(id).cloned().ok_or_else(|| Problem::new(codes::NOT_OUR_RUN).arg("name", id).into())
    }

    /// For the project as it is now, in no environment.
    pub(crate) fn bare_context(&self) -> Result<Context> {
        Ok(context(self.project()?, Default::default()))
    }

    /// Fires the project's schedules until [`Self::shut_down`].
    pub fn start_schedules(&self) -> Result<()> {
        let app = self.clone();
        spawn(move || {
            let mut told = HashMap::new();
            while samovar_engine::sleep(TICK, &app.closing).is_ok() {
                let mut tell = |name: &str, problems: samovar_model::Problems| {
                    if told.insert(name.to_owned(), problems.to_string()) != Some(problems.to_string()) {
                        tracing::warn!(schedule = name, %problems, "cannot fire");
                    }
                };
                let Ok(cx) = app.bare_context().map_err(|problems| tell("", problems)) else { continue };
                cx.project
                    .schedules
                    .keys()
                    .for_each(|name| app.fire(name, &cx).unwrap_or_else(|problems| tell(name, problems)));
            }
        })
    }

    fn fire(&self, name: &str, cx: &Context) -> Result<()> {
        let Some(fired) = Timer::new(name, cx.clone())?.fire(Utc::now())? else { return Ok(()) };
        self.enlist(&fired.job);
        spawn(move || {
            fired.job.execute();
            drop(fired);
        })
    }

    /// One after another, until one does not end well.
    pub(crate) fn backfill(&self, timer: Timer, times: Vec<(DateTime<Utc>, Option<String>)>) -> Result<()> {
        let mut jobs = times.into_iter().filter_map(move |(time, unfinished)| {
            timer.job(time, unfinished.as_deref(), Launch::default()).transpose()
        });
        // The first is made here, so that what would stop them all is told to the caller.
        let (first, app) = (jobs.next().transpose()?, self.clone());
        spawn(move || {
            let later =
                jobs.map_while(|job| job.inspect_err(|problems| tracing::warn!(%problems, "the backfill ends")).ok());
            let _ = first
                .into_iter()
                .chain(later)
                .inspect(|job| app.enlist(job))
                .all(|job| job.execute().status == Status::Done);
        })
    }

    /// Stops every run, and waits until each has cleaned up or committed.
    pub async fn shut_down(&self) {
        self.closing.cancel();
        self.previews.lock().drain().for_each(|(_, preview)| preview.stop());
        self.runs.lock().values().for_each(|run| run.stop());
        while self.runs.lock().values().any(|run| !run.has_ended()) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}
