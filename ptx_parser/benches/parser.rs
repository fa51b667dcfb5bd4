//! Parses the PTX files named on the command line and prints the speed for each.

use std::time::{Duration, Instant};
use std::{env, error::Error, fs, hint::black_box, path::Path};

use ptx_parser::{Arena, parse};

const RUNS: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo adds `--bench`.
    let paths: Vec<_> = env::args().skip(1).filter(|a| a != "--bench").collect();
    if paths.is_empty() {
        eprintln!("name PTX files to parse; `cargo xtask bench parser` makes some");
    }
    for path in paths {
        let source = fs::read(&path).map_err(|error| format!("{path}: {error}"))?;
        if let Some(error) = parse(&source, &mut Arena::default()).errors.first() {
            eprintln!("{}", error.render(&path, &source));
            return Err("only valid PTX is timed".into());
        }
        let best = (0..RUNS).fold(Duration::MAX, |best, _| best.min(time_parse(&source)));
        let megabytes = source.len() as f64 / 1e6;
        let speed = megabytes / best.as_secs_f64();
        let name = Path::new(&path).file_name().unwrap_or_default().display();
        println!("{name:<24} {megabytes:>6.2} MB {speed:>6.0} MB/s");
    }
    Ok(())
}

/// Includes the cost of getting and freeing the tree's memory.
fn time_parse(source: &[u8]) -> Duration {
    let start = Instant::now();
    black_box(parse(black_box(source), &mut Arena::default()));
    start.elapsed()
}
