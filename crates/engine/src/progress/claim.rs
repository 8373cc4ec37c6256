//! One run's hold on its records, from before it reads to its last commit.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::sync::Arc;

use chrono::Utc;
use samovar_model::handover::Handover;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::report::{Location, Yield};
use samovar_model::{Problem, Result, names, secrets};
use samovar_step::progress::Cursor;
use samovar_step::target::{Effect, Part, Target, Witness};
use samovar_storage::Place;

use super::{Copy, Record, checkpoints, targets, tracked};
use crate::check::Checked;
use crate::context::{Context, Mode};
use crate::state::{State, lock_project, open_lock};
use crate::{codes, commit};

pub struct Claim {
    pub(super) records: Vec<Record>,
    /// The value of each record when the run began.
    starts: Vec<Option<String>>,
    pub witness: Option<Arc<dyn Witness>>,
    /// Whether some database must not get the same rows twice, and there is no witness to it.
    pub is_unproven: bool,
    /// Whether the last record is that of [`Context::once`].
    is_once: bool,
    /// Of the commits that have been settled.
    pub warnings: Vec<Problem>,
    _locks: Vec<File>,
}

/// For a resume: the context of the copy that it continues, and that copy's key.
pub fn resumed(cx: &Context) -> Result<(Context, Option<String>)> {
    let Some(mut state) = State::look(&cx.project)? else { return Ok((cx.clone(), None)) };
    let records: Vec<Record> = state.read("select record from progress where document = ?", &cx.document)?;
    let given = secrets::masked_values(&cx.given);
    let fits = |copy: &Copy| {
        let had = |name, value| copy.parameters.iter().any(|(had, was)| names::same(had, name) && was == value);
        given.iter().all(|(name, value)| had(name, value))
    };
    let copies = records.iter().filter(|record| !(record.is_watermark && record.is_done));
    let copies = copies.filter_map(|record| Some((record, record.copy.as_ref().filter(|copy| fits(copy))?)));
    let Some((record, copy)) = copies.max_by_key(|(record, copy)| (!record.is_done, copy.started)) else {
        return Ok((cx.clone(), None));
    };
    let given = secrets::restored(&copy.parameters, &cx.given)?;
    Ok((Context { given, now: copy.started, ..cx.clone() }, Some(record.key.clone())))
}

fn lock(record: &Record, project: &Project) -> Result<File> {
    let path = project.state_folder().join("locks").join(&record.key);
    let file = open_lock(&path).map_err(|cause| Problem::cannot_write(&path, cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Problem::new(codes::ALREADY_RUNNING).step(&record.step).into()),
        Err(cause) => Err(Problem::cannot_write(&path, cause).into()),
    }
}

fn of_replay(file: &Place, cx: &Context) -> Record {
    Record::new(&cx.document, "", &file.shown(&cx.project), Vec::new())
}

/// While the result is kept, no run replays this file of bad rows.
pub fn hold_saved_rows(file: &Place, cx: &Context) -> Result<File> {
    lock(&of_replay(file, cx), &cx.project)
}

impl Claim {
    /// Takes the pipeline's records as they stand, once any commit in doubt is settled.
    pub fn take(pipeline: &Pipeline, checked: &Checked, cx: &Context) -> Result<Self> {
        let mut records: Vec<_> = tracked(pipeline, checked, cx).into_iter().map(|(_, record)| record).collect();
        if let Mode::Replay(file) = &cx.mode {
            records.push(of_replay(file, cx));
        }
        let _locks = records.iter().map(|record| lock(record, &cx.project)).collect::<Result<_>>()?;
        let (has_place, mut targets) = (!records.is_empty(), targets(checked));
        let once = cx.once.as_ref().filter(|_| has_place || !targets.is_empty() || checked.writes_files());
        // A stream is never done.
        let once = once.filter(|_| !checked.controls.is_stream());
        records.extend(once.map(|(series, part)| Record::new(&cx.document, "", series, vec![part.clone()])));

        // With no place to keep, a table that is replaced whole may as well be replaced twice.
        targets.retain(|(_, target)| has_place || (once.is_some() && target.effect != Effect::Replaces));
        let mut witnesses: Vec<_> = targets.into_iter().filter_map(|(_, target)| target.witness).collect();
        witnesses.dedup_by(|one, other| one.system() == other.system());
        let is_unproven = witnesses.len() > 1;
        let witness = witnesses.pop().filter(|_| !is_unproven);
        let mut claim = Self {
            starts: Vec::new(),
            records,
            witness,
            is_unproven,
            is_once: once.is_some(),
            warnings: Vec::new(),
            _locks,
        };
        if !claim.records.is_empty() {
            claim.settle(&cx.project)?;
        }
        Ok(claim)
    }

