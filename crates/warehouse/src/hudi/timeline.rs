//! The active timeline, as it was at one moment. A file counts if its instant is completed, or older than the timeline.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::time::SystemTime;

use chrono::{NaiveDateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use samovar_model::Result;
use samovar_step::progress::{self, Checkpoints};
use samovar_storage::Place;

use super::config::Config;
use super::list;
use super::metadata::{Commit, STREAMER_CHECKPOINTS};

pub const COMMIT: &str = "commit";
pub const DELTA: &str = "deltacommit";
pub const REPLACE: &str = "replacecommit";
pub const COMPACTION: &str = "compaction";
pub const CLEAN: &str = "clean";
pub const ROLLBACK: &str = "rollback";

const TIME: &str = "%Y%m%d%H%M%S%3f";

pub struct Instant {
    pub time: String,
    /// That of its last state: a compaction completes as a commit.
    pub action: String,
    pub completed: Option<Place>,
    /// When it completed, from version 8 on; else its own time.
    pub completion: String,
    /// Its requested and its inflight file.
    pub earlier: Vec<Place>,
    pub modified: Option<SystemTime>,
    commit: OnceCell<Commit>,
}

impl Instant {
    /// Whether it writes data files.
    pub fn is_write(&self) -> bool {
        [COMMIT, DELTA, REPLACE, COMPACTION, "clustering", "logcompaction"].contains(&self.action.as_str())
    }

    /// Of a completed write.
    pub fn commit(&self) -> Result<&Commit> {
        if let Some(commit) = self.commit.get() {
            return Ok(commit);
        }
        let read = self.completed.as_ref().map(Commit::read).transpose()?;
        Ok(self.commit.get_or_init(|| read.unwrap_or_default()))
    }
}

pub struct Timeline {
    pub folder: Place,
    /// By time.
    pub instants: Vec<Instant>,
    /// The place of each write among them.
    writes: HashMap<String, usize>,
    first_write: Option<String>,
}

impl Timeline {
    pub fn read(table: &Place, config: &Config) -> Result<Self> {
        let folder = table.join(if config.version() < 8 { ".hoodie" } else { ".hoodie/timeline" });
        let mut found = BTreeMap::new();
        for entry in list(&folder)? {
            let name = entry.place.name();
            let is_instant = |(time, _): &(&str, &str)| time.starts_with(|first: char| first.is_ascii_digit());
            let Some((stamp, rest)) = name.split_once('.').filter(is_instant) else { continue };
            let (time, completion) = stamp.split_once('_').unwrap_or((stamp, stamp));
            let (action, state) =
                if rest == "inflight" { (COMMIT, rest) } else { rest.split_once('.').unwrap_or((rest, "")) };
            if !["", "requested", "inflight"].contains(&state) {
                continue;
            }
            // A savepoint has the time of its commit.
            let instant = found.entry((time.to_owned(), action == "savepoint")).or_insert_with(|| Instant {
                time: time.to_owned(),
                action: action.to_owned(),
                completed: None,
                completion: time.to_owned(),
                earlier: Vec::new(),
                modified: None,
                commit: OnceCell::new(),
            });
            instant.modified = instant.modified.max(entry.stat.modified);
            if state.is_empty() {
                (instant.action, instant.completion) = (action.to_owned(), completion.to_owned());
                instant.completed = Some(entry.place);
            } else {
                instant.earlier.push(entry.place);
            }
        }
        let instants: Vec<_> = found.into_values().collect();
        let writes = instants.iter().enumerate().filter(|(_, instant)| instant.is_write());
        let first_write = writes.clone().next().map(|(_, instant)| instant.time.clone());
        let writes = writes.map(|(place, instant)| (instant.time.clone(), place)).collect();
        Ok(Self { folder, instants, writes, first_write })
    }

    /// The completed writes, oldest first.
    pub fn commits(&self) -> impl DoubleEndedIterator<Item = &Instant> + Clone {
        self.instants.iter().filter(|instant| instant.is_write() && instant.completed.is_some())
    }

    pub fn pending(&self) -> impl Iterator<Item = &Instant> {
        self.instants.iter().filter(|instant| instant.completed.is_none())
    }

    /// When the write at `time` completed, if it has.
    pub fn completion<'a>(&'a self, time: &'a str) -> Option<&'a str> {
        match self.writes.get(time).map(|place| &self.instants[*place]) {
            Some(instant) => instant.completed.as_ref().map(|_| instant.completion.as_str()),
            None => self.first_write.as_deref().filter(|first| time < *first).map(|_| time),
        }
    }

    /// What the latest commit that has it says.
    pub fn newest<T>(&self, find: impl Fn(&Commit) -> Option<T>) -> Result<Option<T>> {
        let mut commits: Vec<_> = self.commits().collect();
        commits.sort_by_key(|instant| &instant.completion);
        commits.into_iter().rev().find_map(|instant| instant.commit().map(&find).transpose()).transpose()
    }

    /// `None` if there is no commit. A table that Hudi's own streamer has fed goes on where that stopped.
    pub fn checkpoints(&self, names: &[String]) -> Result<Option<Checkpoints>> {
        let mut kept = Checkpoints::new();
        for name in names {
            let of_streamer = |commit: &Commit| {
                let value = STREAMER_CHECKPOINTS.iter().find_map(|key| commit.extra(key))?;
                let is_ours = commit.extras().any(|(key, own)| key.starts_with(progress::KEY_PREFIX) && own == value);
                (!is_ours && name.rsplit('/').next() == value.split(',').next()).then(|| value.clone())
            };
            let found =
                self.newest(|commit| commit.extra(&progress::key(name)).cloned().or_else(|| of_streamer(commit)))?;
            kept.extend(found.map(|value| (name.clone(), value)));
        }
        Ok(self.commits().next().map(|_| kept))
    }

    /// Now, or just after its last instant and `after` if they are later: writers' clocks and zones differ.
    pub fn next_time(&self, after: &str, zone: Tz) -> String {
        let last = self.instants.last().map_or("", |instant| instant.time.as_str()).max(after);
        let last = NaiveDateTime::parse_from_str(&format!("{last:9<17}"), TIME).ok();
        let now = Utc::now().with_timezone(&zone).naive_local();
        last.map_or(now, |last| now.max(last + TimeDelta::milliseconds(1))).format(TIME).to_string()
    }

    /// The requested, the inflight and the completed file of an instant, in version 6.
    pub fn files(&self, time: &str, action: &str) -> [Place; 3] {
        let inflight = if action == COMMIT { "inflight".to_owned() } else { format!("{action}.inflight") };
        let completed = if action == COMPACTION { COMMIT } else { action };
        [&format!("{action}.requested"), &inflight, completed].map(|rest| self.folder.join(&format!("{time}.{rest}")))
    }
}
