//! The table of counts, and the aims that they are held against.

use std::fmt::{self, Display, Formatter};

use crate::code::Code;

const MEAN_AIM: f64 = 1.05;
const WORST_AIM: f64 = 1.25;
const MATRIX_AIM: f64 = 1.5;

pub(crate) struct Cost {
    /// Executed, once for each wave. So too `swaps`, the compare-and-swaps among them.
    pub instructions: u64,
    pub swaps: u64,
    pub code: Code,
}

pub struct Row {
    pub(crate) name: String,
    pub(crate) uses_matrix_units: bool,
    pub(crate) ours: Cost,
    pub(crate) native: Cost,
}

impl Row {
    pub(crate) fn ratio(&self) -> f64 {
        self.ours.instructions as f64 / self.native.instructions as f64
    }

    fn misses(&self) -> impl Iterator<Item = String> {
        let (ours, native) = (&self.ours.code, &self.native.code);
        let aim = match self.uses_matrix_units {
            true => MATRIX_AIM,
            false => WORST_AIM,
        };
        let checks = [
            ("executed instructions", self.ratio() > aim),
            ("occupancy", ours.occupancy < native.occupancy),
            ("spills", ours.spills > native.spills),
            ("scratch memory", ours.scratch_bytes > native.scratch_bytes),
            ("flat accesses", ours.flat_accesses > native.flat_accesses),
            ("compare-and-swaps", self.ours.swaps > self.native.swaps),
        ];
        let missed = checks.into_iter().filter(|&(_, is_missed)| is_missed);
        missed.map(|(measure, _)| format!("{}: {measure}", self.name))
    }
}

pub struct Report {
    /// The ordinary kernels, and then those for the matrix units.
    pub(crate) rows: Vec<Row>,
}

impl Report {
    pub fn new(mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(|row| row.uses_matrix_units);
        Self { rows }
    }

    fn ratios(&self, uses_matrix_units: bool) -> Vec<f64> {
        let rows = self.rows.iter();
        let rows = rows.filter(|row| row.uses_matrix_units == uses_matrix_units);
        rows.map(Row::ratio).collect()
    }

    /// Each aim that is not met.
    pub fn misses(&self) -> Vec<String> {
        let mean = geometric_mean(&self.ratios(false)) > MEAN_AIM;
        let mean = mean.then(|| "the geometric mean".to_owned());
        self.rows.iter().flat_map(Row::misses).chain(mean).collect()
    }
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Markdown. A pair of figures is ours, then the native one.
impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "| Kernel | Ratio | Instructions | VGPRs | Occupancy | Spills | Flat | Swaps |"
        )?;
        writeln!(f, "|---|{}", "---:|".repeat(7))?;
        for row in &self.rows {
            write!(f, "| `{}` | {:.2} |", row.name, row.ratio())?;
            let figures = |Cost { code, .. }: &Cost| {
                let flat = code.flat_accesses as u32;
                [code.vgprs, code.occupancy, code.spills, flat]
            };
            let (ours, native) = (&row.ours, &row.native);
            write!(f, " {} / {} |", ours.instructions, native.instructions)?;
            for (ours, native) in figures(ours).into_iter().zip(figures(native)) {
                write!(f, " {ours} / {native} |")?;
            }
            writeln!(f, " {} / {} |", ours.swaps, native.swaps)?;
        }
        for (kind, ratios) in [
            ("Ordinary", self.ratios(false)),
            ("Matrix", self.ratios(true)),
        ] {
            if let Some(worst) = ratios.iter().copied().reduce(f64::max) {
                let (count, mean) = (ratios.len(), geometric_mean(&ratios));
                write!(f, "\n{kind} kernels: {count}, ")?;
                write!(f, "geometric mean {mean:.3}, worst {worst:.3}")?;
            }
        }
        let misses = self.misses();
        (misses.iter()).try_for_each(|miss| write!(f, "\nMissed: {miss}"))
    }
}
