//! zstd at levels that take each of its match finders, on pixels and on text.

use anyhow::{Result, ensure};
use rvtti_bench_codecs::{Codec, run, scene};

const LEVELS: [i32; 6] = [1, 3, 5, 9, 13, 19];

struct Zstd(Vec<u8>);

impl Codec for Zstd {
    const ENCODES: u32 = 1;
    const DECODES: u32 = 20;

    fn encode(&self) -> Result<Vec<Vec<u8>>> {
        LEVELS.iter().map(|&level| Ok(zstd::bulk::compress(&self.0, level)?)).collect()
    }

    fn decode(&self, packets: &[Vec<u8>], consume: &mut dyn FnMut(&[u8])) -> Result<()> {
        for packet in packets {
            let contents = zstd::bulk::decompress(packet, self.0.len())?;
            ensure!(contents == self.0, "the round trip changed the data");
            consume(&contents);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let pixels = scene::rgb(384, 256, 0);
    let text = format!("{:?}", &pixels[..100_000]);
    run(&Zstd([pixels, text.into_bytes()].concat()))
}
