//! Conditions, compared by their truth tables.

use super::{Fold, Graph, Kind, Node};
use crate::Range;

/// The truth tables of as many independent conditions as one word can hold.
const VARIABLES: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
/// How many levels of logic a truth table covers.
const DEPTH: u32 = 10;

/// The truth table of each condition met so far.
#[derive(Default)]
struct Tables {
    known: Vec<(Node, u64)>,
    variables: usize,
}

impl Tables {
    fn of(&mut self, graph: &Graph, node: Node, depth: u32) -> Option<u64> {
        if let Some(&(_, table)) = self.known.iter().find(|known| known.0 == node) {
            return Some(table);
        }
        let def = &graph[node];
        let is_logic =
            depth > 0 && def.args.iter().all(|&arg| graph.range(arg).within(Range::MASK));
        let mut combine = |apply: fn(u64, u64) -> u64| {
            let mut tables = def.args.iter().map(|&arg| self.of(graph, arg, depth - 1));
            let first = tables.next()??;
            tables.try_fold(first, |all, table| Some(apply(all, table?)))
        };
        let table = match def.kind {
            Kind::Const(value) => value as u64,
            Kind::Fold(Fold::And) if is_logic => combine(|a, b| a & b)?,
            Kind::Fold(Fold::Or) if is_logic => combine(|a, b| a | b)?,
            Kind::Fold(Fold::Xor) if is_logic => combine(|a, b| a ^ b)?,
            _ => {
                self.variables += 1;
                *VARIABLES.get(self.variables - 1)?
            }
        };
        self.known.push((node, table));
        Some(table)
    }
}

impl Graph {
    /// The simplest part of a condition that is equivalent to the whole.
    pub fn simplest(&mut self, condition: Node) -> Node {
        let mut tables = Tables::default();
        match tables.of(self, condition, DEPTH) {
            Some(0) => self.constant(0),
            Some(u64::MAX) => self.constant(-1),
            Some(table) => tables
                .known
                .iter()
                .find(|known| known.1 == table)
                .map_or(condition, |known| known.0),
            None => condition,
        }
    }

    pub fn either(&mut self, a: Node, b: Node) -> Node {
        let any = self.fold(Fold::Or, &[a, b]);
        self.simplest(any)
    }

    pub fn implies(&mut self, a: Node, b: Node) -> bool {
        let unless = self.not(a);
        let holds = self.either(unless, b);
        self.as_const(holds) == Some(-1)
    }
}
