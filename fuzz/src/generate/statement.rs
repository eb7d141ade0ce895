//! What a lane does: stores, branches, reductions and the loop idioms.

use super::codec::Theme;
use super::idioms::{self, Growth};
use super::nest::Trips;
use super::types::{Expr, I16, I32, I64, Type, U8, U16, U32, U64};
use super::{Generator, Make};

impl Generator {
    /// One statement, and perhaps two more, with branches at most `depth` deep.
    pub fn statements(&mut self, depth: usize) -> String {
        self.scope(|this| {
            for chance in [100, 22, 8] {
                this.part(|this| {
                    if chance == 100 || this.choices.percent(chance) {
                        this.part(|this| this.statement(depth));
                    }
                });
            }
        })
    }

    fn statement(&mut self, depth: usize) {
        if self.choices.percent(10) && depth > 0 {
            return self.branch(depth - 1);
        }
        let flat = self.shape.rows == Trips::Constant(1) && self.shape.members == 1;
        let idiom = if flat && self.shape.columns == Trips::RunTime { 10 } else { 1 };
        self.choices.weighted::<Make<()>>(&[
            (40, Self::store),
            (400 * usize::from(self.theme == Theme::Weights), Self::weighted_store),
            (400 * usize::from(self.theme == Theme::Transform), Self::reconstruction),
            (12 + idiom, Self::reduction),
            (2, Self::shared_value),
            (idiom, Self::search),
            (idiom, Self::compaction),
            (idiom, Self::extremum),
            (idiom, Self::running_sum),
            (1, Self::recurrence),
            (1, Self::swap),
            (2, Self::block_copy),
            (4, Self::word),
            (3, Self::shuffles),
            (
                20 * usize::from(self.buffers.iter().all(|buffer| buffer.members > 1)),
                Self::by_value,
            ),
        ])(self);
    }

    /// A value to store in a `ty`, often scaled and clipped to fit.
    fn value_for(&mut self, ty: Type) -> Expr {
        let depth = self.choices.weighted(&[(1, 0), (5, 1), (4, 2), (1, 3)]);
        let mut value = self.expression(ty.is_float(), depth);
        for (chance, growth, spellings) in
            [(20, Growth::Adds, idioms::SCALINGS), (35, Growth::Clips, idioms::CLIPS)]
        {
            value = self.part(|this| {
                let narrows = this.choices.percent(chance) && ty.bits < 32 && value.bits > ty.bits;
                if narrows { this.apply(growth, spellings, &[value]) } else { value }
            });
        }
        value
    }

    /// A value of the kind that `a` holds, mostly just its element.
    pub fn input(&mut self) -> Expr {
        self.part(|this| match this.choices.percent(35) {
            false => this.element(1, "y", "x", "m"),
            true => this.expression(this.buffers[1].ty.is_float(), 1),
        })
    }

    pub fn store(&mut self) {
        let to = self.part(Self::destination);
        let value = self.value_for(to.ty);
        let bitwise = usize::from(!to.ty.is_float());
        let operator = self.choices.weighted(&[(16, "="), (2, "+="), (1, "-="), (bitwise, "^=")]);
        self.emit(format!("{to} {operator} {value};"));
    }

    fn shared_value(&mut self) {
        let value = self.value_for(self.buffers[0].ty);
        let value = self.name(value);
        self.values.push(value);
        self.part(Self::store);
        self.part(Self::store);
    }

    fn branch(&mut self, depth: usize) {
        let mut condition = self.condition();
        if self.choices.percent(25) {
            condition =
                format!("{condition} {} {}", self.choices.pick(&["&&", "||"]), self.condition());
        }
        let taken = self.statements(depth);
        let other = if self.choices.percent(35) {
            format!(" else {{\n{}}}", self.statements(depth))
        } else {
            String::new()
        };
        self.emit(format!("if ({condition}) {{\n{taken}}}{other}"));
    }

    /// Declares a variable that lives across lanes and is part of the result.
    pub fn carried(&mut self, stem: &str, ty: Type, start: &str) -> Expr {
        let variable = Expr::new(self.fresh(stem), ty, ty.bits);
        self.prologue.push(format!("{ty} {variable} = {start};"));
        self.results.push(variable.clone());
        variable
    }

    pub fn accumulator(&mut self, term: &Expr) -> Expr {
        let signed = if term.bits < 24 { 8 } else { 0 };
        let ty = self.choices.weighted(&[
            (6, U32),
            (signed, I32),
            (1, U64),
            (1, I64),
            (1, U16),
            (1, I16),
            (1, U8),
        ]);
        let start = self.choices.weighted(&[(6, "0"), (1, "c"), (1, "1"), (1, "-0.0f")]);
        self.carried("sum", if term.ty.is_float() { term.ty } else { ty }, start)
    }

    fn reduction(&mut self) {
        let float = self.buffers[1].ty.is_float();
        let depth = self.choices.weighted(&[(4, 0), (2, 1), (1, 2)]);
        let operands = [self.expression(float, depth), self.expression(float, 0)];
        let term =
            match self.choices.weighted(&[(4, 0), (3, 1), (3 * usize::from(!float), 2), (1, 3)]) {
                0 => operands[0].clone(),
                1 => self.apply(Growth::Multiplies, idioms::PRODUCT, &operands),
                2 => self.apply(Growth::Adds, idioms::DISTANCES, &operands),
                _ => self.apply(Growth::Multiplies, &["($a - $b) * ($a - $b)"], &operands),
            };
        let term = self.name(term);
        let sum = self.accumulator(&term);
        let bitwise = usize::from(!float);
        let update = self.choices.weighted(&[
            (16, format!("+= {term}")),
            (1, format!("-= {term}")),
            (2, format!("= {term} > {sum} ? {term} : {sum}")),
            (2, format!("= {term} < {sum} ? {term} : {sum}")),
            (bitwise, format!("^= {term}")),
            (bitwise, format!("|= {term}")),
            (bitwise, format!("&= {term}")),
            (bitwise, format!("|= (u64){term} << 8 * (x & 7)")),
            (bitwise, format!("|= (u32)({term} > 0) << (x & 31)")),
        ]);
        self.emit(format!("{sum} {update};"));
        if self.choices.percent(15) && float == self.buffers[0].ty.is_float() {
            self.row_end += &format!("{} = {sum};\n{sum} = 0;\n", self.element(0, "0", "y", "0"));
        }
    }

    /// Uses the value of the lane before.
    fn recurrence(&mut self) {
        let value = self.input();
        let value = self.name(value);
        let previous = self.carried("previous", value.ty, "c");
        self.values.extend([Expr { bits: value.bits, ..previous.clone() }, value.clone()]);
        self.part(Self::store);
        self.emit(format!("{previous} = {value};"));
    }

    /// An exchange, such as a transposition in place.
    fn swap(&mut self) {
        let (left, right) = (self.element(0, "y", "x", "m"), self.load(0));
        let transposed = self.element(0, "x", "y", "m");
        let (guard, right) = self.choices.pick(&[("", right), ("if (x > y) ", transposed)]);
        self.emit(format!(
            "{guard}{{\n{} kept = {left};\n{left} = {right};\n{right} = kept;\n}}",
            left.ty
        ));
    }
}
