//! What has become of each action and iteration of a workflow's run: a file of JSON lines, to which entries are only
//! added, and in which the last with a key counts. It may lag behind a commit, since a pipeline that is run again finds
//! its own commit in the run state.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use samovar_model::handover::Handover;
use samovar_model::report::{StepMetrics, StepState};
use samovar_model::{Problem, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::action::Outcome;
use crate::history;
use crate::perform::is_stop;

/// How many problems an entry keeps.
const KEPT_PROBLEMS: usize = 5;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LedgerEntry")]
pub struct Entry {
    pub key: String,
    /// The loop that it is an iteration of, or what has called its workflow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    pub action: String,
    pub round: u64,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iteration: Option<u64>,
    /// How many iterations its loop has, if that was known at the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<u64>,
    pub state: State,
    /// Without their passwords.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, String>,
    pub rows: u64,
    pub bad_rows: u64,
    pub commits: u64,
    /// Since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_ms: Option<i64>,
    pub elapsed_ms: u64,
    /// The pipeline that it ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document: Option<String>,
    /// That pipeline's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepMetrics>,
    pub attempts: u32,
    /// How often it was run again after it was done.
    pub turn: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Problem>")]
    pub problems: Vec<Value>,
    /// Of one that is done, unless it held a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub handover: Option<Handover>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "LedgerState")]
pub enum State {
    #[default]
    Pending,
    Running,
    Done,
    False,
    Failed,
    Stopped,
    Skipped,
}

impl Entry {
    pub(crate) fn of_action(caller: Option<&Self>, action: &str, round: u64) -> Self {
        let key = format!("{}{action}#{round}", caller.map(|caller| caller.part() + "/").unwrap_or_default());
        Self {
            key,
            parent: caller.map(|caller| caller.key.clone()),
            action: action.to_owned(),
            round,
            ..Self::default()
        }
    }

    pub(crate) fn iteration(&self, number: u64) -> Self {
        let key = if self.turn == 0 { format!("{}/{number}", self.key) } else { format!("{}/{number}", self.part()) };
        Self {
            key,
            parent: Some(self.key.clone()),
            action: self.action.clone(),
            round: self.round,
            iteration: Some(number),
            ..Self::default()
        }
    }

    /// Names the work of this turn.
    pub(crate) fn part(&self) -> String {
        format!("{}@{}", self.key, self.turn)
    }

    pub(crate) fn ended(self, outcome: &Result<Outcome>, elapsed: Duration) -> Self {
        let entry = Self { elapsed_ms: elapsed.as_millis() as u64, ..self };
        match outcome {
            Ok(Outcome { is_false, handover, rows, bad_rows, commits }) => {
                let (state, handover) = (if *is_false { State::False } else { State::Done }, handover.storable());
                Self { state, handover, rows: *rows, bad_rows: *bad_rows, commits: *commits, ..entry }
            }
            Err(problems) if is_stop(problems) => Self { state: State::Stopped, ..entry },
            Err(problems) => {
                let errors = problems.problems.iter().filter(|problem| problem.is_error()).take(KEPT_PROBLEMS);
                Self { state: State::Failed, problems: errors.map(history::stored).collect(), ..entry }
            }
        }
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        let Self { rows, bad_rows, commits, .. } = *self;
        Some(Outcome {
            is_false: self.state == State::False,
            handover: self.handover.clone()?,
            rows,
            bad_rows,
            commits,
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct LedgerPiece {
    pub entries: Vec<Entry>,
    /// Where the next piece starts.
    pub next: u64,
}

/// The entries from the byte `from` on, of about `most` bytes. A line that a crash has cut short is no entry.
pub fn read(path: &Path, from: u64, most: u64) -> Result<LedgerPiece> {
    let mut piece = LedgerPiece { entries: Vec::new(), next: from };
    let mut read = || {
        let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
        file.seek(SeekFrom::Start(from))?;
        while piece.next - from < most && file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            piece.next += line.len() as u64;
            piece.entries.extend(serde_json::from_slice(&line).ok());
            line.clear();
        }
        Ok::<_, std::io::Error>(())
    };
    match read() {
        Err(cause) if path.exists() => Err(Problem::cannot_read(path, cause).into()),
        _ => Ok(piece),
    }
}

/// The entries that count, in the order in which they first appeared, without their steps.
pub fn latest(path: &Path) -> Result<IndexMap<String, Entry>> {
    let (mut entries, mut from) = (IndexMap::new(), 0);
    loop {
        let piece = read(path, from, 1 << 20)?;
        if std::mem::replace(&mut from, piece.next) == piece.next {
            return Ok(entries);
        }
        entries
            .extend(piece.entries.into_iter().map(|entry| (entry.key.clone(), Entry { steps: Vec::new(), ..entry })));
    }
}

pub struct Ledger {
    path: PathBuf,
    file: Mutex<File>,
    /// As they were when this run of it began, or when a failed action was last tried again.
    earlier: Mutex<HashMap<String, Entry>>,
    /// For each of the outermost workflow's actions, its earlier rounds and its present one.
    totals: Mutex<IndexMap<String, [Entry; 2]>>,
    /// By key, the document and the steps of each entry that has run a pipeline and is about to end.
    pub(crate) pipelines: Mutex<HashMap<String, (String, Vec<StepMetrics>)>>,
}

impl Ledger {
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        let file = File::options().create(true).append(true).open(&path).and_then(|mut file| {
            // Ends any line that a crash has left open.
            (file.metadata()?.len() > 0).then(|| file.write_all(b"\n")).transpose().map(|_| file)
        });
        let file = file.map_err(|cause| Problem::cannot_write(&path, cause))?.into();
        let ledger =
            Self { path, file, earlier: Mutex::default(), totals: Mutex::default(), pipelines: Mutex::default() };
        ledger.read_again().map(|()| ledger)
    }

    pub(crate) fn read_again(&self) -> Result<()> {
        let _no_writes = self.file.lock();
        *self.earlier.lock() = latest(&self.path)?.into_iter().collect();
        Ok(())
    }

    pub(crate) fn earlier(&self, key: &str) -> Option<Entry> {
        self.earlier.lock().get(key).cloned()
    }

    pub(crate) fn write(&self, entries: &[Entry]) -> Result<()> {
        let mut lines = Vec::new();
        for entry in entries {
            self.count(entry);
            serde_json::to_writer(&mut lines, entry).map_err(Problem::internal)?;
            lines.push(b'\n');
        }
        self.file.lock().write_all(&lines).map_err(|cause| Problem::cannot_write(&self.path, cause).into())
    }

    pub(crate) fn sync(&self) -> Result<()> {
        self.file.lock().sync_data().map_err(|cause| Problem::cannot_write(&self.path, cause).into())
    }

    /// Adds an entry to the totals.
    pub(crate) fn count(&self, entry: &Entry) {
        let (name, is_own) = (entry.key.split('#').next().unwrap_or_default(), entry.parent.is_none());
        let add = |total: &mut Entry, entry: &Entry| {
            (total.rows, total.bad_rows) = (total.rows + entry.rows, total.bad_rows + entry.bad_rows);
            (total.commits, total.elapsed_ms) = (total.commits + entry.commits, total.elapsed_ms + entry.elapsed_ms);
        };
        let mut totals = self.totals.lock();
        let [before, now] = totals.entry(name.to_owned()).or_default();
        if is_own && (now.round != entry.round || entry.state == State::Running) {
            let ended = std::mem::replace(now, Entry { round: entry.round, ..Entry::default() });
            (ended.round != entry.round).then(|| add(before, &ended));
        }
        if is_own && entry.handover.is_some() {
            *now = Entry { round: entry.round, ..Entry::default() };
        }
        // While an action runs, or after it has failed, its figures are those of what lies just inside it.
        if (is_own && entry.handover.is_some()) || entry.parent.as_ref().is_some_and(|parent| !parent.contains('/')) {
            add(now, entry);
        }
        now.state = if is_own { entry.state } else { now.state };
    }

    /// The outermost workflow's actions in the form of a report's steps, and the count of commits.
    pub(crate) fn totals(&self) -> (Vec<StepMetrics>, u64) {
        let totals = self.totals.lock();
        let step = |(name, [before, now]): (&String, &[Entry; 2])| {
            let (rows, rows_bad, busy_ms) =
                (before.rows + now.rows, before.bad_rows + now.bad_rows, before.elapsed_ms + now.elapsed_ms);
            let state = match now.state {
                State::Running => StepState::Running,
                State::Done | State::False => StepState::Done,
                State::Failed => StepState::Failed,
                State::Pending | State::Stopped | State::Skipped => StepState::Stopped,
            };
            let rows_per_second = StepMetrics::rate(rows, Duration::from_millis(busy_ms));
            StepMetrics {
                name: name.clone(),
                rows_in: rows + rows_bad,
                rows_out: rows,
                rows_bad,
                rows_per_second,
                busy_ms,
                state,
                ..StepMetrics::default()
            }
        };
        let run = totals.iter().filter(|(_, [_, now])| now.state != State::Skipped);
        (run.map(step).collect(), totals.values().flatten().map(|entry| entry.commits).sum())
    }
}
