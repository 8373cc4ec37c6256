//! The steps that work with a database.

pub mod codes;
mod description;
mod dimensions;
mod reads;
mod scripts;
pub mod servers;
mod surroundings;
mod tables;
mod topics;
mod writes;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    apart(&["TableInput"], "table-input", reads::input),
    after(&["DBLookup"], "table-lookup", reads::lookup),
    after(&["DBJoin"], "table-join", reads::join),
    after(&["TableExists", "ColumnExists"], "table-exists", reads::exists),
    after(&["TableOutput", "VerticaBulkLoader"], "table-output", writes::output),
    after(&["InsertUpdate"], "table-output", writes::upsert),
    after(&["Update"], "table-output", writes::update),
    after(&["Delete"], "table-output", writes::delete),
    after(&["SynchronizeAfterMerge"], "table-change", writes::synchronize),
    after(&["PGBulkLoader", "MySQLBulkLoader", "OraBulkLoader", "GPBulkLoader"], "table-output", writes::bulk),
    after(&["DimensionLookup"], "dimension", dimensions::dimension),
    after(&["CombinationLookup"], "dimension", dimensions::combination),
    apart(&["ExecSQL"], "execute-sql", scripts::script),
    after(&["ExecSQLRow"], "execute-sql", scripts::of_rows),
    after(&["KafkaProducerOutput"], "kafka-output", topics::output),
];
