use super::*;
use crate::tti::facts::Fact;
use rvtti_model::{Element, MEASURED, Shape};

const SAMPLE: &str = r#"version = 1
base = "model"
cpu = ["znver3", "skylake"]
lsr-order = ["num-regs", "insns"]
getMaxInterleaveFactor = 2
getArithmeticInstrCost = [
  { op = ["mul", "shl"], type = "<* x i32>", value = 1.5 },
  { op = "udiv", kind = "code-size", operand2 = "splat", value = "invalid" },
]
isLegalAddressingMode = { base-offset = "256..", value = false }

[cycles]
"add <4 x i32>" = 0.3
"#;

fn read(text: impl AsRef<[u8]>) -> Result<Profile, String> {
    Profile::from_bytes(text.as_ref())
}

#[test]
fn encodings_line_ends_and_letter_case_do_not_matter() {
    let clean = read(SAMPLE).unwrap();
    assert_eq!(clean.rules.len(), 4);
    let utf16: Vec<_> =
        format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16).unwrap(), clean);
    for text in [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
        SAMPLE.to_uppercase().replace("FALSE", "false"),
        SAMPLE.to_lowercase().replace("getmaxinterleavefactor", "get-max_interleave-factor"),
    ] {
        assert_eq!(read(text).unwrap(), clean);
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, message) in [
        ("version = 2\nnew-key = 1", "1: this rvtti reads profiles of version 1, not 2"),
        (
            "\ngetMaxInterleaveFactr = 1",
            "2: unknown hook or key `getMaxInterleaveFactr`; did you mean `getMaxInterleaveFactor`?",
        ),
        ("useAA = true\nuseaa = true", "2: `useAA` is given twice"),
        ("useAA = 1", "1: expected true or false, found this integer"),
        ("useAA = {}", "1: the rule has no `value`"),
        ("useAA = [", "1: "),
        ("base = 'stok'", "did you mean `stock`?"),
        ("base = 'stock'\n[cycles]", "which `stock` lacks"),
        ("getCacheLineSize = -1", "from 0 to 4294967295"),
        ("getRegisterBitWidth = 100", "must be 0 or a power of two"),
        ("getShuffleCost = nan", "expected cycles from 0"),
        (
            "getShuffleCost = { typ = 'i8', value = 1 }",
            "unknown key of getShuffleCost `typ`; did you mean `type`?",
        ),
        ("getShuffleCost = { type = 'v4i32', value = 1 }", "expected a type such as"),
        ("getShuffleCost = { index = '3..1', value = 1 }", "a range such as"),
        ("getShuffleCost = { kind = 'latency', value = 0.5 }", "expected a whole number"),
        ("getShuffleCost = { kind = ['latency', 'throughput'], value = 1 }", "a rule of its own"),
        ("getIntrinsicInstrCost = { op = 'uadd.sta', value = 1 }", "did you mean `uadd.sat`?"),
        ("[cycles]\n'fdivv <4 x float>' = 1", "did you mean `fdiv <4 x float>`?"),
        (&"#".repeat(MOST_BYTES + 1), "at most 1048576 bytes"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_rule_needs_every_key_to_match() {
    let profile = read(SAMPLE).unwrap();
    let rule = &profile.rules[1];
    let matches = |op, lanes, kind| {
        let shape = Fact::Shape(Shape::new(Element::Int(32), lanes));
        rule.matches(&vec![("op", Fact::Name(op)), ("type", shape), ("kind", Fact::Name(kind))])
    };
    assert!(matches("mul", 8, "throughput") && matches("shl", 3, "throughput"));
    assert!(!matches("add", 8, "throughput") && !matches("mul", 1, "throughput"));
    assert!(!matches("mul", 8, "latency") && !rule.matches(&vec![]));
    assert!(rule.is_for("skylake") && !rule.is_for("znver4"));
}

#[test]
fn cycles_round_to_units_but_never_to_free() {
    let units = [0.0, 0.01, 0.33, 0.5, 2.4].map(|cycles| Value::Cycles(cycles).answer());
    assert_eq!(units, [0, 1, 1, 2, 10].map(Some));
}

#[test]
fn damaged_profiles_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let without_cycles = SAMPLE.split_once("[cycles]").unwrap().0;
    let damaged = |_: &u32| {
        let mut bytes = without_cycles.as_bytes().to_vec();
        let at = random.usize(..bytes.len());
        bytes[at] = random.u8(..);
        read(bytes).is_err()
    };
    assert!((0..300).filter(damaged).count() > 200);
}

/// Damage to bytes seldom gets past TOML's syntax; this puts well-formed words in the wrong places.
#[test]
fn profiles_with_words_exchanged_read_or_name_a_line() {
    const ODD: &str = "0 -1 1e308 nan inf 9223372036854775807 4294967296 true [] [[]] {} '' '..' \
        '-9..9' '99999999999999999999..' 'i0' 'i99999999999' '<' '<*' 'é' 1979-05-27";
    let mut random = fastrand::Rng::with_seed(2);
    let words: Vec<_> = SAMPLE.split_inclusive([' ', ',', '\n']).collect();
    let core = |word: &'static str| word.trim_end_matches([' ', ',', '\n']);
    let others: Vec<_> = words.iter().copied().map(core).chain(ODD.split(' ')).collect();
    let is_read = |_: &u32| {
        let (at, other) = (random.usize(..words.len()), others[random.usize(..others.len())]);
        let ending = &words[at][core(words[at]).len()..];
        let text = [&words[..at], &[other, ending], &words[at + 1..]].concat().concat();
        let names_a_line = |cause: &String| assert!(cause.starts_with(char::is_numeric), "{cause}");
        read(text).inspect_err(names_a_line).is_ok()
    };
    assert!((0..3000).filter(is_read).count() > 20);
}

#[test]
fn shipped_profiles_cover_their_catalog() {
    for shipped in &MEASURED {
        let profile = read(shipped.text).unwrap();
        let set = INSTRUCTION_SETS.iter().find(|set| set.name == shipped.set).unwrap();
        assert!(profile.is_for(shipped.cpu) && profile.instruction_set == Some(shipped.set));
        assert_eq!(profile.cycles.len(), catalog::operations(set).len());
        for (operation, cycles) in profile.cycles {
            assert_eq!(shipped.cycles(&operation), Some(cycles), "{operation}");
        }
    }
}
