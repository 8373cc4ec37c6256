//! Kafka topics, on librdkafka. A reader never joins a group: it is given its partitions and its offsets, which move
//! only with a run's commit.

mod brokers;
mod client;
pub mod codes;
mod input;
mod offsets;
mod output;
mod reading;
mod source;
mod transaction;

pub use brokers::Brokers;
pub use input::KafkaInput;
pub use output::KafkaOutput;
