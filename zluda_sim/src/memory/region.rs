//! A range of device addresses, and the host memory behind it.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use hip_sys::sim::{Object, ObjectKind};

use super::{Buffer, Devices, Pages, SharedName, SharedPages, Watch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Device {
        ordinal: usize,
    },
    /// Another process's device memory.
    Imported {
        ordinal: usize,
    },
    /// Part of a reserved range. Where nothing is mapped, no device has any right.
    Virtual {
        ordinal: usize,
        readers: Devices,
        writers: Devices,
    },
    Pinned {
        fine_grained: bool,
    },
    Managed,
    Registered,
    /// A segment of a code object, or a launch's arguments.
    Runtime {
        writable: bool,
    },
}

pub struct Region {
    pub address: u64,
    pub len: u64,
    pub kind: Kind,
    /// Present once the program has asked for it.
    pub watch: OnceLock<Watch>,
    host: usize,
    storage: Storage,
}

/// What keeps a region's bytes alive.
enum Storage {
    Program,
    Heap { _buffer: Buffer },
    Reservation { _pages: Arc<Pages> },
    Shared(SharedPages),
}

impl Region {
    pub fn new(address: u64, storage: Buffer, kind: Kind) -> Self {
        let (host, len) = (storage.start().expose_provenance(), storage.len() as u64);
        Self {
            address,
            len,
            kind,
            host,
            storage: Storage::Heap { _buffer: storage },
            watch: OnceLock::new(),
        }
    }

    pub fn shared(address: u64, shared: SharedPages, kind: Kind) -> Self {
        let (host, len) = (
            shared.pages.start().expose_provenance(),
            shared.pages.len() as u64,
        );
        Self {
            address,
            len,
            kind,
            host,
            storage: Storage::Shared(shared),
            watch: OnceLock::new(),
        }
    }

    /// The `part` of a reservation that starts at `base`, and that the host keeps in `pages`.
    pub fn reserved(base: u64, pages: Arc<Pages>, part: Range<usize>, kind: Kind) -> Self {
        assert!(part.end <= pages.len());
        Self {
            address: base + part.start as u64,
            len: part.len() as u64,
            kind,
            host: pages.start().expose_provenance() + part.start,
            storage: Storage::Reservation { _pages: pages },
            watch: OnceLock::new(),
        }
    }

    pub fn shared_name(&self) -> Option<SharedName> {
        match &self.storage {
            Storage::Shared(shared) => Some(shared.name),
            _ => None,
        }
    }

    /// # Safety
    /// The `len` bytes at `host` must stay valid for as long as the region is accessed.
    pub unsafe fn registered(address: u64, host: *mut u8, len: u64) -> Self {
        let host = host.expose_provenance();
        Self {
            address,
            len,
            kind: Kind::Registered,
            host,
            storage: Storage::Program,
            watch: OnceLock::new(),
        }
    }

    pub fn host_address(&self) -> u64 {
        self.host as u64
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.len
    }

    /// Where the host keeps the `len` bytes at `address`, if all are in the region.
    pub fn locate(&self, address: u64, len: u64) -> Option<*mut u8> {
        let offset = address.checked_sub(self.address)?;
        (offset.checked_add(len)? <= self.len)
            .then(|| std::ptr::with_exposed_provenance_mut(self.host + offset as usize))
    }

    pub fn as_object(&self) -> Object {
        let whole = Object {
            address: self.address,
            bytes: self.len,
            kind: ObjectKind::Allocation,
        };
        (self.watch.get()).map_or(whole, |watch| watch.as_object(self.address))
    }

    pub fn is_writable(&self) -> bool {
        self.kind != Kind::Runtime { writable: false }
    }

    pub fn is_fine_grained(&self) -> bool {
        matches!(
            self.kind,
            Kind::Pinned { fine_grained: true } | Kind::Managed | Kind::Registered
        )
    }
}
