//! One epoch of some topics: from the last commit's offsets up to the ends that the topics have when it begins.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arrow::array::{ArrayRef, Int32Array, Int64Array, StringArray, TimestampMicrosecondArray};
use arrow::datatypes::{DataType, SchemaRef};
use rdkafka::{Message, Offset};
use samovar_files::messages::{Layout, Messages};
use samovar_model::{Problem, Result};
use samovar_step::progress::{Mark, Reached, Tracked};
use samovar_step::source::{Chunk, Chunks, Origin, ReadContext, Source};
use tokio_util::sync::CancellationToken;

use crate::client::{self, Client, Offsets};
use crate::reading::Reading;
use crate::{Brokers, codes, offsets};

const CHUNK_BYTES: usize = 2 << 20;

#[derive(Clone, Copy)]
pub enum Start {
    /// The beginning, the end, or a time in milliseconds.
    At(Offset),
    Group,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Added {
    Key,
    Topic,
    Partition,
    Offset,
    Timestamp,
}

pub struct Topics {
    pub brokers: Brokers,
    pub names: Vec<String>,
    pub group: Option<String>,
    pub start: Start,
    pub stream_seconds: Option<f64>,
    pub is_endless: bool,
    pub layout: Layout,
    pub added: Vec<Added>,
    pub schema: SchemaRef,
}

#[derive(Default)]
struct Batch {
    values: Messages,
    keys: Messages,
    partitions: Vec<i32>,
    offsets: Vec<i64>,
    times: Vec<Option<i64>>,
    positions: Vec<u64>,
}

impl Topics {
    /// A partition that the topic has gained since is read from 0.
    fn reading(&self, topic: &str, stored: Option<Offsets>, client: &Client) -> Result<Reading> {
        let partitions = client.partitions(topic).map_err(|problems| problems.at("topics"))?;
        let ends = client.offsets(topic, &partitions, Offset::End)?;
        let (usual, known) = match (stored, self.start) {
            (Some(stored), _) => (ends.keys().map(|partition| (*partition, 0)).collect(), stored),
            (None, Start::At(at)) => {
                let found = client.offsets(topic, &partitions, at)?.into_iter();
                (
                    ends.clone(),
                    found
                        .map(|(partition, offset)| (partition, offset.min(*ends.get(&partition).unwrap_or(&0))))
                        .collect(),
                )
            }
            (None, Start::Group) => {
                let known =
                    client::offsets_of(&client.of_group(topic, &partitions)?).map_err(|cause| client.refused(cause))?;
                (client.offsets(topic, &partitions, Offset::Beginning)?, known)
            }
        };
        Ok(Reading::new(topic, usual.into_iter().chain::<Offsets>(known).collect(), ends))
    }

    fn decode(&self, batch: Batch, topic: &str, cx: &ReadContext) -> Result<samovar_step::source::Decoded> {
        let Batch { values, keys, partitions, offsets, times, positions } = batch;
        let column = |added: &Added| -> ArrayRef {
            match added {
                // Bytes that are no text are escaped, so that two keys never become one.
                Added::Key => {
                    let text = |key: &[u8]| {
                        std::str::from_utf8(key).map_or_else(|_| key.escape_ascii().to_string(), str::to_owned)
                    };
                    Arc::new(keys.iter().map(|key| key.map(text)).collect::<StringArray>())
                }
                Added::Topic => Arc::new(StringArray::from_iter_values(std::iter::repeat_n(topic, values.count()))),
                Added::Partition => Arc::new(Int32Array::from(partitions.clone())),
                Added::Offset => Arc::new(Int64Array::from(offsets.clone())),
                Added::Timestamp => Arc::new(
                    times
                        .iter()
                        .map(|time| time.and_then(|time| time.checked_mul(1000)))
                        .collect::<TimestampMicrosecondArray>()
                        .with_timezone("UTC"),
                ),
            }
        };
        let added: Vec<_> = self.added.iter().map(column).collect();
        self.layout.decode(&values, positions, &added, self.added.contains(&Added::Key), cx)
    }
}

struct Epoch {
    topics: Arc<Topics>,
    client: Client,
    readings: Vec<Reading>,
    /// How many of those have been read.
    done: usize,
    /// How far the topics' ends lie beyond the epoch's.
    beyond: u64,
    /// For each partition of the present topic, its origin and the offset that that counts from.
    origins: HashMap<i32, (u64, i64)>,
    cx: ReadContext,
}

impl Epoch {
    fn left(&self) -> u64 {
        self.readings.iter().map(Reading::left).sum()
    }

