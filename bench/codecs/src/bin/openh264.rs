//! A short H.264 clip on one thread, from and to planar YUV.

use anyhow::{Context, Result};
use openh264::OpenH264API;
use openh264::decoder::Decoder;
use openh264::encoder::{BitRate, Encoder, EncoderConfig, FrameRate};
use openh264::formats::{RgbSliceU8, YUVBuffer, YUVSource};
use rvtti_bench_codecs::{Codec, run, scene};

const WIDTH: usize = 640;
const HEIGHT: usize = 368;
const FRAMES: u32 = 20;

struct H264(Vec<YUVBuffer>);

impl Codec for H264 {
    const ENCODES: u32 = 2;
    const DECODES: u32 = 8;

    fn encode(&self) -> Result<Vec<Vec<u8>>> {
        let config = EncoderConfig::new()
            .bitrate(BitRate::from_bps(1_200_000))
            .max_frame_rate(FrameRate::from_hz(30.0))
            .num_threads(1);
        let mut encoder = Encoder::with_api_config(OpenH264API::from_source(), config)?;
        self.0.iter().map(|frame| Ok(encoder.encode(frame)?.to_vec())).collect()
    }

    fn decode(&self, packets: &[Vec<u8>], consume: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut decoder = Decoder::new()?;
        for packet in packets {
            let frame = decoder.decode(packet)?.context("a packet gave no frame")?;
            let (luma_stride, chroma_stride, _) = frame.strides();
            let planes = [
                (frame.y(), luma_stride, WIDTH),
                (frame.u(), chroma_stride, WIDTH / 2),
                (frame.v(), chroma_stride, WIDTH / 2),
            ];
            // The padding after each row is not part of the picture.
            for (plane, stride, width) in planes {
                plane.chunks(stride).for_each(|row| consume(&row[..width]));
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let frame = |index| {
        let rgb = scene::rgb(WIDTH, HEIGHT, index);
        YUVBuffer::from_rgb8_source(RgbSliceU8::new(&rgb, (WIDTH, HEIGHT)))
    };
    run(&H264((0..FRAMES).map(frame).collect()))
}
