//! The commands on past and scheduled runs.

use std::io::Write;

use chrono::{DateTime, NaiveDate, Utc};
use comfy_table::{Table, presets};
use samovar_model::document::Document;
use samovar_model::project::Project;
use samovar_model::report::Status;
use samovar_model::{Language, Problem, Result};
use samovar_workflow::history::{self, Folder, RunStatus};
use samovar_workflow::scheduler::Timer;
use samovar_workflow::{Launch, ledger};
use serde_json::json;

use crate::{exit_status, print, run, tell};

fn table<const N: usize>(heading: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Result<u8> {
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_header(heading)
        .add_rows(rows.map(|row| row.map(|cell| print::harmless(&cell).to_string())));
    print::text(&(table.trim_fmt() + "\n")).map(|()| 0)
}

fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

pub fn list(limit: usize, is_json: bool, project: &Project, language: Language) -> Result<u8> {
    let records = history::records(project).take(limit);
    if is_json {
        return print::text(&format!("{:#}\n", json!(records.collect::<Vec<_>>()))).map(|()| 0);
    }
    let rows = records.map(|run| {
        let shown = |time: DateTime<Utc>| time.with_timezone(&project.zone).format("%F %T").to_string();
        [
            run.id,
            run.document,
            word(run.status),
            shown(run.started),
            format!("{:.2} s", run.elapsed_ms as f64 / 1000.0),
            run.schedule.unwrap_or_default(),
            run.scheduled.map(shown).unwrap_or_default(),
        ]
    });
    table(
        language.pick(
            ["run", "document", "status", "started", "took", "schedule", "for"],
            ["运行", "文档", "状态", "开始时间", "用时", "调度", "调度时间"],
        ),
        rows,
    )
}

/// A workflow's ledger, or else the log.
pub fn show(id: &str, wants_log: bool, is_json: bool, project: &Project, language: Language) -> Result<u8> {
    let folder = Folder::of(id, project)?;
    let (record, entries) = (folder.record()?, ledger::latest(&folder.ledger_file())?);
    let entries = entries.into_values().map(|entry| ledger::Entry { handover: None, ..entry });
    if is_json {
        return print::text(&format!("{:#}\n", json!({ "run": record, "ledger": entries.collect::<Vec<_>>() })))
            .map(|()| 0);
    }
    // Times that were skipped, and a document that could not be read, have only their reasons.
    if !folder.log_file().exists() || (record.status == RunStatus::Invalid && !wants_log) {
        let reasons = record.problems.iter().filter_map(|problem| problem["message"].as_str());
        return print::text(&reasons.map(|reason| format!("{}\n", print::harmless(reason))).collect::<String>())
            .map(|()| 0);
    }
    if wants_log || !record.is_workflow {
        let log = std::fs::File::open(folder.log_file());
        let copied = log.and_then(|mut log| std::io::copy(&mut log, &mut std::io::stdout()));
        return copied.map(|_| 0).map_err(|cause| Problem::cannot_read(&folder.log_file(), cause).into());
    }
    let rows = entries.map(|entry| {
        let values: Vec<_> = entry.parameters.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let problem =
            entry.problems.first().and_then(|problem| problem["message"].as_str()).unwrap_or_default().to_owned();
        [entry.key, word(entry.state), entry.rows.to_string(), entry.elapsed_ms.to_string(), values.join(", "), problem]
    });
    table(
        language
            .pick(["key", "state", "rows", "ms", "values", "problem"], ["键", "状态", "行数", "毫秒", "取值", "问题"]),
        rows,
    )
}

pub fn schedules(project: &Project, language: Language) -> Result<u8> {
    let mut status = 0;
    let rows = project.schedules.iter().map(|(name, schedule)| {
        let times = Document::read(&project.root.join(&schedule.run))
            .and_then(|_| project.clone().within(schedule.environment.as_deref()))
            .and_then(|_| samovar_app::next_times(&schedule.cron, schedule.time_zone.as_deref(), project));
        let times = times.unwrap_or_else(|problems| {
            tell(&problems.map(|problem| problem.at(format!("schedules/{name}"))).problems, language);
            status = crate::INVALID;
            Vec::new()
        });
        let zone = schedule.time_zone.clone().unwrap_or_else(|| project.zone.to_string());
        let times = if schedule.enabled { times.join(", ") } else { language.pick("off", "已停用").to_owned() };
        [name.clone(), schedule.run.clone(), schedule.cron.clone(), zone, times]
    });
    table(
        language.pick(
            ["schedule", "runs", "cron", "time zone", "next times"],
            ["调度", "文档", "cron", "时区", "接下来的时间"],
        ),
        rows,
    )
    .map(|_| status)
}

pub fn backfill(
    name: &str,
    days: [NaiveDate; 2],
    is_dry: bool,
    launch: Launch,
    project: Project,
    environment: Option<&str>,
    language: Language,
) -> Result<u8> {
    let timer = Timer::new(name, samovar_app::context(project.clone(), Default::default()))?;
    // Whoever names a test environment must not load the schedule's own.
    let chosen = |environment| project.clone().within(environment).map(|project| project.environment);
    let own = project.schedules.get(&timer.name).and_then(|schedule| schedule.environment.as_deref());
    if environment.is_some() && chosen(environment)? != chosen(own)? {
        let cause = "a schedule runs in its own `environment`, and this is another";
        return Err(Problem::because(samovar_model::codes::BAD_SETTING, cause).at("--env").into());
    }
    let backlog = timer.backlog(days[0], days[1])?;
    if backlog.is_empty() {
        let _ = writeln!(
            std::io::stderr(),
            "{}",
            language.pick("These days have no time left to run.", "这些日期中没有需要补的触发时间。")
        );
    }
    for (time, unfinished) in backlog {
        if is_dry {
            print::text(&(timer.cron.shown(time) + "\n"))?;
            continue;
        }
        let _ = writeln!(std::io::stderr(), "{name} {}", timer.cron.shown(time));
        let Some(job) = timer.job(time, unfinished.as_deref(), launch.clone())? else { continue };
        let report = run::watch(&job, |problems| problems, language)?;
        if report.status != Status::Done {
            return Ok(exit_status(&report));
        }
    }
    Ok(0)
}
