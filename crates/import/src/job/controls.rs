//! The `setting` block, as run controls. ChunJun's later releases ignore some of it, which is heeded all the same.

use samovar_model::Problem;
use serde_json::{Value, json};

use super::Dialect;
use super::columns::Column;
use crate::codes;
use crate::connections::{Connections, escaped};
use crate::draft::Draft;
use crate::options::{self, Converted, Options};

pub fn channels(setting: &Value) -> u64 {
    let speed = Options::of(&setting["speed"]);
    ["readerChannel", "channel"]
        .iter()
        .find_map(|key| speed.number(key).ok()?.filter(|count| *count >= 1.0))
        .map_or(1, |count| count as u64)
}

fn set(name: &str, mut control: Value, draft: &mut Draft) {
    control.as_object_mut().into_iter().for_each(|settings| settings.retain(|_, value| !value.is_null()));
    draft.controls.insert(name.to_owned(), control);
}

/// A channel is not a writer here: several writers would each commit by themselves.
fn speed(speed: &Options, draft: &mut Draft) -> Converted<()> {
    let positive = |key| Converted::Ok(speed.number(key)?.filter(|count| *count >= 1.0).map(|count| count as u64));
    speed.ignore("writerChannel|rebalance|batchSize|concurrent|throttle");
    let readers = positive("readerChannel")?.or(positive("channel")?);
    let (bytes, rows) = (positive("bytes|byte")?, positive("record")?);
    if readers.or(bytes).or(rows).is_some() {
        let rows = rows.or(draft.controls.get("speed").and_then(|own| own["rows-per-second"].as_u64()));
        set("speed", json!({ "readers": readers, "rows-per-second": rows, "bytes-per-second": bytes }), draft);
    }
    speed.finish()
}

fn error_limit(limit: &Value, dialect: Dialect, draft: &mut Draft) -> Converted<()> {
    let options = Options::of(limit);
    let (rows, share) = (options.number("record")?, options.number("percentage")?);
    let percent = share.map(|share| if dialect == Dialect::DataX { (share * 1e8).round() / 1e6 } else { share });
    if percent.is_some_and(|percent| !(0.0..=100.0).contains(&percent)) {
        return Err(options.lacking("percentage"));
    }
    let rows = rows.filter(|rows| *rows >= 0.0).map(|rows| rows as u64);
    let control = match (dialect, rows, percent) {
        (Dialect::DataX, Some(rows), _) => json!({ "rows": rows }),
        (Dialect::ChunJun, ..) if limit.is_null() => return Ok(()),
        (_, None, None) => {
            draft.note(Problem::new(codes::NO_ERROR_LIMIT).arg("name", format!("{dialect:?}")));
            json!({ "percent": 100 })
        }
        _ => json!({ "rows": rows, "percent": percent }),
    };
    // What is left out is kept.
    if control["rows"] != 0 {
        set("error-limit", control, draft);
        set("dirty", json!({}), draft);
    }
    options.finish()
}

fn restore(restore: &Options, content: &Value, draft: &mut Draft) -> Converted<()> {
    restore.ignore("restoreColumnType");
    let (name, index, rows) = (
        restore.text("restoreColumnName"),
        restore.number("restoreColumnIndex")?,
        restore.number("maxRowNumForCheckpoint")?,
    );
    let (is_on, reader) = (restore.flag("isRestore") | restore.flag("isStream"), &content["reader"]["parameter"]);
    // Other readers have no place to keep, or keep theirs anyway.
    if is_on && !reader["connection"].is_null() {
        let columns = Column::all(&reader["column"]).unwrap_or_default();
        let numbered = index.filter(|index| *index >= 0.0).and_then(|index| columns.get(index as usize)?.name.clone());
        let mut control = draft.controls.remove("restore").unwrap_or(json!({}));
        (control["column"], control["rows"]) =
            (json!(name.or(numbered)), json!(rows.filter(|rows| *rows >= 1.0).map(|rows| rows as u64)));
        set("restore", control, draft);
    }
    restore.finish()
}

fn metrics(plugin: &Options, draft: &mut Draft, connections: &mut Connections) -> Converted<()> {
    plugin.ignore("rowSizeCalculatorType");
    let (name, to) = (plugin.text("pluginName"), Options::of(plugin.get("pluginProp")));
    if let Some(mut url) = to.text("jdbcUrl") {
        for (key, value) in to.get("properties").as_object().into_iter().flatten() {
            let (mark, value) = (if url.contains('?') { '&' } else { '?' }, options::text(value).unwrap_or_default());
            url = format!("{url}{mark}{key}={}", escaped(&value));
        }
        let connection = connections.database(&url, to.text("username"), to.text("password"))?;
        let table =
            Vec::from_iter([to.text("schema|database"), Some(to.needed("table")?)].into_iter().flatten()).join(".");
        set("metrics", json!({ "connection": connection, "table": table }), draft);
    } else if name.is_some() {
        draft.note(Problem::new(codes::PUSHGATEWAY_UNKNOWN));
    }
    to.finish().and_then(|()| plugin.finish())
}

pub fn convert(
    setting: &Value,
    content: &Value,
    dialect: Dialect,
    draft: &mut Draft,
    connections: &mut Connections,
) -> Converted<()> {
    let setting = Options::of(setting);
    setting.ignore("restart|dryRun");
    let [dirty, log] = ["dirty", "log"].map(|key| Options::of(setting.get(key)));
    speed(&Options::of(setting.get("speed")), draft)?;
    error_limit(setting.get("errorLimit"), dialect, draft)?;
    restore(&Options::of(setting.get("restore")), content, draft)?;
    metrics(&Options::of(setting.get("metricPluginConf|metricPluginConfig")), draft, connections)?;
    if let Some(path) = dirty.text("path") {
        let system = options::text(&dirty.get("hadoopConfig")["fs.defaultFS"])
            .filter(|_| path.starts_with('/'))
            .unwrap_or_default();
        set(
            "dirty",
            json!({ "folder": format!("{}{path}", system.trim_end_matches('/')), "hadoop": Connections::hadoop(&dirty)? }),
            draft,
        );
    }
    if log.flag("isLogger") {
        let level = Some(log.word("level").replace("trace", "debug")).filter(|level| !level.is_empty());
        set("log", json!({ "level": level, "folder": log.text("path"), "pattern": log.text("pattern") }), draft);
    }
    setting.finish()
}
