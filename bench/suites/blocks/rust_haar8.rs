//! One level of the 2-D Haar wavelet on an 8x8 tile, sorted into its four bands.

#[unsafe(no_mangle)]
pub extern "C" fn rust_haar8(bands: &mut [i16; 64], tile: &[u8; 64]) {
    for y in 0..4 {
        for x in 0..4 {
            let [a, b, c, d] = [0, 1, 8, 9].map(|at| i16::from(tile[16 * y + 2 * x + at]));
            bands[8 * y + x] = a + b + c + d;
            bands[8 * y + x + 4] = a - b + c - d;
            bands[8 * y + x + 32] = a + b - c - d;
            bands[8 * y + x + 36] = a - b - c + d;
        }
    }
}
