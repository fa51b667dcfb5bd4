//! The steps that LLVM takes a module through.

use std::sync::Once;

use inkwell::{
    OptimizationLevel,
    context::Context,
    llvm_sys::target::{
        LLVMInitializeAMDGPUAsmParser, LLVMInitializeAMDGPUAsmPrinter, LLVMInitializeAMDGPUTarget,
    },
    module::{FlagBehavior, Module},
    passes::PassBuilderOptions,
    support::LLVMString,
    targets::{self, CodeModel, FileType, RelocMode, TargetMachine, TargetTriple},
};
use zluda_target::{TRIPLE, Target};

use super::{Error, OptLevel, Output, irreducible};
use crate::disassembler::register_machine_code_layer;

/// Version 5. LLVM defaults to 6, which HIP refuses before 6.2.
const CODE_OBJECT_VERSION: u64 = 500;

pub(super) struct Pipeline {
    machine: TargetMachine,
    level: OptLevel,
}

impl Pipeline {
    pub(super) fn new(target: &Target, level: OptLevel) -> Result<Self, Error> {
        register_code_generator();
        let triple = TargetTriple::create(&TRIPLE.to_string_lossy());
        let machine = targets::Target::from_triple(&triple)
            .map_err(fatal)?
            .create_target_machine(
                &triple,
                target.name,
                &super::features(target),
                match level {
                    OptLevel::None => OptimizationLevel::None,
                    OptLevel::Full => OptimizationLevel::Aggressive,
                },
                RelocMode::PIC,
                CodeModel::Default,
            )
            .ok_or_else(|| Error::Fatal(format!("no code generator for {}", target.name)))?;
        Ok(Self { machine, level })
    }

    pub(super) fn empty_module<'ctx>(&self, context: &'ctx Context) -> Module<'ctx> {
        let module = context.create_module("zluda");
        module.set_triple(&self.machine.get_triple());
        module.set_data_layout(&self.machine.get_target_data().get_data_layout());
        module.add_basic_value_flag(
            "amdhsa_code_object_version",
            FlagBehavior::Error,
            context.i32_type().const_int(CODE_OBJECT_VERSION, false),
        );
        module
    }

    pub(super) fn verify(&self, module: &Module) -> Result<(), Error> {
        module
            .verify()
            .map_err(|report| Error::InvalidIr(text(&report)))
    }

    pub(super) fn optimise(&self, module: &Module) -> Result<(), Error> {
        // Given the target machine, LLVM adds AMDGPU's own passes to its default pipelines.
        let passes = match self.level {
            OptLevel::None => "globaldce,default<O0>",
            OptLevel::Full => "globaldce,default<O3>",
        };
        // clang turns these on; the C interface leaves SLP off.
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(true);
        options.set_loop_slp_vectorization(true);
        module
            .run_passes(passes, &self.machine, options)
            .map_err(fatal)
    }

    pub(super) fn give_loops_one_entry(&self, module: &Module) -> Result<(), Error> {
        if !irreducible::has_irreducible_loop(module) {
            return Ok(());
        }
        let options = PassBuilderOptions::create();
        module
            .run_passes(irreducible::REMEDY, &self.machine, options)
            .map_err(fatal)
    }

    pub(super) fn emit(&self, module: &Module, output: Output) -> Result<Vec<u8>, Error> {
        let file_type = match output {
            Output::LlvmIr => return Ok(module.print_to_string().to_bytes().to_vec()),
            Output::Assembly => FileType::Assembly,
            Output::Object => FileType::Object,
        };
        // The comments give each function's register and scratch use.
        self.machine.set_asm_verbosity(output == Output::Assembly);
        let buffer = self.machine.write_to_memory_buffer(module, file_type);
        Ok(buffer.map_err(fatal)?.as_slice().to_vec())
    }
}

fn register_code_generator() {
    static REGISTER: Once = Once::new();
    register_machine_code_layer();
    // SAFETY: this runs once, before any target machine exists, and fills only registry fields
    // that a disassembler does not read. The parser is for inline assembly.
    REGISTER.call_once(|| unsafe {
        LLVMInitializeAMDGPUTarget();
        LLVMInitializeAMDGPUAsmPrinter();
        LLVMInitializeAMDGPUAsmParser();
    });
}

fn fatal(message: LLVMString) -> Error {
    Error::Fatal(text(&message))
}

fn text(message: &LLVMString) -> String {
    message.to_string_lossy().trim_end().to_owned()
}
