//! `cuGetExportTable`: the driver's private interface to the CUDA runtime.
//!
//! A table is an array of words, found by UUID. `cuda.h` documents none of them; what we know comes
//! from the ZLUDA project's notes, and from watching the runtimes 12.9 and 13.4 and cuBLAS. The names
//! are ours.

/// A table's word that points to a C function, which checks its arguments and calls `$function`.
macro_rules! slot {
    ($function:ident($($parameter:ident: $type:ty),*)) => {{
        unsafe extern "C" fn slot($($parameter: $type),*) -> CUresult {
            $crate::ffi::forward!(
                concat!("export table function ", stringify!($function)),
                DefaultStream::Legacy,
                $function($($parameter),*)
            )
        }
        $crate::api::export_tables::Word(slot as *const c_void)
    }};
}

mod context_storage;
#[cfg(feature = "runtime-handshake")]
mod handshake;
#[cfg(windows)]
mod hybrid_runtime;
mod identity;
mod runtime;

use super::prelude::*;

const HANDSHAKE: u128 = 0xd4082055_bde6_704b_8d34_ba123c66e1f2;

pub fn cuGetExportTable(_: Anytime, out: Out<*const c_void>, id: &CUuuid) -> Result {
    out.set(std::ptr::null());
    // The literals spell a UUID's bytes in memory order.
    let table: &'static [Word] = match u128::from_be_bytes(id.bytes.map(|byte| byte as u8)) {
        0x6bd5fb6c_5bf4_e74a_8987_d93912fd9df9 => &runtime::RUNTIME,
        0xa094798c_2e74_2e74_93f2_0800200c0a66 => &runtime::CALLBACK_HOOKS,
        0x42d85a81_23f6_cb47_8298_f6e78a3aecdc => &identity::THREAD_STATE,
        0x263e8860_7cd2_6143_92f6_bbd5006dfa7e => &runtime::CONTEXT_CHECK,
        0x21318c60_9714_3248_8ca6_41ff7324c8f2 => &identity::CONTEXT_QUERIES,
        0xc693336e_1121_df11_a8c3_68f355d89593 => &context_storage::TABLE,
        #[cfg(windows)]
        0xdd9e98a4_f410_4844_99b0_e2aeb7b432b5 => &hybrid_runtime::TABLE,
        #[cfg(feature = "runtime-handshake")]
        HANDSHAKE => &handshake::TABLE,
        #[cfg(not(feature = "runtime-handshake"))]
        HANDSHAKE => {
            return Err(Error::unsupported(
                "in a build without the feature `runtime-handshake`, the CUDA runtime",
            ));
        }
        unknown => {
            log::debug!("there is no export table {unknown:032x}");
            return Err(Error::InvalidValue("unknown export table"));
        }
    };
    out.finish(table.as_ptr().cast())
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Word(*const c_void);

// SAFETY: A word is a number or the address of a function.
unsafe impl Sync for Word {}

impl Word {
    const NULL: Self = Self(std::ptr::null());
}

/// A table that starts with its size in bytes, and is null but for the numbered `slots`.
const fn sized_table<const WORDS: usize>(slots: &[(usize, Word)]) -> [Word; WORDS] {
    padded_table(Word::NULL, slots)
}

const fn padded_table<const WORDS: usize>(
    others: Word,
    mut slots: &[(usize, Word)],
) -> [Word; WORDS] {
    let mut table = [others; WORDS];
    table[0] = Word(std::ptr::without_provenance(size_of::<[Word; WORDS]>()));
    while let [(index, word), rest @ ..] = slots {
        table[*index] = *word;
        slots = rest;
    }
    table
}
