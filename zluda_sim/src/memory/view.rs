//! One worker's view of global memory during one launch.

use std::{collections::BTreeMap, sync::Arc};

use super::{Accessor, AddressSpace, Region};
use crate::machine::{Access, Intent};

/// What the access path needs of a region, without a pointer to follow.
#[derive(Clone, Copy, Default)]
pub(super) struct Window {
    pub address: u64,
    pub len: u64,
    pub host: u64,
    pub writable: bool,
    pub fine_grained: bool,
}

impl Window {
    #[inline(always)]
    pub fn holds(&self, address: u64, bytes: u32) -> bool {
        address.wrapping_sub(self.address) < (self.len + 1).saturating_sub(bytes.into())
    }

    #[inline(always)]
    pub fn allows(&self, intent: Intent) -> bool {
        match intent {
            Intent::Read => true,
            Intent::Write => self.writable,
            Intent::Update { crosses_pcie } => {
                self.writable && (crosses_pcie || !self.fine_grained)
            }
        }
    }
}

/// Keeps every region that it has shown alive, and takes no lock to show one again.
pub struct GlobalView<'a> {
    space: &'a AddressSpace,
    accessor: Accessor,
    seen: BTreeMap<u64, Arc<Region>>,
    recent: [Window; 8],
    oldest: usize,
}

impl<'a> GlobalView<'a> {
    /// A view of `space` and of the regions that only this launch has.
    pub fn new(
        space: &'a AddressSpace,
        accessor: Accessor,
        launch_regions: &[Arc<Region>],
    ) -> Self {
        let seen = launch_regions
            .iter()
            .map(|region| (region.address, region.clone()))
            .collect();
        Self {
            space,
            accessor,
            seen,
            recent: Default::default(),
            oldest: 0,
        }
    }

    /// The region around `address`, or an empty window.
    #[inline(always)]
    pub(super) fn window(&mut self, address: u64) -> Window {
        let inside = |window: &&Window| address.wrapping_sub(window.address) < window.len;
        match self.recent.iter().find(inside) {
            Some(window) => *window,
            None => self.look_up(address).unwrap_or_default(),
        }
    }

    /// The region around `address`, if the device may read it.
    #[inline(always)]
    pub fn region(&mut self, address: u64) -> Option<&Region> {
        let start = Some(self.window(address)).filter(|it| it.len != 0)?.address;
        self.seen.get(&start).map(Arc::as_ref)
    }

    fn look_up(&mut self, address: u64) -> Option<Window> {
        let region = match self.seen_at_or_below(address) {
            Some(region) if region.contains(address) => region,
            _ => {
                let region = self
                    .space
                    .find(address)
                    .filter(|region| self.accessor.reads(region))?;
                // A reserved range grows in place, and its new region holds the same host pages.
                let seen = self.seen.entry(region.address).or_insert(region.clone());
                if seen.host_address() == region.host_address() {
                    *seen = region;
                }
                seen
            }
        };
        let window = Window {
            address: region.address,
            len: region.len,
            host: region.host_address(),
            writable: self.accessor.writes(region),
            fine_grained: region.is_fine_grained() || self.accessor.is_remote(region),
        };
        self.recent[self.oldest] = window;
        self.oldest = (self.oldest + 1) % self.recent.len();
        Some(window)
    }

    fn seen_at_or_below(&self, address: u64) -> Option<&Arc<Region>> {
        self.seen
            .range(..=address)
            .next_back()
            .map(|(_, region)| region)
    }

    /// Says why no window holds an access.
    #[cold]
    pub(super) fn explain_miss(&self, address: u64, access: Access) -> String {
        const NEAR: u64 = 4096;
        let below = [
            self.seen_at_or_below(address).cloned(),
            self.space.at_or_below(address),
        ];
        match below
            .into_iter()
            .flatten()
            .max_by_key(|region| region.address)
        {
            Some(region) if region.contains(address) && !self.accessor.reads(&region) => {
                format!(
                    "to which device {} has not been given access",
                    self.accessor.ordinal
                )
            }
            Some(region) if address - region.address < region.len + NEAR => format!(
                "which ends {} bytes past the {}-byte allocation at {:#x}",
                address + u64::from(access.bytes) - region.address - region.len,
                region.len,
                region.address
            ),
            _ => "which is in no allocation".to_owned(),
        }
    }
}
