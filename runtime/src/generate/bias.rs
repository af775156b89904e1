//! Which new values are worth trying: ends of ranges, small numbers, the chart's own constants,
//! what the run has used before, and times near a deadline.

use super::{Choice, Draw, How, Kit, Rng, mix};

/// How fresh values are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bias {
    /// Every value of a range or `pick` is as likely as another.
    Even,
    Pointed,
    /// Read from a fuzzer's input, and pointed once that is used up.
    Bytes,
}

/// A few favourite values for each field. Bugs often need one key, or one value, to come up again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Palette {
    /// Decides what the values are.
    pub seed: u64,
    /// Decides how many of them each field uses.
    pub breadth: u64,
    /// How many draws in a hundred use it.
    pub percent: usize,
}

const NANOS_PER_MILLI: u128 = 1_000_000;

impl Kit {
    /// The chart's constants that `value` is a multiple of.
    pub fn divisors(&self, value: i128) -> impl Iterator<Item = i128> {
        self.constants
            .iter()
            .copied()
            .filter(move |&constant| constant > 2 && value % constant == 0)
    }

    /// Tells apart the values at and beside the chart's constants. Any other value gives 0.
    pub fn landmark(&self, value: i128) -> u64 {
        let mut nth = 1;
        each!(constant in self.constants.as_slice() => {
            if *constant > 2 && *constant - 1 <= value && value - 1 <= *constant {
                return 3 * nth + (value - *constant + 1) as u64;
            }
            nth += 1;
        });
        0
    }
}

