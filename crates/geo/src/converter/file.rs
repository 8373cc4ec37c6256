//! What a converter's file says.

use std::sync::Arc;

use indexmap::IndexMap;
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result, names};
use samovar_storage::Place;
use serde_json::{Map, Value};

use super::records::Syntax;
use super::transforms::Transforms;
use crate::geometry::Geometries;
use crate::kind::Kind;
use crate::{ID, codes};

const MAX_BYTES: u64 = 1 << 20;

pub struct Converter {
    pub(super) syntax: Syntax,
    pub(super) encoding: String,
    pub(super) transforms: Transforms,
    /// Each with its kind and its slot. The feature's id is the first.
    pub(super) attributes: IndexMap<String, (Kind, usize)>,
    /// The places of the attributes that must have a value, and whether a geometry must also lie on Earth.
    pub(super) required: Vec<usize>,
    pub(super) checks_range: bool,
    /// Whether a load goes on past a bad record.
    pub skips_bad_records: bool,
}

pub(super) fn bad(cause: impl std::fmt::Display) -> Problems {
    Problem::because(codes::BAD_CONVERTER, cause).into()
}

/// HOCON needs no quotes around a number or a word.
pub(super) fn text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

/// The only entry, or the one of that name.
fn choose<'a>(all: &'a Map<String, Value>, wanted: &[&str]) -> Option<(&'a String, &'a Value)> {
    let named = wanted.iter().find_map(|name| all.iter().find(|(own, _)| names::same(own, name)));
    named.or(all.iter().next().filter(|_| all.len() == 1))
}

/// Those of a feature type, with the default geometry marked.
fn declared(kind: &Value) -> Result<Vec<(String, Kind, bool)>> {
    let attribute = |name: &str, kind: &str, is_default| {
        Ok((
            name.to_owned(),
            Kind::named(kind).ok_or_else(|| bad(format!("`{name}` has the unknown type `{kind}`")))?,
            is_default,
        ))
    };
    let listed = [&kind["attributes"], &kind["fields"]].into_iter().filter_map(Value::as_array).flatten();
    if listed.clone().next().is_none() {
        return Err(bad("its feature type has no `attributes`"));
    }
    listed
        .map(|one| {
            attribute(
                &text(&one["name"]).unwrap_or_default(),
                &text(&one["type"]).unwrap_or_default(),
                text(&one["default"]).as_deref() == Some("true"),
            )
        })
        .collect()
}

impl Converter {
    /// `name` chooses among several.
    pub fn read(path: &str, name: Option<&str>, project: &Project) -> Result<Self> {
        let file = Place::of(path, project)?;
        let stream = samovar_files::decode_text(&file, samovar_files::csv::encoding("utf-8")?, Arc::default());
        let source = stream
            .and_then(|stream| std::io::read_to_string(std::io::Read::take(stream, MAX_BYTES)))
            .map_err(|cause| file.cannot_read(cause))?;
        let whole = if source.len() as u64 == MAX_BYTES {
            Err(bad("it is over 1 MB"))
        } else {
            samovar_step::jobs::guarded(|| super::hocon::parse(&source))
        };
        whole.and_then(|whole| Self::of(&whole, name)).map_err(|problems| {
            problems.map(|mut problem| {
                let quoted = problem.args.remove("text").filter(|quoted| !quoted.is_empty());
                let mut spellings = quoted.into_iter().flat_map(|quoted| [Value::from(&*quoted).to_string(), quoted]);
                let line = spellings.find_map(|spelling| source.lines().position(|line| line.contains(&spelling)));
                Problem { line: problem.line.or(line.map(|line| line as u64 + 1)), ..problem.file(file.shown(project)) }
            })
        })
    }

    fn of(whole: &Value, name: Option<&str>) -> Result<Self> {
        let (own, block) = match whole["geomesa"]["converters"].as_object() {
            Some(all) => choose(all, name.as_slice()).map(|(own, block)| (own.as_str(), block)).ok_or_else(|| {
                Problem::new(codes::WHICH_CONVERTER).arg("known", names::list(all.keys().map(String::as_str)))
            })?,
            None => ("", Some(&whole["converter"]).filter(|block| block.is_object()).unwrap_or(whole)),
        };
        let (syntax, options) = (Syntax::of(block)?, &block["options"]);
        let transforms = Transforms::new(block, matches!(syntax, Syntax::Json { .. }))?;
        let declared = match whole["geomesa"]["sfts"].as_object().map(|all| choose(all, &[name.unwrap_or(own), own])) {
            Some(Some((_, kind))) => declared(kind)?,
            Some(None) => return Err(bad("none of its feature types is named as the table or the converter")),
            None => Vec::new(),
        };
        let mut attributes = IndexMap::from([(ID.to_owned(), (Kind::String, transforms.id))]);
        for (name, kind, _) in &declared {
            attributes.insert(name.clone(), (*kind, transforms.slot(name)));
        }
        attributes.extend(
            transforms
                .fields()
                .filter(|_| declared.is_empty())
                .map(|(name, kind)| (name.to_owned(), (kind, transforms.slot(name)))),
        );

        // A table's default geometry is its first.
        let is_geometry = |kind: &Kind| matches!(kind, Kind::Geometry(_));
        let marked = declared.iter().find(|(_, kind, is_default)| *is_default && is_geometry(kind));
        let geometry = attributes.values().position(|(kind, _)| is_geometry(kind));
        if let Some((from, to)) = marked.and_then(|(name, ..)| attributes.get_index_of(name)).zip(geometry) {
            attributes.move_index(from, to);
        }
        let marked = declared.iter().find(|(_, kind, is_default)| *is_default && *kind == Kind::Date);
        let date = marked
            .and_then(|(name, ..)| attributes.get_index_of(name))
            .or(attributes.values().position(|(kind, _)| *kind == Kind::Date));
        let validators = options["validators"]
            .as_array()
            .map_or(vec!["index".to_owned()], |all| all.iter().filter_map(text).collect());
        let (mut required, mut checks_range) = (vec![0], false);
        for validator in validators {
            match validator.as_str() {
                "has-geo" => required.extend(geometry),
                "has-dtg" => required.extend(date),
                // Without a feature type, a date may be a temporary.
                "index" | "z-index" => {
                    checks_range = true;
                    required.extend(geometry.into_iter().chain(date.filter(|_| !declared.is_empty())));
                }
                "none" => {}
                other => return Err(bad(format!("there is no validator `{other}`"))),
            }
        }
        let skips_bad_records = match text(&options["error-mode"]).or(text(&options["validation-mode"])).as_deref() {
            None | Some("skip-bad-records" | "log-errors") => true,
            Some("raise-errors") => false,
            Some(other) => return Err(bad(format!("there is no error mode `{other}`"))),
        };
        let encoding = text(&options["encoding"]).unwrap_or_else(samovar_files::csv::utf8);
        Ok(Self { syntax, encoding, transforms, attributes, required, checks_range, skips_bad_records })
    }

    pub fn geometries(&self) -> Geometries {
        let geometry = |(name, (kind, _)): (&String, &(Kind, _))| {
            if let Kind::Geometry(kind) = kind { Some((name.clone(), *kind)) } else { None }
        };
        self.attributes.iter().filter_map(geometry).collect()
    }
}
