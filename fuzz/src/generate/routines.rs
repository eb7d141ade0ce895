//! Whole functions in the manner of codecs and libraries, whose parts only fit together one way.

use super::types::{Expr, I16, I32, U8, U32};
use super::{Generator, Make};
use itertools::Itertools;

impl Generator {
    pub fn routine(&mut self) -> String {
        self.scope(|this| {
            this.choices.weighted::<Make<()>>(&[
                (5, Self::edge_filter),
                (4, Self::hadamard),
                (3, Self::inverse_transform),
                (2, Self::channels),
                (2, Self::sparse_members),
                (3, Self::stencil),
                (1, Self::deltas),
                (2, Self::sliding_window),
                (4, Self::complex_product),
                (1, Self::counters),
            ])(this)
        })
    }

    /// A constant table for indices from `-reach` to `reach`, now and then with a wrong entry.
    fn curve(&mut self, ty: &str, reach: i32, entry: impl Fn(i32) -> i32) -> String {
        let wrong = self.choices.percent(8).then(|| self.choices.below(40) as i32 - 20);
        let entries = (-reach..=reach).map(|at| entry(at) + i32::from(wrong == Some(at))).join(",");
        let name = self.fresh(&format!("table{}_", self.seed));
        self.helpers += &format!("static const {ty} {name}[] = {{{entries}}};\n");
        name
    }

    /// A value of at most 9 bits, clipped to a pixel by arithmetic or through a table.
    fn pixel(&mut self, value: &str) -> String {
        if self.choices.percent(25) {
            let (ty, least) = self.choices.pick(&[("u8", 0), ("i16", 16), ("i8", -128)]);
            return format!(
                "{}[520 + {value}]",
                self.curve(ty, 520, |at| at.clamp(least, least.min(0) + 255))
            );
        }
        let clip =
            self.choices.pick(&["V < 0 ? 0 : V > 255 ? 255 : V", "V & ~255 ? -V >> 31 & 255 : V"]);
        format!("({})", clip.replace('V', &format!("({value})")))
    }

    /// Smooths the pixels on both sides of an edge, where they are close.
    fn edge_filter(&mut self) {
        let (along, across) =
            self.choices.pick(&[("ds", "as"), ("ds", "1"), ("ds", "2"), ("1", "ds"), ("32", "1")]);
        let (groups, size) = self.choices.pick(&[(4, 4), (4, 2), (8, 1), (2, 8)]);
        let at = |step: i32| format!("p[{step} * {across}]");
        let table = self.choices.percent(20).then(|| self.curve("u8", 255, i32::abs));
        let limit = self.choices.pick(&["c", "e", "70", "(b[g] & 127)"]);
        let is_close = |a: &str, b: &str| match &table {
            Some(table) => format!("{table}[255 + {a} - {b}] < {limit}"),
            None => format!("__builtin_abs({a} - {b}) < {limit}"),
        };
        let outer =
            format!("if ({}) {{\n{} = (p1 + p0 + 1) >> 1;\n}}\n", is_close(&at(-3), "p0"), at(-2));
        let other = format!(
            "if ({}) {{\n{} = q0;\n}} else {{\n{} = p1;\n}}\n",
            is_close(&at(2), "q0"),
            at(1),
            at(2)
        );
        let extras = [outer, other].into_iter().filter(|_| self.choices.percent(45)).join("");
        let [left, right] = ["p0 + step", "q0 - step"].map(|value| self.pixel(value));
        let filter = format!(
            "int p1 = {}, p0 = {}, q0 = {}, q1 = {};\nif ({} && {}) {{\n\
             int step = ((q0 - p0) * 4 + p1 - q1 + 4) >> 3;\n{extras}{} = {left};\n{} = {right};\n}}\n",
            at(-2),
            at(-1),
            at(0),
            at(1),
            is_close("p0", "q0"),
            is_close("q1", "q0"),
            at(-1),
            at(0)
        );
        let test = self.choices.pick(&["1", "b[g] > 0", "b[g] != 1"]);
        self.emit("__auto_type p = d;".into());
        let text = match self.choices.percent(50) {
            true => format!(
                "for (int i = 0; i < {groups} * {size}; i++, p += {along}) {{\nint g = i / {size};\nif ({test}) {{\n{filter}}}\n}}"
            ),
            false => format!(
                "for (int g = 0; g < {groups}; g++) {{\nif (!({test})) {{\np += {size} * {along};\ncontinue;\n}}\n\
                 for (int i = 0; i < {size}; i++, p += {along}) {{\n{filter}}}\n}}"
            ),
        };
        self.emit(text);
    }

