//! Tests that adjacent loads all equal constants, or other adjacent loads.

use super::bytes::{self, Byte, ZERO};
use super::run::{self, Access};
use super::{Merger, Rewrite, terms};
use rvtti_ffi::ir::{Builder, IntPredicate, Opcode, Value};

/// The two spellings of a chain: "all are equal", and "some differ".
#[derive(Clone, Copy)]
struct Chain {
    predicate: IntPredicate,
    opcode: Opcode,
    /// The result that ends a short-circuit chain.
    decided: u64,
}

const CHAINS: [Chain; 2] = [
    Chain { predicate: IntPredicate::LLVMIntEQ, opcode: Opcode::LLVMAnd, decided: 0 },
    Chain { predicate: IntPredicate::LLVMIntNE, opcode: Opcode::LLVMOr, decided: 1 },
];

impl<'ir> Merger<'_, 'ir> {
    /// `root` is an `i1`.
    pub(super) fn merge_compares(&self, root: Value<'ir>) -> Option<Rewrite<'ir>> {
        CHAINS.into_iter().find_map(|chain| self.merge_chain(root, chain))
    }

    fn merge_chain(&self, root: Value<'ir>, chain: Chain) -> Option<Rewrite<'ir>> {
        let (mut tests, mut others) = (Vec::new(), Vec::new());
        for term in terms(root, |at| self.link(at, chain)) {
            match self.equalities(term, chain) {
                Some(found) => tests.extend(found),
                None => others.push(term),
            }
        }
        tests.sort_by_cached_key(|test| self.rank(test.at));
        let sides = |chunk: &[Access<'ir>], expected: &[Byte<'ir>]| {
            let loaded: Vec<_> = chunk.iter().flat_map(Access::loaded).collect();
            Some([self.run(&loaded)?, self.run(expected)?])
        };
        let chunks = run::chunks(&tests, sides);
        let is_uneven = chunks.len() > 1 && self.keeps_strides;
        if chunks.len() == tests.len() || is_uneven {
            return None;
        }
        let alone = |(chunk, merged): (&[Access<'ir>], Option<_>)| {
            merged.or_else(|| sides(chunk, &chunk[0].bytes))
        };
        let pairs: Vec<_> = chunks.into_iter().map(alone).collect::<Option<_>>()?;
        let runs = || pairs.iter().flatten();
        let kept: Vec<_> = runs().filter_map(|run| run.value()).chain(others.clone()).collect();
        let cost = runs().map(|run| run.cost()).sum::<usize>() + 2 * pairs.len() + others.len() - 1;
        let dying = self.saving(root, &kept, cost)?;

        let builder = Builder::before(root);
        let compares = pairs.iter().map(|[left, right]| {
            builder.icmp(chain.predicate, self.emit(&builder, left), self.emit(&builder, right))
        });
        // A short circuit may have hidden a poison term.
        let all = compares.chain(others.into_iter().map(|term| builder.freeze(term)));
        let value = all.reduce(|left, right| builder.binary(chain.opcode, left, right))?;
        self.context.remarks.passed(root, "MergedCompares", "compares of adjacent loads merged");
        Some(Rewrite { value, dying })
    }

    fn link(&self, at: Value<'ir>, chain: Chain) -> Option<[Value<'ir>; 2]> {
        let opcode = at.opcode()?;
        if opcode == chain.opcode {
            return Some([at.operand(0), at.operand(1)]);
        }
        // A wide load is poison if any byte is, which only the optimizer could notice.
        (opcode == Opcode::LLVMSelect && self.is_last).then_some(())?;
        let (decided, undecided) = if chain.decided == 0 { (2, 1) } else { (1, 2) };
        (at.operand(decided).as_int()? == chain.decided)
            .then(|| [at.operand(0), at.operand(undecided)])
    }

    /// What `term` says about whole loads, if it says nothing else.
    fn equalities(&self, term: Value<'ir>, chain: Chain) -> Option<Vec<Access<'ir>>> {
        (term.opcode()? == Opcode::LLVMICmp && term.int_predicate() == chain.predicate)
            .then_some(())?;
        let (left, right) = (term.operand(0), term.operand(1));
        if !right.is_null() {
            return Some(vec![self.equality(left, right)?]);
        }
        // `(a ^ b) | c` is zero if `a == b` and `c == 0`.
        let operands = |at: Value<'ir>, opcode| {
            (at.opcode() == Some(opcode)).then(|| [at.operand(0), at.operand(1)])
        };
        let is_zero = |part| {
            let [left, right] = operands(part, Opcode::LLVMXor).unwrap_or([part, right]);
            self.equality(left, right)
        };
        terms(left, |at| operands(at, Opcode::LLVMOr)).into_iter().map(is_zero).collect()
    }

    fn equality(&self, left: Value<'ir>, right: Value<'ir>) -> Option<Access<'ir>> {
        let mut sides = [self.origins.of(left)?, self.origins.of(right)?];
        // Of two loads, the first in address order is the subject, however the test is written.
        sides.sort_by_key(|side| side[0].load().map_or((usize::MAX, 0), |load| self.rank(load)));
        let [mut loaded, mut expected] = sides;
        let load = loaded[0].load()?;
        let size = bytes::size_of(load).filter(|&size| size <= loaded.len())?;
        let is_zero = |high: Vec<Byte>| high.iter().all(|&byte| byte == ZERO);
        let is_extended = is_zero(loaded.split_off(size)) && is_zero(expected.split_off(size));
        let test = Access::new(load, expected);
        (is_extended && test.loaded().eq(loaded)).then_some(test)
    }
}
