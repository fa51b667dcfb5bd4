//! The words of PTX, supported or not. They tell a misspelling, which fails the module, from a
//! feature that we lack, which fails only the kernels that use it.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The version of PTX that these lists are complete for.
pub(super) const VERSION: (u32, u32) = (9, 1);

const OPCODES: &str = "\
    abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra brev \
    brkpt brx call clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta discard div \
    dp2a dp4a elect ex2 exit fence fma fns getctarank griddepcontrol isspacep istypep ld ldmatrix \
    ldu lg2 lop3 mad mad24 madc mapa match max mbarrier membar min mma mov movmatrix mul mul24 \
    multimem nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp red redux rem ret rsqrt \
    sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st stackrestore stacksave stmatrix \
    sub subc suld suq sured sust szext tanh tcgen05 tensormap testp tex tld4 trap txq vabsdiff \
    vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vote \
    vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma wmma xor";

/// The modifiers of the opcodes that have a decoder, each up to its first `::`.
const MODIFIERS: &str = "\
    pred b8 b16 b32 b64 b128 u2 u4 u8 u16 u32 u64 s2 s4 s8 s16 s32 s64 u16x2 s16x2 \
    f16 f16x2 bf16 bf16x2 tf32 f32 f32x2 f64 e2m1x2 e2m1x4 e2m3x2 e2m3x4 e3m2x2 e3m2x4 e4m3x2 \
    e4m3x4 e5m2x2 e5m2x4 s2f6x2 ue8m0x2 v2 v4 v8 \
    rn rna rz rm rp rs rni rzi rmi rpi approx full ftz noftz sat satfinite relu oob NaN xorsign \
    abs scaled pack po shr7 shr15 fractional range cvt \
    lo hi wide cc shiftamt l r clamp wrap f4e b4e rc8 ecl ecr rc16 \
    eq ne lt le gt ge ls hs equ neu ltu leu gtu geu num nan \
    finite infinite number notanumber normal subnormal \
    const global local param shared to weak volatile mmio nc ca cg cs lu cv wb wt L1 L2 \
    async bulk mbarrier tensormap \
    relaxed acquire release acq_rel sc cta cluster gl gpu sys proxy alias sync_restrict \
    mask mbarrier_init init inval expect_tx complete_tx arrive_drop noComplete test_wait try_wait \
    parity pending_count noinc commit_group wait_group wait_all launch_dependents \
    1d 2d 3d a1d a2d cube acube 2dms a2dms base level grad g b a p trap zero texref samplerref \
    surfref width height depth channel_data_type channel_order normalized_coords array_size \
    num_mipmap_levels num_samples memory_layout force_unnormalized_coords filter_mode addr_mode_0 \
    addr_mode_1 addr_mode_2 \
    and or xor cas exch add inc dec min max \
    sync aligned arrive wait red popc warp up down bfly idx all any uni ballot";

/// The opcodes whose decoders know every valid form, so that any other is an error.
const SETTLED: &str = "\
    abs add addc and applypriority bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt \
    cvta discard div dp2a dp4a ex2 fma fns isspacep ld ldu lg2 lop3 mad mad24 madc max min mov mul \
    mul24 neg not or popc prefetch prefetchu prmt rcp rem rsqrt sad selp set setp shf shl shr sin \
    slct sqrt st sub subc szext tanh testp vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 \
    vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4 xor";

pub(super) fn is_settled(opcode: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| SETTLED.split_whitespace().collect());
    SET.contains(opcode)
}

pub(super) fn opcodes() -> impl Iterator<Item = &'static str> {
    OPCODES.split_whitespace()
}

pub(super) fn is_opcode(word: &str) -> bool {
    opcodes().any(|opcode| opcode == word)
}

pub(super) fn is_modifier(word: &str) -> bool {
    let stem = word.split_once("::").map_or(word, |(stem, _)| stem);
    MODIFIERS
        .split_whitespace()
        .any(|modifier| modifier == stem)
}
