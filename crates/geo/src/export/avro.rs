//! GeoMesa's Avro: a version, the id, and the attributes, with times as milliseconds.

use std::io::Write;
use std::sync::Arc;

use apache_avro::types::Value as Datum;
use apache_avro::{Schema, Writer};
use arrow::array::{AsArray, RecordBatch};
use arrow::datatypes::DataType;
use samovar_files::sink::{Destination, RowFile};
use samovar_model::{Problem, Result};
use samovar_step::jobs::{self, Jobs, Next};
use samovar_storage::NewFile;
use serde_json::json;

use super::{Attribute, Contents};
use crate::kind::Kind;
use crate::value::Value;

const VERSION: i32 = 4;

struct Encoding {
    contents: Arc<Contents>,
    schema: Schema,
    names: Vec<String>,
    marker: [u8; 16],
}

struct AvroFile {
    encoding: Arc<Encoding>,
    to: Destination,
    file: NewFile,
    jobs: Jobs<Vec<u8>>,
}

/// Any sign but a letter or a digit is `_` and its bytes in hex, as is a digit at the start.
fn encoded(name: &str) -> String {
    let sign = |(index, sign): (usize, char)| match sign.is_ascii_alphabetic() || (sign.is_ascii_digit() && index > 0) {
        true => sign.to_string(),
        false => format!("_{}", hex::encode(sign.to_string())),
    };
    name.chars().enumerate().map(sign).collect()
}

/// A decimal is its digits, since a double would lose some.
fn kind(attribute: &Attribute) -> Kind {
    if matches!(attribute.field, DataType::Decimal128(..)) { Kind::String } else { attribute.kind }
}

impl Encoding {
    fn blocks(&self, rows: &RecordBatch) -> Result<Vec<u8>> {
        let kinds = Vec::from_iter(self.contents.attributes.iter().map(kind));
        let mut columns = kinds
            .iter()
            .zip(&rows.columns()[1..])
            .map(|(kind, array)| kind.values(array))
            .collect::<Result<Vec<_>>>()?;
        let mut writer = Writer::append_to(&self.schema, Vec::new(), self.marker);
        for (row, id) in rows.column(0).as_string::<i32>().iter().enumerate() {
            let datum = |(values, kind): (&mut Vec<Value>, &Kind)| {
                let datum = match std::mem::take(&mut values[row]) {
                    Value::Null | Value::Geometry(_) => return Datum::Union(1, Datum::Null.into()),
                    Value::Long(number) if *kind == Kind::Integer => Datum::Int(number as i32),
                    Value::Double(number) if *kind == Kind::Float => Datum::Float(number as f32),
                    Value::Long(number) => Datum::Long(number),
                    Value::Double(number) => Datum::Double(number),
                    Value::Boolean(is) => Datum::Boolean(is),
                    Value::Time(micros) => Datum::Long(micros / 1000),
                    Value::Text(text) => Datum::String(text.into_owned()),
                    Value::Bytes(bytes) => Datum::Bytes(bytes),
                };
                Datum::Union(0, datum.into())
            };
            let all = [Datum::Int(VERSION), Datum::String(id.unwrap_or_default().to_owned())]
                .into_iter()
                .chain(columns.iter_mut().zip(&kinds).map(datum));
            writer.append(Datum::Record(self.names.iter().cloned().zip(all).collect())).map_err(Problem::internal)?;
        }
        Ok(writer.into_inner().map_err(Problem::internal)?)
    }
}

pub fn create(contents: Arc<Contents>, to: Destination) -> Result<Box<dyn RowFile>> {
    let declared = |attribute| match kind(attribute) {
        Kind::Integer => "int".to_owned(),
        Kind::Date => "long".to_owned(),
        Kind::Geometry(_) => "bytes".to_owned(),
        other => other.to_string().to_lowercase(),
    };
    let attributes =
        contents.attributes.iter().map(|attribute| (encoded(&attribute.name), json!([declared(attribute), "null"])));
    let fields = Vec::from_iter(
        [("__version__".to_owned(), json!("int")), ("__fid__".to_owned(), json!("string"))]
            .into_iter()
            .chain(attributes),
    );
    let listed = Vec::from_iter(fields.iter().map(|(name, kind)| json!({ "name": name, "type": kind })));
    let schema = Schema::parse(
        &json!({ "type": "record", "name": encoded(&contents.name), "namespace": "org.geomesa", "fields": listed }),
    )
    .map_err(Problem::internal)?;
    let marker = uuid::Uuid::new_v4().into_bytes();
    let stored = contents.attributes.iter().map(|attribute| Attribute { kind: kind(attribute), ..attribute.clone() });
    let specs = Contents { name: String::new(), attributes: stored.collect(), ..*contents }.specs();
    let mut header = Writer::builder().schema(&schema).writer(Vec::new()).marker(marker).build();
    for (key, value) in
        [("version", "1".to_owned()), ("sft.name", contents.name.clone()), ("sft.spec", specs.join(","))]
    {
        header.add_user_metadata(key.to_owned(), value).map_err(Problem::internal)?;
    }
    let (mut file, jobs) = (to.create()?, Jobs::new(2 * jobs::cores(), to.cx.busy_nanos.clone()));
    file.write_all(&header.into_inner().map_err(Problem::internal)?).map_err(|cause| to.failed(cause))?;
    let encoding = Encoding { contents, schema, names: fields.into_iter().map(|(name, _)| name).collect(), marker };
    Ok(Box::new(AvroFile { encoding: encoding.into(), to, file, jobs }))
}

impl AvroFile {
    fn append(&mut self, next: Next<Vec<u8>>) -> Result<()> {
        while let Some(blocks) = next(&mut self.jobs)? {
            self.file.write_all(&blocks).map_err(|cause| self.to.failed(cause))?;
        }
        Ok(())
    }
}

impl RowFile for AvroFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let encoding = self.encoding.clone();
        self.jobs.start(move || encoding.blocks(&rows));
        self.append(Jobs::ready)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.append(Jobs::wait)?;
        self.to.finish(self.file).map(drop).map_err(|cause| self.to.failed(cause))
    }
}
