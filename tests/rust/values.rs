//! Properties of single values: parsers against the standard library's, and parameters that stay text.

use chrono::{NaiveDate, TimeDelta};
use fastrand::Rng;
use samovar_engine::Options;
use samovar_model::date_mask::DateMask;
use samovar_step::convert::number_mask::NumberMask;
use samovar_step::convert::{Fault, parse, text};
use serde_json::json;

use crate::harness::{Sandbox, pipeline};

#[test]
fn a_decimal_reads_back_from_its_text_and_from_a_mask() {
    let rng = &mut Rng::with_seed(1);
    let masks = ["#,##0.00####", "¥#.##0,000000", "0.0000%"].map(|mask| NumberMask::new(mask).unwrap());
    for _ in 0..20_000 {
        let (limit, scale) = (10i128.pow(rng.u32(1..=30)), rng.u8(..=6));
        let (value, mut spelled) = (rng.i128(1 - limit..limit), String::new());
        text::write_decimal(value, scale, &mut spelled);
        assert_eq!(parse::scaled(spelled.as_bytes(), scale + 1, false), Ok(value * 10), "{spelled}");
        let short = parse::short_number(format!("{spelled}{:016}", 7).as_bytes(), spelled.len());
        assert_eq!(
            short,
            (spelled.trim_start_matches('-').len() <= 16).then_some((value as i64, scale.into())),
            "{spelled}"
        );
        if scale > 0 {
            let shorter = if value % 10 == 0 { Ok(value / 10) } else { Err(Fault::Lossy) };
            assert_eq!(parse::scaled(spelled.as_bytes(), scale - 1, false), shorter, "{spelled}");
            assert_eq!(
                parse::scaled(spelled.as_bytes(), scale - 1, true),
                Ok((value + 5 * value.signum()) / 10),
                "{spelled}"
            );
        }
        let (mask, mut masked) = (rng.choice(&masks).unwrap(), String::new());
        mask.write(&spelled, &mut masked).unwrap();
        assert_eq!(parse::scaled(mask.plain(&masked).unwrap().as_bytes(), scale, false), Ok(value), "{masked}");
    }
}

#[test]
fn the_number_parser_accepts_what_the_standard_one_does() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..50_000 {
        let spelled: String =
            (0..rng.usize(..6)).map(|_| rng.choice("0019.-+e/:".chars().collect::<Vec<_>>()).unwrap()).collect();
        let ours = parse::scaled(spelled.as_bytes(), 2, false);
        assert_eq!(ours == Err(Fault::Invalid), spelled.parse::<f64>().is_err(), "{spelled}");
        if let Some((digits, places)) = parse::short_number(format!("{spelled}{:016}", 7).as_bytes(), spelled.len()) {
            assert_eq!(Ok(digits.into()), parse::scaled(spelled.as_bytes(), places as u8, false), "{spelled}");
        }
        assert!(ours.is_err() || format!("{}e-2", ours.unwrap()).parse::<f64>() == spelled.parse(), "{spelled}");
    }
}

#[test]
fn a_double_reads_back_from_a_text_as_short_as_the_standard_one() {
    let rng = &mut Rng::with_seed(7);
    let mut double = || f64::from(rng.i32(..) >> rng.u8(..32)) * 10f64.powi(rng.i32(-16..16));
    let values = arrow::array::Float64Array::from_iter_values((0..20_000).map(|_| double()));
    let cells = text::cells(&values, chrono_tz::UTC, text::Style::Plain).unwrap();
    for (value, cell) in values.values().iter().zip(cells.into_iter().flatten()) {
        assert_eq!((cell.parse(), cell.len()), (Ok(*value), format!("{value:?}").len()), "{cell}");
    }
}

#[test]
fn dates_agree_with_chrono() {
    let rng = &mut Rng::with_seed(3);
    let masks = [
        ("yyyyMMddHHmmss", "%Y%m%d%H%M%S"),
        ("EEE, d MMMM yyyy h:mm:ss a", "%a, %-d %B %Y %-I:%M:%S %p"),
        ("yyyy年DDD'd' H.m.s", "%Y年%jd %-H.%-M.%-S"),
    ];
    for _ in 0..20_000 {
        let time = NaiveDate::from_ymd_opt(1, 1, 1).unwrap().and_hms_opt(0, 0, 0).unwrap()
            + TimeDelta::seconds(rng.i64(0..315_000_000_000));
        let (mask, format) = rng.choice(masks).unwrap();
        let (mask, mut written) = (DateMask::new(mask).unwrap(), String::new());
        mask.write(time, || 0, &mut written);
        assert_eq!(written, time.format(format).to_string());
        assert_eq!(mask.parse(&written).map(|moment| moment.local), Some(time));

        assert_eq!(
            parse::iso_timestamp(time.format("%F %T.25").to_string().as_bytes()),
            Some(time.and_utc().timestamp_micros() + 250_000)
        );

        let mut iso = time.format("%F").to_string().into_bytes();
        iso[rng.choice([1, 3, 5, 6, 8, 9]).unwrap()] = rng.u8(b'.'..=b';');
        let wanted = NaiveDate::parse_from_str(std::str::from_utf8(&iso).unwrap(), "%F").ok();
        assert_eq!(parse::iso_date(&iso), wanted.map(|date| date.to_epoch_days()), "{iso:?}");
    }
}

#[test]
fn a_parameter_in_quotes_is_only_ever_text() {
    let (mut sandbox, rng) = (Sandbox::new(), &mut Rng::with_seed(4));
    let steps = json!([{ "name": "q", "type": "sql", "sql": "select '${p}' as a, /* ' */ \"${p}\" as b, 'x\\'${p}' as c -- ${unset}" }]);
    for _ in 0..200 {
        let value: String = (0..rng.usize(..8))
            .map(|_| rng.choice(["'", "\"", "\\", "`", "--", "/*", "\n", "${p}", "%", "n", "茶"]).unwrap())
            .collect();
        sandbox.cx.given.insert("p".to_owned(), value.clone());
        let table = sandbox.preview(&pipeline(steps.clone()), "q", Options::default());
        assert_eq!(
            table.rows,
            [[Some(value.clone()), Some(value.clone()), Some(format!("x'{value}"))]],
            "{:?}",
            table.report.problems
        );
    }
}
