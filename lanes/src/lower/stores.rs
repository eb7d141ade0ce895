//! Stores: each run of addresses in the fewest pieces. No byte is written that the source leaves.

use super::Lowering;
use crate::pack::Source;
use crate::region::Store;
use crate::{Op, Val};
use itertools::Itertools;

/// Consecutive stores that become one.
struct Piece<'a> {
    stores: &'a [Store],
    values: Vec<Source>,
    masks: Vec<Source>,
}

impl Lowering<'_> {
    /// The store instructions, each with the time of the last scalar store that it does.
    pub fn stores(&mut self) -> Option<Vec<(Val, Val)>> {
        let (packing, graph) = (self.packing, self.graph);
        let mut done = Vec::new();
        for group in &packing.seeds.groups {
            let elem = group[0].stores[0].elem;
            let register = self.policy.register_bytes / elem.bytes();
            let mut pieces = Vec::new();
            for run in group {
                let sources = |asked: &[(_, usize)]| {
                    asked
                        .iter()
                        .map(|&(request, at)| packing.source(graph, request, at))
                        .collect_vec()
                };
                let (values, masks) = (sources(&run.values), sources(&run.masks));
                let is_masked = self.builder.target.isa.masks(elem, values.len());
                let mut start = 0;
                while start < values.len() {
                    // Without a mask, only stores with the same condition can be one.
                    let rest = &run.stores[start..];
                    let same =
                        rest.iter().take_while(|store| is_masked || store.when == rest[0].when);
                    let count =
                        self.piece_length(&values[start..start + same.count()], &rest[0], register);
                    let span = start..start + count;
                    let masks = masks.get(span.clone()).unwrap_or_default().to_vec();
                    pieces.push(Piece {
                        stores: &run.stores[span.clone()],
                        values: values[span].to_vec(),
                        masks,
                    });
                    start += count;
                }
            }
            pieces.sort_by_key(|piece| std::cmp::Reverse(piece.values.len()));
            for alike in pieces.chunk_by(|a, b| a.values.len() == b.values.len()) {
                for batch in alike.chunks(register / alike[0].values.len()) {
                    self.store_batch(batch, &mut done)?;
                }
            }
        }
        Some(done)
    }

    /// How many of `values` the next store takes.
    fn piece_length(&self, values: &[Source], first: &Store, register: usize) -> usize {
        let most = register.min(1 << values.len().ilog2());
        let is_scalar = |source: &Source| match *source {
            Source::Packed(pack, _) => self.packing.packs[pack.index()].held.len() == 1,
            Source::Leaf(node) => !matches!(self.graph[node].kind, crate::graph::Kind::Load { .. }),
            _ => false,
        };
        let scalars = values[..most].iter().filter(|source| is_scalar(source)).unique().count();
        let stays_scalar =
            self.policy.all_scalar || first.elem.is_pointer() || 2 * scalars > most.max(2);
        if stays_scalar { 1 } else { most }
    }

    /// Stores pieces of one size that fit one register: each on its own, or all from that register.
    fn store_batch(&mut self, batch: &[Piece], done: &mut Vec<(Val, Val)>) -> Option<()> {
        let (elem, count) = (batch[0].stores[0].elem, batch[0].values.len());
        let mut ways: Vec<Vec<Val>> = Vec::new();
        let block = self.builder.target.isa.block_bytes / elem.bytes();
        let togethers = [batch.len(), block / count, 1]
            .into_iter()
            .filter(|&pieces| (1..=batch.len()).contains(&pieces));
        for together in togethers
            .filter(|&pieces| pieces == 1 || !elem.is_pointer() && !self.policy.all_scalar)
            .dedup()
            .collect_vec()
        {
            let mut stores = Vec::new();
            for pieces in batch.chunks(together) {
                let mut sources =
                    pieces.iter().flat_map(|piece| piece.values.iter().copied()).collect_vec();
                sources.resize(sources.len().next_power_of_two(), Source::Any);
                let whole = match sources[..] {
                    [Source::Leaf(node)] if elem.is_pointer() => self.leaf(node)?,
                    _ => self.fetch(&sources, elem.bits())?,
                };
                for (index, piece) in pieces.iter().enumerate() {
                    stores.push(self.store(piece, whole, index)?);
                }
            }
            ways.push(stores);
        }
        let best = self.builder.cheapest_of(ways);
        for (store, piece) in best.into_iter().zip(batch) {
            done.push((
                piece.stores.iter().map(|store| store.time).max()?,
                self.builder.keep(store),
            ));
        }
        Some(())
    }

    /// Stores the piece that is at `index` in `whole`.
    fn store(&mut self, piece: &Piece, whole: Val, index: usize) -> Option<Val> {
        let (Store { stream, offset, elem, time, .. }, count) =
            (piece.stores[0], piece.values.len());
        self.builder.origin = time;
        let whole = self.builder.view(whole, elem);
        let mut args =
            vec![self.address(stream, offset)?, self.builder.slice(whole, index * count, count)];
        match { piece.masks.iter() }.all_equal_value() {
            Ok(&condition) => args.push(self.gate(condition)?),
            Err(Some(_)) => {
                let mask = self.fetch(&piece.masks, elem.bits())?;
                args.push(self.builder.condition(mask));
            }
            Err(None) => {}
        }
        let store = self.builder.push(
            Op::Store { align: self.memory.alignment(stream, offset) },
            elem.times(count),
            &args,
        );
        self.touched.insert(store, (stream, offset));
        Some(store)
    }
}
