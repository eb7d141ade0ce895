//! Generates both halves of the hook table from the installed headers: the interposer's C++
//! methods and their description in Rust. A hook that LLVM adds is forwarded, and settable if it
//! returns a number, a flag or a choice, with no edit here.

mod header;
mod keys;

use header::{Headers, Method};
use heck::ToUpperCamelCase;
use keys::Key;
use std::{fs, path::Path};

/// Hooks that Rust names whether or not LLVM has them, each with the rest of its row: those that
/// only rvtti's passes ask, and those that an older LLVM never asks.
const OWN_HOOKS: [(&str, &str); 2] = [
    ("getMemcpyPadding", r#"result: Kind::Bounded(1, 64), keys: &[("size", Kind::Number)]"#),
    ("getPartialReductionCost", "result: Kind::Cost, keys: &[]"),
];

/// Writes `tti_hooks.inc`, `tti_parts.inc` and `hooks.rs` into `out`.
pub fn generate(include: &Path, shim: &Path, out: &Path) {
    let headers = Headers::read(include);
    let methods = headers.methods();
    let parts_source = fs::read_to_string(shim.join("tti_parts.cpp")).expect("the shim is there");
    let (mut overrides, mut parts) = (String::new(), String::new());
    let (mut variants, mut table, mut forwarded) = (Vec::new(), String::new(), Vec::new());

    for overloads in methods.chunk_by(|a, b| a.name == b.name) {
        let name = &overloads[0].name;
        let Some(result) = keys::result_kind(&headers, &overloads[0]) else {
            overrides.extend(overloads.iter().map(forwarder));
            forwarded.push(name);
            continue;
        };
        let has_parts = parts_source.contains(&format!("Parts::{name}("));
        let keys: Vec<_> = overloads.iter().map(|method| keys::keys(&headers, method)).collect();
        let mut all_keys: Vec<&Key> = Vec::new();
        for key in keys.iter().flatten() {
            if all_keys.iter().all(|known| known.name != key.name) {
                all_keys.push(key);
            }
        }
        for (method, own) in overloads.iter().zip(&keys) {
            let word = |wanted: &&Key| {
                let found = own.iter().find(|key| key.name == wanted.name);
                format!("word::{}", found.map_or("absent()", |key| &key.expression))
            };
            let words: Vec<_> = all_keys.iter().map(word).collect();
            overrides += &asker(method, variants.len(), &words.join(", "), has_parts);
            if has_parts {
                parts += &format!("{};\n", signature(method));
            }
        }
        let keys = all_keys.iter().map(|key| format!("({:?}, Kind::{}),", key.name, key.kind));
        table += &format!(
            "HookInfo {{ hook: Hook::{}, name: {name:?}, result: Kind::{result}, \
             has_parts: {has_parts}, keys: &[{}] }},\n",
            name.to_upper_camel_case(),
            keys.collect::<String>()
        );
        variants.push(format!("/// `{name}`.\n{},\n", name.to_upper_camel_case()));
    }

    for (name, row) in OWN_HOOKS {
        if methods.iter().any(|method| method.name == name) {
            continue;
        }
        let variant = name.to_upper_camel_case();
        table += &format!(
            "HookInfo {{ hook: Hook::{variant}, name: {name:?}, has_parts: false, {row} }},\n"
        );
        variants.push(format!("/// `{name}`.\n{variant},\n"));
    }

    let rust = format!(
        "/// A hook that returns a number, a flag or a choice.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum Hook {{ {} }}
        /// Every [`Hook`], in the order of the enum.
        pub static HOOKS: [HookInfo; {}] = [{table}];
        /// The hooks that give IR or a structure. They always forward.
        pub const FORWARDED: &[&str] = &{forwarded:?};",
        variants.concat(),
        variants.len()
    );
    for (file, text) in [("tti_hooks.inc", overrides), ("tti_parts.inc", parts), ("hooks.rs", rust)]
    {
        fs::write(out.join(file), text).expect("OUT_DIR is writable");
    }
}

fn signature(method: &Method) -> String {
    let parameters = method.parameters.iter().enumerate();
    let list: Vec<_> =
        parameters.map(|(index, each)| format!("{} a{index} {}", each.ty, each.default)).collect();
    format!("{} {}({}) const", method.result, method.name, list.join(", "))
}

fn call(method: &Method) -> String {
    let list: Vec<_> = (0..method.parameters.len()).map(|index| format!("a{index}")).collect();
    format!("{}({})", method.name, list.join(", "))
}

/// Each hook is a const method, so a virtual one that is not const leads to that.
fn definition(method: &Method, body: &str) -> String {
    let signature = signature(method);
    if method.is_const {
        return format!("{signature} override {{ {body} }}\n");
    }
    let (mutable, call) = (signature.trim_end_matches(" const"), call(method));
    format!(
        "{signature} {{ {body} }}\n{mutable} override {{ return std::as_const(*this).{call}; }}\n"
    )
}

fn forwarder(method: &Method) -> String {
    definition(method, &format!("return stock.{};", call(method)))
}

fn asker(method: &Method, hook: usize, words: &str, has_parts: bool) -> String {
    let call = call(method);
    let inherited = if has_parts {
        format!("inherit(answer, Parts{{*this}}.{call}, Parts{{*plain}}.{call})")
    } else {
        "answer".to_owned()
    };
    let body = format!(
        "auto answer = stock.{call};
  return wants({hook}) ? ask({hook}, answer, {inherited}, {{{words}}}) : answer;"
    );
    definition(method, &body)
}
