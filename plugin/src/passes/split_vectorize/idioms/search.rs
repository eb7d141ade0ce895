//! Loops that only look for the trip in which to leave: find, mismatch, string length.
//!
//! Vector code skips the trips that stay, and the original loop resumes at the one that leaves.
//! That means reading what the source might never read. So one scalar trip runs first on each page,
//! which shows that the page is there, and no load goes beyond such pages or the loop's count. The
//! loads are inline assembly, because in IR a load past an object's end is undefined.

use super::super::Vectorizer;
use super::super::ahead::ReadAhead;
use super::super::operations::operation_of;
use super::code::{Code, seal};
use super::shape::Stream;
use super::{Done, Exit, Role, Shape, Vectors};
use itertools::Itertools;
use rvtti_ffi::ir::{Builder, Opcode, Value};
use rvtti_lanes::{IntTest, LaneOp, Op};

/// Most searches are short, so this many trips are copied ahead of any other work.
const FIRST_TRIPS: usize = 3;
/// A loop that was unrolled by hand is hard to beat in fewer trips.
const FEWEST_UNROLLED_TRIPS: i64 = 8;
/// Sizes, in instructions.
const SMALL_FUNCTION: usize = 128;
const MEDIUM_FUNCTION: usize = 256;
/// The most searches in a function that is neither small nor hot.
const MOST_INNER_SEARCHES: usize = 2;
/// The most lanes of the vector that finds the trip. More would keep short loops from using it.
const NARROW_LANES: usize = 16;
/// Fewer do not repay the scalar trip that opens each page.
const FEWEST_TRIPS_A_PAGE: i64 = 8;
/// The bytes that the main loop looks at before it branches.
const WIDE_BYTES: usize = 128;

/// Whether a trip that is complete has read the stream's hindmost byte.
fn is_anchored(stream: &Stream) -> bool {
    let span = stream.span();
    stream.loads.iter().filter(|load| load.is_sure).any(|load| match stream.step {
        ..0 => load.offset + load.size == span.end,
        _ => load.offset == span.start,
    })
}

/// Whether a trip reads at least half of what it passes. Tables of large records are mostly short.
fn is_dense(stream: &Stream) -> bool {
    2 * stream.loads.iter().map(|load| load.size).sum::<i64>() >= stream.step.abs()
}

/// Whether an inner loop runs on to a sentinel, for as long as elements are in order with some other
/// value. Sorts do that, for two trips or so.
fn is_part_of_sort(shape: &Shape) -> bool {
    let orders = |exit: &Exit| {
        let test = exit.test.and_then(|test| operation_of(test.0));
        test.is_some_and(|(op, sides)| {
            let is_order = matches!(
                op,
                LaneOp::FCmp(_)
                    | LaneOp::ICmp(IntTest::Slt | IntTest::Sle | IntTest::Ult | IntTest::Ule)
            );
            is_order && !sides.iter().any(|side| side.is_constant())
        })
    };
    !shape.is_counted && shape.cycle.parent().is_some() && shape.exits.iter().all(orders)
}

struct Search<'ir> {
    narrow: Vectors<'ir>,
    /// A whole register, if that is more.
    wide: Option<Vectors<'ir>>,
    /// How many of those the main loop does at once; 0 if pages are too small for one.
    copies: usize,
    ahead: ReadAhead,
}

