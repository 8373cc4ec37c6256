use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{Array, ArrayRef, AsArray, BinaryArray, RecordBatch};
use arrow::datatypes::DataType;
use indexmap::IndexMap;
use rdkafka::producer::BaseRecord;
use samovar_files::{CsvEncoder, JsonEncoder};
use samovar_model::report::{Act, Intent};
use samovar_model::{Problem, Result};
use samovar_step::operator::{Operator, Work, WorkContext, Worker};
use samovar_step::target::{Effect, Target};
use samovar_step::{Category, FieldName, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::client::Client;
use crate::input::{self, Format};
use crate::transaction::{Receipts, Transaction};
use crate::{Brokers, codes};

/// Sends each row to a Kafka topic as one message, in a transaction that commits only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct KafkaOutput {
    /// A name from `samovar.yaml`, or a URL such as `kafka://host:9092`.
    #[schemars(extend("format" = "kafka-connection"))]
    connection: String,
    /// It must exist.
    #[schemars(extend("format" = "topic"))]
    topic: String,
    /// What each message holds.
    #[serde(default)]
    #[schemars(extend("default" = "json"))]
    format: Format,
    /// The field that is each message's key. Messages with one key go to one partition, in their order.
    key_field: Option<FieldName>,
    /// For raw, the field that is sent. If unset, the only one besides the key. NULL sends a message without a value.
    value_field: Option<FieldName>,
    /// For JSON fields that go inside nested objects, where: such as `address.city`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "field" }))]
    paths: IndexMap<String, String>,
    /// For CSV, one character; `\t` and `\u0001` stand for theirs.
    #[serde(default = "input::comma")]
    delimiter: String,
}

enum Encoder {
    Json(JsonEncoder),
    Csv(CsvEncoder),
    Raw,
}

impl Step for KafkaOutput {
    const TYPE: &str = "kafka-output";
    const TITLE: &str = "Kafka output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &["Kafka producer", "Kafka输出", "消息队列"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, brokers) = (cx.input(0)?, Brokers::of(&self.connection, cx.project, cx.parameters)?);
        let topic = input::topic(&self.topic).map_err(|problems| problems.at("topic"))?;
        let find = |name: &Option<FieldName>, at| {
            name.as_ref().map(|name| input.find(&name.0)).transpose().map_err(|problems| problems.at(at))
        };
        let as_bytes = |field: usize, at| {
            let value = match input.field(field).data_type() {
                DataType::Binary => input.column(field),
                _ => cx.cast(&input, field, &DataType::Utf8.into(), at)?,
            };
            Result::<_>::Ok((input.field(field).name().clone(), value))
        };
        let (key, zone) = (find(&self.key_field, "key-field")?, cx.project.zone);
        let (encoder, mut arguments) = match self.format {
            Format::Json => (Encoder::Json(JsonEncoder::new(input.names(), &self.paths, zone)?), input.columns()),
            Format::Csv => {
                (Encoder::Csv(CsvEncoder::of_one_line(input::delimiter(&self.delimiter)?, zone)), input.columns())
            }
            Format::Raw => {
                let others: Vec<_> = (0..input.names().count()).filter(|field| Some(*field) != key).collect();
                let value =
                    find(&self.value_field, "value-field")?.or(others.first().copied().filter(|_| others.len() == 1));
                let value = value.ok_or_else(|| Problem::new(codes::RAW_NEEDS_FIELD).at("value-field"))?;
                (Encoder::Raw, vec![as_bytes(value, "value-field")?])
            }
        };
        let width = arguments.len();
        arguments.extend(key.map(|key| as_bytes(key, "key-field")).transpose()?);
        let operator = Arc::new(Sending { brokers, topic, encoder, width });
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator })
    }
}

struct Sending {
    brokers: Brokers,
    topic: String,
    encoder: Encoder,
    /// How many of the arguments make the value. Any further one is the key.
    width: usize,
}

impl Sending {
    fn system(&self) -> String {
        format!("kafka://{}", self.brokers.servers)
    }

    fn values(&self, rows: &RecordBatch) -> Result<BinaryArray> {
        let rows = rows.project(&Vec::from_iter(0..self.width)).map_err(samovar_step::codes::arrow)?;
        let write = match &self.encoder {
            Encoder::Json(encoder) => encoder.writer(&rows)?,
            Encoder::Csv(encoder) => encoder.writer(&rows)?,
            Encoder::Raw => return bytes(rows.column(0)),
        };
        let (mut values, mut text) = (arrow::array::BinaryBuilder::new(), String::new());
        for row in 0..rows.num_rows() {
            text.clear();
            write(row, &mut text);
            values.append_value(&text);
        }
        Ok(values.finish())
    }
}

fn bytes(array: &ArrayRef) -> Result<BinaryArray> {
    Ok(arrow::compute::cast(array, &DataType::Binary).map_err(samovar_step::codes::arrow)?.as_binary().clone())
}

impl Operator for Sending {
    fn target(&self) -> Option<Target> {
        let witness = Receipts { brokers: self.brokers.clone(), system: self.system(), topic: self.topic.clone() };
        let name = format!("{} {}", self.system(), self.topic);
        Some(Target { name, effect: Effect::Adds, witness: Some(Arc::new(witness)), keeper: None })
    }

    fn intents(&self) -> Vec<Intent> {
        vec![Intent::new(Act::Add, &self.topic)]
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let client = Client::new(
            &self.brokers,
            None,
            if cx.is_stream { std::time::Duration::MAX } else { crate::client::PATIENCE },
            &cx.stop,
        )?;
        client.partitions(&self.topic).map_err(|problems| problems.at("topic"))?;
        let transaction =
            cx.remotes.share(&self.system(), || Transaction::begin(&self.brokers, cx.job.as_deref(), &cx.stop))?;
        transaction.topics.lock().insert(self.topic.clone());
        Ok(Arc::new(Sender { sending: self, transaction, bytes: cx.bytes.clone() }))
    }
}

struct Sender {
    sending: Arc<Sending>,
    transaction: Arc<Transaction>,
    bytes: Arc<AtomicU64>,
}

impl Worker for Sender {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        let (values, keys) =
            (self.sending.values(&rows)?, rows.columns().get(self.sending.width).map(bytes).transpose()?);
        Ok(Box::new(move |outlet| {
            let mut sent = 0;
            for (row, payload) in values.iter().enumerate() {
                let key = keys.as_ref().filter(|keys| keys.is_valid(row)).map(|keys| keys.value(row));
                if self.transaction.send(BaseRecord { key, payload, ..BaseRecord::to(&self.sending.topic) })? {
                    sent += 1;
                } else {
                    outlet.reject(row, Problem::new(codes::MESSAGE_TOO_LARGE).arg("bytes", values.value_length(row)));
                }
            }
            self.bytes.fetch_add(values.value_data().len() as u64, Relaxed);
            outlet.wrote(sent, 0);
            Ok(())
        }))
    }
}
