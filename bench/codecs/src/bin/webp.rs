//! Lossy WebP at libwebp's default quality and effort, from and to RGB.

use anyhow::Result;
use rvtti_bench_codecs::{Codec, run, scene};
use webpx::{Encoder, Unstoppable};

const WIDTH: usize = 1024;
const HEIGHT: usize = 768;

struct WebP(Vec<u8>);

impl Codec for WebP {
    const ENCODES: u32 = 3;
    const DECODES: u32 = 20;

    fn encode(&self) -> Result<Vec<Vec<u8>>> {
        let encoder = Encoder::new_rgb(&self.0, WIDTH as u32, HEIGHT as u32);
        Ok(vec![encoder.quality(75.0).method(4).encode(Unstoppable)?])
    }

    fn decode(&self, packets: &[Vec<u8>], consume: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut pixels = vec![0; self.0.len()];
        webpx::decode_rgb_into(&packets[0], &mut pixels, 3 * WIDTH as u32)?;
        consume(&pixels);
        Ok(())
    }
}

fn main() -> Result<()> {
    run(&WebP(scene::rgb(WIDTH, HEIGHT, 0)))
}
