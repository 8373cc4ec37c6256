//! One run's transaction in one cluster. Its receipt is an offset of a group of its own, sent within the transaction.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use rdkafka::consumer::Consumer;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{BaseRecord, DeliveryResult, Producer, ProducerContext, ThreadedProducer};
use rdkafka::{ClientContext, Offset, TopicPartitionList};
use samovar_model::Result;
use samovar_step::codes::stopped;
use samovar_step::progress::Checkpoints;
use samovar_step::target::{Receipt, Remote, Witness};
use tokio_util::sync::CancellationToken;

use crate::Brokers;
use crate::client::{Client, PATIENCE, refused};

/// Keeps the first message's failure.
#[derive(Default)]
struct Deliveries(Mutex<Option<KafkaError>>);

impl ClientContext for Deliveries {}

impl ProducerContext for Deliveries {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult, (): ()) {
        if let Err((error, _)) = result {
            self.0.lock().get_or_insert_with(|| error.clone());
        }
    }
}

pub struct Transaction {
    producer: ThreadedProducer<Deliveries>,
    brokers: Brokers,
    pub topics: Mutex<BTreeSet<String>>,
    is_open: AtomicBool,
    stop: CancellationToken,
}

fn name_of(job: &str) -> String {
    format!("samovar-{job}")
}

impl Transaction {
    /// That of a `job` first ends whatever an earlier run of the job has left open.
    pub fn begin(brokers: &Brokers, job: Option<&str>, stop: &CancellationToken) -> Result<Self> {
        let name = name_of(job.unwrap_or(&uuid::Uuid::new_v4().simple().to_string()));
        let usual = [
            ("transactional.id", name.as_str()),
            // The most that brokers allow unless they are told otherwise.
            ("transaction.timeout.ms", "900000"),
            ("message.timeout.ms", "120000"),
            // As Java's clients do, so that a key goes to the same partition from either.
            ("partitioner", "murmur2_random"),
            ("compression.type", "lz4"),
            ("linger.ms", "10"),
            ("queue.buffering.max.kbytes", "32768"),
        ];
        let failed = |cause| refused(&brokers.servers, cause);
        let producer: ThreadedProducer<_> =
            brokers.config(&usual)?.create_with_context(Deliveries::default()).map_err(failed)?;
        producer.init_transactions(PATIENCE).and_then(|()| producer.begin_transaction()).map_err(failed)?;
        Ok(Self {
            producer,
            brokers: brokers.clone(),
            topics: Mutex::default(),
            is_open: true.into(),
            stop: stop.clone(),
        })
    }

    fn failed(&self, cause: KafkaError) -> samovar_model::Problems {
        refused(&self.brokers.servers, self.producer.context().0.lock().clone().unwrap_or(cause))
    }

    fn wait(&self) -> Result<()> {
        let failure = self.producer.context().0.lock().clone();
        failure.map_or(Ok(()), |cause| Err(self.failed(cause)))?;
        std::thread::sleep(Duration::from_millis(2));
        if self.stop.is_cancelled() { Err(stopped()) } else { Ok(()) }
    }

    /// False if the message is too large.
    pub fn send(&self, mut message: BaseRecord<[u8], [u8]>) -> Result<bool> {
        loop {
            message = match self.producer.send(message) {
                Ok(()) => return Ok(true),
                Err((KafkaError::MessageProduction(RDKafkaErrorCode::MessageSizeTooLarge), _)) => return Ok(false),
                Err((KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull), message)) => {
                    self.wait().map(|()| message)?
                }
                Err((cause, _)) => return Err(self.failed(cause)),
            };
        }
    }
}

impl Remote for Transaction {
    fn prepare(&self, receipt: Option<&Receipt>, _: &Checkpoints, _: bool) -> Result<()> {
        while self.producer.flush(Duration::ZERO).is_err() {
            self.wait()?;
        }
        self.wait()?;
        let Some(Receipt { job, commit, .. }) = receipt else { return Ok(()) };
        let group = Client::new(&self.brokers, Some(&name_of(job)), PATIENCE, &self.stop)?.consumer.group_metadata();
        let mut offsets = TopicPartitionList::new();
        for topic in self.topics.lock().iter() {
            let mut element = offsets.add_partition(topic, 0);
            element.set_metadata(commit);
            element.set_offset(Offset::Offset(0)).map_err(|cause| self.failed(cause))?;
        }
        let group = group.ok_or_else(|| samovar_model::Problem::internal("a consumer has no group"))?;
        self.producer.send_offsets_to_transaction(&offsets, &group, PATIENCE).map_err(|cause| self.failed(cause))
    }

    fn commit(&self) -> Result<()> {
        self.is_open.store(false, Relaxed);
        self.producer.commit_transaction(PATIENCE).map_err(|cause| self.failed(cause))
    }

    /// Kafka drops an idle group by itself.
    fn forget(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn has_committed(&self) -> bool {
        false
    }
}

impl Drop for Transaction {
    /// Readers wait at an open transaction until it ends.
    fn drop(&mut self) {
        if self.is_open.load(Relaxed) {
            let _ = self.producer.abort_transaction(Duration::from_secs(5));
        }
    }
}

pub struct Receipts {
    pub brokers: Brokers,
    pub system: String,
    pub topic: String,
}

impl Witness for Receipts {
    fn system(&self) -> &str {
        &self.system
    }

    fn last_commit(&self, job: &str) -> Result<Option<String>> {
        let stop = CancellationToken::new();
        let client = Client::new(&self.brokers, Some(&name_of(job)), PATIENCE, &stop)?;
        client.partitions(&self.topic)?;
        drop(Transaction::begin(&self.brokers, Some(job), &stop)?);
        let found = client.of_group(&self.topic, &[0])?;
        Ok(found
            .elements()
            .first()
            .filter(|found| found.offset() != Offset::Invalid)
            .map(|found| found.metadata().to_owned()))
    }
}
