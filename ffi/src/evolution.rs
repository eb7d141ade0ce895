//! How values change from trip to trip of a loop.

use crate::flow::Loop;
use crate::ir::Value;
use crate::pass::PassContext;
use crate::shim;

handle! {
    /// A value that can be computed ahead of a loop. It lasts as long as the [`Loop`].
    Formula(*const shim::RvttiFormula)
}

/// `start + trip * step`.
#[derive(Clone, Copy)]
pub struct Progression<'ir> {
    /// The value in trip 0.
    pub start: Formula<'ir>,
    /// What each trip adds.
    pub step: i64,
    /// The last trip for which this holds, as an `i64`, if a narrow index may wrap after it.
    pub last: Option<Formula<'ir>>,
}

impl PassContext {
    /// An integer or pointer that changes by a constant in each trip.
    pub fn progression<'ir>(&self, cycle: Loop<'ir>, value: Value) -> Option<Progression<'ir>> {
        let nothing = std::ptr::null();
        let mut found = shim::RvttiProgression { start: nothing, step: 0, last: nothing };
        llvm!(shim::rvtti_progression(self.analyses, cycle.0, value.0, &mut found)).then(|| {
            let (start, last) = (Formula::new(found.start), Formula::non_null(found.last));
            Progression { start, step: found.step, last }
        })
    }

    /// A pointer from outside the loop.
    pub fn formula_of<'ir>(&self, cycle: Loop<'ir>, pointer: Value) -> Option<Formula<'ir>> {
        assert!(pointer.ty().kind() == crate::ir::TypeKind::LLVMPointerTypeKind);
        Formula::non_null(llvm!(shim::rvtti_formula_of(self.analyses, cycle.0, pointer.0)))
    }

    /// The first trip, as an `i64`, in which `condition` is `leaves_if`. The condition must be
    /// tested in every trip, and end the loop then.
    pub fn leaving_trip<'ir>(
        &self,
        cycle: Loop<'ir>,
        condition: Value,
        leaves_if: bool,
    ) -> Option<Formula<'ir>> {
        let raw = llvm!(shim::rvtti_leaving_trip(self.analyses, cycle.0, condition.0, leaves_if));
        Formula::non_null(raw)
    }

    /// If `condition` is `leaves_if` when a progression equals a fixed value: a trip, as an `i64`,
    /// before which it does not. The progression may step over the value.
    pub fn earliest_meeting<'ir>(
        &self,
        cycle: Loop<'ir>,
        condition: Value,
        leaves_if: bool,
    ) -> Option<Formula<'ir>> {
        let (analyses, condition) = (self.analyses, condition.0);
        Formula::non_null(llvm!(shim::rvtti_earliest_meeting(
            analyses, cycle.0, condition, leaves_if
        )))
    }

    /// `to - from`, two pointers of the default address space, if that is a constant.
    pub fn formula_distance(&self, cycle: Loop, from: Formula, to: Formula) -> Option<i64> {
        let mut distance = 0;
        llvm!(shim::rvtti_formula_distance(self.analyses, cycle.0, from.0, to.0, &mut distance))
            .then_some(distance)
    }

    /// Computes a formula at the end of the preheader.
    pub fn expand_formula<'ir>(&self, cycle: Loop<'ir>, formula: Formula<'ir>) -> Value<'ir> {
        assert!(self.make_preheader(cycle).is_some());
        Value::new(llvm!(shim::rvtti_expand_formula(self.analyses, cycle.0, formula.0)))
    }

    /// Makes all uses of the loop's values after it go through `phi`s of its exit blocks.
    pub fn close_loop(&self, cycle: Loop) {
        llvm!(shim::rvtti_close_loop(self.analyses, cycle.0));
    }
}
