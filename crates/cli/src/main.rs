//! The `samovar` command. Rows go to standard output; progress and problems to standard error.

mod arguments;
mod document;
mod history;
mod hive;
mod import;
mod print;
mod progress;
mod run;
mod serve;

use std::io::{IsTerminal, Write};
use std::path::Path;

use clap::{CommandFactory, Parser};
use samovar_app::views::Outline;
use samovar_app::{QUERY_STEP, editor_schema, new_project};
use samovar_model::document::Document as Content;
use samovar_model::project::Project;
use samovar_model::report::{Report, Status};
use samovar_model::{Language, Problem, Problems, Result};
use samovar_workflow::Rerun;

use self::arguments::{Arguments, Command, FileKind, Memory, Surroundings};
use self::document::Document;

const FAILED: u8 = 1;
const INVALID: u8 = 2;

fn main() {
    let Arguments { command, language, verbose, env, engine } = Arguments::parse();
    samovar_app::set_up_process(verbose);
    let status = perform(command, Surroundings { environment: env.as_deref(), engine: engine.into() }, language.into())
        .unwrap_or_else(|problems| {
            tell(&problems.problems, language.into());
            INVALID
        });
    // Without waiting for threads that a stopped run has left in a library call.
    std::process::exit(status.into())
}

fn perform(command: Command, within: Surroundings, language: Language) -> Result<u8> {
    let environment = within.environment;
    let project = |folder: &Path| Project::around(folder)?.within(environment);
    match command {
        Command::New { folder, empty } => new(&folder, empty, language),
        Command::Run(arguments) => run::run(arguments, within, language),
        Command::Import(arguments) => import::import(arguments, language),
        Command::Check { file, given, json } => check(Document::read(&file, given.into(), within), json, language),
        Command::Preview { file, step, rows, format, given, memory } => {
            Document::read(&file, given.into(), within)?.print(&step, rows.0, format, memory, language)
        }
        Command::Sql { query, file, connection, rows, format, project: folder, memory } => {
            let read = |file: std::path::PathBuf| {
                std::fs::read_to_string(&file).map_err(|cause| Problem::cannot_read(&file, cause))
            };
            let (sql, project) = (query.or(file.map(read).transpose()?).unwrap_or_default(), project(&folder)?);
            match hive::cluster(connection.as_deref(), &project)? {
                Some(cluster) => Ok(hive::script(&cluster, &sql, rows.0, format, language)),
                None => Document::query(&sql, connection.as_deref(), project, language)?
                    .print(QUERY_STEP, rows.0, format, memory, language),
            }
        }
        Command::BadRows { file, rows, format } => {
            let project = project(Path::new("."))?;
            let viewer =
                Document::made(samovar_app::replay::viewer(&run::named_file(&file, &project)?, language)?, project);
            viewer.print(QUERY_STEP, rows.0, format, Memory { memory: None }, language)
        }
        Command::Watermark { file, given, step, set, reset } => {
            let document = Document::read(&file, given.into(), within)?;
            let (pipeline, cx) = (document.pipeline()?, &document.cx);
            if reset || set.is_some() {
                samovar_engine::set_watermark(pipeline, cx, step.as_deref(), set.as_deref())?;
            }
            print::text(&format!("{:#}\n", serde_json::json!(samovar_engine::progress(pipeline, cx)?))).map(|()| 0)
        }
        Command::Password { connection, project: folder } => {
            let project = project(&folder)?;
            samovar_app::store_password(&connection, &password(language)?, &project).map(|()| 0)
        }
        Command::History { run: None, rows, json, project, .. } => {
            history::list(rows.0, json, &Project::around(&project)?, language)
        }
        Command::History { run: Some(id), log, json, project, .. } => {
            history::show(&id, log, json, &Project::around(&project)?, language)
        }
        Command::Resume { run: id, failed, only, given, memory, project } => {
            let rerun = only.map_or(if failed { Rerun::Failed } else { Rerun::Rest }, Rerun::One);
            let job =
                samovar_app::resume(&id, None, rerun, given.into(), Project::around(&project)?, run::launch(memory))?;
            run::watch(&job, |problems| problems, language).map(|report| exit_status(&report))
        }
        Command::Schedules { project } => history::schedules(&Project::around(&project)?, language),
        Command::Backfill { schedule, from, to, dry, memory, project } => history::backfill(
            &schedule,
            [from, to],
            dry,
            run::launch(memory),
            Project::around(&project)?,
            environment,
            language,
        ),
        Command::Serve { project, port } => serve::serve(&project, port).map(|()| 0),
        Command::Schema { kind } => {
            let schema = match kind {
                FileKind::Pipeline => editor_schema::pipeline(language)?,
                FileKind::Workflow => editor_schema::workflow(language)?,
                FileKind::Project => editor_schema::project(),
            };
            print::text(&format!("{schema:#}\n")).map(|()| 0)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "samovar", &mut script);
            print::text(&String::from_utf8_lossy(&script)).map(|()| 0)
        }
        Command::Reference => print::text(&format!("{}\n", samovar_app::reference()?)).map(|()| 0),
    }
}

fn new(folder: &Path, is_empty: bool, language: Language) -> Result<u8> {
    if is_empty {
        return new_project::empty(folder).map(|()| 0);
    }
    new_project::with_samples(folder)?;
    let first = folder.join("1-orders-to-hive.pipeline.yaml");
    let _ = writeln!(std::io::stderr(), "{}samovar run \"{}\"", language.pick("Try: ", "试一试："), first.display());
    Ok(0)
}

/// From the terminal without an echo, or else the first line of standard input.
fn password(language: Language) -> Result<String> {
    let typed = if std::io::stdin().is_terminal() {
        let terminal = console::Term::stderr();
        terminal.write_str(language.pick("Password: ", "密码：")).and_then(|()| terminal.read_secure_line())
    } else {
        std::io::stdin().lines().next().unwrap_or(Ok(String::new()))
    };
    typed.map_err(|cause| Problem::cannot_read(Path::new("standard input"), cause).into())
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

fn check(document: Result<Document>, json: bool, language: Language) -> Result<u8> {
    let outline = document.and_then(|document| {
        let outline = match &document.content {
            Content::Pipeline(pipeline) => Outline::of(pipeline, &document.cx)?,
            Content::Workflow(workflow) => {
                Outline { problems: samovar_workflow::check(workflow, &document.cx)?.problems, ..Outline::default() }
            }
        };
        Ok(Outline { problems: document.locate(outline.problems), ..outline })
    });
    let outline = outline.unwrap_or_else(|Problems { problems }| Outline { problems, ..Outline::default() });
    if json {
        print::text(&format!("{:#}\n", outline.spelled_out()))?;
        return Ok(if outline.problems.iter().any(Problem::is_error) { INVALID } else { 0 });
    }
    for (step, placement) in &outline.placements {
        let place = match &placement.reason {
            Some(reason) => {
                format!("{}{}", language.pick("on this machine. ", "在本机运行。"), reason.reason(language))
            }
            None => format!(
                "{}\n{};",
                language.pick("on the cluster", "在集群上运行"),
                placement.sql.as_deref().unwrap_or_default()
            ),
        };
        print::text(&String::from_iter(
            format!("-- {step}: {place}\n\n").lines().map(|line| print::harmless(line) + "\n"),
        ))?;
    }
    if outline.problems.is_empty() {
        let _ = writeln!(std::io::stderr(), "{}", language.pick("No problems.", "没有发现问题。"));
    } else {
        tell(&outline.problems, language);
    }
    Ok(if outline.problems.iter().any(Problem::is_error) { INVALID } else { 0 })
}
