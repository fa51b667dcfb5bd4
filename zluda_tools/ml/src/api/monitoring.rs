//! What a device is doing: memory, utilisation, temperature, power, fan and clocks.

use super::prelude::*;
use crate::sensor::Clock;

pub fn nvmlDeviceGetMemoryInfo(device: &Device, out: Out<nvmlMemory_t>) -> Result {
    out.set(device.memory()?)
}

/// HIP does not tell what the system has reserved from what programs use.
pub fn nvmlDeviceGetMemoryInfo_v2(device: &Device, out: &mut nvmlMemory_v2_t) -> Result {
    let nvmlMemory_t { total, free, used } = device.memory()?;
    (out.total, out.reserved, out.free, out.used) = (total, 0, free, used);
    Ok(())
}

pub fn nvmlDeviceGetUtilizationRates(device: &Device, out: Out<nvmlUtilization_t>) -> Result {
    out.set(nvmlUtilization_t {
        gpu: device.read(Sensor::GpuBusy)?,
        memory: device.read(Sensor::MemoryBusy)?,
    })
}

pub fn nvmlDeviceGetTemperature(
    device: &Device,
    place: nvmlTemperatureSensors_t,
    out: Out<c_uint>,
) -> Result {
    out.set(temperature(device, place)?)
}

pub fn nvmlDeviceGetTemperatureV(device: &Device, query: &mut nvmlTemperature_t) -> Result {
    let degrees = temperature(device, query.sensorType)?;
    query.temperature = degrees.try_into().or(Err(NVML_ERROR_NOT_SUPPORTED))?;
    Ok(())
}

fn temperature(device: &Device, place: nvmlTemperatureSensors_t) -> Result<c_uint> {
    device.read(match place {
        NVML_TEMPERATURE_GPU => Sensor::Temperature,
        NVML_TEMPERATURE_GPU_MAX => Sensor::HotspotTemperature,
        _ => return Err(NVML_ERROR_INVALID_ARGUMENT),
    })
}

pub fn nvmlDeviceGetTemperatureThreshold(
    device: &Device,
    threshold: nvmlTemperatureThresholds_t,
    out: Out<c_uint>,
) -> Result {
    require(threshold.0 < NVML_TEMPERATURE_THRESHOLD_COUNT.0)?;
    out.set(device.read(match threshold {
        NVML_TEMPERATURE_THRESHOLD_SHUTDOWN => Sensor::ShutdownTemperature,
        NVML_TEMPERATURE_THRESHOLD_SLOWDOWN => Sensor::SlowdownTemperature,
        NVML_TEMPERATURE_THRESHOLD_MEM_MAX => Sensor::MemorySlowdownTemperature,
        _ => return Err(NVML_ERROR_NOT_SUPPORTED),
    })?)
}

pub fn nvmlDeviceGetPowerUsage(device: &Device, out: Out<c_uint>) -> Result {
    out.set(device.read(Sensor::Power)?)
}

pub fn nvmlDeviceGetPowerManagementLimit(device: &Device, out: Out<c_uint>) -> Result {
    out.set(device.read(Sensor::PowerLimit)?)
}

pub use nvmlDeviceGetPowerManagementLimit as nvmlDeviceGetEnforcedPowerLimit;

pub fn nvmlDeviceGetPowerManagementDefaultLimit(device: &Device, out: Out<c_uint>) -> Result {
    out.set(device.read(Sensor::DefaultPowerLimit)?)
}

pub fn nvmlDeviceGetPowerManagementLimitConstraints(
    device: &Device,
    least: Out<c_uint>,
    greatest: Out<c_uint>,
) -> Result {
    least.set(device.read(Sensor::LeastPowerLimit)?)?;
    greatest.set(device.read(Sensor::GreatestPowerLimit)?)
}

/// amdgpu shows all the fans of a card as one.
pub fn nvmlDeviceGetNumFans(device: &Device, count: Out<c_uint>) -> Result {
    (device.read(Sensor::FanPercent)).or_else(|_| device.read(Sensor::FanRpm))?;
    count.set(1)
}

pub fn nvmlDeviceGetFanSpeed(device: &Device, out: Out<c_uint>) -> Result {
    out.set(device.read(Sensor::FanPercent)?)
}

pub fn nvmlDeviceGetFanSpeed_v2(device: &Device, fan: c_uint, out: Out<c_uint>) -> Result {
    require(fan == 0)?;
    nvmlDeviceGetFanSpeed(device, out)
}

pub fn nvmlDeviceGetFanSpeedRPM(device: &Device, query: &mut nvmlFanSpeedInfo_t) -> Result {
    require(query.fan == 0)?;
    query.speed = device.read(Sensor::FanRpm)?;
    Ok(())
}

pub fn nvmlDeviceGetClockInfo(device: &Device, kind: nvmlClockType_t, out: Out<c_uint>) -> Result {
    out.set(device.read(Sensor::Clock(clock(kind)?))?)
}

pub fn nvmlDeviceGetMaxClockInfo(
    device: &Device,
    kind: nvmlClockType_t,
    out: Out<c_uint>,
) -> Result {
    out.set(device.read(Sensor::GreatestClock(clock(kind)?))?)
}

pub fn nvmlDeviceGetClock(
    device: &Device,
    kind: nvmlClockType_t,
    id: nvmlClockId_t,
    out: Out<c_uint>,
) -> Result {
    let clock = clock(kind)?;
    require(id.0 < NVML_CLOCK_ID_COUNT.0)?;
    match id {
        NVML_CLOCK_ID_CURRENT => out.set(device.read(Sensor::Clock(clock))?),
        _ => Err(NVML_ERROR_NOT_SUPPORTED),
    }
}

fn clock(kind: nvmlClockType_t) -> Result<Clock> {
    match kind {
        NVML_CLOCK_GRAPHICS | NVML_CLOCK_SM => Ok(Clock::Shader),
        NVML_CLOCK_MEM => Ok(Clock::Memory),
        NVML_CLOCK_VIDEO => Ok(Clock::Video),
        _ => Err(NVML_ERROR_INVALID_ARGUMENT),
    }
}
