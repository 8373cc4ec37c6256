//! A run's figures, sent to a Prometheus Pushgateway and to a table.

use std::fmt::Write;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use samovar_documents::web::{self, Client, Request};
use samovar_engine::{Context, Options, Run};
use samovar_model::controls::Metrics;
use samovar_model::pipeline::Pipeline;
use samovar_model::report::{Report, Status};
use samovar_model::template::escaped;
use samovar_model::{Problem, Problems, Result, secrets};
use serde_json::json;

use crate::codes;

const PATIENCE: Duration = Duration::from_secs(10);

struct Metric<'a> {
    name: &'static str,
    /// What ChunJun calls it, which is its name in a table.
    alias: &'static str,
    step: Option<&'a str>,
    value: String,
}

fn metrics(report: &Report) -> Vec<Metric<'_>> {
    let whole = [
        ("succeeded", "succeeded", u8::from(matches!(report.status, Status::Done | Status::Running)).to_string()),
        ("duration_seconds", "durationSeconds", (report.elapsed_ms as f64 / 1000.0).to_string()),
        ("commits", "commits", report.commits.to_string()),
    ];
    let mut all = Vec::from(whole.map(|(name, alias, value)| Metric { name, alias, step: None, value }));
    for step in &report.steps {
        let counts = [
            ("rows_in", "numRead", step.rows_in),
            ("rows_out", "numWrite", step.rows_out),
            ("rows_filtered", "numFiltered", step.rows_filtered),
            ("rows_bad", "nErrors", step.rows_bad),
            ("bytes", "bytes", step.bytes),
        ];
        all.extend(
            counts.into_iter().chain(step.lag.map(|lag| ("lag", "lag", lag))).map(|(name, alias, count)| Metric {
                name,
                alias,
                step: Some(&step.name),
                value: count.to_string(),
            }),
        );
    }
    for location in &report.locations {
        let ends =
            [("start_location", "startLocation", &location.start), ("end_location", "endLocation", &location.end)];
        all.extend(ends.into_iter().filter_map(|(name, alias, value)| {
            Some(Metric { name, alias, step: Some(&location.step), value: value.clone()? })
        }));
    }
    all
}

pub fn send(to: &Metrics, report: &Report, cx: &Context) -> Result<()> {
    let (all, job) = (metrics(report), to.job.as_deref().unwrap_or(cx.name()));
    let pushed = to.pushgateway.iter().map(|url| push(url, job, &all, cx));
    let stored = to.connection.iter().map(|connection| store(connection, &to.table, job, &all, cx));
    Problems::gather(pushed.chain(stored)).map(drop)
}

/// A sample must be a number, so a time is its milliseconds since 1970, as in ChunJun.
fn number(value: &str, cx: &Context) -> f64 {
    let local = NaiveDateTime::parse_from_str(&value.replace('T', " "), "%F %T%.f")
        .or_else(|_| value.parse::<NaiveDate>().map(Into::into));
    let local =
        local.ok().and_then(|time| time.and_local_timezone(cx.project.zone).earliest()).map(|time| time.fixed_offset());
    let time = local.or_else(|| DateTime::parse_from_str(value, "%F %T%.f%#z").ok());
    time.map(|time| time.timestamp_millis() as f64).or_else(|| value.parse().ok()).unwrap_or(f64::NAN)
}

fn push(url: &str, job: &str, all: &[Metric], cx: &Context) -> Result<()> {
    let label = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    let mut sorted: Vec<_> = all.iter().collect();
    sorted.sort_by_key(|metric| metric.name);
    let mut body = String::new();
    for family in sorted.chunk_by(|one, other| one.name == other.name) {
        let _ = writeln!(body, "# TYPE samovar_{} gauge", family[0].name);
        for Metric { name, step, value, .. } in family {
            // A location also as it is, since a double does not hold every id.
            let labels = step
                .map(|step| ("step", step))
                .into_iter()
                .chain(name.ends_with("location").then_some(("location", &**value)));
            let labels: Vec<_> = labels.map(|(key, text)| format!("{key}=\"{}\"", label(text))).collect();
            let _ = writeln!(body, "samovar_{name}{{{}}} {}", labels.join(","), number(value, cx));
        }
    }
    let failed =
        |cause: &dyn std::fmt::Display| Problem::because(codes::PUSH_FAILED, cause).arg("url", secrets::masked(url));
    let mut address = url::Url::parse(url).map_err(|cause| failed(&cause))?;
    let login = address.password().map(|password| format!("{}:{password}", address.username()));
    let _ = (address.set_username(""), address.set_password(None));
    let address = format!("{}/metrics/job@base64/{}", address.as_str().trim_end_matches('/'), URL_SAFE.encode(job));
    let login = login.map(|login| STANDARD.encode(Vec::from_iter(percent_encoding::percent_decode_str(&login))));
    let request = Request {
        method: Some("PUT".to_owned()),
        address: web::address(&address)?,
        headers: Vec::from_iter(login.map(|login| ("Authorization".to_owned(), format!("Basic {login}")))),
        body: Some((body, "text/plain; version=0.0.4")),
    };
    let answer = Client::new(PATIENCE, None).send(request).map_err(|cause| failed(&cause))?;
    if answer.status().is_success() { Ok(()) } else { Err(failed(&web::refusal(answer)).into()) }
}

/// As a pipeline, so that it works on every database, and on a table that has only some of these columns.
fn store(connection: &str, table: &str, job: &str, all: &[Metric], cx: &Context) -> Result<()> {
    let (run, now) = (
        cx.now.format("%Y%m%d%H%M%S%3f").to_string(),
        Utc::now().with_timezone(&cx.project.zone).format("%F %T").to_string(),
    );
    let rows: Vec<_> = all
        .iter()
        .map(|metric| json!([run, escaped(job), metric.step, metric.alias, escaped(&metric.value), now]))
        .collect();
    let fields = json!({
        "job_id": "string", "job_name": "string", "task_name": "string",
        "metric_name": "string", "metric_value": "string", "gmt_create": "timestamp",
    });
    let steps = json!([
        { "name": "metrics", "type": "rows", "fields": fields, "rows": rows },
        { "name": "table", "type": "table-output", "from": "metrics", "connection": escaped(connection), "table": escaped(table), "create": {} },
    ]);
    let pipeline = Pipeline::from_value(json!({ "version": 1, "steps": steps }))?.declaring(cx.given.keys());
    let report = Run::new(pipeline, crate::context(cx.project.clone(), cx.given.clone()), Options::default()).execute();
    Problems::from(report.problems.into_iter().filter(Problem::is_error).collect::<Vec<_>>()).or(())
}
