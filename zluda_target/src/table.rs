//! The table of processors. The tests of `llvm_zluda` hold it against what LLVM generates.

use crate::{Family, Multiprocessor, Target};

#[rustfmt::skip]
pub static TARGETS: &[Target] = &[
    vega("gfx900", 0x2c).without_dot_products().with_real_time(27),
    vega("gfx906", 0x2f),
    vega("gfx90c", 0x32).without_dot_products().integrated(),

    cdna1("gfx908", 0x30),
    cdna2("gfx90a", 0x3f),
    cdna3("gfx942", 0x4c),
    cdna3("gfx950", 0x4f).with_lds(160 << 10),

    rdna1("gfx1010", 0x33).without_dot_products(),
    rdna1("gfx1011", 0x34),
    rdna1("gfx1012", 0x35),
    rdna1("gfx1013", 0x42).without_dot_products().integrated(),

    rdna2("gfx1030", 0x36),
    rdna2("gfx1031", 0x37),
    rdna2("gfx1032", 0x38),
    rdna2("gfx1033", 0x39).integrated(),
    rdna2("gfx1034", 0x3e),
    rdna2("gfx1035", 0x3d).integrated(),
    rdna2("gfx1036", 0x45).integrated(),

    rdna3("gfx1100", 0x41).with_more_registers(),
    rdna3("gfx1101", 0x46).with_more_registers(),
    rdna3("gfx1102", 0x47),
    rdna3("gfx1103", 0x44).integrated(),

    rdna3_5("gfx1150", 0x43).integrated(),
    rdna3_5("gfx1151", 0x4a).integrated().with_more_registers(),
    rdna3_5("gfx1152", 0x55).integrated(),
    rdna3_5("gfx1153", 0x58).integrated(),

    rdna4("gfx1200", 0x48),
    rdna4("gfx1201", 0x4e),
];

const fn vega(name: &'static str, elf_machine: u8) -> Target {
    Target {
        name,
        family: Family::Vega,
        elf_machine,
        is_integrated: false,
        wave_size: 64,
        lds_bytes: 64 << 10,
        scratch_bytes: scratch(13, 1024, 64),
        real_time_megahertz: 25,
        has_dot_products: true,
        has_transcendental_hazard: false,
        multiprocessor: Multiprocessor {
            simds: 4,
            waves_per_simd: 10,
            vgprs_per_simd: 256,
            vgpr_granule: 4,
            lds_bytes: 64 << 10,
            workgroups: 16,
        },
    }
}

const fn cdna1(name: &'static str, elf_machine: u8) -> Target {
    Target {
        family: Family::Cdna1,
        ..vega(name, elf_machine)
    }
}

const fn cdna2(name: &'static str, elf_machine: u8) -> Target {
    let older = cdna1(name, elf_machine);
    Target {
        family: Family::Cdna2,
        multiprocessor: Multiprocessor {
            waves_per_simd: 8,
            vgprs_per_simd: 512,
            vgpr_granule: 8,
            ..older.multiprocessor
        },
        ..older
    }
}

const fn cdna3(name: &'static str, elf_machine: u8) -> Target {
    Target {
        family: Family::Cdna3,
        real_time_megahertz: 100,
        has_transcendental_hazard: true,
        ..cdna2(name, elf_machine)
    }
}

const fn rdna1(name: &'static str, elf_machine: u8) -> Target {
    Target {
        family: Family::Rdna1,
        wave_size: 32,
        real_time_megahertz: 100,
        scratch_bytes: scratch(13, 1024, 32),
        multiprocessor: Multiprocessor {
            simds: 4,
            waves_per_simd: 20,
            vgprs_per_simd: 1024,
            vgpr_granule: 8,
            lds_bytes: 128 << 10,
            workgroups: 32,
        },
        ..vega(name, elf_machine)
    }
}

const fn rdna2(name: &'static str, elf_machine: u8) -> Target {
    let older = rdna1(name, elf_machine);
    Target {
        family: Family::Rdna2,
        multiprocessor: Multiprocessor {
            waves_per_simd: 16,
            vgpr_granule: 16,
            ..older.multiprocessor
        },
        ..older
    }
}

const fn rdna3(name: &'static str, elf_machine: u8) -> Target {
    Target {
        family: Family::Rdna3,
        scratch_bytes: scratch(15, 256, 32),
        has_transcendental_hazard: true,
        ..rdna2(name, elf_machine)
    }
}

const fn rdna3_5(name: &'static str, elf_machine: u8) -> Target {
    Target {
        has_transcendental_hazard: false,
        ..rdna3(name, elf_machine)
    }
}

const fn rdna4(name: &'static str, elf_machine: u8) -> Target {
    Target {
        family: Family::Rdna4,
        scratch_bytes: scratch(18, 256, 32),
        ..rdna3_5(name, elf_machine).with_more_registers()
    }
}

/// The hardware counts a wave's scratch memory in units of `unit` bytes, in a field of `bits` bits.
const fn scratch(bits: u32, unit: u32, lanes: u32) -> u32 {
    ((1 << bits) - 1) * unit / lanes
}

impl Target {
    const fn integrated(mut self) -> Self {
        self.is_integrated = true;
        self
    }

    const fn without_dot_products(mut self) -> Self {
        self.has_dot_products = false;
        self
    }

    const fn with_more_registers(mut self) -> Self {
        self.multiprocessor.vgprs_per_simd = 1536;
        self.multiprocessor.vgpr_granule = 24;
        self
    }

    const fn with_real_time(mut self, megahertz: u32) -> Self {
        self.real_time_megahertz = megahertz;
        self
    }

    const fn with_lds(mut self, bytes: u32) -> Self {
        (self.lds_bytes, self.multiprocessor.lds_bytes) = (bytes, bytes);
        self
    }
}
