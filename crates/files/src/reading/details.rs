//! What can be said about the file that a row comes from.

use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use arrow::array::{ArrayRef, BooleanArray, Int64Array, StringArray, TimestampMicrosecondArray, UInt32Array};
use arrow::datatypes::{DataType, TimeUnit};
use chrono_tz::Tz;
use indexmap::IndexMap;
use samovar_model::Result;
use samovar_step::convert::times;
use samovar_storage::Stat;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Part;
use super::search::Found;

/// Further fields, each with what it says about the row's file.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct Details(pub IndexMap<String, Detail>);

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    /// Its whole path.
    Path,
    /// Its name.
    Name,
    /// What follows the last dot of its name.
    Extension,
    /// The path of its folder.
    Folder,
    /// Its URL.
    Url,
    /// The URL of the top of its file system.
    Root,
    /// `file` or `folder`.
    Kind,
    /// Whether it is there.
    Exists,
    /// Whether its name starts with a dot.
    Hidden,
    /// Whether it can be opened.
    Readable,
    /// False if it is marked as read-only.
    Writable,
    /// When it was last changed.
    Modified,
    /// A file's bytes.
    Size,
    /// How many files and folders a folder holds.
    Entries,
    /// How many line feeds a file has.
    LineFeeds,
    /// The same, and one more if text follows the last.
    Lines,
    /// The line that the row starts on.
    Line,
    /// The row's number in its file, from 1.
    Row,
    /// The row's number among those of all files, from 1.
    Number,
}

impl Found {
    fn stat_of_file(&self) -> Option<Stat> {
        self.stat.filter(|stat| !stat.is_folder)
    }

    fn is_readable(&self) -> bool {
        // Opening a pipe would wait for its writer.
        let opens = |path: &std::path::Path| !path.is_file() || std::fs::File::open(path).is_ok();
        self.stat.is_some() && self.file.place.local().is_none_or(opens)
    }

    fn is_writable(&self) -> bool {
        let allows = |path: &std::path::Path| path.metadata().is_ok_and(|found| !found.permissions().readonly());
        self.stat.is_some() && self.file.place.local().is_none_or(allows)
    }

    fn modified(&self, zone: Tz) -> Option<i64> {
        let millis = self.stat?.modified?.duration_since(UNIX_EPOCH).ok()?.as_millis();
        times::to_local(i64::try_from(millis * 1000).ok()?, zone)
    }

    fn entries(&self) -> Result<Option<i64>> {
        let listed = self.stat.filter(|stat| stat.is_folder).map(|_| self.file.place.list()).transpose();
        Ok(listed.map_err(|cause| self.file.cannot_read(cause))?.map(|entries| entries.len() as i64))
    }

    fn lines(&self, counts_rest: bool) -> Result<Option<i64>> {
        let count = || {
            let (mut bytes, mut lines, mut has_rest) = (BufReader::new(self.file.place.stream()?), 0, false);
            while let block @ [.., last] = bytes.fill_buf()? {
                let length = block.len();
                (lines, has_rest) = (lines + memchr::memchr_iter(b'\n', block).count(), *last != b'\n');
                bytes.consume(length);
            }
            Ok::<_, std::io::Error>(lines as i64 + i64::from(counts_rest && has_rest))
        };
        let counted = self.stat_of_file().filter(|_| !crate::paths::is_device(&self.file.place)).map(|_| count());
        counted.transpose().map_err(|cause| self.file.cannot_read(cause))
    }
}

impl Detail {
    pub fn data_type(self) -> DataType {
        use Detail::*;
        match self {
            Path | Name | Extension | Folder | Url | Root | Kind => DataType::Utf8,
            Exists | Hidden | Readable | Writable => DataType::Boolean,
            Modified => DataType::Timestamp(TimeUnit::Microsecond, None),
            Size | Entries | LineFeeds | Lines | Line | Row | Number => DataType::Int64,
        }
    }

    /// A value for each row of `parts`.
    pub(super) fn column(self, parts: &[Part], zone: Tz) -> Result<ArrayRef> {
        let files = || parts.iter().map(|part| &*part.found);
        let text = |of: fn(&Found) -> Option<String>| Arc::new(files().map(of).collect::<StringArray>()) as ArrayRef;
        let truth = |of: fn(&Found) -> bool| Arc::new(BooleanArray::from(Vec::from_iter(files().map(of)))) as ArrayRef;
        let count = |of: fn(&Found) -> Result<Option<i64>>| {
            files().map(of).collect::<Result<Int64Array>>().map(|counts| Arc::new(counts) as ArrayRef)
        };
        let by_row = |of: fn(&Part, usize) -> u64| {
            let values = parts.iter().flat_map(|part| (0..part.rows()).map(move |row| of(part, row) as i64));
            Ok(Arc::new(Int64Array::from_iter_values(values)) as ArrayRef)
        };
        let by_part = match self {
            Self::Line => return by_row(|part, row| part.piece.lines[row]),
            Self::Row => return by_row(|part, row| part.before_in_file + row as u64 + 1),
            Self::Number => return by_row(|part, row| part.before + row as u64 + 1),
            Self::Path => text(|found| Some(found.file.place.to_string())),
            Self::Name => text(|found| Some(found.file.place.name())),
            Self::Extension => text(|found| {
                let name = found.file.place.name();
                Some(name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())?.1.to_owned())
            }),
            Self::Folder => text(|found| Some(found.file.place.parent()?.to_string())),
            Self::Url => text(|found| Some(found.file.place.url())),
            Self::Root => text(|found| Some(found.file.place.ancestors().last()?.url())),
            Self::Kind => text(|found| Some(if found.stat?.is_folder { "folder" } else { "file" }.to_owned())),
            Self::Exists => truth(|found| found.stat.is_some()),
            Self::Hidden => truth(|found| found.file.place.name().starts_with('.')),
            Self::Readable => truth(Found::is_readable),
            Self::Writable => truth(Found::is_writable),
            Self::Modified => {
                Arc::new(files().map(|found| found.modified(zone)).collect::<TimestampMicrosecondArray>())
            }
            Self::Size => count(|found| Ok(found.stat_of_file().map(|stat| stat.bytes as i64)))?,
            Self::Entries => count(Found::entries)?,
            Self::LineFeeds => count(|found| found.lines(false))?,
            Self::Lines => count(|found| found.lines(true))?,
        };
        let places = (0..).zip(parts).flat_map(|(place, part)| std::iter::repeat_n(place, part.rows()));
        arrow::compute::take(&by_part, &UInt32Array::from_iter_values(places), None).map_err(samovar_step::codes::arrow)
    }
}
