//! The price of a shuffle, from the instructions that its mask takes.

use super::{Cost, Family, Isa, Operand, Query};
use itertools::Itertools;
use smallvec::SmallVec;

/// For each unit of one result register: the source register, and the unit in it.
type Picks = SmallVec<[Option<(usize, usize)>; 32]>;

pub fn price(isa: &Isa, mask: &[Option<usize>], query: Query) -> Cost {
    let unit = query.ty.elem.bytes();
    let per_register = (isa.register_bytes / unit).max(1);
    let first_registers = query.first.lanes.div_ceil(per_register);
    let locate = |lane: usize| match lane.checked_sub(query.first.lanes) {
        None => (lane / per_register, lane % per_register),
        Some(lane) => (first_registers + lane / per_register, lane % per_register),
    };
    let registers = mask.chunks(per_register).map(|lanes| {
        of_register(isa, lanes.iter().map(|lane| lane.map(locate)).collect(), unit, query)
    });
    let (slots, slowest) =
        registers.fold((0.0, 0.0), |(all, most), one: f32| (all + one, one.max(most)));
    Cost { slots, latency: if slowest == 0.0 { 0.0 } else { 1.0 + slowest } }
}

/// The same picks in units twice as wide, if they move in pairs.
fn in_pairs(picks: &Picks) -> Option<Picks> {
    let pairs = picks.iter().tuples().map(|(&low, &high)| {
        let starts = [low, high.map(|(source, at)| (source, at.wrapping_sub(1)))];
        let start = starts.into_iter().flatten().all_equal_value();
        match start {
            Ok((source, at)) => at.is_multiple_of(2).then_some(Some((source, at / 2))),
            Err(differing) => differing.is_none().then_some(None),
        }
    });
    pairs.collect::<Option<_>>().filter(|_| picks.len().is_multiple_of(2))
}

