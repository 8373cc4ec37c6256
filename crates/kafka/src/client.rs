//! A consumer, and the questions that it asks the brokers. librdkafka never gives up by itself, so patience is ours.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::{ClientContext, Offset, TopicPartitionList};
use samovar_model::{Problem, Problems, Result, names, secrets};
use samovar_step::codes::stopped;
use tokio_util::sync::CancellationToken;

use crate::{Brokers, codes};

/// By partition.
pub type Offsets = BTreeMap<i32, i64>;

/// For brokers that this program has never reached, whose address may well be wrong; and where no stop can end the wait.
pub const FIRST_PATIENCE: Duration = Duration::from_secs(6);

/// For those that it has, which may be restarting.
pub const PATIENCE: Duration = Duration::from_secs(120);

static REACHED: LazyLock<Mutex<HashSet<String>>> = LazyLock::new(Mutex::default);

/// Keeps the library's last complaint, which says more than its error codes.
#[derive(Default)]
pub struct Listener(Mutex<Option<String>>);

impl ClientContext for Listener {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        if facility == "FAIL" {
            let cause = message.rsplit_once("]: ").map_or(message, |(_, cause)| cause);
            *self.0.lock() = Some(cause.split(" (after ").next().unwrap_or_default().to_owned());
        }
    }

    fn error(&self, _: KafkaError, _: &str) {}
}

impl ConsumerContext for Listener {}

pub struct Client {
    pub consumer: BaseConsumer<Listener>,
    servers: String,
    /// How long it waits for brokers that it has reached.
    patience: Duration,
    stop: CancellationToken,
}

pub fn refused(servers: &str, cause: impl std::fmt::Display) -> Problems {
    Problem::because(codes::KAFKA_FAILED, secrets::masked(&cause.to_string())).arg("server", servers).into()
}

/// Whether waiting may help.
pub fn is_passing(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::*;
    let passing = [
        AllBrokersDown,
        BrokerTransportFailure,
        OperationTimedOut,
        TimedOutQueue,
        RequestTimedOut,
        Resolve,
        NetworkException,
        LeaderNotAvailable,
        NotLeaderForPartition,
        BrokerNotAvailable,
        ReplicaNotAvailable,
        OffsetNotAvailable,
        UnknownPartition,
        UnknownTopicOrPartition,
        FencedLeaderEpoch,
        UnknownLeaderEpoch,
        CoordinatorLoadInProgress,
        CoordinatorNotAvailable,
        NotCoordinator,
        WaitingForCoordinator,
        UnstableOffsetCommit,
        KafkaStorageError,
        BrokerDestroy,
    ];
    !matches!(error, KafkaError::MessageConsumptionFatal(_))
        && error.rdkafka_error_code().is_some_and(|code| passing.contains(&code))
}

pub fn list(topic: &str, offsets: impl Iterator<Item = (i32, Offset)>) -> KafkaResult<TopicPartitionList> {
    let mut list = TopicPartitionList::new();
    for (partition, offset) in offsets {
        list.add_partition_offset(topic, partition, offset)?;
    }
    Ok(list)
}

/// Those partitions that have one.
pub fn offsets_of(list: &TopicPartitionList) -> KafkaResult<Offsets> {
    let mut offsets = Offsets::new();
    for element in list.elements() {
        element.error()?;
        if let Offset::Offset(offset) = element.offset() {
            offsets.insert(element.partition(), offset);
        }
    }
    Ok(offsets)
}

impl Client {
    pub fn new(brokers: &Brokers, group: Option<&str>, patience: Duration, stop: &CancellationToken) -> Result<Self> {
        let usual = [
            ("group.id", group.unwrap_or("samovar")),
            ("enable.auto.commit", "false"),
            ("enable.partition.eof", "true"),
            ("auto.offset.reset", "error"),
            ("isolation.level", "read_committed"),
            ("check.crcs", "true"),
            ("queued.max.messages.kbytes", "16384"),
            ("queued.min.messages", "40000"),
            ("fetch.max.bytes", "8388608"),
            ("fetch.queue.backoff.ms", "2"),
            ("fetch.wait.max.ms", "20"),
        ];
        let mut config = brokers.config(&usual).map_err(|problems| problems.at("connection"))?;
        let consumer = config.set_log_level(RDKafkaLogLevel::Info).create_with_context(Listener::default());
        let consumer = consumer.map_err(|cause| refused(&brokers.servers, cause).at("connection"))?;
        Ok(Self { consumer, servers: brokers.servers.clone(), patience, stop: stop.clone() })
    }

