//! The scatter plot of `rvtti costs`.

use crate::costs::Fit;
use anyhow::Result;
use plotters::prelude::*;

const PANEL: u32 = 520;
const DOT: RGBColor = RGBColor(31, 95, 168);

/// One panel for each fit, on logarithmic axes, with lines where a cost is right and 2× off.
pub fn scatter(cpu: &str, fits: &[Fit]) -> Result<String> {
    let values = fits.iter().flat_map(|fit| &fit.points).flat_map(|&(time, cost)| [time, cost]);
    let (low, high) = values.fold((0.1, 10.0), |(low, high), each| (each.min(low), each.max(high)));
    let mut svg = String::new();
    let page =
        SVGBackend::with_string(&mut svg, (PANEL * fits.len() as u32, PANEL)).into_drawing_area();
    page.fill(&WHITE)?;
    for (panel, fit) in page.split_evenly((1, fits.len())).iter().zip(fits) {
        let mut chart = ChartBuilder::on(panel)
            .caption(format!("{} on {cpu}", fit.name), ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(55)
            .build_cartesian_2d((low..high).log_scale(), (low..high).log_scale())?;
        chart
            .configure_mesh()
            .disable_mesh()
            .x_desc("measured cycles")
            .y_desc("cost, scaled to cycles")
            .draw()?;
        for (factor, shade) in [(1.0, 0.7), (2.0, 0.2), (0.5, 0.2)] {
            let ends =
                [low.max(low / factor), high.min(high / factor)].map(|time| (time, time * factor));
            chart.draw_series([PathElement::new(ends, BLACK.mix(shade))])?;
        }
        chart.draw_series(
            fit.points.iter().map(|&point| Circle::new(point, 3, DOT.mix(0.35).filled())),
        )?;
    }
    page.present()?;
    drop(page);
    Ok(svg)
}
