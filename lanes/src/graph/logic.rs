//! Conditions, compared by their truth tables.

use super::{Fold, Graph, Kind, Node};
use crate::Range;

/// A bit for each combination of eight independent conditions.
type Table = [u128; 2];
const VARIABLES: usize = 8;

fn variable(index: usize) -> Option<Table> {
    // This divisor gives runs of `2^index` ones and as many zeros.
    let runs = || [u128::MAX / ((1 << (1 << index)) + 1); 2];
    (index < VARIABLES).then(|| if index + 1 == VARIABLES { [u128::MAX, 0] } else { runs() })
}

/// How many levels of logic a truth table covers.
const DEPTH: u32 = 20;

/// The truth table of each condition met so far.
#[derive(Default)]
struct Tables {
    known: Vec<(Node, Table)>,
    variables: usize,
}

impl Tables {
    fn of(&mut self, graph: &Graph, node: Node, depth: u32) -> Option<Table> {
        if let Some(&(_, table)) = self.known.iter().find(|known| known.0 == node) {
            return Some(table);
        }
        let def = &graph[node];
        let is_logic =
            depth > 0 && def.args.iter().all(|&arg| graph.range(arg).within(Range::MASK));
        let mut combine = |apply: fn(u128, u128) -> u128| {
            let mut tables = def.args.iter().map(|&arg| self.of(graph, arg, depth - 1));
            let first = tables.next()??;
            tables.try_fold(first, |all, table| {
                table.map(|table| [0, 1].map(|at| apply(all[at], table[at])))
            })
        };
        let table = match def.kind {
            Kind::Const(value) => [value as u128; 2],
            Kind::Fold(Fold::And) if is_logic => combine(|a, b| a & b)?,
            Kind::Fold(Fold::Or) if is_logic => combine(|a, b| a | b)?,
            Kind::Fold(Fold::Xor) if is_logic => combine(|a, b| a ^ b)?,
            _ => {
                self.variables += 1;
                variable(self.variables - 1)?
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
            Some([0, 0]) => self.constant(0),
            Some([u128::MAX, u128::MAX]) => self.constant(-1),
            Some(table) => tables
                .known
                .iter()
                .find(|known| known.1 == table)
                .map_or(condition, |known| known.0),
            None => condition,
        }
    }

    /// The parts of a condition that hold wherever it does.
    pub fn implied_by(&self, condition: Node) -> Vec<Node> {
        let mut tables = Tables::default();
        let Some([low, high]) = tables.of(self, condition, DEPTH) else { return Vec::new() };
        let implied =
            tables.known.into_iter().filter(|(_, part)| low & !part[0] | high & !part[1] == 0);
        implied.map(|part| part.0).collect()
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
