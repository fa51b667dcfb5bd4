//! A kernel, and the launch that the `//!` lines of its file describe:
//!
//! | Line | Meaning |
//! |---|---|
//! | `launch 2x2 16x16` | The grid and the block |
//! | `i32 64`, `f32 0.5` | The next argument is this number |
//! | `in f32[64] -1 1`, `inout …` | It is a buffer of random numbers from the first bound up to the second |
//! | `in i32[64] steps 1 8` | It is a buffer that rises from 0 in random steps within the bounds |
//! | `out f32[64]` | It is a buffer of zeros |
//! | `tolerance 1e-3` | How far floats may differ, relative to the largest in their buffer |
//! | `matrix-units` | The native form uses the WMMA built-ins of RDNA 3 |

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use zluda_tests::Shape;

use crate::data::{Array, Element};

/// The two compilers fuse different products, and their maths libraries differ in the last bits.
const DEFAULT_TOLERANCE: f64 = 1e-5;

pub struct Case {
    /// The file's, and its kernel's.
    pub name: String,
    pub(crate) path: PathBuf,
    pub(crate) shape: Shape,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) tolerance: f64,
    pub(crate) uses_matrix_units: bool,
}

pub(crate) enum Argument {
    Number(Vec<u8>),
    Buffer { before: Array, is_written: bool },
}

pub(crate) fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

pub(crate) fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

impl Case {
    pub fn all() -> Result<Vec<Self>> {
        let mut paths = files(&folder("kernels"))?;
        paths.retain(|path| path.extension().is_some_and(|it| it == "cu"));
        let read = |path: &PathBuf| Self::read(path).with_context(|| path.display().to_string());
        paths.iter().map(read).collect()
    }

    fn read(path: &Path) -> Result<Self> {
        let mut case = Self {
            name: path.file_stem().context("no name")?.display().to_string(),
            path: path.to_owned(),
            shape: Shape::linear(1, 1),
            arguments: Vec::new(),
            tolerance: DEFAULT_TOLERANCE,
            uses_matrix_units: false,
        };
        let mut random = fastrand::Rng::with_seed(1);
        let source = fs::read_to_string(path)?;
        for line in source.lines().filter_map(|line| line.strip_prefix("//!")) {
            let words: Vec<_> = line.split_whitespace().collect();
            case.take(&words, &mut random)
                .with_context(|| format!("in `{}`", line.trim()))?;
        }
        Ok(case)
    }

    fn take(&mut self, words: &[&str], random: &mut fastrand::Rng) -> Result<()> {
        match *words {
            ["launch", grid, block] => {
                (self.shape.grid, self.shape.block) = (sides(grid)?, sides(block)?);
            }
            ["tolerance", tolerance] => self.tolerance = tolerance.parse()?,
            ["matrix-units"] => self.uses_matrix_units = true,
            [access @ ("in" | "inout" | "out"), array, ref fill @ ..] => {
                self.arguments.push(Argument::Buffer {
                    before: filled(array, fill, random)?,
                    is_written: access != "in",
                });
            }
            [element, number] => {
                let bytes = element.parse::<Element>()?.parse_number(number)?;
                self.arguments.push(Argument::Number(bytes));
            }
            _ => bail!("unknown directive"),
        }
        Ok(())
    }

    /// Fails unless both runs left the same in each buffer, and wrote those that they should.
    pub(crate) fn compare(&self, ours: &[Vec<u8>], native: &[Vec<u8>]) -> Result<()> {
        let buffers = self.arguments.iter().filter_map(|argument| match argument {
            Argument::Buffer { before, is_written } => Some((before, *is_written)),
            Argument::Number(_) => None,
        });
        for (index, (before, is_written)) in buffers.enumerate() {
            let (ours, native) = (&ours[index], &native[index]);
            ensure!(
                (*native != before.bytes) == is_written,
                "the kernel does not use buffer {index} as declared"
            );
            (before.element.compare(ours, native, self.tolerance))
                .with_context(|| format!("the results differ in buffer {index}"))?;
        }
        Ok(())
    }
}

/// The z axis is kept for repeating the work.
fn sides(text: &str) -> Result<[u32; 3]> {
    let (x, y) = text.split_once('x').unwrap_or((text, "1"));
    Ok([x.parse()?, y.parse()?, 1])
}

fn filled(array: &str, fill: &[&str], random: &mut fastrand::Rng) -> Result<Array> {
    let parts = array.strip_suffix(']').and_then(|it| it.split_once('['));
    let (element, length) = parts.context("expected a type and a length")?;
    let (element, length) = (element.parse()?, length.parse()?);
    let (low, high): (f64, f64) = match *fill {
        [] => (0.0, 0.0),
        [low, high] | ["steps", low, high] => (low.parse()?, high.parse()?),
        _ => bail!("unknown contents"),
    };
    let draws = (0..length).map(|_: usize| low + (high - low) * random.f64());
    Ok(match fill {
        ["steps", ..] => {
            let rise = |sum: &mut f64, step: f64| Some(std::mem::replace(sum, *sum + step.floor()));
            Array::new(element, draws.scan(0.0, rise))
        }
        _ => Array::new(element, draws),
    })
}
