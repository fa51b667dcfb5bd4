//! Machine code to text, one instruction at a time.
//!
//! This module calls only LLVM's machine-code layer, and goes around inkwell, so that a library
//! which just disassembles links neither the optimiser nor the code generator.

use std::{
    ffi::{CStr, CString, c_void},
    ptr::{self, NonNull},
    sync::Once,
};

use inkwell::llvm_sys::{
    disassembler::{LLVMCreateDisasmCPUFeatures, LLVMDisasmDispose, LLVMDisasmInstruction},
    target::{LLVMInitializeAMDGPUTargetInfo, LLVMInitializeAMDGPUTargetMC},
};
use zluda_target::{TRIPLE, Target};

use crate::{LoadError, os};

// llvm-sys does not declare this one.
unsafe extern "C" {
    fn LLVMInitializeAMDGPUDisassembler();
}

/// Several times the longest instruction's text.
const TEXT_CAPACITY: usize = 512;

pub struct Disassembler {
    context: NonNull<c_void>,
}

// SAFETY: the context has no tie to a thread. It is not `Sync`, as decoding writes to it.
unsafe impl Send for Disassembler {}

impl Disassembler {
    pub fn new(target: &Target) -> Result<Self, LoadError> {
        os::load_llvm()?;
        register_machine_code_layer();
        let name = CString::new(target.name).expect("the target table holds no NUL");
        let features = CString::new(target.features()).expect("the target table holds no NUL");
        // SAFETY: the strings end in NUL and outlive the call; the callbacks are optional.
        let context = unsafe {
            LLVMCreateDisasmCPUFeatures(
                TRIPLE.as_ptr(),
                name.as_ptr(),
                features.as_ptr(),
                ptr::null_mut(),
                0,
                None,
                None,
            )
        };
        let context = NonNull::new(context.cast()).expect("LLVM disassembles all our targets");
        Ok(Self { context })
    }

    /// The text and size of the instruction that `code` begins with, if it is one.
    pub fn decode(&self, code: &[u8], address: u64) -> Option<(String, usize)> {
        let mut text = [0u8; TEXT_CAPACITY];
        // SAFETY: the context is live, and both buffers come with their lengths. LLVM only reads
        // `code`, though it asks for a mutable pointer.
        let size = unsafe {
            LLVMDisasmInstruction(
                self.context.as_ptr().cast(),
                code.as_ptr().cast_mut(),
                code.len() as u64,
                address,
                text.as_mut_ptr().cast(),
                text.len(),
            )
        };
        let text = CStr::from_bytes_until_nul(&text).ok()?.to_str().ok()?;
        (size != 0).then(|| (text.trim().to_owned(), size))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: we own the context, and nothing uses it afterwards.
        unsafe { LLVMDisasmDispose(self.context.as_ptr().cast()) }
    }
}

/// Enters AMDGPU in LLVM's target registry. The code generator builds on this too.
pub(crate) fn register_machine_code_layer() {
    static REGISTER: Once = Once::new();
    // SAFETY: the registry has no lock, but every use of it in this crate comes after this call.
    REGISTER.call_once(|| unsafe {
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUDisassembler();
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(words: &[u32]) -> Option<(String, usize)> {
        let code: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Disassembler::new(Target::find("gfx1100").unwrap())
            .unwrap()
            .decode(&code, 0)
    }

    // The encodings are those of AMD's RDNA 3 instruction set manual.
    const S_ENDPGM: u32 = 0xbfb0_0000;
    const V_MOV_B32_V1_LITERAL: u32 = 0x7e02_02ff;

    #[test]
    fn decodes_the_first_instruction() {
        assert_eq!(decode(&[S_ENDPGM, 0]), Some(("s_endpgm".into(), 4)));
        assert_eq!(
            decode(&[V_MOV_B32_V1_LITERAL, 0x1234]),
            Some(("v_mov_b32_e32 v1, 0x1234".into(), 8))
        );
    }

    #[test]
    fn refuses_what_is_no_instruction() {
        assert_eq!(decode(&[]), None);
        assert_eq!(decode(&[u32::MAX, u32::MAX]), None);
    }
}
