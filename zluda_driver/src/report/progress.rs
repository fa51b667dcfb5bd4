//! Tells a user at a terminal why the program stands still, once compilation has taken a while.

use std::env;
use std::io::{IsTerminal, Write, stderr};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const PATIENCE: Duration = Duration::from_secs(2);
/// Compilations that are closer together than this are one wait to the user.
const PAUSE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

static WAIT: Mutex<Option<Wait>> = Mutex::new(None);
static SCREEN: LazyLock<Option<Screen>> = LazyLock::new(Screen::find);

/// Runs the compilation of one kernel. Any number may run at once.
pub fn compiling<T>(compile: impl FnOnce() -> T) -> T {
    let _ends_even_on_panic = SCREEN.and_then(Compilation::start);
    compile()
}

struct Compilation(Screen);

impl Compilation {
    fn start(screen: Screen) -> Option<Self> {
        let (mut wait, now) = (WAIT.lock(), Instant::now());
        if wait.is_none() {
            let watcher = thread::Builder::new().name("zluda-progress".into());
            watcher.spawn(move || watch(screen)).ok()?;
        }
        wait.get_or_insert(Wait::new(now)).start(now);
        Some(Self(screen))
    }
}

impl Drop for Compilation {
    fn drop(&mut self) {
        if let Some(wait) = &mut *WAIT.lock() {
            wait.finish(Instant::now());
            // Now, since the program may print as soon as it goes on.
            if wait.running == 0 && wait.is_shown && self.0 == Screen::Ansi {
                print("\x1b[K");
                wait.is_shown = false;
            }
        }
    }
}

/// Ends with the wait.
fn watch(screen: Screen) {
    loop {
        thread::sleep(TICK);
        let (mut current, now) = (WAIT.lock(), Instant::now());
        current.take_if(|wait| wait.is_over(now));
        let Some(wait) = &mut *current else { return };
        if let Some(text) = wait.text(now) {
            screen.show(&text, wait.is_shown);
            wait.is_shown = true;
        }
    }
}

struct Wait {
    running: usize,
    finished: usize,
    /// When `running` last changed.
    changed: Instant,
    /// How long any compilation had run by then.
    spent: Duration,
    is_shown: bool,
}

impl Wait {
    fn new(now: Instant) -> Self {
        Self {
            running: 0,
            finished: 0,
            changed: now,
            spent: Duration::ZERO,
            is_shown: false,
        }
    }

    fn start(&mut self, now: Instant) {
        (self.spent, self.changed) = (self.spent_by(now), now);
        self.running += 1;
    }

    fn finish(&mut self, now: Instant) {
        (self.spent, self.changed) = (self.spent_by(now), now);
        self.running -= 1;
        self.finished += 1;
    }

    fn spent_by(&self, now: Instant) -> Duration {
        match self.running {
            0 => self.spent,
            _ => self.spent + (now - self.changed),
        }
    }

    fn is_over(&self, now: Instant) -> bool {
        self.running == 0 && now - self.changed > PAUSE
    }

    fn text(&self, now: Instant) -> Option<String> {
        let (spent, finished) = (self.spent_by(now), self.finished);
        (self.running > 0 && spent >= PATIENCE).then(|| {
            let seconds = spent.as_secs();
            format!("zluda: compiling kernels: {finished} done, {seconds} s")
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Screen {
    /// Takes escape sequences.
    Ansi,
    Plain,
}

impl Screen {
    fn find() -> Option<Self> {
        let is_wanted = log::log_enabled!(log::Level::Warn) && stderr().is_terminal();
        is_wanted.then(|| match env::var_os("TERM") {
            Some(name) if !name.is_empty() && name != "dumb" => Self::Ansi,
            _ => Self::Plain,
        })
    }

    fn show(self, text: &str, is_update: bool) {
        match self {
            // At the cursor, which stays there, and without wrapping: the program's line is intact.
            Self::Ansi => print(&format!("\x1b7\x1b[?7l{text}\x1b[K\x1b[?7h\x1b8")),
            Self::Plain if is_update => {}
            Self::Plain => print("zluda: compiling kernels, which may take a while\n"),
        }
    }
}

fn print(text: &str) {
    let _ = stderr().write_all(text.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_time_spent_compiling_counts_and_overlaps_count_once() {
        let start = Instant::now();
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        let mut wait = Wait::new(start);
        wait.start(at(0));
        wait.start(at(100));
        wait.finish(at(1400));
        wait.finish(at(1500));
        assert!(!wait.is_over(at(2400)) && wait.text(at(2400)).is_none());

        wait.start(at(2400));
        assert_eq!(wait.text(at(2800)), None);
        assert!(wait.text(at(2900)).unwrap().ends_with("2 done, 2 s"));
        assert!(!wait.is_over(at(9000)));

        wait.finish(at(9000));
        assert_eq!(wait.text(at(9100)), None);
        assert!(wait.is_over(at(10_100)));
    }
}
