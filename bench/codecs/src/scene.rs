//! A synthetic scene that exercises a codec as footage does: a smooth sky, textured ground under a
//! panning camera, sharp-edged objects that move by fractions of a pixel, and sensor noise.
//! It is a pure function of position and time.

/// A reproducible value in [-1, 1) for a lattice point.
fn random(x: i32, y: i32, seed: u32) -> f32 {
    let mut bits = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    bits = bits.wrapping_add(seed.wrapping_mul(0x27d4_eb2f));
    bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ bits >> 13).wrapping_mul(0x297a_2d39);
    bits as i32 as f32 / 2_147_483_648.0
}

/// Random values `size` pixels apart, interpolated. Coordinates are not negative.
fn blobs(x: f32, y: f32, size: f32, seed: u32) -> f32 {
    let (x, y) = (x / size, y / size);
    let (column, row) = (x as i32, y as i32);
    let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
    let along =
        |row| mix(random(column, row, seed), random(column + 1, row, seed), x - column as f32);
    mix(along(row), along(row + 1), y - row as f32)
}

/// Objects live one to a cell of a grid that drifts against the camera.
fn object(x: f32, y: f32, time: f32) -> Option<[f32; 3]> {
    const CELL: f32 = 112.0;
    let y = y + 0.7 * time;
    let row = (y / CELL) as i32;
    let x = x + 4096.0 + 4.0 * random(0, row, 1) * time;
    let column = (x / CELL) as i32;
    let quality = |seed| random(column, row, seed);
    let (dx, dy) = (x - (column as f32 + 0.5) * CELL, y - (row as f32 + 0.5) * CELL);
    let radius = 28.0 + 24.0 * quality(2);
    let inside = if quality(3) > 0.0 {
        dx * dx + dy * dy < radius * radius
    } else {
        (dx + 0.3 * dy).abs().max((dy - 0.3 * dx).abs()) < 0.8 * radius
    };
    inside.then(|| {
        let on_stripe = ((x + 2.0 * y) / 9.0) as i32 % 2 == 0;
        let shade = 0.6 * (dx - dy) + if on_stripe { 24.0 * quality(4).max(0.0) } else { 0.0 };
        [5, 6, 7].map(|seed| 128.0 + 90.0 * quality(seed) + shade)
    })
}

fn landscape(x: f32, y: f32, height: f32, time: f32) -> [f32; 3] {
    let (x, y) = (x + 1.25 * time, y + 0.25 * time);
    let broad = blobs(x, y, 90.0, 8);
    if y < height * (0.35 + 0.12 * broad) {
        let light = 120.0 * y / height + 20.0 * broad;
        [100.0 + light, 140.0 + light, 215.0 + 0.4 * light]
    } else {
        let texture = 26.0 * blobs(x, y, 13.0, 9) + (16.0 + 14.0 * broad) * blobs(x, y, 2.5, 10);
        [105.0 + 45.0 * broad + texture, 120.0 + texture, 65.0 + 0.6 * texture]
    }
}

/// One frame as packed RGB.
pub fn rgb(width: usize, height: usize, frame: u32) -> Vec<u8> {
    let pixel = |column: usize, row: usize| {
        let (x, y, time) = (column as f32, row as f32, frame as f32);
        let colour = object(x, y, time).unwrap_or_else(|| landscape(x, y, height as f32, time));
        let noise = 2.5 * random(column as i32, row as i32, 100 + frame);
        colour.map(|channel| (channel + noise) as u8)
    };
    let mut pixels = Vec::with_capacity(width * height);
    for row in 0..height {
        pixels.extend((0..width).map(|column| pixel(column, row)));
    }
    pixels.into_flattened()
}
