//! Reads declarations out of LLVM's TTI headers. The C++ compiler checks the result: a method
//! that is misread overrides nothing, which is an error.

use regex_lite::Regex;
use std::{fs, path::Path};

/// A parameter; its name is empty if the header gives none.
pub struct Parameter {
    pub ty: String,
    pub name: String,
    /// From the `=` on, or empty.
    pub default: String,
}

/// A virtual method of `TargetTransformInfoImplBase`, or in LLVM 19 of `Concept`.
pub struct Method {
    pub result: String,
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub is_const: bool,
}

/// The headers' text, without comments and on one line.
pub struct Headers {
    implementation: String,
    interface: String,
}

impl Headers {
    pub fn read(include: &Path) -> Self {
        let read = |name: &str| {
            let path = include.join("llvm").join(name);
            println!("cargo::rerun-if-changed={}", path.display());
            let text = fs::read_to_string(path).expect("LLVM's headers are installed");
            let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
            code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
        };
        let public = read("Analysis/TargetTransformInfo.h");
        let implementation =
            concept(&public).unwrap_or_else(|| read("Analysis/TargetTransformInfoImpl.h"));
        let interface = public + &read("Analysis/IVDescriptors.h") + &read("ADT/Uniformity.h");
        Self { implementation, interface }
    }

    /// Every virtual method but the destructor, in the header's order.
    pub fn methods(&self) -> Vec<Method> {
        let declaration =
            Regex::new(r"^([^(~]*?) ?(\w+)\((.*?)\)( const)? (\{|= 0;)").expect("it is valid");
        let declarations = self.implementation.split(" virtual ").skip(1);
        let declarations = declarations.filter(|text| !text.starts_with('~'));
        let method = |text| {
            let found = declaration.captures(text).expect("every hook is pure or has a body");
            let (result, name) = (found[1].to_owned(), found[2].to_owned());
            let mut parameters = parameters(&found[3]);
            if parameters.iter().any(|parameter| parameter.name.is_empty()) {
                for (parameter, public) in parameters.iter_mut().zip(self.public(&name)) {
                    parameter.name = public.name;
                }
            }
            Method { result, name, parameters, is_const: found.get(4).is_some() }
        };
        declarations.map(method).collect()
    }

    /// The parameters of the public method that leads to a hook.
    fn public(&self, name: &str) -> Vec<Parameter> {
        let rest = self.interface.split_once(&format!(" {name}(")).map(|(_, rest)| rest);
        rest.and_then(|rest| rest.split_once(") const"))
            .map_or(vec![], |(list, _)| parameters(list))
    }

    /// The enumerators of `ty` in the order of their values, if it is an enum.
    pub fn enumerators(&self, ty: &str) -> Option<Vec<String>> {
        let name = ty.rsplit("::").next()?;
        let starts =
            ["enum", "enum class", "enum struct"].map(|keyword| format!("{keyword} {name} "));
        let (_, rest) = starts.iter().find_map(|start| self.interface.split_once(start))?;
        let body = rest.split(['{', '}']).nth(1)?.split(',').map(str::trim);
        let items = body.filter(|item| !item.is_empty() && !item.starts_with("LLVM_"));
        let enumerator = |(index, item): (usize, &str)| {
            let (name, value) = item.split_once(" = ").unwrap_or((item, ""));
            let value = value.trim_start_matches("0x");
            assert!(value.is_empty() || value == index.to_string(), "{ty} has gaps");
            name.to_owned()
        };
        Some(items.enumerate().map(enumerator).collect())
    }
}

/// The class that holds the hooks in LLVM 19, with the types of the class around it qualified.
fn concept(header: &str) -> Option<String> {
    let (outer, rest) = header.split_once("class TargetTransformInfo::Concept {")?;
    let (_, outer) = outer.split_once("class TargetTransformInfo {")?;
    let nested = Regex::new(r"(?:enum|enum class|struct) (\w+) [:{]").expect("it is valid");
    let names: Vec<_> = nested.captures_iter(outer).map(|found| found[1].to_owned()).collect();
    let bare = Regex::new(&format!(r"([ (])({})\b", names.join("|"))).expect("it is valid");
    let body = rest.split_once("template <")?.0.replace("TargetTransformInfo::", "TTI::");
    Some(bare.replace_all(&body, "${1}TTI::$2").into_owned())
}

fn parameters(list: &str) -> Vec<Parameter> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from("<({".contains(character)) - i32::from(">)}".contains(character));
        character == ',' && depth == 0
    };
    let parameter = |text: &str| {
        let (text, default) = text.split_at(text.find('=').unwrap_or(text.len()));
        let text = text.trim();
        let name_at = text.rfind([' ', '*', '&', '>']).map_or(text.len(), |at| at + 1);
        Parameter {
            ty: text[..name_at].trim().to_owned(),
            name: text[name_at..].to_owned(),
            default: default.to_owned(),
        }
    };
    list.split(is_separator).filter(|text| !text.trim().is_empty()).map(parameter).collect()
}
