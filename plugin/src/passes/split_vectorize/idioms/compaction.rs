//! Loops that store some elements side by side (compress), or load them from there (expand).
//!
//! A whole register at the cursor covers elements that belong to later trips. That is harmless if
//! those trips are sure to come. So, unless the target can mask the access, a scan from the end
//! finds the trip after which a register's worth is still chosen. Whole registers move up to there.
//! Afterwards vector code only skips the trips of which none is chosen.

use super::super::Vectorizer;
use super::super::operations::ty_of;
use super::code::{Code, seal};
use super::cursor::{Cursor, element_of, pointer_of};
use super::permute::{Method, Permuter, Tables};
use super::shape::{Member, Stream};
use super::{Done, Shape, Vectors};
use itertools::Itertools;
use rvtti_ffi::evolution::Formula;
use rvtti_ffi::ir::{Opcode, Value};

/// Without masked accesses, fewer trips than this do not repay the scan and the scalar trips after it.
const FEWEST_SCANNED_TRIPS: i64 = 64;

/// Reads that the store may overlap.
struct Hazard {
    stream: usize,
    /// If the store stays this far behind the reads, as in place, they never see it.
    least_lead: Option<i64>,
}

struct Compaction<'ir> {
    cursor: Cursor<'ir>,
    store: Value<'ir>,
    /// Whether every trip stores.
    always_stores: bool,
    /// Where an expanding loop stores first.
    target: Option<Formula<'ir>>,
    /// The streams that are only read in chosen trips. Vector code reads a copy of those lanes.
    staged: Vec<usize>,
    hazards: Vec<Hazard>,
    permuter: Permuter,
    /// Gives the mask of chosen trips, and the values that are stored.
    vectors: Vectors<'ir>,
}

impl<'ir> Vectorizer<'_, 'ir> {
    pub(super) fn compaction(&self, shape: &mut Shape<'ir>) -> Option<Done> {
        let (context, module) = (self.context, self.function.module());
        let store = *shape.stores.iter().exactly_one().ok().filter(|_| shape.is_counted)?;
        let cursor = Cursor::of(shape)?;
        let stored = ty_of(element_of(store).ty(), module).filter(|ty| !ty.is_vector())?.elem;
        let (expands, always_stores) =
            (cursor.access != store, context.dominates(store.block()?, shape.latch()));
        let mut target = None;
        if expands {
            let moves = context.progression(shape.cycle, pointer_of(store))?;
            let is_plain = moves.step == stored.bytes() as i64 && moves.last.is_none();
            let is_number = !stored.is_pointer() && stored.bits() >= 8;
            ty_of(pointer_of(store).ty(), module).filter(|_| is_plain && is_number)?;
            (always_stores || self.machine.can_mask(stored)).then_some(())?;
            target = Some(moves.start);
            let load =
                Member { value: cursor.access, offset: 0, size: cursor.size, is_sure: false };
            shape.streams.push(Stream { start: None, step: cursor.size, loads: vec![load] });
        }
        let shape = &*shape;
        let staged = shape.streams.iter().positions(|stream| !stream.is_sure()).collect_vec();
        let mut gated = Vec::from_iter(store.block().filter(|_| !always_stores));
        for stream in staged.iter().map(|&index| &shape.streams[index]) {
            let load = stream.loads.iter().exactly_one().ok()?;
            let elem = ty_of(load.value.ty(), module)?.elem.as_int();
            let can_read = stream.start.is_none() || self.machine.can_mask(elem);
            (can_read && load.size == stream.step).then_some(())?;
            gated.push(load.value.block()?);
        }
        // The mask is then the condition for coming to those blocks, so it needs nothing from them.
        let permuter = self.permuter(cursor.size as usize, expands)?;
        let vectors = self.vectors(shape, (permuter.lanes, false), |slicer| {
            let moves = cursor.moves(shape, slicer)?;
            let mut chosen = moves;
            for &block in &gated {
                chosen = slicer.reaches(block).filter(|&when| slicer.agree(when, moves))?;
            }
            Some([vec![slicer.mask(chosen)], vec![slicer.value(element_of(store))?]])
        })?;
        gated.iter().all_equal().then_some(())?;
        let hazards = self.hazards(shape, store, stored.bytes() as i64);
        let compaction =
            Compaction { cursor, store, always_stores, target, staged, hazards, permuter, vectors };
        compaction.write(self, shape)?;
        let (name, what) =
            if expands { ("Expand", "an expansion") } else { ("Compress", "a compaction") };
        Some(Done { name, what, trips: permuter.lanes })
    }

    fn hazards(&self, shape: &Shape<'ir>, store: Value<'ir>, size: i64) -> Vec<Hazard> {
        let instructions = shape.blocks.iter().flat_map(|block| block.instructions());
        let later = instructions.skip_while(|&at| at != store).collect_vec();
        let hazard = |(index, stream): (usize, &Stream<'ir>)| {
            let loads =
                || stream.loads.iter().map(|load| load.value).filter(|at| at.is_simple_access());
            let may_alias = loads().any(|load| {
                self.context.may_alias([load, store].map(pointer_of), [load, store], false)
            });
            let lead = if loads().any(|load| later.contains(&load)) { size } else { 0 };
            let least_lead = (stream.start.is_some() && stream.step >= size).then_some(lead);
            may_alias.then_some(Hazard { stream: index, least_lead })
        };
        shape.streams.iter().enumerate().filter_map(hazard).collect()
    }
}

