//! Intervals of exact integers.

/// Bounds beyond this count as unknown, which keeps all arithmetic inside `i128`.
const LIMIT: i128 = 1 << 100;

/// The narrowest lane with this many bits; 128 if there is none.
pub(crate) fn lane_for(bits: i128) -> u32 {
    (bits.clamp(8, 128) as u32).next_power_of_two()
}

/// The integers from `lo` to `hi`, both included.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Range {
    /// The least value.
    pub lo: i128,
    /// The greatest value.
    pub hi: i128,
}

impl Range {
    /// Nothing is known.
    pub const ANY: Self = Self { lo: -LIMIT, hi: LIMIT };
    /// A condition: all ones for true, zero for false.
    pub(crate) const MASK: Self = Self { lo: -1, hi: 0 };

    /// The range between two bounds.
    pub fn new(lo: i128, hi: i128) -> Self {
        if lo <= -LIMIT || hi >= LIMIT { Self::ANY } else { Self { lo, hi } }
    }

    pub(crate) fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    /// The values of an integer type.
    pub fn of_type(bits: u32, signed: bool) -> Self {
        let lo = if signed { -(1 << (bits - 1)) } else { 0 };
        Self::new(lo, lo + (1 << bits) - 1)
    }

    pub(crate) fn single(self) -> Option<i128> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub(crate) fn within(self, outer: Self) -> bool {
        outer.lo <= self.lo && self.hi <= outer.hi
    }

    pub(crate) fn fits(self, bits: u32, signed: bool) -> bool {
        self.within(Self::of_type(bits, signed))
    }

    /// The narrowest lane that holds every value, signed or not; 128 if none does.
    pub(crate) fn width(self) -> u32 {
        self.width_as(self.lo < 0)
    }

    pub(crate) fn width_as(self, signed: bool) -> u32 {
        [8, 16, 32, 64].into_iter().find(|&bits| self.fits(bits, signed)).unwrap_or(128)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    /// The common part of two ranges that hold the same value.
    pub(crate) fn intersect(self, other: Self) -> Self {
        let (lo, hi) = (self.lo.max(other.lo), self.hi.min(other.hi));
        if lo <= hi { Self::new(lo, hi) } else { self }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self::new(self.lo + other.lo, self.hi + other.hi)
    }

    pub(crate) fn times(self, other: Self) -> Self {
        self.corners(other, i128::saturating_mul)
    }

    /// The range of a function that is monotonic in each argument.
    pub(crate) fn corners(self, other: Self, apply: impl Fn(i128, i128) -> i128) -> Self {
        let (a, b) = (apply(self.lo, other.lo), apply(self.lo, other.hi));
        let (c, d) = (apply(self.hi, other.lo), apply(self.hi, other.hi));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    pub(crate) fn abs(self) -> Self {
        Self::new(0.max(self.lo).max(-self.hi), self.hi.max(-self.lo))
    }

    /// The smallest range around this one that bitwise operations cannot leave.
    pub(crate) fn bit_hull(self) -> Self {
        let top = (self.hi.max(!self.lo).max(0) as u128 + 1).next_power_of_two() as i128;
        Self::new(if self.lo < 0 { -top } else { 0 }, top - 1)
    }

    /// The value in this range, whose size is a power of two, that has the low bits of `value`.
    pub(crate) fn wrap(self, value: i128) -> i128 {
        (value.wrapping_sub(self.lo) & (self.hi - self.lo)) + self.lo
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_follow_the_sign() {
        assert_eq!(Range::new(0, 255).width(), 8);
        assert_eq!(Range::new(-1, 255).width(), 16);
        assert_eq!(Range::ANY.width(), 128);
    }

    #[test]
    fn unknown_stays_unknown() {
        assert_eq!(Range::ANY.plus(Range::exactly(1)), Range::ANY);
        assert_eq!(Range::ANY.times(Range::ANY), Range::ANY);
        assert_eq!(Range::ANY.bit_hull(), Range::ANY);
    }

    #[test]
    fn wrapping_keeps_the_low_bits() {
        assert_eq!(Range::of_type(8, true).wrap(200), -56);
        assert_eq!(Range::of_type(8, false).wrap(-1), 255);
        assert_eq!(Range::of_type(1, true).wrap(1), -1);
    }
}
