//! Linux: where the program called us from.

use std::ffi::c_void;

use zluda_findings::Frame;

const MOST_FRAMES: usize = 48;
const MOST_SHOWN: usize = 12;
/// What NVIDIA's runtime calls its own functions.
const RUNTIME_PREFIXES: [&str; 2] = ["libcudart_static_", "__cudart"];

/// Return addresses, which are looked up only if they are reported.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostStack(Box<[usize]>);

impl HostStack {
    pub fn capture() -> Self {
        let mut addresses = Vec::new();
        backtrace::trace(|frame| {
            addresses.push(frame.ip().addr());
            addresses.len() < MOST_FRAMES
        });
        Self(addresses.into())
    }

    /// The frames outside this library that have a name or a line, up to `main`.
    pub fn frames(&self) -> Vec<Frame> {
        let own = library_of((Self::capture as *const c_void).addr());
        let mut frames = Vec::new();
        for &address in self.0.iter().filter(|&&it| library_of(it) != own) {
            backtrace::resolve(address as *mut c_void, |symbol| {
                frames.push(Frame {
                    function: symbol.name().map(|name| format!("{name:#}")),
                    file: symbol.filename().map(|path| path.display().to_string()),
                    line: symbol.lineno(),
                    column: symbol.colno(),
                });
            });
        }
        let is_runtimes = |name: &str| RUNTIME_PREFIXES.iter().any(|it| name.starts_with(it));
        frames.retain(|it| it.file.is_some() || !it.function.as_deref().is_none_or(is_runtimes));
        let main = frames
            .iter()
            .position(|it| it.function.as_deref() == Some("main"));
        frames.truncate(main.map_or(MOST_SHOWN, |main| MOST_SHOWN.min(main + 1)));
        frames
    }
}

/// The start of the library that holds `address`, or else 0.
fn library_of(address: usize) -> usize {
    // SAFETY: `Dl_info` holds only pointers, which may be null.
    let mut info: libc::Dl_info = unsafe { std::mem::zeroed() };
    // SAFETY: `dladdr` only compares the address, and `info` is writable.
    unsafe { libc::dladdr(address as *const c_void, &mut info) };
    info.dli_fbase.addr()
}
