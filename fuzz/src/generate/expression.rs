//! Expressions over the current lane: row `y`, column `x` and member `m`.

use super::idioms::{self, Growth};
use super::types::{Expr, F32, I16, I32, I64, INTEGERS, Kind, Type, U8, U16};
use super::{Generator, Make};

const OPERANDS: [&str; 4] = ["$a", "$b", "$c", "$d"];

impl Generator {
    /// An integer or a floating-point expression, at most `depth` idioms deep.
    pub fn expression(&mut self, float: bool, depth: usize) -> Expr {
        self.part(|this| {
            let deeper = |weight| if depth > 0 { weight } else { 0 };
            let make = this.choices.weighted::<fn(&mut Self, bool, usize) -> Expr>(&[
                (4, |this, float, _| this.leaf(float)),
                (deeper(20), Self::idiom),
                (deeper(2), Self::filter),
                (deeper(2), Self::converted),
            ]);
            make(this, float, depth.saturating_sub(1))
        })
    }

    /// A comparison, without brackets.
    pub fn condition(&mut self) -> String {
        self.part(|this| {
            let float = this.buffers[1].ty.is_float();
            let depth = this.choices.weighted(&[(3, 0), (1, 1)]);
            let left = this.expression(float, depth);
            let relation = this.choices.pick(&["!=", "==", "<", ">", "<=", ">="]);
            let right = this.choices.weighted::<Make<Expr>>(&[
                (2, |_| Expr::constant(0)),
                (2, |_| Expr::new("c", I32, 8)),
                (1, |this| this.constant()),
                (3, |this| this.load(2)),
            ])(this);
            format!("{left} {relation} {right}")
        })
    }

    fn idiom(&mut self, float: bool, depth: usize) -> Expr {
        let odd = if self.style.odd { idioms::ODD_INTEGER } else { &[] };
        let families = if float { idioms::FLOAT.to_vec() } else { [idioms::INTEGER, odd].concat() };
        let (growth, spellings) = self.choices.weighted(&families);
        let spelling = self.choices.pick(spellings);
        let count = OPERANDS.iter().filter(|name| spelling.contains(**name)).count();
        // Only the first operand is always deep, which keeps kernels small enough to read.
        let operands: Vec<_> =
            (0..count).map(|i| self.expression(float, depth / (i + 1))).collect();
        self.apply(growth, &[spelling], &operands)
    }

    /// Fills in one of the spellings; see `idioms`.
    pub fn apply(&mut self, growth: Growth, spellings: &[&str], operands: &[Expr]) -> Expr {
        let mut text = self.choices.pick(spellings).to_owned();
        let widest = operands.iter().map(|operand| operand.bits).max().unwrap_or_default();
        let bound = self.bound();
        let bits = match growth {
            Growth::Keeps => widest,
            Growth::Adds => widest + 1,
            Growth::Multiplies => widest + operands.get(1).map_or(12, |other| other.bits) + 1,
            Growth::Clips => bound.bits.min(widest),
        };
        let natural = operands.iter().fold(I32, |ty, operand| ty.common(operand.ty));
        let overflows = natural.kind == Kind::Signed && bits >= natural.bits && !self.style.risky;
        let ty = match growth {
            Growth::Adds | Growth::Multiplies if overflows => {
                self.choices.weighted(&[(3, natural.unsigned()), (usize::from(bits < 64), I64)])
            }
            _ => natural,
        };
        for (name, operand) in OPERANDS.iter().zip(operands) {
            let mut operand = if ty == natural { operand.clone() } else { operand.cast(ty) };
            if text.contains(['/', '%']) {
                operand = operand.in_register();
            }
            if text.matches(name).count() > 1 {
                operand = self.name(operand);
            }
            text = text.replace(name, &operand.text);
        }
        Expr::new(format!("({})", self.fill_constants(text, bound)), ty, bits)
    }

    /// The type to whose range a clip narrows: mostly the one that is stored.
    fn bound(&mut self) -> Type {
        let stored = Some(self.buffers[0].ty).filter(|ty| ty.bits < 32).unwrap_or(I16);
        let ten_bits = Type { bits: 10, ..U16 };
        self.choices.weighted(&[(8, stored), (2, U8), (1, I16), (1, U16), (1, ten_bits)])
    }

