//! Sets of CPU features, each with a generated table of what the back end emits for them.

use crate::{Operation, sorted_text};

/// The features that decide which instructions the back end picks.
#[derive(Debug)]
pub struct InstructionSet {
    /// The name in profiles, and the stem of its table.
    pub name: &'static str,
    /// The first part of a target triple.
    pub architectures: &'static [&'static str],
    /// LLVM's names for the features that a CPU needs.
    pub features: &'static [&'static str],
    /// The CPU that the table is generated for, with `features` added.
    pub baseline_cpu: &'static str,
    /// The width of a vector register.
    pub register_bits: u32,
    /// Narrower vectors get wider lanes in registers, and have no price.
    pub narrowest_bits: u32,
    /// The constraint that names a vector register in inline assembly.
    pub vector_constraint: char,
    /// Sorted lines of an operation, a tab, and its opcodes.
    table: &'static str,
}

macro_rules! x86 {
    ($name:literal, $cpu:literal, $bits:literal, $features:expr) => {
        InstructionSet {
            name: $name,
            architectures: &["x86_64"],
            features: &$features,
            baseline_cpu: $cpu,
            register_bits: $bits,
            narrowest_bits: 0,
            vector_constraint: 'v',
            table: include_str!(concat!("../tables/", $name, ".tsv")),
        }
    };
}

/// Every set. A CPU gets the first that it has.
pub static INSTRUCTION_SETS: [InstructionSet; 7] = [
    x86!(
        "avx512vbmi",
        "x86-64-v4",
        512,
        [
            "avx512vl",
            "avx512dq",
            "avx512vbmi",
            "avx512vbmi2",
            "avx512bitalg",
            "avx512vpopcntdq",
            "gfni"
        ]
    ),
    x86!("avx512", "x86-64-v4", 512, ["avx512vl", "avx512dq", "avx512bw", "avx512cd"]),
    x86!("avx2", "x86-64-v3", 256, ["avx2", "fma"]),
    x86!("avx", "x86-64-v2", 256, ["avx"]),
    x86!("sse4", "x86-64-v2", 128, ["sse4.2"]),
    x86!("sse2", "x86-64", 128, ["sse2"]),
    InstructionSet {
        name: "neon",
        architectures: &["aarch64", "arm64"],
        features: &["neon"],
        baseline_cpu: "generic",
        register_bits: 128,
        narrowest_bits: 64,
        vector_constraint: 'w',
        table: include_str!("../tables/neon.tsv"),
    },
];

impl InstructionSet {
    /// The set for a target triple and a CPU that has the features that `has` accepts.
    pub fn of(triple: &str, has: impl Fn(&str) -> bool) -> Option<&'static Self> {
        let architecture = triple.split('-').next()?;
        INSTRUCTION_SETS.iter().find(|set| {
            set.architectures.contains(&architecture) && set.features.iter().all(|name| has(name))
        })
    }

    /// The most bits that `operation` has a price of its own for. Casts pack and unpack pairs.
    pub fn widest(&self, operation: Operation) -> u32 {
        self.register_bits * if operation.to.is_some() { 2 } else { 1 }
    }

    /// The opcodes that an operation becomes, each with its count; none if it branches or calls.
    pub fn opcodes(&self, operation: &str) -> Option<impl Iterator<Item = (&'static str, u32)>> {
        let counted = |item: &'static str| match item.split_once('*') {
            Some((opcode, count)) => (opcode, count.parse().expect("the table is generated")),
            None => (item, 1),
        };
        let opcodes = sorted_text::find(self.table, operation, |line| line.split_once('\t'))?;
        Some(opcodes.split_whitespace().map(counted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog;

    #[test]
    fn nearly_the_whole_catalog_is_found_in_each_table() {
        for set in &INSTRUCTION_SETS {
            let operations = catalog::operations(set);
            let found =
                operations.iter().filter(|(each, _)| set.opcodes(&each.to_string()).is_some());
            assert_eq!(found.count(), set.table.lines().count(), "{}", set.name);
            assert!(set.table.lines().count() * 10 > operations.len() * 9, "{}", set.name);
            assert!(set.opcodes("add <3 x i32>").is_none());
        }
    }

    #[test]
    fn the_first_table_has_the_operations_of_every_set() {
        for (operation, _) in INSTRUCTION_SETS.iter().flat_map(catalog::operations) {
            assert!(INSTRUCTION_SETS[0].opcodes(&operation.to_string()).is_some(), "{operation}");
        }
    }

    #[test]
    fn a_cpu_gets_its_best_set() {
        let name = |triple, features: &[&str]| {
            InstructionSet::of(triple, |name| features.contains(&name)).map(|set| set.name)
        };
        assert_eq!(name("x86_64-linux", &["sse2", "avx", "avx2", "fma"]), Some("avx2"));
        assert_eq!(name("x86_64-linux", &[]), None);
        assert_eq!(name("armv7-linux", &["neon"]), None);
    }
}
