//! Follows a lane back through shuffles and bitcasts.

use rvtti_ffi::ir::{Block, Opcode, Type, TypeKind, Value};

/// How many shuffles and bitcasts a lane is followed through.
const FURTHEST: usize = 16;
/// Longer vectors are left alone.
const MOST_LANES: u32 = 128;

/// A fixed vector of integers or floats.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape<'ir> {
    pub element: Type<'ir>,
    pub width: u32,
    pub count: u32,
}

impl<'ir> Shape<'ir> {
    pub fn of(value: Value<'ir>) -> Option<Self> {
        let (element, count) = value.ty().as_vector().filter(|&(_, count)| count <= MOST_LANES)?;
        let width = match element.kind() {
            TypeKind::LLVMHalfTypeKind | TypeKind::LLVMBFloatTypeKind => 16,
            TypeKind::LLVMFloatTypeKind => 32,
            TypeKind::LLVMDoubleTypeKind => 64,
            _ => element.int_bits().filter(|bits| matches!(bits, 1 | 8 | 16 | 32 | 64))?,
        };
        Some(Self { element, width, count })
    }

    pub fn bits(self) -> u32 {
        self.width * self.count
    }

    pub fn ty(self) -> Type<'ir> {
        self.element.vector(self.count)
    }

    /// The same bits as integers of another width.
    pub fn with_width(self, width: u32) -> Self {
        Self { element: self.element.context().int(width), width, count: self.bits() / width }
    }

    /// Each lane of `value`, seen in this shape.
    pub fn lanes_of(self, value: Value<'ir>) -> Vec<Lane<'ir>> {
        (0..self.count).map(|index| Some((value, index))).collect()
    }
}

/// A vector and an index into it, counted in lanes of the width that is being followed; none is
/// poison.
pub type Lane<'ir> = Option<(Value<'ir>, u32)>;

/// The distinct vectors that lanes come from, in order.
pub fn sources<'ir>(lanes: &[Lane<'ir>]) -> Vec<Value<'ir>> {
    let mut sources = Vec::new();
    for &(source, _) in lanes.iter().flatten() {
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

/// Follows lanes of `width` bits as far back as `block` goes, and through the values that `is_open`
/// admits. Adds the shuffles that it passes to `passed`.
pub fn follow<'ir>(
    mut lanes: Vec<Lane<'ir>>,
    width: u32,
    block: Block<'ir>,
    is_open: impl Fn(Value<'ir>) -> bool,
    passed: &mut Vec<Value<'ir>>,
) -> Vec<Lane<'ir>> {
    for _ in 0..FURTHEST {
        let open =
            sources(&lanes).into_iter().filter(|&at| at.block() == Some(block) && is_open(at));
        let Some((at, earlier)) =
            open.into_iter().find_map(|at| Some((at, step(&lanes, at, width)?)))
        else {
            break;
        };
        if at.opcode() == Some(Opcode::LLVMShuffleVector) && !passed.contains(&at) {
            passed.push(at);
        }
        lanes = earlier;
    }
    lanes
}

/// `lanes`, with those of `at` replaced by lanes of its operands.
fn step<'ir>(lanes: &[Lane<'ir>], at: Value<'ir>, width: u32) -> Option<Vec<Lane<'ir>>> {
    let mask = at.shuffle_mask();
    (mask.is_some() || at.opcode()? == Opcode::LLVMBitCast).then_some(())?;
    let input = Shape::of(at.operand(0))?;
    (input.bits() % width == 0 && (input.width == 1) == (width == 1)).then_some(())?;
    let earlier = |index: u32| {
        let Some(mask) = &mask else { return Some(Some((at.operand(0), index))) };
        let first = (index * width / input.width) as usize;
        let parts = &mask[first..first + width.div_ceil(input.width) as usize];
        if parts.iter().all(|&part| part < 0) {
            return Some(None);
        }
        let start = u32::try_from(parts[0]).ok()?;
        let bit = start * input.width + index * width % input.width;
        let is_whole =
            bit.is_multiple_of(width) && parts.iter().zip(parts[0]..).all(|(&a, b)| a == b);
        let source = at.operand((bit / input.bits()) as usize);
        is_whole.then_some(
            (source != source.ty().poison()).then_some((source, bit % input.bits() / width)),
        )
    };
    let replace = |&lane: &Lane<'ir>| match lane {
        Some((source, index)) if source == at => earlier(index),
        other => Some(other),
    };
    lanes.iter().map(replace).collect()
}
