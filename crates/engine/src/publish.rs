//! A run that writes: one attempt and its commit, or with `restore` a series of them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use chrono::Utc;
use samovar_model::controls::Level;
use samovar_model::dirty::State;
use samovar_model::report::{Status, Yield};
use samovar_model::{Problem, Problems, Result, secrets};
use samovar_step::Plan;
use samovar_step::codes::{STOPPED, WIDENED};
use samovar_step::sink::{Change, Prepared};

use crate::bad_rows::ErrorLimit;
use crate::check::{Checked, Widened, check};
use crate::cluster::Wanted;
use crate::commit::{self, Commit, Transaction};
use crate::context::{Context, Mode};
use crate::dirty::Saver;
use crate::execute::Attempt;
use crate::progress::{self, Claim, Record};
use crate::run::{Failure, Run};
use crate::throttle::Throttle;
use crate::wiring::Purpose;
use crate::{codes, threads};

/// How often a run that goes on sends its metrics, at most.
const METRICS_PERIOD: Duration = Duration::from_secs(10);

/// What lasts from one epoch to the next.
#[derive(Default)]
struct Series {
    resumed: Option<String>,
    claim: Option<Claim>,
    bad_rows: Option<ErrorLimit>,
    rows_read: u64,
    /// How long to wait before the next epoch, if there is one.
    next: Option<Duration>,
    is_stream: bool,
    has_begun: bool,
}

impl Run {
    /// Gives the warnings.
    pub(crate) fn publish(&self) -> Result<Vec<Problem>, Failure> {
        // First, so that the sources see a commit that a crash cut short as finished.
        let recovered = commit::recover(&self.cx.project)?;
        self.tally.lock().notes.extend(recovered);
        let is_stream = || {
            let checked = check(&self.pipeline, &self.cx, None, &Widened::new());
            let is_set = |restore: &serde_json::Map<_, _>| restore.get("stream") == Some(&true.into());
            self.pipeline.restore.as_ref().is_some_and(is_set)
                || checked.is_ok_and(|checked| checked.controls.is_stream())
        };
        let (mut cx, resumed) = match self.cx.mode {
            Mode::Resume if !is_stream() => progress::resumed(&self.cx).map_err(Failure::Invalid)?,
            _ => (self.cx.clone(), None),
        };
        let (mut series, mut widened) = (Series { resumed, ..Series::default() }, Widened::new());
        let mut told = None::<Instant>;
        loop {
            let warnings =
                self.widening(&cx, &Wanted::Run, &mut widened, |checked| self.epoch(checked, &cx, &mut series))?;
            let Some(wait) = series.next.take() else { return Ok(warnings) };
            let before = std::mem::replace(&mut self.tally.lock().standing, warnings.clone());
            warnings
                .iter()
                .filter(|warning| !before.contains(warning))
                .for_each(|warning| self.logs.lock().problem(warning));
            if told.is_none_or(|told| told.elapsed() > METRICS_PERIOD) {
                self.send_metrics(&self.report_as(Status::Running, Vec::new()))
                    .iter()
                    .for_each(|problem| self.logs.lock().problem(problem));
                told = Some(Instant::now());
            }
            threads::sleep(wait, &self.stop)?;
            if series.is_stream {
                cx.now = Utc::now();
            }
        }
    }

