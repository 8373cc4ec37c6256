//! The run controls: the keys of a pipeline that say how it runs, not what it computes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::parameters::Parameters;
use crate::pipeline::Pipeline;
use crate::{Problem, Result, codes, settings};

/// How the pipeline runs.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Controls {
    /// How many connections read and write, and how fast.
    pub speed: Option<Speed>,
    /// How many bad rows that reach no `errors` port may be left out. If unset, the first fails the run.
    pub error_limit: Option<ErrorLimit>,
    /// Saves the bad rows that reach no `errors` port, with their reasons, to be replayed after a fix. The run goes on only as far as the error limit allows.
    pub dirty: Option<Dirty>,
    /// Commits a long copy from a table or a topic in epochs, so that it can resume after a crash.
    pub restore: Option<Restore>,
    /// Writes a log file for each run.
    pub log: Option<Log>,
    /// Sends each run's counts, and its start and end locations, to Prometheus or a table.
    pub metrics: Option<Metrics>,
    /// What holds when it is run on Spark.
    pub spark: Option<SparkControls>,
}

/// What runs a pipeline's steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "RunEngine")]
pub enum Engine {
    #[default]
    Local,
    Spark,
}

impl Engine {
    pub fn is_local(&self) -> bool {
        *self == Self::Local
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SparkControls {
    /// A Hive connection that has a Spark address. If unset, the project's only one.
    #[schemars(extend("format" = "hive-connection"))]
    pub connection: Option<String>,
    /// Spark's own, for the run's session, such as `spark.sql.shuffle.partitions`.
    #[serde(default)]
    pub settings: indexmap::IndexMap<String, String>,
    /// The folder on the cluster where this machine's rows wait. If unset, that of the connection's database.
    pub staging: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Speed {
    /// Both the readers and the writers, where those are unset.
    pub channels: Option<usize>,
    /// How many connections read each table. If unset, a large one gets one for each core, up to 4.
    pub readers: Option<usize>,
    /// How many connections write each table; 1 if unset. Each commits by itself, one after another.
    pub writers: Option<usize>,
    /// Deals inserted rows evenly among the writers. Otherwise their primary key chooses the writer.
    #[serde(default)]
    pub rebalance: bool,
    /// The most rows that all inputs together read in a second.
    pub rows_per_second: Option<u64>,
    /// The most bytes that all inputs together read in a second.
    pub bytes_per_second: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ErrorLimit {
    /// One bad row more than this fails the run at once.
    pub rows: Option<u64>,
    /// From 0 to 100, of the rows read. It is judged before each commit.
    pub percent: Option<f64>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dirty {
    /// Where they go, in a folder named after the pipeline. It may be on HDFS or S3.
    #[serde(default = "dirty_folder")]
    pub folder: String,
    /// How that folder is reached, if not as the project's connection to its store says.
    pub hadoop: Option<crate::hadoop::Hadoop>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Restore {
    /// The column that epochs are cut on, which should have an index. If unset, the incremental column or the first of the primary key.
    #[schemars(extend("format" = "field"))]
    pub column: Option<String>,
    /// About how many rows an epoch has. Rows with the same value stay together.
    #[serde(default = "epoch_rows")]
    pub rows: u64,
    /// Goes on after the last row, and polls for new ones until it is stopped.
    #[serde(default)]
    pub stream: bool,
    /// How long a stream waits when it has caught up.
    #[serde(default = "poll_seconds")]
    pub poll_seconds: f64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Log {
    /// The least severe messages that are written.
    #[serde(default)]
    #[schemars(extend("default" = "info"))]
    pub level: Level,
    /// Where the files go.
    #[serde(default = "log_folder")]
    pub folder: String,
    /// A line's form, as in log4j: `%d{mask}` time, `%p` level, `%c` step, `%t` pipeline, `%m` message, `%n` line break.
    #[serde(default = "log_pattern")]
    pub pattern: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Also every bad row.
    Debug,
    /// Also the start, each commit, the balance and the end.
    #[default]
    Info,
    /// Warnings and errors.
    Warn,
    /// Only what fails the run.
    Error,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Metrics {
    /// The URL of a Prometheus Pushgateway.
    #[schemars(extend("examples" = ["http://localhost:9091"]))]
    pub pushgateway: Option<String>,
    /// A database that gets a row for each metric.
    #[schemars(extend("format" = "connection"))]
    pub connection: Option<String>,
    /// The table there, made if it is missing. It needs the text columns `metric_name` and `metric_value`.
    #[serde(default = "metrics_table")]
    pub table: String,
    /// The name that they are filed under. If unset, the pipeline's.
    pub job: Option<String>,
}

impl Default for Log {
    fn default() -> Self {
        Self { level: Level::default(), folder: log_folder(), pattern: log_pattern() }
    }
}

fn dirty_folder() -> String {
    "bad-rows".to_owned()
}

fn epoch_rows() -> u64 {
    200_000
}

fn poll_seconds() -> f64 {
    5.0
}

fn log_folder() -> String {
    "logs".to_owned()
}

fn log_pattern() -> String {
    "%d{yyyy-MM-dd HH:mm:ss.SSS} %-5p %c - %m%n".to_owned()
}

fn metrics_table() -> String {
    "samovar_metrics".to_owned()
}

static SCHEMA: std::sync::LazyLock<serde_json::Value> = std::sync::LazyLock::new(settings::schema::<Controls>);

impl Controls {
    pub fn schema() -> &'static serde_json::Value {
        &SCHEMA
    }

    pub fn of(pipeline: &Pipeline, parameters: &Parameters) -> Result<Self> {
        let controls: Self = settings::read(pipeline.controls().into(), &SCHEMA, Some(parameters))?;
        let within = |at: &str, value: Option<f64>, least: f64, most: f64| match value {
            Some(value) if !(least..=most).contains(&value) => {
                Err(Problem::new(codes::OUT_OF_BOUNDS).arg("least", least).arg("most", most).at(at))
            }
            _ => Ok(()),
        };
        within("error-limit/percent", controls.error_limit.and_then(|limit| limit.percent), 0.0, 100.0)?;
        within("restore/rows", controls.restore.as_ref().map(|restore| restore.rows as f64), 1.0, 1e12)?;
        within("restore/poll-seconds", controls.restore.as_ref().map(|restore| restore.poll_seconds), 0.01, 86_400.0)?;
        Ok(controls)
    }

    pub fn speed(&self) -> Speed {
        self.speed.unwrap_or_default()
    }

    /// Makes it a stream, as a source may. Its epochs are large unless `restore` says otherwise, since one ends early
    /// only while it catches up.
    pub fn make_stream(&mut self, poll_seconds: f64) {
        let rows = self.restore.as_ref().map_or(5_000_000, |restore| restore.rows);
        self.restore = Some(Restore { column: None, rows, stream: true, poll_seconds: poll_seconds.max(0.01) });
    }

    pub fn is_stream(&self) -> bool {
        self.restore.as_ref().is_some_and(|restore| restore.stream)
    }
}
