//! The built-in tasks that load Hudi tables. Each only writes a pipeline, and runs it. Their settings keep the names
//! that their users know.

use indexmap::IndexMap;
use samovar_model::parameters::Parameters;
use samovar_model::pipeline::Pipeline;
use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use samovar_storage::Place;
use samovar_warehouse::browse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::child::Child;
use crate::codes;

/// Stands for the project's own warehouse, where a connection's name is expected.
const EMBEDDED: &str = "warehouse";

const PARTITION_OPTION: &str = "hoodie.datasource.write.partitionpath.field";

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum OpType {
    /// Updates the rows whose keys are there, and adds the others.
    Upsert,
    /// Adds the rows, filling small files first.
    Insert,
    /// Adds the rows in new files. The quickest.
    BulkInsert,
}

/// `key=value;key=value`.
fn pairs(text: &str, at: &str) -> Result<IndexMap<String, String>> {
    let pair = |pair: &str| match pair.split_once('=') {
        Some((key, value)) => Ok((key.trim().to_owned(), value.trim().to_owned())),
        None => Err(Problem::new(codes::NOT_A_PAIR).value(pair.trim()).at(at).into()),
    };
    text.split([';', '\n']).filter(|pair| !pair.trim().is_empty()).map(pair).collect()
}

/// The connection and the rest of `source.name`.
fn split<'a>(text: &'a str, at: &str, project: &Project) -> Result<(Option<&'a str>, &'a str)> {
    let (source, name) =
        text.trim().split_once('.').ok_or_else(|| Problem::new(codes::NO_DATA_SOURCE).value(text).at(at))?;
    match project.connection(source) {
        Err(_) if source == EMBEDDED && at != "kafkaSrc" => Ok((None, name)),
        found => found.map(|_| (Some(source), name)).map_err(|problems| problems.at(at)),
    }
}

struct Target<'a> {
    connection: Option<&'a str>,
    table: &'a str,
    options: IndexMap<String, String>,
}

impl<'a> Target<'a> {
    fn of(table: &'a str, at: &str, config: &str, project: &Project) -> Result<Self> {
        let (connection, table) = split(table, at, project)?;
        Ok(Self { connection, table, options: pairs(config, "hudiConfig")? })
    }

    /// The name and the type of each column. None if the table is missing.
    fn columns(&self, project: &Project) -> Result<serde_json::Map<String, Value>> {
        let columns = browse::status(self.connection, self.table, project)?.columns;
        Ok(columns.into_iter().map(|column| (column.name, column.kind.into())).collect())
    }

    /// Runs `input`, a step without its name, into the table.
    fn load(&self, mut input: Value, operation: OpType, index: Value, cx: &ActionContext) -> Result<Outcome> {
        input["name"] = "source".into();
        let output = json!({
            "name": "hudi", "type": "hive-output", "from": "source", "connection": self.connection, "table": self.table,
            "create": { "format": "hudi" },
            "partition": self.options.get(PARTITION_OPTION).map_or("", String::as_str),
            "load": if operation == OpType::Upsert { "update" } else { "append" },
            "bulk-insert": operation == OpType::BulkInsert,
            "index": index,
            "hadoop-parameters": self.options,
        });
        // The values have been filled in already.
        let document = json!({ "version": 1, "steps": [input, output] }).to_string().replace("${", "$${");
        let pipeline = Pipeline::from_value(serde_json::from_str(&document).map_err(Problem::internal)?)?;
        Child::built(pipeline, cx).run(Default::default(), cx)
    }
}

/// Loads JSON, CSV, Parquet or ORC files into a Hudi table, and syncs it to Hive.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Offline {
    /// As `connection.table` or `connection.database.table`; `warehouse` stands for the project's own. If it is missing, it is made with the keys in `hudiConfig`.
    table_name: String,
    /// A file, or a folder of files of one format. With a cluster's table, a path from `/` is on that cluster's file system.
    src_data_dir: String,
    /// How the rows are written.
    op_type: OpType,
    /// Hudi's options, as `key=value;key=value`. One that has no effect gets a warning.
    #[serde(default)]
    hudi_config: String,
}

