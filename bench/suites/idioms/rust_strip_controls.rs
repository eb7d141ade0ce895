//! Drops the control characters of a text.

#[unsafe(no_mangle)]
pub extern "C" fn rust_strip_controls(out: &mut [u8; 8192], text: &[u8; 8192]) -> usize {
    let mut length = 0;
    text.iter().filter(|byte| !byte.is_ascii_control()).for_each(|&byte| {
        out[length] = byte;
        length += 1;
    });
    length
}
