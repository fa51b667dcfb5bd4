//! A HIP device: its limits, and waiting for it.

use hip_sys::*;

use super::Result;
use super::runtime::{Runtime, process_is_exiting};

#[derive(Clone, Copy)]
pub struct Device {
    runtime: &'static Runtime,
    ordinal: i32,
}

impl Device {
    pub(super) fn new(runtime: &'static Runtime, ordinal: i32) -> Self {
        Self { runtime, ordinal }
    }

    pub(super) fn call(
        self,
        function: &'static str,
        call: impl FnOnce(&Hip) -> hipError_t,
    ) -> Result {
        // SAFETY: HIP checks the ordinal.
        unsafe { call!(self.runtime, hipSetDevice(self.ordinal)) }?;
        self.runtime.call(function, call)
    }

    /// Has the software GPU count this thread's next launches. AMD's runtime has no such counts.
    pub fn tally_launches(self, tally: Option<&'static sim::Tally>) {
        self.runtime.tally_launches.inspect(|choose| choose(tally));
    }

    pub(super) fn checks(self) -> Option<sim::Checks> {
        self.runtime.checks
    }

    /// Fails if a kernel is known to have faulted.
    pub fn check_health(self) -> Result {
        self.runtime.check_health()
    }

    pub fn synchronize(self) -> Result {
        // SAFETY: The call has no arguments.
        unsafe { call!(self, hipDeviceSynchronize()) }
    }

    /// Waits for the work that may use something that is about to be released.
    pub fn drain(self) -> Result {
        if process_is_exiting() {
            return Ok(());
        }
        self.synchronize()
    }

    pub(super) fn location(self) -> hipMemLocation {
        hipMemLocation {
            type_: hipMemLocationType::hipMemLocationTypeDevice,
            id: self.ordinal,
        }
    }

    pub fn has_virtual_memory(self) -> bool {
        let (mut has, attribute) = (
            0,
            hipDeviceAttribute_t::hipDeviceAttributeVirtualMemoryManagementSupported,
        );
        // SAFETY: The pointer is to a local.
        unsafe {
            call!(
                self,
                hipDeviceGetAttribute(&mut has, attribute, self.ordinal)
            )
        }
        .is_ok()
            && has != 0
    }

    pub fn can_reach(self, peer: Self) -> Result<bool> {
        let mut can = 0;
        // SAFETY: The pointer is to a local.
        unsafe {
            call!(
                self,
                hipDeviceCanAccessPeer(&mut can, self.ordinal, peer.ordinal)
            )
        }?;
        Ok(can != 0)
    }

    /// Lets this device's kernels reach the memory of `peer`, from now on.
    pub fn reach(self, peer: Self) -> Result {
        // SAFETY: HIP checks the ordinal.
        match unsafe { call!(self, hipDeviceEnablePeerAccess(peer.ordinal, 0)) } {
            Err(error) if error.code == hipError_t::hipErrorPeerAccessAlreadyEnabled => Ok(()),
            result => result,
        }
    }

    /// The free and the total memory, in bytes.
    pub fn memory_info(self) -> Result<(usize, usize)> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: The pointers are to locals.
        unsafe { call!(self, hipMemGetInfo(&mut free, &mut total)) }?;
        Ok((free, total))
    }

    /// The least and the greatest. A greater priority is a lower number.
    pub fn stream_priorities(self) -> Result<(i32, i32)> {
        let (mut least, mut greatest) = (0, 0);
        // SAFETY: The pointers are to locals.
        unsafe {
            call!(
                self,
                hipDeviceGetStreamPriorityRange(&mut least, &mut greatest)
            )
        }?;
        Ok((least, greatest))
    }

    /// The stack size above which this HIP would give less than it was asked for, in silence.
    pub fn silent_stack_cap(self) -> Option<usize> {
        // The cap went in a patch release of 6.4, which the version number does not show.
        (self.runtime.version <= (6, 4)).then_some(16 * 1024)
    }

    /// Before HIP 7.1, an import takes a file descriptor's address.
    pub(super) fn takes_descriptor_by_value(self) -> bool {
        self.runtime.version >= (7, 1)
    }

    /// Sets the whole stack of each lane, for kernels whose stack is dynamic.
    pub fn set_stack_size(self, bytes: usize) -> Result {
        let limit = hipLimit_t::hipLimitStackSize;
        // SAFETY: HIP checks the size.
        unsafe { call!(self, hipDeviceSetLimit(limit, bytes)) }
    }
}
