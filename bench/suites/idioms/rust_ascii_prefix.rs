//! How many leading UTF-16 units are ASCII.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rust_ascii_prefix(units: *const u16, count: usize) -> usize {
    let units = unsafe { std::slice::from_raw_parts(units, count) };
    units.iter().take_while(|unit| **unit < 128).count()
}
