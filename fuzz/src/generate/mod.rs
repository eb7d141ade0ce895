//! The generator of C kernels.
//!
//! A kernel is a nest over rows, columns and members, perhaps after a transform of a local array.
//! The generator makes undefined behaviour rare, and the runtime drops each call that has any, so
//! kernels can use signed arithmetic right up to its limits.

mod calls;
mod codec;
mod expression;
mod idioms;
mod loops;
mod memory;
mod nest;
mod routines;
mod statement;
mod transform;
mod types;
mod wide;

use std::mem::take;

use crate::choices::{Choices, Tree};
use codec::Theme;
use memory::{Block, Buffer, NAMES};
use nest::{Shape, Style, Trips};
use types::{Expr, F64, I32, U64};

/// How often each kernel is called.
const CALLS: u64 = 16;

/// A function, and the calls that test it.
#[derive(Clone)]
pub struct Kernel {
    /// What it was generated from. A reduced kernel keeps its seed, and so its calls.
    pub seed: u64,
    /// The generator's decisions.
    pub tree: Tree,
    /// The function `NAME(k<seed>)`, and what it needs.
    pub definition: String,
    /// A C expression that calls `KERNEL` with `p` and `v`, and gives the result's bits.
    pub invocation: String,
    /// Initializers of `struct call`.
    pub calls: Vec<String>,
}

impl Kernel {
    /// The kernel of a seed.
    pub fn new(seed: u64) -> Self {
        Generator::new(seed, Choices::random(seed)).kernel()
    }

    /// The kernel that other decisions give.
    pub fn with_tree(&self, tree: Tree) -> Self {
        Generator::new(self.seed, Choices::replay(tree)).kernel()
    }
}

/// One C file with these kernels, and the table by which the runtime finds them.
pub fn source(kernels: &[Kernel]) -> String {
    let (mut definitions, mut drivers, mut table) = (String::new(), String::new(), String::new());
    for Kernel { seed, definition, invocation, calls, .. } in kernels {
        let function = format!("(reference ? NAME(k{seed}) : k{seed})");
        definitions += &format!("{definition}\n");
        drivers += &format!(
            "__typeof__(NAME(k{seed})) k{seed};\n\
             static u64 invoke{seed}(_Bool reference, void **p, const long *v) {{\n  return {};\n}}\n\
             static const struct call calls{seed}[] = {{\n{}}};\n",
            invocation.replace("KERNEL", &function),
            calls.concat()
        );
        table += &format!("  {{invoke{seed}, calls{seed}, {}}},\n", calls.len());
    }
    format!(
        "#include \"kernel.h\"\n\n{definitions}#ifdef REFERENCE\n{drivers}\
         const struct kernel kernels[] = {{\n{table}  {{0}},\n}};\n#endif\n"
    )
}

/// One way to generate something.
type Make<T> = fn(&mut Generator) -> T;

struct Generator {
    seed: u64,
    choices: Choices,
    theme: Theme,
    shape: Shape,
    style: Style,
    buffers: [Buffer; 3],
    /// The local array that lanes can read.
    block: Option<Block>,
    /// Variables that lanes can read.
    values: Vec<Expr>,
    /// What the kernel returns.
    results: Vec<Expr>,
    /// Functions before the kernel.
    helpers: String,
    /// Declarations at its start.
    prologue: Vec<String>,
    /// The statements of the current scope.
    lines: String,
    /// The statements after each row.
    row_end: String,
    name_count: usize,
}

impl Generator {
    fn new(seed: u64, mut choices: Choices) -> Self {
        let theme = Theme::choose(&mut choices);
        let shape = theme.shape(&mut choices);
        let style = Style::choose(&mut choices, shape);
        let buffers = theme.buffers(&mut choices, shape);
        Self {
            seed,
            choices,
            theme,
            shape,
            style,
            buffers,
            block: None,
            values: Vec::new(),
            results: Vec::new(),
            helpers: String::new(),
            prologue: Vec::new(),
            lines: String::new(),
            row_end: String::new(),
            name_count: 0,
        }
    }

    fn kernel(mut self) -> Kernel {
        let mut body = self.body();
        // LLVM moves what two modes have in common out of their branch.
        if self.choices.percent(8) {
            body = format!("if (c & 1) {{\n{body}}} else {{\n{}}}\n", self.body());
        }
        let result = self.result();
        let ending = result.as_ref().map_or(String::new(), |result| format!("return {result};\n"));
        let label = if body.contains("goto") { "done:;\n" } else { "" };
        let prologue: String = self.prologue.iter().map(|line| format!("{line}\n")).collect();
        let body = format!("{prologue}{body}{label}{ending}");

        let (parameters, arguments): (Vec<_>, Vec<_>) = self.parameters(&body).into_iter().unzip();
        let call = format!("KERNEL({})", arguments.join(", "));
        let (returned, invocation) = match result {
            None => ("void".to_owned(), format!("{call}, 0")),
            Some(Expr { ty, .. }) if ty.is_float() => {
                (ty.to_string(), format!("float_bits({call})"))
            }
            Some(Expr { ty, .. }) => (ty.to_string(), call),
        };
        let (seed, helpers, parameters) = (self.seed, &self.helpers, parameters.join(", "));
        let definition = format!(
            "{}{helpers}{returned} NAME(k{seed})({parameters}) {{\n{body}}}\n",
            self.struct_definitions()
        );
        let call = |index| {
            let seed = seed.wrapping_mul(CALLS).wrapping_add(index);
            calls::call(seed, self.shape, &self.buffers, !self.style.restrict)
        };
        let calls = (0..CALLS).map(call).collect();
        let tree = self.choices.into_tree();
        Kernel { seed, tree, definition: indented(&definition), invocation, calls }
    }

