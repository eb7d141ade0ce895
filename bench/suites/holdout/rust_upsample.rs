//! Doubles a row of 16 pixels, with weights of three and one.

#[unsafe(no_mangle)]
pub extern "C" fn rust_upsample(out: &mut [u8; 32], row: &[u8; 18]) {
    for (pair, near) in out.chunks_exact_mut(2).zip(row.windows(3)) {
        let [before, here, after] = [near[0], near[1], near[2]].map(u16::from);
        pair[0] = ((3 * here + before + 2) / 4) as u8;
        pair[1] = ((3 * here + after + 2) / 4) as u8;
    }
}