    /// Decides where the run starts. Gives what was yielded before, if there is nothing left to do.
    pub fn begin(&mut self, checked: &Checked, cx: &Context, resumed: Option<&str>) -> Result<Option<Yield>> {
        self.records.iter_mut().filter(|record| record.is_given_up).try_for_each(|record| go_back(record, checked))?;
        if let Some(once) = self.records.last().filter(|_| self.is_once) {
            if once.is_in_doubt {
                return Err(Problem::new(codes::COMMIT_UNKNOWN).into());
            } else if once.is_done {
                return Ok(Some(once.yielded.clone().unwrap_or_default()));
            }
        }
        let has_place = self.records.len() > usize::from(self.is_once);
        let Some(first) = self.records.first_mut() else { return Ok(None) };
        if resumed.is_some_and(|key| key != first.key) {
            return Err(Problem::new(codes::RESUME_DIFFERS).into());
        }
        if first.is_done && (resumed.is_some() || matches!(cx.mode, Mode::Replay(_))) {
            return Ok(Some(Yield::default()));
        }
        if checked.controls.restore.is_none() {
            self.records.iter_mut().for_each(|record| record.copy = None);
        } else if resumed.is_none()
            && !first.interrupted().is_some_and(|copy| copy.once.is_some() && copy.once == cx.once)
        {
            start_copy(first, checked, cx)?;
        }
        for record in self.records.iter().filter(|record| record.is_watermark && record.updated.is_none()) {
            refuse_a_twin(record, &mut State::open(&cx.project)?)?;
        }
        for record in self.records.iter_mut().filter(|record| !record.checkpoints.is_empty()) {
            let targets = Vec::from_iter(targets(checked).into_iter().map(|(_, target)| target));
            checkpoints::adopt(record, &targets, &mut State::open(&cx.project)?)?;
        }
        self.starts = self.records.iter().map(Record::value).collect();
        match self.witness.as_ref().map(|witness| witness.last_commit(&self.records[0].job)) {
            Some(Err(problems)) if has_place => return Err(problems),
            // Work that is merely done once goes ahead without receipts. A crash at its commit is then reported.
            Some(Err(_)) => (self.witness, self.is_unproven) = (None, true),
            _ => {}
        }
        if has_place { self.store(&cx.project).map(|()| None) } else { Ok(None) }
    }

    /// That of its receipts, if it has any.
    pub fn job(&self) -> Option<String> {
        self.witness.as_ref().and(self.records.first()).map(|record| record.job.clone())
    }

    pub fn has_checkpoints(&self) -> bool {
        self.records.iter().any(|record| !record.checkpoints.is_empty())
    }

    /// Whether its receipts are of no use after its one commit.
    pub fn is_passing(&self) -> bool {
        self.records.first().is_some_and(|record| record.step.is_empty())
    }

    pub(super) fn store(&self, project: &Project) -> Result<()> {
        let _turn = lock_project(project)?;
        State::open(project)?.write(self.records.iter().map(Record::statement).collect::<Result<_>>()?)
    }

    /// Learns what became of any commit in doubt, and takes the records as they are then stored.
    pub fn settle(&mut self, project: &Project) -> Result<()> {
        let keys: Vec<_> = self.records.iter().map(|record| record.key.as_str()).collect();
        self.warnings = commit::settle(project, &keys, self.witness.as_deref())?;
        let mut state = State::open(project)?;
        for record in &mut self.records {
            record
                .stored(&mut state)?
                .into_iter()
                .for_each(|stored| *record = Record { is_watermark: record.is_watermark, ..stored });
        }
        Ok(())
    }

    pub fn part(&self, cx: &Context) -> Part {
        match self.records.first().and_then(|record| record.copy.as_ref()) {
            _ if matches!(cx.mode, Mode::Replay(_)) => Part::Replay,
            Some(copy) => Part::Epoch { copy: copy.id, is_first: copy.commits == 0 },
            None => Part::Whole,
        }
    }

    /// By step, for one attempt.
    pub fn cursors(&self, checked: &Checked) -> HashMap<String, Arc<Cursor>> {
        let rows = checked.controls.restore.as_ref().map(|restore| restore.rows);
        let cursor =
            |record: &Record| Arc::new(Cursor { from: record.mark.clone(), rows, reached: Default::default() });
        let sources = self.records.iter().filter(|record| !record.step.is_empty());
        sources.map(|record| (record.step.clone(), cursor(record))).collect()
    }

