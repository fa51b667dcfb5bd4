//! Which HIP the driver finds, or why it finds none.

use std::path::Path;

use anyhow::Result;
use zluda_discovery::{Attempt, DiscoveryError, survey_hip};

use super::{os, report::Report};
use crate::loader::{Binary, Search};

pub fn examine(report: &mut Report) -> Result<()> {
    let (attempts, found) = survey_hip();
    let is_there = |it: &&Attempt| !matches!(it.outcome, Err(DiscoveryError::NotInstalled));
    let describe = |Attempt { path, outcome }: &Attempt| {
        let path = resolved(path);
        match outcome {
            Ok((major, minor)) => format!("{major}.{minor}, {path}"),
            Err(DiscoveryError::NotInstalled) => format!("no {path}"),
            Err(DiscoveryError::TooOld(major, minor)) => {
                format!("{major}.{minor}, {path}, too old")
            }
            Err(DiscoveryError::Unloadable { .. }) => format!("{path}, which does not load"),
            Err(_) => format!("{path}, which does not start"),
        }
    };
    match attempts.iter().any(|it| is_there(&it)) {
        true => report.rows("HIP", attempts.iter().filter(is_there).map(describe))?,
        false => report.rows("HIP", attempts.iter().map(describe))?,
    }
    if let Err(error) = found {
        report.problem(&error, remedy(&error));
    }
    Ok(())
}

/// A bare name is one that the loader searches for.
fn resolved(path: &Path) -> String {
    let name = path.display().to_string();
    if path.is_absolute() {
        return name;
    }
    let found = Search::new(&[]).find(&name, &Binary::plain());
    found.map_or(format!("{name} on the loader's path"), |it| {
        it.display().to_string()
    })
}

fn remedy(error: &DiscoveryError) -> String {
    match error {
        DiscoveryError::NotInstalled | DiscoveryError::TooOld(..) => os::how_to_get_hip(),
        DiscoveryError::Unloadable { .. } => {
            "install what it lacks from the same release of ROCm, or install HIP again".into()
        }
        DiscoveryError::UnsupportedGpu(_) => {
            "use a GPU of one of the targets above, or the software GPU with ZLUDA_DEVICE=sim"
                .into()
        }
        _ => "solve any problem above, and unset HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES; \
              then see whether AMD's own `rocminfo` or `hipInfo` lists the GPU"
            .into(),
    }
}
