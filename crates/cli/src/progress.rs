//! Watching a run from a terminal.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use samovar_model::report::{Location, Report, Status, StepState};
use samovar_model::{Language, Problem, Result};
use samovar_workflow::Job;

/// Resolves at Ctrl-C, or when the system asks the process to end.
pub async fn interrupted() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, Ok(()) = tokio::signal::ctrl_c() => {} };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}

/// Runs to the end, with a live table where standard error is a terminal, and prints the last one anywhere.
pub fn watch(run: &Arc<Job>, language: Language) -> Result<Report> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Problem::internal)?;
    let live = ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{msg}").map_err(Problem::internal)?);
    let report = runtime.block_on(async {
        let started = run.clone();
        let mut ended = tokio::task::spawn_blocking(move || started.execute());
        let mut signal = Box::pin(interrupted());
        loop {
            tokio::select! {
                report = &mut ended => break report,
                () = &mut signal => {
                    run.stop();
                    signal = Box::pin(interrupted());
                }
                () = tokio::time::sleep(Duration::from_millis(200)), if !live.is_hidden() => live.set_message(table(&run.report(), language)),
            }
        }
    });
    live.finish_and_clear();
    let report = report.map_err(Problem::internal)?;
    if !report.steps.is_empty() {
        let _ = writeln!(std::io::stderr(), "{}", table(&report, language));
    }
    Ok(report)
}

fn table(report: &Report, language: Language) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(language.pick(
        ["step", "state", "in", "out", "filtered", "bad", "rows/s", "busy", "spilled"],
        ["步骤", "状态", "输入", "输出", "过滤", "错误行", "行/秒", "耗时", "溢写"],
    ));
    table.column_iter_mut().skip(2).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    for step in &report.steps {
        let state = match step.state {
            StepState::Running => language.pick("running", "运行中"),
            StepState::Done => language.pick("done", "完成"),
            StepState::Failed => language.pick("failed", "失败"),
            StepState::Stopped => language.pick("stopped", "已停止"),
        };
        let counts = [step.rows_in, step.rows_out, step.rows_filtered, step.rows_bad, step.rows_per_second]
            .map(|count| if step.is_uncounted { "-".to_owned() } else { HumanCount(count).to_string() });
        let spilled = if step.spilled_bytes > 0 { HumanBytes(step.spilled_bytes).to_string() } else { "-".to_owned() };
        table.add_row(
            [step.name.clone(), state.to_owned()].into_iter().chain(counts).chain([seconds(step.busy_ms), spilled]),
        );
    }
    let shown = |value: &Option<String>| crate::print::harmless(value.as_deref().unwrap_or("-")).to_string();
    let locations = report.locations.iter().map(|Location { step, start, end }| {
        let (start, end) = (shown(start), shown(end));
        let lag = report.steps.iter().find(|own| own.name == *step).and_then(|own| own.lag);
        let lag = lag
            .map(|lag| language.pick(format!(", lag {}", HumanCount(lag)), format!("，积压 {}", HumanCount(lag))))
            .unwrap_or_default();
        language.pick(
            format!("\n{step}: from {start}, committed up to {end}{lag}"),
            format!("\n{step}：起始位置 {start}，已提交至 {end}{lag}"),
        )
    });
    let files = report.bad_row_files.iter().map(|file| format!("\n{}{file}", language.pick("Bad rows: ", "错误行：")));
    table.trim_fmt() + &locations.chain(files).collect::<String>()
}

fn seconds(milliseconds: u64) -> String {
    format!("{:.2} s", milliseconds as f64 / 1000.0)
}

/// `workflow` is the id of a workflow's run.
pub fn verdict(report: &Report, workflow: Option<&str>, language: Language) -> String {
    let took = seconds(report.elapsed_ms);
    let commits = report.commits;
    match report.status {
        Status::Done | Status::Running => language.pick(format!("Done in {took}."), format!("完成，用时 {took}。")),
        Status::Failed | Status::Cancelled if let Some(id) = workflow => language.pick(
            format!("Not finished. `samovar history {id}` shows what is done, and --resume goes on from there."),
            format!("未完成。`samovar history {id}` 可查看已完成的部分，--resume 可从中断处继续。"),
        ),
        Status::Failed if commits > 0 => language.pick(
            format!("Failed, with {commits} commit(s) begun or made."),
            format!("运行失败，此前已发起 {commits} 次提交。"),
        ),
        Status::Cancelled if commits > 0 => {
            language.pick(format!("Stopped after {commits} commit(s)."), format!("已停止，此前已提交 {commits} 次。"))
        }
        Status::Failed => {
            language.pick("Failed. The targets are as they were.", "运行失败，目标数据未被改动。").to_owned()
        }
        Status::Cancelled => {
            language.pick("Stopped. The targets are as they were.", "已停止，目标数据未被改动。").to_owned()
        }
        Status::Invalid => language.pick("Not run.", "未运行。").to_owned(),
    }
}
