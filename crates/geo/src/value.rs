//! One value of a converter or a filter.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat};
use geo::Geometry;

use crate::geometry;

#[derive(Clone, Default)]
pub enum Value<'a> {
    #[default]
    Null,
    Boolean(bool),
    Long(i64),
    Double(f64),
    Text(Cow<'a, str>),
    /// Microseconds since 1970.
    Time(i64),
    Bytes(Vec<u8>),
    Geometry(Arc<Geometry>),
}

/// A time in one of ISO 8601's forms, which is in UTC unless it says otherwise.
pub fn parse_time(text: &str) -> Option<i64> {
    if let Ok(time) = DateTime::parse_from_rfc3339(text) {
        return Some(time.timestamp_micros());
    } else if ![4, 8].contains(&text.bytes().take_while(u8::is_ascii_digit).count()) {
        // The library would take `25-11-16` for a day in the year 25.
        return None;
    }
    let zoned = ["%Y-%m-%dT%H:%M:%S%.f%#z", "%Y%m%dT%H%M%S%.f%#z"]
        .iter()
        .find_map(|form| DateTime::parse_from_str(text, form).ok());
    let local = || {
        ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M", "%Y%m%dT%H%M%S%.f"]
            .iter()
            .find_map(|form| NaiveDateTime::parse_from_str(text, form).ok())
    };
    let day = || {
        ["%Y-%m-%d", "%Y%m%d"]
            .iter()
            .find_map(|form| Some(NaiveDate::parse_from_str(text, form).ok()?.and_time(NaiveTime::MIN)))
    };
    Some(zoned.map(|time| time.naive_utc()).or_else(local).or_else(day)?.and_utc().timestamp_micros())
}

/// As GeoMesa spells it, with more digits only where there are more.
pub fn spell_time(micros: i64) -> String {
    let digits = if micros % 1000 == 0 { SecondsFormat::Millis } else { SecondsFormat::Micros };
    DateTime::from_timestamp_micros(micros)
        .map_or_else(|| micros.to_string(), |time| time.to_rfc3339_opts(digits, true))
}

/// With the fewest digits that read back the same, and no exponent.
pub fn put_number(number: f64, out: &mut String) {
    match zmij::Buffer::new().format(number) {
        digits if (1e-4..1e15).contains(&number.abs()) => out.push_str(digits.strip_suffix(".0").unwrap_or(digits)),
        _ => out.push_str(&number.to_string()),
    }
}

impl<'a> Value<'a> {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Text(text) => text.as_ref().into(),
            Self::Boolean(is) => is.to_string().into(),
            Self::Long(number) => number.to_string().into(),
            Self::Double(number) => format!("{number:?}").into(),
            Self::Time(micros) => spell_time(*micros).into(),
            Self::Bytes(bytes) => hex::encode(bytes).into(),
            Self::Geometry(geometry) => geometry::spelled(geometry).into(),
        }
    }

    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Bytes(bytes) => bytes.into(),
            Self::Text(text) => text.as_bytes().into(),
            other => other.text().into_owned().into_bytes().into(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Long(number) => Some(*number as f64),
            Self::Double(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn whole(&self) -> Option<i64> {
        match self {
            Self::Long(number) => Some(*number),
            Self::Double(number) => (number.fract() == 0.0 && number.abs() < 9e15).then_some(*number as i64),
            // Data frames save whole numbers as `7.0`.
            Self::Text(text) => text.parse().ok().or_else(|| {
                let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
                whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))
            }),
            _ => None,
        }
    }

    /// `None` if either is NULL.
    pub fn order(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Self::Long(left), Value::Long(right)) | (Self::Time(left), Value::Time(right)) => Some(left.cmp(right)),
            (Self::Text(left), Value::Text(right)) => Some(left.as_ref().cmp(right.as_ref())),
            (Self::Boolean(left), Value::Boolean(right)) => Some(left.cmp(right)),
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Geometry> for Value<'_> {
    fn from(geometry: Geometry) -> Self {
        Self::Geometry(geometry.into())
    }
}
