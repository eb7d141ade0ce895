//! The runtime must notice each kind of fault, and must not blame a kernel for undefined behaviour.
//! The faults are planted in the source, so no plugin takes part.

use clap::{Parser, ValueEnum};
use rvtti_fuzz::generate::Kernel;
use rvtti_fuzz::kernels::{COMPARED, Rig};
use rvtti_fuzz::options::CommandLine;
use rvtti_fuzz::tally::Tally;
use rvtti_fuzz::target::Target;
use rvtti_fuzz::trial::{Compiler, Tools};

fn tools() -> Tools {
    Tools::new(&CommandLine::parse_from(["fuzz", "kernels"]).options).unwrap()
}

/// Runs `both` in the reference and the subject, and then `extra` in the subject. Gives the number
/// of calls that agreed, or the fault.
fn outcome(rig: &Rig, both: &str, extra: &str) -> Result<u64, String> {
    let pointers =
        "{{0, 0, UNSIGNED, 1, RANDOM, 8}, {1, 0, UNSIGNED, 1, RANDOM, 8}, {2, 0, FLOAT, 4, EDGES}}";
    let kernel = Kernel {
        definition: format!(
            "int NAME(k0)(volatile u8 *d, volatile u8 *a, f32 *b) {{\n{both}\n\
             #ifndef REFERENCE\n{extra}\n#endif\nreturn 0;\n}}\n"
        ),
        invocation: "KERNEL(p[0], p[1], p[2])".into(),
        calls: (0..16).map(|seed| format!("{{{seed}, 0, {pointers}}},")).collect(),
        ..Kernel::new(0)
    };
    let mut tally = Tally::default();
    match rig.test(&[kernel], "-O2", Compiler::Stock, &mut tally).unwrap() {
        Some(finding) => Err(finding.fault.to_string()),
        None => Ok(tally.count(COMPARED)),
    }
}

const COPY: &str = "for (int x = 0; x < 5; x++) d[x] = a[x] + d[9];";

#[test]
fn every_target_finds_wrong_values_and_stray_accesses() {
    let tools = tools();
    for &target in Target::value_variants().iter().filter(|target| target.runs_here()) {
        let rig = Rig::new(&tools, target).unwrap();
        assert_eq!(outcome(&rig, COPY, ""), Ok(16), "{target}");
        for (extra, expected) in [("d[3] ^= 1;", "d[3]: expected"), ("(void)a[5];", "SIGSEGV")] {
            let fault = outcome(&rig, COPY, extra).unwrap_err();
            assert!(fault.contains(expected), "{target}, {extra}: {fault}");
        }
    }
}

#[test]
fn each_kind_of_fault_is_found() {
    let tools = tools();
    let rig = Rig::new(&tools, Target::Aarch64).unwrap();
    let three_rows = "d[0] = 1, d[8192] = 1, d[16384] = 1;";
    for (both, extra, expected) in [
        (COPY, "return 1;", "result: expected 0x0, got 0x1"),
        (COPY, "(void)a[-1];", "SIGSEGV"),
        (COPY, "a[2] = a[2];", "SIGSEGV"),
        (COPY, "d[5] = d[5];", "SIGSEGV"),
        (three_rows, "d[8193] = d[8193];", "SIGSEGV"),
        ("b[0] = 0.0f;", "b[0] = -0.0f;", "b[0]: expected"),
    ] {
        let fault = outcome(&rig, both, extra).unwrap_err();
        assert!(fault.contains(expected), "{extra}: {fault}");
    }
    let other_nan = outcome(&rig, "b[0] = __builtin_nanf(\"\");", "b[0] = -__builtin_nanf(\"1\");");
    assert_eq!(other_nan, Ok(16));
}

#[test]
fn calls_with_undefined_behaviour_are_dropped() {
    let tools = tools();
    let rig = Rig::new(&tools, Target::Aarch64).unwrap();
    for both in [
        "d[0] = (a[0] | 1) + 0x7fffffff;",
        "d[0] = 1 << (a[0] | 32);",
        "d[0] = 1 / (a[0] >> 8);",
        "d[0] = (int)(a[0] + 1e20f);",
        "LOCAL int t[2]; t[0] = 1; d[0] = t[1];",
        "LOCAL int t[2]; t[a[0] | 2] = 1;",
        "for (;;) d[0] = 1;",
    ] {
        assert_eq!(outcome(&rig, both, "return 1;"), Ok(0), "{both}");
    }
}
