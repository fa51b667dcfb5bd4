//! All the inline assembly of the emitter. LLVM pads no hazard around it, so each string holds its own.

use inkwell::{
    attributes::AttributeLoc,
    types::{BasicMetadataTypeEnum, BasicType, FunctionType},
    values::{BasicMetadataValueEnum, CallSiteValue},
};
use zluda_target::{Target, probe::Probe};

use super::{Builder, Fault, Value};

/// One vector instruction, under the hardware's rounding mode of this number.
pub fn with_rounding<'b>(mode: u32, mnemonic: &str, operands: &[Value<'b>]) -> Value<'b> {
    let sources: String = (1..=operands.len())
        .map(|index| format!(", ${index}"))
        .collect();
    let builder = operands[0].builder;
    let operation = format!("{mnemonic} $0{sources}");
    let text = under_mode(builder.target, mode, &operation).join("\n\t");
    let constraints = format!("=v{}", ",v".repeat(operands.len()));

    pure(text, constraints, operands)
}

/// Makes LLVM think that the lanes' values may differ. It costs no instruction.
pub fn pretend_to_vary(value: Value) -> Value {
    pure(String::new(), "=v,0".into(), &[value])
}

/// Gives a value of the first operand's type.
fn pure<'b>(text: String, constraints: String, operands: &[Value<'b>]) -> Value<'b> {
    let builder = operands[0].builder;
    let types: Vec<BasicMetadataTypeEnum> = operands.iter().map(|x| x.ty().into()).collect();
    let signature = operands[0].ty().fn_type(&types, false);
    builder.value(|| {
        let call = call(builder, signature, text, constraints, operands)?;
        // A `memory` of zero means that none is touched, so the call can move, merge and die.
        call.add_attribute(AttributeLoc::Function, builder.attribute("memory", 0));
        call.try_as_basic_value()
            .basic()
            .ok_or(Fault::Missing("result"))
    })
}

fn under_mode(target: &Target, mode: u32, operation: &str) -> Vec<String> {
    if target.family.is_rdna() {
        // An operand may still be on its way from the transcendental unit, and this is the wait
        // that LLVM would insert for that.
        let wait = (target.has_transcendental_hazard).then(|| "s_waitcnt_depctr 0xfff".into());
        let set = |mode| format!("s_round_mode {mode}");
        let switched = [set(mode), operation.into(), set(0)];
        return wait.into_iter().chain(switched).collect();
    }
    // A write to MODE needs two wait states before the next access to it, and LLVM's own may stand
    // on either side. The first three also cover an operand from a dot product or the
    // transcendental unit, and the last a read of the result by DPP.
    let set = |mode| format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), {mode}");
    let idle = |states: u32| format!("s_nop {}", states - 1);
    vec![
        idle(2),
        set(mode),
        operation.into(),
        idle(1),
        set(0),
        idle(2),
    ]
}

/// Makes LLVM think that memory is written here. It costs no instruction.
pub fn pretend_to_write<'b>(builder: &'b Builder<'b>) {
    let signature = builder.context.void_type().fn_type(&[], false);
    builder.run(|| call(builder, signature, String::new(), "~{memory}".into(), &[]));
}

/// Waits for RDNA 4's scalar loads. LLVM would take its own intrinsic for a write to any memory, and
/// keep all later loads from the scalar cache.
pub fn wait_for_scalar_loads<'b>(builder: &'b Builder<'b>) {
    /// A `memory` that reads and writes only what the program cannot address.
    const INACCESSIBLE: u64 = 0b11 << 2;
    let signature = builder.context.void_type().fn_type(&[], false);
    builder.run(|| {
        let call = call(
            builder,
            signature,
            "s_wait_kmcnt 0x0".into(),
            String::new(),
            &[],
        )?;
        call.add_attribute(
            AttributeLoc::Function,
            builder.attribute("memory", INACCESSIBLE),
        );
        Ok(())
    });
}

/// A probe with those of its operands that matter.
pub fn probe<'b>(builder: &'b Builder<'b>, probe: Probe, operands: [Option<Value<'b>>; 4]) {
    let mut values = Vec::new();
    let texts: [_; 4] = std::array::from_fn(|index| match operands[index] {
        Some(value) => {
            values.push(value);
            format!("${}", values.len() - 1)
        }
        // The first stands where the instruction has its destination.
        None if index == 0 => "v0".to_owned(),
        None => "0".to_owned(),
    });
    let text = probe.assembly(texts.each_ref().map(String::as_str));
    let constraints = "v,".repeat(values.len()) + "~{memory}";
    let types: Vec<BasicMetadataTypeEnum> = values.iter().map(|x| x.ty().into()).collect();
    let signature = builder.context.void_type().fn_type(&types, false);
    builder.run(|| {
        let call = call(builder, signature, text, constraints, &values)?;
        // It must keep its lanes and its line.
        for name in ["convergent", "nomerge"] {
            call.add_attribute(AttributeLoc::Function, builder.attribute(name, 0));
        }
        Ok(())
    });
}

fn call<'b>(
    builder: &Builder<'b>,
    signature: FunctionType<'b>,
    text: String,
    constraints: String,
    operands: &[Value<'b>],
) -> Result<CallSiteValue<'b>, Fault> {
    let has_effects = signature.get_return_type().is_none();
    let code = builder.context.create_inline_asm(
        signature,
        text,
        constraints,
        has_effects,
        false,
        None,
        false,
    );
    let arguments: Vec<BasicMetadataValueEnum> = operands.iter().map(|x| x.raw.into()).collect();
    let call = builder
        .raw
        .build_indirect_call(signature, code, &arguments, "")?;
    for name in ["nocallback", "nounwind", "willreturn"] {
        call.add_attribute(AttributeLoc::Function, builder.attribute(name, 0));
    }
    Ok(call)
}
