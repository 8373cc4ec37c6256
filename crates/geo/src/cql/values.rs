//! Literals, attributes and arithmetic.

use geo::Rect;
use samovar_model::names;
use samovar_step::codes::UNKNOWN_FIELD;

use super::{Scope, times};
use crate::expression::Expression;
use crate::functions;
use crate::geometry::{self, GeometryType};
use crate::kind::Kind;
use crate::text::{Parsed, Text};
use crate::value::Value;
use crate::wkt;

pub fn number(text: &mut Text) -> Parsed<f64> {
    text.number().and_then(|value| value.number()).ok_or_else(|| text.expected("123"))
}

fn geometry(text: &mut Text) -> Parsed<Option<Value<'static>>> {
    let (start, mut ahead) = (*text, *text);
    if text.takes("ENVELOPE") {
        let [west, east, north, south] = *text.list(number)? else {
            return Err(start.expected("ENVELOPE(west, east, north, south)"));
        };
        return Ok(Some(geo::Geometry::from(Rect::new((west, south), (east, north)).to_polygon()).into()));
    }
    let is_named =
        |ahead: &mut Text| GeometryType::named(ahead.word()).is_some_and(|kind| kind != GeometryType::Geometry);
    let has_system = ahead.takes("SRID =") && ahead.number().is_some() && ahead.takes(";");
    let mut ahead = if has_system { ahead } else { start };
    if !is_named(&mut ahead) || !["(", "EMPTY", "Z", "M", "ZM"].iter().any(|next| ahead.takes(next)) {
        return Ok(None);
    }
    let (geometry, rest) = wkt::read_start(text.rest).map_err(|cause| start.wrong(geometry::bad(cause)))?;
    text.rest = rest.trim_start();
    Ok(Some(geometry.into()))
}

impl Scope<'_> {
    pub(super) fn attribute(&self, name: &str, at: &Text) -> Parsed<Expression> {
        let Some(attributes) = self.attributes else { return Ok(Expression::slot(Kind::String, 0)) };
        let place = names::find(name, attributes.iter().map(|(name, _)| name.as_str()), UNKNOWN_FIELD)
            .map_err(|problems| at.wrong(problems))?;
        let mut used = self.used.borrow_mut();
        let slot = used.iter().position(|known| *known == place).unwrap_or(used.len());
        if slot == used.len() {
            used.push(place);
        }
        Ok(Expression::slot(attributes[place].1, slot))
    }

    pub(super) fn name(text: &mut Text) -> Parsed<String> {
        let name = text.quoted('"', "\"\"")?.unwrap_or_else(|| text.word().to_owned());
        if name.is_empty() { Err(text.expected("name / 'text' / 123")) } else { Ok(name) }
    }

    fn factor(&self, text: &mut Text) -> Parsed<Expression> {
        let start = *text;
        let truth = [("TRUE", true), ("FALSE", false)].into_iter().find(|(word, _)| text.takes(word));
        if let Some((_, is)) = truth {
            return Ok(Expression::constant(Value::Boolean(is)));
        } else if let Some(quoted) = text.quoted('\'', "''")? {
            return Ok(Expression::constant(quoted.into()));
        } else if let Some(value) = times::unquoted(text)?.map(Value::Time).or_else(|| text.number()) {
            return Ok(Expression::constant(value));
        } else if let Some(value) = geometry(text)? {
            return Ok(Expression::constant(value));
        } else if text.rest.starts_with('(') {
            let mut inner = text.list(|text| self.value(text))?;
            return inner.pop().filter(|_| inner.is_empty()).ok_or_else(|| start.expected("(value)"));
        }
        let name = Self::name(text)?;
        match text.rest.starts_with('(') {
            true => {
                functions::call(&name, text.list(|text| self.value(text))?).map_err(|problems| start.wrong(problems))
            }
            false => self.attribute(&name, &start),
        }
    }

    fn chain(
        &self,
        text: &mut Text,
        operators: [(&str, &str); 2],
        operand: fn(&Self, &mut Text) -> Parsed<Expression>,
    ) -> Parsed<Expression> {
        let mut inner = *text;
        let mut all = operand(self, &mut inner)?;
        while let Some((_, name)) = operators.iter().find(|(sign, _)| inner.takes(sign)) {
            inner.descend()?;
            all = functions::call(name, vec![all, operand(self, &mut inner)?])
                .map_err(|problems| text.wrong(problems))?;
        }
        text.follow(inner);
        Ok(all)
    }

    pub(super) fn value(&self, text: &mut Text) -> Parsed<Expression> {
        self.chain(text, [("+", "add"), ("-", "subtract")], |scope, text| {
            scope.chain(text, [("*", "multiply"), ("/", "divide")], Self::factor)
        })
    }
}
