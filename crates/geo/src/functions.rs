//! The functions of converters and of filters.

use chrono::DateTime;
use geo::{Coord, MapCoords, Point};
use md5::{Digest, Md5};
use regex::Regex;
use samovar_model::date_mask::DateMask;
use samovar_model::{Problem, Problems, Result};

use crate::codes;
use crate::expression::{Computed, Expression};
use crate::geometry::GeometryType;
use crate::kind::Kind;
use crate::value::Value;

/// That of the sphere of web maps, in metres.
const MERCATOR_RADIUS: f64 = 6_378_137.0;

/// A call whose arguments are known.
struct Call<'a> {
    name: &'a str,
    arguments: Vec<Expression>,
}

impl Call<'_> {
    /// It is NULL if an argument is, and fails where `work` gives none.
    fn strict(
        self,
        kind: Kind,
        work: impl Fn(&[Value]) -> Option<Value<'static>> + Send + Sync + 'static,
    ) -> Expression {
        let (name, arguments) = (self.name.to_owned(), self.arguments);
        Expression::new(kind, move |record| {
            let values = arguments.iter().map(|argument| argument.of(record)).collect::<Result<Vec<_>, _>>()?;
            let failed = || {
                let given = values.iter().zip(&arguments).filter(|(_, argument)| argument.constant.is_none());
                Problem::new(codes::TRANSFORM_FAILED)
                    .arg("name", &name)
                    .value(Vec::from_iter(given.map(|(value, _)| value.text())).join(", "))
            };
            if values.iter().any(Value::is_null) { Ok(Value::Null) } else { work(&values).ok_or_else(failed) }
        })
    }

    /// Of the first argument's text, and the others.
    fn text(self, work: impl Fn(&str, &[Value]) -> String + Send + Sync + 'static) -> Expression {
        self.strict(Kind::String, move |values| Some(work(&values[0].text(), &values[1..]).into()))
    }

    fn pattern(&self) -> Result<String> {
        let pattern = self.arguments[0].constant.as_ref().map(|pattern| pattern.text().into_owned());
        Ok(pattern.ok_or_else(|| Problem::new(codes::NEEDS_CONSTANT).arg("name", self.name))?)
    }

    /// The first argument whose value is `taken`, or else the last.
    fn first(self, is_taken: fn(&Computed) -> bool) -> Expression {
        let typed = self.arguments.iter().find(|argument| !argument.constant.as_ref().is_some_and(Value::is_null));
        let (kind, arguments) = (typed.map_or(Kind::String, |argument| argument.kind), self.arguments);
        Expression::new(kind, move |record| {
            let mut values = arguments.iter().map(|argument| argument.of(record));
            values
                .by_ref()
                .take(arguments.len() - 1)
                .find(is_taken)
                .or_else(|| values.next())
                .unwrap_or(Ok(Value::Null))
        })
    }

    fn lenient(mut self, kind: Kind) -> Expression {
        self.arguments.resize(2, Expression::constant(Value::Null));
        self.arguments = self.arguments.into_iter().map(|argument| argument.cast(kind)).collect();
        self.first(|value| value.as_ref().is_ok_and(|value| !value.is_null()))
    }

    fn arithmetic(self, work: fn(f64, f64) -> f64) -> Expression {
        self.strict(Kind::Double, move |values| {
            values.iter().map(Value::number).reduce(|sum, next| Some(work(sum?, next?)))?.map(Value::Double)
        })
    }

    fn hash(self, kind: Kind, work: fn(&[u8]) -> Option<Value<'static>>) -> Expression {
        self.strict(kind, move |values| work(&values[0].bytes()))
    }

    fn only(mut self) -> Expression {
        self.arguments.remove(0)
    }
}

/// Whether a sign is among those of the first value; or without one, a space.
fn among<'a>(values: &'a [Value]) -> impl Fn(char) -> bool + 'a {
    move |sign| values.first().map_or(sign.is_whitespace(), |signs| signs.text().contains(sign))
}

fn from_mercator(Coord { x, y }: Coord) -> Coord {
    Coord { x: (x / MERCATOR_RADIUS).to_degrees(), y: (y / MERCATOR_RADIUS).sinh().atan().to_degrees() }
}

/// Only `%s`, `%d` and `%%`.
fn printf(form: &str, values: &[Value]) -> Option<String> {
    let (mut signs, mut values, mut text) = (form.chars(), values.iter(), String::new());
    while let Some(sign) = signs.next() {
        match if sign == '%' { signs.next()? } else { '%' } {
            '%' => text.push(sign),
            's' | 'd' => text.push_str(&values.next()?.text()),
            _ => return None,
        }
    }
    Some(text)
}

