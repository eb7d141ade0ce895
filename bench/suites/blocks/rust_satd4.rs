//! The 4x4 Hadamard cost of a block difference, with arrays passed by value.

use std::array::from_fn;

fn hadamard([a, b, c, d]: [i32; 4]) -> [i32; 4] {
    let (p, q, r, s) = (a + b, a - b, c + d, c - d);
    [p + r, q + s, p - r, q - s]
}

#[unsafe(no_mangle)]
pub extern "C" fn rust_satd4(a: &[[u8; 16]; 4], b: &[[u8; 32]; 4]) -> u32 {
    let rows: [_; 4] = from_fn(|y| hadamard(from_fn(|x| i32::from(a[y][x]) - i32::from(b[y][x]))));
    (0..4)
        .map(|x| hadamard(rows.map(|row| row[x])).iter().map(|v| v.unsigned_abs()).sum::<u32>())
        .sum()
}