    /// A Hadamard transform with its stages in any order, and sums or stores of its results.
    fn hadamard(&mut self) {
        let (rows, columns) =
            self.choices.pick(&[(4, 4), (4, 4), (4, 8), (8, 4), (8, 8), (2, 16usize)]);
        let (count, ty) = (rows * columns, self.choices.pick(&[I32, I32, I16]));
        let subtracts = self.choices.percent(60);
        let inputs = (0..count).map(|at| {
            let (y, x) = (at / columns, at % columns);
            let minuend = format!("d[{y} * ds + {x}]");
            if subtracts {
                format!("{minuend} - b[{y} * bs + {x}]")
            } else {
                format!("a[{y} * as + {x}]")
            }
        });
        let mut values =
            inputs.map(|text| self.name(Expr::new(format!("({text})"), I32, 17))).collect_vec();
        let mut bits = (0..count.ilog2()).collect_vec();
        bits.rotate_left(self.choices.below(count.ilog2() as usize));
        for step in
            bits.into_iter().skip(self.choices.weighted(&[(3, 0), (1, 1)])).map(|bit| 1 << bit)
        {
            let flips = self.choices.percent(20);
            for low in (0..count).filter(|at| at & step == 0) {
                let (a, b) = (values[low].clone(), values[low + step].clone());
                let difference = if flips { format!("{b} - {a}") } else { format!("{a} - {b}") };
                [values[low], values[low + step]] = [format!("{a} + {b}"), difference]
                    .map(|text| self.name(Expr::new(format!("({ty})({text})"), ty, ty.bits)));
            }
        }
        let (sum, first) =
            (self.carried("sum", U32, "0"), self.choices.weighted(&[(4, 0), (1, 1)]));
        let form = self.choices.pick(&[
            "S += M;",
            "S += M;",
            "S += M * b[N];",
            "a[N] = (V + 1) >> 1;",
            "S += M * (1 + N % 2);",
        ]);
        for (at, value) in values.iter().enumerate().skip(first) {
            let text = form.replace('M', "(u32)__builtin_abs(V)").replace('V', &value.text);
            self.emit(text.replace('S', &sum.text).replace('N', &at.to_string()));
        }
    }

    /// Scales coefficients up and transforms them, with shortcuts for zeros that may be inexact.
    fn inverse_transform(&mut self) {
        let (size, wide) = (self.choices.pick(&[4, 4, 8]), self.choices.pick(&["i32", "i64"]));
        let work = self.fresh("t");
        self.prologue.push(format!("LOCAL i32 {work}[{size} * {size}];"));
        let looks_up = self.choices.percent(50) && self.buffers[2].ty == U8;
        for is_first in [true, false] {
            let place = |at: usize| {
                if is_first { format!("{at} * {size} + i") } else { format!("i * {size} + {at}") }
            };
            let tested = |at| format!("{}[{}]", if is_first { "a" } else { &work }, place(at));
            let input = |at| {
                format!(
                    "({wide})({}{})",
                    tested(at),
                    if is_first { format!(" * b[{}]", place(at)) } else { String::new() }
                )
            };
            let clipped = self.pixel("(($) & 511)");
            let store = |at: usize, value: String| match is_first {
                true => format!("{work}[{}] = {value};\n", place(at)),
                false if looks_up => format!("d[i * ds + {at}] = b[({value}) & 63];\n"),
                false => format!("d[i * ds + {at}] = {};\n", clipped.replace('$', &value)),
            };
            let (shift, rounding) = if is_first {
                (6, 32)
            } else {
                (11, self.choices.weighted(&[(6, 1024), (1, 768)]))
            };
            let general = (0..size).map(|at| {
                let weight = |term: usize| {
                    if term == 0 { 256 } else { (term * (2 * at + 1) * 89 % 511) as i32 - 255 }
                };
                let terms =
                    (0..size).map(|term| format!("v{term}_ * {}", weight(term))).join(" + ");
                store(at, format!("({terms} + {rounding}) >> {shift}"))
            });
            let general = (0..size)
                .map(|at| format!("{wide} v{at}_ = {};\n", input(at)))
                .chain(general)
                .join("");
            let short = format!("{} {}", input(0), if is_first { "* 4" } else { "+ 4 >> 3" });
            let short = (0..size)
                .map(|at| store(at, "only".into()))
                .fold(format!("{wide} only = {short};\n"), |all, one| all + &one);
            let last = size - usize::from(self.choices.percent(10));
            let test = match self.choices.below(3) {
                0 => (1..last).map(|at| format!("{} == 0", tested(at))).join(" && "),
                1 => format!("!({})", (1..last).map(tested).join(" | ")),
                _ => "0".into(),
            };
            self.emit(format!("for (int i = 0; i < {size}; i++) {{\nif ({test}) {{\n{short}}} else {{\n{general}}}\n}}"));
        }
    }

