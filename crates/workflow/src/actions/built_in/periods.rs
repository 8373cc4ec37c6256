//! The stretches of time that an aggregate covers. All times are those of a wall clock, and windows are whole days.

use chrono::{Datelike, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use samovar_databases::aggregate::Period;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::cron::Cron;

/// Ten years of days, and some to spare.
pub const MAX_PERIODS: usize = 4000;

/// A cron for 29 February may be silent for eight years.
const LONGEST_SEARCH_DAYS: u64 = 1 << 14;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Window {
    /// The day before that of the run.
    LastDay,
    /// The three days before.
    #[serde(rename = "last-3-days")]
    Last3Days,
    /// The five days before.
    #[serde(rename = "last-5-days")]
    Last5Days,
    /// The ten days before.
    #[serde(rename = "last-10-days")]
    Last10Days,
    /// From the same day of the month before.
    LastMonth,
    /// From the same day of the year before.
    LastYear,
    /// Every row.
    WholeTable,
    /// The month that the run is in.
    CalendarMonth,
    /// The year that the run is in.
    CalendarYear,
}

impl Window {
    /// As data platforms write it into the target.
    pub fn name(self) -> &'static str {
        ["近一日", "近三日", "近一候", "近一旬", "近一月", "近一年", "全表", "自然月", "自然年"][self as usize]
    }

    /// Whether its periods hang on a cron.
    pub fn is_rolling(self) -> bool {
        !matches!(self, Self::WholeTable | Self::CalendarMonth | Self::CalendarYear)
    }

    /// As seen on `day`. `None` for the whole table.
    pub fn on(self, day: NaiveDate) -> Option<Period> {
        let calendar =
            |start: NaiveDate, months| Some(Period { start, end: start.checked_add_months(Months::new(months))? });
        let start = match self {
            Self::LastDay => day.checked_sub_days(Days::new(1)),
            Self::Last3Days => day.checked_sub_days(Days::new(3)),
            Self::Last5Days => day.checked_sub_days(Days::new(5)),
            Self::Last10Days => day.checked_sub_days(Days::new(10)),
            Self::LastMonth => day.checked_sub_months(Months::new(1)),
            Self::LastYear => day.checked_sub_months(Months::new(12)),
            Self::WholeTable => None,
            Self::CalendarMonth => return calendar(day.with_day(1)?, 1),
            Self::CalendarYear => return calendar(day.with_ordinal(1)?, 12),
        };
        Some(Period { start: start?, end: day })
    }

    /// The calendar's periods from the one that holds `day` back.
    pub fn back_from(self, day: NaiveDate) -> impl Iterator<Item = Period> {
        std::iter::successors(self.on(day), move |later| self.on(later.start.pred_opt()?))
    }
}

/// The days on which `cron`, which is on UTC's clock, fires between two times, both included.
pub fn firing_days(cron: &Cron, from: NaiveDateTime, to: NaiveDateTime) -> impl Iterator<Item = NaiveDate> {
    let first = move |time: NaiveDateTime| {
        let fired = cron.after(time.checked_sub_signed(TimeDelta::seconds(1))?.and_utc())?.naive_utc();
        (fired <= to).then(|| fired.date())
    };
    std::iter::successors(first(from), move |day| first(day.succ_opt()?.and_time(NaiveTime::MIN)))
}

/// The last `count` of them up to `now`, the oldest first.
pub fn last_firing_days(cron: &Cron, now: NaiveDateTime, count: usize) -> Vec<NaiveDate> {
    let (mut days, mut span) = (Vec::new(), 8);
    while days.len() < count && span <= LONGEST_SEARCH_DAYS {
        days = firing_days(cron, now.checked_sub_days(Days::new(span)).unwrap_or(now), now).collect();
        span *= 2;
    }
    days.split_off(days.len().saturating_sub(count))
}
