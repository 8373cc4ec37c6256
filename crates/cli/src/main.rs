//! The `samovar` command. Rows go to standard output; progress and problems to standard error.

mod arguments;
mod print;
mod progress;
mod serve;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use clap::Parser;
use samovar_app::views::Outline;
use samovar_engine::{Context, Options, Run};
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::report::{Report, Status};
use samovar_model::yaml::Places;
use samovar_model::{Language, Problem, Problems, Result};

use self::arguments::{Arguments, Command, Format, Given, Memory};

const FAILED: u8 = 1;
const INVALID: u8 = 2;

fn main() {
    let Arguments { command, language, verbose } = Arguments::parse();
    samovar_app::set_up_process(verbose);
    let language = language.into();
    let ended = match command {
        Command::Run { file, given, memory, report } => run(&file, given, memory, report.as_deref(), language),
        Command::Check { file, given, json } => check(&file, given, json, language),
        Command::Preview { file, step, rows, format, given, memory } => {
            Document::read(&file, given).and_then(|document| document.print(&step, rows.0, format, memory, language))
        }
        Command::Sql { query, connection, rows, format, project, memory } => {
            Document::query(&query, connection.as_deref(), &project)
                .and_then(|document| document.print(samovar_app::QUERY_STEP, rows.0, format, memory, language))
        }
        Command::Serve { project, port } => serve::serve(&project, port).map(|()| 0),
        Command::Reference => {
            samovar_app::reference().and_then(|reference| print::text(&format!("{reference}\n"))).map(|()| 0)
        }
    };
    // Without waiting for threads that a stopped run has left in a library call.
    std::process::exit(
        ended
            .unwrap_or_else(|problems| {
                tell(&problems.problems, language);
                INVALID
            })
            .into(),
    )
}

fn tell(problems: &[Problem], language: Language) {
    for problem in problems {
        let label = if problem.is_error() {
            language.pick("error: ", "错误：")
        } else {
            language.pick("warning: ", "警告：")
        };
        let _ = writeln!(std::io::stderr(), "{label}{}", print::harmless(&problem.text(language)));
    }
}

fn exit_status(report: &Report) -> u8 {
    match report.status {
        Status::Done => 0,
        Status::Invalid => INVALID,
        _ => FAILED,
    }
}

struct Document {
    pipeline: Pipeline,
    /// `None` for a query, which is in no file.
    places: Option<Places>,
    cx: Context,
}

impl Document {
    fn read(file: &Path, given: Given) -> Result<Self> {
        let (pipeline, places) = Pipeline::read(file)?;
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self { pipeline, places: Some(places), cx: samovar_app::context(Project::around(folder)?, given.into()) })
    }

    fn query(sql: &str, connection: Option<&str>, folder: &Path) -> Result<Self> {
        let project = Project::around(folder)?;
        let pipeline = match connection {
            Some(connection) => samovar_app::database_query_pipeline(sql, connection)?,
            None => samovar_engine::recover(&project).and_then(|()| samovar_app::query_pipeline(sql))?,
        };
        Ok(Self { pipeline, places: None, cx: samovar_app::context(project, Default::default()) })
    }

    fn locate(&self, problems: Vec<Problem>) -> Vec<Problem> {
        let locate = |problem| match &self.places {
            Some(places) => self.pipeline.locate(problem, places),
            None => Problem { step: None, at: None, ..problem },
        };
        problems.into_iter().map(locate).collect()
    }

    fn new_run(&self, memory: Memory) -> Arc<Run> {
        Arc::new(Run::new(
            self.pipeline.clone(),
            self.cx.clone(),
            Options { memory: memory.memory, ..Options::default() },
        ))
    }

    fn print(&self, step: &str, rows: usize, format: Format, memory: Memory, language: Language) -> Result<u8> {
        let mut previewed = self.new_run(memory).preview(step, rows);
        let has_rows = previewed.report.status == Status::Done || matches!(format, Format::Table);
        // A program that reads our output gets all the rows or none.
        if let Some(schema) = previewed.schema.clone().filter(|_| has_rows)
            && let Err(problems) = print::rows(&schema, previewed.take_batches(), format, self.cx.project.zone)
        {
            tell(&problems.problems, language);
            return Ok(FAILED);
        }
        let status = exit_status(&previewed.report);
        tell(&self.locate(previewed.report.problems), language);
        Ok(status)
    }
}

fn run(file: &Path, given: Given, memory: Memory, report_file: Option<&Path>, language: Language) -> Result<u8> {
    // Opened first, so that a wrong path is found before the run commits.
    let opened = report_file
        .map(|path| create(path).map(|file| (path, file)).map_err(|cause| Problem::cannot_write(path, cause)))
        .transpose()?;
    let report = match Document::read(file, given) {
        Ok(document) => {
            let report = progress::watch(&document.new_run(memory), language)?;
            Report { problems: document.locate(report.problems), ..report }
        }
        Err(Problems { problems }) => {
            Report { status: Status::Invalid, elapsed_ms: 0, steps: Vec::new(), hops: Vec::new(), problems }
        }
    };
    tell(&report.problems, language);
    let _ = writeln!(std::io::stderr(), "{}", progress::verdict(&report, language));
    if let Some((path, mut file)) = opened
        && let Err(cause) = writeln!(file, "{:#}", serde_json::json!(report))
    {
        tell(&[Problem::cannot_write(path, cause).warning()], language);
    }
    Ok(exit_status(&report))
}

fn create(path: &Path) -> std::io::Result<std::fs::File> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::File::create(path)
}

fn check(file: &Path, given: Given, json: bool, language: Language) -> Result<u8> {
    let outline = Document::read(file, given).and_then(|document| {
        let outline = Outline::from(samovar_engine::outline(&document.pipeline, &document.cx)?);
        Ok(Outline { problems: document.locate(outline.problems), ..outline })
    });
    let outline = outline.unwrap_or_else(|Problems { problems }| Outline { problems, steps: Default::default() });
    if json {
        print::text(&format!("{:#}\n", serde_json::json!(outline)))?;
    } else if outline.problems.is_empty() {
        let _ = writeln!(std::io::stderr(), "{}", language.pick("No problems.", "没有发现问题。"));
    } else {
        tell(&outline.problems, language);
    }
    Ok(if outline.problems.iter().any(Problem::is_error) { INVALID } else { 0 })
}
