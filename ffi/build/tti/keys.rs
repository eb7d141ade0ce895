//! What a profile sees of a hook: keys for its C++ parameters, and the kind of its result.
//!
//! A kind is written as Rust source for `tti::Kind`; an expression is C++ that gives a `Word`.

use super::header::{Headers, Method, Parameter};
use heck::ToKebabCase;

/// One thing that a rule can match on.
pub struct Key {
    pub name: String,
    pub kind: String,
    pub expression: String,
}

/// Twin of `operandClass` in `tti_words.h`.
const OPERAND: &str = r#"Choice(&["variable", "uniform", "constant", "splat", "power-of-two"])"#;

/// Hooks that also answer through a parameter, which a rule's `true` would leave unset.
const OUTPUT_TYPES: [&str; 5] =
    ["HardwareLoopInfo &", "BranchInst **", "MemIntrinsicInfo &", "SmallVectorImpl", "unsigned *"];

/// The kind of the result, or none if it is IR or a structure, and so is only forwarded.
pub fn result_kind(headers: &Headers, method: &Method) -> Option<String> {
    let is_output =
        |parameter: &Parameter| OUTPUT_TYPES.iter().any(|ty| parameter.ty.starts_with(ty));
    let kind = match method.result.as_str() {
        "bool" if method.parameters.iter().any(is_output) => "OffOnly",
        "bool" => "Flag",
        "InstructionCost" => "Cost",
        "unsigned" | "TypeSize" | "ElementCount" => "Bounded(0, u32::MAX as i64)",
        "int" => "Bounded(i32::MIN as i64, i32::MAX as i64)",
        "uint64_t" | "APInt" => "Bounded(0, i64::MAX)",
        "BranchProbability" => "Bounded(0, 100)",
        "std::optional<unsigned>" => "Optional",
        other => return choice(headers, other),
    };
    Some(kind.to_owned())
}

fn choice(headers: &Headers, ty: &str) -> Option<String> {
    let name = |enumerator: &String| {
        let bare = enumerator.split_once('_').map_or(enumerator.as_str(), |(_prefix, rest)| rest);
        // `FAdd` and `SMin` are one word in IR.
        let is_opcode = ty == "RecurKind" && bare.chars().nth(1).is_some_and(char::is_uppercase);
        if is_opcode { bare.to_lowercase() } else { bare.replace("Recip", "").to_kebab_case() }
    };
    let names: Vec<_> = headers.enumerators(ty)?.iter().map(name).collect();
    Some(format!("Choice(&{names:?})"))
}

/// The keys of a method whose parameters are called `a0`, `a1` and so on.
pub fn keys(headers: &Headers, method: &Method) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    for (index, parameter) in method.parameters.iter().enumerate() {
        let has = |keys: &[Key], name: &str| keys.iter().any(|key| key.name == name);
        let mut found = keys_of(headers, parameter, index, has(&keys, "type"));
        for key in &mut found {
            key.expression = key.expression.replace('@', &format!("a{index}"));
            if has(&keys, &key.name) {
                key.name.push('2');
            }
        }
        keys.append(&mut found);
    }
    // `getVectorInstrCost` takes an instruction and then the type that matters.
    if method.name == "getVectorInstrCost" && keys.iter().any(|key| key.name == "val-type") {
        keys.retain(|key| key.name != "type");
        keys.iter_mut().for_each(|key| key.name = key.name.replace("val-type", "type"));
    }
    // LLVM 19 gives one type for a shuffle's result and its sources.
    if method.name == "getShuffleCost" && keys.iter().all(|key| key.name != "src-type") {
        keys.push(Key {
            name: "src-type".into(),
            kind: "Type".into(),
            expression: "type(a1)".into(),
        });
    }
    keys
}

