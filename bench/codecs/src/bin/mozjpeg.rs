//! Baseline 4:2:0 JPEG with mozjpeg's `JCP_FASTEST` profile, from and to RGB.

use anyhow::Result;
use mozjpeg::{ColorSpace, Compress, Decompress};
use rvtti_bench_codecs::{Codec, run, scene};

const WIDTH: usize = 1024;
const HEIGHT: usize = 768;

struct Jpeg(Vec<u8>);

impl Codec for Jpeg {
    const ENCODES: u32 = 30;
    const DECODES: u32 = 40;

    fn encode(&self) -> Result<Vec<Vec<u8>>> {
        let mut settings = Compress::new(ColorSpace::JCS_RGB);
        settings.set_fastest_defaults();
        settings.set_size(WIDTH, HEIGHT);
        settings.set_quality(80.0);
        let mut encoder = settings.start_compress(Vec::new())?;
        encoder.write_scanlines(&self.0)?;
        Ok(vec![encoder.finish()?])
    }

    fn decode(&self, packets: &[Vec<u8>], consume: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut decoder = Decompress::new_mem(&packets[0])?.rgb()?;
        consume(&decoder.read_scanlines()?);
        Ok(decoder.finish()?)
    }
}

fn main() -> Result<()> {
    run(&Jpeg(scene::rgb(WIDTH, HEIGHT, 0)))
}
