//! Fires a project's schedules. Any number of programs may do so at once: each schedule's last time is in a file, which
//! one of them at a time reads and moves on.

use std::collections::HashSet;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, Utc};
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use samovar_engine::{Context, open_lock};
use samovar_model::date_mask::offset_at;
use samovar_model::document::Document;
use samovar_model::parameters::{BIZDATE, SCHEDULE_TIME};
use samovar_model::project::Project;
use samovar_model::schedule::{Missed, Overlap, Schedule};
use samovar_model::{Problem, Problems, Result, names};
use serde::{Deserialize, Serialize};

use crate::codes;
use crate::cron::Cron;
use crate::history::{self, RunRecord, RunStatus};
use crate::job::{Job, Launch};
use crate::perform::Rerun;

/// A time that is older than this has been missed.
const GRACE: TimeDelta = TimeDelta::seconds(60);

const MAX_BACKFILL: usize = 100_000;

/// A schedule of a project, ready to fire.
pub struct Timer {
    pub name: String,
    schedule: Schedule,
    pub cron: Cron,
    /// For the project in no environment.
    cx: Context,
    /// Held from a backfill's first run on, so that no other works through the same times.
    backfilling: OnceLock<File>,
    /// When the history was last looked at, and the times that have been begun since this was made.
    begun: Mutex<(DateTime<Utc>, HashSet<DateTime<Utc>>)>,
}

/// A run that is to be executed, and the lock that says so.
pub struct Fired {
    pub job: Arc<Job>,
    _running: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The expression and the zone. With others, the schedule starts afresh.
    rule: String,
    last: DateTime<Utc>,
    /// A time that was seen when it came, and waits for the run before. However long that takes, it is not missed.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting: Option<DateTime<Utc>>,
}

pub fn cron(text: &str, zone: Option<&str>, project: &Project) -> Result<Cron> {
    let unknown = |name| Problem::new(samovar_model::codes::UNKNOWN_ZONE).arg("name", name).at("time-zone");
    Cron::new(text, zone.map_or(Ok(project.zone), |name| name.parse().map_err(|_| unknown(name)))?)
}

impl Timer {
    pub fn new(name: &str, cx: Context) -> Result<Self> {
        let index = names::find(name, cx.project.schedules.keys().map(String::as_str), codes::UNKNOWN_SCHEDULE)?;
        let (name, schedule) = cx
            .project
            .schedules
            .iter()
            .map(|(name, schedule)| (name.clone(), schedule.clone()))
            .nth(index)
            .ok_or_else(Problems::default)?;
        let cron = cron(&schedule.cron, schedule.time_zone.as_deref(), &cx.project)?;
        Ok(Self { cron, name, schedule, cx, backfilling: OnceLock::new(), begun: (Utc::now(), HashSet::new()).into() })
    }

    fn file(&self, ending: &str) -> Result<(PathBuf, File)> {
        samovar_engine::make_state_folder(&self.cx.project)?;
        let path = self
            .cx
            .project
            .state_folder()
            .join("schedules")
            .join(format!("{}.{ending}", utf8_percent_encode(&self.name, NON_ALPHANUMERIC)));
        let file = open_lock(&path).map_err(|cause| Problem::cannot_write(&path, cause))?;
        Ok((path, file))
    }