fn keys_of(headers: &Headers, parameter: &Parameter, index: usize, has_type: bool) -> Vec<Key> {
    let key = |name: &str, kind: &str, expression: &str| Key {
        name: name.to_owned(),
        kind: kind.to_owned(),
        expression: expression.to_owned(),
    };
    let name = match parameter.name.as_str() {
        "AS" | "AddrSpace" => "address-space".to_owned(),
        name => name.to_kebab_case(),
    };
    let ty = parameter.ty.trim_start_matches("const ").trim_end_matches(['*', '&', ' ']);
    let recurrence = || choice(headers, "RecurKind").expect("LLVM has RecurKind");
    match ty {
        "Type" | "VectorType" if has_type => vec![key(&type_key(&name), "Type", "type(@)")],
        "Type" | "VectorType" => vec![key("type", "Type", "type(@)")],
        "unsigned" if name.contains("opc") => vec![key("op", "Operation", "opcode(@)")],
        "std::optional<unsigned>" if name == "bin-op" => vec![key("op", "Operation", "opcode(@)")],
        "Intrinsic::ID" => vec![key("op", "Operation", "intrinsic(@)")],
        // A pointer to a number is an output.
        "unsigned" | "bool" if ty != parameter.ty => vec![],
        "bool" => vec![key(&name, "Flag", "number(@)")],
        "unsigned" | "int" | "int64_t" => vec![key(&name, "Number", "number(@)")],
        "Align" => vec![key(&name, "Number", "number(@.value())")],
        "StackOffset" => vec![key(&name, "Number", "number(@.getFixed())")],
        "APInt" if name == "imm" => vec![key(&name, "Number", "immediate(@)")],
        "APInt" => vec![key(&name, "Number", "number(@.popcount())")],
        "GlobalValue" => vec![key(&name, "Flag", "number(@ != nullptr)")],
        "ElementCount" => vec![
            key(&name, "Number", "number(@.getKnownMinValue())"),
            key("scalable", "Flag", "number(@.isScalable())"),
        ],
        "ArrayRef<int>" | "TTI::LSRCost" => vec![key(&name, "List", "list(@)")],
        "ArrayRef<const Value *>" if name == "args" => {
            vec![key("extended-operand", "Flag", "hasExtension(@)")]
        }
        "Function" if name == "f" => vec![key("function", "Text", "nameOf(@)")],
        "Function" => vec![key(&name, "Text", "nameOf(@)")],
        "std::optional<FastMathFlags>" => {
            vec![key("ordered", "Flag", "number(TTI::requiresOrderedReduction(@))")]
        }
        "FastMathFlags" => vec![key("no-nans", "Flag", "number(@.noNaNs())")],
        "TTI::OperandValueInfo" => vec![key("operand", OPERAND, "operandClass(@)")],
        "User" | "Instruction" | "IntrinsicInst" | "LoadInst" | "StoreInst" if index == 0 => vec![
            key("op", "Operation", "operation(@)"),
            key("type", "Type", "typeOf(@)"),
            key("user", "Operation", "soleUser(@)"),
        ],
        "ArrayRef<std::tuple<Value *, User *, int>>" => {
            vec![key("user", "Operation", &format!("soleUser(a{}, @)", index - 1))]
        }
        "RecurrenceDescriptor" => {
            vec![key("recur-kind", &recurrence(), "number(@.getRecurrenceKind())")]
        }
        "IntrinsicCostAttributes" => vec![
            key("op", "Operation", "intrinsic(@.getID())"),
            key("type", "Type", "type(@.getReturnType())"),
            key("src-type", "Type", "firstType(@.getArgTypes())"),
            key("last-operand", OPERAND, "lastOperandClass(@.getArgs())"),
            key("same-operands", "Flag", "startsWithPair(@.getArgs())"),
            key("no-nans", "Flag", "number(@.getFlags().noNaNs())"),
        ],
        "MemIntrinsicCostAttributes" => vec![
            key("op", "Operation", "intrinsic(@.getID())"),
            key("type", "Type", "type(@.getDataType())"),
            key("alignment", "Number", "number(@.getAlignment().value())"),
            key("address-space", "Number", "number(@.getAddressSpace())"),
            key("variable-mask", "Flag", "number(@.getVariableMask())"),
        ],
        _ => {
            let name = ty.rsplit("::").next().unwrap_or(ty).replace("TargetCost", "");
            let name = name.replace("PartialReduction", "").to_kebab_case();
            choice(headers, ty).map(|kind| key(&name, &kind, "number(@)")).into_iter().collect()
        }
    }
}

/// The key of a type that is not the first: `src-ty` and `src` both become `src-type`.
fn type_key(name: &str) -> String {
    let name = match name {
        "ty" => "src",
        "ty2" => "dst",
        name => name,
    };
    let mut words: Vec<_> = name.split('-').collect();
    words.retain(|word| !["ty", "tp", "type"].contains(word));
    words.push("type");
    words.join("-")
}
