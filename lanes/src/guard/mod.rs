//! The run-time test that the vector code does what the scalar code would.
//!
//! Each hazard forbids a window of distances between two streams. Those between the rows of two
//! blocks differ by multiples of the strides, so one comparison covers the whole box that they span,
//! most cheaply if no stride is negative. That fails for blocks whose rows interleave, as in one
//! image; slower tests then let exact in-place calls pass, and look at the distance modulo the stride.

mod formula;
mod group;
mod hazards;
pub mod premises;

pub use formula::{Formula, Test};

use crate::Range;
use crate::graph::{Fold, Graph, Kind, Linear, Node};
use crate::lower::Touch;
use crate::region::{Event, Memory};
use group::{Group, direction};
use hazards::Hazard;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// An index with no more values than this widens the window instead of being computed.
const SMALL_INDEX: i128 = 1 << 16;
/// The most comparisons that a guard makes.
const MOST_TESTS: usize = 48;

/// When vector code may run: if all tests pass, where they are given.
#[derive(Clone, Debug)]
pub struct Guard {
    /// What the code assumes of its inputs.
    pub premise: Option<Test>,
    /// That inputs and loads are small. What it reads is only known to be there given the premise.
    pub bet: Option<Test>,
    /// That accesses do not overlap in a way that matters.
    pub apart: Option<Test>,
}

impl Guard {
    /// The tests, in order. None may run unless those before it have passed.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        [&self.premise, &self.bet, &self.apart].into_iter().flatten()
    }
}

/// How a loop's inputs change from one run of the vector code to the next.
pub struct Repetition {
    /// The step of each input that changes; `None` if it is not the same each time.
    pub steps: FxHashMap<Node, Option<Linear>>,
    /// The number of runs after the first.
    pub more: Node,
}

impl Repetition {
    pub fn is_invariant(&self, graph: &Graph, node: Node) -> bool {
        graph.cone([node]).iter().all(|node| !self.steps.contains_key(node))
    }

    pub fn step_of(&self, graph: &mut Graph, form: &Linear) -> Option<Linear> {
        form.terms.iter().try_fold(Linear::default(), |total, &(node, coef)| {
            Some(total.plus(&self.step_of_term(graph, node)?, coef))
        })
    }

    fn step_of_term(&self, graph: &mut Graph, node: Node) -> Option<Linear> {
        match (self.steps.get(&node), &graph[node].kind, &graph[node].args[..]) {
            (Some(step), ..) => step.clone(),
            _ if self.is_invariant(graph, node) => Some(Linear::default()),
            (_, Kind::Mul, &[a, b]) => {
                let (fixed, moving) = if self.is_invariant(graph, a) { (a, b) } else { (b, a) };
                let step =
                    self.step_of_term(graph, moving).filter(|_| self.is_invariant(graph, fixed))?;
                let step = graph.of_linear(&step);
                let product = graph.mul(step, fixed);
                Some(graph.linear(product))
            }
            _ => None,
        }
    }
}

pub struct Guarding<'a> {
    pub graph: &'a mut Graph,
    pub memory: &'a Memory,
    pub repetition: Option<&'a Repetition>,
}

