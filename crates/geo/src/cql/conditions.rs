//! Logic, and the predicates of attributes and of time.

use std::cmp::Ordering;

use regex::RegexBuilder;
use samovar_model::{Problem, names};

use super::{Hint, Scope, Test, times};
use crate::expression::Expression;
use crate::kind::Kind;
use crate::text::{Parsed, Text};
use crate::value::Value;
use crate::{ID, codes};

const COMPARISONS: [&str; 7] = ["<>", "!=", "<=", ">=", "<", ">", "="];

impl Scope<'_> {
    pub(super) fn any(&self, text: &mut Text) -> Parsed<Test> {
        let joined = |text: &mut Text, word, part: &dyn Fn(&mut Text) -> Parsed<Test>| {
            let mut tests = vec![part(text)?];
            while text.takes(word) {
                tests.push(part(text)?);
            }
            Ok(Test::joined(tests, word == "AND"))
        };
        joined(text, "OR", &|text| joined(text, "AND", &|text| self.one(text)))
    }

    fn one(&self, text: &mut Text) -> Parsed<Test> {
        let mut inner = *text;
        let test = if inner.takes("NOT") {
            inner.descend().and_then(|()| self.one(&mut inner))?.not()
        } else if let Some((_, close)) = [("(", ")"), ("[", "]")].into_iter().find(|(open, _)| inner.takes(open)) {
            // The bracket may also open arithmetic.
            let group =
                inner.descend().and_then(|()| self.any(&mut inner)).and_then(|test| inner.expect(close).map(|()| test));
            match group {
                Err(problem) if self.value(&mut { *text }).is_err() => return Err(problem),
                Err(_) => return self.predicate(text),
                Ok(test) => test,
            }
        } else {
            return self.predicate(text);
        };
        text.follow(inner);
        Ok(test)
    }

    /// A literal is converted to the kind of what it is compared with.
    fn compare(&self, mut sides: [Expression; 2], operator: &'static str, at: &Text) -> Parsed<Test> {
        let kinds = [sides[1].kind, sides[0].kind];
        let is_unlike = kinds[0] != kinds[1] && !(kinds[0].is_number() && kinds[1].is_number());
        if self.attributes.is_some() && (is_unlike || matches!(kinds[0], Kind::Bytes | Kind::Geometry(_))) {
            let side = usize::from(sides[1].constant.is_some());
            let kind = if kinds[side].is_number() && sides[side].constant.as_ref().and_then(Value::whole).is_none() {
                Kind::Double
            } else {
                kinds[side]
            };
            let literal = sides[side].constant.clone().filter(|_| !matches!(kind, Kind::Bytes | Kind::Geometry(_)));
            let literal = literal
                .ok_or_else(|| Problem::new(codes::NOT_OF_KIND).arg("type", kind))
                .and_then(|literal| kind.convert(literal));
            sides[side] = Expression::constant(literal.map_err(|problem| at.wrong(problem))?);
        }
        let ([left, right], is_other) = (sides, ["<>", "!="].contains(&operator));
        let hint = left
            .slot
            .zip(right.constant.clone())
            .filter(|_| !is_other)
            .map(|(slot, value)| Hint::Compares(slot, operator, value));
        let [less, equal, greater] =
            ['<', '=', '>'].map(|sign| if is_other { sign != '=' } else { operator.contains(sign) });
        let test = Test::new(move |record| {
            let order = left.of(record)?.order(&right.of(record)?);
            // As in GeoTools, `<>` is the opposite of `=`.
            Ok(order
                .map_or(is_other, |order| [less, equal, greater][(order as isize - Ordering::Less as isize) as usize]))
        });
        Ok(Test { hint: hint.unwrap_or(test.hint), ..test })
    }

    fn among(&self, left: &Expression, text: &mut Text) -> Parsed<Test> {
        let tests = text.list(|text| {
            let at = *text;
            self.compare([left.clone(), self.value(text)?], "=", &at)
        });
        Ok(Test::joined(tests?, false))
    }

    fn like(left: Expression, ignores_case: bool, text: &mut Text) -> Parsed<Test> {
        let (at, mut pattern) = (*text, String::from("^"));
        let written = text.quoted('\'', "''")?.ok_or_else(|| at.expected("'pattern'"))?;
        let mut signs = written.chars();
        while let Some(sign) = signs.next() {
            pattern += &match sign {
                '%' => ".*".to_owned(),
                '_' => ".".to_owned(),
                '\\' => regex::escape(&signs.next().unwrap_or(sign).to_string()),
                sign => regex::escape(&sign.to_string()),
            };
        }
        let pattern =
            RegexBuilder::new(&(pattern + "$")).case_insensitive(ignores_case).dot_matches_new_line(true).build();
        let pattern =
            pattern.map_err(|cause| at.wrong(Problem::because(samovar_files::codes::BAD_NAME_FILTER, cause)))?;
        Ok(Test::new(move |record| left.of(record).map(|value| !value.is_null() && pattern.is_match(&value.text()))))
    }

    /// A period's ends are never within it.
    fn temporal(&self, left: &Expression, text: &mut Text) -> Parsed<Option<Test>> {
        let predicates: [(_, _, &[_]); 6] = [
            ("BEFORE OR DURING", true, &[("<", 1)]),
            ("DURING OR AFTER", true, &[(">", 0)]),
            ("DURING", true, &[(">", 0), ("<", 1)]),
            ("BEFORE", false, &[("<", 0)]),
            ("AFTER", false, &[(">", 1)]),
            ("TEQUALS", false, &[("=", 0), ("=", 1)]),
        ];
        let at = *text;
        let Some((_, needs_period, bounds)) = predicates.into_iter().find(|(words, ..)| text.takes(words)) else {
            return Ok(None);
        };
        if self.attributes.is_some() && left.kind != Kind::Date {
            return Err(at.wrong(Problem::new(codes::NOT_OF_KIND).arg("type", Kind::Date)));
        }
        let period = times::period(text, needs_period)?;
        let bound = |(operator, end): &(&'static str, usize)| {
            self.compare([left.clone(), Expression::constant(Value::Time(period[*end]))], operator, &at)
        };
        Ok(Some(Test::joined(bounds.iter().map(bound).collect::<Parsed<_>>()?, true)))
    }

    fn predicate(&self, text: &mut Text) -> Parsed<Test> {
        let (start, mut ahead) = (*text, *text);
        if let Some((_, is)) = [("INCLUDE", true), ("EXCLUDE", false)].into_iter().find(|(word, _)| text.takes(word)) {
            return Ok(Test::joined(Vec::new(), is));
        } else if text.takes("IN") {
            return self.among(&self.attribute(self.id.unwrap_or(ID), &start)?, text);
        } else if let Some(test) = self.spatial(text)? {
            return Ok(test);
        } else if let Ok(name) = Self::name(&mut ahead)
            && let Some((_, is)) =
                [("EXISTS", true), ("DOES-NOT-EXIST", false)].into_iter().find(|(word, _)| ahead.takes(word))
        {
            text.follow(ahead);
            return Ok(Test::joined(
                Vec::new(),
                is == self.attributes.unwrap_or_default().iter().any(|(own, _)| names::same(own, &name)),
            ));
        }
        let left = self.value(text)?;
        let against = |operator, text: &mut Text| {
            let at = *text;
            self.compare([left.clone(), self.value(text)?], operator, &at)
        };
        if let Some(operator) = COMPARISONS.into_iter().find(|operator| text.takes(operator)) {
            return against(operator, text);
        } else if let Some(test) = self.temporal(&left, text)? {
            return Ok(test);
        }
        let (is_about_null, is_negated) = (text.takes("IS"), text.takes("NOT"));
        let test = if is_about_null {
            text.expect("NULL").map(|()| Test::new(move |record| Ok(left.of(record)?.is_null())))?
        } else if text.takes("BETWEEN") {
            Test::joined(vec![against(">=", text)?, text.expect("AND").and_then(|()| against("<=", text))?], true)
        } else if text.takes("IN") {
            self.among(&left, text)?
        } else if let Some(word) = ["LIKE", "ILIKE"].into_iter().find(|word| text.takes(word)) {
            Self::like(left, word == "ILIKE", text)?
        } else {
            return Err(text.expected("= / < / > / BETWEEN / LIKE / IN / IS NULL / DURING"));
        };
        Ok(if is_negated { test.not() } else { test })
    }
}
