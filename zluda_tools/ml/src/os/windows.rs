//! Windows, where only AMD's own management libraries reach a GPU's sensors. We read none.

use crate::sensor::Sensor;

pub struct Sensors;

impl Sensors {
    pub fn new(_pci_address: [i32; 3], _is_software: bool) -> Self {
        Self
    }

    pub fn read(&self, _: Sensor) -> Option<u32> {
        None
    }
}
