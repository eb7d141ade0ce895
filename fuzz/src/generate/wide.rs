//! Statements about several elements at once: copies, whole structs, words made of bytes, and
//! vectors that the source spells out.

use super::Generator;
use super::idioms::Growth;
use super::types::{Expr, INTEGERS, Type, U32, U64};

impl Generator {
    /// Adjacent integers are joined into a word, compared, or cut from a word.
    pub fn word(&mut self) {
        if self.buffers.iter().any(|buffer| buffer.ty.is_float()) {
            return self.store();
        }
        let count = self.choices.pick(&[2, 2, 3, 4, 4, 4, 6, 8, 8]);
        let mut places: Vec<_> = (0..count).collect();
        match self.choices.weighted(&[(5, 0), (4, 1), (1, 2), (1, 3)]) {
            0 => {}
            1 => places.reverse(),
            2 => places.swap(0, 1),
            _ => places[count - 1] += 1,
        }
        let at = |this: &Self, buffer, index: usize| {
            this.element(buffer, "y", &format!("{count} * x + {}", places[index]), "m")
        };
        let width = self.buffers[1].ty.bits as usize;
        let word = if count * width <= 32 { U32 } else { U64 };
        let (mut terms, link) = (Vec::new(), self.choices.pick(&[" | ", " + ", " ^ "]));
        let link = match self.choices.below(3) {
            0 => {
                let piece = self.buffers[1].ty;
                let piece = self.choices.weighted(&[(8, piece.unsigned()), (1, piece)]);
                let shifted = |i| {
                    format!("({} << {})", at(self, 1, i).cast(piece).cast(word), i * width % 64)
                };
                terms.extend((0..count).map(shifted));
                link
            }
            1 => {
                let (relation, link) = self.choices.pick(&[
                    ("==", " && "),
                    ("==", " & "),
                    ("!=", " || "),
                    ("!=", " | "),
                    ("==", " | "),
                ]);
                let constant = self.choices.pick(&[None, None, Some(0), Some(1), Some(-1)]);
                let other = |i| constant.map_or_else(|| at(self, 2, i), Expr::constant);
                terms.extend(
                    (0..count).map(|i| format!("({} {relation} {})", at(self, 1, i), other(i))),
                );
                link
            }
            _ => {
                let value = self.expression(false, 1).cast(U64);
                let value = self.name(Expr::new(format!("{value} * 0x0123456789abcdef"), U64, 64));
                for i in 0..count {
                    let to = at(self, 0, i);
                    self.emit(format!("{to} = {value} >> {};", i * to.ty.bits as usize % 64));
                }
                return;
            }
        };
        let sum = self.carried("sum", U64, "0");
        self.emit(format!("{sum} = 3 * {sum} + ({});", terms.join(link)));
    }

    /// Shuffles, bitcasts and lane-wise operations, as users of intrinsics write them.
    pub fn shuffles(&mut self) {
        if self.buffers.iter().any(|buffer| buffer.ty.is_float()) {
            return self.store();
        }
        let size = self.choices.pick(&[16, 16, 32, 8, 64]);
        let (mut vectors, mut mask) = (Vec::new(), Vec::new());
        let place = |this: &Self, buffer| this.element(buffer, "y", &format!("{size} * x"), "0");
        for buffer in [1, 2] {
            let (vector, from) = (self.fresh("v"), place(self, buffer));
            self.emit(format!("VECTOR(u8, {size}) {vector};"));
            self.emit(format!("__builtin_memcpy(&{vector}, READS(&{from}, {size}), {size});"));
            vectors.push(vector);
        }
        let mut ty = self.choices.weighted(&INTEGERS).unsigned();
        for _ in 0..2 + self.choices.below(5) {
            self.part(|this| {
                if this.choices.percent(20) {
                    ty = this.choices.weighted(&INTEGERS).unsigned();
                }
                let cast = format!("(VECTOR({ty}, {size}))");
                let a = format!("{cast}{}", vectors[vectors.len() - 1]);
                let b = format!("{cast}{}", this.choices.pick(&vectors));
                let lanes = size / ty.size() as usize;
                // Repeating a mask often undoes it.
                if mask.len() != lanes || !this.choices.percent(40) {
                    mask = this.mask(lanes);
                }
                let mask = mask.join(", ");
                let shuffle = |a: &str, b: &str, mask: &str| {
                    format!("__builtin_shufflevector({a}, {b}, {mask})")
                };
                let [low, high] =
                    [(); 2].map(|()| shuffle(&a, &b, &this.alternating_mask(lanes, ty)));
                let compared = shuffle(&format!("{a} > {b}"), &format!("{a} == {b}"), &mask);
                let value = this.choices.weighted(&[
                    (8, shuffle(&a, &b, &mask)),
                    (2, format!("{compared} & {b}")),
                    (2, format!("{low} - {high}")),
                    (1, format!("{a} + {b}")),
                    (1, format!("{a} - {b}")),
                    (1, format!("{a} >> 3")),
                    (1, format!("({a} > {b}) & {a}")),
                ]);
                vectors.push(this.name(Expr::new(value, ty, ty.bits)).text);
            });
        }
        let (to, last) = (place(self, 0), &vectors[vectors.len() - 1]);
        self.emit(format!("__builtin_memcpy(WRITES(&{to}, {size}), &{last}, {size});"));
    }