fn of_register(isa: &Isa, mut picks: Picks, mut unit: usize, query: Query) -> f32 {
    let mut sources: SmallVec<[usize; 32]> =
        picks.iter().flatten().map(|pick| pick.0).dedup().collect();
    sources.sort_unstable();
    sources.dedup();
    let in_place =
        picks.iter().enumerate().all(|(lane, pick)| pick.is_none_or(|pick| pick.1 == lane));
    let is_loaded = query.operand == Operand::Loaded;
    let is_float = query.ty.elem.is_float();
    let crosses = |bytes: usize| if bytes >= isa.block_bytes { 1.0 } else { 0.0 };
    match (query.ty.is_vector(), query.last.is_vector(), &sources[..]) {
        (_, _, []) => return 0.0,
        (false, ..) => {
            let at = picks[0].map_or(0, |pick| pick.1) * unit;
            return crosses(at)
                + f32::from(!at.is_multiple_of(isa.block_bytes)) * 0.8
                + f32::from(!is_float);
        }
        (_, false, [_]) if in_place => return f32::from(!is_loaded && !is_float),
        (_, false, [_, _]) => {
            let at = picks
                .iter()
                .position(|pick| pick.is_some_and(|pick| pick.0 == sources[0].max(sources[1])));
            let insert = if is_loaded || is_float { 1.0 } else { 1.8 };
            let moves = picks
                .iter()
                .enumerate()
                .any(|(lane, pick)| Some(lane) != at && pick.is_some_and(|pick| pick.1 != lane));
            return insert
                + 1.3 * f32::from(moves)
                + f32::from(!isa.blends && unit != 2)
                + 1.5 * crosses(at.unwrap_or(0) * unit);
        }
        (_, _, [_]) if in_place => return 0.0,
        _ => {}
    }
    while let Some(wider) = in_pairs(&picks).filter(|_| unit < isa.block_bytes) {
        (picks, unit) = (wider, 2 * unit);
    }
    // A block that goes into an otherwise unused register waits for whatever that held before.
    if unit == isa.block_bytes && picks[0].is_none() {
        return 2.5;
    }
    let is_splat = picks.iter().flatten().all_equal();
    if is_splat && is_loaded && isa.broadcasts {
        return f32::from(unit < 4 && isa.family == Family::X86);
    }
    if is_splat && !query.last.is_vector() {
        return 1.2 + f32::from(!is_float);
    }
    if unit == isa.block_bytes {
        return if is_loaded || in_place { 0.8 } else { 1.3 } * (sources.len().max(2) - 1) as f32;
    }
    let block = isa.block_bytes / unit;
    let in_block = picks
        .iter()
        .enumerate()
        .all(|(lane, pick)| pick.is_none_or(|pick| pick.1 / block == lane / block));
    let moves_whole_blocks = sources.len() == 1
        && picks
            .chunks(block)
            .all(|lanes| lanes.iter().flatten().map(|pick| pick.1 / block).all_equal());
    let permutes = unit >= isa.permutes_from;
    let single = match (in_block, unit) {
        (true, 4..) => 1.1,
        (true, _) if isa.shuffles_bytes => 1.3,
        (true, 2) => 2.5,
        (true, _) => 6.0,
        (false, 8..) => 1.4,
        (false, 4..) => 1.8,
        (false, _) if permutes || is_splat => 1.8,
        (false, _) if moves_whole_blocks => 2.7,
        (false, _) => 4.0,
    };
    let with_constant = matches!(query.operand, Operand::Constant | Operand::UniformConstant);
    let two = match sources[..] {
        [_] if in_block && is_one_instruction(isa, &picks, unit, block) => return 1.1,
        [_] => return single,
        _ if in_place && (with_constant || isa.blends && unit >= 2) => 0.9,
        _ if in_place => 1.6,
        _ if in_block && is_one_instruction(isa, &picks, unit, block) => 1.1,
        _ if in_block && query.operand == Operand::UniformConstant && isa.shuffles_bytes => single,
        _ if permutes || isa.family == Family::AArch64 => 2.0,
        _ if in_block && unit >= 4 => 2.2,
        _ => 2.0 * single + 1.0,
    };
    two * (sources.len() - 1) as f32
}

/// Whether one instruction with a fixed pattern does the same to every block of two registers.
fn is_one_instruction(isa: &Isa, picks: &Picks, unit: usize, block: usize) -> bool {
    let block = block.min(picks.len().max(2));
    let whole = (isa.block_bytes / unit).max(block);
    // A pattern gives, for each lane of a block, which of two operands it reads, and where.
    let follows = |pattern: &dyn Fn(usize) -> (usize, Option<usize>)| {
        let mut operands = [None; 2];
        picks.iter().enumerate().all(|(lane, pick)| {
            let (operand, wanted) = pattern(lane % block);
            pick.is_none_or(|(source, at)| {
                // An odd number of lanes leaves one over for a third operand.
                operands.get_mut(operand).is_some_and(|own| *own.get_or_insert(source) == source)
                    && wanted.is_none_or(|wanted| wanted == at % whole)
            })
        })
    };
    let half = block / 2;
    let interleaves = [0, half, whole / 2]
        .into_iter()
        .any(|start| follows(&|lane| (lane % 2, Some(start + lane / 2))));
    let slides =
        || (1..whole).any(|by| follows(&|lane| ((lane + by) / whole, Some((lane + by) % whole))));
    let by_halves = || unit >= 4 && follows(&|lane| (lane / (whole / 2), None));
    let unzips = || {
        [0, 1].into_iter().any(|odd| follows(&|lane| (lane / half, Some(lane % half * 2 + odd))))
    };
    let transposes =
        || [0, 1].into_iter().any(|odd| follows(&|lane| (lane % 2, Some(lane / 2 * 2 + odd))));
    interleaves
        || isa.shuffles_bytes && slides()
        || if isa.family == Family::X86 { by_halves() } else { unzips() || transposes() }
}
