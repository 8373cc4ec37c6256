//! The tasks that load Hudi tables.

use indexmap::IndexMap;
use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use samovar_storage::Place;
use samovar_warehouse::browse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Built, Located, files};
use crate::action::{Action, ActionCategory, ActionContext, Outcome};
use crate::codes;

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

struct Target<'a> {
    connection: Option<&'a str>,
    table: &'a str,
    at: &'a str,
    options: IndexMap<String, String>,
}

impl<'a> Target<'a> {
    fn of(table: &'a str, at: &'a str, config: &str, project: &Project) -> Result<Self> {
        let Located { connection, name: table, .. } = Located::target(table, at, project)?;
        Ok(Self { connection, table, at, options: pairs(config, "hudiConfig")? })
    }

    /// The name and the type of each column. None if the table is missing.
    fn columns(&self, project: &Project) -> Result<serde_json::Map<String, Value>> {
        let columns = browse::status(self.connection, self.table, project)?.columns;
        Ok(columns.into_iter().map(|column| (column.name, column.kind.into())).collect())
    }

    /// Runs `input` into the table.
    fn load(&self, input: Value, operation: OpType, index: Value, cx: &ActionContext) -> Result<Outcome> {
        let output = json!({
            "type": "hive-output", "connection": self.connection, "table": self.table,
            "create": { "format": "hudi" },
            "partition": self.options.get(PARTITION_OPTION).map_or("", String::as_str),
            "load": if operation == OpType::Upsert { "update" } else { "append" },
            "bulk-insert": operation == OpType::BulkInsert,
            "index": index,
            "hadoop-parameters": self.options,
        });
        let settings = &[
            ("table", self.at),
            ("path", "srcDataDir"),
            ("topics", "kafkaSrc"),
            ("load", "opType"),
            ("hadoop-parameters", "hudiConfig"),
        ];
        Built { steps: vec![input, output], settings, ..Built::default() }.run(cx)
    }
}

/// Loads JSON, CSV, Parquet or ORC files into a Hudi table, and syncs it to Hive.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Offline {
    /// As `connection.table` or `connection.database.table`; `warehouse` stands for the project's own. If it is missing, it is made with the keys in `hudiConfig`.
    #[schemars(extend("format" = "source-table", "x-sources" = ["warehouse", "hive"]))]
    table_name: String,
    /// A file, or a folder of files of one format. With a cluster's table, a path from `/` is on that cluster's file system.
    #[schemars(extend("format" = "path"))]
    src_data_dir: String,
    /// How the rows are written.
    op_type: OpType,
    /// Hudi's options, as `key=value;key=value`. One that has no effect gets a warning.
    #[serde(default)]
    hudi_config: String,
}

impl Offline {
    /// The type of the input step, and its path.
    fn source(&self, target: &Target, project: &Project) -> Result<(&'static str, String)> {
        let place = match target.connection.filter(|_| self.src_data_dir.starts_with('/')) {
            Some(connection) => browse::beside_warehouse(connection, &self.src_data_dir, project)?,
            None => Place::of(&self.src_data_dir, project)?,
        };
        files::reader_for(&place, None, &|_| true, project)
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

impl IndexType {
    fn setting(self) -> &'static str {
        match self {
            Self::Bloom => "bloom",
            Self::GlobalBloom => "global-bloom",
            Self::Hbase => "hbase",
        }
    }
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
    #[schemars(extend("format" = "source-table", "x-sources" = ["kafka"]))]
    kafka_src: String,
    /// As `connection.table` or `connection.database.table`; `warehouse` stands for the project's own. Its columns are the keys that are read.
    #[schemars(extend("format" = "source-table", "x-sources" = ["warehouse", "hive"]))]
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
        Located::of(&self.kafka_src, "kafkaSrc", project)?.server()?;
        Target::of(&self.hive_src, "hiveSrc", &self.hudi_config, project).and_then(|_| self.limits()).map(drop)
    }

    fn run(&self, cx: &ActionContext) -> Result<Outcome> {
        use samovar_model::controls::Level;
        let topic = Located::of(&self.kafka_src, "kafkaSrc", cx.project())?;
        let (target, (memory, cores, ignored)) =
            (Target::of(&self.hive_src, "hiveSrc", &self.hudi_config, cx.project())?, self.limits()?);
        let input = json!({
            "type": "kafka-input", "connection": topic.server()?, "topics": topic.name, "group": self.group_id, "start": self.offset_conf,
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
            target.load(input, self.op_type, self.index_type.setting().into(), &cx)
        })
    }
}
