//! Java's `DecimalFormat` to the letter, as Spark's `format_number` takes it. A field's [mask](super::number_mask) is
//! the stricter and friendlier kind.

use std::cmp::Ordering;

use samovar_model::{Problem, Result};

use super::digits::{Digits, Round};
use crate::codes;

const SIGNS: [char; 4] = ['#', '0', ',', '.'];

#[derive(Clone, Default, PartialEq)]
struct Affixes {
    prefix: String,
    suffix: String,
}

pub struct DecimalFormat {
    positive: Affixes,
    negative: Affixes,
    /// The power of ten that a percent or per-mille sign stands for.
    shift: i32,
    least_whole: i32,
    least_places: i32,
    most_places: i32,
    group_size: Option<i32>,
    shows_point: bool,
    point: char,
    group: char,
    pub round: Round,
}

/// One half of a pattern: what stands around its signs, those, and its shift. It leaves `pattern` at the next half.
fn half(pattern: &mut std::str::Chars, currency: &str) -> Option<(Affixes, String, i32)> {
    let (mut affixes, mut signs, mut shift) = (Affixes::default(), String::new(), 0);
    let (mut is_quoted, mut is_past) = (false, false);
    while let Some(next) = pattern.next() {
        if SIGNS.contains(&next) && !is_quoted {
            signs.push(Some(next).filter(|_| !is_past)?);
            continue;
        }
        // Exponents are not written.
        if next == 'E' && !is_past && !signs.is_empty() {
            return None;
        }
        is_past = !signs.is_empty();
        let affix = if is_past { &mut affixes.suffix } else { &mut affixes.prefix };
        match next {
            '\'' if pattern.as_str().starts_with('\'') => affix.extend(pattern.next()),
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted => affix.push(next),
            ';' => break,
            '¤' => affix.push_str(currency),
            '%' | '‰' => {
                shift = if next == '%' { 2 } else { 3 };
                affix.push(next);
            }
            _ => affix.push(next),
        }
    }
    (!is_quoted).then_some((affixes, signs, shift))
}

impl DecimalFormat {
    /// `marks` are the decimal point, the mark between groups, and then the currency.
    pub fn new(pattern: &str, marks: &str) -> Result<Self> {
        Self::read(pattern, marks).ok_or_else(|| Problem::new(codes::BAD_NUMBER_PATTERN).arg("mask", pattern).into())
    }

    fn read(pattern: &str, marks: &str) -> Option<Self> {
        let (mut marks, mut rest) = (marks.chars(), pattern.chars());
        let (point, group) = (marks.next().unwrap_or('.'), marks.next().unwrap_or(','));
        let currency = Some(marks.as_str()).filter(|currency| !currency.is_empty()).unwrap_or("$");
        let (positive, signs, shift) = half(&mut rest, currency)?;
        let negative = Some(half(&mut rest, currency)?).filter(|(own, signs, _)| !signs.is_empty() && *own != positive);
        let (whole, places) = signs.split_once('.').unwrap_or((&signs, ""));
        let digits = signs.replace([',', '.'], "");
        let is_valid = !digits.is_empty()
            && !places.contains([',', '.'])
            && !whole.ends_with(',')
            && !whole.replace(',', "").contains("0#")
            && !places.contains("#0");
        let zeros = |part: &str| part.matches('0').count() as i32;
        // A pattern with a point has at least one zero.
        let implied = i32::from(signs.contains('.') && !signs.contains('0'));
        is_valid.then(|| Self {
            negative: negative.map_or_else(
                || Affixes { prefix: format!("-{}", positive.prefix), suffix: positive.suffix.clone() },
                |(own, ..)| own,
            ),
            positive,
            shift,
            least_whole: zeros(whole) + if whole.is_empty() { 0 } else { implied },
            least_places: zeros(places) + if whole.is_empty() { implied } else { 0 },
            most_places: places.len() as i32,
            group_size: whole.rsplit_once(',').map(|(_, last)| last.len() as i32),
            shows_point: signs.starts_with('.') || signs.ends_with('.'),
            point,
            group,
            round: Round::HalfEven,
        })
    }

    /// Whether a plain number is all that it writes around its digits, so that a cast reads those.
    pub fn is_plain(&self) -> bool {
        let affixes = [&self.positive.prefix, &self.positive.suffix, &self.negative.prefix, &self.negative.suffix];
        self.group_size.is_none() && self.point == '.' && affixes.map(|affix| affix.trim()) == ["", "", "-", ""]
    }

    /// A double is rounded by its exact value, but has no more digits than its spelling. False if `spelled` is no number.
    pub fn write(&self, spelled: &str, is_double: bool, digits: &mut Digits, out: &mut String) -> bool {
        let double = || spelled.trim().parse::<f64>().ok().map(|value| value * 10f64.powi(self.shift));
        let is_finite = match is_double && self.shift != 0 {
            true => double().is_some_and(|value| digits.read(&format!("{value:e}"), 0)),
            false => digits.read(spelled, self.shift),
        };
        if !is_finite {
            let Some(value) = double() else { return false };
            let affixes = if value < 0.0 { &self.negative } else { &self.positive };
            out.extend(if value.is_nan() { ["", "NaN", ""] } else { [&*affixes.prefix, "∞", &*affixes.suffix] });
            return true;
        }
        digits.round(self.most_places, self.round, || double().filter(|_| is_double).map_or(Ordering::Equal, side));
        let affixes = if digits.is_negative { &self.negative } else { &self.positive };
        let places = digits.places().max(self.least_places);
        out.push_str(&affixes.prefix);
        for power in (0..digits.whole_digits().max(self.least_whole).max((places == 0).into())).rev() {
            out.push(digits.at(power));
            if self.group_size.is_some_and(|size| power > 0 && power % size == 0) {
                out.push(self.group);
            }
        }
        if places > 0 || self.shows_point {
            out.push(self.point);
        }
        (-places..0).rev().for_each(|power| out.push(digits.at(power)));
        out.push_str(&affixes.suffix);
        true
    }

    /// Appends the plain spelling of `text`. Blanks around it do not count. False if it is not of this form.
    pub fn plain(&self, text: &str, digits: &mut Digits, out: &mut String) -> bool {
        let start = out.len();
        let inside = |affixes: &Affixes| {
            Some(text.trim().strip_prefix(affixes.prefix.trim())?.strip_suffix(affixes.suffix.trim())?.trim())
        };
        let forms = [(&self.positive, '+'), (&self.negative, '-')];
        let found = forms.into_iter().filter_map(|(affixes, sign)| Some((inside(affixes)?, sign)));
        let Some((number, sign)) = found.min_by_key(|(number, _)| number.len()) else { return false };
        out.push(sign);
        let mut is_whole = true;
        for next in number.chars() {
            match next {
                _ if next == self.point => {
                    is_whole = false;
                    out.push('.');
                }
                _ if next == self.group && is_whole && self.group_size.is_some() => {}
                '.' => out.push('?'),
                _ => out.push(next),
            }
        }
        let is_number = digits.read(&out[start..], -self.shift);
        out.truncate(start);
        if is_number {
            digits.write(out);
        }
        is_number
    }
}

/// How the size of a double lies to that of its shortest spelling.
fn side(value: f64) -> Ordering {
    let digits = |spelled: String| spelled.split('e').next().map(|digits| digits.replace('.', ""));
    let exact = digits(format!("{:.60e}", value.abs()));
    exact.as_deref().map(|exact| exact.trim_end_matches('0')).cmp(&digits(format!("{:e}", value.abs())).as_deref())
}
