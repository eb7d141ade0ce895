//! `rvtti-split-vectorize`: vectorizes blocks, constant-trip loop nests and counted loops.
//!
//! ```text
//! opt -load-pass-plugin=librvtti.so -passes=rvtti-split-vectorize
//! ```
//!
//! Code is lifted into a `rvtti_lanes::Region`, which is planned without LLVM. A plan that beats
//! what stock's vectorizers make of a copy, and that the checker confirms, is put in front of the
//! original code. The original stays for the calls that the plan's guard turns away.

mod ahead;
mod blocks;
mod by_lane;
mod emit;
mod gates;
mod idioms;
mod lift;
mod loops;
mod machine;
mod operations;
mod rival;
mod rows;
mod steps;
mod survey;
mod versions;

use lift::Lifted;
use machine::Machine;
use rustc_hash::{FxHashMap, FxHashSet};
use rvtti_ffi::ir::{Block, Function, Value};
use rvtti_ffi::pass::{Pass, PassContext, Point, Run};
use rvtti_lanes::{Declined, Plan, Role, Setting, Val};
use std::cell::{Cell, RefCell};

pub const PASS: Pass = Pass {
    name: c"rvtti-split-vectorize",
    runs_at: |point, pipeline| {
        // ThinLTO reaches its vectorizers only at the link, where the plugin may not be loaded.
        let is_last_chance = point == Point::OptimizerLast && pipeline.before_thin_link;
        (point == Point::VectorizerStart || is_last_chance)
            && (pipeline.slp_vectorize || pipeline.loop_vectorize)
    },
    run: Run::Function(run),
};

/// Marks the accesses of code that has been dealt with, so that a second run leaves it alone.
const DONE: &str = "rvtti.done";

/// A plan that bets on small inputs must cost less than this share of one that does not.
const BOLD_SHARE: f32 = 0.8;

/// The most rewrites in one function. Each makes LLVM compute its analyses anew.
const MOST_REWRITES: usize = 200;

/// The pass's work on one function.
struct Vectorizer<'a, 'ir> {
    function: Function<'ir>,
    context: &'a PassContext,
    machine: Machine<'a, 'ir>,
    /// Blocks that need no further look.
    covered: FxHashSet<Block<'ir>>,
    /// Where to go on in a block whose start has become part of a region.
    resume: FxHashMap<Block<'ir>, Value<'ir>>,
    /// Blocks of a region that was no good as a whole, and is tried piece by piece.
    piecemeal: FxHashSet<Block<'ir>>,
    rewrites: usize,
    /// How many values were lifted past the ends of their regions.
    wasted: Cell<usize>,
    /// How many of the rewrites were searches.
    searches: usize,
    /// How many instructions the function had at first.
    size: usize,
}

fn run(function: Function, context: &PassContext) -> bool {
    let is_allowed =
        super::may_grow_and_reshape_accesses(function) && !function.has_attribute("strictfp");
    let Some(machine) = is_allowed.then(|| Machine::new(function, context)).flatten() else {
        return false;
    };
    let (covered, resume, piecemeal, wasted) = Default::default();
    let size = function.blocks().flat_map(Block::instructions).count();
    let mut vectorizer = Vectorizer {
        function,
        context,
        machine,
        covered,
        resume,
        piecemeal,
        rewrites: 0,
        wasted,
        searches: 0,
        size,
    };
    let order = function.blocks_in_order();
    let survey = survey::Survey::of(&order, context);
    for block in order {
        let (is_header, is_start) =
            (survey.headers.contains(&block), survey.starts.contains(&block));
        if is_header || is_start {
            vectorizer.try_idioms(block);
        }
        if is_header {
            vectorizer.try_loop(block);
        }
        if is_start {
            vectorizer.try_blocks(block);
        }
        if vectorizer.rewrites >= MOST_REWRITES {
            let message = format_args!("the rest is left as it is, after {MOST_REWRITES} rewrites");
            context.remarks.missed(block.terminator(), "Budget", message);
            break;
        }
    }
    if vectorizer.rewrites > 0 {
        function.remove_unreachable_blocks();
        by_lane::expand_all(&vectorizer.machine);
        vectorizer.machine.keep_registers_legal();
    }
    vectorizer.rewrites > 0
}

