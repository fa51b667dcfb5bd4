//! A file that grows by lines, each of which outlives the process from the moment it is written.
//!
//! A system call for each line would cost more than most calls to the driver do. So lines are copied
//! into a shared mapping, whose pages belong to the system. The file is first filled with spaces
//! ahead of them: JSON ignores those, and a full disk is then an error of that write, and not a
//! signal at some later store.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use memmap2::{MmapMut, MmapOptions};
use zluda_files::without_size_signal;

use crate::os;

/// A window is as large as the file, within these bounds.
const MIN_WINDOW_BYTES: u64 = 16 << 10;
const MAX_WINDOW_BYTES: u64 = 1 << 20;

pub struct LogFile {
    file: File,
    /// Of the last line.
    end: u64,
    is_mapping: bool,
    /// Reaches to the end of the spaces.
    window: Option<Window>,
}

struct Window {
    start: u64,
    bytes: MmapMut,
}

impl LogFile {
    /// `file` must be empty.
    pub fn new(file: File) -> Self {
        Self {
            is_mapping: os::overwrites_in_place(&file),
            file,
            end: 0,
            window: None,
        }
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// Makes the text from `start` on the end of the file. If that fails, the file ends at `start`.
    pub fn write_from(&mut self, start: u64, text: &[u8]) -> io::Result<()> {
        self.end = start;
        self.write(text).inspect_err(|_| self.stop_mapping())?;
        self.end += text.len() as u64;
        Ok(())
    }

    /// Cuts off the spaces. Later lines are written by system calls.
    pub fn stop_mapping(&mut self) {
        (self.window, self.is_mapping) = (None, false);
        // If they stay, the file is as after a crash.
        let _ = self.file.set_len(self.end);
    }

    fn write(&mut self, text: &[u8]) -> io::Result<()> {
        if self.is_mapping && self.room(text.len()).is_none() && self.slide(text.len()).is_err() {
            // This file system maps no files, or has room only for a little more.
            self.stop_mapping();
        }
        if let Some(room) = self.room(text.len()) {
            room.copy_from_slice(text);
            return Ok(());
        }
        self.file.seek(SeekFrom::Start(self.end))?;
        without_size_signal(|| self.file.write_all(text))
    }

    fn room(&mut self, length: usize) -> Option<&mut [u8]> {
        let window = self.window.as_mut()?;
        let offset = self.end.checked_sub(window.start)? as usize;
        window.bytes.get_mut(offset..offset + length)
    }

    /// Moves the window to the end, with room for `length` bytes at least.
    fn slide(&mut self, length: usize) -> io::Result<()> {
        static SPACES: [u8; 64 << 10] = [b' '; _];
        self.window = None;
        let size = self
            .end
            .clamp(MIN_WINDOW_BYTES, MAX_WINDOW_BYTES)
            .max(length as u64);
        let filled = self.file.seek(SeekFrom::End(0))?;
        for offset in (filled..self.end + size).step_by(SPACES.len()) {
            let missing = (self.end + size - offset) as usize;
            without_size_signal(|| self.file.write_all(&SPACES[..missing.min(SPACES.len())]))?;
        }
        let mut options = MmapOptions::new();
        // SAFETY: We created the file, and no other process of ours opens it for writing.
        let bytes = unsafe {
            options
                .offset(self.end)
                .len(size as usize)
                .map_mut(&self.file)
        }?;
        self.window = Some(Window {
            start: self.end,
            bytes,
        });
        Ok(())
    }
}
