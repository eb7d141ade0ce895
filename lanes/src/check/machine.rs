//! Runs a program on given inputs and memory.

use super::evaluate;
use crate::{Elem, Op, Program, Val};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub type Lanes = SmallVec<[Option<u64>; 2]>;

/// The program did something undefined.
pub struct Trap;

/// Gives the bits of memory that nothing has touched, for the load that asks.
pub type Fill<'a> = &'a mut dyn FnMut(Val, Elem) -> u64;

#[derive(Default)]
pub struct Machine {
    /// The bytes that were there at the start. Any other byte is poison.
    pub initial: FxHashMap<u64, u8>,
    pub written: FxHashMap<u64, Option<u8>>,
    /// Where the source's loads that happened start, or the lanes of masked loads that were on.
    pub read: FxHashSet<u64>,
    /// The first and last bytes of the source's loads that happened, or of a plan's plain loads.
    pub ends: Vec<u64>,
    pub big_endian: bool,
}

impl Machine {
    fn bytes_of(&self, lane: Option<u64>, elem: Elem) -> impl Iterator<Item = Option<u8>> + use<> {
        let (size, big_endian) = (elem.bytes(), self.big_endian);
        (0..size).map(move |at| {
            lane.map(|bits| (bits >> (8 * if big_endian { size - 1 - at } else { at })) as u8)
        })
    }

    fn lanes_of(&self, bytes: &[Option<u8>], elem: Elem) -> Lanes {
        let add = |value: u64, &byte: &Option<u8>| Some(value << 8 | u64::from(byte?));
        let lane = |bytes: &[Option<u8>]| {
            if self.big_endian {
                bytes.iter().try_fold(0, add)
            } else {
                bytes.iter().rev().try_fold(0, add)
            }
        };
        bytes.chunks(elem.bytes()).map(lane).collect()
    }

    /// The value of each instruction. With `fill`, loads make up the memory that they read.
    pub fn run(
        &mut self,
        program: &Program,
        inputs: &[Lanes],
        mut fill: Option<Fill>,
    ) -> Result<Vec<Lanes>, Trap> {
        let mut values: Vec<Lanes> = Vec::with_capacity(program.insts.len());
        for inst in &program.insts {
            let args: SmallVec<[&[Option<u64>]; 3]> =
                inst.args.iter().map(|arg| &values[arg.index()][..]).collect();
            let (elem, lanes) = (inst.ty.elem, 0..inst.ty.lanes);
            let from = inst.args.first().map_or(elem, |&first| program[first].ty.elem);
            let address = |offset: usize| {
                Ok(from.truncate(i128::from(args[0][0].ok_or(Trap)?) + offset as i128))
            };
            let happens = |mask: usize, lane: usize| {
                args.get(mask).map_or(Ok(true), |mask| {
                    mask[lane % mask.len()].map(|bit| bit == 1).ok_or(Trap)
                })
            };
            let value = match &inst.op {
                Op::Input(index) => inputs[*index].clone(),
                Op::Const(lanes) => lanes.iter().copied().collect(),
                Op::Offset => {
                    [evaluate::lane(crate::LaneOp::Add, elem, elem, &[args[0][0], args[1][0]])]
                        .into_iter()
                        .collect()
                }
                Op::Bitcast => {
                    let bytes: Vec<_> =
                        args[0].iter().flat_map(|&lane| self.bytes_of(lane, from)).collect();
                    self.lanes_of(&bytes, elem)
                }
                Op::Shuffle(mask) => {
                    let all = args.concat();
                    mask.iter().map(|pick| all[(*pick)?]).collect()
                }
                Op::Lane(op) => {
                    let lane = |at: usize| {
                        let operands: SmallVec<[Option<u64>; 3]> =
                            args.iter().map(|arg| arg[at]).collect();
                        let traps = evaluate::traps(*op, from, &operands);
                        if traps {
                            Err(Trap)
                        } else {
                            Ok(evaluate::lane(*op, from, elem, &operands))
                        }
                    };
                    lanes.map(lane).collect::<Result<_, _>>()?
                }
                Op::Across(op) => {
                    lanes.map(|at| evaluate::across(*op, from, elem, &args, at)).collect()
                }
                Op::Load { .. } if args[0][0].is_none() && !happens(1, 0)? => {
                    Lanes::from_elem(None, 1)
                }
                Op::Load { .. } => {
                    let places = lanes
                        .clone()
                        .map(|lane| Ok((address(lane * elem.bytes())?, happens(1, lane)?)));
                    let places = places.collect::<Result<SmallVec<[_; 2]>, _>>()?;
                    if fill.is_some() || args.len() > 1 {
                        self.read
                            .extend(places.iter().filter(|place| place.1).map(|place| place.0));
                    }
                    let is_ahead = program.ahead.contains(&Val::at(values.len()));
                    let is_sure =
                        if fill.is_some() { places[0].1 } else { args.len() == 1 && !is_ahead };
                    if is_sure {
                        self.ends.extend([address(0)?, address(inst.ty.bytes() - 1)?]);
                    }
                    if let Some(fill) = &mut fill {
                        for (at, byte) in self
                            .bytes_of(Some(fill(Val::at(values.len()), elem)), elem)
                            .flatten()
                            .enumerate()
                        {
                            self.initial.entry(address(at)?).or_insert(byte);
                        }
                    }
                    let is_frozen = program.frozen.contains(&Val::at(values.len()));
                    let is_masked_off = |at: u64| {
                        fill.is_none()
                            && !places[at.wrapping_sub(places[0].0) as usize / elem.bytes()
                                % places.len()]
                            .1
                    };
                    let byte = |at: u64| {
                        if is_masked_off(at) {
                            return Some(fastrand::Rng::with_seed(!at).u8(..));
                        }
                        let initial = || self.initial.get(&at).copied();
                        let noise = || is_frozen.then(|| fastrand::Rng::with_seed(at).u8(..));
                        self.written.get(&at).copied().unwrap_or_else(initial).or_else(noise)
                    };
                    let bytes = (0..inst.ty.bytes()).map(|at| address(at).map(byte));
                    self.lanes_of(&bytes.collect::<Result<SmallVec<[_; 8]>, _>>()?, elem)
                }
                Op::Store { .. } => {
                    for lane in lanes {
                        if happens(2, lane)? {
                            for (at, byte) in self.bytes_of(args[1][lane], elem).enumerate() {
                                self.written.insert(address(lane * elem.bytes() + at)?, byte);
                            }
                        }
                    }
                    Lanes::new()
                }
            };
            drop(args);
            values.push(value);
        }
        Ok(values)
    }
}
