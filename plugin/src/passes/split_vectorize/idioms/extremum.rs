//! Loops that keep the least or greatest key so far, and values from the trip that had it.
//!
//! Only the winning trip has a lasting effect. Vector code finds it: it keeps the best key and the
//! group of trips that last improved on it, and looks through that group again at the end. A copy
//! of the source's trip then runs for the winner alone.

use super::super::Vectorizer;
use super::super::operations::{FLOAT_PREDICATES, int_predicate, may_lose_its_sign, ty_of};
use super::code::Code;
use super::contest::{Contest, Order};
use super::masks::lanes_of;
use super::{Done, Shape, Vectors};
use itertools::Itertools;
use rvtti_ffi::ir::{FloatPredicate, IntPredicate, Opcode, Value};
use rvtti_lanes::{Elem, IntTest};

/// The most registers, and the most trips, in a group.
const GROUP_REGISTERS: usize = 4;
const GROUP_TRIPS: usize = 64;

impl<'ir> Contest<'ir> {
    fn beats(self, code: &Code<'_, 'ir>, key: Value<'ir>, best: Value<'ir>) -> Value<'ir> {
        let (low, high) = if self.seeks_least { (key, best) } else { (best, key) };
        let test = match (self.order, self.takes_ties) {
            (Order::Signed, false) => IntTest::Slt,
            (Order::Signed, true) => IntTest::Sle,
            (Order::Unsigned, false) => IntTest::Ult,
            (Order::Unsigned, true) => IntTest::Ule,
            (Order::Float, ties) => {
                return code.builder().fcmp(FLOAT_PREDICATES[4 + usize::from(ties)], low, high);
            }
        };
        code.builder().icmp(int_predicate(test), low, high)
    }

    fn better(self, code: &Code<'_, 'ir>, best: Value<'ir>, key: Value<'ir>) -> Value<'ir> {
        let wins = Self { takes_ties: false, ..self }.beats(code, key, best);
        code.builder().select(wins, key, best)
    }
}

/// Vector code for the keys of one contest.
struct Round<'ir> {
    contest: Contest<'ir>,
    key: Elem,
    vectors: Vectors<'ir>,
    /// How many of those make a group.
    copies: usize,
}

impl<'ir> Round<'ir> {
    fn group(&self) -> i64 {
        (self.vectors.trips * self.copies) as i64
    }

