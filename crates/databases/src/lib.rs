//! Steps that read MySQL, MariaDB, PostgreSQL and SQLite. Every session is read-only.

mod address;
pub mod codes;
mod input;
mod mysql;
mod postgres;
mod ranges;
mod session;
mod source;
mod sqlite;
mod wire;

pub use input::TableInput;
