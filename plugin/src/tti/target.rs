//! Answers the hooks for the functions that share a triple, a CPU and features.

use super::facts::Facts;
use super::hooks::{self, Written};
use super::machine::Machine;
use super::profile::{Profile, Rule, Value, limits};
use crate::settings::Settings;
use rustc_hash::FxHashMap;
use rvtti_ffi::ir::Function;
use rvtti_ffi::tti::{Answer, Answerer, HOOKS, Hook, Interest, Interests, Question};
use std::sync::{LazyLock, Mutex, OnceLock};

/// What a function is compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    pub triple: &'a str,
    pub cpu: &'a str,
    /// The CPU whose costs count.
    pub tune: &'a str,
    pub features: &'a str,
}

/// The answers for one [`Identity`].
pub struct Target {
    pub(super) identity: Identity<'static>,
    pub(super) profile: &'static Profile,
    /// The rules and written hooks that apply here, for each hook.
    rules: Vec<Vec<&'static Rule>>,
    written: Vec<Option<&'static Written>>,
    interests: Interests,
    machine: OnceLock<Option<Machine>>,
}

/// Targets are few and never freed, so that the shim can keep pointers to them.
static TARGETS: LazyLock<Mutex<FxHashMap<(Identity, bool), &Target>>> =
    LazyLock::new(Mutex::default);

impl Target {
    /// The target of a function.
    pub(super) fn get(function: Function, in_back_end: bool) -> &'static Self {
        let attribute = |name| function.string_attribute(name).filter(|text| !text.is_empty());
        let cpu = attribute("target-cpu").unwrap_or_default();
        let (tune, features) = (attribute("tune-cpu").unwrap_or(cpu), attribute("target-features"));
        let (triple, features) = (function.module().triple(), features.unwrap_or_default());

        let mut targets = TARGETS.lock().expect("making a target does not panic");
        let known: &FxHashMap<(Identity, bool), &'static Self> = &targets;
        if let Some(target) = known.get(&(Identity { triple, cpu, tune, features }, in_back_end)) {
            return target;
        }
        let [triple, cpu, tune, features] =
            [triple, cpu, tune, features].map(|text| &*text.to_owned().leak());
        let identity = Identity { triple, cpu, tune, features };
        let target = Box::leak(Box::new(Self::new(identity, in_back_end)));
        targets.insert((identity, in_back_end), target);
        target
    }

    fn new(identity: Identity<'static>, in_back_end: bool) -> Self {
        let Settings { profile, trace, .. } = Settings::get();
        let mut target = Self {
            identity,
            profile,
            rules: vec![Vec::new(); HOOKS.len()],
            written: vec![None; HOOKS.len()],
            interests: [Interest::Never; _],
            machine: OnceLock::new(),
        };
        for written in hooks::WRITTEN {
            if (written.applies)(&target) {
                for &hook in written.hooks {
                    target.written[hook as usize] = Some(written);
                    target.interests[hook as usize] = written.interest;
                }
            }
        }
        for rule in profile.rules.iter().filter(|rule| rule.is_for(identity.tune)) {
            if !(in_back_end && hooks::stays_stock_in_back_end(rule.hook)) {
                target.rules[rule.hook as usize].push(rule);
                target.interests[rule.hook as usize] = Interest::Always;
            }
        }
        let widest = target.interests.iter().copied().max().unwrap_or(Interest::Never);
        for (interest, info) in target.interests.iter_mut().zip(&HOOKS) {
            if trace.is_some() {
                *interest = Interest::Always;
            } else if info.has_parts {
                *interest = widest;
            }
        }
        target
    }

    /// The cost model, if the profile allows one and the target has one.
    pub(super) fn machine(&self) -> Option<&Machine> {
        self.machine.get_or_init(|| Machine::new(self.identity, self.profile)).as_ref()
    }

    /// Whether the profile has a rule here for any of these hooks.
    pub(super) fn has_rule_for(&self, hooks: &[Hook]) -> bool {
        hooks.iter().any(|&hook| !self.rules[hook as usize].is_empty())
    }

    /// The value of the first rule that matches.
    pub(super) fn rule(&self, hook: Hook, facts: &dyn Facts) -> Option<Value> {
        self.rules[hook as usize].iter().find(|rule| rule.matches(facts)).map(|rule| rule.value)
    }

    fn ours(&self, question: &Question) -> Option<Value> {
        let hook = question.info.hook;
        let is_due =
            |written: &&Written| written.interest == Interest::Always || question.in_vectorizer;
        let written = || (self.written[hook as usize].filter(is_due)?.answer)(self, question);
        limits::admit(question, self.rule(hook, question).or_else(written)?)
    }
}

impl Answerer for Target {
    fn of(function: Function, in_back_end: bool) -> (&'static Self, &'static Interests) {
        let target = Self::get(function, in_back_end);
        (target, &target.interests)
    }

    fn answer(&self, question: &Question) -> Answer {
        let answer = self.ours(question).map_or(question.inherited, Value::answer);
        if let Some(trace) = &Settings::get().trace {
            trace.record(question, answer);
        }
        answer
    }

    fn idle() {
        if let Some(trace) = &Settings::get().trace {
            trace.write();
        }
    }
}