    /// Moves the schedule up to `now`, and gives the run that is due, if any.
    pub fn fire(&self, now: DateTime<Utc>) -> Result<Option<Fired>> {
        let ((path, mut file), mut text) = (self.file("json")?, String::new());
        file.lock()
            .and_then(|()| file.read_to_string(&mut text))
            .map_err(|cause| Problem::cannot_read(&path, cause))?;
        let rule = format!("{} {} {}", self.schedule.cron, self.cron.zone(), self.schedule.enabled);
        // Added as a line, so that a crash leaves the one before.
        let mut store = |last, waiting| {
            let line =
                serde_json::to_string(&Stored { rule: rule.clone(), last, waiting }).map_err(std::io::Error::from);
            let kept = text
                .lines()
                .last()
                .filter(|_| text.len() > 4096)
                .map(|old| file.set_len(0).and_then(|()| file.rewind()).map(|()| old));
            let written = kept
                .transpose()
                .and_then(|old| write!(file, "{}\n{}", old.unwrap_or_default(), line?))
                .and_then(|()| file.sync_data());
            written.map_err(|cause| Problems::from(Problem::cannot_write(&path, cause)))
        };
        let stored = text.lines().rev().find_map(|line| serde_json::from_str::<Stored>(line).ok());
        let Some(Stored { last, waiting, .. }) = stored.filter(|stored| stored.rule == rule) else {
            return store(now, None).map(|()| None);
        };
        let Some(first) = self.cron.after(last).filter(|first| *first <= now && self.schedule.enabled) else {
            return Ok(None);
        };

        let running = Some(self.file("running")?.1).filter(|file| file.try_lock().is_ok());
        let time = if self.schedule.missed == Missed::All { first } else { self.last_until(now, first) };
        let is_late = now - time > GRACE && waiting != Some(time);
        let rule = match self.schedule.overlap {
            _ if is_late && self.schedule.missed == Missed::Skip => Some("missed"),
            _ if running.is_some() => None,
            // Missed times are made up one after another.
            _ if is_late => return Ok(None),
            Overlap::Skip => Some("overlap"),
            Overlap::Wait if waiting == Some(time) => return Ok(None),
            Overlap::Wait => return store(last, Some(time)).map(|()| None),
            Overlap::Allow => None,
        };
        // A backfill may have come first.
        if self.runs_since(time).any(|record| record.scheduled == Some(time)) {
            return store(time, None).map(|()| None);
        }
        if rule.is_some() || time > first {
            let last = if rule.is_some() { time } else { self.last_until(time - TimeDelta::seconds(1), first) };
            let missed = Problem::new(codes::TIMES_MISSED)
                .arg("first", self.cron.shown(first))
                .arg("last", self.cron.shown(last));
            self.record(last, RunStatus::Skipped, missed.arg("rule", rule.unwrap_or("missed")).warning().into())?;
        }
        let job = rule.is_none().then(|| self.prepare(time, None, Launch::default())).transpose();
        let job = job.or_else(|problems| self.record(time, RunStatus::Invalid, problems).map(|()| None))?;
        store(time, None)?;
        Ok(job.map(|job| Fired { job, _running: running }))
    }

    /// The last time from `first` to `end`. It looks back ever further, since there may be millions.
    fn last_until(&self, end: DateTime<Utc>, first: DateTime<Utc>) -> DateTime<Utc> {
        let starts = (0..36).map(|power| (end - TimeDelta::seconds(1 << power)).max(first));
        starts
            .into_iter()
            .find_map(|start| self.cron.times_after(start).take_while(|time| *time <= end).last())
            .unwrap_or(first)
    }

    /// Its runs that have begun since `moment`, from the newest.
    fn runs_since(&self, moment: DateTime<Utc>) -> impl Iterator<Item = RunRecord> {
        history::records(&self.cx.project).take_while(move |record| record.started >= moment).filter(|record| {
            record.schedule.as_ref() == Some(&self.name)
                && !matches!(record.status, RunStatus::Skipped | RunStatus::Invalid)
        })
    }

    fn record(&self, time: DateTime<Utc>, status: RunStatus, problems: Problems) -> Result<()> {
        let cx = Context { document: self.schedule.run.clone(), now: Utc::now(), ..self.cx.clone() };
        let (folder, _lock, record) =
            history::begin(&cx, self.schedule.run.ends_with(samovar_model::workflow::SUFFIX))?;
        let problems = problems.problems.iter().map(history::stored).collect();
        folder.store(&RunRecord {
            status,
            problems,
            schedule: Some(self.name.clone()),
            scheduled: Some(time),
            ..record
        })
    }