    fn next(&mut self) -> Result<Option<Chunk>> {
        while self.done < self.readings.len() {
            let (before, mut batch) = (self.left(), Batch::default());
            let topic = self.topics.names[self.done].clone();
            let [has_key, has_time] = [Added::Key, Added::Timestamp].map(|added| self.topics.added.contains(&added));
            let mut last = (-1, (0, 0));
            let has_more = self.readings[self.done].read(&self.client, |message| {
                let (partition, offset) = (message.partition(), message.offset());
                if last.0 != partition {
                    let new = || {
                        (self.cx.origins.add(Origin::Offsets(format!("{topic}-{partition}"), offset as u64)), offset)
                    };
                    last = (partition, *self.origins.entry(partition).or_insert_with(new));
                }
                let (origin, first) = last.1;
                batch.positions.push(origin + (offset - first) as u64);
                batch.partitions.push(partition);
                batch.offsets.push(offset);
                batch.values.push(message.payload());
                has_key.then(|| batch.keys.push(message.key()));
                batch.times.extend(has_time.then(|| message.timestamp().to_millis()));
                batch.offsets.len() < self.cx.batch_rows && batch.values.bytes.len() < CHUNK_BYTES
            })?;
            self.cx.gauge.advance(before - self.left());
            self.cx.gauge.set_lag(self.left() + self.beyond);
            if !has_more {
                self.done += 1;
                self.origins.clear();
            }
            if !batch.offsets.is_empty() {
                let (topics, cx) = (self.topics.clone(), self.cx.clone());
                return Ok(Some(Box::new(move || Ok(vec![topics.decode(batch, &topic, &cx)?]))));
            }
        }
        let value = offsets::spelled(self.readings.iter().map(|reading| (&reading.topic, &reading.next)));
        let reached = Reached { mark: Mark { value: Some(value), ..Mark::default() }, is_end: self.beyond == 0 };
        self.cx.cursor.as_ref().map(|cursor| cursor.reached.set(reached));
        Ok(None)
    }
}

impl Source for Topics {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn is_inferred(&self, field: usize) -> bool {
        self.layout.is_inferred(field)
    }

    fn tracked(&self) -> Option<Tracked> {
        let reader = format!("kafka/{}", self.brokers.name);
        Some(Tracked {
            source: format!("{reader}/{}", self.names.join(",")),
            kind: DataType::Utf8,
            is_watermark: true,
            checkpoints: self.names.iter().map(|topic| format!("{reader}/{topic}")).collect(),
            stream_seconds: self.stream_seconds,
        })
    }

    fn place(&self, text: &str) -> Result<String> {
        offsets::normal(text, &self.names)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let patience = if self.is_endless && cx.cursor.is_some() { Duration::MAX } else { client::PATIENCE };
        let client = Client::new(&self.brokers, self.group.as_deref(), patience, &cx.stop)?;
        let mark = cx.cursor.as_ref().and_then(|cursor| cursor.from.as_ref()?.value.as_deref());
        let stored = self.names.iter().zip(offsets::parse(mark.unwrap_or_default(), &self.names)?);
        let mut readings =
            stored.map(|(topic, stored)| self.reading(topic, stored, &client)).collect::<Result<Vec<_>>>()?;
        readings.iter().try_for_each(|reading| reading.verify(&client, &Vec::from_iter(&readings)))?;

        // Each partition gets its share of an epoch that cannot take all.
        let lag: u64 = readings.iter().map(Reading::left).sum();
        let most = cx.cursor.as_ref().and_then(|cursor| cursor.rows).unwrap_or(u64::MAX);
        for Reading { next, ends, .. } in readings.iter_mut().filter(|_| lag > most) {
            for (partition, end) in ends {
                let left = (*end - next[partition]) as u128;
                *end = next[partition] + (left * u128::from(most)).div_ceil(lag.into()) as i64;
            }
        }
        let mut epoch = Epoch { topics: self, client, readings, done: 0, beyond: 0, origins: HashMap::new(), cx };
        epoch.beyond = lag - epoch.left();
        epoch.cx.gauge.expect(vec![epoch.left()]);
        epoch.cx.gauge.begin_file();
        epoch.cx.gauge.set_lag(lag);
        Ok(Box::new(std::iter::from_fn(move || epoch.next().transpose())))
    }

    fn committed(&self, mark: &Mark) -> Result<()> {
        let Some(group) = &self.group else { return Ok(()) };
        let client = Client::new(&self.brokers, Some(group), client::FIRST_PATIENCE, &CancellationToken::new())?;
        let places = offsets::parse(mark.value.as_deref().unwrap_or_default(), &self.names)?;
        let told = self
            .names
            .iter()
            .zip(places)
            .try_for_each(|(topic, offsets)| client.tell_group(topic, &offsets.unwrap_or_default()));
        Ok(told.map_err(|cause| Problem::because(codes::GROUP_NOT_TOLD, cause).arg("name", group))?)
    }
}