impl<'ir> Vectorizer<'_, 'ir> {
    pub(super) fn search(&mut self, shape: &Shape<'ir>) -> Option<Done> {
        let is_search = shape.stores.is_empty()
            && !shape.exits.is_empty()
            && shape.phis_that(Role::Other).next().is_none()
            && !is_part_of_sort(shape)
            && shape.streams.iter().all(|stream| is_anchored(stream) && is_dense(stream));
        let ahead = is_search.then(|| ReadAhead::new(&self.machine))??;
        let page = ahead.page;
        let bytes_a_trip: i64 = shape.streams.iter().map(|stream| stream.step.abs()).sum();
        (page / bytes_a_trip >= FEWEST_TRIPS_A_PAGE).then_some(())?;
        if !self.deserves_search(shape) {
            let message =
                "not vectorized: this search is a small part of a function that is not hot";
            self.context.remarks.missed(shape.streams[0].loads[0].value, "MinorSearch", message);
            return None;
        }
        let register = self.machine.isa().register_bytes;
        // A loop that was unrolled by hand has an exit for each element, and each gets a lane.
        let step = shape.streams[0].step.unsigned_abs() as usize;
        let is_unrolled = shape.exits.len() * shape.widest() == step && step.is_power_of_two();
        let per_trip = if is_unrolled { shape.exits.len() } else { 1 };
        let vectors = |lanes: usize| {
            let trips = Some(lanes / per_trip).filter(|&trips| trips > 0)?;
            let vectors = self.vectors(shape, (trips, shape.runs_down()), |slicer| {
                let exits = shape.exits.iter().map(|&exit| slicer.leaves(exit));
                let exits = exits.collect::<Option<Vec<_>>>()?;
                let lanes = if is_unrolled { exits } else { vec![slicer.any(exits)] };
                Some([lanes.into_iter().map(|lane| slicer.mask(lane)).collect()])
            })?;
            let insts = vectors.plan.program.insts.iter();
            let mut sizes =
                insts.filter(|inst| matches!(inst.op, Op::Load { .. })).map(|load| load.ty.bytes());
            let can_load = |bytes| bytes <= register && ahead.can_load(bytes);
            sizes.all(can_load).then_some(vectors)
        };
        let lanes = (register / shape.widest()).max(4);
        let narrow = vectors(lanes.min(NARROW_LANES))?;
        let wide = (lanes > NARROW_LANES).then(|| vectors(lanes)).flatten();
        let copies = (WIDE_BYTES / (lanes * shape.widest() * shape.streams.len())).clamp(1, 4);
        let copies = if page >= WIDE_BYTES as i64 { copies } else { 0 };
        let search = Search { narrow, wide, copies, ahead };
        search.write(Code::new(self, shape)?, per_trip);
        let trips = search.wide().trips * copies.max(1);
        self.searches += 1;
        Some(Done { name: "Search", what: "a search", trips })
    }

    /// Ordinary code is full of short searches, and each grows tenfold. So the loop must be much of
    /// what its function does, or run many times in it. Text gains most, and is most often long.
    fn deserves_search(&self, shape: &Shape<'ir>) -> bool {
        let is_repeated = shape.cycle.parent().is_some()
            && self.searches < MOST_INNER_SEARCHES
            && self.size <= MEDIUM_FUNCTION;
        self.size <= SMALL_FUNCTION || is_repeated || self.function.has_attribute("hot")
    }
}

