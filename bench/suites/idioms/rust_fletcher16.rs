//! Fletcher's checksum, reduced after every byte.

#[unsafe(no_mangle)]
pub unsafe extern "C" fn rust_fletcher16(data: *const u8, count: usize) -> u32 {
    let data = unsafe { std::slice::from_raw_parts(data, count) };
    let (low, high) = data.iter().fold((0, 0), |(low, high), &byte| {
        let low = (low + u32::from(byte)) % 255;
        (low, (high + low) % 255)
    });
    high << 8 | low
}
