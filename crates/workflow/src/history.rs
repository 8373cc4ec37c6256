//! Every run has a folder under `.samovar/history`, whose name sorts by time: its record, its log and a workflow's ledger.
//! It holds a lock there while it lives, so one that says "running" and holds none was interrupted.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use chrono::{DateTime, TimeDelta, Utc};
use samovar_engine::Context;
use samovar_model::controls::Engine;
use samovar_model::project::Project;
use samovar_model::report::{Status, StepMetrics};
use samovar_model::{Problem, Result, secrets};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::codes;
use crate::ledger::{self, LedgerPiece};

const VERSION: u64 = 1;
const ID_TIME: &str = "%Y%m%d-%H%M%S%3f";
const PIECE_BYTES: u64 = 1 << 20;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RunRecord {
    pub version: u64,
    pub id: String,
    pub document: String,
    pub is_workflow: bool,
    pub status: RunStatus,
    #[schemars(with = "String")]
    pub started: DateTime<Utc>,
    pub elapsed_ms: u64,
    /// Without their passwords.
    pub parameters: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    #[serde(default, skip_serializing_if = "Engine::is_local")]
    pub engine: Engine,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub scheduled: Option<DateTime<Utc>>,
    #[schemars(with = "Vec<Problem>")]
    pub problems: Vec<Value>,
    /// A pipeline's.
    pub steps: Vec<StepMetrics>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RunStatus {
    Running,
    Done,
    Failed,
    Cancelled,
    Invalid,
    Interrupted,
    /// Times of a schedule that were not run.
    Skipped,
}

impl From<Status> for RunStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Running => Self::Running,
            Status::Done => Self::Done,
            Status::Failed => Self::Failed,
            Status::Cancelled => Self::Cancelled,
            Status::Invalid => Self::Invalid,
        }
    }
}

/// A problem as it is kept.
pub(crate) fn stored(problem: &Problem) -> Value {
    let (value, args) = (
        problem.value.as_deref().map(secrets::masked),
        problem.args.iter().map(|(name, text)| (*name, secrets::masked(text))),
    );
    serde_json::json!(Problem { value, args: args.collect(), ..problem.clone() })
}

fn root(project: &Project) -> PathBuf {
    project.state_folder().join("history")
}

/// One run's folder.
pub struct Folder(PathBuf);

impl Folder {
    pub fn of(id: &str, project: &Project) -> Result<Self> {
        let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let found = Some(root(project).join(id)).filter(|folder| is_id && folder.is_dir());
        found.map(Self).ok_or_else(|| Problem::new(codes::UNKNOWN_RUN).arg("name", id).into())
    }

    pub fn ledger_file(&self) -> PathBuf {
        self.0.join("ledger.jsonl")
    }

    pub fn log_file(&self) -> PathBuf {
        self.0.join("log")
    }

