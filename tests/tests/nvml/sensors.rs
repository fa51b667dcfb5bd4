//! Sensors, from a mock of sysfs. Its names and units are those of the kernel's manual for amdgpu.

use std::fs;
use std::path::PathBuf;

use crate::support::*;

const CARD: &[(&str, &str)] = &[
    ("vendor", "0x1002"),
    ("device", "0x744c"),
    ("subsystem_vendor", "0x1da2"),
    ("subsystem_device", "0x471e"),
    ("class", "0x038000"),
    ("gpu_busy_percent", "93"),
    ("mem_busy_percent", "41"),
    (
        "pp_dpm_sclk",
        "S: 19Mhz\n0: 500Mhz\n1: 1800Mhz *\n2: 2371Mhz ",
    ),
    ("pp_dpm_mclk", "0: 96Mhz\n1: 772Mhz *\n2: 1249Mhz"),
    ("pp_dpm_vclk", "0: 513MHz *\n1: 2934MHz"),
    ("hwmon/hwmon7/temp1_input", "61600"),
    ("hwmon/hwmon7/temp2_input", "75000"),
    ("hwmon/hwmon7/temp1_crit", "100000"),
    ("hwmon/hwmon7/temp1_emergency", "105000"),
    ("hwmon/hwmon7/temp3_crit", "108000"),
    ("hwmon/hwmon7/power1_average", "212000000"),
    ("hwmon/hwmon7/power1_input", "230000000"),
    ("hwmon/hwmon7/power1_cap", "291000000"),
    ("hwmon/hwmon7/power1_cap_default", "303000000"),
    ("hwmon/hwmon7/power1_cap_min", "261000000"),
    ("hwmon/hwmon7/power1_cap_max", "350000000"),
    ("hwmon/hwmon7/pwm1", "102"),
    ("hwmon/hwmon7/fan1_input", "1320"),
    ("hwmon/hwmon7/freq1_input", "1800000000"),
    ("hwmon/hwmon7/freq2_input", "772000000"),
];

fn file(name: &str) -> PathBuf {
    let root = PathBuf::from(std::env::var_os("ZLUDA_SYSFS").unwrap());
    root.join("bus/pci/devices/0000:02:00.0").join(name)
}

fn write(name: &str, text: &str) {
    fs::create_dir_all(file(name).parent().unwrap()).unwrap();
    fs::write(file(name), format!("{text}\n")).unwrap();
}

/// Gives `body` the second device, which alone has files.
fn with_card(body: impl FnOnce(nvmlDevice_t)) {
    // The child ends without destructors, so only the parent makes a folder.
    let folder = (!zluda_tests::is_isolated()).then(|| tempfile::tempdir().unwrap());
    let root = folder.as_ref().map(|folder| folder.path().to_owned());
    initialised(&[("ZLUDA_SYSFS", &root.unwrap_or_default())], || {
        CARD.iter().for_each(|(name, text)| write(name, text));
        body(device(1));
    });
}

fn readings(device: nvmlDevice_t) -> [nvmlReturn_t; 8] {
    code!([
        nvmlDeviceGetUtilizationRates(device, &mut Default::default()),
        nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &mut 0),
        nvmlDeviceGetPowerUsage(device, &mut 0),
        nvmlDeviceGetEnforcedPowerLimit(device, &mut 0),
        nvmlDeviceGetNumFans(device, &mut 0),
        nvmlDeviceGetFanSpeed(device, &mut 0),
        nvmlDeviceGetClockInfo(device, NVML_CLOCK_SM, &mut 0),
        nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_SM, &mut 0),
    ])
}

#[test]
fn utilisation_is_read_anew_at_each_call() {
    with_card(|card| {
        let rates = || {
            let rates: nvmlUtilization_t = get!(|it| nvmlDeviceGetUtilizationRates(card, it));
            [rates.gpu, rates.memory]
        };
        assert_eq!(rates(), [93, 41]);
        write("gpu_busy_percent", "0");
        assert_eq!(rates(), [0, 41]);
    });
}

#[test]
fn temperatures_are_in_whole_degrees() {
    with_card(|card| {
        let edge = NVML_TEMPERATURE_GPU;
        assert_eq!(get!(|it| nvmlDeviceGetTemperature(card, edge, it)), 62);
        let mut hottest = nvmlTemperature_t {
            version: version::<nvmlTemperature_t>(1),
            sensorType: NVML_TEMPERATURE_GPU_MAX,
            temperature: 0,
        };
        ok!(nvmlDeviceGetTemperatureV(card, &mut hottest));
        assert_eq!(hottest.temperature, 75);
        let limits = [
            NVML_TEMPERATURE_THRESHOLD_SLOWDOWN,
            NVML_TEMPERATURE_THRESHOLD_SHUTDOWN,
            NVML_TEMPERATURE_THRESHOLD_MEM_MAX,
        ];
        let limits =
            limits.map(|kind| get!(|it| nvmlDeviceGetTemperatureThreshold(card, kind, it)));
        assert_eq!(limits, [100, 105, 108]);
    });
}

