//! What the operating system may know of a GPU, in NVML's units.

#[derive(Clone, Copy)]
pub enum Sensor {
    /// Percent.
    GpuBusy,
    MemoryBusy,

    /// Degrees Celsius.
    Temperature,
    HotspotTemperature,
    SlowdownTemperature,
    ShutdownTemperature,
    MemorySlowdownTemperature,

    /// Milliwatts.
    Power,
    PowerLimit,
    DefaultPowerLimit,
    LeastPowerLimit,
    GreatestPowerLimit,

    FanPercent,
    FanRpm,

    /// Megahertz.
    Clock(Clock),
    GreatestClock(Clock),

    /// The device's number in the high half, and its vendor's in the low.
    PciId,
    PciSubsystemId,
    /// A byte each for the class, subclass and interface.
    PciClass,
}

#[derive(Clone, Copy)]
pub enum Clock {
    Shader,
    Memory,
    Video,
}
