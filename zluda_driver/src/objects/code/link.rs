//! A link in progress, with the images that it has made.

use std::ffi::CStr;
use std::sync::Arc;

use cuda_sys::*;
use parking_lot::Mutex;
use zluda_jit::{Image, Linker};

use super::read_file;
use crate::error::{Error, Result, require};
use crate::objects::handle::{Handle, Object, object};
use crate::report::jit::JitReport;

pub struct Link {
    pub handle: Handle<Self>,
    state: Mutex<State>,
}

object!(Link, CUlinkState_st, Error::InvalidHandle("not a link"));

struct State {
    linker: Linker,
    report: JitReport,
    /// How many inputs the program has offered as data, which numbers those without a name.
    offered: usize,
    /// The program may use each until the link is destroyed.
    outputs: Vec<Vec<u8>>,
}

impl Link {
    pub fn new(report: JitReport) -> Arc<Self> {
        let state = Mutex::new(State {
            linker: Linker::default(),
            report,
            offered: 0,
            outputs: Vec::new(),
        });
        Self::registry().insert(|handle| Self { handle, state })
    }

    pub fn add_data(&self, kind: CUjitInputType, data: &[u8], name: Option<&CStr>) -> Result {
        let state = &mut *self.state.lock();
        state.offered += 1;
        let name = match name.filter(|name| !name.is_empty()) {
            Some(name) => name.to_string_lossy(),
            None => format!("<input {}>", state.offered).into(),
        };
        let linker = &mut state.linker;
        state.report.step(|_| add(linker, kind, data, &name))
    }

    pub fn add_file(&self, kind: CUjitInputType, name: &CStr) -> Result {
        let State { linker, report, .. } = &mut *self.state.lock();
        report.step(|_| {
            let (data, name) = read_file(name)?;
            add(linker, kind, &data, &name)
        })
    }

    /// Gives the image's address and size.
    pub fn complete(&self) -> Result<(*mut u8, usize)> {
        let state = &mut *self.state.lock();
        let mut image = state.report.step(|report| {
            let linked = state.linker.complete()?;
            for unit in &linked.units {
                report.detail(&format!("linked {unit}"));
            }
            Ok(linked.image)
        })?;
        let place = (image.as_mut_ptr(), image.len());
        state.outputs.push(image);
        Ok(place)
    }
}

fn add(linker: &mut Linker, kind: CUjitInputType, data: &[u8], name: &str) -> Result {
    require(kind.0 < CU_JIT_NUM_INPUT_TYPES.0, "unknown input type")?;
    Ok(match kind {
        CU_JIT_INPUT_PTX => {
            let text = CStr::from_bytes_until_nul(data).map_or(data, CStr::to_bytes);
            linker.add_image(&Image::from_text(text), name)
        }
        CU_JIT_INPUT_NVVM => return Err(Error::unsupported("link-time IR")),
        // These formats tell themselves apart.
        _ => linker.add_binary(data, name),
    }?)
}
