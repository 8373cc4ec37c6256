use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use arrow::array::{ArrayRef, AsArray, StringArray};
use arrow::datatypes::{DataType, Field, Schema, TimestampMicrosecondType};
use indexmap::IndexMap;
use parking_lot::Mutex;
use rdkafka::{Message, Offset};
use samovar_files::messages::{Messages, Shape, Syntax};
use samovar_model::codes::{MISSING_SETTING, OUT_OF_BOUNDS};
use samovar_model::{Problem, Result};
use samovar_step::types::{self, Cast};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::client::{Client, FIRST_PATIENCE};
use crate::reading::Reading;
use crate::source::{Added, Start, Topics};
use crate::{Brokers, codes};

const SAMPLE_MESSAGES: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 20;

/// A sample that has not been used for so long is taken anew.
const SAMPLE_LIFE: Duration = Duration::from_secs(60);

/// Reads Kafka topics from where the last run's commit left them: up to their present ends, or without end.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct KafkaInput {
    /// A name from `samovar.yaml`, or a URL such as `kafka://host:9092`.
    #[schemars(extend("format" = "kafka-connection"))]
    connection: String,
    /// One or several, with commas between them.
    #[schemars(extend("format" = "topic"))]
    topics: String,
    /// A consumer group that is told the offsets after each commit, so that other tools see the lag.
    group: Option<String>,
    /// Where the first run starts: `earliest`, `latest`, `group` for the group's offsets, or a time such as `2024-01-31 08:00:00`.
    #[serde(default = "earliest")]
    #[schemars(extend("examples" = ["earliest", "latest", "group"]))]
    start: String,
    /// Goes on until it is stopped, with a commit for each epoch.
    #[serde(default)]
    continuous: bool,
    /// The least time between epochs, once it has caught up.
    #[serde(default = "sync_seconds")]
    min_sync_seconds: f64,
    /// What each message holds.
    #[serde(default)]
    #[schemars(extend("default" = "json"))]
    format: Format,
    /// The fields and their types; for CSV in their order. If unset, they come from the oldest messages.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// For JSON fields that lie inside nested values, where: such as `after.id` or `tags[0]`.
    #[serde(default)]
    paths: IndexMap<String, String>,
    /// Whether the JSON keys that `fields` does not list are fields too. If unset, only where it lists none.
    other_fields: Option<bool>,
    /// For CSV, one character; `\t` and `\u0001` stand for theirs.
    #[serde(default = "comma")]
    delimiter: String,
    /// Such as utf-8 or gbk.
    #[serde(default = "samovar_files::csv::utf8")]
    #[schemars(extend("examples" = ["utf-8", "gbk", "gb18030"]))]
    encoding: String,
    /// Adds a field of this name with each message's key. A message without a value is then a row of NULLs, and not a bad one.
    key_field: Option<String>,
    /// Adds a field of this name with its topic.
    topic_field: Option<String>,
    /// Adds a field of this name with its partition.
    partition_field: Option<String>,
    /// Adds a field of this name with its offset.
    offset_field: Option<String>,
    /// Adds a field of this name with its timestamp.
    timestamp_field: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "MessageFormat")]
pub enum Format {
    /// An object.
    #[default]
    Json,
    /// One line of CSV.
    Csv,
    /// One field, as text or as bytes.
    Raw,
}

fn earliest() -> String {
    "earliest".to_owned()
}

fn sync_seconds() -> f64 {
    5.0
}

pub(crate) fn comma() -> String {
    ",".to_owned()
}

