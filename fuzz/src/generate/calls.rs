//! The arguments that a kernel is called with: sizes, strides, overlaps and kinds of data.

use super::memory::{Buffer, Pitch};
use super::nest::{Shape, Trips};
use crate::choices::Choices;

/// The scalar arguments, in the order of `struct call`.
pub const SCALARS: [&str; 7] = ["ds", "as", "bs", "w", "h", "c", "e"];

/// Rows this many bytes apart have an untouched page between them.
const TWO_PAGES: i64 = 8192;

const WIDTHS: &[i64] =
    &[0, 1, 2, 3, 4, 4, 5, 7, 8, 8, 9, 12, 15, 16, 16, 17, 20, 24, 31, 32, 33, 47, 64, 65];
const LONG_WIDTHS: &[i64] = &[63, 96, 127, 128, 129, 255, 257, 300, 515, 1100, 4099];
const SMALL_VALUES: &[i64] =
    &[0, 0, 1, 1, 2, 3, 5, 7, 16, 31, 64, 100, 127, 128, 255, -1, -3, -128];
const LARGE_VALUES: &[i64] =
    &[0, 1, 9, -7, 15, 16, 127, -129, 255, 256, 1000, 32767, -32768, 65535, 0x7fff_ffff];

/// The initializer of a `struct call`.
pub fn call(seed: u64, shape: Shape, buffers: &[Buffer; 3], may_overlap: bool) -> String {
    let choices = &mut Choices::random(seed);
    let long = shape.rows == Trips::Constant(1) && choices.percent(35);
    let w = choices.pick(if long { LONG_WIDTHS } else { WIDTHS });
    let h = choices.pick(&[0, 1, 2, 2, 3, 4, 4, 5, 8, 9, 16]);
    let width = if shape.columns == Trips::RunTime { w } else { shape.width() as i64 };
    let mut strides = buffers.map(|buffer| stride(choices, width, buffer));
    if choices.percent(40) {
        strides = [strides[0]; 3];
    }
    // Code for both directions has one stride of 1, and code for pixels one of their size.
    if choices.percent(30) {
        strides[choices.below(2)] = choices.pick(&[1, 1, 1, 2, 3, 4]);
    }
    let (c, e) = (choices.pick(SMALL_VALUES), choices.pick(LARGE_VALUES));
    let common = choices.pick(&[0, 1, c, c + 1]);

    let overlap_chance = if may_overlap { choices.pick(&[0, 0, 50, 90]) } else { 0 };
    let shared_fill = choices.percent(40).then(|| fill(choices));
    let mut arenas = [0, 1, 2];
    let pointers = [0, 1, 2].map(|index| {
        let Buffer { ty, bits, members, pitch } = buffers[index];
        let host = choices.below(index.max(1));
        let fits = |other: usize| {
            arenas[other] != arenas[host] || buffers[index].may_alias(buffers[other])
        };
        let mut offset = 0;
        if index > 0 && choices.percent(overlap_chance) && (0..index).all(fits) {
            arenas[index] = arenas[host];
            let pitch = match pitch {
                Pitch::Constant(items) => items as i64,
                Pitch::Argument(index) => strides[index],
            };
            offset = distance(choices, width, pitch) * ty.size() * members as i64;
        }
        // Just enough bits to win or to lose a bet on small values.
        let near_bet = ty.bits.min(8 + choices.below(10) as u32);
        let bits = choices.weighted(&[(6, bits), (1, ty.bits), (1, 2), (1, 7), (3, near_bet)]);
        let kind = format!("{:?}", ty.kind).to_uppercase();
        let fill = shared_fill.unwrap_or_else(|| fill(choices));
        format!(
            "  {{.arena = {}, .offset = {offset}, {kind}, {}, {fill}, .bits = {bits}}},\n",
            arenas[index],
            ty.size()
        )
    });
    let [ds, r#as, bs] = strides;
    let scalars = SCALARS
        .iter()
        .zip([ds, r#as, bs, w, h, c, e])
        .map(|(name, value)| format!("/*{name}*/ {value}"));
    let scalars = scalars.collect::<Vec<_>>().join(", ");
    format!(
        "{{.seed = {}, .common = {common}, {{\n{}}}, {{{scalars}}}}},\n",
        seed as u32,
        pointers.concat()
    )
}

fn fill(choices: &mut Choices) -> &'static str {
    choices.weighted(&[
        (8, "RANDOM"),
        (4, "EDGES"),
        (2, "EXTREMES"),
        (4, "SPARSE"),
        (1, "CONSTANT"),
    ])
}

fn stride(choices: &mut Choices, width: i64, buffer: Buffer) -> i64 {
    let any = choices.below(2 * width as usize + 2) as i64;
    let size = choices.weighted(&[
        (3, width),
        (2, 2 * width),
        (4, 2 * width + 37),
        (2, TWO_PAGES / buffer.ty.size()),
        (1, 0),
        (1, width - 1),
        (2, any),
    ]);
    if choices.percent(20) { -size } else { size }
}

/// How many items a pointer lies from another: in place, just inside a block or just outside it.
fn distance(choices: &mut Choices, width: i64, pitch: i64) -> i64 {
    let any = choices.below(2 * width as usize + 2) as i64;
    let columns = choices.weighted(&[(5, 0), (2, 1), (2, width - 1), (3, width), (3, any)]);
    let rows =
        choices.weighted(&[(10, 0), (3, 1), (1, 2), (1, 3), (1, 4), (1, 7), (1, 8), (1, 15)]);
    columns * choices.pick(&[1, -1]) + rows * pitch * choices.pick(&[1, -1])
}
