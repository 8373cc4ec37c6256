//! Steps that read and write files, and the formats that tables share with them.

pub mod archive;
mod bad_rows;
mod calendar;
pub mod codec;
pub mod codes;
pub mod csv;
pub mod fit;
mod json;
pub mod lines;
pub mod messages;
pub mod orc;
pub mod parquet;
pub mod paths;
mod pile;
mod reading;
mod siblings;
pub mod sink;
pub mod source;
pub mod spark;
mod strings;
mod text;
mod varint;

use samovar_step::StepKind;

pub use self::bad_rows::BadRowsInput;
pub use self::csv::{CsvInput, CsvOutput, Encoder as CsvEncoder, decode_text};
pub use self::json::{Cutter as JsonCutter, Encoder as JsonEncoder, JsonInput, JsonOutput};
pub use self::orc::{OrcInput, OrcOutput};
pub use self::parquet::{ParquetInput, ParquetOutput};

/// Of a row of any text format. Beyond it, most likely a quote was left open.
pub const MAX_ROW_MEGABYTES: usize = 64;

/// In the palette's order.
pub fn kinds() -> Vec<StepKind> {
    vec![
        StepKind::of::<CsvInput>(),
        StepKind::of::<ParquetInput>(),
        StepKind::of::<OrcInput>(),
        StepKind::of::<JsonInput>(),
        StepKind::of::<text::TextInput>(),
        StepKind::of::<reading::PropertiesInput>(),
        StepKind::of::<reading::FileContent>(),
        StepKind::of::<reading::FileList>(),
        StepKind::of::<BadRowsInput>(),
        StepKind::of::<CsvOutput>(),
        StepKind::of::<text::TextOutput>(),
        StepKind::of::<JsonOutput>(),
        StepKind::of::<ParquetOutput>(),
        StepKind::of::<OrcOutput>(),
    ]
}
