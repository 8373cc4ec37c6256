//! The messages of one topic between two sets of offsets. Transactions and compaction leave gaps, so the end of a
//! partition is never found by counting.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use rdkafka::consumer::Consumer;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message, Offset};
use samovar_model::{Problem, Result};

use crate::client::{self, Client, Offsets};
use crate::{codes, offsets};

pub struct Reading {
    pub topic: String,
    /// Of the message that is to be read next.
    pub next: Offsets,
    pub ends: Offsets,
    /// The partitions that have not reached their ends, once reading has begun.
    open: Option<HashSet<i32>>,
}

impl Reading {
    pub fn new(topic: &str, next: Offsets, ends: Offsets) -> Self {
        Self { topic: topic.to_owned(), next, ends, open: None }
    }

    pub fn left(&self) -> u64 {
        self.ends.iter().map(|(partition, end)| (end - self.next[partition]).max(0) as u64).sum()
    }

    /// Fails if the broker no longer has the next messages. `others` are the places in the step's other topics.
    pub fn verify(&self, client: &Client, others: &[&Self]) -> Result<()> {
        let earliest = client.offsets(&self.topic, &Vec::from_iter(self.ends.keys().copied()), Offset::Beginning)?;
        let problem = |code, partition: &i32| {
            Problem::new(code)
                .arg("partition", format!("{}-{partition}", self.topic))
                .arg("offset", self.next[partition])
        };
        for (partition, next) in &self.next {
            let (first, end) =
                (earliest.get(partition).copied().unwrap_or(0), self.ends.get(partition).copied().unwrap_or(0));
            if *next > end {
                return Err(problem(codes::OFFSETS_AHEAD, partition).arg("end", end).into());
            } else if *next < first {
                let left = self
                    .next
                    .iter()
                    .map(|(partition, next)| (*partition, *next.max(earliest.get(partition).unwrap_or(&0))))
                    .collect();
                let others =
                    others.iter().filter(|other| other.topic != self.topic).map(|other| (&other.topic, &other.next));
                let position = offsets::spelled([(&self.topic, &left)].into_iter().chain(others));
                return Err(problem(codes::OFFSETS_DELETED, partition)
                    .arg("earliest", first)
                    .arg("position", position)
                    .into());
            }
        }
        Ok(())
    }

    fn assign(&self, client: &Client, partitions: &HashSet<i32>) -> Result<()> {
        let from = client::list(
            &self.topic,
            partitions.iter().map(|partition| (*partition, Offset::Offset(self.next[partition]))),
        );
        from.and_then(|from| client.consumer.assign(&from)).map_err(|cause| client.refused(cause))
    }

    /// Hands messages to `take` until that has enough. False when there are no more.
    pub fn read(&mut self, client: &Client, mut take: impl FnMut(&BorrowedMessage) -> bool) -> Result<bool> {
        let mut open = match self.open.take() {
            Some(open) => open,
            None => {
                let open = self
                    .ends
                    .iter()
                    .filter(|(partition, end)| self.next[partition] < **end)
                    .map(|(partition, _)| *partition)
                    .collect();
                self.assign(client, &open).map(|()| open)?
            }
        };
        let (mut wants_more, mut silent_since) = (true, None);
        while wants_more && !open.is_empty() {
            let (partition, reached) = match client.consumer.poll(Duration::from_millis(100)) {
                Some(Ok(message)) => {
                    let (partition, offset) = (message.partition(), message.offset());
                    silent_since = None;
                    let Some((next, end)) = self.next.get_mut(&partition).zip(self.ends.get(&partition)) else {
                        continue;
                    };
                    if (*next..*end).contains(&offset) {
                        wants_more = take(&message);
                    }
                    *next = (offset + 1).clamp(*next, *end);
                    if *next < *end {
                        continue;
                    }
                    (partition, *end)
                }
                // The markers of transactions have been passed unseen.
                Some(Err(KafkaError::PartitionEOF(partition))) => {
                    let passed = client.consumer.position().and_then(|all| client::offsets_of(&all));
                    (partition, passed.map_err(|cause| client.refused(cause))?.get(&partition).copied().unwrap_or(0))
                }
                Some(Err(error)) if error.rdkafka_error_code() == Some(RDKafkaErrorCode::AutoOffsetReset) => {
                    self.assign(client, &HashSet::new()).and_then(|()| self.verify(client, &[]))?;
                    return Err(client.refused(error));
                }
                event => {
                    event.and_then(Result::err).map_or(Ok(()), |error| client.hear(&error))?;
                    client.bear(*silent_since.get_or_insert_with(Instant::now))?;
                    continue;
                }
            };
            if open.remove(&partition) {
                self.next.entry(partition).and_modify(|next| *next = reached.clamp(*next, self.ends[&partition]));
                let done = client::list(&self.topic, [(partition, Offset::Invalid)].into_iter());
                done.and_then(|done| client.consumer.pause(&done)).map_err(|cause| client.refused(cause))?;
            }
        }
        let has_more = !open.is_empty();
        if !has_more {
            self.assign(client, &open)?;
        }
        self.open = Some(open);
        Ok(has_more)
    }
}