/// What all steps of one loop use.
struct Setup<'ir> {
    tables: Tables<'ir>,
    /// The addresses of the cursor's first element, and of the first that is stored.
    packed: Value<'ir>,
    target: Value<'ir>,
    stages: Vec<(usize, Value<'ir>)>,
}

impl<'ir> Compaction<'ir> {
    fn stored_size(&self, code: &Code<'_, 'ir>) -> i64 {
        let size = code.block.function().module().alloc_size(element_of(self.store).ty());
        size.expect("a number") as i64
    }

    fn write(&self, vectorizer: &Vectorizer<'_, 'ir>, shape: &Shape<'ir>) -> Option<()> {
        vectorizer.context.make_preheader(shape.cycle)?;
        let target = self.target.map(|start| vectorizer.context.expand_formula(shape.cycle, start));
        let mut code = Code::new(vectorizer, shape)?;
        let (lanes, is_native) =
            (self.permuter.lanes as i64, self.permuter.method == Method::Native);
        let fewest = if is_native { lanes + 2 } else { FEWEST_SCANNED_TRIPS };
        let last = code.set_up();
        code.give_up_if_short(last, fewest);
        let (packed, room) = self.cursor.start(&code);
        let last = code.min(last, room);
        code.give_up_if(code.less(last, code.number(fewest)));
        // A loop that always stores at its cursor leaves one more element there. One whole trip of
        // the source remains to do that.
        let spare = i64::from(self.always_stores && target.is_none());
        // A value that trails a load is read again, which needs a trip before.
        let first = i64::from(shape.has_trails());
        let end = code.with(Opcode::LLVMAnd, code.plus(last, -spare - first), -lanes);
        let end = code.plus(end, first);
        let stage = || vectorizer.function.add_stack_object(code.types.int(64).array(lanes as u64));
        let setup = Setup {
            tables: self.permuter.tables(&code),
            packed,
            target: target.unwrap_or(packed),
            stages: self.staged.iter().map(|&stream| (stream, stage())).collect(),
        };
        for hazard in &self.hazards {
            code.give_up_if(self.overlaps(&code, &setup, hazard, end));
        }

        let mut state = vec![code.number(0); 2];
        if shape.has_trails() {
            let after = code.trip(&code.initial.clone());
            state = vec![code.number(1), self.cursor.first_move(&code, &after)];
        }
        let sure = if is_native { end } else { self.scan(&mut code, &setup, [state[0], end]) };
        let moves = self.steps(&mut code, &setup, &state, sure);
        let state = code.state_at(sure, &self.cursor.after(&code, moves));
        match is_native {
            true => code.finish_from(&state),
            false => self.finish(code, &setup, [sure, end], state),
        }
        Some(())
    }

