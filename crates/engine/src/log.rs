//! A run's log file, in the form that a log4j pattern gives.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use chrono::{Offset, Utc};
use chrono_tz::Tz;
use samovar_model::controls::{Level, Log};
use samovar_model::date_mask::DateMask;
use samovar_model::{Problem, Result, secrets};
use samovar_step::operator::Say;

use crate::codes;
use crate::context::Context;

enum Piece {
    Text(String),
    Time(DateMask),
    Level,
    Step,
    Pipeline,
    Message,
}

/// Each piece with the width that it is padded to: on the left, or if negative on the right.
pub struct Pattern(Vec<(Piece, isize)>);

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self> {
        let (mut pieces, mut rest) = (Vec::new(), pattern);
        while let Some((text, after)) = rest.split_once('%') {
            let (width, after) =
                after.split_at(after.find(|c: char| !"-.0123456789".contains(c)).unwrap_or(after.len()));
            let length = after.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(after.len());
            let (word, after) = after.split_at(length.max(after.starts_with('%').into()));
            let option = after.strip_prefix('{').and_then(|option| option.split_once('}'));
            let piece = match word {
                "d" | "date" => Piece::Time(DateMask::new(match option {
                    None | Some(("ISO8601" | "DEFAULT", _)) => "yyyy-MM-dd HH:mm:ss,SSS",
                    Some((mask, _)) => mask,
                })?),
                "p" | "le" | "level" => Piece::Level,
                "c" | "lo" | "logger" => Piece::Step,
                "t" | "thread" => Piece::Pipeline,
                "m" | "msg" | "message" => Piece::Message,
                "n" => Piece::Text("\n".to_owned()),
                "%" => Piece::Text("%".to_owned()),
                // Java's diagnostic contexts, which ChunJun's own patterns name.
                "x" | "X" => Piece::Text(String::new()),
                _ => return Err(Problem::new(codes::BAD_LOG_PATTERN).arg("name", word).into()),
            };
            let width = width.split('.').next().and_then(|width| width.parse::<i16>().ok()).unwrap_or(0);
            pieces.extend([(Piece::Text(text.to_owned()), 0), (piece, width.into())]);
            rest = option.map_or(after, |(_, after)| after);
        }
        pieces.push((Piece::Text(rest.to_owned()), 0));
        Ok(Self(pieces))
    }
}

pub struct RunLog {
    file: File,
    level: Level,
    pattern: Pattern,
    zone: Tz,
    /// Whether users' own messages also go to standard error.
    echoes: bool,
}

/// The logs of one document's run.
#[derive(Clone, Default)]
pub struct Logs {
    pub files: Vec<Arc<RunLog>>,
    pub document: String,
}

impl Logs {
    pub fn of(cx: &Context) -> Self {
        Self { files: cx.log.iter().cloned().collect(), document: cx.name().to_owned() }
    }

    pub fn write(&self, level: Level, step: Option<&str>, message: impl Display) {
        self.files.iter().for_each(|log| log.write(level, &self.document, step, &message));
    }

    pub fn problem(&self, problem: &Problem) {
        self.write(if problem.is_error() { Level::Error } else { Level::Warn }, problem.step.as_deref(), problem);
    }

    /// For the messages that a step or an action writes on the user's behalf.
    pub fn say(&self, step: &str) -> Say {
        let (logs, step) = (self.clone(), step.to_owned());
        Arc::new(move |level, message| {
            logs.write(level, Some(&step), message);
            if level >= Level::Info && logs.files.iter().any(|log| log.echoes) {
                let _ = writeln!(std::io::stderr(), "{step}: {}", one_line(message));
            }
        })
    }
}

/// A value must not pass for a line of the log.
fn one_line(message: impl Display) -> String {
    secrets::masked(&message.to_string()).replace(char::is_control, " ")
}

impl RunLog {
    pub fn open(log: &Log, cx: &Context) -> Result<Self> {
        let path = cx.project.root.join(&log.folder).join(format!("{}-{}.log", cx.name(), cx.stamp()));
        Self::append(&path, log, cx.project.zone, false).map_err(|problems| problems.at("log/folder"))
    }

    pub fn append(path: &Path, log: &Log, zone: Tz, echoes: bool) -> Result<Self> {
        let file = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::options().create(true).append(true).open(path));
        let file = file.map_err(|cause| Problem::cannot_write(path, cause))?;
        Ok(Self { file, level: log.level, pattern: Pattern::new(&log.pattern)?, zone, echoes })
    }

    /// A log that cannot be written does not stop a load.
    fn write(&self, level: Level, document: &str, step: Option<&str>, message: impl Display) {
        if level < self.level {
            return;
        }
        let (now, mut line) = (Utc::now().with_timezone(&self.zone), String::new());
        for (piece, width) in &self.pattern.0 {
            let mut text = String::new();
            match piece {
                Piece::Text(fixed) => text.push_str(fixed),
                Piece::Time(mask) => mask.write(now.naive_local(), || now.offset().fix().local_minus_utc(), &mut text),
                Piece::Level => text = format!("{level:?}").to_uppercase(),
                Piece::Step => text.push_str(step.unwrap_or(document)),
                Piece::Pipeline => text.push_str(document),
                Piece::Message => text = one_line(&message),
            }
            let size = width.unsigned_abs();
            line += &if *width < 0 { format!("{text:<size$}") } else { format!("{text:>size$}") };
        }
        line.extend((!line.ends_with('\n')).then_some('\n'));
        (&self.file).write_all(line.as_bytes()).unwrap_or_else(|cause| tracing::warn!(%cause, "cannot write the log"));
    }
}
