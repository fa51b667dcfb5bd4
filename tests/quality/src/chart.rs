//! The ratios as an SVG chart: one bar for each kernel, which starts at parity.

use crate::report::{Report, Row};

const WIDTH: usize = 640;
const ROW_HEIGHT: usize = 18;
const HEADER: usize = 56;
const NAMES_END: f64 = 130.0;
const PARITY: f64 = 385.0;
/// The axis is logarithmic, so that half and double are equally long.
const PIXELS_PER_DOUBLING: f64 = 210.0;
const TICKS: [f64; 7] = [0.5, 0.67, 0.8, 1.0, 1.25, 1.5, 2.0];

fn place(ratio: f64) -> f64 {
    PARITY + ratio.log2().clamp(-1.0, 1.0) * PIXELS_PER_DOUBLING
}

impl Report {
    pub fn chart(&self, title: &str) -> String {
        let mut rows: Vec<_> = self.rows.iter().collect();
        let key = |row: &Row| (row.uses_matrix_units, row.ratio().to_bits());
        rows.sort_by_key(|row| key(row));
        let height = HEADER + (rows.len() + 1) * ROW_HEIGHT;

        let mut lines = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="12">"#
            ),
            r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
            format!(r#"<text x="12" y="22" font-size="14" font-weight="bold">{title}</text>"#),
        ];
        lines.extend(TICKS.map(|ratio| tick(ratio, height - ROW_HEIGHT / 2)));
        let tops = (HEADER..).step_by(ROW_HEIGHT);
        lines.extend(rows.into_iter().zip(tops).map(|(row, top)| bar(row, top)));
        lines.join("\n") + "\n</svg>\n"
    }
}

fn tick(ratio: f64, bottom: usize) -> String {
    let (x, top, label) = (place(ratio), HEADER - 4, HEADER - 10);
    let colour = if ratio == 1.0 { "#333" } else { "#ddd" };
    format!(
        r#"<path d="M{x:.1} {top}V{bottom}" stroke="{colour}"/><text x="{x:.1}" y="{label}" text-anchor="middle">{ratio}</text>"#
    )
}

fn bar(row: &Row, top: usize) -> String {
    let (name, ratio, baseline) = (&row.name, row.ratio(), top + 11);
    let end = place(ratio);
    let (colour, anchor, label) = match ratio > 1.0 {
        true => ("#d9822b", "start", end + 4.0),
        false => ("#2b7bba", "end", end - 4.0),
    };
    [
        format!(r#"<text x="{NAMES_END}" y="{baseline}" text-anchor="end">{name}</text>"#),
        format!(r#"<path d="M{PARITY} {top}H{end:.1}v13H{PARITY}z" fill="{colour}"/>"#),
        format!(r#"<text x="{label:.1}" y="{baseline}" text-anchor="{anchor}">{ratio:.2}</text>"#),
    ]
    .concat()
}
