//! `rvtti-fmv-bypass`: calls a version of a multiversioned function directly, so that it can be
//! inlined.
//!
//! ```text
//! total.avx2:  call @step   =>   call @step.avx2
//! ```
//!
//! A call is bound when the callee's resolver returns one version on every CPU that can run the
//! caller. Those CPUs are known from the caller's own resolver, if nothing else leads to the caller,
//! and from the features that the caller is compiled for.

mod cpus;
mod dispatch;
mod resolver;

use crate::bisect::allows_rewrite;
use cpus::{Architecture, Cpus};
use dispatch::Dispatch;
use rvtti_ffi::ir::{Function, Module, Value};
use rvtti_ffi::pass::{Pass, PassContext, Point, Run};
use std::collections::HashMap;

pub const PASS: Pass = Pass {
    name: c"rvtti-fmv-bypass",
    runs_at: |point, _| matches!(point, Point::EarlySimplification | Point::FullLtoEarly),
    run: Run::Module(run),
};

fn run(module: Module, context: &PassContext) -> bool {
    let architecture = module.ifuncs().next().and_then(|_| Architecture::of(module.triple()));
    let Some(architecture) = architecture else { return false };
    let read = |ifunc| (ifunc, Dispatch::read(ifunc, &architecture));
    let dispatches: HashMap<_, _> = module.ifuncs().map(read).collect();
    let planner = Planner { architecture: &architecture, dispatches: &dispatches };

    let mut owners = HashMap::new();
    for dispatch in module.ifuncs().filter_map(|ifunc| dispatches[&ifunc].as_ref().ok()) {
        owners.extend(dispatch.versions().map(|version| (version, dispatch)));
    }
    let callers = module.functions().filter(|caller| !caller.has_attribute("optnone"));
    let plans: Vec<_> =
        callers.filter_map(|caller| planner.plan(caller, owners.get(&caller).copied())).collect();

    let mut changed = false;
    for plan in plans {
        if let Some((owner, bindings)) = plan.copy {
            let copy = plan.caller.local_copy(".resolved");
            owner.substitute(plan.caller, copy);
            changed |= bind(copy, &bindings, context);
        }
        changed |= bind(plan.caller, &plan.bindings, context);
    }
    changed
}

/// For each of a function's calls through an ifunc, the version to call or why there is none.
type Bindings<'ir> = Vec<Result<Function<'ir>, &'static str>>;

struct Plan<'a, 'ir> {
    caller: Function<'ir>,
    bindings: Bindings<'ir>,
    /// A resolver that gains from a copy of the caller which only it can reach.
    copy: Option<(&'a Dispatch<'ir>, Bindings<'ir>)>,
}

struct Planner<'a, 'ir> {
    architecture: &'a Architecture,
    dispatches: &'a HashMap<Value<'ir>, Result<Dispatch<'ir>, &'static str>>,
}

impl<'a, 'ir> Planner<'a, 'ir> {
    /// `owner` is the multiversioned function that `caller` is a version of.
    fn plan(
        &self,
        caller: Function<'ir>,
        owner: Option<&'a Dispatch<'ir>>,
    ) -> Option<Plan<'a, 'ir>> {
        let calls = ifunc_calls(caller);
        if calls.is_empty() {
            return None;
        }
        let picked_on = owner.map(|owner| owner.cpus_of(caller)).unwrap_or_default();
        // A version for a CPU model is picked even where that model's features are hidden.
        let features = caller.string_attribute("target-features");
        let trusted = features.filter(|_| !picked_on.iter().any(Cpus::names_a_model));
        let required = self.architecture.required_by(trusted.unwrap_or_default());
        let bindings_on = |cpus: &[Cpus]| -> Bindings<'ir> {
            let able: Vec<_> = cpus.iter().map(|cpus| cpus.given(&required, true)).collect();
            let target = |call| self.target(call, cpus).or_else(|_| self.target(call, &able));
            calls.iter().copied().map(target).collect()
        };
        let anywhere = bindings_on(&[Cpus::default()]);
        let Some(owner) = owner.filter(|owner| owner.is_only_resolved()) else {
            return Some(Plan { caller, bindings: anywhere, copy: None });
        };
        let resolved = bindings_on(&picked_on);
        if owner.is_only_way_to(caller) {
            return Some(Plan { caller, bindings: resolved, copy: None });
        }
        let copy_pays =
            resolved.iter().zip(&anywhere).any(|(new, old)| new.is_ok() && old.is_err())
                && !caller.optimizes_for_size()
                && owner.is_generated()
                && !caller.as_value().is_interposable()
                && caller.can_be_copied();
        Some(Plan { caller, bindings: anywhere, copy: copy_pays.then_some((owner, resolved)) })
    }

    fn target(&self, call: IfuncCall<'ir>, cpus: &[Cpus]) -> Result<Function<'ir>, &'static str> {
        if call.is_interposable {
            return Err("it can be replaced at link or load time");
        }
        let dispatch = self.dispatches[&call.ifunc].as_ref().map_err(|&reason| reason)?;
        let version = dispatch.version_on(cpus, self.architecture);
        let version = version.ok_or("CPUs that run the caller differ in the version they pick")?;
        call.at.can_call(version).then_some(version).ok_or("the version has another signature")
    }
}

/// A call of an ifunc, or of an alias of one.
#[derive(Clone, Copy)]
struct IfuncCall<'ir> {
    at: Value<'ir>,
    ifunc: Value<'ir>,
    is_interposable: bool,
}

fn ifunc_calls(caller: Function) -> Vec<IfuncCall> {
    let as_ifunc_call = |at| {
        let names = || std::iter::successors(Value::called_value(at), |name| name.aliasee());
        let ifunc = names().last().filter(|last| last.resolver().is_some())?;
        Some(IfuncCall { at, ifunc, is_interposable: names().any(Value::is_interposable) })
    };
    caller.instructions().filter_map(as_ifunc_call).collect()
}

fn bind<'ir>(caller: Function<'ir>, bindings: &Bindings<'ir>, context: &PassContext) -> bool {
    for (call, binding) in ifunc_calls(caller).into_iter().zip(bindings) {
        let (from, callee) = (caller.as_value().name(), call.ifunc.name());
        match binding {
            Ok(_) if !allows_rewrite(context, call.at) => {}
            Ok(version) => {
                call.at.set_callee(*version);
                let message = format_args!("{from} calls {} directly", version.as_value().name());
                context.remarks.passed(call.at, "Bypassed", message);
            }
            Err(reason) => {
                let message = format_args!("{from} keeps the resolver of {callee}: {reason}");
                context.remarks.missed(call.at, "NotBypassed", message);
            }
        }
    }
    bindings.iter().any(Result::is_ok)
}