    /// Held by the run while it lives.
    pub(crate) fn lock(&self) -> Result<File> {
        let file =
            samovar_engine::open_lock(&self.0.join("lock")).map_err(|cause| Problem::cannot_write(&self.0, cause))?;
        // Those who only look hold it for an instant.
        let is_taken = (0..20)
            .any(|_| file.try_lock().inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(5))).is_ok());
        if is_taken { Ok(file) } else { Err(Problem::new(codes::RUN_IS_LIVE).into()) }
    }

    fn is_live(&self) -> bool {
        File::open(self.0.join("lock")).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    pub fn record(&self) -> Result<RunRecord> {
        // Before it is read: a run that ends in between has then written its outcome.
        let (is_live, path) = (self.is_live(), self.0.join("run.json"));
        let text = fs::read(&path).map_err(|cause| Problem::cannot_read(&path, cause))?;
        let record: RunRecord = serde_json::from_slice(&text).map_err(|cause| Problem::cannot_read(&path, cause))?;
        match record.status {
            _ if record.version > VERSION => {
                Err(Problem::cannot_read(&path, "a later version of Samovar wrote it").into())
            }
            RunStatus::Running if !is_live => Ok(RunRecord { status: RunStatus::Interrupted, ..record }),
            RunStatus::Running => {
                // It was last written when the run began, or was resumed.
                let since = path.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
                Ok(RunRecord { elapsed_ms: record.elapsed_ms + since.unwrap_or_default().as_millis() as u64, ..record })
            }
            _ => Ok(record),
        }
    }

    /// A workflow's record is what a resume starts from, so it is made durable.
    pub(crate) fn store(&self, record: &RunRecord) -> Result<()> {
        let (staged, text) = (self.0.join("run.new"), serde_json::to_vec(record).map_err(Problem::internal)?);
        let write = || {
            let mut file = File::create(&staged)?;
            file.write_all(&text)?;
            record.is_workflow.then(|| file.sync_all()).transpose()?;
            fs::rename(&staged, self.0.join("run.json"))
        };
        write().map_err(|cause| Problem::cannot_write(&self.0, cause).into())
    }

    pub fn ledger(&self, from: u64) -> Result<LedgerPiece> {
        let mut piece = ledger::read(&self.ledger_file(), from, PIECE_BYTES)?;
        piece.entries.iter_mut().for_each(|entry| entry.handover = None);
        Ok(piece)
    }

    pub fn log(&self, from: u64) -> Result<LogPiece> {
        let mut bytes = Vec::new();
        if let Ok(mut file) = File::open(self.log_file()) {
            let read = file.seek(SeekFrom::Start(from)).and_then(|_| file.take(PIECE_BYTES).read_to_end(&mut bytes));
            read.map_err(|cause| Problem::cannot_read(&self.log_file(), cause))?;
        }
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(bytes.len(), |end| end + 1));
        Ok(LogPiece { next: from + bytes.len() as u64, text: String::from_utf8_lossy(&bytes).into_owned() })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct LogPiece {
    pub text: String,
    /// Where the next piece starts.
    pub next: u64,
}

/// From the newest to the oldest.
fn ids(project: &Project) -> Vec<String> {
    let mut ids: Vec<_> = fs::read_dir(root(project))
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    ids.sort_unstable_by(|one, other| other.cmp(one));
    ids
}

/// From the newest to the oldest. Each is read when it is reached.
pub fn records(project: &Project) -> impl Iterator<Item = RunRecord> + use<> {
    let root = root(project);
    ids(project).into_iter().filter_map(move |id| Folder(root.join(id)).record().ok())
}

pub(crate) fn turn_to_start(project: &Project) -> Result<File> {
    let path = samovar_engine::make_state_folder(project)?.join("starting");
    samovar_step::turns::locked(&path).map_err(|cause| Problem::cannot_write(&path, cause).into())
}

/// Makes the folder of a new run, and removes those of runs that are too old or too many.
pub(crate) fn begin(cx: &Context, is_workflow: bool) -> Result<(Folder, File, RunRecord)> {
    samovar_engine::make_state_folder(&cx.project)?;
    prune(&cx.project);
    let id = format!("{}-{:04x}", Utc::now().format(ID_TIME), uuid::Uuid::new_v4().as_fields().1);
    let folder = Folder(root(&cx.project).join(&id));
    let record = RunRecord {
        version: VERSION,
        id,
        document: cx.document.clone(),
        is_workflow,
        status: RunStatus::Running,
        // A replay's clock is that of the run which saved its rows.
        started: if matches!(cx.mode, samovar_engine::Mode::Replay(_)) { Utc::now() } else { cx.now },
        elapsed_ms: 0,
        parameters: secrets::masked_values(&cx.given),
        environment: cx.project.environment.clone(),
        engine: cx.engine,
        schedule: None,
        scheduled: None,
        problems: Vec::new(),
        steps: Vec::new(),
    };
    folder.lock().map(|lock| (folder, lock, record))
}

/// A workflow's run that can still be resumed is not pushed out by the many runs of others.
fn prune(project: &Project) {
    let oldest = (Utc::now() - TimeDelta::days(project.history.days.min(36_500).into())).format(ID_TIME).to_string();
    let mut spared = std::collections::HashSet::new();
    for (place, id) in
        ids(project).into_iter().enumerate().filter(|(place, id)| place + 1 >= project.history.runs || *id < oldest)
    {
        let folder = Folder(root(project).join(&id));
        let workflow = folder.record().ok().filter(|record| record.is_workflow);
        let is_unfinished = |record: &&RunRecord| {
            matches!(record.status, RunStatus::Failed | RunStatus::Cancelled | RunStatus::Interrupted)
        };
        let is_spared =
            id >= oldest && workflow.iter().filter(is_unfinished).any(|record| spared.insert(record.document.clone()));
        // The newest may be one that is just being made.
        if is_spared || folder.is_live() || (place < 8 && folder.record().is_err()) {
            continue;
        }
        let forgotten = workflow.map_or(Ok(()), |_| samovar_engine::forget(project, &id));
        if forgotten.is_ok() {
            fs::remove_dir_all(&folder.0).unwrap_or_else(|cause| tracing::debug!(%cause, id, "cannot prune"));
        }
    }
}
