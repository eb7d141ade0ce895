//! Sets of CPUs, described by the tests that resolvers make.
//!
//! A set is "has all of these traits, and fails each of these tests", where a test asks for several
//! traits at once. Architectures only add rules of the form "this trait implies that one". So the
//! CPU with just the required traits and what they imply is in the set if any CPU is, and emptiness
//! is decided exactly, with no search.

use rvtti_ffi::cpu_features::{self, CpuFeature};
use std::collections::BTreeSet;

/// One thing that a resolver can learn about the CPU.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Trait {
    /// This bit of the feature set is on.
    Feature(u32),
    /// A field of the CPU's identity (vendor, family, model) has this value. It implies no feature:
    /// a hypervisor may hide any of them.
    Model { field: i64, value: u64 },
}

/// Passes on CPUs that have every trait.
pub type Test = BTreeSet<Trait>;

/// The CPUs that pass one test and fail some others.
#[derive(Clone, Default, Debug)]
pub struct Cpus {
    passed: Test,
    failed: Vec<Test>,
}

impl Cpus {
    /// Those of these CPUs on which `test` has this result.
    pub fn given(&self, test: &Test, passes: bool) -> Self {
        let mut cpus = self.clone();
        if passes {
            cpus.passed.extend(test);
        } else {
            cpus.failed.push(test.clone());
        }
        cpus
    }

    /// Whether the CPUs were singled out by model.
    pub fn names_a_model(&self) -> bool {
        self.passed.iter().any(|found| matches!(found, Trait::Model { .. }))
    }
}

/// What a load from the run-time library's description of the CPU reads.
#[derive(Clone, Copy)]
pub enum Field {
    /// Feature bits, from this one on.
    Features(u32),
    /// The identity field at this offset.
    Model(i64),
}

/// How programs for one architecture learn about the CPU.
pub struct Architecture {
    /// Fills in the description, and may be called any number of times.
    pub initializer: &'static str,
    /// Where feature bits are: a symbol, a range of its bytes, and the first bit's number.
    feature_words: &'static [(&'static str, std::ops::Range<i64>, u32)],
    /// Whether only the file with the default version emits a resolver.
    pub has_one_resolver: bool,
    features: Vec<CpuFeature>,
}

/// The system may keep these off though the CPU has them, and code built for them still runs.
const LEFT_TO_THE_SYSTEM: [&str; 3] = ["bti", "mte", "ssbs"];

impl Architecture {
    /// The architecture of a little-endian target triple, if it has multiversioning.
    pub fn of(triple: &str) -> Option<Self> {
        Some(match triple.split('-').next()? {
            "x86_64" | "x86_64h" | "amd64" | "i386" | "i486" | "i586" | "i686" => Self {
                initializer: "__cpu_indicator_init",
                feature_words: &[("__cpu_model", 12..16, 0), ("__cpu_features2", 0..12, 32)],
                has_one_resolver: false,
                features: cpu_features::x86(),
            },
            "aarch64" | "arm64" | "arm64e" => Self {
                initializer: "__init_cpu_features_resolver",
                feature_words: &[("__aarch64_cpu_features", 0..8, 0)],
                has_one_resolver: true,
                features: cpu_features::aarch64(),
            },
            "riscv32" | "riscv64" => Self {
                initializer: "__init_riscv_feature_bits",
                feature_words: &[("__riscv_feature_bits", 8..24, 0)],
                has_one_resolver: false,
                features: cpu_features::riscv(),
            },
            _ => return None,
        })
    }

    /// What `size` bytes at `offset` in `symbol` hold.
    pub fn field(&self, symbol: &str, offset: i64, size: i64) -> Option<Field> {
        if symbol == "__cpu_model" && size == 4 && matches!(offset, 0 | 4 | 8) {
            return Some(Field::Model(offset));
        }
        self.feature_words.iter().find_map(|(name, bytes, first)| {
            (*name == symbol && bytes.contains(&offset) && offset + size <= bytes.end)
                .then(|| Field::Features(first + 8 * (offset - bytes.start) as u32))
        })
    }

    /// The test that every CPU passes which may run code built with these `target-features`.
    pub fn required_by(&self, target_features: &str) -> Test {
        let mut enabled = 0u128;
        for (sign, name) in target_features.split(',').filter_map(|item| item.split_at_checked(1)) {
            if let Some(feature) = self.features.iter().find(|feature| feature.name == name) {
                enabled = enabled & !(1 << feature.bit) | u128::from(sign == "+") << feature.bit;
            }
        }
        let is_required = |feature: &&CpuFeature| {
            if is_level(feature) {
                return feature.implied & !enabled == 0;
            }
            enabled >> feature.bit & 1 != 0
                && feature.names_versions
                && !LEFT_TO_THE_SYSTEM.contains(&feature.name)
        };
        self.features.iter().filter(is_required).map(|found| Trait::Feature(found.bit)).collect()
    }

    /// Whether some CPU can be in both sets.
    pub fn overlap(&self, left: &Cpus, right: &Cpus) -> bool {
        let mut traits = &left.passed | &right.passed;
        let implied = self.implied_by(&traits);
        traits.extend((0..u128::BITS).filter(|bit| implied >> bit & 1 != 0).map(Trait::Feature));
        let is_two_models = traits.iter().zip(traits.iter().skip(1)).any(|pair| {
            matches!(pair, (Trait::Model { field: a, .. }, Trait::Model { field: b, .. }) if a == b)
        });
        !is_two_models && !left.failed.iter().chain(&right.failed).any(|t| t.is_subset(&traits))
    }

    fn implied_by(&self, traits: &Test) -> u128 {
        let mut implied = 0;
        for feature in self.features.iter().filter(|f| traits.contains(&Trait::Feature(f.bit))) {
            implied |= feature.implied;
            if is_level(feature) {
                let is_lower = |f: &&CpuFeature| is_level(f) && f.implied & !feature.implied == 0;
                implied |= self.features.iter().filter(is_lower).fold(0, |set, f| set | 1 << f.bit);
            }
        }
        implied
    }
}

/// A level, such as `x86-64-v3`, stands for the features that it implies.
fn is_level(feature: &CpuFeature) -> bool {
    feature.name.starts_with("x86-64")
}
