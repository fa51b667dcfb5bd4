//! The verifier finds each kind of damage that a pass could do.

use ptx::ir::{Arena, Block, Body, Id, Module, Op, Operand, Terminator, Type, verify};

use crate::support::{HEADER, lower};

fn module() -> Module {
    let items = "
        .global .u32 word;
        .func callee(.reg .u32 x) { ret; }
        .entry k() {
            .reg .u32 a;
            .reg .u64 address;
            add.u32 a, a, 1;
            mov.u64 address, word;
            call callee, (a);
            ret;
        }";
    let module = lower(&format!("{HEADER}{items}")).unwrap();
    verify(&module).unwrap();
    module
}

#[track_caller]
fn check(damage: impl FnOnce(&mut Module), expected: &str) {
    let mut module = module();
    damage(&mut module);
    let message = verify(&module).unwrap_err().to_string();
    assert!(message.ends_with(expected), "{message}");
}

/// The kernel's first block, which starts with the addition.
fn entry(module: &mut Module) -> &mut Block {
    &mut module.bodies_mut().last().unwrap().blocks[Body::ENTRY]
}

/// A handle beyond all of the module's.
fn foreign<T: Clone>(item: T) -> Id<T> {
    let mut arena = Arena::default();
    (0..100).map(|_| arena.add(item.clone())).last().unwrap()
}

#[test]
fn operands_must_suit_the_signature() {
    let replace = |operand| move |m: &mut Module| entry(m).instructions[0].operands[1] = operand;
    check(replace(Operand::Immediate(1 << 32)), "is too wide");
    check(replace(foreign(Type::U32).into()), "a register is missing");
    check(
        |m| entry(m).instructions[0].operands.clear(),
        "wrong number of results or operands",
    );
    check(
        |m| entry(m).instructions[1].op = Op::Move(Type::U32),
        "a register has the wrong type",
    );
}

#[test]
fn branches_must_have_a_place_to_go() {
    let jump = |target| move |m: &mut Module| entry(m).terminator = Terminator::Jump(target);
    check(jump(foreign(Block::default())), "no such block");
    check(jump(Body::ENTRY), "it targets the entry block");
}

#[test]
fn what_is_used_must_stay() {
    check(|m| m.variables.retain(|_, _| false), "a symbol is missing");
    check(
        |m| m.functions.retain(|_, function| function.name != "callee"),
        "the callee is missing",
    );
}

#[test]
fn a_call_must_agree_with_its_callee() {
    check(
        |m| m.bodies_mut().next().unwrap().params.clear(),
        "the callee's signature differs",
    );
}
