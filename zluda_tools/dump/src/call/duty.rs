//! What some functions need beside their line in the log. All their revisions have the parameters
//! that matter here in the same places.

use std::ffi::{CStr, c_int, c_void};
use std::slice;

use zluda_jit::Image;

use super::Call;
use crate::driver::{Address, Driver};
use crate::entry::lookup;
use crate::json::Json;
use crate::kernels::{FUNCTION, Family, KERNEL};
use crate::modules::Code;

#[derive(Clone, Copy)]
pub enum Duty {
    Init,
    LookUp,
    LoadData,
    LoadFile,
    LinkData,
    LinkFile,
    /// The first parameter gets a handle, and the third may be its name.
    Find(&'static Family),
    Enumerate(&'static Family),
}

impl Duty {
    pub fn of(function: &str) -> Option<Self> {
        Some(match function {
            "cuInit" => Self::Init,
            "cuGetProcAddress" => Self::LookUp,
            "cuModuleLoadData" | "cuModuleLoadDataEx" | "cuModuleLoadFatBinary" => Self::LoadData,
            "cuLibraryLoadData" => Self::LoadData,
            "cuModuleLoad" | "cuLibraryLoadFromFile" => Self::LoadFile,
            "cuLinkAddData" => Self::LinkData,
            "cuLinkAddFile" => Self::LinkFile,
            "cuModuleGetFunction" | "cuKernelGetFunction" => Self::Find(&FUNCTION),
            "cuLibraryGetKernel" => Self::Find(&KERNEL),
            "cuModuleEnumerateFunctions" => Self::Enumerate(&FUNCTION),
            "cuLibraryEnumerateKernels" => Self::Enumerate(&KERNEL),
            _ => return None,
        })
    }

    /// Code is saved before the driver sees it, which may be the last thing that the driver does.
    pub(super) fn before(self, call: &Call, line: &mut Json) {
        let file = |index| call.argument(index).text().and_then(read_file);
        let save = |code| call.session.save(code);
        let saved = match self {
            Self::LoadData => {
                // SAFETY: The driver will read the same image.
                save(Code::Module(unsafe {
                    Image::from_address(call.argument(1).pointer())
                }))
            }
            Self::LoadFile => {
                file(1).and_then(|file| call.session.save(Code::Module(Image::from_bytes(&file))))
            }
            Self::LinkData => {
                let (start, size) = (call.argument(2).pointer::<u8>(), call.argument(3).count());
                // SAFETY: The driver will read the same bytes.
                let data =
                    (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start, size) });
                data.and_then(|data| save(Code::LinkerInput(data)))
            }
            Self::LinkFile => file(2).and_then(|file| call.session.save(Code::LinkerInput(&file))),
            _ => None,
        };
        if let Some(name) = saved {
            line.key("saved").word(&name);
        }
    }

    pub(super) fn after_success(self, call: &Call, line: &mut Json) {
        let Some(driver) = Driver::get() else { return };
        let (kernels, argument) = (&call.session.kernels, |index| call.argument(index));
        // SAFETY: The call has succeeded, so its outputs are written and its handles are good.
        unsafe {
            match self {
                Self::Init => call.session.subscribe(driver),
                Self::LookUp => stay_in_front(call, driver, line),
                Self::Find(family) => {
                    let name = (call.arguments.len() > 2).then(|| argument(2).text());
                    kernels.add(driver, family, *argument(0).pointer(), name.flatten());
                }
                Self::Enumerate(family) => {
                    let (handles, room) = (argument(0).pointer(), argument(1).count());
                    kernels.add_all(driver, family, argument(2).pointer(), handles, room);
                }
                _ => {}
            }
        }
    }
}

/// What we read of a pipe, the driver would miss.
fn read_file(name: &CStr) -> Option<Vec<u8>> {
    let path = zluda_files::path_from_c(name);
    path.is_file().then(|| zluda_jit::read_file(&path).ok())?
}

/// # Safety
///
/// `call` must be a successful `cuGetProcAddress`.
unsafe fn stay_in_front(call: &Call, driver: &Driver, line: &mut Json) {
    // SAFETY: The second parameter is where the answer went.
    let answer = unsafe { call.argument(1).pointer::<*mut c_void>().as_mut() };
    let Some(answer) = answer.filter(|answer| !answer.is_null()) else {
        return;
    };
    let name = call.argument(0).text().unwrap_or_default().to_bytes();
    let (version, flags) = (call.argument(2).bits() as c_int, call.argument(3).bits());
    match lookup::stand_in(driver, Address(*answer), name, version, flags) {
        Some(ours) => *answer = ours.0,
        None => {
            _ = line
                .key("note")
                .word("calls of this function are not traced")
        }
    }
}
