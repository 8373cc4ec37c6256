//! Java number masks such as `#,##0.00`, `¥0.00` and `0.0%`. A mask whose `.` comes before its `,`,
//! as in `#.##0,00`, has a decimal comma.

use samovar_model::{Problem, Result};

use super::parse::{self, POWERS_OF_TEN};
use super::{Fault, text};
use crate::codes;

const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NumberMask {
    prefix: String,
    suffix: String,
    point: char,
    /// The mark between groups of digits, and their size.
    grouping: Option<(char, usize)>,
    least_whole: usize,
    least_places: usize,
    most_places: u8,
}

impl NumberMask {
    pub fn new(mask: &str) -> Result<Self> {
        Self::read(mask).ok_or_else(|| Problem::new(codes::BAD_NUMBER_MASK).arg("mask", mask).into())
    }

    fn read(mask: &str) -> Option<Self> {
        let (start, end) = (mask.find(['#', '0'])?, mask.rfind(['#', '0'])? + 1);
        let digits = &mask[start..end];
        let decimal_comma = digits.find('.').is_some_and(|dot| digits[dot..].contains(','));
        let (point, marks) = if decimal_comma { (',', ['.', ' ']) } else { ('.', [',', ' ']) };
        let (whole, places) = digits.split_once(point).unwrap_or((digits, ""));
        let is_digit = |c: char| matches!(c, '#' | '0');
        let valid = whole.chars().all(|c| is_digit(c) || marks.contains(&c))
            && places.chars().all(is_digit)
            && places.len() <= 30;
        valid.then(|| Self {
            prefix: mask[..start].replace('\'', ""),
            suffix: mask[end..].replace('\'', ""),
            point,
            grouping: whole
                .rfind(marks)
                .map(|at| (char::from(whole.as_bytes()[at]), whole.len() - at - 1))
                .filter(|(_, size)| *size > 0),
            least_whole: whole.matches('0').count().max(1),
            least_places: places.matches('0').count(),
            most_places: places.len() as u8,
        })
    }

    fn is_percent(&self) -> bool {
        self.suffix.contains('%') || self.prefix.contains('%')
    }

    /// The plain spelling of a masked number. Group marks may be absent, but not misplaced.
    pub fn plain(&self, text: &str) -> Option<String> {
        let spaced;
        let text = match self.grouping {
            // French and Russian spreadsheets group with a no-break space.
            Some((mark, _)) if text.contains(NO_BREAK_SPACES) => {
                spaced = text.trim().replace(NO_BREAK_SPACES, mark.encode_utf8(&mut [0; 4]));
                &spaced
            }
            _ => text.trim(),
        };
        let (sign, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
        let text = text.strip_prefix(self.prefix.trim())?.strip_suffix(self.suffix.trim())?.trim();
        let (whole, places) = text.split_once(self.point).map_or((text, None), |(whole, places)| (whole, Some(places)));
        let mut plain = sign.to_owned();
        match self.grouping {
            Some((mark, size)) if whole.contains(mark) => {
                let mut groups = whole.split(mark);
                let first = groups.next()?;
                let digits = first.trim_start_matches(['-', '+']);
                if !(1..=size).contains(&digits.len())
                    || digits.starts_with('0')
                    || groups.clone().any(|group| group.len() != size)
                {
                    return None;
                }
                plain.push_str(first);
                plain.extend(groups);
            }
            _ => plain.push_str(whole),
        }
        if plain.contains('.') {
            return None;
        }
        plain.extend(places.into_iter().flat_map(|places| [".", places]));
        parse::spelling(plain.as_bytes()).filter(|number| number.exponent.is_none())?;
        plain.push_str(if self.is_percent() { "e-2" } else { "" });
        Some(plain)
    }

    /// Writes a plainly spelled number through the mask, rounding half up.
    pub fn write(&self, plain: &str, out: &mut String) -> Result<(), Fault> {
        let value = parse::scaled(plain.as_bytes(), self.most_places + if self.is_percent() { 2 } else { 0 }, true)?;
        let unit = POWERS_OF_TEN[usize::from(self.most_places)];
        out.extend([if value < 0 { "-" } else { "" }, &self.prefix]);
        let whole = format!("{:01$}", value.abs() / unit, self.least_whole);
        for (index, digit) in whole.chars().enumerate() {
            out.extend(
                self.grouping.filter(|(_, size)| index > 0 && (whole.len() - index) % size == 0).map(|(mark, _)| mark),
            );
            out.push(digit);
        }
        let mut fraction = String::new();
        text::write_decimal(value.abs() % unit, self.most_places, &mut fraction);
        let places = fraction.get(2..).unwrap_or_default();
        let places = &places[..places.trim_end_matches('0').len().max(self.least_places)];
        if !places.is_empty() {
            out.push(self.point);
            out.push_str(places);
        }
        out.push_str(&self.suffix);
        Ok(())
    }
}
