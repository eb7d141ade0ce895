//! The loops over rows `y`, columns `x` and members `m`, rolled or written out.

use super::memory::NAMES;
use super::{Generator, mentions};
use crate::choices::Choices;

/// No more copies of a body than this are written out.
const MAX_COPIES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Trips {
    Constant(usize),
    /// `h` rows or `w` columns.
    RunTime,
}

/// The size of a kernel's nests.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: Trips,
    pub columns: Trips,
    pub members: usize,
}

impl Shape {
    pub fn choose(choices: &mut Choices) -> Self {
        use Trips::{Constant, RunTime};
        let width = Constant(
            choices.pick(&[2, 3, 4, 4, 4, 4, 5, 6, 7, 8, 8, 8, 8, 9, 12, 16, 16, 16, 17, 32]),
        );
        let height = Constant(choices.pick(&[2, 2, 3, 4, 4, 4, 5, 8, 8, 16]));
        let side = Constant(choices.pick(&[2, 3, 4, 4, 4, 4, 8, 8]));
        let (rows, columns) = choices.weighted(&[
            (3, (Constant(1), width)),
            (5, (height, width)),
            (5, (side, side)),
            (5, (Constant(1), RunTime)),
            (2, (RunTime, width)),
            (2, (RunTime, RunTime)),
        ]);
        let often = if rows == Constant(1) { 3 } else { 1 };
        let members = choices.weighted(&[(30, 1), (often, 2), (often, 3), (often, 4)]);
        Self { rows, columns, members }
    }

    /// The number of columns, or a usual one.
    pub fn width(self) -> usize {
        match self.columns {
            Trips::Constant(count) => count,
            Trips::RunTime => 16,
        }
    }
}

/// How a kernel is written, apart from what it computes.
#[derive(Clone, Copy)]
pub struct Style {
    /// Uses operations and addresses that seldom pay to vectorize.
    pub odd: bool,
    /// Keeps signed arithmetic that large inputs would overflow.
    pub risky: bool,
    /// Adds the pitch to the pointers after each row.
    pub advances_rows: bool,
    /// Increments the pointers in a loop over `w` columns.
    pub advances_columns: bool,
    pub restrict: bool,
    pub counter: &'static str,
    pub stride: &'static str,
}

impl Style {
    pub fn choose(choices: &mut Choices, shape: Shape) -> Self {
        let flat = usize::from(shape.rows == Trips::Constant(1));
        let counter =
            choices.weighted(&[(6, "int"), (2, "long"), (2 * flat, "usize"), (flat, "u32")]);
        Self {
            odd: choices.percent(25),
            risky: choices.percent(20),
            advances_rows: choices.percent(40) && flat == 0,
            advances_columns: choices.percent(25) && flat == 1,
            restrict: choices.percent(20),
            counter,
            // An unsigned counter would make a negative `int` stride huge.
            stride: choices.weighted(&[(1, "long"), (usize::from(counter != "u32"), "int")]),
        }
    }

    pub fn counter_is_signed(self) -> bool {
        !self.counter.starts_with('u')
    }
}

impl Generator {
    /// Whether the loop over columns increments the pointers.
    pub fn walks(&self) -> bool {
        self.style.advances_columns && self.shape.columns == Trips::RunTime
    }

    /// Runs `body` for every lane. `row_end` follows each row.
    pub fn nest(&mut self, body: String, row_end: &str) -> String {
        let members = self.shape.members;
        let per_member = mentions(&body, "m") && members > 1;
        let copies = if per_member { members } else { 1 };
        let body = written_out("m", 0..copies, &body);
        let (mut row, copies) = self.repeat("x", self.shape.columns, &body, copies);
        row += row_end;
        if self.style.advances_rows {
            for (name, buffer) in NAMES.iter().zip(&self.buffers) {
                if mentions(&row, name) {
                    row += &format!("{name} += {};\n", buffer.pitch_text());
                }
            }
        }
        self.repeat("y", self.shape.rows, &row, copies).0
    }

    /// Repeats a body that holds `copies` copies of a lane, and says how many the result holds.
    pub fn repeat(
        &mut self,
        counter: &str,
        trips: Trips,
        body: &str,
        copies: usize,
    ) -> (String, usize) {
        self.part(|this| {
            let count = match trips {
                Trips::Constant(1) => return (written_out(counter, 0..1, body), copies),
                Trips::Constant(count) => count,
                Trips::RunTime => return (this.run_time_loop(counter, body), copies),
            };
            if !this.choices.percent(30) || count * copies > MAX_COPIES {
                return (this.counted_loop(counter, &count.to_string(), body), copies);
            }
            let mut order: Vec<_> = (0..count).collect();
            match this.choices.weighted(&[(6, 0), (1, 1), (1, 2)]) {
                0 => {}
                1 => order.reverse(),
                _ => order.sort_by_key(|index| index % 2),
            }
            (written_out(counter, order, body), count * copies)
        })
    }

    fn counted_loop(&mut self, i: &str, count: &str, body: &str) -> String {
        let ty = self.style.counter;
        let header = self.choices.weighted(&[
            (16, format!("{ty} {i} = 0; {i} < {count}; {i}++")),
            (2, format!("{ty} {i} = 0; {i} != {count}; ++{i}")),
            (2, format!("{ty} {i} = {count}; {i}-- > 0;")),
            (usize::from(self.style.odd), format!("{ty} {i} = 1; {i} < {count}; {i} += 2")),
        ]);
        format!("for ({header}) {{\n{body}}}\n")
    }

    fn run_time_loop(&mut self, i: &str, body: &str) -> String {
        let (ty, count) = (self.style.counter, if i == "x" { "w" } else { "h" });
        if i == "x" && self.walks() {
            let steps: String = ["d", "b"]
                .iter()
                .filter(|name| mentions(body, name))
                .map(|name| format!(", {name}++"))
                .collect();
            let end = self.fresh("end");
            let test =
                self.choices.pick(&[format!("a != {end}"), format!("a < {end}"), "w-- > 0".into()]);
            return format!(
                "__auto_type {end} = a + w;\nfor ({ty} x = 0; {test}; x++, a++{steps}) {{\n{body}}}\n"
            );
        }
        match self.choices.weighted(&[(20, 0), (2, 1), (usize::from(i == "x"), 2)]) {
            0 => self.counted_loop(i, count, body),
            1 => format!("{{\n{ty} {i} = 0;\ndo {{\n{body}}} while (++{i} < {count});\n}}\n"),
            _ => format!(
                "for ({ty} x = 0; {} != 0; x++) {{\n{body}}}\n",
                self.element(1, "y", "x", "0")
            ),
        }
    }
}

/// A copy of `body` for each value of the counter.
pub fn written_out(counter: &str, values: impl IntoIterator<Item = usize>, body: &str) -> String {
    let copy = |value| match mentions(body, counter) {
        true => format!("{{\nenum {{ {counter} = {value} }};\n{body}}}\n"),
        false => format!("{{\n{body}}}\n"),
    };
    values.into_iter().map(copy).collect()
}
