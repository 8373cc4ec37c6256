//! A range of wall-clock time cut into spans that touch and never overlap. Each boundary is counted from the start, so
//! monthly spans from 31 January pass 29 February and come back to 31 March.

use chrono::{NaiveDateTime, NaiveTime, TimeZone};
use chrono_tz::Tz;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::parameters::{as_date, shift};
use crate::template::Shift;
use crate::{Problem, Result, codes};

pub const MAX_SPANS: usize = 1_000_000;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TimeSpans {
    /// The first span's start, as `2024-01-01`, `20240101` or `2024-01-01 08:00:00`.
    pub start: String,
    /// Where the last span ends. This moment is in none.
    pub end: String,
    /// The length of each, such as `6 hours`, `1 day`, `1 week`, `3 months` or `1 year`.
    #[schemars(extend("examples" = ["1 hour", "1 day", "1 week", "1 month", "1 year"]))]
    pub step: String,
}

pub struct Boundaries {
    pub times: Vec<NaiveDateTime>,
    /// Whether all are midnights.
    pub are_dates: bool,
}

impl TimeSpans {
    /// A boundary that the zone's clocks skip is left out, so a day on which they go forward has 23 hourly spans. The
    /// hour that they repeat is one span.
    pub fn boundaries(&self, zone: Tz) -> Result<Boundaries> {
        let time = |text: &str, at| {
            as_date(text.trim()).map(|(time, _)| time).ok_or_else(|| Problem::new(codes::NOT_A_TIME).value(text).at(at))
        };
        let (start, end) = (time(&self.start, "start")?, time(&self.end, "end")?);
        let step = Shift::parse(&self.step).filter(|step| matches!(step, Shift::Months(1..) | Shift::Seconds(1..)));
        let step = step.ok_or_else(|| Problem::new(codes::NOT_A_STEP).value(&self.step).at("step"))?;
        if end < start {
            return Err(Problem::new(codes::END_BEFORE_START).value(&self.end).at("end").into());
        }
        let is_by_days = !matches!(step, Shift::Seconds(seconds) if seconds % 86_400 != 0);
        let counted = (1..).map_while(|count| shift(start, &step.times(count)?)).take_while(|time| *time < end);
        let inner = counted.filter(|time| is_by_days || zone.from_local_datetime(time).earliest().is_some());
        let times: Vec<_> =
            [start].into_iter().chain(inner.take(MAX_SPANS)).chain((end > start).then_some(end)).collect();
        if times.len() > MAX_SPANS + 1 {
            return Err(Problem::new(codes::TOO_MANY_SPANS).arg("limit", MAX_SPANS).at("step").into());
        }
        Ok(Boundaries { are_dates: is_by_days && [start, end].iter().all(|time| time.time() == NaiveTime::MIN), times })
    }
}

impl Boundaries {
    /// The start and the exclusive end of each span, as text.
    pub fn spans(&self) -> impl Iterator<Item = [String; 2]> {
        let form = if self.are_dates { "%F" } else { "%F %T" };
        self.times.windows(2).map(move |ends| [0, 1].map(|end| ends[end].format(form).to_string()))
    }
}
