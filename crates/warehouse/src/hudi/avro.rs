//! The Avro records of a timeline, with the fields that are used here. Hudi's readers fill in the others.

use apache_avro::types::Value as Avro;
use apache_avro::{Reader, Schema, from_avro_datum, to_avro_datum};
use samovar_model::{Problem, Result};
use samovar_storage::Place;
use serde_json::{Value, json};

use super::broken;

fn record<const N: usize>(name: &str, fields: [(&str, Value); N]) -> Value {
    let field = |(name, kind): (&str, Value)| match kind.get(0) {
        Some(first) if first == "null" => json!({ "name": name, "type": kind, "default": null }),
        _ => json!({ "name": name, "type": kind }),
    };
    json!({ "type": "record", "name": name, "namespace": "org.apache.hudi.avro.model", "fields": fields.map(field).as_slice() })
}

fn maybe(kind: impl Into<Value>) -> Value {
    json!(["null", kind.into()])
}

fn array(items: impl Into<Value>) -> Value {
    json!({ "type": "array", "items": items.into() })
}

fn map(values: impl Into<Value>) -> Value {
    json!({ "type": "map", "values": values.into() })
}

fn text(name: &str) -> (&str, Value) {
    (name, "string".into())
}

fn texts(name: &str) -> (&str, Value) {
    (name, array("string"))
}

fn optional(name: &str) -> (&str, Value) {
    (name, maybe("string"))
}

fn version() -> (&'static str, Value) {
    ("version", json!(["int", "null"]))
}

pub fn requested_replace() -> Value {
    record("HoodieRequestedReplaceMetadata", [optional("operationType")])
}

pub fn compaction_plan() -> Value {
    let operation = [
        optional("baseInstantTime"),
        ("deltaFilePaths", maybe(array("string"))),
        optional("dataFilePath"),
        optional("fileId"),
        optional("partitionPath"),
        ("metrics", maybe(map("double"))),
    ];
    let operations = maybe(array(record("HoodieCompactionOperation", operation)));
    record("HoodieCompactionPlan", [("operations", operations), ("extraMetadata", maybe(map("string"))), version()])
}

fn instant_info() -> Value {
    record("HoodieInstantInfo", [text("commitTime"), text("action")])
}

pub fn rollback_plan() -> Value {
    let requests = array(record("HoodieRollbackRequest", [text("partitionPath"), texts("filesToBeDeleted")]));
    let fields = [("instantToRollback", maybe(instant_info())), ("RollbackRequests", maybe(requests)), version()];
    record("HoodieRollbackPlan", fields)
}

pub fn rollback() -> Value {
    let partition = [text("partitionPath"), texts("successDeleteFiles"), texts("failedDeleteFiles")];
    let fields = [
        text("startRollbackTime"),
        ("timeTakenInMillis", "long".into()),
        ("totalFilesDeleted", "int".into()),
        texts("commitsRollback"),
        ("partitionMetadata", map(record("HoodieRollbackPartitionMetadata", partition))),
        ("instantsRollback", array(instant_info())),
    ];
    record("HoodieRollbackMetadata", fields)
}

pub fn clean_plan() -> Value {
    let file = record("HoodieCleanFileInfo", [optional("filePath"), ("isBootstrapBaseFile", maybe("boolean"))]);
    let earliest = record("HoodieActionInstant", [text("timestamp"), text("action"), text("state")]);
    let fields = [
        ("earliestInstantToRetain", maybe(earliest)),
        text("policy"),
        ("filePathsToBeDeletedPerPartition", maybe(map(array(file)))),
        version(),
    ];
    record("HoodieCleanerPlan", fields)
}

pub fn clean() -> Value {
    let partition = [
        text("partitionPath"),
        text("policy"),
        texts("deletePathPatterns"),
        texts("successDeleteFiles"),
        texts("failedDeleteFiles"),
    ];
    let fields = [
        text("startCleanTime"),
        ("timeTakenInMillis", "long".into()),
        ("totalFilesDeleted", "int".into()),
        text("earliestCommitToRetain"),
        text("lastCompletedCommitTimestamp"),
        ("partitionMetadata", map(record("HoodieCleanPartitionMetadata", partition))),
        version(),
    ];
    record("HoodieCleanMetadata", fields)
}