/// The step that reads a file: by its name, or else by its first bytes, as Spark and Flume leave files without a suffix.
fn reader_of(file: &Place) -> Result<&'static str> {
    let known = [
        ("parquet", "parquet-input"),
        ("orc", "orc-input"),
        ("json", "json-input"),
        ("jsonl", "json-input"),
        ("csv", "csv-input"),
    ];
    if let Some((_, step)) =
        file.name().to_lowercase().rsplit('.').take(2).find_map(|suffix| known.iter().find(|(own, _)| *own == suffix))
    {
        return Ok(step);
    }
    let start = file
        .open()
        .and_then(|file| file.read(0, file.bytes().min(64) as usize))
        .map_err(|cause| file.cannot_read(cause))?;
    Ok(match start.trim_ascii_start() {
        [b'P', b'A', b'R', b'1', ..] => "parquet-input",
        [b'O', b'R', b'C', next, ..] if !next.is_ascii_graphic() => "orc-input",
        [b'{' | b'[', ..] => "json-input",
        _ => "csv-input",
    })
}

impl Offline {
    /// The type of the input step, and its path.
    fn source(&self, target: &Target, project: &Project) -> Result<(&'static str, String)> {
        let place = match target.connection.filter(|_| self.src_data_dir.starts_with('/')) {
            Some(connection) => browse::beside_warehouse(connection, &self.src_data_dir, project)?,
            None => Place::of(&self.src_data_dir, project)?,
        };
        let stat = place
            .stat()
            .map_err(|cause| place.cannot_read(cause))?
            .ok_or_else(|| place.cannot_read("it does not exist"))?;
        let path = place.to_string();
        if !stat.is_folder {
            return Ok((reader_of(&place)?, path));
        }
        let mut entries = place.list().map_err(|cause| place.cannot_read(cause))?;
        entries.retain(|entry| {
            !entry.place.name().starts_with(['.', '_']) && (entry.stat.is_folder || entry.stat.bytes > 0)
        });
        let mut readers = entries
            .iter()
            .map(|entry| if entry.stat.is_folder { Ok("") } else { reader_of(&entry.place) })
            .collect::<Result<Vec<_>>>()?;
        readers.dedup();
        match readers.as_slice() {
            [reader] if !reader.is_empty() => Ok((reader, format!("{path}/[!_.]*"))),
            _ => Err(Problem::new(codes::NOT_ONE_FORMAT).arg("path", place.shown(project)).into()),
        }
    }
}

impl Action for Offline {
    const TYPE: &str = "HudiIngestionOfflineJob";
    const TITLE: &str = "Files to Hudi";
    const CATEGORY: ActionCategory = ActionCategory::BuiltIn;
    const ALIASES: &[&str] = &["HudiIngestionOfflineJob", "离线入湖"];

