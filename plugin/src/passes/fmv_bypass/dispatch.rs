//! The module's multiversioned functions, and how far linkage lets us trust their resolvers.

use super::cpus::{Architecture, Cpus};
use super::resolver::{self, Choice};
use rvtti_ffi::ir::{Function, Value};

/// An ifunc whose resolver could be read.
pub struct Dispatch<'ir> {
    ifunc: Value<'ir>,
    resolver: Function<'ir>,
    choices: Vec<Choice<'ir>>,
    /// Whether every file that has a resolver for the function has this one. With x86 `target`
    /// overloads and RISC-V `target_version`, each file builds its own from the versions it sees.
    is_alike_everywhere: bool,
}

impl<'ir> Dispatch<'ir> {
    /// Reads `ifunc`, or says why it cannot be bypassed.
    pub fn read(ifunc: Value<'ir>, architecture: &Architecture) -> Result<Self, &'static str> {
        const UNREADABLE: &str = "its resolver does more than test the CPU";
        let resolver = ifunc.resolver().ok_or(UNREADABLE)?;
        if resolver.as_value().is_interposable() {
            return Err("its resolver can be replaced at link or load time");
        }
        let choices = resolver::read(resolver, architecture).ok_or(UNREADABLE)?;
        // clang adds an alias where one attribute lists every version.
        let lists_versions = ifunc.users().any(|user| user.aliasee().is_some());
        let is_alike_everywhere = choices.len() > 1
            && resolver.as_value().has_odr_linkage()
            && (architecture.has_one_resolver || lists_versions);
        let dispatch = Self { ifunc, resolver, choices, is_alike_everywhere };
        let sees_only_part = ifunc.has_odr_linkage()
            && !is_alike_everywhere
            && dispatch.versions().any(|version| version.as_value().is_declaration());
        if sees_only_part {
            return Err("the file that defines its versions may have another resolver");
        }
        Ok(dispatch)
    }

    /// What the resolver can return, with repeats.
    pub fn versions(&self) -> impl Iterator<Item = Function<'ir>> {
        self.choices.iter().filter_map(|choice| choice.version)
    }

    /// The CPUs on which the resolver returns `version`.
    pub fn cpus_of(&self, version: Function<'ir>) -> Vec<Cpus> {
        let ways = self.choices.iter().filter(|choice| choice.version == Some(version));
        ways.map(|choice| choice.cpus.clone()).collect()
    }

    /// The version that the resolver returns on all of `cpus`, if there is one.
    pub fn version_on(&self, cpus: &[Cpus], architecture: &Architecture) -> Option<Function<'ir>> {
        let is_possible =
            |choice: &&Choice| cpus.iter().any(|cpus| architecture.overlap(cpus, &choice.cpus));
        let mut possible = self.choices.iter().filter(is_possible).map(|choice| choice.version);
        let first = possible.next()?;
        first.filter(|_| possible.all(|other| other == first))
    }

    /// Whether the resolver serves the loader only, and so sees the CPU as other resolvers do.
    pub fn is_only_resolved(&self) -> bool {
        self.resolver.as_value().users().all(|user| user == self.ifunc)
    }

    /// Whether `version` runs only when this resolver has picked it.
    pub fn is_only_way_to(&self, version: Function<'ir>) -> bool {
        let version = version.as_value();
        (version.has_local_linkage() || self.is_alike_everywhere)
            && version.users().all(|user| self.is_in_resolver(user))
    }

    /// Whether the compiler wrote the resolver, so that nobody relies on the address it returns.
    pub fn is_generated(&self) -> bool {
        self.resolver.as_value().name().ends_with(".resolver")
    }

    /// Makes the resolver return `copy` in place of `version`.
    pub fn substitute(&self, version: Function<'ir>, copy: Function<'ir>) {
        for instruction in self.resolver.instructions() {
            for index in 0..instruction.operand_count() {
                if instruction.operand(index) == version.as_value() {
                    instruction.set_operand(index, copy.as_value());
                }
            }
        }
    }

    fn is_in_resolver(&self, user: Value<'ir>) -> bool {
        user.block().is_some_and(|block| block.function() == self.resolver)
    }
}
