//! Sorts shuffle masks of one or two registers into classes that cost about the same.
//!
//! A mask's entries index the first source and then the second; a negative one is undefined.

use crate::{Element, Shape};
use std::collections::BTreeSet;

/// Many shuffle instructions stay within each group of this many bits.
pub const LANE_BITS: u32 = 128;

/// One entry of a mask, as a class sees it.
#[derive(Clone, Copy)]
struct Entry {
    /// The elements in a register, and in a lane.
    count: u32,
    width: u32,
    /// The position in the result.
    at: u32,
    /// The position in the source, and which source.
    from: u32,
    source: u32,
    /// Which member of the class is tried.
    variant: u32,
}

impl Entry {
    fn stays_in_lane(self) -> bool {
        self.at / self.width == self.from / self.width
    }

    /// Whether this is index `wanted(position)` of both sources' lanes, laid end to end.
    fn in_lane(self, wanted: impl Fn(u32) -> u32) -> bool {
        let index = self.source * self.width + self.from % self.width;
        self.stays_in_lane() && index == wanted(self.at % self.width)
    }

    /// The same entry, with the whole register as one lane.
    fn whole(self) -> Self {
        Self { width: self.count, ..self }
    }

    fn zips(self) -> bool {
        self.in_lane(|at| at % 2 * self.width + at / 2 + self.variant * self.width / 2)
    }

    fn unzips(self) -> bool {
        self.in_lane(|at| 2 * at + self.variant)
    }

    fn slides(self) -> bool {
        self.in_lane(|at| at + self.variant + 1)
    }
}

/// What ties a mask's entries together, beyond what each may be.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    None,
    /// The class has this many fixed members.
    Variants(u32),
    /// One fixed member for each distance.
    Distances,
    /// Every lane has the same pattern.
    Repeated,
    /// Lanes move whole.
    WholeLanes,
}

/// A class of masks.
pub struct Class {
    /// Its name in the catalog.
    pub name: &'static str,
    sources: u32,
    tie: Tie,
    allows: fn(Entry) -> bool,
}

const fn class(name: &'static str, sources: u32, tie: Tie, allows: fn(Entry) -> bool) -> Class {
    Class { name, sources, tie, allows }
}

/// The class of any mask of one source, and of two.
pub const GENERAL: [&str; 2] = ["shuffle.permute", "shuffle.permute2"];

/// Every class. A mask belongs to the first that takes it.
pub static CLASSES: [Class; 18] = [
    class("shuffle.broadcast", 1, Tie::None, |e| e.from == 0),
    class("shuffle.repeated", 1, Tie::Repeated, Entry::stays_in_lane),
    class("shuffle.in-lane", 1, Tie::None, Entry::stays_in_lane),
    class("shuffle.lanes", 1, Tie::WholeLanes, |_| true),
    class("shuffle.reverse", 1, Tie::None, |e| e.at + e.from + 1 == e.count),
    class(GENERAL[0], 1, Tie::None, |_| true),
    class("shuffle.blend", 2, Tie::None, |e| e.at == e.from),
    class("shuffle.unpack", 2, Tie::Variants(2), Entry::zips),
    class("shuffle.align", 2, Tie::Distances, Entry::slides),
    class("shuffle.pack", 2, Tie::Variants(2), Entry::unzips),
    class("shuffle.transpose", 2, Tie::Variants(2), |e| {
        e.source == e.at % 2 && e.from == e.at / 2 * 2 + e.variant
    }),
    class("shuffle.halves", 2, Tie::Repeated, |e| {
        e.stays_in_lane() && e.source == e.at % e.width * 2 / e.width
    }),
    class("shuffle.in-lane2", 2, Tie::None, Entry::stays_in_lane),
    class("shuffle.lanes2", 2, Tie::WholeLanes, |_| true),
    class("shuffle.zip", 2, Tie::Variants(2), |e| e.whole().zips()),
    class("shuffle.unzip", 2, Tie::Variants(2), |e| e.whole().unzips()),
    class("shuffle.splice", 2, Tie::Distances, |e| e.whole().slides()),
    class(GENERAL[1], 2, Tie::None, |_| true),
];

fn lane_width(shape: Shape) -> u32 {
    (LANE_BITS / shape.element.bits()).min(shape.lanes)
}

fn defined(mask: &[i32]) -> impl Iterator<Item = (u32, u32)> {
    (0..).zip(mask).filter_map(|(at, &index)| Some((at, u32::try_from(index).ok()?)))
}

impl Class {
    fn variants(&self, shape: Shape) -> u32 {
        match self.tie {
            Tie::Variants(count) => count,
            Tie::Distances => shape.lanes - 1,
            _ => 1,
        }
    }

    /// Whether `index` may stand at `at`, given the entries before it.
    fn admits(&self, shape: Shape, before: &[i32], variant: u32, at: u32, index: u32) -> bool {
        let (count, width) = (shape.lanes, lane_width(shape));
        let entry = Entry { count, width, at, from: index % count, source: index / count, variant };
        let moves_alike = |(other_at, other): (u32, u32)| index + other_at == other + at;
        let mut earlier = defined(&before[..at as usize]);
        (self.allows)(entry)
            && match self.tie {
                Tie::Repeated => {
                    earlier.find(|e| e.0 % width == at % width).is_none_or(moves_alike)
                }
                Tie::WholeLanes => {
                    index % width == at % width
                        && earlier.find(|e| e.0 / width == at / width).is_none_or(moves_alike)
                }
                _ => true,
            }
    }