    fn check(&self, project: &Project, _: &Parameters) -> Result<()> {
        Target::of(&self.table_name, "tableName", &self.hudi_config, project).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        let target = Target::of(&self.table_name, "tableName", &self.hudi_config, cx.project())?;
        let (reader, path) = self.source(&target, cx.project()).map_err(|problems| problems.at("srcDataDir"))?;
        let mut input = json!({ "type": reader, "path": path });
        if reader == "json-input" {
            let mut nested = target.columns(cx.project())?;
            nested.retain(|_, kind| kind.as_str().is_some_and(|kind| kind.contains('<')));
            (input["fields"], input["other-fields"]) = (nested.into(), true.into());
        }
        target.load(input, self.op_type, Value::Null, cx)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum IndexType {
    /// A key is unique within its partition.
    Bloom,
    /// A key is unique in the table, and moves with its row to another partition.
    GlobalBloom,
    /// Gives the same rows as GLOBAL_BLOOM, and by its means. HBase is not used.
    Hbase,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum OffsetConf {
    /// At the oldest message.
    Earliest,
    /// After the newest.
    Latest,
}

/// Streams a Kafka topic of JSON into a Hudi table until it is stopped, each message exactly once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Online {
    /// As `connection.topic`.
    kafka_src: String,
    /// As `connection.table` or `connection.database.table`; `warehouse` stands for the project's own. Its columns are the keys that are read.
    hive_src: String,
    /// How the rows are written.
    op_type: OpType,
    /// Where an update looks for a key.
    index_type: IndexType,
    /// Where it starts if the table has no offsets yet.
    offset_conf: OffsetConf,
    /// The consumer group that is told the offsets.
    group_id: String,
    /// The least time between commits, in seconds, once it has caught up.
    #[serde(default = "sync_seconds")]
    min_sync_sec: f64,
    /// Hudi's options, as `key=value;key=value`. One that has no effect gets a warning.
    #[serde(default)]
    hudi_config: String,
    /// As `--driver-memory=1g;--executor-cores=1;--num-executors=2`. The sums of memory and of cores are this task's limits.
    #[serde(default)]
    spark_opts: String,
    /// Logs the pipeline that it runs.
    #[serde(default)]
    is_debug: bool,
}

fn sync_seconds() -> f64 {
    60.0
}

impl Online {
    /// The bytes and the cores, where any are given, and the options that mean nothing here.
    fn limits(&self) -> Result<(Option<u64>, Option<u64>, Vec<String>)> {
        let mut options = pairs(&self.spark_opts, "sparkOpts")?;
        let mut take = |key: &str| {
            let number = |text: String| {
                let number =
                    parse_size::Config::new().with_binary().parse_size(&text).ok().filter(|number| *number > 0);
                number.ok_or_else(|| Problem::new(codes::NOT_AN_AMOUNT).arg("name", key).value(text).at("sparkOpts"))
            };
            options.shift_remove(key).map(number).transpose()
        };
        let executors = take("--num-executors")?.unwrap_or(1);
        let mut sum = |what: &str| {
            let parts = [
                take(&format!("--driver-{what}"))?,
                take(&format!("--executor-{what}"))?.map(|each| each.saturating_mul(executors)),
            ];
            Result::<_>::Ok(parts.into_iter().flatten().reduce(u64::saturating_add))
        };
        Ok((sum("memory")?, sum("cores")?, options.into_keys().collect()))
    }
}

impl Action for Online {
    const TYPE: &str = "HudiIngestOnlineJob";
    const TITLE: &str = "Kafka to Hudi";
    const CATEGORY: ActionCategory = ActionCategory::BuiltIn;
    const ALIASES: &[&str] = &["HudiIngestOnlineJob", "DeltaStreamer", "实时入湖"];

    fn check(&self, project: &Project, _: &Parameters) -> Result<()> {
        split(&self.kafka_src, "kafkaSrc", project)?;
        Target::of(&self.hive_src, "hiveSrc", &self.hudi_config, project).and_then(|_| self.limits()).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        use samovar_model::controls::Level;
        let (connection, topic) = split(&self.kafka_src, "kafkaSrc", cx.project())?;
        let (target, (memory, cores, ignored)) =
            (Target::of(&self.hive_src, "hiveSrc", &self.hudi_config, cx.project())?, self.limits()?);
        let input = json!({
            "type": "kafka-input", "connection": connection, "topics": topic, "group": self.group_id, "start": self.offset_conf,
            "continuous": true, "min-sync-seconds": self.min_sync_sec, "fields": target.columns(cx.project())?,
        });
        let (mut cx, say) = (cx.clone(), cx.say());
        cx.options.memory = memory.map_or(cx.options.memory, |bytes| bytes as usize);
        ignored.iter().for_each(|name| {
            say(Level::Warn, &Problem::new(codes::SPARK_OPTION_IGNORED).arg("name", name).to_string())
        });
        samovar_step::jobs::with_cores(cores.map_or(usize::MAX, |cores| cores as usize), || {
            cx.options.partitions = samovar_step::jobs::cores();
            if self.is_debug {
                say(Level::Info, &format!("{} MB, {} cores, {input}", cx.options.memory >> 20, cx.options.partitions));
            }
            target.load(input, self.op_type, json!(self.index_type), &cx)
        })
    }
}