    fn epoch(&self, checked: &Checked, cx: &Context, series: &mut Series) -> Result<Vec<Problem>, Failure> {
        let claim = match &mut series.claim {
            Some(claim) => claim,
            None => match self.claim(checked, cx, series.resumed.as_deref())? {
                Some(claim) => series.claim.insert(claim),
                None => return Ok(vec![Problem::new(codes::NOTHING_LEFT).warning()]),
            },
        };
        if !std::mem::replace(&mut series.has_begun, true) && claim.part(cx).is_first() && self.begin(checked)? {
            series.next = Some(Duration::ZERO);
            return Ok(Vec::new());
        }
        let mut transaction = Transaction::begin(&cx.project)?;
        let throttle = Throttle::new(checked.controls.speed());
        let fresh = self.attempt(checked, transaction.scratch());
        let attempt = Arc::new(Attempt {
            error_limit: series.bad_rows.clone().unwrap_or(fresh.error_limit.clone()),
            part: claim.part(cx),
            cursors: claim.cursors(checked),
            job: claim.job(),
            may_write: true,
            has_checkpoints: claim.has_checkpoints(),
            is_trickling: throttle.is_some(),
            throttle,
            ..fresh
        });
        let prepared = self.prepare(checked, cx, &attempt, &mut transaction, series.rows_read);
        let (mut changes, rows_read) = prepared.inspect_err(|problems| self.abandon(&attempt, problems))?;
        let yielded = self.yielded(checked, &attempt);
        let records = claim.advanced(&attempt.cursors, &yielded)?;
        let (is_end, restore) = (records.iter().all(|record| record.is_done), checked.controls.restore.as_ref());
        series.is_stream = checked.controls.is_stream();
        if series.is_stream || !is_end {
            series.next =
                restore.map(|restore| Duration::from_secs_f64(if is_end { restore.poll_seconds } else { 0.0 }));
        }
        if series.is_stream && rows_read == series.rows_read && claim.stands_still(&records) {
            return Ok(attempt.error_limit.warnings());
        }

        let saved = attempt.saver.get().map_or(Ok(Vec::new()), |saver| saver.prepare(State::Pending))?;
        changes.changes.extend(saved.iter().cloned());
        if let Mode::Replay(file) = &cx.mode {
            let to = file.with_name(&State::Replayed.rename(&file.name()));
            changes.changes.push(Change { from: file.clone(), to, replace: true });
        }
        changes.checkpoints = records.iter().flat_map(Record::parts).collect();
        let before = self.commits.load(Relaxed);
        let committed = transaction.commit(Commit {
            prepared: changes,
            remotes: &attempt.remotes,
            records: records.clone(),
            witness: claim.witness.as_ref().map(|witness| witness.system()),
            is_unproven: claim.is_unproven,
            is_passing: claim.is_passing(),
            is_last: series.next.is_none(),
            stop: &self.stop,
            count: &self.commits,
        });
        attempt.turns.give_up();
        let mut warnings = committed.inspect_err(|_| {
            // If the witness is out of reach too, the next run asks it.
            if claim.witness.is_some() && claim.settle(&cx.project).is_ok() {
                self.tally.lock().locations = claim.locations();
            }
        })?;
        warnings.extend(tell_sources(checked, &records));
        claim.committed(records);
        (series.rows_read, series.bad_rows) = (rows_read, Some(attempt.error_limit.clone()));
        let mut tally = self.tally.lock();
        tally.yielded = yielded;
        tally.carry(claim.locations(), saved.iter().map(|change| change.to.shown(&cx.project)));
        let ends = tally
            .locations
            .iter()
            .filter_map(|location| Some(format!(", {} up to {}", location.step, location.end.as_ref()?)));
        self.note(Level::Info, None, format_args!("commit {}{}", before + 1, ends.collect::<String>()));
        Ok(attempt.error_limit.warnings().into_iter().chain(warnings).collect())
    }

    /// Whether any sink had statements to run.
    fn begin(&self, checked: &Checked) -> Result<bool> {
        let mut has_run = false;
        for (step, plan) in checked.plans() {
            if let Plan::Sink { sink, .. } = plan {
                has_run |= sink.begin(&self.stop).map_err(|problems| problems.step(&checked.names[step]))?;
            }
        }
        Ok(has_run)
    }

    pub(crate) fn rows_read(&self, checked: &Checked) -> u64 {
        let tally = self.tally.lock();
        let sources = checked.plans().zip(&tally.steps).filter(|((_, plan), _)| matches!(plan, Plan::Source(_)));
        sources.map(|(_, meter)| meter.rows_in.load(Relaxed)).sum()
    }

    /// `None` if there is nothing left to do.
    fn claim(&self, checked: &Checked, cx: &Context, resumed: Option<&str>) -> Result<Option<Claim>, Failure> {
        self.note(Level::Info, None, format_args!("started with {:?}", secrets::masked_values(&cx.given)));
        let mut claim = Claim::take(&self.pipeline, checked, cx)?;
        let mut tally = self.tally.lock();
        claim.warnings.retain(|warning| !tally.notes.contains(warning));
        tally.notes.append(&mut claim.warnings);
        drop(tally);
        let earlier = claim.begin(checked, cx, resumed).map_err(Failure::Invalid)?;
        let (has_work, mut tally) = (earlier.is_none(), self.tally.lock());
        tally.yielded = earlier.unwrap_or_default();
        tally.locations = claim.locations();
        if cx.mode == Mode::Resume && has_work && tally.locations.is_empty() {
            tally.notes.push(Problem::new(codes::NOT_RESUMABLE).warning());
        }
        Ok(has_work.then_some(claim))
    }

