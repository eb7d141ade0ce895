//! An 8x8 transpose of 16-bit values, built with `from_fn`.

use std::array::from_fn;

#[unsafe(no_mangle)]
pub extern "C" fn rust_transpose8(out: &mut [[i16; 8]; 8], block: &[[i16; 8]; 8]) {
    *out = from_fn(|row| from_fn(|column| block[column][row]));
}
