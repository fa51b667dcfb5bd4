//! The names that other families have for RDNA 3's instructions.

use std::borrow::Cow;

/// Parts of mnemonics, and what takes their place. They apply in order.
type Replacements = &'static [(&'static str, &'static str)];

pub struct Spelling(&'static [Replacements]);

impl Spelling {
    /// The name under which an instruction is implemented.
    pub fn canonical<'a>(&self, mnemonic: &'a str) -> Cow<'a, str> {
        let mut name = Cow::Borrowed(mnemonic);
        for (own, canonical) in self.0.iter().copied().flatten() {
            if name.contains(own) {
                name = name.replace(own, canonical).into();
            }
        }
        name
    }
}

pub const CDNA: Spelling = Spelling(&[FROM_GCN, ONLY_CDNA]);
pub const RDNA1_AND_2: Spelling = Spelling(&[FROM_GCN]);
pub const RDNA3: Spelling = Spelling(&[]);
pub const RDNA4: Spelling = Spelling(&[ONLY_RDNA4]);

const FROM_GCN: Replacements = &[
    // Sizes.
    ("_dwordx16", "_b512"),
    ("_dwordx8", "_b256"),
    ("_dwordx4", "_b128"),
    ("_dwordx3", "_b96"),
    ("_dwordx2", "_b64"),
    ("_dword", "_b32"),
    ("load_ubyte", "load_u8"),
    ("load_sbyte", "load_i8"),
    ("load_ushort", "load_u16"),
    ("load_sshort", "load_i16"),
    ("_short", "_b16"),
    ("store_byte", "store_b8"),
    // LDS.
    ("ds_read", "ds_load"),
    ("ds_write", "ds_store"),
    ("ds_wrxchg", "ds_storexchg"),
    ("2st64_", "_2addr_stride64_"),
    ("load2_", "load_2addr_"),
    ("store2_", "store_2addr_"),
    ("xchg2_", "xchg_2addr_"),
    // Atomics. One that names no type has 32 bits.
    ("_smin_x2", "_min_i64"),
    ("_smax_x2", "_max_i64"),
    ("_fmin_x2", "_min_f64"),
    ("_fmax_x2", "_max_f64"),
    ("_smin", "_min_i32"),
    ("_smax", "_max_i32"),
    ("_fmin", "_min_f32"),
    ("_fmax", "_max_f32"),
    ("_umin", "_min"),
    ("_umax", "_max"),
    ("_x2", "_b64"),
    // The scalar unit.
    ("s_andn1", "s_and_not0"),
    ("s_andn2", "s_and_not1"),
    ("s_orn1", "s_or_not0"),
    ("s_orn2", "s_or_not1"),
    ("s_ff1_", "s_ctz_"),
    ("s_flbit_i32_b", "s_clz_i32_u"),
    ("s_flbit_", "s_cls_"),
    ("s_inst_prefetch", "s_set_inst_prefetch_distance"),
    // The vector unit.
    ("v_ffbl_b32", "v_ctz_i32_b32"),
    ("v_ffbh_u32", "v_clz_i32_u32"),
    ("v_ffbh_i32", "v_cls_i32"),
    ("_tru_", "_t_"),
    ("cvt_flr_", "cvt_floor_"),
    ("cvt_rpi_", "cvt_nearest_"),
    ("cvt_pknorm", "cvt_pk_norm"),
    ("cvt_pkrtz", "cvt_pk_rtz"),
    ("_legacy_f32", "_dx9_zero_f32"),
    ("dot2c_", "dot2acc_"),
];

const ONLY_CDNA: Replacements = &[
    ("v_add_u", "v_add_nc_u"),
    ("v_add_i", "v_add_nc_i"),
    ("v_sub_u", "v_sub_nc_u"),
    ("v_sub_i", "v_sub_nc_i"),
    ("v_subrev_u", "v_subrev_nc_u"),
    ("v_addc_co", "v_add_co_ci"),
    ("v_subb_co", "v_sub_co_ci"),
    ("v_subbrev_co", "v_subrev_co_ci"),
    ("accvgpr_mov", "mov"),
    ("accvgpr_read", "mov"),
    ("accvgpr_write", "mov"),
];

const ONLY_RDNA4: Replacements = &[
    ("s_add_co_ci_", "s_addc_"),
    ("s_sub_co_ci_", "s_subb_"),
    ("s_add_co_", "s_add_"),
    ("s_sub_co_", "s_sub_"),
    ("s_addk_co_", "s_addk_"),
    ("v_mad_co_", "v_mad_"),
    ("s_wait_alu", "s_waitcnt_depctr"),
    ("atomic_min_num", "atomic_min"),
    ("atomic_max_num", "atomic_max"),
    ("ds_min_num", "ds_min"),
    ("ds_max_num", "ds_max"),
    ("sub_clamp", "csub"),
];
