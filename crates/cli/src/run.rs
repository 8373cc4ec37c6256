//! `samovar run`.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use samovar_app::replay;
use samovar_engine::{Context, Mode, Run};
use samovar_model::dirty::State;
use samovar_model::project::Project;
use samovar_model::report::{Act, Intent, Report, Status};
use samovar_model::{Language, Problem, Result};
use samovar_storage::Place;
use samovar_workflow::{Job, Launch};

use crate::arguments::{Memory, RunArguments, Surroundings};
use crate::document::Document;
use crate::{exit_status, print, progress, tell};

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

pub fn run(arguments: RunArguments, within: Surroundings, language: Language) -> Result<u8> {
    // Opened first, so that a wrong path is found before the run commits.
    let opened = arguments.report.clone().map(|path| create(&path).map(|file| (path, file))).transpose()?;
    let report = runs(arguments, within, language).unwrap_or_else(|problems| {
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
fn runs(arguments: RunArguments, within: Surroundings, language: Language) -> Result<Report> {
    let document = Document::read(&arguments.file, arguments.given.into(), within)?;
    if arguments.dry_run {
        return rehearse(&document, arguments.memory, language);
    }
    let run = |content, cx| {
        watch(&Job::new(content, cx, launch(arguments.memory))?, |problems| document.locate(problems), language)
    };
    let files: Vec<Place> = match arguments.replay {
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
        Some(Some(file)) => {
            let saved = replay::remote_file(&file, document.pipeline()?, &document.cx)?;
            vec![saved.map_or_else(|| named_file(&file, &document.cx.project), Ok)?]
        }
        Some(None) => {
            let all = replay::files(document.pipeline()?, &document.cx)?;
            all.into_iter().filter(|file| State::of(&file.name()) == Some(State::Pending)).collect()
        }
    };
    let mut last = Report::empty(Status::Done, vec![Problem::new(samovar_app::codes::NOTHING_TO_REPLAY).warning()]);
    if files.is_empty() {
        conclude(&last, None, language);
    }
    for file in files {
        let (pipeline, cx) = replay::replay(document.pipeline()?, &document.cx, &file)?;
        last = run(samovar_model::document::Document::Pipeline(pipeline), cx)?;
        if last.status != Status::Done {
            break;
        }
    }
    Ok(last)
}

/// A URL, or a path from the current folder.
pub fn named_file(file: &str, project: &Project) -> Result<Place> {
    match samovar_storage::is_storage_url(file) {
        true => Place::of(file, project),
        false => Ok(std::path::absolute(file).map_err(|cause| Problem::cannot_read(Path::new(file), cause))?.into()),
    }
}

fn rehearse(document: &Document, memory: Memory, language: Language) -> Result<Report> {
    let cx = Context { mode: Mode::Rehearsal, ..document.cx.clone() };
    let report = Run::new(document.pipeline()?.clone(), cx, memory.into()).execute();
    for Intent { step, act, text, files } in report.rehearsal.iter().flatten() {
        let act = match act {
            Act::Create => language.pick("would create:\n", "将建表：\n"),
            Act::Sql => language.pick("would run:\n", "将执行：\n"),
            Act::Add => language.pick("would write to ", "将写入 "),
            Act::Replace => language.pick("would replace ", "将覆盖 "),
        };
        let lines = text.lines().map(str::to_owned).chain(files.iter().map(|file| format!("  - {file}")));
        print::text(&format!("{step}: {act}{}", lines.map(|line| print::harmless(&line) + "\n").collect::<String>()))?;
    }
    let report = Report { problems: document.locate(report.problems), ..report };
    tell(&report.problems, language);
    let _ = writeln!(
        std::io::stderr(),
        "{}",
        language.pick("This was a rehearsal. Nothing was written.", "以上为演练结果，未写入任何数据。")
    );
    Ok(report)
}

fn create(path: &Path) -> Result<File> {
    let created = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| File::create(path));
    created.map_err(|cause| Problem::cannot_write(path, cause).into())
}
