//! The commands on past and scheduled runs.

use std::io::Write;

use chrono::NaiveDate;
use comfy_table::{Table, presets};
use samovar_model::project::Project;
use samovar_model::report::Status;
use samovar_model::{Language, Problem, Result};
use samovar_workflow::history::{self, Folder};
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
        let started = run.started.with_timezone(&project.zone).format("%F %T").to_string();
        [
            run.id,
            run.document,
            word(run.status),
            started,
            format!("{:.2} s", run.elapsed_ms as f64 / 1000.0),
            run.schedule.unwrap_or_default(),
        ]
    });
    table(
        language.pick(
            ["run", "document", "status", "started", "took", "schedule"],
            ["运行", "文档", "状态", "开始时间", "用时", "调度"],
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
        let times = samovar_app::next_times(&schedule.cron, schedule.time_zone.as_deref(), project).unwrap_or_else(
            |problems| {
                tell(&problems.map(|problem| problem.at(format!("schedules/{name}"))).problems, language);
                status = crate::INVALID;
                Vec::new()
            },
        );
        let times = if schedule.enabled { times.join(", ") } else { language.pick("off", "已停用").to_owned() };
        [name.clone(), schedule.run.clone(), schedule.cron.clone(), times]
    });
    table(language.pick(["schedule", "runs", "cron", "next times"], ["调度", "文档", "cron", "接下来的时间"]), rows)
        .map(|_| status)
}

pub fn backfill(
    name: &str,
    days: [NaiveDate; 2],
    is_dry: bool,
    launch: Launch,
    project: Project,
    language: Language,
) -> Result<u8> {
    let timer = Timer::new(name, samovar_app::context(project, Default::default()))?;
    for (time, unfinished) in timer.backlog(days[0], days[1])? {
        if is_dry {
            print::text(&(timer.cron.shown(time) + "\n"))?;
            continue;
        }
        let _ = writeln!(std::io::stderr(), "{name} {}", timer.cron.shown(time));
        let report =
            run::watch(&timer.job(time, unfinished.as_deref(), launch.clone())?, |problems| problems, language)?;
        if report.status != Status::Done {
            return Ok(exit_status(&report));
        }
    }
    Ok(0)
}