    /// Runs the steps, and judges the result. Gives what the sinks have staged, and the rows read so far.
    fn prepare(
        &self,
        checked: &Checked,
        cx: &Context,
        attempt: &Arc<Attempt>,
        transaction: &mut Transaction,
        read_before: u64,
    ) -> Result<(Prepared, u64)> {
        let wired = self.wire(checked, attempt, Purpose::Run)?;
        let dirty = checked.controls.dirty.as_ref().map(|dirty| cx.dirty_folder(dirty)).transpose()?;
        let targets = wired.outputs.iter().map(|output| (output.meter.name.as_str(), output.sink.target()));
        let mut staging =
            transaction.stage(targets.chain(dirty.iter().map(|folder| (cx.name(), folder.join("rows")))))?;
        if let Some((folder, staging)) = dirty.and_then(|folder| Some((folder, staging.pop()?))) {
            attempt.saver.get_or_init(|| Saver::new(folder, staging, cx));
        }
        let changes = attempt.execute(wired, staging)?;

        let (read, tally) = (read_before + self.rows_read(checked), self.tally.lock());
        for ((_, plan), meter) in checked.plans().zip(&tally.steps) {
            match plan {
                Plan::Sink { .. } => meter.verify_balance()?,
                Plan::Operate { operator, .. } if operator.target().is_some() => meter.verify_balance()?,
                _ => {}
            }
        }
        attempt.error_limit.judge(read)?;
        Ok((changes, read))
    }

    /// With what the epochs before have given.
    fn yielded(&self, checked: &Checked, attempt: &Attempt) -> Yield {
        let tally = self.tally.lock();
        let rows = |is_counted: fn(&Plan) -> bool| {
            let counted = checked
                .plans()
                .zip(&tally.steps)
                .filter(|((step, plan), _)| *step < self.pipeline.steps.len() && is_counted(plan));
            counted.map(|(_, meter)| meter.rows_out.load(Relaxed)).reduce(|sum, rows| sum + rows)
        };
        let written = rows(|plan| {
            matches!(plan, Plan::Sink { .. })
                || matches!(plan, Plan::Operate { operator, .. } if operator.target().is_some())
        });
        Yield {
            rows: tally.yielded.rows + written.or(rows(|plan| matches!(plan, Plan::Source(_)))).unwrap_or(0),
            bad_rows: tally.yielded.bad_rows
                + tally.steps.iter().map(|meter| meter.rows_bad.load(Relaxed)).sum::<u64>(),
            handover: Some(attempt.handover.lock().clone()),
        }
    }

    /// Rolls back at once, and keeps the bad rows that may explain a failure.
    fn abandon(&self, attempt: &Attempt, problems: &Problems) {
        self.commits.fetch_add(attempt.remotes.take().values().any(|remote| remote.has_committed()).into(), Relaxed);
        let is_failure = problems.problems.iter().all(|problem| ![STOPPED, WIDENED].contains(&problem.code));
        let mut tally = self.tally.lock();
        tally.steps.iter().filter_map(|meter| meter.gauge.get()).for_each(|gauge| gauge.take_back());
        match attempt.saver.get().filter(|_| is_failure).map_or(Ok(Vec::new()), Saver::keep_as_failed) {
            Ok(kept) => tally.bad_row_files.extend(kept.iter().map(|change| change.to.shown(&self.cx.project))),
            Err(problems) => tally.notes.extend(problems.map(Problem::warning)),
        }
    }
}

/// Gives what went wrong, as warnings.
fn tell_sources(checked: &Checked, records: &[Record]) -> Vec<Problem> {
    let told = checked.plans().filter_map(|(step, plan)| {
        let (Plan::Source(source), name) = (plan, &checked.names[step]) else { return None };
        let mark = records.iter().find(|record| record.step == *name)?.mark.as_ref()?;
        Some(source.committed(mark).err()?.step(name))
    });
    told.flatten().map(Problem::warning).collect()
}
