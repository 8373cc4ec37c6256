//! `samovar run`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use samovar_app::replay;
use samovar_engine::{Context, Mode};
use samovar_model::dirty::State;
use samovar_model::report::{Report, Status};
use samovar_model::{Language, Problem, Result};
use samovar_workflow::{Job, Launch};

use crate::arguments::{Memory, RunArguments};
use crate::document::Document;
use crate::{exit_status, progress, tell};

pub fn launch(memory: Memory) -> Launch {
    Launch { options: memory.into(), echoes: true, schedule: None }
}

/// Runs a job to its end, and says how it went. `locate` points its problems at their document.
pub fn watch(job: &Arc<Job>, locate: impl FnOnce(Vec<Problem>) -> Vec<Problem>, language: Language) -> Result<Report> {
    let report = progress::watch(job, language)?;
    let report = Report { problems: locate(report.problems), ..report };
    conclude(&report, job.is_workflow().then_some(&job.id), language);
    Ok(report)
}

fn conclude(report: &Report, workflow: Option<&str>, language: Language) {
    tell(&report.problems, language);
    let _ = writeln!(std::io::stderr(), "{}", progress::verdict(report, workflow, language));
}

pub fn run(arguments: RunArguments, environment: Option<&str>, language: Language) -> Result<u8> {
    // Opened first, so that a wrong path is found before the run commits.
    let opened = arguments.report.clone().map(|path| create(&path).map(|file| (path, file))).transpose()?;
    let report = runs(arguments, environment, language).unwrap_or_else(|problems| {
        let report = Report::empty(Status::Invalid, problems.problems);
        conclude(&report, None, language);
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
fn runs(arguments: RunArguments, environment: Option<&str>, language: Language) -> Result<Report> {
    let document = Document::read(&arguments.file, arguments.given.into(), environment)?;
    let run = |content, cx| {
        watch(&Job::new(content, cx, launch(arguments.memory))?, |problems| document.locate(problems), language)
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
            return run(document.content.clone(), Context { mode, ..document.cx.clone() });
        }
        Some(Some(file)) => vec![file],
        Some(None) => {
            let all = replay::files(document.pipeline()?, &document.cx)?;
            all.into_iter().filter(|file| State::of(file) == Some(State::Pending)).collect()
        }
    };
    let mut last = Report::empty(Status::Done, vec![Problem::new(samovar_app::codes::NOTHING_TO_REPLAY).warning()]);
    if files.is_empty() {
        conclude(&last, None, language);
    }
    for file in files {
        let (pipeline, cx) = replay::replay(document.pipeline()?, &document.cx, &file)?;
        last = run(samovar_workflow::Document::Pipeline(pipeline), cx)?;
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