    /// Whether a store of the first `end` trips may change what one of them reads.
    fn overlaps(
        &self,
        code: &Code<'_, 'ir>,
        setup: &Setup<'ir>,
        hazard: &Hazard,
        end: Value<'ir>,
    ) -> Value<'ir> {
        let stream = &code.shape.streams[hazard.stream];
        let first = match stream.start {
            Some(_) => code.address(hazard.stream, code.number(0), 0),
            None => setup.packed,
        };
        let (first, written) = (code.widen(first), code.widen(setup.target));
        let last = code.stepped(first, code.plus(end, -1), stream.step);
        let (low, high) = if stream.step < 0 { (last, first) } else { (first, last) };
        let front = match hazard.least_lead {
            Some(lead) => code.plus(written, lead),
            None => code.stepped(written, end, self.stored_size(code)),
        };
        let starts_before = code.less(code.plus(low, stream.span().start), front);
        let ends_after = code.less(written, code.plus(high, stream.span().end));
        code.builder().freeze(code.binary(Opcode::LLVMAnd, starts_before, ends_after))
    }

    fn chosen(&self, code: &Code<'_, 'ir>, setup: &Setup<'ir>, trip: Value<'ir>) -> Value<'ir> {
        code.conditions(code.run(&self.vectors, trip, &setup.stages)[0])
    }

    /// A trip from which on a register's worth is chosen before `end`, or else `first`.
    fn scan(
        &self,
        code: &mut Code<'_, 'ir>,
        setup: &Setup<'ir>,
        [first, end]: [Value<'ir>; 2],
    ) -> Value<'ir> {
        let lanes = self.permuter.lanes as i64;
        let start = code.enter(&[end, code.number(0)]);
        let trip = code.plus(start.state[0], -lanes);
        let count = setup.tables.count(code, self.chosen(code, setup, trip));
        let count = code.add(start.state[1], count);
        let are_few = code.less(count, code.number(lanes));
        let goes_on = code.binary(Opcode::LLVMAnd, are_few, code.less(first, trip));
        code.repeat_if(goes_on, &start, &[trip, count]);
        trip
    }

    /// The steps up to the trip `end`, from a trip and the cursor's moves before it. Gives all moves.
    fn steps(
        &self,
        code: &mut Code<'_, 'ir>,
        setup: &Setup<'ir>,
        state: &[Value<'ir>],
        end: Value<'ir>,
    ) -> Value<'ir> {
        let done = code.meeting(&state[1..]);
        code.jump_if(code.at_most(end, state[0]), &done, &state[1..]);
        let start = code.enter(state);
        let (trip, lanes) = (start.state[0], self.permuter.lanes as u32);
        let chosen = self.chosen(code, setup, trip);
        let count = setup.tables.count(code, chosen);
        let place = code.stepped(setup.packed, start.state[1], self.cursor.size);
        let front =
            (self.permuter.method == Method::Native).then(|| code.first_lanes(lanes, count));
        for &(stream, stage) in &setup.stages {
            let ty = code.shape.streams[stream].loads[0].value.ty().vector(lanes);
            let values = match code.shape.streams[stream].start {
                Some(_) => code.load(ty, code.address(stream, trip, 0), Some(chosen)),
                None => setup.tables.permute(code, code.load(ty, place, front), chosen),
            };
            code.store(values, stage, None);
        }
        let values = code.run(&self.vectors, trip, &setup.stages)[1];
        if self.target.is_some() {
            let target = code.stepped(setup.target, trip, self.stored_size(code));
            code.store(values, target, (!self.always_stores).then_some(chosen));
        } else {
            code.store(setup.tables.permute(code, values, chosen), place, front);
        }
        let after = [code.plus(trip, lanes.into()), code.add(start.state[1], count)];
        code.repeat_if(code.less(after[0], end), &start, &after);
        code.jump(&done, &after[1..]);
        code.block = done.block;
        done.state[0]
    }

    /// The rest of the loop from the trip `first` on. Few trips before `end` are chosen.
    fn finish(
        &self,
        mut code: Code<'_, 'ir>,
        setup: &Setup<'ir>,
        [first, end]: [Value<'ir>; 2],
        state: Vec<Value<'ir>>,
    ) {
        let with = |numbers: &[Value<'ir>], state: &[Value<'ir>]| [numbers, state].concat();
        let group = code.enter(&with(&[first], &state));
        let (trip, state) = (group.state[0], &group.state[1..]);
        let scalar = code.meeting(&with(&[trip, trip], state));
        let endless = with(&[trip, code.number(-1)], state);
        code.jump_if(code.at_most(end, trip), &scalar, &endless);
        let is_needed = code.any([self.chosen(&code, setup, trip)].into_iter());
        let after = code.plus(trip, self.permuter.lanes as i64);
        code.jump_if(is_needed, &scalar, &with(&[trip, after], state));
        if self.always_stores && self.target.is_some() {
            let target = code.stepped(setup.target, trip, self.stored_size(&code));
            code.store(code.run(&self.vectors, trip, &setup.stages)[1], target, None);
        }
        seal(code.jump(&group, &with(&[after], &code.state_at(after, state))));

        code.block = scalar.block;
        let (state, stop) = (code.trip(&scalar.state[2..]), scalar.state[1]);
        let trip = code.plus(scalar.state[0], 1);
        code.repeat_if(code.less(trip, stop), &scalar, &with(&[trip, stop], &state));
        seal(code.jump(&group, &with(&[trip], &state)));
    }
}