pub(crate) fn delimiter(setting: &str) -> Result<u8> {
    match *samovar_files::csv::spelled_out(setting).as_bytes() {
        [byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(Problem::new(codes::ONE_CHARACTER).at("delimiter").into()),
    }
}

pub(crate) fn topic(name: &str) -> Result<String> {
    match name.trim() {
        name if !name.is_empty() && name.chars().all(|sign| sign.is_ascii_alphanumeric() || "._-".contains(sign)) => {
            Ok(name.to_owned())
        }
        name => Err(Problem::new(codes::BAD_TOPIC).arg("name", name).into()),
    }
}

impl Step for KafkaInput {
    const TYPE: &str = "kafka-input";
    const TITLE: &str = "Kafka input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["Kafka consumer", "stream", "Kafka输入", "消息队列"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let brokers = Brokers::of(&self.connection, cx.project, cx.parameters)?;
        let names =
            self.topics.split(',').filter(|name| !name.trim().is_empty()).map(topic).collect::<Result<Vec<_>>>();
        let mut names = names.map_err(|problems| problems.at("topics"))?;
        names.sort();
        names.dedup();
        if names.is_empty() {
            return Err(Problem::new(MISSING_SETTING).arg("name", "topics").at("topics").into());
        } else if !(0.0..=86_400.0).contains(&self.min_sync_seconds) {
            return Err(Problem::new(OUT_OF_BOUNDS).arg("least", 0).arg("most", 86_400).at("min-sync-seconds").into());
        }
        let syntax = match self.format {
            Format::Json => Syntax::Json,
            Format::Csv => Syntax::Csv(delimiter(&self.delimiter)?),
            Format::Raw => Syntax::Raw,
        };
        let (encoding, start) = (samovar_files::csv::encoding(&self.encoding)?, self.start(cx)?);
        let shape =
            Shape { syntax, encoding, fields: &self.fields, paths: &self.paths, other_fields: self.other_fields };
        let pause = cx.controls.restore.as_ref().map_or(0.0, |restore| restore.poll_seconds).max(self.min_sync_seconds);
        let sample = shape.needs_sample().then(|| sample(&brokers, &names, Duration::from_secs_f64(pause)));
        let layout =
            shape.layout(&sample.transpose().map_err(|problems| problems.at("topics"))?.unwrap_or_default(), cx)?;

        let added = [
            (&self.key_field, Added::Key, DataType::Utf8),
            (&self.topic_field, Added::Topic, DataType::Utf8),
            (&self.partition_field, Added::Partition, DataType::Int32),
            (&self.offset_field, Added::Offset, DataType::Int64),
            (&self.timestamp_field, Added::Timestamp, types::instant()),
        ];
        let added =
            added.into_iter().filter_map(|(name, added, kind)| Some((added, Field::new(name.as_ref()?, kind, true))));
        let (added, fields): (Vec<_>, Vec<_>) = added.unzip();
        let schema = Arc::new(Schema::new(layout.fields().chain(fields).collect::<Vec<_>>()));
        samovar_step::rows::unique(schema.fields().iter().map(|field| field.name().as_str()))?;
        Ok(Plan::Source(Arc::new(Topics {
            brokers,
            names,
            group: self.group.clone().filter(|group| !group.is_empty()),
            start,
            stream_seconds: self.continuous.then_some(self.min_sync_seconds),
            is_endless: self.continuous || cx.controls.is_stream(),
            layout,
            added,
            schema,
        })))
    }
}

impl KafkaInput {
    fn start(&self, cx: &PlanContext) -> Result<Start> {
        Ok(match self.start.trim().to_lowercase().as_str() {
            "earliest" => Start::At(Offset::Beginning),
            "latest" => Start::At(Offset::End),
            "group" if self.group.as_deref().unwrap_or_default().is_empty() => {
                return Err(Problem::new(codes::NO_GROUP).at("group").into());
            }
            "group" => Start::Group,
            _ => {
                let text: ArrayRef = Arc::new(StringArray::from(vec![self.start.as_str()]));
                let time =
                    cx.conversion(&types::instant().into())?.all(&text).map_err(|problems| problems.at("start"))?;
                Start::At(Offset::Offset((time.as_primitive::<TimestampMicrosecondType>().value(0) / 1000).max(0)))
            }
        })
    }
}

/// The oldest messages. A stream plans each epoch, `pause` apart, and must get the same fields every time.
fn sample(brokers: &Brokers, topics: &[String], pause: Duration) -> Result<Arc<Messages>> {
    type Samples = HashMap<String, (Instant, Arc<Messages>)>;
    static SAMPLES: LazyLock<Mutex<Samples>> = LazyLock::new(Mutex::default);
    let (key, end) = (format!("{} {topics:?}", brokers.account()), Instant::now() + SAMPLE_LIFE + 2 * pause);
    let known = SAMPLES.lock().remove(&key).filter(|(end, _)| *end > Instant::now());
    let sample = known.map_or_else(|| take_sample(brokers, topics), |(_, sample)| Ok(sample))?;
    SAMPLES.lock().retain(|_, (end, _)| *end > Instant::now());
    SAMPLES.lock().extend((sample.count() > 0).then(|| (key, (end, sample.clone()))));
    Ok(sample)
}

fn take_sample(brokers: &Brokers, topics: &[String]) -> Result<Arc<Messages>> {
    let (client, mut all) =
        (Client::new(brokers, None, FIRST_PATIENCE, &CancellationToken::new())?, Messages::default());
    for topic in topics {
        let partitions = client.partitions(topic)?;
        let (first, mut ends) =
            (client.offsets(topic, &partitions, Offset::Beginning)?, client.offsets(topic, &partitions, Offset::End)?);
        let share = (SAMPLE_MESSAGES / topics.len() / partitions.len().max(1)).max(10) as i64;
        ends.iter_mut().for_each(|(partition, end)| *end = (first.get(partition).unwrap_or(&0) + share).min(*end));
        let mut taken = Vec::new();
        Reading::new(topic, first, ends).read(&client, |message| {
            taken.extend(
                message
                    .payload()
                    .map(|value| (message.offset(), message.partition(), value[..].to_vec()))
                    .filter(|(.., value)| value.len() <= SAMPLE_BYTES),
            );
            true
        })?;
        // Partitions arrive in any order, and the fields must not.
        taken.sort();
        taken.iter().for_each(|(.., value)| all.push(Some(value)));
    }
    Ok(all.into())
}