    pub fn refused(&self, cause: impl std::fmt::Display) -> Problems {
        refused(&self.servers, cause)
    }

    /// Fails for an event that waiting will not mend. A group that is only a client's name need not be allowed.
    pub fn hear(&self, error: &KafkaError) -> Result<()> {
        match error.rdkafka_error_code() {
            Some(RDKafkaErrorCode::GroupAuthorizationFailed) => Ok(()),
            _ if is_passing(error) => Ok(()),
            Some(RDKafkaErrorCode::Authentication | RDKafkaErrorCode::SSL) => Err(self.unreachable(error)),
            _ => Err(self.refused(error)),
        }
    }

    fn unreachable(&self, error: &dyn std::fmt::Display) -> Problems {
        let cause = self.consumer.context().0.lock().take().unwrap_or_else(|| error.to_string());
        Problem::because(codes::KAFKA_UNREACHABLE, secrets::masked(&cause))
            .arg("server", &self.servers)
            .at("connection")
            .into()
    }

    /// Fails once the run is stopped, or nothing has been heard for too long `since`.
    pub fn bear(&self, since: Instant) -> Result<()> {
        let is_known = REACHED.lock().contains(&self.servers);
        if self.stop.is_cancelled() {
            Err(stopped())
        } else if since.elapsed() > if is_known { self.patience } else { FIRST_PATIENCE } {
            Err(self.unreachable(&"no answer"))
        } else {
            Ok(())
        }
    }

    /// Not while partitions are assigned, since it takes the events.
    pub fn ask<T>(&self, question: impl Fn(Duration) -> KafkaResult<T>) -> Result<T> {
        let (start, mut time) = (Instant::now(), Duration::from_millis(400));
        loop {
            match question(time) {
                Ok(answer) => {
                    REACHED.lock().insert(self.servers.clone());
                    return Ok(answer);
                }
                Err(error) if is_passing(&error) => time = (2 * time).min(Duration::from_secs(5)),
                Err(error) => return Err(self.refused(error)),
            }
            while let Some(event) = self.consumer.poll(Duration::from_millis(50)) {
                event.err().map_or(Ok(()), |error| self.hear(&error))?;
            }
            self.bear(start)?;
        }
    }

    pub fn topics(&self) -> Result<Vec<String>> {
        let metadata = self.ask(|time| self.consumer.fetch_metadata(None, time))?;
        let mut names: Vec<_> = metadata
            .topics()
            .iter()
            .map(|topic| topic.name().to_owned())
            .filter(|name| !name.starts_with("__"))
            .collect();
        names.sort();
        Ok(names)
    }

    pub fn partitions(&self, topic: &str) -> Result<Vec<i32>> {
        let found = self.ask(|time| {
            let metadata = self.consumer.fetch_metadata(Some(topic), time)?;
            let topic = metadata.topics().first();
            match topic.and_then(|topic| topic.error()).map(RDKafkaErrorCode::from) {
                Some(RDKafkaErrorCode::UnknownTopicOrPartition | RDKafkaErrorCode::UnknownTopic) => Ok(None),
                Some(code) => Err(KafkaError::MetadataFetch(code)),
                None => Ok(topic.map(|topic| topic.partitions().iter().map(|partition| partition.id()).collect())),
            }
        });
        let unknown = || {
            let known = self.topics().unwrap_or_default();
            names::unknown(codes::NO_SUCH_TOPIC, topic, known.iter().map(String::as_str)).into()
        };
        found?.ok_or_else(unknown)
    }

    /// The first offsets, the ends, or the first at a time. A partition with nothing after that time is left out.
    pub fn offsets(&self, topic: &str, partitions: &[i32], at: Offset) -> Result<Offsets> {
        let asked = || list(topic, partitions.iter().map(|partition| (*partition, at)));
        self.ask(|time| offsets_of(&self.consumer.offsets_for_times(asked()?, time)?))
    }

    /// What its group has for those partitions.
    pub fn of_group(&self, topic: &str, partitions: &[i32]) -> Result<TopicPartitionList> {
        let asked = || list(topic, partitions.iter().map(|partition| (*partition, Offset::Invalid)));
        self.ask(|time| {
            self.consumer.committed_offsets(asked()?, time).and_then(|found| offsets_of(&found).map(|_| found))
        })
    }

    pub fn tell_group(&self, topic: &str, offsets: &Offsets) -> KafkaResult<()> {
        let offsets = list(topic, offsets.iter().map(|(partition, offset)| (*partition, Offset::Offset(*offset))))?;
        self.consumer.commit(&offsets, CommitMode::Sync)
    }
}