    /// A backfill's run, for one entry of the [`Self::backlog`]. `None` if the schedule has meanwhile fired for that time.
    pub fn job(&self, time: DateTime<Utc>, unfinished: Option<&str>, launch: Launch) -> Result<Option<Arc<Job>>> {
        if self.backfilling.get().is_none() {
            let (_, file) = self.file("backfill")?;
            file.try_lock().map_err(|_| Problem::new(codes::RUN_IS_LIVE))?;
            self.backfilling.get_or_init(|| file);
        }
        let (path, turn) = self.file("json")?;
        turn.lock().map_err(|cause| Problem::cannot_write(&path, cause))?;
        let (looked, begun) = &mut *self.begun.lock();
        // With a margin, since a run's start is taken a little before its record is written.
        begun.extend(
            self.runs_since(std::mem::replace(looked, Utc::now()) - TimeDelta::seconds(1))
                .filter_map(|record| record.scheduled),
        );
        (unfinished.is_some() || !begun.contains(&time)).then(|| self.prepare(time, unfinished, launch)).transpose()
    }

    /// The run for `time`, whose `${bizdate}` is the day before it; or the rest of the run `unfinished`.
    fn prepare(&self, time: DateTime<Utc>, unfinished: Option<&str>, launch: Launch) -> Result<Arc<Job>> {
        let project = self.cx.project.clone().within(self.schedule.environment.as_deref())?;
        let path = project.root.join(&self.schedule.run);
        let (document, _) = Document::read(&path)?;
        let day = time.with_timezone(&self.cron.zone()).date_naive().pred_opt().unwrap_or_default();
        let mut given = std::collections::BTreeMap::from([(BIZDATE.to_owned(), day.format("%Y%m%d").to_string())]);
        let mut known = given.clone();
        known.insert(SCHEDULE_TIME.to_owned(), self.cron.shown(time));
        let parameters = samovar_model::parameters::Parameters::of_project(&project).with(&known);
        for (name, template) in &self.schedule.parameters {
            samovar_model::handover::set(
                &mut given,
                name,
                parameters.fill(template, samovar_model::template::Quoting::Text)?,
            );
        }
        let cx = Context {
            document: project.shown(&samovar_model::real_path(&path).unwrap_or(path)),
            project,
            given,
            now: Utc::now(),
            engine: self.schedule.engine,
            ..self.cx.clone()
        };
        match unfinished {
            Some(id) => Job::resume(id, document, cx, Rerun::Rest, launch),
            None => Job::new(document, cx, Launch { schedule: Some((self.name.clone(), time)), ..launch }),
        }
    }

    /// The times on the days `from` to `to` that have passed and that the history does not have as done or under way,
    /// each with its unfinished run if it has one.
    pub fn backlog(&self, from: NaiveDate, to: NaiveDate) -> Result<Vec<(DateTime<Utc>, Option<String>)>> {
        if to < from {
            return Err(Problem::because(samovar_model::codes::BAD_SETTING, "the last day is before the first")
                .at("to")
                .into());
        }
        let instant = |day: NaiveDate| {
            let time = day.and_time(NaiveTime::MIN);
            (time - TimeDelta::seconds(offset_at(time, self.cron.zone()).into())).and_utc()
        };
        let end = instant(to.succ_opt().unwrap_or(to)).min(Utc::now());
        let times: Vec<_> = self
            .cron
            .times_after(instant(from) - TimeDelta::seconds(1))
            .take_while(|time| *time < end)
            .take(MAX_BACKFILL + 1)
            .collect();
        if times.len() > MAX_BACKFILL {
            return Err(Problem::new(codes::TOO_MANY_TIMES).arg("limit", MAX_BACKFILL).into());
        }
        let mut latest = std::collections::HashMap::new();
        for record in self.runs_since(DateTime::<Utc>::MIN_UTC) {
            latest.entry(record.scheduled).or_insert(record);
        }
        let left = times.into_iter().map(|time| (time, latest.remove(&Some(time))));
        let left = left.filter(|(_, record)| {
            record.as_ref().is_none_or(|record| !matches!(record.status, RunStatus::Done | RunStatus::Running))
        });
        Ok(left.map(|(time, record)| (time, record.map(|record| record.id))).collect())
    }
}
