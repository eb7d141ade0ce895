//! The loop idioms: search, compaction, extremum, running sums and division.

use super::nest::Trips;
use super::types::{Expr, I32, I64, U32, U64};
use super::{Generator, Make};

impl Generator {
    /// A loop body that is one idiom and nothing else.
    pub fn lone_idiom(&mut self) -> String {
        self.scope(|this| {
            this.choices.weighted::<Make<()>>(&[
                (4, Self::search),
                (8, Self::compaction),
                (3, Self::extremum),
                (1, |this| (0..2).for_each(|_| this.extremum())),
                (4, Self::running_sum),
                (1, Self::division),
            ])(this)
        })
    }

    /// A test of the lane's data, which sparse data fails for long stretches.
    fn rare_condition(&mut self) -> String {
        let [own, next, other] = [(1, "x"), (1, "x + 1"), (2, "x")]
            .map(|(buffer, column)| self.element(buffer, "y", column, "m"));
        let (any, relation) = (self.condition(), self.choices.pick(&["<", ">"]));
        let (from, span) = (self.choices.below(300) as i32 - 150, self.choices.below(140));
        self.choices.weighted(&[
            (6, any),
            (2, format!("{own} != c")),
            (2, format!("{own} == c || {own} == 127")),
            (2, format!("{own} != {other}")),
            (1, format!("!{own} || {own} != {other}")),
            (2, format!("{own} > {next}")),
            (1, format!("{own} != {next}")),
            (2, format!("(u32)((i32){own} - {from}) {relation} {span}")),
        ])
    }

    pub fn search(&mut self) {
        let condition = self.rare_condition();
        let start = self.choices.pick(&["-1", "w"]);
        let found = self.carried("found", I64, start);
        let flat = self.shape.rows == Trips::Constant(1);
        let index =
            self.choices.weighted(&[(6, if flat { "x" } else { "x + 1000 * y" }), (1, "1")]);
        self.emit(format!("if ({condition}) {{\n{found} = {index};\ngoto done;\n}}"));
    }

    pub fn compaction(&mut self) {
        let ty = self.choices.pick(&[I32, U64, U32]);
        let count = self.carried("count", ty, "0");
        let (condition, value) = (self.rare_condition(), self.input());
        let (packed, lane) =
            (self.element(0, "0", &count.text, "m"), self.element(0, "y", "x", "m"));
        let value = self.convert(value, packed.ty.is_float());
        let unpacked = Some(self.element(2, "0", &count.text, "m"))
            .filter(|from| from.ty.is_float() == lane.ty.is_float());
        let unpacked = unpacked.unwrap_or_else(|| count.cast(I32));
        let cursor = self.fresh("to");
        let (first, last) = (self.element(0, "0", "0", "0"), self.carried("last", value.ty, "c"));
        self.prologue.push(format!("__auto_type {cursor} = &{first};"));
        let text = self.choices.weighted(&[
            (2, format!("if ({condition}) *{cursor}++ = {value};")),
            (1, format!("if ({value} != {last}) *++{cursor} = {value};\n{last} = {value};")),
            (1, format!("if ({condition}) {packed} = x, {count}++;")),
            (5, format!("if ({condition}) {lane} = {unpacked}, {count}++;\nelse {lane} = 0;")),
            (4, format!("if ({condition}) {{\n{packed} = {value};\n{count}++;\n}}")),
            (1, format!("{packed} = {value};\n{count} += {condition};")),
            (3, format!("if ({condition}) {{\n{lane} = {unpacked};\n{count}++;\n}}")),
        ]);
        self.emit(text);
    }

    /// The index of the first or last minimum or maximum.
    pub fn extremum(&mut self) {
        let value = self.input();
        let value = self.name(value);
        let first = self.element(1, "0", "0", "0").text;
        let from_first = usize::from(value.ty.is_float() == self.buffers[1].ty.is_float());
        let start = self.choices.weighted(&[(1, "c"), (3 * from_first, &first), (1, "127")]);
        let best = self.carried("best", value.ty, start);
        if !self.choices.percent(30) {
            self.results.pop();
        }
        let (ty, start) = (self.choices.pick(&[I32, I64, U64]), self.choices.pick(&["0", "-1"]));
        let at = self.carried("at", ty, start);
        let relation = self.choices.pick(&["<", ">", "<=", ">="]);
        if self.choices.percent(25) && !self.walks() {
            let [own, best] = ["x", &at.text].map(|column| self.element(1, "0", column, "0"));
            return self.emit(format!("if ({own} {relation} {best}) {at} = x;"));
        }
        self.emit(format!("if ({value} {relation} {best}) {{\n{best} = {value};\n{at} = x;\n}}"));
    }

    pub fn running_sum(&mut self) {
        let term = self.input();
        let sum = self.accumulator(&term);
        let modulus = self.choices.weighted(&[(4, 0), (1, 255), (1, 65521)]);
        let subtracts = self.choices.percent(40);
        let add = |sum: &Expr, term: &Expr| match modulus {
            1.. if subtracts => {
                format!("{sum} += {term};\nif ({sum} >= {modulus}) {sum} -= {modulus};")
            }
            1.. if !term.ty.is_float() && sum.ty.bits.max(term.ty.bits) <= 32 => {
                format!("{sum} = ({sum} + {term}) % {modulus};")
            }
            _ => format!("{sum} += {term};"),
        };
        if self.choices.percent(55) {
            let to = self.destination();
            let mut steps =
                [add(&sum, &term), format!("{to} = {};", self.convert(sum, to.ty.is_float()))];
            steps.rotate_left(self.choices.below(2));
            self.emit(steps.join("\n"));
        } else {
            self.emit(add(&sum, &term));
            let outer = self.accumulator(&sum);
            self.emit(add(&outer, &sum));
        }
    }

    /// A quotient or remainder of two elements, or of one and an argument.
    fn division(&mut self) {
        let [to, a, b] = [0, 1, 2].map(|buffer| self.element(buffer, "y", "x", "m"));
        if [&to, &a, &b].iter().any(|element| element.ty.is_float()) {
            return self.store();
        }
        let (a, b, sign) = (a.in_register(), b.in_register(), self.choices.pick(&["/", "%"]));
        let value = self.choices.pick(&[
            format!("{a} {sign} ({b} | 1)"),
            format!("{b} ? {a} {sign} {b} : c"),
            format!("{a} {sign} e"),
            format!("e {sign} ({a} | 2)"),
        ]);
        self.emit(format!("{to} = {value};"));
    }
}
