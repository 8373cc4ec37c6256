//! Files on local disk, HDFS and S3, behind one blocking interface.

pub mod codes;
mod finisher;
mod hdfs;
mod local;
mod pattern;
mod place;
mod reader;
mod s3;
mod store;

pub use finisher::{Finisher, sync_folders};
pub use pattern::{Wildcard, matching};
pub use place::{Entry, Place, is_storage_url};
pub use reader::Reader;
pub use store::{NewFile, Stat, runtime};
