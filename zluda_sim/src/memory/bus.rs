//! A wave's path to memory.
//!
//! An access has two phases. A `select_*` call checks each active lane's address and notes where
//! the host keeps it; `load`, `store` or `update` then moves the data, whatever the space.

use std::{
    ptr,
    sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst},
};

use super::{Buffer, GlobalView, PRIVATE_APERTURE, SHARED_APERTURE, Scratch};
use crate::{
    check::Checker,
    host::Quadword,
    machine::{
        Access, Fault, GARBAGE, Intent, LANES, LaneMask, Row, Space, active_lanes, lane_bit,
    },
};

type Checked<T = ()> = Result<T, Box<Fault>>;

/// A type of which every bit pattern is a value, no larger than a [`Quadword`].
pub trait Unit: bytemuck::Pod {}
impl Unit for u8 {}
impl Unit for i8 {}
impl Unit for u16 {}
impl Unit for i16 {}
impl Unit for u32 {}
impl Unit for u64 {}
impl Unit for [u32; 3] {}
impl Unit for Quadword {}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned<T>(T);

pub struct Bus<'a, 'space> {
    pub global: &'a mut GlobalView<'space>,
    pub checker: &'a mut Checker,
    /// The number in its workgroup of the wave's first work-item.
    wave_start: usize,
    lds: &'a Buffer,
    scratch: &'a Scratch,
    /// Where inactive lanes point, so that a transfer need not tell them apart.
    sink: u64,
    /// Host addresses, each valid for `bytes` bytes while the borrows above last.
    places: [u64; LANES],
    /// The number in its wave of the first lane that runs.
    first_lane: usize,
    bytes: u32,
}

impl<'a, 'space> Bus<'a, 'space> {
    pub fn new(
        global: &'a mut GlobalView<'space>,
        lds: &'a Buffer,
        scratch: &'a Scratch,
        sink: &'a mut Quadword,
        checker: &'a mut Checker,
        wave_start: usize,
    ) -> Self {
        let sink = ptr::from_mut(sink).expose_provenance() as u64;
        Self {
            global,
            checker,
            wave_start,
            lds,
            scratch,
            sink,
            places: [sink; LANES],
            first_lane: 0,
            bytes: 0,
        }
    }

    /// Follows [`Wave::switch_halves`](crate::machine::Wave::switch_halves).
    #[inline(always)]
    pub fn switch_halves(&mut self) {
        self.first_lane ^= LANES;
    }

    /// The number in its workgroup of the first work-item that runs.
    #[inline(always)]
    pub fn first_workitem(&self) -> usize {
        self.wave_start + self.first_lane
    }

    /// The size of LDS, or of a lane's scratch memory.
    #[inline(always)]
    pub fn local_bytes(&self, space: Space) -> u32 {
        self.local(space).1
    }

    #[inline(always)]
    pub fn select_lds(&mut self, offsets: &Row, exec: LaneMask, access: Access) -> Checked {
        self.select_local(Space::Lds, offsets, exec, access)
    }

    #[inline(always)]
    pub fn select_scratch(&mut self, offsets: &Row, exec: LaneMask, access: Access) -> Checked {
        self.select_local(Space::Scratch, offsets, exec, access)
    }

    #[inline(always)]
    fn select_local(&mut self, space: Space, at: &Row, exec: LaneMask, access: Access) -> Checked {
        let (host, len, stride) = self.local(space);
        let limit = (len + 1).saturating_sub(access.bytes);
        let mut outside = 0;
        for lane in 0..LANES {
            outside |= if at.0[lane] < limit {
                0
            } else {
                lane_bit(lane)
            };
        }
        if outside & exec != 0 || matches!(access.intent, Intent::Update { .. }) {
            return self.select_each(exec, access, &|lane| (space, at.0[lane].into()));
        }
        self.select(exec, access, |lane| {
            host + u64::from(at.0[lane].wrapping_add(lane as u32 * stride))
        });
        Ok(())
    }

    /// Selects `bases[lane] + offset`. A flat access takes its space from the base alone.
    #[inline(always)]
    pub fn select_global(
        &mut self,
        bases: &[u64; LANES],
        offset: i32,
        flat: bool,
        exec: LaneMask,
        access: Access,
    ) -> Checked {
        let address = |lane: usize| bases[lane].wrapping_add_signed(offset.into());
        let window = self
            .global
            .window(address(exec.trailing_zeros() as usize % LANES));
        let mut outside = 0;
        for lane in 0..LANES {
            outside |= if window.holds(address(lane), access.bytes) {
                0
            } else {
                lane_bit(lane)
            };
        }
        let plain = !matches!(access.intent, Intent::Update { .. });
        if outside & exec == 0 && plain && window.allows(access.intent) {
            let shift = window.host.wrapping_sub(window.address);
            self.select(exec, access, |lane| address(lane).wrapping_add(shift));
            return Ok(());
        }
        self.select_each(exec, access, &|lane| match bases[lane] & !0xffff_ffff {
            SHARED_APERTURE if flat => (Space::Lds, address(lane) & 0xffff_ffff),
            PRIVATE_APERTURE if flat => (Space::Scratch, address(lane) & 0xffff_ffff),
            _ => (Space::Global, address(lane)),
        })
    }

    /// Selects global memory to read, for lane 0 alone.
    pub fn select_uniform(&mut self, address: u64, bytes: u32) -> Checked {
        let intent = Intent::Read;
        self.select_each(1, Access { bytes, intent }, &|_| (Space::Global, address))
    }

