//! Finds a block's accesses that lie on rows a run-time stride apart.

use super::polynomial::{Polynomial, Tracer, gcd};
use rvtti_ffi::ir::{Block, Opcode, Type, Value};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// Fewer rows than this fold into addressing modes as they are.
const FEWEST_ROWS: usize = 3;
/// How many groups are looked for among the accesses with one root.
const MOST_GROUPS: usize = 8;
/// Back ends call the library for longer copies.
const LONGEST_COPY: u64 = 64;

/// An operand that is the address of a load, a store, or a copy or fill that will become those.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access<'ir> {
    pub at: Value<'ir>,
    pub operand: usize,
}

impl<'ir> Access<'ir> {
    fn all_of(at: Value<'ir>) -> impl Iterator<Item = Self> {
        let is_short = || at.operand(2).as_int().is_some_and(|length| length <= LONGEST_COPY);
        let operands = match at.intrinsic() {
            Some("llvm.memcpy" | "llvm.memmove") if is_short() => 0..2,
            Some("llvm.memset") if is_short() => 0..1,
            _ if at.is_simple_access() => at.operand_count() - 1..at.operand_count(),
            _ => 0..0,
        };
        operands.map(move |operand| Self { at, operand })
    }

    pub fn pointer(self) -> Value<'ir> {
        self.at.operand(self.operand)
    }

    /// Whether it is likely to become an instruction that takes no index on a RISC target: an
    /// access to one lane, or to a pair of registers.
    pub fn needs_pointer(self) -> bool {
        let data = match self.at.opcode() {
            Some(Opcode::LLVMLoad) => self.at,
            Some(Opcode::LLVMStore) => self.at.operand(0),
            _ => return !matches!(self.at.operand(2).as_int(), Some(1 | 2 | 4 | 8 | 16)),
        };
        let is_short = |(element, lanes): (Type, u32)| {
            element.int_bits().is_some_and(|bits| bits * lanes < 64)
        };
        data.ty().as_vector().is_some_and(is_short)
            || data.opcode() == Some(Opcode::LLVMExtractElement)
            || self.at.users().any(|user| user.opcode() == Some(Opcode::LLVMInsertElement))
    }
}

/// Whether the back end will make a call of this instruction.
pub fn is_real_call(at: Value) -> bool {
    let is_function = at.intrinsic().is_none_or(|name| name.starts_with("llvm.mem"));
    at.called_value().is_some() && is_function && Access::all_of(at).next().is_none()
}

/// An access at `first + row * stride + displacement`, where `first` is the address of its
/// group's first access.
#[derive(Clone, Copy)]
pub struct Member<'ir> {
    pub access: Access<'ir>,
    /// Its place among the block's accesses.
    pub position: usize,
    pub row: i64,
    pub displacement: i64,
}

/// Accesses with one root and one stride, in program order.
pub struct Group<'ir> {
    pub stride: Polynomial,
    pub members: Vec<Member<'ir>>,
}

impl Group<'_> {
    /// Whether only the members use their addresses, so that none outlives a rewrite.
    pub fn owns_its_rows(&self) -> bool {
        let accesses: HashSet<_> = self.members.iter().map(|member| member.access.at).collect();
        let is_inside = |user: Value| {
            accesses.contains(&user) || user.opcode() == Some(Opcode::LLVMGetElementPtr)
        };
        let mut later = self.members.iter().filter(|member| member.row != 0);
        later.all(|member| member.access.pointer().users().all(is_inside))
    }

    pub fn rows(&self) -> BTreeSet<i64> {
        self.members.iter().map(|member| member.row).collect()
    }
}

/// An access, its position, and its distance from its root.
type Located<'ir> = (Access<'ir>, usize, Polynomial);

/// The groups among those accesses of `block` whose address `is_open` admits, and how many
/// addresses are in no group. Those a constant apart count once.
pub fn find<'ir>(
    block: Block<'ir>,
    tracer: &mut Tracer<'ir>,
    is_open: impl Fn(Value<'ir>) -> bool,
) -> (Vec<Group<'ir>>, usize) {
    let accesses = block.instructions().flat_map(Access::all_of);
    let accesses: Vec<_> = accesses.filter(|access| is_open(access.pointer())).collect();
    if accesses.len() < FEWEST_ROWS {
        return (Vec::new(), accesses.len());
    }
    let mut by_root = HashMap::<_, Vec<Located>>::new();
    for (position, access) in accesses.into_iter().enumerate() {
        let (root, offset) = tracer.address(access.pointer());
        by_root.entry(root).or_default().push((access, position, offset));
    }
    let mut groups = Vec::new();
    for rest in by_root.values() {
        let mut rest = rest.clone();
        for _ in 0..MOST_GROUPS {
            if rest.len() >= FEWEST_ROWS {
                groups.extend(take_group(&mut rest));
            }
        }
    }
    let grouped: HashSet<_> = groups.iter().flat_map(|g| &g.members).map(|m| m.access).collect();
    let mut strays = HashSet::new();
    for (root, accesses) in by_root {
        for (_, _, mut offset) in accesses.into_iter().filter(|found| !grouped.contains(&found.0)) {
            offset.take_constant();
            strays.insert((root, offset));
        }
    }
    groups.sort_by_key(|group| group.members[0].position);
    (groups, strays.len())
}

/// Removes the first access and the most others that are in line with it.
fn take_group<'ir>(accesses: &mut Vec<Located<'ir>>) -> Option<Group<'ir>> {
    let mut lines = BTreeMap::<_, Vec<Member>>::new();
    for &(access, position, ref offset) in accesses.iter() {
        let mut distance = offset.plus(-1, &accesses[0].2);
        let displacement = distance.take_constant();
        if let Some((row, direction)) = distance.factorize() {
            lines.entry(direction).or_default().push(Member {
                access,
                position,
                row,
                displacement,
            });
        }
    }
    let mut members = lines.remove(&Polynomial::default())?;
    let (direction, line) =
        lines.into_iter().max_by_key(|(_, line)| line.len()).unwrap_or_default();
    members.extend(line);
    members.sort_by_key(|member| member.position);
    accesses.retain(|found| members.binary_search_by_key(&found.1, |m| m.position).is_err());

    let step = members.iter().fold(0, |all, member| gcd(all, member.row.abs()));
    for member in &mut members {
        member.row = member.row.checked_div(step)?;
    }
    let group = Group { stride: Polynomial::default().plus(step, &direction), members };
    let rows = group.rows();
    let is_dense = rows.last()?.abs_diff(*rows.first()?) < 2 * rows.len() as u64;
    (rows.len() >= FEWEST_ROWS && is_dense).then_some(group)
}