    fn takes(&self, shape: Shape, mask: &[i32]) -> bool {
        (0..self.variants(shape))
            .any(|variant| defined(mask).all(|(at, i)| self.admits(shape, mask, variant, at, i)))
    }
}

/// The same shuffle on elements twice as wide, if pairs move together.
fn widened(mask: &[i32]) -> Option<Vec<i32>> {
    let pair = |pair: &[i32]| match *pair {
        [..0, ..0] => Some(-1),
        [low, high] if low >= 0 && low % 2 == 0 && (high < 0 || high == low + 1) => Some(low / 2),
        [..0, high] if high % 2 == 1 => Some(high / 2),
        _ => None,
    };
    mask.chunks(2).map(pair).collect()
}

/// The class of a shuffle, and the integer type that it moves; none if nothing has to move.
/// The shape has a power of two of lanes, and the mask has as many entries.
pub fn classify(shape: Shape, mask: &[i32]) -> Option<(&'static str, Shape)> {
    let (mut shape, mut mask) =
        (Shape::new(Element::Int(shape.element.bits()), shape.lanes), mask.to_vec());
    while shape.element.bits() < 64 && shape.lanes > 2 {
        let Some(wider) = widened(&mask) else { break };
        (shape, mask) =
            (Shape::new(Element::Int(shape.element.bits() * 2), shape.lanes / 2), wider);
    }
    let count = shape.lanes as i32;
    let swapped: Vec<_> = mask.iter().map(|&i| if i < 0 { i } else { i ^ count }).collect();
    let single = [&mask, &swapped].into_iter().find(|mask| mask.iter().all(|&i| i < count));
    let class = match single {
        Some(mask) if defined(mask).all(|(at, index)| at == index) => None,
        Some(mask) => CLASSES.iter().find(|class| class.sources == 1 && class.takes(shape, mask)),
        None => CLASSES.iter().find(|class| {
            class.sources == 2 && (class.takes(shape, &mask) || class.takes(shape, &swapped))
        }),
    };
    class.map(|class| (class.name, shape))
}

/// A random mask of the class, if `seed` gives one that no earlier class takes.
pub fn sample(name: &str, shape: Shape, seed: u64) -> Option<Vec<i32>> {
    let class = CLASSES.iter().find(|class| class.name == name)?;
    let mut random = fastrand::Rng::with_seed(seed);
    let variant = random.u32(..class.variants(shape));
    let mut mask = Vec::new();
    for at in 0..shape.lanes {
        let indices = 0..shape.lanes * class.sources;
        let allowed: Vec<_> =
            indices.filter(|&i| class.admits(shape, &mask, variant, at, i)).collect();
        mask.push(random.choice(allowed)? as i32);
    }
    let (found, moved) = classify(shape, &mask)?;
    (found == name && moved.lanes == shape.lanes).then_some(mask)
}

/// Some masks of a class; none if it has no members of this shape.
pub(crate) fn samples(name: &str, shape: Shape) -> impl Iterator<Item = Vec<i32>> {
    (0..32).filter_map(move |seed| sample(name, shape, seed))
}

/// The mask that stands for a class in the catalog. It leaves the back end few short cuts: it
/// takes many different elements, and the same positions of both sources.
pub fn example(name: &str, shape: Shape) -> Option<Vec<i32>> {
    samples(name, shape).max_by_key(|mask| {
        let taken: BTreeSet<_> = mask.iter().copied().collect();
        let clashes = taken.iter().any(|index| taken.contains(&(index + shape.lanes as i32)));
        (clashes, taken.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class_of(bits: u32, mask: &[i32]) -> String {
        let found = classify(Shape::new(Element::Int(bits), mask.len() as u32), mask);
        found.map_or("free".into(), |(name, shape)| format!("{} {shape}", &name[8..]))
    }

    #[test]
    fn masks_get_their_class() {
        assert_eq!(class_of(32, &[4, -1, 6, 7]), "free");
        assert_eq!(class_of(32, &[4, 4, -1, 4]), "broadcast <4 x i32>");
        assert_eq!(class_of(32, &[1, 0, 3, 2, 5, 4, 7, 6]), "repeated <8 x i32>");
        assert_eq!(class_of(32, &[1, 0, 3, 2, 4, 4, 7, 6]), "in-lane <8 x i32>");
        assert_eq!(class_of(32, &[4, 5, 6, 7, -1, -1, -1, -1]), "lanes <4 x i64>");
        assert_eq!(class_of(32, &[8, 0, 9, 1, 12, 4, 13, 5]), "unpack <8 x i32>");
        assert_eq!(class_of(32, &[0, 8, 1, 9, 2, 10, 3, 11]), "zip <8 x i32>");
        assert_eq!(class_of(32, &[3, 1, 4, 4]), "halves <4 x i32>");
        assert_eq!(class_of(16, &[3, 4, 5, 6, 7, 8, 9, 10]), "align <8 x i16>");
        assert_eq!(class_of(16, &[0, 1, 10, 11, 4, 5, 14, 15]), "blend <4 x i32>");
    }
}
