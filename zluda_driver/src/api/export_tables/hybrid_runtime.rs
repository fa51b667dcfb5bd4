//! On Windows, recent programs keep part of the CUDA runtime in a DLL that the driver loads for them.

use std::env;
use std::sync::OnceLock;

use zluda_win32::{Module, system_folder};

use super::{Word, sized_table};
use crate::api::prelude::*;

const NAMES: [&str; 2] = ["nvcudart_hybrid64.dll", "nvcudart_hybrid64a.dll"];
const ENTRY_POINT: &CStr = c"__cudaGetProcAddress";

/// One for each name. A token is the module's handle.
static LOADED: [OnceLock<Module>; NAMES.len()] = [const { OnceLock::new() }; _];

pub(super) static TABLE: [Word; 3] = sized_table(&[
    (
        1,
        slot!(load(name: *const c_char, entry_point: *mut *const c_void, token: *mut usize)),
    ),
    (2, slot!(release(token: usize))),
]);

fn load(_: Anytime, name: &CStr, entry_point: Out<*const c_void>, token: Out<usize>) -> Result {
    let index = NAMES.iter().position(|it| it.as_bytes() == name.to_bytes());
    let index = index.ok_or(Error::InvalidValue("this is no DLL of the CUDA runtime"))?;
    let module = find(NAMES[index])?;
    let function = module.export(ENTRY_POINT);
    entry_point.set(function.ok_or(Error::InvalidValue("the DLL is not the CUDA runtime"))?);
    token.finish(LOADED[index].get_or_init(|| module).handle().addr())
}

/// The DLL comes with NVIDIA's driver, so the user has to put it beside us or the program.
fn find(name: &str) -> Result<Module> {
    let ours = Module::pin_own().and_then(Module::path);
    let neighbours = [ours, env::current_exe()].into_iter().flatten();
    let path = neighbours
        .map(|file| file.with_file_name(name))
        .chain(system_folder().map(|folder| folder.join(name)))
        .find(|path| path.is_file());
    let Some(path) = path else {
        log::error!("this program needs NVIDIA's {name}; put it in the folder of nvcuda.dll");
        return Err(Error::File {
            path: name.into(),
            source: std::io::ErrorKind::NotFound.into(),
        });
    };
    // SAFETY: The program has asked for this DLL.
    unsafe { Module::load(&path) }.map_err(|source| Error::File { path, source })
}

/// The DLL stays loaded.
fn release(_: Anytime, token: usize) -> Result {
    let mut loaded = LOADED.iter().filter_map(OnceLock::get);
    let is_known = loaded.any(|module| module.handle().addr() == token);
    require(is_known, "the token is unknown")
}