    /// Takes from its two sources in turn, and stays within 16 bytes as x86 does.
    fn alternating_mask(&mut self, lanes: usize, ty: Type) -> String {
        let group = lanes.min(16 / ty.size() as usize);
        let (step, shift) = (self.choices.below(group), self.choices.below(group));
        let source =
            |lane| lane % 2 * lanes + lane / group * group + (lane / 2 * step + shift) % group;
        (0..lanes).map(|lane| source(lane).to_string()).collect::<Vec<_>>().join(", ")
    }

    fn mask(&mut self, lanes: usize) -> Vec<String> {
        let (pattern, shift) = (self.choices.below(8), self.choices.below(lanes));
        let source = |lane: usize| match pattern {
            0 => lanes - 1 - lane,
            1 => lane ^ shift,
            2 => lane + shift,
            3 => lane / 2 + lane % 2 * lanes,
            4 => 2 * lane + shift % 2,
            5 => shift,
            6 => lane + (lane >> (shift % 3) & 1) * lanes,
            _ => self.choices.below(2 * lanes),
        };
        (0..lanes).map(source).map(|lane| lane.to_string()).collect()
    }

    /// A short `memmove` or `memset`, or a copy from an initialized local array.
    pub fn block_copy(&mut self) {
        let (to, from) = (self.element(0, "y", "4 * x", "0"), self.element(1, "y", "x", "0"));
        if to.ty.is_float() || from.ty.is_float() {
            return self.store();
        }
        let length = 1 + self.choices.below(40);
        let size = self.choices.pick(&[
            length.to_string(),
            "(c & 7)".into(),
            "(e & 15) + 1".into(),
            "(c & 31)".into(),
        ]);
        let (text, ty) = (self.fresh("text"), self.choices.weighted(&INTEGERS));
        let entries: Vec<_> = (0..length).map(|index| (index * 37 % 101 + 1).to_string()).collect();
        let entries = entries.join(", ");
        let text = self.choices.pick(&[
            format!("__builtin_memmove(WRITES(&{to}, {size}), READS(&{from}, {size}), {size});"),
            format!("__builtin_memset(WRITES(&{to}, {size}), e, {size});"),
            format!("{ty} {text}[] = {{{entries}}};\n{text}[(u32)c % {length}] = e;\n{to} = {text}[(u32){from} % {length}];"),
        ]);
        self.emit(text);
    }

    /// Whole structs through an inlined function, which calling conventions turn into vectors.
    pub fn by_value(&mut self) {
        let (members, function) =
            (self.shape.members, self.fresh(&format!("k{}_combine", self.seed)));
        let [d, a, b] = [0, 1, 2].map(|buffer| self.item_type(buffer));
        let float = self.buffers[0].ty.is_float();
        let body = self.scope(|this| {
            let (growth, spelling) = this.choices.pick(&[
                (Growth::Adds, "$a + $b"),
                (Growth::Multiplies, "$a * $b - $c * $d"),
                (Growth::Multiplies, "$a * $b + $c * $d"),
            ]);
            for member in 0..members {
                let operands = [1, 2, 1, 2].map(|buffer| {
                    let from = (member + this.choices.below(members)) % members;
                    let (ty, bits) = (this.buffers[buffer].ty, this.buffers[buffer].bits);
                    this.convert(
                        Expr::new(format!("{}.v[{from}]", ["p", "q"][buffer - 1]), ty, bits),
                        float,
                    )
                });
                let flipped = if this.choices.percent(30) {
                    spelling.replace('-', "+")
                } else {
                    spelling.to_owned()
                };
                let value = this.apply(growth, &[&flipped], &operands);
                this.emit(format!("r.v[{member}] = {value};"));
            }
        });
        self.helpers += &format!(
            "static inline {d} {function}({a} p, {b} q) {{\n{d} r;\n{body}return r;\n}}\n"
        );
        let [to, p, q] = [0, 1, 2].map(|buffer| self.item(buffer, "y", "x"));
        self.emit(format!("*WRITES(&{to}, sizeof *d) = {function}(*READS(&{p}, sizeof *a), *READS(&{q}, sizeof *b));"));
    }
}