impl<'ir> Search<'ir> {
    fn wide(&self) -> &Vectors<'ir> {
        self.wide.as_ref().unwrap_or(&self.narrow)
    }

    /// Which lanes leave the loop, from `trip` on.
    fn look(&self, code: &Code<'_, 'ir>, vectors: &Vectors<'ir>, trip: Value<'ir>) -> Value<'ir> {
        let before = code.block.instructions().count();
        let mask = code.run(vectors, trip, &[])[0];
        let module = code.block.function().module();
        for load in code.block.instructions().skip(before).collect_vec() {
            if load.is_simple_access() {
                let bytes = module.alloc_size(load.ty()).expect("it was loaded") as usize;
                let builder = Builder::before(load);
                load.replace_uses_with(self.ahead.load(
                    &builder,
                    load.ty(),
                    bytes,
                    load.operand(0),
                ));
                load.erase();
            }
        }
        code.conditions(mask)
    }

    fn write(&self, mut code: Code<'_, 'ir>, per_trip: usize) {
        let shape = code.shape;
        let first_trips = FIRST_TRIPS - usize::from(per_trip > 1);
        let state = (0..first_trips).fold(code.initial.clone(), |state, _| code.trip(&state));
        let (last, first) = (code.set_up(), code.number(first_trips as i64));
        let narrow = self.narrow.trips as i64;
        // A value that trails a load is read again, which needs a trip before.
        let least = code.number(narrow + i64::from(shape.has_trails()));
        let (rest, resume, next) =
            (code.meeting(&state), code.meeting(&[first]), code.meeting(&[first]));
        let fewest = if per_trip > 1 { FEWEST_UNROLLED_TRIPS } else { first_trips as i64 };
        let is_short = code.less(last, code.number(narrow.max(fewest) + 1));
        let branch = code.jump_if(is_short, &rest, &state);
        if per_trip > 1 {
            branch.set_odds(2);
        }

        let page = code.enter(&[first]);
        let trip = page.state[0];
        let state = code.state_at(trip, &[]);
        code.trip(&state);
        let rooms =
            (0..shape.streams.len()).map(|stream| room(&code, self.ahead.page, stream, trip));
        let room = rooms.reduce(|a, b| code.min(a, b)).expect("there is a stream");
        let stop = code.min(code.add(trip, room), last);
        let is_cramped =
            code.binary(Opcode::LLVMOr, code.less(stop, least), code.at_most(stop, trip));
        let following = code.plus(trip, 1);
        code.jump_if(is_cramped, &next, &[following]);

        // One narrow vector comes before the main loop, and as many as are needed after it. The
        // last ends at `stop`, and looks again at trips that are known to stay.
        let latest = code.plus(stop, -narrow);
        let start = code.enter(&[following, if self.copies > 0 { code.number(0) } else { stop }]);
        let (from, until) = (code.min(start.state[0], latest), start.state[1]);
        let fields = code.fields(self.look(&code, &self.narrow, from));
        let found = code.meeting(&[]);
        code.jump_if(code.is_nonzero(fields), &found, &[]);
        let after = code.plus(from, narrow);
        code.repeat_if(code.less(after, until), &start, &[after, until]);
        if self.copies > 0 {
            code.jump_if(code.at_most(stop, after), &next, &[stop]);
            let from = self.skip_widely(&mut code, after, stop);
            seal(code.jump(&start, &[from, stop]));
        } else {
            code.jump(&next, &[stop]);
        }

        code.block = found.block;
        let staying = code.empty_parts(fields, self.narrow.trips, shape.runs_down());
        code.jump(&resume, &[code.add(from, staying)]);
        code.block = next.block;
        code.repeat_if(code.less(next.state[0], last), &page, &next.state);
        code.jump(&resume, &next.state);
        code.block = resume.block;
        code.jump(&rest, &code.state_at(resume.state[0], &[]));
        code.block = rest.block;
        code.builder().jump(code.original);
        for (&(phi, _), &value) in shape.phis.iter().zip(&rest.state) {
            let entry = phi.incoming().position(|entry| entry.1 == code.original);
            phi.set_operand(entry.expect("the way in"), value);
        }
    }

    /// The main loop. Gives a trip from `from` to `stop` before which none leaves.
    fn skip_widely(
        &self,
        code: &mut Code<'_, 'ir>,
        from: Value<'ir>,
        stop: Value<'ir>,
    ) -> Value<'ir> {
        let trips = self.wide().trips as i64;
        let start = code.enter(&[from]);
        let (from, done) = (start.state[0], code.meeting(&[]));
        let after = code.plus(from, trips * self.copies as i64);
        code.jump_if(code.less(stop, after), &done, &[]);
        let all = (0..self.copies as i64)
            .map(|copy| self.look(code, self.wide(), code.plus(from, copy * trips)));
        let leaves = code.any(all);
        code.jump_if(leaves, &done, &[]);
        seal(code.jump(&start, &[after]));
        code.block = done.block;
        from
    }
}

/// How many trips from `trip` on read a stream only in the page of that trip's hindmost byte.
fn room<'ir>(code: &Code<'_, 'ir>, page: i64, index: usize, trip: Value<'ir>) -> Value<'ir> {
    let stream = &code.shape.streams[index];
    let (span, step) = (stream.span(), stream.step.abs());
    let hindmost = if stream.step < 0 { span.end - 1 } else { span.start };
    let address = code.widen(code.address(index, trip, hindmost));
    let address = if stream.step < 0 { address } else { code.with(Opcode::LLVMXor, address, -1) };
    let ahead = code.plus(code.with(Opcode::LLVMAnd, address, page - 1), 1 + step);
    let usable = code.call("llvm.usub.sat", &[ahead, code.number(span.end - span.start)]);
    code.with(Opcode::LLVMUDiv, usable, step)
}
