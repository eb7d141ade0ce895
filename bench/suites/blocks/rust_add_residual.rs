//! Adds an 8x8 residual to a picture of run-time stride, with iterators and bounds checks.

#[unsafe(no_mangle)]
pub extern "C" fn rust_add_residual(picture: &mut [u8; 2048], stride: usize, residual: &[i16; 64]) {
    for (y, residual) in residual.chunks_exact(8).enumerate() {
        for (pixel, &change) in picture[y * stride..][..8].iter_mut().zip(residual) {
            *pixel = (i32::from(*pixel) + i32::from(change >> 2)).clamp(0, 255) as u8;
        }
    }
}
