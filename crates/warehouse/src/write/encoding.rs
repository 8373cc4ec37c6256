//! How a load's files are written: the table's format, as the step's settings tune it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use arrow::datatypes::{Field, Schema};
use chrono_tz::Tz;
use indexmap::IndexMap;
use samovar_files::codec::Codec;
use samovar_files::fit::{self, Times};
use samovar_files::orc::{self, OrcOptions, OrcWriter};
use samovar_files::parquet::{self, ParquetOptions, ParquetWriter};
use samovar_files::sink::{Destination, RowFile};
use samovar_model::{Problem, Result};
use samovar_step::PlanContext;
use samovar_step::plan::Expr;

use crate::codes;
use crate::table::{Compression, Format, Table};
use crate::text::{Speller, TextSettings};

#[derive(Clone)]
pub enum Encoding {
    Parquet(ParquetOptions),
    Orc(OrcOptions),
    Text(Speller, Codec),
}

pub struct Tuning<'a> {
    pub compression: Option<Compression>,
    pub text: &'a TextSettings,
    pub parameters: &'a IndexMap<String, String>,
    /// That of the cluster, if the table is on one.
    pub zone: Option<Tz>,
    pub is_on_hdfs: bool,
    /// Whether a parameter has its effect elsewhere.
    pub is_heeded: &'a dyn Fn(&str) -> bool,
}

impl Encoding {
    /// Also gives the parameters that are for the file system.
    pub fn new(table: &Table, tuning: Tuning, cx: &PlanContext) -> Result<(Self, BTreeMap<String, String>)> {
        let (format, mut of_storage) = (table.format, BTreeMap::new());
        let (mut compression, mut sizes) = (table.compression, OrcOptions::new(orc::Compression::None));
        for (key, value) in tuning.parameters {
            let at = format!("hadoop-parameters/{key}");
            let size = |range: RangeInclusive<u64>| {
                let size =
                    parse_size::Config::new().with_binary().parse_size(value).ok().filter(|size| range.contains(size));
                let outside = || {
                    Problem::new(samovar_model::codes::OUT_OF_BOUNDS)
                        .arg("least", range.start())
                        .arg("most", range.end())
                        .at(&at)
                };
                size.map(|size| size as usize).ok_or_else(|| samovar_model::Problems::from(outside()))
            };
            match (format, key.replace("hive.exec.orc.default.", "orc.").as_str()) {
                (Format::Orc, "orc.buffer.size" | "orc.compress.size") => sizes.chunk_bytes = size(1 << 10..=4 << 20)?,
                (Format::Orc, "orc.stripe.size") => sizes.stripe_bytes = size(1 << 10..=1 << 30)?,
                (Format::Orc, "orc.row.index.stride") => sizes.group_rows = size(1000..=1 << 30)?,
                (_, key) if key == format.compression_key() => {
                    let other = || {
                        Problem::new(codes::OTHER_COMPRESSION)
                            .arg("name", value)
                            .arg("format", crate::table::word(format))
                            .at(&at)
                    };
                    compression = format.compression_named(value).ok_or_else(other)?;
                }
                (_, "dfs.replication") if tuning.is_on_hdfs => {
                    drop(of_storage.insert(key.clone(), size(1..=512)?.to_string()))
                }
                (_, "dfs.blocksize") if tuning.is_on_hdfs => {
                    drop(of_storage.insert(key.clone(), size(1 << 20..=1 << 40)?.to_string()))
                }
                _ if (tuning.is_heeded)(key) => {}
                _ => cx.warn(Problem::new(codes::PARAMETER_IGNORED).arg("name", key).at(&at)),
            }
        }
        if let Some(chosen) = tuning.compression {
            compression = format.allows(chosen).map_err(|problems| problems.at("compression"))?;
        }
        if format != Format::Text && *tuning.text != TextSettings::default() {
            cx.warn(Problem::new(codes::NOT_A_TEXT_TABLE).at("text"));
        }
        let encoding = match format {
            Format::Orc => {
                let compression = match compression {
                    Compression::Snappy => orc::Compression::Snappy,
                    Compression::Zlib => orc::Compression::Zlib,
                    Compression::Zstd => orc::Compression::Zstd,
                    _ => orc::Compression::None,
                };
                Self::Orc(OrcOptions { compression, ..sizes })
            }
            Format::Parquet | Format::Iceberg | Format::Hudi => {
                let compression = match compression {
                    Compression::Snappy => parquet::Compression::Snappy,
                    Compression::Gzip => parquet::Compression::Gzip,
                    Compression::Zstd => parquet::Compression::Zstd,
                    _ => parquet::Compression::None,
                };
                Self::Parquet(ParquetOptions {
                    compression,
                    for_hive: tuning.zone.filter(|_| format == Format::Parquet),
                    is_for_avro: format == Format::Hudi,
                })
            }
            Format::Text => {
                tuning.text.agree_with(&table.text)?;
                let codec = match compression {
                    Compression::Snappy | Compression::HadoopSnappy => Codec::Snappy,
                    Compression::Zstd => Codec::Zstd,
                    Compression::Gzip => Codec::Gzip,
                    Compression::Zlib => Codec::Zlib,
                    Compression::Bzip2 => Codec::Bzip2,
                    Compression::Lzo => Codec::Lzop,
                    Compression::LzoDeflate => Codec::Lzo,
                    Compression::None => Codec::None,
                };
                Self::Text(
                    Speller { layout: table.text.clone(), settings: tuning.text.clone(), zone: cx.project.zone },
                    codec,
                )
            }
        };
        Ok((encoding, of_storage))
    }

    /// `value`, of the column's plain type, as a file takes it. One that the file would change makes a bad row.
    pub fn checked(&self, value: Expr, column: &Field) -> Result<Expr> {
        match self {
            Self::Orc(_) => Ok(fit::checked(value, column, Times::Orc)),
            Self::Parquet(options) => {
                Ok(fit::checked(value, column, options.for_hive.map_or(Times::Exactly, Times::In)))
            }
            Self::Text(speller, _) => speller.checked(fit::checked(value, column, Times::AsText), column),
        }
    }

    pub fn suffix(&self) -> String {
        match self {
            Self::Parquet(_) => ".parquet".to_owned(),
            Self::Orc(_) => ".orc".to_owned(),
            Self::Text(_, codec) => format!(".txt{}", codec.suffix()),
        }
    }

    pub fn create(&self, to: Destination, columns: &Schema) -> Result<Box<dyn RowFile>> {
        Ok(match self {
            Self::Parquet(options) => Box::new(ParquetWriter::create(to, columns, *options)?),
            Self::Orc(options) => Box::new(OrcWriter::create(to, columns.fields(), *options)?),
            Self::Text(speller, codec) => Box::new(speller.create(to, *codec)?),
        })
    }
}
