//! What a run takes over from earlier ones: watermarks, interrupted copies, and work that must be done only once.
//! Each is a record that moves only with a commit, and that one run at a time may claim.

mod checkpoints;
mod claim;
mod pieces;
mod watermarks;

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use samovar_model::Result;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::report::Yield;
use samovar_step::Plan;
use samovar_step::progress::{Mark, Tracked};
use samovar_step::target::{Receipt, Target};
use serde::{Deserialize, Serialize};

pub use self::claim::{Claim, hold_saved_rows, resumed};
pub use self::pieces::problems;
pub use self::watermarks::{Interrupted, Progress, Watermark, marks, move_watermark, progress, set_watermark};
use crate::check::Checked;
use crate::context::Context;
use crate::state::{State, Statement, json, lock_project};

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub key: String,
    pub document: String,
    pub step: String,
    pub source: String,
    pub targets: Vec<String>,
    /// Names its receipts. It is random, so that two projects with one target do not share them.
    pub job: String,
    pub is_watermark: bool,
    pub mark: Option<Mark>,
    pub updated: Option<DateTime<Utc>>,
    pub copy: Option<Copy>,
    pub is_done: bool,
    /// Of work that is done once, what it gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub yielded: Option<Yield>,
    /// Whether it was cut short while a database committed that keeps no receipts.
    #[serde(default)]
    pub is_in_doubt: bool,
    /// The names under which targets keep the parts of its mark.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checkpoints: Vec<String>,
    /// Whether a user has set the mark since the last commit, so that it counts before the targets' own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_set_by_hand: bool,
    /// The mark before the last commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<Mark>,
    /// Whether a target has given up its part of the last commit, and so lacks the rows since `previous`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_given_up: bool,
}

/// A load in epochs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Copy {
    pub id: u32,
    pub started: DateTime<Utc>,
    /// Without their passwords.
    pub parameters: BTreeMap<String, String>,
    pub from: Option<Mark>,
    pub commits: u64,
    /// The work that it is part of, which goes on with it unasked.
    #[serde(default)]
    pub once: Option<(String, String)>,
}

impl Record {
    fn new(document: &str, step: &str, source: &str, targets: Vec<String>) -> Self {
        let identity = [document, step, source].into_iter().chain(targets.iter().map(String::as_str));
        let key = twox_hash::XxHash3_64::oneshot(identity.collect::<Vec<_>>().join("\0").as_bytes());
        Self {
            key: format!("{key:016x}"),
            document: document.to_owned(),
            step: step.to_owned(),
            source: source.to_owned(),
            targets,
            job: uuid::Uuid::new_v4().simple().to_string(),
            is_watermark: false,
            mark: None,
            updated: None,
            copy: None,
            is_done: false,
            yielded: None,
            is_in_doubt: false,
            checkpoints: Vec::new(),
            is_set_by_hand: false,
            previous: None,
            is_given_up: false,
        }
    }

    /// What is stored under this record's key.
    fn stored(&self, state: &mut State) -> Result<Option<Self>> {
        Ok(state.read("select record from progress where key = ?", &self.key)?.pop())
    }

    pub fn statement(&self) -> Result<Statement> {
        let values = vec![self.key.clone(), self.document.clone(), self.source.clone(), json(self)?];
        Ok(("replace into progress (key, document, source, record) values (?, ?, ?, ?)", values))
    }

    pub fn giving_up(key: &str) -> Statement {
        ("update progress set record = json_set(record, '$.is_given_up', json('true')) where key = ?", vec![key.into()])
    }

    pub fn receipt(&self, commit: &str) -> Receipt {
        let place = self.value().map(|value| format!(" up to {value}")).unwrap_or_default();
        Receipt { job: self.job.clone(), commit: commit.to_owned(), description: format!("{}{place}", self.document) }
    }

    fn value(&self) -> Option<String> {
        self.mark.as_ref()?.value.clone()
    }

    /// Its copy, if that has committed some epochs but not the last.
    fn interrupted(&self) -> Option<&Copy> {
        self.copy.as_ref().filter(|copy| !self.is_done && copy.commits > 0)
    }
}

/// Drops what is known of the parts of a series that were done once.
pub fn forget(project: &Project, series: &str) -> Result<()> {
    let _turn = lock_project(project)?;
    State::open(project)?.write(vec![("delete from progress where source = ?", vec![series.to_owned()])])
}

/// The tables that a pipeline writes, by step.
fn targets(checked: &Checked) -> Vec<(usize, Target)> {
    let target = |plan: &Plan| match plan {
        Plan::Sink { sink, .. } => sink.table(),
        Plan::Operate { operator, .. } => operator.table(),
        _ => None,
    };
    checked.plans().filter_map(|(step, plan)| Some((step, target(plan)?))).collect()
}

/// Each source that keeps its place, with the record that it would start with.
fn tracked(pipeline: &Pipeline, checked: &Checked, cx: &Context) -> Vec<(Tracked, Record)> {
    let sources = checked.plans().filter_map(|(step, plan)| match plan {
        Plan::Source(source) => Some((step, source.tracked()?)),
        _ => None,
    });
    let with_record = |(step, tracked): (usize, Tracked)| {
        let fed = targets(checked).into_iter().filter(|(target, _)| checked.graph.leading_to(*target)[step]);
        let names: std::collections::BTreeSet<_> = fed.map(|(_, target)| target.name).collect();
        let record = Record::new(&cx.document, &pipeline.steps[step].name, &tracked.source, Vec::from_iter(names));
        let record = Record { is_watermark: tracked.is_watermark, checkpoints: tracked.checkpoints.clone(), ..record };
        (tracked, record)
    };
    sources.map(with_record).collect()
}
