//! Local arrays, and the butterfly passes that transforms make over them.

use super::Generator;
use super::codec::Theme;
use super::idioms::{self, Growth};
use super::memory::Block;
use super::nest::Trips;
use super::types::{Expr, I16, I32, U16, U32};

impl Generator {
    /// Fills a local array, runs up to two passes over it, and leaves it for the next nest to read.
    pub fn transform(&mut self, rows: usize, columns: usize) -> String {
        let float = self.buffers[1].ty.is_float();
        let packed = self.choices.percent(12) && !float || self.theme == Theme::Packed;
        let mut array = Expr::new(self.fresh("t"), U32, 32);
        let body = self.scope(|this| {
            let value = this.block_input(float, packed);
            let ty = this.choices.weighted(&[
                (4, value.ty.common(I32)),
                (3, I16),
                (1, value.ty),
                (1, U16),
            ]);
            array = Expr::new(&array, if float || packed { value.ty } else { ty }, value.bits);
            this.emit(format!("{array}[y][x] = {value};"));
        });
        self.prologue.push(format!("LOCAL {} {array}[{rows}][{columns}];", array.ty));
        let mut text = self.nest(body, "");

        let mut block = Block { array, rows, columns };
        for along_rows in [true, false] {
            self.part(|this| {
                if this.choices.percent(if this.theme == Theme::Anything { 65 } else { 90 }) {
                    text += &this.pass(&mut block, along_rows);
                }
            });
        }
        if packed {
            text += &self.packed_magnitudes(&block);
        }
        self.block = Some(block);
        text
    }

    /// With `packed`, two differences share a word, in 16 bits each.
    fn block_input(&mut self, float: bool, packed: bool) -> Expr {
        let difference = |this: &mut Self, column: &str| {
            let operands = [1, 2].map(|buffer| {
                let element = this.element(buffer, "y", column, "m");
                this.convert(element, float)
            });
            this.apply(Growth::Adds, &["$a - $b"], &operands)
        };
        if packed {
            let (low, high) = (difference(self, "x"), difference(self, "x + 4"));
            return Expr::new(format!("((u32){low} + ((u32){high} << 16))"), U32, 32);
        }
        if self.theme == Theme::Transform && !self.choices.percent(25) {
            return self.element(1, "y", "x", "0").cast(I32);
        }
        if self.choices.percent(30) { difference(self, "x") } else { self.expression(float, 1) }
    }

    /// Sums the magnitudes of both halves of each word at once.
    fn packed_magnitudes(&mut self, block: &Block) -> String {
        let (sum, word) = (self.fresh("sum"), format!("{}[y][x]", block.array));
        self.prologue.push(format!("u32 {sum} = 0;"));
        self.results.push(Expr::new(format!("((u16){sum} + ({sum} >> 16))"), U32, 17));
        let signs = format!("u32 signs = ({word} >> 15 & 0x10001) * 0xffff;");
        self.nest(format!("{signs}\n{sum} += ({word} + signs) ^ signs;\n"), "")
    }

    /// Combines the elements of each row, or each column, in stages of butterflies.
    fn pass(&mut self, block: &mut Block, along_rows: bool) -> String {
        let Block { array, rows, columns } = block.clone();
        let (lines, length) = if along_rows { (rows, columns) } else { (columns, rows) };
        let element = |array: &Expr, along_rows: bool, at: usize| match along_rows {
            true => format!("{array}[i][{at}]"),
            false => format!("{array}[{at}][i]"),
        };
        let in_place = !self.choices.percent(50);
        let output = if in_place { array.clone() } else { Expr::new(self.fresh("t"), array.ty, 0) };
        let transposes = self.choices.percent(40) && rows == columns && !in_place;
        if !in_place {
            self.prologue.push(format!("LOCAL {} {output}[{rows}][{columns}];", array.ty));
        }
        let mut closing = "";
        let body = self.scope(|this| {
            let load = |at| Expr::new(element(&array, along_rows, at), array.ty, array.bits);
            let mut line: Vec<_> = (0..length).map(|at| this.name(load(at))).collect();
            if this.choices.percent(if this.theme == Theme::Anything { 10 } else { 2 }) {
                // The shortcut of an inverse transform for a line that has only its first term.
                let zeros: Vec<_> = line[1..].iter().map(|value| format!("{value} == 0")).collect();
                let store = |at| {
                    format!("{} = {};\n", element(&output, along_rows != transposes, at), line[0])
                };
                let stores: String = (0..length).map(store).collect();
                this.emit(format!("if ({}) {{\n{stores}}} else {{", zeros.join(" && ")));
                closing = "}\n";
            }
            for _ in 0..1 + this.choices.below(length.min(8).ilog2() as usize) {
                line = this.part(|this| this.butterflies(&line));
            }
            for (at, value) in line.iter().enumerate() {
                this.emit(format!("{} = {value};", element(&output, along_rows != transposes, at)));
                block.array = Expr::new(&output, array.ty, value.bits.max(block.array.bits));
            }
        });
        self.repeat("i", Trips::Constant(lines), &(body + closing), length / 2).0
    }

    fn butterflies(&mut self, line: &[Expr]) -> Vec<Expr> {
        let (length, half) = (line.len(), line.len() / 2);
        let (pairing, interleaves) = (self.choices.below(3), self.choices.percent(50));
        let float = line[0].ty.is_float();
        let twiddled: [_; 2] = self.choices.pick(if float {
            &[["$a * $f + $b * $f", "$a * $f - $b * $f"]; 3]
        } else {
            &[
                ["$a + ($b >> 1)", "($a >> 1) - $b"],
                ["2 * $a + $b", "$a - 2 * $b"],
                ["($a * 2217 + $b * 5352 + $r) >> $k", "($b * 2217 - $a * 5352 + $r) >> $k"],
            ]
        });
        let mut next = line.to_vec();
        for pair in 0..half {
            let (first, second) =
                [(2 * pair, 2 * pair + 1), (pair, pair + half), (pair, length - 1 - pair)][pairing];
            let operands = [line[first].clone(), line[second].clone()];
            let twiddles = self.choices.percent(if self.theme == Theme::Packed { 2 } else { 20 });
            let spellings = if twiddles { &twiddled } else { idioms::ADDITIONS };
            let places = if interleaves { [2 * pair, 2 * pair + 1] } else { [pair, pair + half] };
            for (place, spelling) in places.into_iter().zip(spellings) {
                let value = self.apply(Growth::Adds, &[spelling], &operands);
                next[place] = self.name(value);
            }
        }
        next
    }
}