    #[inline(always)]
    fn select(&mut self, exec: LaneMask, access: Access, place: impl Fn(usize) -> u64) {
        for lane in 0..LANES {
            self.places[lane] = if exec & lane_bit(lane) != 0 {
                place(lane)
            } else {
                self.sink
            };
        }
        self.bytes = access.bytes;
    }

    /// The general path, and the only one that reports faults.
    fn select_each(
        &mut self,
        exec: LaneMask,
        access: Access,
        address: &dyn Fn(usize) -> (Space, u64),
    ) -> Checked {
        (self.places, self.bytes) = ([self.sink; LANES], access.bytes);
        for lane in active_lanes(exec) {
            let (space, address) = address(lane);
            self.places[lane] = self.locate(lane, space, address, access)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn locate(&mut self, lane: usize, space: Space, address: u64, access: Access) -> Checked<u64> {
        let in_wave = self.first_lane + lane;
        let bad = |reason| {
            Box::new(Fault::BadAccess {
                lane: in_wave,
                access,
                space,
                address,
                reason,
            })
        };
        let lost = |memory| {
            Box::new(Fault::LostAtomic {
                lane: in_wave,
                address,
                memory,
            })
        };
        let atomic = matches!(access.intent, Intent::Update { .. });
        if atomic && address & u64::from(access.bytes - 1) != 0 {
            return Err(bad("which is misaligned".to_owned()));
        }
        if space != Space::Global {
            let (host, len, stride) = self.local(space);
            return if address + u64::from(access.bytes) > len.into() {
                Err(bad(format!("but has only {len} bytes of {space}")))
            } else if atomic && space == Space::Scratch && access.bytes == 8 {
                Err(lost("scratch"))
            } else {
                Ok(host + lane as u64 * u64::from(stride) + address)
            };
        }
        let window = self.global.window(address);
        if !window.holds(address, access.bytes) {
            Err(bad(self.global.explain_miss(address, access)))
        } else if window.allows(access.intent) {
            Ok(window.host + (address - window.address))
        } else if window.writable {
            Err(lost("fine-grained memory"))
        } else {
            Err(bad("which is read-only".to_owned()))
        }
    }

    /// The host address of LDS or scratch, its size, and the distance between lanes.
    #[inline(always)]
    fn local(&self, space: Space) -> (u64, u32, u32) {
        let (buffer, len, stride) = match space {
            Space::Scratch => (
                &self.scratch.buffer,
                self.scratch.bytes,
                self.scratch.stride,
            ),
            _ => (self.lds, self.lds.len() as u32, 0),
        };
        let start = buffer.start().expose_provenance() + self.first_lane * stride as usize;
        (start as u64, len, stride)
    }

    #[inline(always)]
    fn place<T>(&self, lane: usize) -> *mut T {
        assert!(
            size_of::<T>() == self.bytes as usize,
            "a transfer must match its selection"
        );
        ptr::with_exposed_provenance_mut(self.places[lane] as usize)
    }

    #[inline(always)]
    pub fn load<T: Unit>(&self, lane: usize) -> T {
        // SAFETY: the place is valid for a `T`. Kernels may race, so the access is volatile.
        unsafe { self.place::<Unaligned<T>>(lane).read_volatile().0 }
    }

    #[inline(always)]
    pub fn store<T: Unit>(&self, lane: usize, value: T) {
        // SAFETY: as in `load`.
        unsafe {
            self.place::<Unaligned<T>>(lane)
                .write_volatile(Unaligned(value))
        }
    }

    /// Atomically replaces the selected word or pair, and returns what it held.
    pub fn update(&self, lane: usize, change: impl Fn(u64) -> u64) -> u64 {
        assert!(self.places[lane].is_multiple_of(self.bytes.into()));
        if self.bytes == 4 {
            // SAFETY: the place is valid and aligned.
            let cell = unsafe { AtomicU32::from_ptr(self.place(lane)) };
            cell.update(SeqCst, SeqCst, |old| change(old.into()) as u32)
                .into()
        } else {
            // SAFETY: as above.
            let cell = unsafe { AtomicU64::from_ptr(self.place(lane)) };
            cell.update(SeqCst, SeqCst, change)
        }
    }

    /// A scalar load. The compiler widens these to a power of two where alignment makes that
    /// safe, so an aligned one may run past the end of an allocation, and reads garbage there.
    #[inline]
    pub fn load_uniform(&mut self, address: u64, words: &mut [u32]) -> Checked {
        let access = Access {
            bytes: size_of_val(words) as u32,
            intent: Intent::Read,
        };
        let window = self.global.window(address);
        let host = ptr::with_exposed_provenance::<u8>(window.host as usize)
            .wrapping_add(address.wrapping_sub(window.address) as usize);
        if window.holds(address, access.bytes) {
            for (index, word) in words.iter_mut().enumerate() {
                // SAFETY: the window holds all the words.
                *word = unsafe { host.cast::<Unaligned<u32>>().add(index).read_volatile().0 };
            }
        } else if window.holds(address, 1)
            && address.is_multiple_of(access.bytes.next_power_of_two().into())
        {
            words.fill(GARBAGE);
            let inside = (window.address + window.len - address) as usize;
            for (index, byte) in bytemuck::cast_slice_mut(words)[..inside]
                .iter_mut()
                .enumerate()
            {
                // SAFETY: the window holds these bytes.
                *byte = unsafe { host.add(index).read_volatile() };
            }
        } else {
            let reason = self.global.explain_miss(address, access);
            return Err(Fault::BadAccess {
                lane: 0,
                access,
                space: Space::Global,
                address,
                reason,
            }
            .into());
        }
        Ok(())
    }
}
