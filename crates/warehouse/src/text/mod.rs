//! Text tables, as Hive's LazySimpleSerDe has them: no quotes, and a separator for each level of nesting.

mod cells;
mod layout;
mod settings;
mod source;
mod spark;

pub use cells::Speller;
pub use layout::Layout;
pub use settings::TextSettings;