    fn body(&mut self) -> String {
        if self.theme == Theme::Routine {
            return self.routine();
        }
        let mut text = self.part(|this| match (this.shape.rows, this.shape.columns) {
            (Trips::Constant(rows @ 2..=8), Trips::Constant(columns @ ..=8))
                if this.choices.percent(45) && this.theme == Theme::Anything
                    || matches!(this.theme, Theme::Transform | Theme::Packed) =>
            {
                this.transform(rows, columns)
            }
            _ => String::new(),
        });
        if self.theme == Theme::Packed {
            return text;
        }
        for chance in [100, 8] {
            self.part(|this| {
                if chance == 100 || this.choices.percent(chance) {
                    let is_idiom = this.theme == Theme::Idiom;
                    let lane = if is_idiom { this.lone_idiom() } else { this.statements(2) };
                    let row_end = take(&mut this.row_end);
                    text += &this.nest(lane, &row_end);
                }
            });
        }
        text
    }

    fn result(&self) -> Option<Expr> {
        let float = self.results.iter().any(|result| result.ty.is_float());
        let widened = |value: &Expr| match float {
            true if !value.ty.is_float() => value.cast(I32).cast(F64),
            true => value.cast(F64),
            false => value.cast(U64),
        };
        self.results.iter().cloned().reduce(|all, next| {
            let all = widened(&all);
            Expr::new(format!("({all} * 65599 + {})", widened(&next)), all.ty, 64)
        })
    }

    /// The declaration of each parameter that the body uses, and the argument for it.
    fn parameters(&self, body: &str) -> Vec<(String, String)> {
        let restrict = if self.style.restrict { "restrict " } else { "" };
        let pointers = NAMES.iter().enumerate().map(|(index, name)| {
            (name, format!("{} *{restrict}{name}", self.item_type(index)), format!("p[{index}]"))
        });
        let scalars = calls::SCALARS.iter().enumerate().map(|(index, name)| {
            let ty = match *name {
                "w" | "h" => self.style.counter,
                "c" | "e" => "int",
                _ => self.style.stride,
            };
            (name, format!("{ty} {name}"), format!("v[{index}]"))
        });
        let used = pointers.chain(scalars).filter(|(name, ..)| mentions(body, name));
        used.map(|(_, parameter, argument)| (parameter, argument)).collect()
    }

    /// Buffers with members of one type share a struct, so that they may overlap.
    fn item_type(&self, buffer: usize) -> String {
        let Buffer { ty, members, .. } = self.buffers[buffer];
        if members > 1 { format!("struct {ty}_{}", self.seed) } else { ty.to_string() }
    }

    fn struct_definitions(&self) -> String {
        let structs = self.buffers.iter().enumerate().filter(|(_, buffer)| buffer.members > 1);
        let define = |(index, buffer): (usize, &Buffer)| {
            format!("{} {{ {} v[{}]; }};\n", self.item_type(index), buffer.ty, buffer.members)
        };
        structs.map(define).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Generates something that the reducer can simplify on its own.
    fn part<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        self.choices.enter();
        let made = make(self);
        self.choices.leave();
        made
    }

    /// The statements that `make` emits. Its variables end with it.
    fn scope(&mut self, make: impl FnOnce(&mut Self)) -> String {
        let (outer, visible) = (take(&mut self.lines), self.values.len());
        self.part(make);
        self.values.truncate(visible);
        std::mem::replace(&mut self.lines, outer)
    }

    fn emit(&mut self, statement: String) {
        self.lines += &statement;
        self.lines.push('\n');
    }

    /// A name that nothing else in the kernel has.
    fn fresh(&mut self, stem: &str) -> String {
        self.name_count += 1;
        format!("{stem}{}", self.name_count)
    }

    /// Puts a value in a variable, unless it is a variable or a number.
    fn name(&mut self, value: Expr) -> Expr {
        if value.text.chars().all(char::is_alphanumeric) {
            return value;
        }
        let variable = Expr::new(self.fresh("v"), value.ty, value.bits);
        self.emit(format!("__auto_type {variable} = {value};"));
        variable
    }
}

/// Whether C text has this identifier.
fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
}

fn indented(text: &str) -> String {
    let mut depth = 0;
    let indent = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let line = format!("{}{line}\n", "  ".repeat(depth));
        depth += usize::from(line.ends_with("{\n"));
        line
    };
    text.lines().map(indent).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_a_function_of_its_seed_and_of_its_decisions() {
        for seed in 0..300 {
            let kernel = Kernel::new(seed);
            let text = source(std::slice::from_ref(&kernel));
            assert_eq!(text, source(&[Kernel::new(seed)]));
            assert_eq!(text, source(&[kernel.with_tree(kernel.tree.clone())]));
            assert!(!text.contains('$'), "{text}");
        }
    }
}
