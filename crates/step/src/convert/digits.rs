//! A number as its decimal digits, which can be rounded in any of Java's ways.

use std::cmp::Ordering;

use samovar_model::{Problem, Result};

use super::parse;
use crate::codes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Round {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    HalfCeiling,
}

impl Round {
    const NAMES: [(&str, Self); 8] = [
        ("up", Self::Up),
        ("down", Self::Down),
        ("ceiling", Self::Ceiling),
        ("floor", Self::Floor),
        ("half-up", Self::HalfUp),
        ("half-down", Self::HalfDown),
        ("half-even", Self::HalfEven),
        ("half-ceiling", Self::HalfCeiling),
    ];

    /// `function` is named in the problem.
    pub fn named(name: &str, function: &str) -> Result<Self> {
        let found = Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, round)| *round).ok_or_else(|| {
            let known = Self::NAMES.map(|(known, _)| known).join(", ");
            Problem::new(codes::NO_SUCH_UNIT).arg("name", function).arg("unit", name).arg("known", known).into()
        })
    }
}

/// One serves a whole column, so that no value allocates.
#[derive(Default)]
pub struct Digits {
    pub is_negative: bool,
    /// In ASCII, with no zero at either end.
    digits: Vec<u8>,
    /// How many of them stand before the point. It may lie outside them.
    point: i32,
}

impl Digits {
    /// Takes `spelled` times ten to the `shift`. False if it is no finite number.
    pub fn read(&mut self, spelled: &str, shift: i32) -> bool {
        let Some(number) = parse::spelling(spelled.as_bytes()) else { return false };
        self.digits.clear();
        self.digits.extend_from_slice(number.whole);
        self.digits.extend_from_slice(number.fraction);
        self.digits.drain(..self.digits.iter().take_while(|digit| **digit == b'0').count());
        self.point = self.digits.len() as i32 - number.fraction.len() as i32 + number.exponent.unwrap_or(0) + shift;
        self.is_negative = number.negative;
        self.trim();
        true
    }

    fn trim(&mut self) {
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
        if self.digits.is_empty() {
            self.point = 0;
        }
    }

    /// Where the digits end in an exact half, `side` tells how the size of the true value lies to them.
    pub fn round(&mut self, places: i32, round: Round, side: impl FnOnce() -> Ordering) {
        let kept = self.point + places;
        if self.digits.is_empty() || kept >= self.digits.len() as i32 {
            return;
        }
        let to_half = usize::try_from(kept).map_or(Ordering::Less, |kept| {
            let beyond = || if self.digits.len() > kept + 1 { Ordering::Greater } else { side() };
            self.digits[kept].cmp(&b'5').then_with(beyond)
        });
        self.digits.truncate(kept.max(0) as usize);
        self.point = self.point.max(-places);
        let grows = match round {
            Round::Up => true,
            Round::Down => false,
            Round::Ceiling => !self.is_negative,
            Round::Floor => self.is_negative,
            _ if to_half.is_ne() => to_half.is_gt(),
            Round::HalfUp => true,
            Round::HalfDown => false,
            Round::HalfCeiling => !self.is_negative,
            Round::HalfEven => self.digits.last().is_some_and(|digit| digit % 2 == 1),
        };
        if grows {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => {
                    self.digits.push(b'1');
                    self.point += 1;
                }
            }
        }
        self.trim();
    }

    pub fn whole_digits(&self) -> i32 {
        self.point.max(0)
    }

    pub fn places(&self) -> i32 {
        (self.digits.len() as i32 - self.point).max(0)
    }

    /// The digit that counts ten to the `power`.
    pub fn at(&self, power: i32) -> char {
        let digit = usize::try_from(self.point - 1 - power).ok().and_then(|place| self.digits.get(place));
        digit.map_or('0', |digit| char::from(*digit))
    }

    /// With no exponent, and no point if it is whole.
    pub fn write(&self, out: &mut String) {
        out.extend((self.is_negative && !self.digits.is_empty()).then_some('-'));
        for power in (-self.places()..self.whole_digits().max(1)).rev() {
            out.extend((power == -1).then_some('.'));
            out.push(self.at(power));
        }
    }
}
