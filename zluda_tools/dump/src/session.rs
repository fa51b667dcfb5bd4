//! The tracing of one process, into the folder that `ZLUDA_DUMP_DIR` names.

use std::ffi::{c_char, c_void};
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering};
use std::sync::{Once, OnceLock};
use std::time::{Instant, SystemTime, UNIX_EPOCH};
use std::{env, fs, io, process, ptr, slice};

use cuda_sys::{CUlogLevel, CUlogsCallback, CUlogsCallbackHandle};

use crate::driver::{Driver, ask};
use crate::json::Json;
use crate::kernels::Kernels;
use crate::log::{Log, Place};
use crate::modules::Code;
use crate::{os, warn};

/// It rises when a member goes or changes its meaning, and not for a new member.
const FORMAT_VERSION: u32 = 1;

type Slot = OnceLock<Option<Session>>;

static FIRST: Slot = Slot::new();
/// A forked child gets a new slot, as it shares neither its parent's file nor its locks.
static CURRENT: AtomicPtr<Slot> = AtomicPtr::new((&raw const FIRST).cast_mut());
/// A forked child inherits the subscription.
static IS_SUBSCRIBED: AtomicBool = AtomicBool::new(false);

pub struct Session {
    folder: PathBuf,
    log: Log,
    start: Instant,
    calls: AtomicU64,
    pub kernels: Kernels,
    complaint: Once,
}

impl Session {
    /// Starts at the first call. Without a folder that can be written there is none.
    pub fn current() -> Option<&'static Self> {
        let session = slot().get_or_init(|| {
            let folder = env::var_os("ZLUDA_DUMP_DIR").filter(|folder| !folder.is_empty())?;
            let refused = |error: &_| {
                warn(format_args!(
                    "cannot write to {}: {error}",
                    folder.display()
                ))
            };
            Self::start(folder.as_ref()).inspect_err(refused).ok()
        });
        session.as_ref()
    }

    fn start(folder: &Path) -> io::Result<Self> {
        // The program may change its working folder.
        let folder = path::absolute(folder)?;
        fs::create_dir_all(&folder)?;
        let session = Self {
            log: Log::create(&folder)?,
            folder,
            start: Instant::now(),
            calls: AtomicU64::new(0),
            kernels: Kernels::default(),
            complaint: Once::new(),
        };
        session.write_header();
        static WATCH: Once = Once::new();
        WATCH.call_once(|| {
            os::in_forked_child(start_anew);
            // SAFETY: This library is never unloaded, so the handler stays valid.
            unsafe { libc::atexit(finish) };
        });
        Ok(session)
    }

    fn write_header(&self) {
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
        let program = env::current_exe().unwrap_or_default();
        let driver = Driver::get().map_or(Path::new(""), |driver| &driver.path);
        let mut line = Json::begin_line();
        line.key("format").word("zluda_dump");
        line.key("format_version").integer(FORMAT_VERSION);
        line.key("zluda").word(env!("CARGO_PKG_VERSION"));
        line.key("pid").integer(process::id());
        for (key, path) in [("program", &*program), ("driver", driver)] {
            line.key(key).text(path.as_os_str().as_encoded_bytes());
        }
        let microseconds = since_epoch.unwrap_or_default().as_micros();
        line.key("unix_microseconds").integer(microseconds);
        self.append(line.end_line(), None);
    }

    /// Nanoseconds since the start.
    pub fn now(&self) -> u64 {
        self.start.elapsed().as_nanos() as u64
    }

    pub fn next_id(&self) -> u64 {
        self.calls.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// See [`Log::append`].
    pub fn append(&self, line: &[u8], replaced: Option<Place>) -> Place {
        let appended = self.log.append(line, replaced);
        appended
            .inspect_err(|it| self.complain(it))
            .unwrap_or_default()
    }

    /// Gives the path of the code's report, from the folder.
    pub fn save(&self, code: Code) -> Option<String> {
        code.save(&self.folder)
            .inspect_err(|it| self.complain(it))
            .ok()
    }

    /// Has the driver's reasons for its errors put in the log, if it has any to give.
    pub fn subscribe(&self, driver: &Driver) {
        if !IS_SUBSCRIBED.swap(true, Ordering::Relaxed) {
            // SAFETY: This is the signature in `cuda.h`, and the pointer is to a local.
            let _ = unsafe {
                ask!(
                    driver, "cuLogsRegisterCallback", Some(log_message) => CUlogsCallback,
                    ptr::null_mut() => *mut c_void, &mut ptr::null_mut() => *mut CUlogsCallbackHandle
                )
            };
        }
    }

    fn complain(&self, error: &io::Error) {
        let folder = self.folder.display();
        self.complaint.call_once(|| {
            warn(format_args!(
                "cannot write to {folder}: {error}; the dump will be incomplete"
            ));
        });
    }
}

fn slot() -> &'static Slot {
    // SAFETY: It points to a static, or to a box that is never freed.
    unsafe { &*CURRENT.load(Ordering::Acquire) }
}

extern "C" fn start_anew() {
    CURRENT.store(Box::into_raw(Box::default()), Ordering::Release);
}

extern "C" fn finish() {
    if let Some(Some(session)) = slot().get() {
        session.log.finish();
    }
}

unsafe extern "C" fn log_message(_: *mut c_void, _: CUlogLevel, text: *mut c_char, length: usize) {
    let Some(session) = Session::current().filter(|_| !text.is_null()) else {
        return;
    };
    // SAFETY: The driver gives the text with its length.
    let text = unsafe { slice::from_raw_parts(text.cast::<u8>(), length) };
    let mut line = Json::begin_line();
    line.key("thread").integer(os::thread_id());
    line.key("message").text(text.trim_ascii_end());
    line.key("time").integer(session.now());
    session.append(line.end_line(), None);
}