impl<'ir> Vectorizer<'_, 'ir> {
    /// Gives `body` the answer to whether two classes of accesses of `lifted` can overlap.
    fn with_aliases<T>(
        &self,
        lifted: &Lifted<'ir>,
        body: impl FnOnce(&dyn Fn(usize, usize) -> bool) -> T,
    ) -> T {
        let known = RefCell::new(FxHashMap::default());
        body(&|a, b| {
            *known.borrow_mut().entry((a.min(b), a.max(b))).or_insert_with(|| {
                let (a, b) = (lifted.classes[a], lifted.classes[b]);
                self.context.may_alias(
                    [a.base, b.base],
                    [a.access, b.access],
                    lifted.scopes.is_empty(),
                )
            })
        })
    }

    fn in_setting<T>(
        &self,
        lifted: &Lifted<'ir>,
        role: Role,
        body: impl FnOnce(Setting) -> T,
    ) -> T {
        self.machine.with_target(|target| {
            self.with_aliases(lifted, |may_alias| body(Setting { target, may_alias, role }))
        })
    }

    fn plan(&self, lifted: &Lifted<'ir>, role: Role) -> Result<Plan, Declined> {
        if !lifted.region.has_alike(Val::at(lifted.region.scalar().insts.len())) {
            return Err(Declined::NothingAlike);
        }
        if lifted.region.is_mostly_lookups() {
            return Err(Declined::Lookups);
        }
        self.in_setting(lifted, role, |setting| rvtti_lanes::plan(&lifted.region, setting))
    }

    /// A plan that bets on small inputs, if it gains much on the `plain` one.
    fn bold_plan(
        &self,
        lifted: &Lifted<'ir>,
        role: Role,
        plain: Result<&Plan, &Declined>,
    ) -> Option<Plan> {
        let limit = match plain {
            Ok(plain) => BOLD_SHARE * plain.slots,
            Err(Declined::NoGain) => f32::INFINITY,
            Err(_) => return None,
        };
        self.in_setting(lifted, role, |setting| {
            rvtti_lanes::bold_plan(&lifted.region, setting, limit)
        })
    }

    /// Runs the checker, and says so if it objects.
    fn confirms(&self, lifted: &Lifted<'ir>, plan: &Plan, at: Value<'ir>) -> bool {
        let is_confirmed =
            self.with_aliases(lifted, |may_alias| plan.is_confirmed(&lifted.region, may_alias));
        if !is_confirmed {
            self.context.remarks.missed(
                at,
                "NotConfirmed",
                "not vectorized: the checker could not confirm the plan",
            );
        }
        is_confirmed
    }

    fn report(&self, at: Value<'ir>, declined: Declined) {
        let (name, reason) = match declined {
            Declined::NothingAlike => return,
            Declined::NoGain => ("NoGain", "scalar code is about as fast"),
            Declined::Lookups => ("Lookups", "most of its accesses look up a table"),
            Declined::Overlap => {
                ("Overlap", "no cheap test shows that the accesses do not overlap")
            }
        };
        self.context.remarks.missed(at, name, format_args!("not vectorized: {reason}"));
    }

    fn report_rival(&self, at: Value<'ir>, ours: f32, stock: f32) {
        let message =
            format_args!("left to LLVM's vectorizers: they cost {stock:.1}, against {ours:.1}");
        self.context.remarks.missed(at, "StockIsAsGood", message);
    }

    fn finish_rewrite(&mut self) {
        self.rewrites += 1;
        self.context.invalidate(self.function);
    }
}