impl<'a> Draw<'a> {
    /// A choice of the echoed move that this field might well repeat.
    pub(super) fn echo(&mut self) -> Option<&'a Choice> {
        let How::Fresh { echo: Some(echo), .. } = self.how else { return None };
        let field = self.field()?;
        let (choices, mut nth, mut found) = (echo.choices.as_slice(), 0, None);
        each!(other in self.kit.schema.cases[echo.case].fields => {
            if other.kin == field.kin {
                found = Some(&choices[nth]);
                break;
            } else if other.sort == field.sort && (found.is_none() || self.kit.rng.chance(30)) {
                found = Some(&choices[nth]);
            }
            nth += 1;
        });
        if self.kit.rng.chance(75) { found } else { None }
    }

    /// Calls `draw`, at times with the randomness that gives one of the field's favourite values.
    #[inline]
    fn favouring<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> T {
        let Palette { seed, breadth, percent } = self.kit.palette;
        let kin = match self.field() {
            Some(field) if percent > 0 && self.kit.rng.chance(percent) => field.kin as u64,
            _ => return draw(self),
        };
        let colour = self.kit.rng.below(1 + mix(breadth, kin) as usize % 3) as u64;
        let rng = std::mem::replace(&mut self.kit.rng, Rng::new(mix(mix(seed, kin), colour)));
        let value = draw(self);
        self.kit.rng = rng;
        value
    }

    pub(super) fn fresh_seed(&mut self) -> u64 {
        if let Bias::Bytes = self.kit.bias {
            self.reseed_from_bytes();
        }
        self.favouring(|draw| draw.kit.rng.next())
    }

    pub(super) fn fresh_index(&mut self, len: usize) -> usize {
        if let Bias::Even = self.kit.bias {
            return self.kit.rng.below(len);
        } else if let Bias::Bytes = self.kit.bias
            && let Some(index) = self.kit.bytes.below(len)
        {
            return index;
        }
        self.favouring(|draw| match draw.kit.rng.below(10) {
            0 if len > 4 => 0,
            1 if len > 4 => len - 1,
            _ => draw.kit.rng.below(len),
        })
    }

    pub(super) fn fresh_int(&mut self, lo: i128, hi: i128) -> i128 {
        if let Bias::Even = self.kit.bias {
            return self.kit.rng.between(lo, hi);
        } else if let Bias::Bytes = self.kit.bias
            && let Some(value) = self.kit.bytes.between(lo, hi)
        {
            return value;
        }
        if let Some(&Choice::Int { value, .. }) = self.echo()
            && let Some(value) = self.near(value, 15)
            && lo <= value
            && value <= hi
        {
            return value;
        }
        self.favouring(|draw| match draw.pointed_int(lo, hi) {
            Some(value) if lo <= value && value <= hi => value,
            _ => draw.kit.rng.between(lo, hi),
        })
    }

    fn pointed_int(&mut self, lo: i128, hi: i128) -> Option<i128> {
        let wide = hi.abs_diff(lo) > 16;
        match self.kit.rng.below(if wide { 10 } else { 24 }) {
            0 => self.near(lo, 25),
            1 => self.near(hi, 25),
            2 | 3 => {
                let size = self.kit.rng.skewed(if wide { 17 } else { 4 }) as i128;
                let negative = lo < 0 && self.kit.rng.chance(50);
                Choice::origin(lo, hi).checked_add(if negative { -size } else { size })
            }
            4 | 5 if wide => {
                let constant = self.constant(hi)?;
                let times = if self.kit.rng.chance(70) { 1 } else { 2 + self.kit.rng.below(3) };
                self.near(constant.checked_mul(times as i128)?, 40)
            }
            6 if wide => {
                let bits = self.kit.rng.below(128 - hi.abs_diff(lo).leading_zeros() as usize);
                let size = 1_i128 << bits.min(126);
                let size =
                    if self.kit.rng.chance(50) { size } else { self.kit.rng.between(0, size) };
                let negative = lo < 0 && self.kit.rng.chance(50);
                self.near(if negative { -size } else { size }, 50)
            }
            _ => None,
        }
    }

    /// `value`, or `percent` times in a hundred a neighbour of it.
    fn near(&mut self, value: i128, percent: usize) -> Option<i128> {
        match self.kit.rng.below(200) {
            roll if roll < percent => value.checked_add(1),
            roll if roll < 2 * percent => value.checked_sub(1),
            _ => Some(value),
        }
    }

    /// One of the chart's constants, no greater than `most`.
    fn constant(&mut self, most: i128) -> Option<i128> {
        let usable = self.kit.constants.partition_point(|&constant| constant <= most);
        self.kit.constants.get(self.kit.rng.below(usable)).copied().filter(|_| usable > 0)
    }

    /// Milliseconds to let pass.
    pub(super) fn fresh_time(&mut self, lo: i128, hi: i128) -> i128 {
        if let Bias::Bytes = self.kit.bias {
            self.reseed_from_bytes();
        }
        let due = self.kit.next_timer.map(|nanos| nanos.div_ceil(NANOS_PER_MILLI) as i128);
        let aim = match (self.kit.rng.below(20), due) {
            (0..=6, Some(due)) => Some(due),
            (7 | 8, Some(due)) => Some(due - 1),
            (9, Some(due)) => Some(due + 1),
            (10..=12, Some(due)) => Some(self.kit.rng.between(0, due)),
            (_, _) if matches!(self.kit.bias, Bias::Even) => None,
            (0..=5 | 13 | 14, _) => self.forgotten_deadline(),
            (6 | 15, _) => Some(lo),
            (7 | 16, _) if hi < i128::from(u64::MAX) => Some(hi),
            _ => None,
        };
        match aim {
            Some(aim) if aim >= lo => aim.min(hi),
            _ if hi < i128::from(u64::MAX) => self.kit.rng.between(lo, hi),
            // With no `clock`, go about as far as the chart's own delays do.
            _ => {
                let delay = self.delay().unwrap_or(1_000).max(due.unwrap_or(0));
                self.kit.rng.between(lo, delay.saturating_mul(2).clamp(lo, hi))
            }
        }
    }

    fn delay(&mut self) -> Option<i128> {
        self.kit.delays.get(self.kit.rng.below(self.kit.delays.len())).copied()
    }

    /// The time until one of the chart's delays has passed since an earlier step. The model may have
    /// cancelled such a timer where the system has not, or keep the deadline in its context.
    fn forgotten_deadline(&mut self) -> Option<i128> {
        let How::Fresh { past, .. } = self.how else { return None };
        let mut left = self.delay()?;
        let back = self.kit.rng.skewed(past.len().min(16) + 1);
        for earlier in past[past.len() - back..].iter().rev() {
            if Some(self.kit.schema.cases[earlier.case].event) == self.kit.table.advance
                && let [Choice::Int { value, .. }] = earlier.choices[..]
            {
                if value >= left {
                    break;
                }
                left -= value;
            }
        }
        self.near(left, 40)
    }
}
