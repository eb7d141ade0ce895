//! The bar chart of `--chart`.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::measure::Outcome;
use crate::options::Suite;
use crate::report::{geometric_mean, over_stock};
use crate::variant::Variant::{self, Gcc, Plugin, Simd};

const INK: RGBColor = RGBColor(40, 40, 40);
const RULE: RGBColor = RGBColor(226, 226, 226);
const SERIES: [(Variant, &str, RGBColor); 3] = [
    (Plugin, "with rvtti", RGBColor(31, 95, 168)),
    (Gcc, "gcc", RGBColor(232, 160, 60)),
    (Simd, "hand-written SIMD", RGBColor(176, 176, 176)),
];

// In pixels.
const WIDTH: i32 = 820;
const NAMES: i32 = 230;
const HEADER: i32 = 92;
const BAR: i32 = 10;
const GAP: i32 = 8;
const LABEL: i32 = 44;

/// A name, and the speed-up of each series that has one.
struct Row {
    name: String,
    is_mean: bool,
    bars: Vec<(usize, f64)>,
}

impl Row {
    fn height(&self) -> i32 {
        self.bars.len() as i32 * BAR + GAP * if self.is_mean { 3 } else { 1 }
    }
}

/// A row for each job, then one of means. A series that some job lacks has no mean to compare.
fn rows(suite: Suite, jobs: &[Outcome]) -> Vec<Row> {
    let row = |name, is_mean, value: &dyn Fn(Variant) -> Option<f64>| {
        let bars = SERIES.iter().enumerate().filter_map(|(at, of)| Some((at, value(of.0)?)));
        Row { name, is_mean, bars: bars.collect() }
    };
    let mean = |variant| {
        let values: Option<Vec<_>> = jobs.iter().map(|job| over_stock(job, variant)).collect();
        values.map(|values| geometric_mean(&values))
    };
    let each = jobs.iter().map(|job| row(job.name.clone(), false, &|of| over_stock(job, of)));
    each.chain([row(format!("{suite}: geometric mean"), true, &mean)]).collect()
}

/// Speed-ups over stock as SVG. The axis is logarithmic and bars start at 1×, so a loss and an equal
/// gain are equally long.
pub fn bars(caption: &str, suites: &[(Suite, Vec<Outcome>)]) -> Result<String> {
    let rows: Vec<_> = suites.iter().flat_map(|(suite, jobs)| rows(*suite, jobs)).collect();
    let bars = || rows.iter().flat_map(|row| &row.bars);
    let (low, high) = bars().fold((0.0, 1.0), |(low, high): (f64, f64), bar| {
        (low.min(bar.1.log2()), high.max(bar.1.log2()))
    });
    let span = f64::from(WIDTH - NAMES - 2 * LABEL);
    let x = |value: f64| NAMES + LABEL + ((value.log2() - low) / (high - low) * span) as i32;
    let bottom = HEADER + rows.iter().map(Row::height).sum::<i32>() - GAP;

    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, (WIDTH as u32, bottom as u32 + 12));
    let page = page.into_drawing_area();
    page.fill(&WHITE)?;
    let write = |text: &str, at, size: u32, style, anchor| {
        let font = ("sans-serif", size, style).into_font().color(&INK);
        page.draw_text(text, &font.pos(Pos::new(anchor, VPos::Center)), at)
    };
    write("Speed-up over the stock compiler", (12, 18), 20, FontStyle::Bold, HPos::Left)?;
    write(caption, (12, 40), 14, FontStyle::Normal, HPos::Left)?;

    let shown = SERIES.iter().enumerate().filter(|(at, _)| bars().any(|bar| bar.0 == *at));
    for ((_, (_, name, colour)), left) in shown.zip((12..).step_by(110)) {
        page.draw(&Rectangle::new([(left, 55), (left + BAR, 55 + BAR)], colour.filled()))?;
        write(name, (left + 16, 60), 15, FontStyle::Normal, HPos::Left)?;
    }
    for tick in (low.ceil() as i32..=high as i32).map(|power| 2f64.powi(power)) {
        let line = [(x(tick), HEADER - 4), (x(tick), bottom)];
        page.draw(&PathElement::new(line, if tick == 1.0 { INK } else { RULE }))?;
        write(&format!("{tick}×"), (x(tick), HEADER - 13), 14, FontStyle::Normal, HPos::Center)?;
    }

    let mut top = HEADER;
    for row in &rows {
        let style = if row.is_mean { FontStyle::Bold } else { FontStyle::Normal };
        write(&row.name, (NAMES, top + row.bars.len() as i32 * BAR / 2), 15, style, HPos::Right)?;
        for (&(series, value), y) in row.bars.iter().zip((top..).step_by(BAR as usize)) {
            let corners = [(x(value.min(1.0)), y), (x(value.max(1.0)), y + BAR - 1)];
            page.draw(&Rectangle::new(corners, SERIES[series].2.filled()))?;
            let (gap, anchor) = if value < 1.0 { (-4, HPos::Right) } else { (4, HPos::Left) };
            write(&format!("{value:.2}"), (x(value) + gap, y + BAR / 2), 12, style, anchor)?;
        }
        top += row.height();
    }
    page.present()?;
    drop(page);
    Ok(svg)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::tests::job;
    use crate::variant::Variant::Stock;

    fn jobs() -> Vec<Outcome> {
        vec![
            job("gain", &[(Stock, 8.0), (Plugin, 1.0), (Simd, 0.5)]),
            job("a<b", &[(Stock, 8.0), (Plugin, 16.0)]),
        ]
    }

    #[test]
    fn only_a_series_that_every_job_has_gets_a_mean() {
        let rows = rows(Suite::Blocks, &jobs());
        assert_eq!(rows[0].bars, [(0, 8.0), (2, 16.0)]);
        assert!(matches!(rows[2].bars[..], [(0, mean)] if (mean - 2.0).abs() < 1e-12));
    }

    #[test]
    fn the_chart_labels_what_was_run_and_keeps_names_as_text() {
        let svg = bars("-DA=\"&\"", &[(Suite::Blocks, jobs())]).unwrap();
        for text in ["a&lt;b", "&amp;", "0.5×", "16×", "8.00", "0.50", "hand-written SIMD"] {
            assert!(svg.contains(text), "{text}");
        }
        assert!(!svg.contains("gcc"));
    }
}