/// Both kinds of commit, as the archive holds them.
pub fn commit(name: &str) -> Value {
    let count = |name| (name, maybe("long"));
    let stat = [
        optional("fileId"),
        optional("path"),
        optional("prevCommit"),
        optional("partitionPath"),
        count("numWrites"),
        count("numDeletes"),
        count("numUpdateWrites"),
        count("numInserts"),
        count("totalWriteBytes"),
        count("fileSizeInBytes"),
    ];
    let fields = [
        ("partitionToWriteStats", maybe(map(array(record("HoodieWriteStat", stat))))),
        ("partitionToReplaceFileIds", maybe(map(array("string")))),
        ("extraMetadata", maybe(map("string"))),
        optional("operationType"),
    ];
    record(name, fields)
}

/// An instant in the archive, whose metadata is in `field`.
pub fn archived(field: &str, metadata: Value) -> Value {
    let fields = [(field, maybe(metadata)), optional("commitTime"), optional("actionType"), optional("actionState")];
    record("HoodieArchivedMetaEntry", fields)
}

pub fn datum(schema: &Value, value: Value) -> Result<Vec<u8>> {
    let encoded = Schema::parse(schema).and_then(|schema| to_avro_datum(&schema, Avro::from(value).resolve(&schema)?));
    Ok(encoded.map_err(Problem::internal)?)
}

/// A file of one record.
pub fn file(schema: &Value, value: Value) -> Result<Vec<u8>> {
    Ok(container(&schema.to_string(), &[datum(schema, value)?]))
}

/// A file of records that are encoded already. The library's writer takes only values.
pub fn container(schema: &str, records: &[impl AsRef<[u8]>]) -> Vec<u8> {
    const SYNC: &[u8; 16] = b"samovar-hudi-end";
    let long = |number: usize| to_avro_datum(&Schema::Long, number as i64).unwrap_or_default();
    let sized = |text: &str| [long(text.len()), text.into()].concat();
    let mut file = [b"Obj\x01".into(), long(1), sized("avro.schema"), sized(schema), long(0), SYNC.into()].concat();
    for records in records.chunks(4096) {
        file.extend([long(records.len()), long(records.iter().map(|record| record.as_ref().len()).sum())].concat());
        records.iter().for_each(|record| file.extend_from_slice(record.as_ref()));
        file.extend(SYNC);
    }
    file
}

/// The schema and the one record of a file.
pub fn read(bytes: &[u8], file: &Place) -> Result<(Value, Value)> {
    let mut reader = Reader::new(bytes).map_err(|cause| broken(file, cause))?;
    let record =
        reader.next().unwrap_or(Ok(Avro::Null)).and_then(Value::try_from).map_err(|cause| broken(file, cause))?;
    Ok((serde_json::to_value(reader.writer_schema()).map_err(|cause| broken(file, cause))?, record))
}

/// The keys of a block of deletes, each with its ordering value.
pub fn deletes(mut datum: &[u8]) -> apache_avro::AvroResult<Vec<(String, Avro)>> {
    // A date, a decimal, a time and a timestamp are the last four.
    let kinds = ["boolean", "int", "long", "float", "double", "bytes", "string", "long", "bytes", "long", "long"];
    let wrappers = kinds.iter().enumerate().map(|(index, kind)| record(&format!("W{index}"), [("value", json!(kind))]));
    let ordering = ["null".into()].into_iter().chain(wrappers).collect();
    let schema = array(record("Delete", [optional("key"), optional("partition"), ("ordering", ordering)]));
    let Avro::Array(deletes) = from_avro_datum(&Schema::parse(&schema)?, &mut datum, None)? else {
        return Ok(Vec::new());
    };
    fn inner(value: Avro) -> Avro {
        match value {
            Avro::Union(_, value) => inner(*value),
            Avro::Record(mut fields) => fields.pop().map_or(Avro::Null, |(_, value)| inner(value)),
            plain => plain,
        }
    }
    let delete = |delete: Avro| match &delete {
        Avro::Record(fields) => match inner(fields.first()?.1.clone()) {
            Avro::String(key) => Some((key, inner(delete))),
            _ => None,
        },
        _ => None,
    };
    Ok(deletes.into_iter().filter_map(delete).collect())
}