    fn fill_constants(&mut self, mut text: String, bound: Type) -> String {
        let (lowest, highest) = bound.range();
        let shift = if text.contains("$k") {
            self.choices.pick(&[1, 2, 3, 5, 6, 7, 8, 8, 12, 14, 15, 16])
        } else {
            3
        };
        let near = [("$l", lowest as i64), ("$h", highest as i64), ("$r", 1 << (shift - 1))];
        for (name, value) in near {
            if text.contains(name) {
                let miss = self.choices.weighted(&[(14, 0), (1, 1), (1, -1)]);
                text = text.replace(name, &Expr::constant(value + miss).text);
            }
        }
        while text.contains("$n") {
            text = text.replacen("$n", &self.constant().text, 1);
        }
        if text.contains("$q") {
            text = text.replace("$q", &Expr::constant(self.choices.pick(idioms::DIVISORS)).text);
        }
        if text.contains("$f") {
            text = text.replace("$f", self.choices.pick(idioms::FLOAT_CONSTANTS));
        }
        text.replace("$k", &shift.to_string())
            .replace("$m", &bound.unsigned().range().1.to_string())
    }

    /// A sum of products of neighbours: a filter, a dot product or a row of a matrix product.
    fn filter(&mut self, float: bool, _: usize) -> Expr {
        let taps = self.choices.pick(&[2, 3, 4, 4, 6, 8]);
        let positions = self.choices.pick(&[
            [("y", "x + @"), ("", "")],
            [("y + @", "x"), ("", "")],
            [("y + @ % 2 * @", "x + (1 - @ % 2) * @"), ("", "")],
            [("y", "x + @"), ("0", "@")],
            [("y", "@"), ("@", "x")],
            [("y", "# * x + @"), ("y", "# * x + @")],
            [("y", "# * x + @"), ("", "")],
        ]);
        let mut sum: Option<Expr> = None;
        for tap in 0..taps {
            let place =
                |index: &str| index.replace('@', &tap.to_string()).replace('#', &taps.to_string());
            let factors = [1, 2].map(|buffer| match positions[buffer - 1] {
                ("", _) => {
                    Expr::constant(self.choices.pick(&[1, -5, 20, 3, -1, 64, 127, -128, 150]))
                }
                (row, column) => {
                    let element = self.element(buffer, &place(row), &place(column), "m");
                    self.convert(element, float)
                }
            });
            let product = self.apply(Growth::Multiplies, idioms::PRODUCT, &factors);
            sum = Some(match sum {
                Some(sum) => self.apply(Growth::Adds, &idioms::ADDITIONS[..1], &[sum, product]),
                None => product,
            });
        }
        sum.expect("a filter has taps")
    }

    fn converted(&mut self, float: bool, depth: usize) -> Expr {
        let operand = self.expression(float, depth + 1);
        operand.cast(self.choices.weighted(if float { &super::types::FLOATS } else { &INTEGERS }))
    }

    /// An integer as a float, or a float as an integer, if it is not one already.
    pub fn convert(&mut self, value: Expr, float: bool) -> Expr {
        if value.ty.is_float() == float {
            value
        } else if float {
            value.in_register().cast(F32)
        } else {
            let value = self.name(value);
            Expr::new(
                format!("(i32)({value} > -3e4f ? {value} < 3e4f ? {value} : 3e4f : -3e4f)"),
                I32,
                16,
            )
        }
    }

    fn constant(&mut self) -> Expr {
        Expr::constant(self.choices.pick(idioms::CONSTANTS))
    }

    fn leaf(&mut self, float: bool) -> Expr {
        let has = |present: bool, weight| if present { weight } else { 0 };
        let leaf = self.choices.weighted::<Make<Expr>>(&[
            (12, |this| this.load(1)),
            (9, |this| this.load(2)),
            (3, |this| this.load(0)),
            (2, Self::constant),
            (2, |_| Expr::new("c", I32, 8)),
            (1, |this| Expr::new("e", I32, 16).cast(this.choices.weighted(&INTEGERS))),
            (2, Self::table_entry),
            (1, |this| Expr::new(this.choices.pick(&["(i32)x", "(i32)y", "m"]), I32, 8)),
            (has(!self.values.is_empty(), 12), |this| this.choices.pick(&this.values)),
            (has(self.block.is_some(), 60), Self::block_element),
        ])(self);
        self.convert(leaf, float)
    }

    /// A constant for each lane, or rarely one looked up by data.
    fn table_entry(&mut self) -> Expr {
        let ty = self.choices.weighted(&INTEGERS);
        let entries: Vec<_> = (0..8).map(|_| self.constant()).collect();
        let bits = entries.iter().map(|entry| entry.bits).max().unwrap_or_default();
        let entries: Vec<_> = entries.into_iter().map(|entry| entry.text).collect();
        let table = self.fresh("table");
        self.prologue.push(format!("static const {ty} {table}[8] = {{{}}};", entries.join(", ")));
        let index = self.choices.weighted::<Make<String>>(&[
            (6, |_| "x + m".into()),
            (2, |_| "x + 3 * y".into()),
            (usize::from(self.style.odd), |this| this.expression(false, 0).text),
        ])(self);
        Expr::new(format!("{table}[({index}) & 7]"), ty, bits)
    }
}
