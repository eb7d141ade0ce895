//! Prices the catalog's operations for one CPU: by measurement, or else by LLVM's scheduling model.

use super::profile::{Base, Profile};
use super::target::Identity;
use rustc_hash::FxHashMap;
use rvtti_ffi::subtarget::Subtarget;
use rvtti_model::{InstructionSet, MEASURED, Measured, Operation};
use std::sync::Mutex;

/// Code for no particular x86 CPU has to suit both vendors, so it gets the mean of these.
const TYPICAL_X86: [&str; 2] = ["icelake-server", "znver4"];

/// Scheduling models give this latency to microcode that nobody has timed.
const MICROCODE_LATENCY: u32 = 100;

/// One CPU's prices.
pub struct Machine {
    pub set: &'static InstructionSet,
    calibrated: Option<&'static Profile>,
    shipped: Option<&'static Measured>,
    schedules: Vec<Subtarget>,
    known: Mutex<FxHashMap<String, Option<f64>>>,
}

impl Machine {
    /// None if the profile wants no model, or no table fits the target.
    pub fn new(identity: Identity, profile: &'static Profile) -> Option<Self> {
        let Identity { triple, cpu, tune, features } = identity;
        if profile.base == Base::Stock {
            return None;
        }
        let subtarget = Subtarget::new(triple, cpu, features)?;
        let set = InstructionSet::of(triple, |feature| subtarget.has(feature))?;

        let is_generic = ["", "generic"].contains(&tune) || tune.starts_with("x86-64");
        let cpus = if is_generic && triple.starts_with("x86") { &TYPICAL_X86[..] } else { &[tune] };
        let schedules = cpus.iter().filter_map(|cpu| Subtarget::new(triple, cpu, "")).collect();

        let fits =
            profile.is_for(tune) && profile.instruction_set.is_none_or(|name| name == set.name);
        let shipped = MEASURED.iter().find(|each| each.cpu == tune && each.set == set.name);
        let calibrated = fits.then_some(profile);
        Some(Self { set, calibrated, shipped, schedules, known: Mutex::default() })
    }

    /// The reciprocal throughput of an operation of the catalog.
    pub fn cycles(&self, operation: Operation) -> Option<f64> {
        let mut known = self.known.lock().ok()?;
        *known.entry(operation.to_string()).or_insert_with_key(|key| {
            let calibrated = self.calibrated.and_then(|profile| profile.cycles.get(key).copied());
            calibrated.or_else(|| self.shipped?.cycles(key)).or_else(|| self.scheduled(key))
        })
    }

    fn scheduled(&self, operation: &str) -> Option<f64> {
        let each = self.schedules.iter().map(|cpu| bottleneck(*cpu, self.set.opcodes(operation)?));
        let total = each.sum::<Option<f64>>()?;
        (!self.schedules.is_empty()).then(|| total / self.schedules.len() as f64)
    }
}

/// The cycles of the busiest resource.
fn bottleneck<'a>(cpu: Subtarget, opcodes: impl Iterator<Item = (&'a str, u32)>) -> Option<f64> {
    let mut totals = Vec::new();
    for (opcode, count) in opcodes {
        let usage = cpu.usage(opcode).filter(|usage| usage.latency < MICROCODE_LATENCY)?;
        totals.resize(usage.pressure.len(), 0.0);
        for (total, pressure) in totals.iter_mut().zip(usage.pressure) {
            *total += pressure * f64::from(count);
        }
    }
    Some(totals.into_iter().fold(0.0, f64::max))
}