impl Guarding<'_> {
    /// A formula that suffices if no stride is negative, and one for any strides; `None` if no test
    /// can make the vector code safe.
    pub fn conditions(
        &mut self,
        touches: &[Touch],
        may_alias: &dyn Fn(usize, usize) -> bool,
        premise: Node,
    ) -> Option<[Formula<Node>; 2]> {
        let atoms =
            self.memory.streams.iter().flat_map(|stream| &stream.form.terms).map(|term| term.0);
        let computed = atoms.filter(|&atom| !self.is_small_index(atom)).chain([premise]);
        let early = self.loads_below(computed);
        let is_early = |event: &Event| {
            !event.is_store && early.iter().any(|&load| matches!(self.graph[load].kind,
                Kind::Load { stream, offset, .. } if (stream, offset) == (event.stream, event.offset)))
        };
        let hazards =
            hazards::find(self.memory, touches, may_alias, is_early, self.repetition.is_some());
        let groups = self.groups(&hazards).filter(|groups| groups.len() <= MOST_TESTS)?;
        let strides = groups.iter().flat_map(Group::atoms).unique().collect_vec();
        let mut rising = vec![self.are_small(&strides)];
        let mut general = Vec::new();
        for group in &groups {
            rising.push(self.box_misses(group));
            let ways =
                [Some(self.hull_misses(group)), self.is_in_place(group), self.residues_miss(group)];
            general.push(Formula::any(
                ways.into_iter().flatten().map(|way| formula_of(self.graph, way)),
            ));
        }
        let rising = Formula::all(rising.into_iter().map(|test| formula_of(self.graph, test)));
        let general = Formula::all(general);
        let is_stable =
            self.repetition.is_none_or(|repetition| repetition.is_invariant(self.graph, premise));
        let can_pass = general != Formula::FALSE && self.graph.as_const(premise) != Some(0);
        let tests = [&rising, &general].map(|formula| formula.conditions(false)).concat();
        (is_stable && can_pass && self.can_run_first(tests.into_iter().chain([premise])))
            .then_some([rising, general])
    }

    fn loads_below(&self, roots: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut cone = self.graph.cone(roots);
        cone.retain(|&node| matches!(self.graph[node].kind, Kind::Load { .. }));
        cone
    }

    fn is_small_index(&self, atom: Node) -> bool {
        let range = self.graph.range(atom);
        let is_periodic =
            matches!(self.graph[atom].kind, Kind::Fold(Fold::And) | Kind::Rem | Kind::Shr)
                && self
                    .repetition
                    .is_some_and(|repetition| !repetition.is_invariant(self.graph, atom));
        range.hi - range.lo <= SMALL_INDEX && (is_periodic || !self.loads_below([atom]).is_empty())
    }

    /// Whether `conditions` can be computed before any store, without a fault.
    fn can_run_first(&self, conditions: impl Iterator<Item = Node>) -> bool {
        let first_store =
            self.memory.events.iter().find(|event| event.is_store).map(|event| event.time);
        let is_fresh = |load: Node| {
            first_store.is_none_or(|store| self.graph.origin_of(load) < store)
                && !self.memory.is_ahead(self.graph, load)
        };
        self.graph.cone(conditions).into_iter().all(|node| match self.graph[node].kind {
            Kind::Load { .. } if self.memory.is_risky(self.graph, node) => false,
            Kind::Load { .. } => {
                self.loads_below(self.graph[node].args.iter().copied()).into_iter().all(is_fresh)
            }
            Kind::Div | Kind::Rem => {
                self.graph.range(self.graph[node].args[1]).lo > 0
                    || self.loads_below([node]).into_iter().all(is_fresh)
            }
            _ => true,
        })
    }

    fn groups(&mut self, hazards: &[Hazard]) -> Option<Vec<Group>> {
        let multiples = self.memory.streams.iter().flat_map(|stream| &stream.form.terms).unique();
        let mut strides = multiples.map(|term| term.0).duplicates().collect_vec();
        let steps =
            self.repetition.iter().flat_map(|repetition| repetition.steps.values().flatten());
        strides.extend(steps.flat_map(|step| &step.terms).map(|term| term.0));
        let mut groups: Vec<Group> = Vec::new();
        for &Hazard { a, b, window } in hazards {
            let mut distance = self.memory[a].form.clone().plus(&self.memory[b].form, -1);
            let mut window = Range::new(window.0.into(), window.1.into());
            for (atom, coef) in distance.terms.clone() {
                if self.is_small_index(atom) {
                    window = window
                        .plus(self.graph.range(atom).times(Range::exactly(-i128::from(coef))));
                    distance = distance.plus(&Linear::of(atom), -coef);
                }
            }
            let leading = distance.terms.iter().min_by_key(|term| strides.contains(&term.0));
            if leading.is_some_and(|term| term.1 < 0) {
                (distance, window) =
                    (Linear::default().plus(&distance, -1), Range::new(-window.hi, -window.lo));
            }
            let step = self.repetition.map_or(Some(Linear::default()), |repetition| {
                repetition.step_of(self.graph, &distance)
            })?;
            let (rows, fixed) =
                distance.terms.iter().copied().partition(|term| strides.contains(&term.0));
            let (key, rows) =
                (Linear { terms: fixed, constant: 0 }, Linear { terms: rows, constant: 0 });
            let point =
                (rows, window.fits(30, true).then_some((window.lo as i64, window.hi as i64))?);
            // Within one block, each direction gets its own test: a box around all would hold zero.
            let is_alike = |group: &Group| {
                !key.terms.is_empty() || direction(&group.points[0].0).0 == direction(&point.0).0
            };
            match groups
                .iter()
                .position(|group| (&group.key, &group.step) == (&key, &step) && is_alike(group))
            {
                Some(at) => groups[at].points.push(point),
                None if groups.len() > MOST_TESTS => return None,
                None => groups.push(Group { key, step, points: vec![point] }),
            }
        }
        Some(groups)
    }

    fn signed(&mut self, form: &Linear) -> Node {
        let node = self.graph.of_linear(form);
        self.graph.wrap(node, self.graph.pointer_bits, true)
    }

    /// Whether no stride is negative, or so large that a multiple of it could overflow.
    fn are_small(&mut self, strides: &[Node]) -> Node {
        let (bits, zero) = (self.graph.pointer_bits, self.graph.constant(0));
        let any = self.graph.fold(Fold::Or, &[strides, &[zero]].concat());
        let any = self.graph.wrap(any, bits, false);
        let limit = self.graph.constant(1 << (bits / 2 - 2));
        self.graph.less(any, limit)
    }

    /// As [`Self::hull_misses`], for strides that are small.
    fn box_misses(&mut self, group: &Group) -> Node {
        let none = self.graph.constant(0);
        let more = self.repetition.map_or(none, |repetition| repetition.more);
        let drift = group.step.constant.into();
        let mut greatest = vec![(self.graph.of_linear(&group.key), 1), (more, 0.max(drift))];
        let (mut span, mut least) = (vec![(more, i128::abs(drift))], Linear::default());
        for atom in group.atoms().unique() {
            let counts = group.points.iter().map(|point| point.0.coef(atom));
            let (fewest, most) = counts.minmax().into_option().unwrap_or_default();
            least = least.plus(&Linear::of(atom), fewest);
            let step = i128::from(group.step.coef(atom));
            let mut times = |rows: i128, each_run: i128| {
                let count = self.graph.sum([(more, each_run)], rows);
                self.graph.mul(atom, count)
            };
            let rise = times(most.into(), step.max(0));
            greatest.push((rise, 1));
            span.extend([(rise, 1), (times(-i128::from(fewest), (-step).max(0)), 1)]);
        }
        // Rows of one block only have to be far enough apart.
        let only_rises = least.terms.iter().all(|term| (0..1 << 14).contains(&term.1));
        if group.key.terms.is_empty() && group.step == Linear::default() && only_rises {
            let (end, least) = (self.graph.constant(group.window().1.into()), self.signed(&least));
            return self.graph.less(end, least);
        }
        self.span_misses(group, greatest, span)
    }

    /// Whether all distances between the least and the greatest miss all windows.
    fn hull_misses(&mut self, group: &Group) -> Node {
        let (corner, edges) = group.hull();
        let mut edges = edges
            .into_iter()
            .map(|(step, count)| (step, self.graph.constant(count.into())))
            .collect_vec();
        edges.extend(self.repetition.map(|repetition| (group.step.clone(), repetition.more)));
        let mut greatest = vec![(self.graph.of_linear(&group.key.clone().plus(&corner, 1)), 1)];
        let mut span = Vec::new();
        for (step, count) in edges {
            let step = self.signed(&step);
            let (rise, length) = (self.graph.fold_with(Fold::Max, step, 0), self.graph.abs(step));
            greatest.push((self.graph.mul(rise, count), 1));
            span.push((self.graph.mul(length, count), 1));
        }
        self.span_misses(group, greatest, span)
    }

    /// Whether the distances from the sum `greatest` down, over the sum `span`, miss all windows.
    fn span_misses(
        &mut self,
        group: &Group,
        greatest: Vec<(Node, i128)>,
        span: Vec<(Node, i128)>,
    ) -> Node {
        let (lo, hi) = group.window();
        let (beyond, reach) =
            (self.graph.sum(greatest, (-lo).into()), self.graph.sum(span, (hi - lo).into()));
        let [beyond, reach] =
            [beyond, reach].map(|node| self.graph.wrap(node, self.graph.pointer_bits, false));
        self.graph.less(reach, beyond)
    }

    /// The one stride that all distances differ by multiples of, and the test that there is one.
    fn common_stride(&mut self, group: &Group) -> Option<(Node, Node)> {
        let strides = group
            .strides()?
            .into_iter()
            .map(|(atom, unit)| self.signed(&Linear::default().plus(&Linear::of(atom), unit)))
            .collect_vec();
        let first = *strides.first()?;
        let tests = strides
            .iter()
            .map(|&stride| {
                if stride == first {
                    self.graph.constant(-1)
                } else {
                    self.graph.equal(first, stride)
                }
            })
            .collect_vec();
        Some((self.graph.abs(first), self.graph.fold(Fold::And, &tests)))
    }

    /// Whether the distance misses all windows modulo the stride.
    fn residues_miss(&mut self, group: &Group) -> Option<Node> {
        let (lo, hi) = group.window();
        let (stride, is_common) =
            self.common_stride(group).filter(|_| !group.key.terms.is_empty())?;
        let beyond = self.signed(&Linear { constant: -lo, ..group.key.clone() });
        let stride = self.graph.fold_with(Fold::Min, stride, 1 << 30);
        let divisor = self.graph.fold_with(Fold::Max, stride, 1);
        let (rest, zero) = (self.graph.rem(beyond, divisor), self.graph.constant(0));
        let is_negative = self.graph.less(rest, zero);
        let correction = self.graph.select(is_negative, divisor, zero);
        let (residue, width, limit) = (
            self.graph.plus(rest, correction),
            self.graph.constant((hi - lo).into()),
            self.graph.constant(1 << 30),
        );
        let tests = [is_common, self.graph.less(width, residue), self.graph.less(stride, limit)];
        Some(self.graph.fold(Fold::And, &tests))
    }

    /// Whether both blocks are the same, where that is harmless.
    fn is_in_place(&mut self, group: &Group) -> Option<Node> {
        let strides = group.strides().filter(|_| !group.key.terms.is_empty())?;
        let rows_apart =
            |form: &Linear| strides.iter().map(|&(atom, unit)| form.coef(atom) / unit).sum::<i64>();
        let harms = |(rows, (lo, hi)): &(Linear, (i64, i64))| {
            rows_apart(rows) == 0 && (*lo..=*hi).contains(&0)
        };
        if rows_apart(&group.step) != 0 || group.points.iter().any(harms) {
            return None;
        }
        let (distance, zero) = (self.signed(&group.key), self.graph.constant(0));
        let mut tests = vec![self.graph.equal(distance, zero)];
        if let Some((stride, is_common)) = self.common_stride(group) {
            let (lo, hi) = group.window();
            let width = self.graph.constant(hi.max(-lo).into());
            tests.extend([is_common, self.graph.less(width, stride)]);
        }
        Some(self.graph.fold(Fold::And, &tests))
    }
}

/// The formula for a condition, with a part for each operand if it is an "and".
pub fn formula_of(graph: &Graph, condition: Node) -> Formula<Node> {
    match graph[condition].kind {
        Kind::Const(0) => Formula::FALSE,
        Kind::Const(_) => Formula::TRUE,
        Kind::Fold(Fold::And)
            if graph[condition].args.iter().all(|&part| graph.range(part).within(Range::MASK)) =>
        {
            Formula::all(graph[condition].args.iter().map(|&part| formula_of(graph, part)))
        }
        _ => Formula::Is(condition),
    }
}
