//! `samovar run`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use samovar_app::replay;
use samovar_engine::{Context, Mode};
use samovar_model::dirty::State;
use samovar_model::report::{Report, Status};
use samovar_model::{Language, Problem, Result};

use crate::arguments::RunArguments;
use crate::document::{Document, new_run};
use crate::{exit_status, progress, tell};

pub fn run(arguments: RunArguments, environment: Option<&str>, language: Language) -> Result<u8> {
    // Opened first, so that a wrong path is found before the run commits.
    let opened = arguments.report.clone().map(|path| create(&path).map(|file| (path, file))).transpose()?;
    let conclude = |report: &Report| {
        tell(&report.problems, language);
        let _ = writeln!(std::io::stderr(), "{}", progress::verdict(report, language));
    };
    let report = runs(arguments, environment, language, &conclude).unwrap_or_else(|problems| {
        let report = Report::empty(Status::Invalid, problems.problems);
        conclude(&report);
        report
    });
    if let Some((path, mut file)) = opened
        && let Err(cause) = writeln!(file, "{:#}", serde_json::json!(report))
    {
        tell(&[Problem::cannot_write(&path, cause).warning()], language);
    }
    Ok(exit_status(&report))
}

/// One run, or one for each file to replay until one fails. Gives the last report.
fn runs(
    arguments: RunArguments,
    environment: Option<&str>,
    language: Language,
    conclude: &dyn Fn(&Report),
) -> Result<Report> {
    let document = Document::read(&arguments.file, arguments.given.into(), environment)?;
    let watch = |(pipeline, cx)| -> Result<Report> {
        let report = progress::watch(&new_run(pipeline, cx, arguments.memory), language)?;
        let report = Report { problems: document.locate(report.problems), ..report };
        conclude(&report);
        Ok(report)
    };
    let files: Vec<PathBuf> = match arguments.replay {
        None => {
            let mode = if arguments.resume {
                Mode::Resume
            } else if arguments.restart {
                Mode::Restart
            } else {
                Mode::Plain
            };
            return watch((document.pipeline.clone(), Context { mode, ..document.cx.clone() }));
        }
        Some(Some(file)) => vec![file],
        Some(None) => {
            let all = replay::files(&document.pipeline, &document.cx)?;
            all.into_iter().filter(|file| State::of(file) == Some(State::Pending)).collect()
        }
    };
    let mut last = Report::empty(Status::Done, vec![Problem::new(samovar_app::codes::NOTHING_TO_REPLAY).warning()]);
    if files.is_empty() {
        conclude(&last);
    }
    for file in files {
        last = watch(replay::replay(&document.pipeline, &document.cx, &file)?)?;
        if last.status != Status::Done {
            break;
        }
    }
    Ok(last)
}

fn create(path: &Path) -> Result<File> {
    let created = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| File::create(path));
    created.map_err(|cause| Problem::cannot_write(path, cause).into())
}