#[test]
fn power_is_in_milliwatts_and_averaged_where_possible() {
    with_card(|card| {
        let power = || get!(|power| nvmlDeviceGetPowerUsage(card, power));
        assert_eq!(power(), 212_000);
        fs::remove_file(file("hwmon/hwmon7/power1_average")).unwrap();
        assert_eq!(power(), 230_000);

        let mut least = 0;
        let limits = [
            get!(|it| nvmlDeviceGetPowerManagementLimit(card, it)),
            get!(|it| nvmlDeviceGetEnforcedPowerLimit(card, it)),
            get!(|it| nvmlDeviceGetPowerManagementDefaultLimit(card, it)),
            get!(|it| nvmlDeviceGetPowerManagementLimitConstraints(card, &mut least, it)),
            least,
        ];
        assert_eq!(limits, [291_000, 291_000, 303_000, 350_000, 261_000]);
    });
}

#[test]
fn the_fan_is_in_percent_and_revolutions() {
    with_card(|card| {
        assert_eq!(get!(|count| nvmlDeviceGetNumFans(card, count)), 1);
        assert_eq!(get!(|speed| nvmlDeviceGetFanSpeed(card, speed)), 40);
        assert_eq!(get!(|speed| nvmlDeviceGetFanSpeed_v2(card, 0, speed)), 40);
        let mut fan = nvmlFanSpeedInfo_t {
            version: version::<nvmlFanSpeedInfo_t>(1),
            ..Default::default()
        };
        ok!(nvmlDeviceGetFanSpeedRPM(card, &mut fan));
        assert_eq!(fan.speed, 1320);
    });
}

#[test]
fn clocks_are_in_megahertz() {
    with_card(|card| {
        for (kind, current, greatest) in [
            (NVML_CLOCK_GRAPHICS, 1800, 2371),
            (NVML_CLOCK_SM, 1800, 2371),
            (NVML_CLOCK_MEM, 772, 1249),
            (NVML_CLOCK_VIDEO, 513, 2934),
        ] {
            let clocks = [
                get!(|it| nvmlDeviceGetClockInfo(card, kind, it)),
                get!(|it| nvmlDeviceGetClock(card, kind, NVML_CLOCK_ID_CURRENT, it)),
                get!(|it| nvmlDeviceGetMaxClockInfo(card, kind, it)),
            ];
            assert_eq!(clocks, [current, current, greatest]);
        }
    });
}

#[test]
fn pci_numbers_have_the_vendor_in_their_low_half() {
    with_card(|card| {
        let mut pci = nvmlPciInfoExt_t {
            version: version::<nvmlPciInfoExt_t>(1),
            ..Default::default()
        };
        ok!(nvmlDeviceGetPciInfoExt(card, &mut pci));
        assert_eq!(text(&pci.busId), "00000000:02:00.0");
        assert_eq!(
            [
                pci.pciDeviceId,
                pci.pciSubSystemId,
                pci.baseClass,
                pci.subClass
            ],
            [0x744c_1002, 0x471e_1da2, 3, 0x80]
        );
    });
}

#[test]
fn an_unknown_sensor_is_an_invalid_argument() {
    with_card(|card| {
        let codes = code!([
            nvmlDeviceGetTemperature(card, NVML_TEMPERATURE_COUNT, &mut 0),
            nvmlDeviceGetTemperatureThreshold(card, NVML_TEMPERATURE_THRESHOLD_COUNT, &mut 0),
            nvmlDeviceGetFanSpeed_v2(card, 1, &mut 0),
            nvmlDeviceGetClockInfo(card, NVML_CLOCK_COUNT, &mut 0),
            nvmlDeviceGetClock(card, NVML_CLOCK_SM, NVML_CLOCK_ID_COUNT, &mut 0),
        ]);
        assert_eq!(codes, [NVML_ERROR_INVALID_ARGUMENT; 5]);
    });
}

#[test]
fn a_file_that_is_missing_or_makes_no_sense_is_no_source() {
    with_card(|card| {
        assert_eq!(readings(card), [NVML_SUCCESS; 8]);
        assert_eq!(readings(device(0)), [NVML_ERROR_NOT_SUPPORTED; 8]);
        for nonsense in ["", "N/A", "-1", "18446744073709551615"] {
            CARD.iter().for_each(|(name, _)| write(name, nonsense));
            assert_eq!(readings(card), [NVML_ERROR_NOT_SUPPORTED; 8], "{nonsense}");
        }
    });
}

#[test]
fn the_software_gpu_has_no_sensors() {
    initialised(&[], || {
        assert_eq!(readings(device(0)), [NVML_ERROR_NOT_SUPPORTED; 8]);
    });
}
