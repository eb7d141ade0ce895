//! What the codec drivers share: the command line, timing and checksums.

pub mod scene;

use std::hash::{DefaultHasher, Hasher};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

/// A codec with its input already made.
pub trait Codec {
    /// How often a sample encodes, so that it lasts long enough to time.
    const ENCODES: u32;
    /// How often a sample decodes.
    const DECODES: u32;

    /// Compresses the input into packets.
    fn encode(&self) -> Result<Vec<Vec<u8>>>;

    /// Decompresses packets, and hands the contents to `consume` piece by piece.
    fn decode(&self, packets: &[Vec<u8>], consume: &mut dyn FnMut(&[u8])) -> Result<()>;
}

/// `PROGRAM JOB [SAMPLES]` prints the best time of a sample, in ns, and a checksum of the output.
/// The job's name ends in `encode` or `decode`.
pub fn run<C: Codec>(codec: &C) -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let job = arguments.next().context("usage: PROGRAM encode|decode [SAMPLES]")?;
    let samples = arguments.next().map_or(Ok(1), |count| count.parse())?;

    let mut packets = Vec::new();
    let mut checksum = DefaultHasher::new();
    let time = if job.ends_with("encode") {
        let time = best_time(samples, C::ENCODES, || {
            packets = codec.encode()?;
            Ok(())
        })?;
        checksum.write(&packets.concat());
        time
    } else if job.ends_with("decode") {
        packets = codec.encode()?;
        codec.decode(&packets, &mut |pixels| checksum.write(pixels))?;
        best_time(samples, C::DECODES, || codec.decode(&packets, &mut |_| ()))?
    } else {
        bail!("no job `{job}`: expected encode or decode");
    };
    println!("{} {:x}", time.as_nanos(), checksum.finish());
    Ok(())
}

/// A sample counts as `repeats` times its fastest repeat, which a brief interruption cannot spoil.
fn best_time(samples: u32, repeats: u32, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut best = Duration::MAX;
    for _ in 0..samples.max(1) * repeats {
        let start = Instant::now();
        work()?;
        best = best.min(start.elapsed());
    }
    Ok(best * repeats)
}
