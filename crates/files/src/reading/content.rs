use std::io::Read;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, StringArray};
use arrow::datatypes::DataType;
use encoding_rs::Encoding;
use samovar_model::{Problem, Result};
use samovar_step::{Category, Inputs, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Details, Pattern, Pieces, Reader, Searches};
use crate::paths::Named;
use crate::{codes, csv};

const MAX_MEGABYTES: u64 = 256;

/// Gives a row for each file, with all that it holds. A file may have 256 MB.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct FileContent {
    path: Option<Pattern>,
    #[serde(default)]
    files: Searches,
    /// The name of the content's field.
    #[serde(default = "content")]
    field: String,
    /// Gives the file's bytes as they are. Text is unpacked as its suffix says.
    #[serde(default)]
    binary: bool,
    /// That of text, such as utf-8 or gbk. A byte-order mark overrides it.
    #[serde(default = "csv::utf8")]
    encoding: String,
    /// Gives no row for an empty file.
    #[serde(default)]
    skip_empty: bool,
    #[serde(default)]
    details: Details,
}

fn content() -> String {
    "content".to_owned()
}

impl Step for FileContent {
    const TYPE: &str = "file-content";
    const TITLE: &str = "Whole files";
    const CATEGORY: Category = Category::Input;
    const INPUTS: Inputs = super::INPUTS;
    const ALIASES: &[&str] = &["Load file content in memory", "文件内容加载至内存"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let encoding = (!self.binary).then(|| csv::encoding(&self.encoding)).transpose()?;
        let kind = if self.binary { DataType::Binary } else { DataType::Utf8 };
        let fields = vec![(self.field.clone(), cx.conversion(&kind.into())?)];
        let reader = Whole { encoding, skips_empty: self.skip_empty };
        super::plan(reader, fields, (&self.path, &self.files, &self.details), cx)
    }
}

struct Whole {
    /// `None` for bytes.
    encoding: Option<&'static Encoding>,
    skips_empty: bool,
}

fn bytes(file: &Named, encoding: Option<&'static Encoding>) -> Result<Vec<u8>> {
    file.refuse_device()?;
    let (mut bytes, most) = (Vec::new(), MAX_MEGABYTES << 20);
    let opened = encoding
        .map_or_else(|| file.place.stream(), |encoding| csv::decode_text(&file.place, encoding, Arc::default()));
    opened
        .and_then(|stream| stream.take(most + 1).read_to_end(&mut bytes))
        .map_err(|cause| file.cannot_unpack(cause))?;
    if bytes.len() as u64 > most {
        return Err(Problem::new(codes::FILE_TOO_LARGE).arg("limit", MAX_MEGABYTES).file(&file.shown).into());
    }
    Ok(bytes)
}

pub fn text(file: &Named, encoding: &'static Encoding) -> Result<String> {
    String::from_utf8(bytes(file, Some(encoding))?).map_err(|cause| {
        let line = 1 + memchr::memchr_iter(b'\n', &cause.as_bytes()[..cause.utf8_error().valid_up_to()]).count();
        Problem::new(codes::WRONG_ENCODING).arg("encoding", encoding.name()).file(&file.shown).line(line as u64).into()
    })
}

impl Reader for Whole {
    fn open(self: Arc<Self>, file: &Named) -> Result<Pieces> {
        let (is_empty, value): (bool, ArrayRef) = match self.encoding {
            Some(encoding) => {
                text(file, encoding).map(|text| (text.is_empty(), Arc::new(StringArray::from(vec![text])) as _))?
            }
            None => {
                bytes(file, None).map(|bytes| (bytes.is_empty(), Arc::new(BinaryArray::from_vec(vec![&bytes])) as _))?
            }
        };
        if is_empty && self.skips_empty {
            return Ok(Box::new(std::iter::empty()));
        }
        Ok(super::one_piece(vec![1], (vec![value], Vec::new())))
    }
}
