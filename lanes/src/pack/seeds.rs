//! The first requests: chains of stores, vector results and scalar results.

use super::{Lane, Packer, RequestId};
use crate::region::{Risk, Store};
use crate::simplify::Body;
use itertools::Itertools;

/// A lane of a request.
pub type Asked = (RequestId, usize);

/// Stores of one type to consecutive addresses.
pub struct Run {
    pub stores: Vec<Store>,
    pub values: Vec<Asked>,
    /// Empty unless the stores are conditional.
    pub masks: Vec<Asked>,
}

#[derive(Default)]
pub struct Seeds {
    /// Runs that are packed together.
    pub groups: Vec<Vec<Run>>,
    pub outputs: Vec<RequestId>,
    pub risks: Vec<RiskyRun>,
}

/// Risky loads of consecutive addresses.
pub struct RiskyRun {
    pub loads: Vec<Risk>,
    pub conditions: Conditions,
}

#[derive(Clone, Copy)]
pub enum Conditions {
    /// A lane for each load.
    Mask(RequestId),
    /// One for all.
    Gate(Asked),
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Rows,
    Columns,
    Scalars,
}

impl Packer<'_> {
    pub(super) fn seed(&mut self, body: &Body) -> Seeds {
        let group_of = |store: &Store| {
            let is_conditional = self.graph.as_const(store.when).is_none();
            (body.addresses[store.stream.index()][0], store.elem, is_conditional)
        };
        let stores = body.stores.iter().copied().sorted_by_key(group_of).collect_vec();
        let groups = stores.chunk_by(|a, b| group_of(a) == group_of(b)).collect_vec();
        let groups = groups.into_iter().map(|group| self.seed_stores(group)).collect();
        for stream in body.stores.iter().map(|store| store.stream).dedup() {
            self.request_address(body.addresses[stream.index()][1]);
        }
        let outputs = body.outputs.iter().map(|(nodes, elem)| {
            let lanes = nodes.iter().skip(usize::from(elem.is_pointer()));
            self.request(lanes.map(|&node| self.lane_of(node)).collect(), elem.bits().max(8))
        });
        let outputs = outputs.collect();
        Seeds { outputs, groups, risks: self.seed_risks(&body.risks) }
    }

    fn seed_risks(&mut self, risks: &[Risk]) -> Vec<RiskyRun> {
        let (masked, rest): (Vec<_>, Vec<_>) = risks
            .chunk_by(Risk::is_just_before)
            .partition(|run| self.isa.masks(run[0].elem, run.len()));
        let mut runs = Vec::new();
        for run in masked {
            let lanes = run.iter().map(|risk| self.lane_of(risk.when)).collect();
            let conditions = Conditions::Mask(self.request(lanes, run[0].elem.bits()));
            runs.push(RiskyRun { loads: run.to_vec(), conditions });
        }
        let gated =
            rest.into_iter().flat_map(|run| run.chunk_by(|a, b| a.when == b.when)).collect_vec();
        let gates = gated.iter().map(|run| run[0].when).unique().collect_vec();
        let request = self.request(gates.iter().map(|&gate| self.lane_of(gate)).collect(), 8);
        runs.extend(gated.into_iter().map(|run| {
            let at = gates.iter().position(|&gate| gate == run[0].when).expect("it is listed");
            RiskyRun { loads: run.to_vec(), conditions: Conditions::Gate((request, at)) }
        }));
        runs
    }

    fn seed_stores(&mut self, stores: &[Store]) -> Vec<Run> {
        let elem = stores[0].elem;
        let runs =
            stores.chunk_by(|a, b| a.stream == b.stream && a.end() == b.offset).collect_vec();
        let row = match runs[..] {
            [only] => only.len().isqrt().next_power_of_two(),
            _ if runs.iter().map(|run| run.len()).all_equal() => runs[0].len(),
            _ => 1,
        };
        let has_columns = row > 1 && stores.len().is_multiple_of(row) && stores.len() / row >= 4;
        let policy = self.choices.policy;
        let layout = if policy.all_scalar || elem.is_pointer() || stores.len() == 1 {
            Layout::Scalars
        } else if has_columns && policy.by_column {
            Layout::Columns
        } else {
            Layout::Rows
        };
        self.choices.has_columns |= has_columns && layout != Layout::Scalars;
        self.choices.lane_widths.push(elem.bits());
        // A short row is padded to a power of two and a long one to whole registers, so that no
        // row straddles a register more than it must.
        let register = policy.register_bytes / elem.bytes();
        let mut positions = Vec::new();
        let mut length: usize = 0;
        for run in &runs {
            length = length.next_multiple_of(run.len().next_power_of_two().min(register));
            positions.extend(length..length + run.len());
            length += run.len();
        }
        if layout == Layout::Columns {
            length = stores.len();
            positions = (0..length).map(|at| at % row * (length / row) + at / row).collect();
        }
        let mut ask = |part: fn(&Store) -> crate::graph::Node| -> Vec<Asked> {
            let asked = stores.iter().map(|store| self.lane_of(part(store))).collect_vec();
            if layout == Layout::Scalars {
                return asked
                    .into_iter()
                    .map(|lane| (self.request(vec![lane], elem.bits()), 0))
                    .collect();
            }
            let mut lanes = vec![Lane::Any; length];
            positions.iter().zip(asked).for_each(|(&position, lane)| lanes[position] = lane);
            let request = self.request(lanes, elem.bits());
            positions.iter().map(|&position| (request, position)).collect()
        };
        let mut values = ask(|store| store.value).into_iter();
        let mut masks = ask(|store| store.when).into_iter();
        let graph = self.graph;
        let runs = runs.into_iter().map(|run| Run {
            stores: run.to_vec(),
            values: values.by_ref().take(run.len()).collect(),
            masks: masks
                .by_ref()
                .take(run.len())
                .filter(|_| graph.as_const(run[0].when).is_none())
                .collect(),
        });
        runs.collect()
    }
}