    /// Takes some channels of pixels whose size is an argument.
    fn channels(&mut self) {
        let terms = (0..self.choices.pick(&[2, 3, 3, 4]))
            .map(|at| format!("a[x * as + {at}] * {}", 3 * at + 1))
            .join(" + ");
        let switch = self.choices.pick(&["", "", "if (c & 1) d[x] ^= 5;\n"]);
        self.emit(format!(
            "for (int x = 0; x < 8 * (int)h + 3; x++) {{\nd[x] = ({terms}) >> 3;\n{switch}}}"
        ));
    }

    /// Reads members of a table only where a test passes.
    fn sparse_members(&mut self) {
        let (count, start) = (self.choices.pick(&[8, 16]), self.choices.pick(&[1, 16, 19]));
        let (limit, otherwise) = (
            self.choices.pick(&["b[0]", "c + b[0]"]),
            self.choices.pick(&["", " else {\nd[x] = 0;\n}"]),
        );
        self.emit(format!(
            "for (int x = 0; x < {count}; x++) {{\nif (a[x] > {limit}) {{\nd[x] = a[x] * b[x + {start}] >> 4;\n}}{otherwise}\n}}"
        ));
    }

    /// A filter that keeps its taps in variables, which may not start as what lies before the first.
    fn sliding_window(&mut self) {
        let ty = self.choices.pick(&["__auto_type", "int"]);
        let second = self.choices.weighted(&[(6, "a[1]"), (1, "a[0]"), (1, "(__typeof__(+*a))c")]);
        let clobber = self.choices.weighted(&[(6, ""), (1, "a[1] = 7;\n"), (1, "d[0] = 1;\n")]);
        let result = self.carried("sum", U32, "0");
        let effect = self.choices.pick(&[
            "d[x] = ".to_owned(),
            format!("{result} += "),
            format!("{result} ^= "),
        ]);
        self.emit(format!(
            "{ty} left = a[0];\n{ty} middle = {second};\n{clobber}for (int x = 0; x < 9 * (int)h; x++) {{\n{ty} right = a[x + 2];\n\
             {effect}(left + 2 * middle + right + 2) >> 2;\nleft = middle;\nmiddle = right;\n}}"
        ));
    }

    /// Adds to each element the one a pixel before it.
    fn deltas(&mut self) {
        let (channels, term) =
            (self.choices.pick(&[1, 1, 2, 3, 4]), self.choices.pick(&["d[x]", "a[x]", "b[x] - 3"]));
        self.emit(format!(
            "for (int x = 0; x < 11 * (int)h; x++) {{\nd[x] = d[x - {channels}] + {term};\n}}"
        ));
    }

    /// A recurrence over neighbours at constant and run-time distances.
    fn stencil(&mut self) {
        let sum = self.carried("sum", U32, "1");
        let taps = self.choices.pick(&["p[1] + p[as]", "p[2] - p[as] + p[bs]"]);
        self.emit(format!("for (const u8 *p = (const u8 *)a; h-- > 0; p += 3) {{\n{sum} = {sum} * 31 ^ (p[0] + {taps});\n}}"));
    }

    /// A sum and a difference of products that are exact, so that they may be fused.
    fn complex_product(&mut self) {
        let (ty, name) = (
            self.choices.pick(&["f32", "f64"]),
            self.fresh(&format!("NAME(product{}_", self.seed)) + ")",
        );
        self.helpers += &format!(
            "__attribute__((noinline)) void {name}({ty} *p, const {ty} *q) {{\n#pragma clang fp contract(fast)\n\
             {ty} g = p[0], h = q[0], u = q[1], v = q[2];\np[0] = g * u - h * v;\np[1] = g * v + h * u;\n}}\n"
        );
        self.emit(format!(
            "{ty} p[2] = {{(u8)a[0], 0}}, q[3] = {{(u8)a[1], (u8)b[0], (u8)b[1]}};\n{name}(p, q);\nd[0] = (i32)p[0];\nd[1] = (i32)p[1];"
        ));
    }

    /// Neighbouring counters in memory, which a function of their own steps.
    fn counters(&mut self) {
        let (ty, name) = (
            self.choices.pick(&["u32", "u64"]),
            self.fresh(&format!("NAME(count{}_", self.seed)) + ")",
        );
        let [first, second] = [(); 2].map(|()| self.choices.below(9) as i32 - 4);
        self.helpers += &format!(
            "__attribute__((noinline)) void {name}({ty} *p) {{\np[0] += {first};\np[1] += {second};\n}}\n"
        );
        self.emit(format!("{ty} p[3] = {{a[0], a[1], b[0]}};\n{name}(p + (c & 1));\nfor (int x = 0; x < 3; x++) {{\nd[x] = p[x] >> x;\n}}"));
    }
}
