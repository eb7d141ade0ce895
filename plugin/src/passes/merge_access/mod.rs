//! `rvtti-merge-access`: turns chains of narrow loads, compares and stores into wide ones.
//!
//! ```text
//! p[0] = v >> 24; p[1] = v >> 16; p[2] = v >> 8; p[3] = v;   =>   store bswap(v), p
//! ```
//!
//! Each byte of an integer is traced to a constant or to a byte of another value. A wide access
//! covers exactly the bytes of the narrow ones, and goes where the last of them was, so it touches
//! nothing new. Only little-endian targets are handled.

mod bytes;
mod compares;
mod counters;
mod loads;
mod pairs;
mod run;
mod stores;

use super::dead_code;
use crate::bisect::allows_rewrite;
use bytes::Origins;
use run::Place;
use rvtti_ffi::ir::{Block, Function, Opcode, Value};
use rvtti_ffi::pass::{Pass, PassContext, Point, Run};
use std::collections::{HashMap, HashSet};

pub const PASS: Pass = Pass {
    name: c"rvtti-merge-access",
    runs_at: super::last_before_codegen,
    run: Run::Function(|function, context| run(function, context, true)),
};

/// Stock's SLP vectorizer would turn the chains into slow vector code.
pub const BEFORE_VECTORIZERS: Pass = Pass {
    runs_at: |point, _| point == Point::VectorizerStart,
    run: Run::Function(|function, context| run(function, context, false)),
    ..PASS
};

/// The most terms that one chain is searched for.
const MOST_TERMS: usize = 32;

fn run<'ir>(function: Function<'ir>, context: &PassContext, is_last: bool) -> bool {
    if function.is_sanitized() || !function.module().is_little_endian() {
        return false;
    }
    let mut changed = false;
    for block in function.blocks() {
        // Stores go first: a narrow store keeps loads of the same bytes narrow.
        let steps: [(_, fn(&Merger<'_, 'ir>) -> _); 2] = [
            (Opcode::LLVMStore, |merger| merger.merge_stores()),
            (Opcode::LLVMLoad, |merger| merger.merge_values()),
        ];
        for (opcode, merge) in steps {
            if block.instructions().filter(|&at| is_narrow(at, opcode)).nth(1).is_some() {
                let unused = merge(&Merger::new(block, context, is_last));
                changed |= !unused.is_empty();
                Value::sweep(unused);
            }
        }
        if is_last {
            let stores = stores_in(block).collect::<Vec<_>>().into_iter();
            let unused: Vec<_> = stores
                .filter_map(|store| {
                    counters::split(store, context).or_else(|| pairs::split(store, context))
                })
                .collect();
            changed |= !unused.is_empty();
            Value::sweep(unused);
        }
    }
    changed
}

/// Merges the accesses of one block.
struct Merger<'a, 'ir> {
    block: Block<'ir>,
    context: &'a PassContext,
    origins: Origins<'ir>,
    positions: HashMap<Value<'ir>, usize>,
    /// A number for each base address.
    bases: HashMap<Value<'ir>, usize>,
    /// The size of the narrowest store at each base and offset.
    stored: HashMap<(Value<'ir>, i64), usize>,
    /// Whether only the back end follows.
    is_last: bool,
    /// The loop vectorizer is still to come, and needs the accesses of a record to be of one size.
    keeps_strides: bool,
}

/// What replaces an instruction, and all that is then unused.
struct Rewrite<'ir> {
    value: Value<'ir>,
    dying: Vec<Value<'ir>>,
}

