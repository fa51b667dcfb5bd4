//! One context's access to the memory of another.
//!
//! HIP grants access to a whole device, which other contexts and pools may rely on. So it is never
//! taken back, and only our record of it ends.

use super::Context;
use crate::error::{Error, Result};
use crate::objects::device::Device;
use crate::objects::handle::Object;

impl Device {
    pub fn can_reach(&self, peer: &Self) -> Result<bool> {
        Ok(self.index != peer.index && self.hip.can_reach(peer.hip)?)
    }
}

impl Context {
    pub fn enable_peer(&self, peer: &Self) -> Result {
        if self.handle == peer.handle {
            return Err(Error::InvalidContext("a context is not its own peer"));
        }
        if !self.device.can_reach(peer.device)? {
            return Err(Error::PeerUnsupported);
        }
        self.device.hip.reach(peer.device.hip)?;
        let mut peers = self.peers.lock();
        if peers.contains(&peer.handle) {
            return Err(Error::PeerAlreadyEnabled);
        }
        peers.push(peer.handle);
        Ok(())
    }

    pub fn disable_peer(&self, peer: &Self) -> Result {
        let mut peers = self.peers.lock();
        let position = peers.iter().position(|&other| other == peer.handle);
        peers.swap_remove(position.ok_or(Error::PeerNotEnabled)?);
        Ok(())
    }

    /// Ends access in both directions.
    pub(in crate::objects) fn forget_peers(&self) {
        self.peers.lock().clear();
        for other in Self::registry().iter() {
            other.peers.lock().retain(|&peer| peer != self.handle);
        }
    }
}