pub fn call(name: &str, arguments: Vec<Expression>) -> Result<Expression> {
    use Value::{Long, Time};
    let (count, call) = (arguments.len(), Call { name, arguments });
    let time = |factor: i64| move |values: &[Value]| values[0].whole()?.checked_mul(factor).map(Time);
    Ok(match (name, count) {
        ("try", 2) => call.first(|value| value.is_ok()),
        ("withDefault", 2..) => call.first(|value| !value.as_ref().is_ok_and(Value::is_null)),
        ("require", 1) => {
            let inner = call.only();
            Expression::new(inner.kind, move |record| {
                Some(inner.of(record)?)
                    .filter(|value| !value.is_null())
                    .ok_or_else(|| Problem::new(codes::VALUE_REQUIRED))
            })
        }
        ("toInt" | "toInteger" | "stringToInt" | "stringToInteger", 1 | 2) => call.lenient(Kind::Integer),
        ("toLong" | "stringToLong", 1 | 2) => call.lenient(Kind::Long),
        ("toFloat" | "stringToFloat", 1 | 2) => call.lenient(Kind::Float),
        ("toDouble" | "stringToDouble", 1 | 2) => call.lenient(Kind::Double),
        ("toBoolean" | "stringToBoolean" | "stringToBool", 1 | 2) => call.lenient(Kind::Boolean),
        ("toString", 1) => call.only().cast(Kind::String),
        ("stringToBytes" | "string2bytes", 1) => call.only().cast(Kind::Bytes),
        ("trim" | "strTrim", 1) | ("strip", 1 | 2) => {
            call.text(|text, signs| text.trim_matches(among(signs)).to_owned())
        }
        ("stripPrefix", 2) => call.text(|text, signs| text.trim_start_matches(among(signs)).to_owned()),
        ("stripSuffix", 2) => call.text(|text, signs| text.trim_end_matches(among(signs)).to_owned()),
        ("stripQuotes", 1) => call.text(|text, _| text.trim_matches(['"', '\'']).to_owned()),
        ("lowercase" | "strToLowerCase", 1) => call.text(|text, _| text.to_lowercase()),
        ("uppercase" | "strToUpperCase", 1) => call.text(|text, _| text.to_uppercase()),
        ("capitalize", 1) => {
            call.text(|text, _| text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect())
        }
        ("concatenate" | "concat" | "strConcat", 1..) => {
            call.text(|text, more| more.iter().fold(text.to_owned(), |all, next| all + &next.text()))
        }
        ("remove", 2) => call.text(|text, part| text.replace(&*part[0].text(), "")),
        ("replace", 3) => call.text(|text, parts| text.replace(&*parts[0].text(), &parts[1].text())),
        ("printf", 1..) => call.strict(Kind::String, |values| printf(&values[0].text(), &values[1..]).map(Value::from)),
        ("length" | "strlen" | "strLength", 1) => {
            call.strict(Kind::Integer, |values| Some(Long(values[0].text().chars().count() as i64)))
        }
        ("emptyToNull", 1) => call.strict(Kind::String, |values| {
            Some(
                Some(values[0].text().into_owned())
                    .filter(|text| !text.trim().is_empty())
                    .map_or(Value::Null, Value::from),
            )
        }),
        ("emptyJsonToNull", 1) => call.strict(Kind::String, |values| {
            let text = values[0].text().into_owned();
            Some(if text.chars().all(|sign| "[]{}".contains(sign) || sign.is_whitespace()) {
                Value::Null
            } else {
                text.into()
            })
        }),
        ("substring" | "substr" | "strSubstring", 3) => call.strict(Kind::String, |values| {
            let [start, end] = [1, 2].map(|place| usize::try_from(values[place].whole()?).ok());
            Some(String::from_iter(Vec::from_iter(values[0].text().chars()).get(start?..end?)?).into())
        }),
        ("regexReplace", 3) => {
            let pattern = Regex::new(&call.pattern()?)
                .map_err(|cause| Problem::because(samovar_files::codes::BAD_NAME_FILTER, cause))?;
            // In Java a group's number ends at its last digit.
            let group = Regex::new(r"\$(\d+)").map_err(Problem::internal)?;
            call.strict(Kind::String, move |values| {
                Some(
                    pattern
                        .replace_all(&values[2].text(), group.replace_all(&values[1].text(), "$${$1}"))
                        .into_owned()
                        .into(),
                )
            })
        }
        ("date", 2) => {
            let mask = DateMask::new(&call.pattern()?)?;
            call.strict(Kind::Date, move |values| {
                let moment = mask.parse(&values[1].text())?;
                Some(Time(
                    moment.local.and_utc().timestamp_micros() - 1_000_000 * i64::from(moment.offset.unwrap_or(0)),
                ))
            })
        }
        ("dateToString", 2) => {
            let mask = DateMask::new(&call.pattern()?)?;
            call.strict(Kind::String, move |values| {
                let (Time(micros), mut text) = (&values[1], String::new()) else { return None };
                mask.write(DateTime::from_timestamp_micros(*micros)?.naive_utc(), || 0, &mut text);
                Some(text.into())
            })
        }
        (
            "isoDate"
            | "isoLocalDate"
            | "basicIsoDate"
            | "basicDate"
            | "isoDateTime"
            | "isoLocalDateTime"
            | "isoOffsetDateTime"
            | "dateTime"
            | "datetime"
            | "dateHourMinuteSecondMillis"
            | "basicDateTime"
            | "basicDateTimeNoMillis",
            1,
        ) => call.only().cast(Kind::String).cast(Kind::Date),
        ("now", 0) => call.strict(Kind::Date, |_| Some(Time(1000 * chrono::Utc::now().timestamp_millis()))),
        ("millisToDate", 1) => call.strict(Kind::Date, time(1000)),
        ("secsToDate", 1) => call.strict(Kind::Date, time(1_000_000)),
        ("dateToMillis", 1) => call.strict(Kind::Long, |values| {
            if let Time(micros) = values[0] { Some(Long(micros.div_euclid(1000))) } else { None }
        }),
        ("point", 2) => call.strict(Kind::Geometry(GeometryType::Point), |values| {
            Some(geo::Geometry::from(Point::new(values[0].number()?, values[1].number()?)).into())
        }),
        ("point", 3 | 4) | ("pointM", 3) => return Err(crate::geometry::bad(crate::wkb::NOT_FLAT).into()),
        (_, 1) if let Some(kind) = GeometryType::named(name) => call.only().cast(Kind::Geometry(kind)),
        ("projectFrom", 2) => match call.pattern()?.to_uppercase().as_str() {
            "EPSG:4326" | "EPSG:4490" => call.arguments[1].clone(),
            "EPSG:3857" | "EPSG:900913" => {
                let kind = call.arguments[1].kind;
                call.strict(kind, |values| {
                    if let Value::Geometry(geometry) = &values[1] {
                        Some(geometry.map_coords(from_mercator).into())
                    } else {
                        None
                    }
                })
            }
            _ => return Err(crate::geometry::bad("only EPSG:3857 can be projected").into()),
        },
        ("md5", 1) => call.hash(Kind::String, |bytes| Some(hex::encode(Md5::digest(bytes)).into())),
        ("murmur3_32", 1) => call.hash(Kind::String, |mut bytes| {
            Some(hex::encode(murmur3::murmur3_32(&mut bytes, 0).ok()?.to_le_bytes()).into())
        }),
        ("murmur3_64" | "murmur3_128", 1) => {
            call.hash(Kind::Long, |mut bytes| Some(Long(murmur3::murmur3_x64_128(&mut bytes, 0).ok()? as i64)))
        }
        ("murmurHash3", 1) => call.hash(Kind::String, |mut bytes| {
            Some(hex::encode(murmur3::murmur3_x64_128(&mut bytes, 0).ok()?.to_le_bytes()).into())
        }),
        ("uuid", 0) | ("uuidZ3" | "uuidZ3Centroid", 3) => {
            Expression::new(Kind::String, |_| Ok(uuid::Uuid::new_v4().to_string().into()))
        }
        ("add", 2..) => call.arithmetic(|left, right| left + right),
        ("subtract", 2..) => call.arithmetic(|left, right| left - right),
        ("multiply", 2..) => call.arithmetic(|left, right| left * right),
        ("divide", 2..) => call.arithmetic(|left, right| left / right),
        ("abs", 1) => call.strict(Kind::Double, |values| Some(Value::Double(values[0].number()?.abs()))),
        _ => return Err(Problems::from(Problem::new(codes::UNKNOWN_TRANSFORM).arg("name", name))),
    })
}