impl<'a, 'ir> Merger<'a, 'ir> {
    fn new(block: Block<'ir>, context: &'a PassContext, is_last: bool) -> Self {
        let mut stored = HashMap::new();
        for store in stores_in(block) {
            if let Some(size) = bytes::size_of(store.operand(0)) {
                let Place { base, offset, .. } = Place::of(store);
                let narrowest = stored.entry((base, offset)).or_insert(size);
                *narrowest = size.min(*narrowest);
            }
        }
        let mut bases = HashMap::new();
        for access in block.instructions().filter(|at| at.is_simple_access()) {
            let number = bases.len();
            bases.entry(Place::of(access).base).or_insert(number);
        }
        let positions = block.instructions().zip(0..).collect();
        let keeps_strides = !is_last && context.loop_of(block).is_some();
        let origins = Origins::new(block);
        Self { block, context, origins, positions, bases, stored, is_last, keeps_strides }
    }

    /// Merges loads and compares, the largest expression first. Returns the replaced values.
    fn merge_values(&self) -> Vec<Value<'ir>> {
        use Opcode::*;
        let (mut replaced, mut dead) = (Vec::new(), HashSet::new());
        for root in self.block.instructions().collect::<Vec<_>>().into_iter().rev() {
            let rewrite = match (root.opcode(), root.ty().int_bits()) {
                _ if dead.contains(&root) => None,
                (Some(LLVMAnd | LLVMOr | LLVMSelect | LLVMICmp), Some(1)) => {
                    self.merge_compares(root)
                }
                (Some(LLVMOr | LLVMAdd | LLVMXor), _) => self.merge_loads(root),
                _ => None,
            };
            if let Some(Rewrite { value, dying }) = rewrite {
                root.replace_uses_with(value);
                replaced.push(root);
                dead.extend(dying);
            }
        }
        replaced
    }

    /// Orders accesses by address, with bases in their order of appearance.
    fn rank(&self, access: Value<'ir>) -> (usize, i64) {
        let place = Place::of(access);
        (self.bases.get(&place.base).copied().unwrap_or(self.bases.len()), place.offset)
    }

    /// Only the last run reports, since it sees what the first one left.
    fn missed(&self, at: Value<'ir>, message: &str) {
        if self.is_last {
            self.context.remarks.missed(at, "NotMerged", message);
        }
    }

    /// What dies with `root` while `kept` stays, if that is more than `cost` instructions.
    fn saving(
        &self,
        root: Value<'ir>,
        kept: &[Value<'ir>],
        cost: usize,
    ) -> Option<Vec<Value<'ir>>> {
        let dying = dead_code::dying_with(&[root], |value| {
            let is_address = value.ty().int_bits().is_none();
            !is_address && !kept.contains(&value) && self.positions.contains_key(&value)
        });
        let is_free =
            |at: &&Value| matches!(at.opcode(), Some(Opcode::LLVMZExt | Opcode::LLVMTrunc));
        if dying.iter().filter(|at| !is_free(at)).count() <= cost {
            self.missed(root, "loads not merged: their parts have other uses");
            return None;
        }
        allows_rewrite(self.context, root).then_some(dying)
    }
}

/// Whether `at` is a load or store, as `opcode` says, of an integer that a wider one could hold.
fn is_narrow(at: Value, opcode: Opcode) -> bool {
    let data = || if opcode == Opcode::LLVMStore { at.operand(0) } else { at };
    at.opcode() == Some(opcode) && bytes::size_of(data()).is_some_and(|size| size < 8)
}

fn stores_in(block: Block) -> impl Iterator<Item = Value> {
    block
        .instructions()
        .filter(|at| at.opcode() == Some(Opcode::LLVMStore) && at.is_simple_access())
}

/// The leaves of the tree at `root`, whose inner nodes `split` takes apart, left to right.
fn terms<'ir>(
    root: Value<'ir>,
    split: impl Fn(Value<'ir>) -> Option<[Value<'ir>; 2]>,
) -> Vec<Value<'ir>> {
    let (mut leaves, mut open) = (Vec::new(), vec![root]);
    while let Some(node) = open.pop() {
        let is_shared = node != root && node.users().nth(1).is_some();
        match split(node).filter(|_| !is_shared && leaves.len() + open.len() < MOST_TERMS) {
            Some([left, right]) => open.extend([right, left]),
            None => leaves.push(node),
        }
    }
    leaves
}
