//! Linux: the files in which amdgpu publishes a GPU's sensors. They are read anew at each call.

use std::path::PathBuf;
use std::{env, fs};

use crate::sensor::{Clock, Sensor};

/// A device's folder in sysfs, if it has one.
pub struct Sensors(Option<PathBuf>);

impl Sensors {
    pub fn new([domain, bus, slot]: [i32; 3], is_software: bool) -> Self {
        let chosen = env::var_os("ZLUDA_SYSFS").filter(|root| !root.is_empty());
        // The software GPU's address is made up, and a real card may be there.
        let root = chosen.or_else(|| (!is_software).then(|| "/sys".into()));
        let folder = format!("bus/pci/devices/{domain:04x}:{bus:02x}:{slot:02x}.0");
        Self(root.map(|root| PathBuf::from(root).join(folder)))
    }

    pub fn read(&self, sensor: Sensor) -> Option<u32> {
        const KILO: u64 = 1000;
        match sensor {
            Sensor::GpuBusy => self.text("gpu_busy_percent")?.parse().ok(),
            Sensor::MemoryBusy => self.text("mem_busy_percent")?.parse().ok(),
            // The channels are the die's edge, its hottest point, and the memory.
            Sensor::Temperature => self.monitor("temp1_input", KILO),
            Sensor::HotspotTemperature => self.monitor("temp2_input", KILO),
            Sensor::SlowdownTemperature => self.monitor("temp1_crit", KILO),
            Sensor::ShutdownTemperature => self.monitor("temp1_emergency", KILO),
            Sensor::MemorySlowdownTemperature => self.monitor("temp3_crit", KILO),
            Sensor::Power => {
                let average = self.monitor("power1_average", KILO);
                average.or_else(|| self.monitor("power1_input", KILO))
            }
            Sensor::PowerLimit => self.monitor("power1_cap", KILO),
            Sensor::DefaultPowerLimit => self.monitor("power1_cap_default", KILO),
            Sensor::LeastPowerLimit => self.monitor("power1_cap_min", KILO),
            Sensor::GreatestPowerLimit => self.monitor("power1_cap_max", KILO),
            Sensor::FanPercent => divide(u64::from(self.monitor("pwm1", 1)?) * 100, 255),
            Sensor::FanRpm => self.monitor("fan1_input", 1),
            Sensor::Clock(Clock::Shader) => self.monitor("freq1_input", KILO * KILO),
            Sensor::Clock(Clock::Memory) => self.monitor("freq2_input", KILO * KILO),
            Sensor::Clock(clock) => {
                let levels = self.levels(clock)?;
                megahertz(levels.lines().find(|line| line.contains('*'))?)
            }
            Sensor::GreatestClock(clock) => self.levels(clock)?.lines().filter_map(megahertz).max(),
            Sensor::PciId => Some((self.hex("device")? << 16) | self.hex("vendor")?),
            Sensor::PciSubsystemId => {
                Some((self.hex("subsystem_device")? << 16) | self.hex("subsystem_vendor")?)
            }
            Sensor::PciClass => self.hex("class"),
        }
    }

    fn text(&self, file: &str) -> Option<String> {
        let text = fs::read_to_string(self.0.as_ref()?.join(file)).ok()?;
        Some(text.trim().to_owned())
    }

    fn hex(&self, file: &str) -> Option<u32> {
        u32::from_str_radix(self.text(file)?.strip_prefix("0x")?, 16).ok()
    }

    /// A number of the hardware monitor, whose folder is numbered across the whole machine.
    fn monitor(&self, file: &str, unit: u64) -> Option<u32> {
        let monitors = fs::read_dir(self.0.as_ref()?.join("hwmon")).ok()?;
        let mut files = monitors.flatten().map(|monitor| monitor.path().join(file));
        let text = files.find_map(|file| fs::read_to_string(file).ok())?;
        divide(text.trim().parse().ok()?, unit)
    }

    /// A line for each speed, such as `1: 2371Mhz *`. The star marks the current one.
    fn levels(&self, clock: Clock) -> Option<String> {
        self.text(match clock {
            Clock::Shader => "pp_dpm_sclk",
            Clock::Memory => "pp_dpm_mclk",
            Clock::Video => "pp_dpm_vclk",
        })
    }
}

fn megahertz(level: &str) -> Option<u32> {
    let speed = level.split_whitespace().nth(1)?.to_ascii_lowercase();
    speed.strip_suffix("mhz")?.parse().ok()
}

/// Rounds to the nearest.
fn divide(value: u64, unit: u64) -> Option<u32> {
    (value.checked_add(unit / 2)? / unit).try_into().ok()
}