    /// The records as a commit of that attempt would leave them.
    pub fn advanced(&self, cursors: &HashMap<String, Arc<Cursor>>, yielded: &Yield) -> Result<Vec<Record>> {
        let is_done = cursors.values().all(|cursor| cursor.reached.get().is_some_and(|reached| reached.is_end));
        let advance = |record: &Record| {
            let mut record = Record { updated: Some(Utc::now()), is_done, is_set_by_hand: false, ..record.clone() };
            record.previous = record.mark.clone();
            if let Some(cursor) = cursors.get(&record.step) {
                let reached =
                    cursor.reached.get().ok_or_else(|| Problem::internal("a source did not reach its end"))?;
                record.mark = Some(reached.mark.clone());
            } else {
                record.yielded =
                    Some(Yield { handover: yielded.handover.as_ref().and_then(Handover::storable), ..*yielded });
            }
            record.copy.iter_mut().for_each(|copy| copy.commits += 1);
            Ok(record)
        };
        self.records.iter().map(advance).collect()
    }

    /// Whether a commit with these records would move no mark.
    pub fn stands_still(&self, records: &[Record]) -> bool {
        let mark = |record: &Record| record.mark.clone().unwrap_or_default();
        self.records.iter().map(mark).eq(records.iter().map(mark))
    }

    pub fn committed(&mut self, records: Vec<Record>) {
        self.records = records;
    }

    pub fn locations(&self) -> Vec<Location> {
        let sources = self.records.iter().zip(&self.starts).filter(|(record, _)| !record.step.is_empty());
        sources
            .map(|(record, start)| Location { step: record.step.clone(), start: start.clone(), end: record.value() })
            .collect()
    }
}

/// To before a commit that a target has given up, unless another target would then get those rows twice.
fn go_back(record: &mut Record, checked: &Checked) -> Result<()> {
    let (targets, keeps_place) = (targets(checked), !record.checkpoints.is_empty());
    let is_safe = |(_, target): &(usize, Target)| match target.effect {
        _ if target.keeper.is_some() && (keeps_place || targets.len() == 1) => true,
        Effect::Replaces => record.copy.is_none(),
        effect => effect == Effect::Merges,
    };
    if targets.iter().all(is_safe) {
        (record.mark, record.is_done, record.is_given_up) = (record.previous.take(), false, false);
        record.copy.iter_mut().for_each(|copy| copy.commits = copy.commits.saturating_sub(1));
    } else if record.is_watermark {
        let before = record.previous.as_ref().and_then(|mark| mark.value.as_deref()).unwrap_or("-");
        let problem = Problem::new(codes::COMMIT_GIVEN_UP).arg("before", before);
        return Err(problem.arg("position", record.value().unwrap_or_default()).step(&record.step).into());
    } else {
        (record.mark, record.copy, record.is_given_up, record.is_in_doubt) = (None, None, false, true);
    }
    Ok(())
}

/// An interrupted copy gives way to a new one only on request, or where that can neither double nor lose a row.
fn start_copy(record: &mut Record, checked: &Checked, cx: &Context) -> Result<()> {
    let is_stream = checked.controls.is_stream();
    if let Some(old) = record.interrupted().filter(|_| !is_stream).cloned() {
        let harmless = [Effect::Merges, if record.is_watermark { Effect::Adds } else { Effect::Replaces }];
        match cx.mode {
            Mode::Restart => record.mark = old.from,
            Mode::Resume => return Err(Problem::new(codes::RESUME_DIFFERS).into()),
            _ if targets(checked).iter().all(|(_, target)| harmless.contains(&target.effect)) => {}
            _ => {
                let problem = Problem::new(codes::COPY_INTERRUPTED).arg("position", record.value().unwrap_or_default());
                return Err(problem.step(&record.step).into());
            }
        }
    }
    record.mark.take_if(|_| !record.is_watermark);
    let (id, parameters) = (uuid::Uuid::new_v4().as_fields().0, secrets::masked_values(&cx.given));
    record.copy =
        Some(Copy { id, started: cx.now, parameters, from: record.mark.clone(), commits: 0, once: cx.once.clone() });
    record.is_done = false;
    Ok(())
}

/// A renamed step or document, or an added output, would start from the beginning and load every row again.
fn refuse_a_twin(new: &Record, state: &mut State) -> Result<()> {
    let others: Vec<Record> = state.read("select record from progress where source = ?", &new.source)?;
    let shared = others.iter().filter(|other| other.is_watermark && other.key != new.key).find_map(|other| {
        Some((other, other.value()?, other.targets.iter().find(|target| new.targets.contains(target))?))
    });
    let Some((other, value, target)) = shared else { return Ok(()) };
    let problem = Problem::new(codes::WATERMARK_ELSEWHERE).arg("document", &other.document).arg("other", &other.step);
    Err(problem.arg("position", value).arg("target", target).step(&new.step).into())
}
