//! A text file whose batches are encoded and compressed on all cores.

use std::io::Write;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::DataType;
use encoding_rs::{Encoding, UTF_8};
use samovar_model::{Problem, Result};
use samovar_step::formula::kernel::Kernel;
use samovar_step::jobs::{self, Jobs};
use samovar_storage::NewFile;

use crate::codec::{Codec, Packed, Packer};
use crate::codes;
use crate::sink::{Destination, RowFile};

pub type Render = Arc<dyn Fn(&RecordBatch) -> Result<String> + Send + Sync>;

pub struct LineFile {
    to: Destination,
    file: NewFile,
    render: Render,
    encoding: &'static Encoding,
    packer: Packer,
    jobs: Jobs<Packed>,
}

impl LineFile {
    /// `start` stands before the first row.
    pub fn create(
        to: Destination,
        start: String,
        render: Render,
        encoding: &'static Encoding,
        codec: Codec,
    ) -> Result<Self> {
        let (file, jobs) = (to.create()?, Jobs::new(2 * jobs::cores(), to.cx.busy_nanos.clone()));
        let mut this = Self { to, file, render, encoding, packer: Packer::new(codec), jobs };
        this.file.write_all(&this.packer.start()).map_err(|cause| this.to.failed(cause))?;
        if !start.is_empty() {
            this.add(move || Ok(start));
        }
        Ok(this)
    }

    /// `render` starts each row with the `between` bytes that part it from the one before, which the first row loses.
    /// `end` follows the last.
    pub fn framed(self, between: usize, end: String) -> Box<dyn RowFile> {
        Box::new(Framed { file: self, between: Some(between).filter(|bytes| *bytes > 0), end })
    }

    pub fn add(&mut self, text: impl FnOnce() -> Result<String> + Send + 'static) {
        let (encoding, codec, to) = (self.encoding, self.packer.codec, self.to.clone());
        self.jobs.start(move || {
            let text = text()?;
            let bytes = if encoding == UTF_8 { text.into_bytes() } else { encoding.encode(&text).0.into_owned() };
            codec.pack(bytes).map_err(|cause| to.failed(cause))
        });
    }

    fn append(&mut self, next: jobs::Next<Packed>) -> Result<()> {
        while let Some(piece) = next(&mut self.jobs)? {
            self.file.write_all(&self.packer.add(piece)).map_err(|cause| self.to.failed(cause))?;
        }
        Ok(())
    }
}

impl RowFile for LineFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let render = self.render.clone();
        self.add(move || render(&rows));
        self.append(Jobs::ready)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.append(Jobs::wait)?;
        let written = self.packer.end().and_then(|end| self.file.write_all(&end));
        let Self { file, to, .. } = *self;
        written.and_then(|()| to.finish(file)).map(drop).map_err(|cause| to.failed(cause))
    }
}

struct Framed {
    file: LineFile,
    /// Until the first row is written.
    between: Option<usize>,
    end: String,
}

impl RowFile for Framed {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let Some(between) = self.between.take_if(|_| rows.num_rows() > 0) else { return self.file.write(rows) };
        let render = self.file.render.clone();
        self.file.add(move || Ok(render(&rows)?.split_off(between)));
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Self { mut file, end, .. } = *self;
        file.add(|| Ok(end));
        Box::new(file).finish()
    }
}

/// Passes text on, unless the encoding lacks one of its characters.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Mappable(pub &'static Encoding);

impl Mappable {
    pub fn check(&self, text: &str) -> Result<()> {
        // Read back, since some encodings put a look-alike in a character's place.
        let is_unmappable =
            |text: &str| !text.is_ascii() && self.0.decode_without_bom_handling(&self.0.encode(text).0).0 != text;
        if !is_unmappable(text) {
            return Ok(());
        }
        let character = text.matches(|_| true).find(|character| is_unmappable(character)).unwrap_or_default();
        Err(Problem::new(codes::UNMAPPABLE)
            .arg("encoding", self.0.name())
            .arg("character", character)
            .value(text)
            .into())
    }
}

impl Kernel for Mappable {
    fn name(&self) -> &str {
        "mappable"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        arguments[0].as_string::<i32>().iter().flatten().try_for_each(|text| self.check(text))?;
        Ok(arguments[0].clone())
    }
}

/// Passes the text that holds neither this delimiter nor a line break.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Unbroken(pub String);

impl Kernel for Unbroken {
    fn name(&self) -> &str {
        "unbroken"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        let (texts, first) = (arguments[0].as_string::<i32>(), self.0.as_bytes().first().copied().unwrap_or(b'\n'));
        let is_suspect = memchr::memchr3(first, b'\n', b'\r', texts.value_data()).is_some();
        let is_broken = |text: &&str| text.contains(['\n', '\r']) || text.contains(&self.0);
        match is_suspect.then(|| texts.iter().flatten().find(is_broken)).flatten() {
            Some(text) => Err(Problem::new(codes::NEEDS_QUOTES).value(text).into()),
            None => Ok(arguments[0].clone()),
        }
    }
}