    /// The trip before `last` that wins, if any does.
    fn winner(&self, code: &mut Code<'_, 'ir>, last: Value<'ir>) -> Value<'ir> {
        let Self { contest, key, ref vectors, copies } = *self;
        let (lanes, group, zero) = (vectors.trips as u32, self.group(), code.number(0));
        let keys_from = |code: &Code<'_, 'ir>, from| {
            let starts = (0..copies as i64).map(|copy| code.plus(from, copy * i64::from(lanes)));
            starts.map(|trip| code.run(vectors, trip, &[])[0]).collect_vec()
        };
        let worst = contest.key.ty().with_bits(contest.worst(key));
        let worst = Value::constant_vector(&vec![worst; vectors.trips]);

        // The last group ends at `last`. Seeing some trips twice changes nothing.
        let latest = code.plus(last, -group);
        let start = code.enter(&[zero, worst, zero]);
        let (from, best, winners) = (start.state[0], start.state[1], start.state[2]);
        let mut keys = keys_from(code, from);
        if contest.order != Order::Float {
            keys = Vec::from_iter(keys.into_iter().tree_reduce(|a, b| contest.better(code, a, b)));
        }
        let improves = code.any(keys.iter().map(|&key| contest.beats(code, key, best)));
        let next = code.meeting(&[best, winners]);
        code.jump_if(code.with(Opcode::LLVMXor, improves, 1), &next, &[best, winners])
            .mark_likely();
        // Starting from a number keeps NaNs out.
        let keys = keys.iter().fold(worst, |best, &key| contest.better(code, best, key));
        let best = (0..lanes.ilog2()).fold(keys, |best, level| {
            contest.better(code, best, code.pick(best, (0..lanes).map(|lane| lane ^ 1 << level)))
        });
        code.jump(&next, &[best, from]);
        code.block = next.block;
        let (best, winners) = (next.state[0], next.state[1]);
        let after = code.plus(from, group);
        code.repeat_if(code.at_most(after, latest), &start, &[after, best, winners]);
        code.repeat_if(code.less(from, latest), &start, &[latest, best, winners]);

        let mut ties = keys_from(code, winners);
        if code.shape.runs_down() {
            ties.reverse();
        }
        let ties = ties.into_iter().map(|key| match contest.order {
            Order::Float => code.builder().fcmp(FloatPredicate::LLVMRealOEQ, key, best),
            _ => code.builder().icmp(IntPredicate::LLVMIntEQ, key, best),
        });
        let ties = ties.tree_reduce(|a, b| {
            code.builder().shuffle(a, b, &(0..2 * lanes_of(a) as i32).collect_vec())
        });
        let from_top = contest.takes_ties != code.shape.runs_down();
        let fields = code.fields(ties.expect("a group has keys"));
        let others = code.empty_parts(fields, group as usize, from_top);
        // If no trip has won, any will do.
        let lane = code.with(Opcode::LLVMAnd, others, group - 1);
        let lane = code.with(Opcode::LLVMXor, lane, if contest.takes_ties { group - 1 } else { 0 });
        code.add(winners, lane)
    }
}

impl<'ir> Vectorizer<'_, 'ir> {
    pub(super) fn extremum(&self, shape: &Shape<'ir>) -> Option<Done> {
        let is_plain = shape.is_counted
            && shape.stores.is_empty()
            && !shape.has_trails()
            && shape.streams.iter().all(|stream| stream.is_sure());
        let loses_a_sign =
            shape.cycle.header().phis().any(|phi| may_lose_its_sign(phi, self.machine.family));
        let contests = (is_plain && !loses_a_sign).then(|| Contest::of_loop(shape))??;
        let checks = shape.exits.iter().map(|&exit| {
            let (index, length) = shape.bounds_check(exit)?;
            Some(([index, Contest::counter_kept_in(shape, index)?], length))
        });
        let checks = checks.collect::<Option<Vec<_>>>()?;
        let rounds = contests.into_iter().map(|contest| self.round(shape, contest.narrowed()));
        let rounds = rounds.collect::<Option<Vec<_>>>()?;
        let group = rounds.iter().map(Round::group).max()?;

        let mut code = Code::new(self, shape)?;
        let mut last = code.set_up();
        code.give_up_if_short(last, group);
        // A winner's index passes its check if the first one does, and the counter would.
        for (phis, length) in checks {
            let [room, trips] = phis.map(|phi| code.room_below(length, code.initially(phi)));
            last = code.min(last, trips);
            code.give_up_if(code.less(room, code.number(1)));
            code.give_up_if(code.less(last, code.number(group)));
        }
        let mut winners = rounds.iter().map(|round| round.winner(&mut code, last)).collect_vec();
        if let [a, b] = winners[..] {
            winners = vec![code.min(a, b), code.call("llvm.umax", &[a, b])];
        }
        let won = winners.into_iter().fold(code.initial.clone(), |state, trip| {
            let state = code.state_at(trip, &state);
            code.trip(&state)
        });
        let state = code.state_at(last, &won);
        code.finish_from(&state);
        let what = "a search for a minimum or maximum";
        Some(Done { name: "Extremum", what, trips: group as usize })
    }

    fn round(&self, shape: &Shape<'ir>, contest: Contest<'ir>) -> Option<Round<'ir>> {
        let key = ty_of(contest.key.ty(), self.function.module())?.elem;
        (!key.is_pointer() && key.bits() >= 8).then_some(())?;
        let trips = (self.machine.isa().register_bytes / key.bytes()).max(4);
        let vectors = self.vectors(shape, (trips, shape.runs_down()), |slicer| {
            Some([vec![slicer.value(contest.key)?]])
        })?;
        Some(Round { contest, key, vectors, copies: (GROUP_TRIPS / trips).min(GROUP_REGISTERS) })
    }
}
