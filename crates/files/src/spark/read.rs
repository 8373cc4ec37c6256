//! Spark reads exactly the files that we have listed, and infers nothing.

use std::io::Read;

use arrow::datatypes::{DataType, Field, Fields, TimeUnit};
use encoding_rs::{Encoding, GB18030, GBK, UTF_8};
use samovar_model::{Problem, Result};
use samovar_step::declared;
use samovar_step::spark::{Reading, Remote, failure, lacking, name, text, type_name};
use samovar_storage::Place;

use super::Clock;
use crate::codec::Codec;
use crate::codes;
use crate::paths::Named;

/// Fails for a place on this machine.
pub fn reach(place: &Place) -> Result<()> {
    place.local().map_or(Ok(()), |_| Err(Problem::new(samovar_step::codes::NOT_ON_CLUSTER).arg("name", place).into()))
}

/// As every Hadoop takes it.
fn url(place: &Place) -> String {
    let url = place.url();
    url.strip_prefix("s3://").map_or(url.clone(), |rest| format!("s3a://{rest}"))
}

/// The statement that makes a temporary view of `places`, which lie in one store.
pub fn view(view: &str, columns: &str, format: &str, places: &[&Place], options: &[(&str, String)]) -> String {
    let escaped = |path: &str| {
        let sign = |sign| "\\{}[]*?,".contains(sign).then_some('\\').into_iter().chain([sign]);
        String::from_iter(path.chars().flat_map(sign))
    };
    let urls = Vec::from_iter(places.iter().map(|place| url(place)));
    let path = match urls.as_slice() {
        [first, _, ..] => {
            let mut folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
            let folder = folders.find(|folder| urls.iter().all(|url| url.starts_with(folder))).unwrap_or_default();
            let files = Vec::from_iter(urls.iter().map(|url| escaped(&url[folder.len()..])));
            [("path", format!("{}{{{}}}", escaped(folder), files.join(","))), ("__globPaths__", "true".into())]
        }
        _ => [("path", urls.concat()), ("__globPaths__", "false".into())],
    };
    let strict = ["ignoreMissingFiles", "ignoreCorruptFiles"].map(|key| (key, "false".to_owned()));
    let options =
        path.iter().chain(&strict).chain(options).map(|(key, value)| format!("{} {}", text(key), text(value)));
    format!(
        "create or replace temporary view {view} ({columns}) using {format} options ({})",
        Vec::from_iter(options).join(", ")
    )
}

fn places(files: &[Named]) -> Result<Vec<&Place>> {
    for Named { place, shown } in files {
        reach(place)?;
        // Spark would leave it out, and say nothing.
        if place.name().starts_with(['.', '_']) || shown.ends_with("._COPYING_") {
            return Err(lacking(shown).into());
        }
    }
    Ok(files.iter().map(|file| &file.place).collect())
}

/// No folder's name is taken for a column.
fn flat() -> (&'static str, String) {
    ("recursiveFileLookup", "true".to_owned())
}

/// What Spark must be told of one file that has types of its own.
#[derive(PartialEq)]
pub(crate) struct Typed {
    pub fields: Fields,
    pub options: Vec<(&'static str, String)>,
}

/// Files in `format`, which must all be alike: Spark would fill a missing column with NULL. With a `clock`, it takes their
/// times for instants.
pub(crate) fn typed(
    (format, clock): (&str, Option<Clock>),
    files: &[Named],
    describe: impl Fn(&Named) -> Result<Typed>,
    word: &str,
) -> Result<Remote> {
    let (places, first) = (places(files)?, describe(&files[0])?);
    for file in &files[1..] {
        if describe(file)? != first {
            return Err(lacking(format!("{} ≠ {}", file.shown, files[0].shown)).into());
        }
    }
    let is_foreign = |field: &Field| match field.data_type() {
        DataType::Timestamp(unit, _) => *unit == TimeUnit::Nanosecond,
        DataType::Null => true,
        kind => !kind.is_nested() && *kind != declared::plain(kind),
    };
    let column = |field: &Field| {
        let (own, kind) = (name(field.name()), declared::plain(field.data_type()));
        match clock {
            _ if declared::any(field, &is_foreign) => Err(lacking(format!("{own} {}", field.data_type())).into()),
            Some(clock) => Ok((format!("{own} {}", Clock::type_name(field)?), clock.read(&own, field)?)),
            None => Ok((format!("{own} {}", type_name(&kind)?), own)),
        }
    };
    let (columns, values): (Vec<_>, Vec<_>) = first.fields.iter().map(|field| column(field)).collect::<Result<_>>()?;
    let view = view(word, &columns.join(", "), format, &places, &[first.options, vec![flat()]].concat());
    Ok(Remote::Reading(Reading {
        before: vec![view.into()],
        query: format!("select {} from {word}", values.join(", ")),
    }))
}

/// The other codecs need libraries that a cluster may lack, and then the packed bytes pass for text.
fn places_of_text(files: &[Named]) -> Result<Vec<&Place>> {
    let is_known = |name: String| {
        [Codec::None, Codec::Gzip, Codec::Bzip2, Codec::Zlib].contains(&Codec::of(&name))
            && name.ends_with(Codec::of(&name).suffix())
            && crate::archive::stem(&name).is_none()
    };
    files
        .iter()
        .find(|file| !is_known(file.place.name()))
        .map_or(places(files), |file| Err(lacking(&file.shown).into()))
}

/// The statement that makes a view of every line of `files`, as `value`.
pub fn view_of_lines(name: &str, files: &[Named]) -> Result<String> {
    Ok(view(name, "value string", "text", &places_of_text(files)?, &[flat()]))
}

/// The text `value`, unless it was not in its `encoding`.
pub fn decoded(value: &str, encoding: &'static Encoding) -> String {
    let garbled = failure(&Problem::new(codes::WRONG_ENCODING).arg("encoding", encoding.name()), value);
    format!("if({value} rlike '\\ufffd', {garbled}, {value})")
}

/// A query of the lines of text files that are not blank, as `line`.
pub(crate) fn lines(files: &[Named], encoding: &'static Encoding, has_header: bool, word: &str) -> Result<Reading> {
    let places = places_of_text(files)?;
    let charset = match encoding {
        _ if encoding == UTF_8 => UTF_8,
        _ if [GBK, GB18030].contains(&encoding) => GB18030,
        _ => return Err(lacking(encoding.name()).into()),
    };
    for file in files {
        let mut start = Vec::new();
        let bytes = crate::csv::bytes::unpacked(&file.place, Default::default());
        bytes.and_then(|bytes| bytes.take(3).read_to_end(&mut start)).map_err(|cause| file.cannot_unpack(cause))?;
        if Encoding::for_bom(&start).is_some_and(|(marked, _)| marked != charset) {
            return Err(lacking(&file.shown).into());
        }
    }
    // Only the CSV reader can leave out each file's first line. It gets a delimiter that no text has.
    let options = [
        ("header", has_header.to_string()),
        ("encoding", charset.name().into()),
        ("sep", "\u{ffff}".into()),
        ("quote", String::new()),
        ("lineSep", "\n".into()),
        ("mode", "FAILFAST".into()),
        flat(),
    ];
    let line = "if(endswith(value, '\\r'), left(value, length(value) - 1), value)";
    Ok(Reading {
        before: vec![view(word, "value string", "csv", &places, &options).into()],
        query: format!("select {} line from {word}", decoded(line, encoding)),
    })
}
