//! The times at which a job's Start entry lets it go.

use samovar_model::Problem;

use super::codes;
use crate::kettle::file::Canvas;
use crate::kettle::xml::Xml;

fn cron(start: Xml) -> Option<String> {
    let number = |tag: &str| start.number(tag).ok().flatten().unwrap_or_default().clamp(0, 100_000);
    let time = format!("0 {} {}", number("minutes"), number("hour"));
    let fits = |part: i64, whole: i64| part > 0 && part < whole && whole % part == 0;
    Some(match (number("schedulerType"), number("intervalMinutes") * 60 + number("intervalSeconds")) {
        (1, seconds) if fits(seconds, 60) => format!("*/{seconds} * * * * ?"),
        (1, seconds) if seconds % 60 == 0 && fits(seconds, 3600) => format!("0 */{} * * * ?", seconds / 60),
        (1, seconds) if seconds % 3600 == 0 && fits(seconds, 86_400) => format!("0 0 */{} * * ?", seconds / 3600),
        (2, _) => format!("{time} * * ?"),
        (3, _) => format!("{time} ? * {}", number("weekDay") + 1),
        (4, _) => format!("{time} {} * ?", number("DayOfMonth")),
        _ => return None,
    })
}

pub fn schedule(start: Xml, canvas: &mut Canvas) {
    canvas.cron = cron(start);
    let note = match &canvas.cron {
        Some(cron) => Problem::new(codes::START_IS_SCHEDULE).arg("cron", cron),
        None if start.flag("repeat") || start.word("schedulerType") == "1" => Problem::new(codes::START_NOT_SCHEDULED),
        None => return,
    };
    canvas.note(start, vec![note]);
}
