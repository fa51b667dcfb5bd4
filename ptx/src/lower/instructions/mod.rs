//! The decoders, one file for each family of instructions.
//!
//! A decoder takes its modifiers before it looks at operands. Forms that it does not know then end
//! as unsupported, and not as invalid.

mod async_copy;
mod atomic;
mod barrier;
mod bits;
mod cache;
mod call;
mod carry;
mod cluster;
mod compare;
mod control;
mod convert;
mod dot;
mod float;
mod image;
mod integer;
mod matrix;
mod mbarrier;
mod memory;
mod movement;
mod stack;
mod video;
mod warp;
pub(super) mod widened;

use self::video::Opcode as Video;
use super::decoder::Decoder;
use crate::{
    Result,
    ir::{
        Approximation, BitOp, FloatOp, IntegerOp,
        Type::{self, B16, B32, B64, BF16, F16, F32, F64, S16, S32, S64, U16, U32, U64},
    },
    runtime::Cause,
};

const BITS: &[Type] = &[B16, B32, B64];
const INTEGERS: &[Type] = &[U16, U32, U64, S16, S32, S64];
const WORDS: &[Type] = &[U32, U64, S32, S64];
const FLOATS: &[Type] = &[F16, BF16, F32, F64];
const HALVES: &[Type] = &[F16, BF16];
/// The types that move without being computed with.
const DATA: &[Type] = &[B16, B32, B64, U16, U32, U64, S16, S32, S64, F32, F64];

type Handler = fn(&mut Decoder) -> Result<()>;

/// The decoder of an opcode.
pub(super) fn handler(opcode: &str) -> Option<Handler> {
    Some(match opcode {
        "add" => |d| {
            either(
                d,
                |d| integer::add_or_sub(d, IntegerOp::Add),
                |d| float::basic(d, FloatOp::Add),
            )
        },
        "sub" => |d| {
            either(
                d,
                |d| integer::add_or_sub(d, IntegerOp::Sub),
                |d| float::basic(d, FloatOp::Sub),
            )
        },
        "mul" => |d| either(d, integer::mul, |d| float::basic(d, FloatOp::Mul)),
        "mad" => |d| either(d, integer::mad, float::mad),
        "div" => |d| either(d, |d| integer::binary(d, IntegerOp::Div), float::div),
        "abs" => |d| {
            either(
                d,
                |d| integer::sign(d, IntegerOp::Abs),
                |d| float::sign(d, FloatOp::Abs),
            )
        },
        "neg" => |d| {
            either(
                d,
                |d| integer::sign(d, IntegerOp::Neg),
                |d| float::sign(d, FloatOp::Neg),
            )
        },
        "min" => |d| {
            either(
                d,
                |d| integer::extreme(d, IntegerOp::Min),
                |d| float::extreme(d, FloatOp::Min),
            )
        },
        "max" => |d| {
            either(
                d,
                |d| integer::extreme(d, IntegerOp::Max),
                |d| float::extreme(d, FloatOp::Max),
            )
        },

        "rem" => |d| integer::binary(d, IntegerOp::Rem),
        "mul24" => integer::mul24,
        "mad24" => integer::mad24,
        "sad" => integer::sad,
        "dp4a" => dot::dp4a,
        "dp2a" => dot::dp2a,
        "addc" => |d| carry::add_or_sub(d, IntegerOp::AddCarry),
        "subc" => |d| carry::add_or_sub(d, IntegerOp::SubBorrow),
        "madc" => carry::madc,

        "and" => |d| bits::logic(d, BitOp::And),
        "or" => |d| bits::logic(d, BitOp::Or),
        "xor" => |d| bits::logic(d, BitOp::Xor),
        "not" => |d| bits::logic(d, BitOp::Not),
        "cnot" => bits::cnot,
        "lop3" => bits::lop3,
        "shl" => |d| bits::simple(d, BitOp::Shl, BITS),
        "shr" => |d| {
            bits::simple(
                d,
                BitOp::Shr,
                &[B16, B32, B64, U16, U32, U64, S16, S32, S64],
            )
        },
        "shf" => bits::shf,
        "popc" => |d| bits::simple(d, BitOp::Popc, &[B32, B64]),
        "clz" => |d| bits::simple(d, BitOp::Clz, &[B32, B64]),
        "brev" => |d| bits::simple(d, BitOp::Brev, &[B32, B64]),
        "bfind" => bits::bfind,
        "bfe" => |d| bits::field(d, BitOp::Bfe, WORDS),
        "bfi" => |d| bits::field(d, BitOp::Bfi, &[B32, B64]),
        "bmsk" => |d| bits::counted(d, BitOp::Bmsk, &[B32]),
        "szext" => |d| bits::counted(d, BitOp::Szext, &[U32, S32]),
        "fns" => bits::fns,
        "prmt" => bits::prmt,

        "fma" => float::fma,
        "rcp" => float::rcp,
        "sqrt" => float::sqrt,
        "rsqrt" => float::rsqrt,
        "sin" => |d| float::transcendental(d, Approximation::Sin, &[]),
        "cos" => |d| float::transcendental(d, Approximation::Cos, &[]),
        "lg2" => |d| float::transcendental(d, Approximation::Lg2, &[]),
        "ex2" => |d| float::transcendental(d, Approximation::Ex2, HALVES),
        "tanh" => |d| float::transcendental(d, Approximation::Tanh, HALVES),
        "copysign" => float::copysign,
        "testp" => float::testp,

        "setp" => compare::setp,
        "set" => compare::set,
        "selp" => compare::selp,
        "slct" => compare::slct,
        "cvt" => convert::cvt,

        "vadd" => |d| video::scalar(d, Video::Integer(IntegerOp::Add)),
        "vsub" => |d| video::scalar(d, Video::Integer(IntegerOp::Sub)),
        "vabsdiff" => |d| video::scalar(d, Video::Integer(IntegerOp::AbsDiff)),
        "vmin" => |d| video::scalar(d, Video::Integer(IntegerOp::Min)),
        "vmax" => |d| video::scalar(d, Video::Integer(IntegerOp::Max)),
        "vshl" => |d| video::scalar(d, Video::Shift(BitOp::Shl)),
        "vshr" => |d| video::scalar(d, Video::Shift(BitOp::Shr)),
        "vset" => |d| video::scalar(d, Video::Set),
        "vmad" => video::vmad,
        "vadd2" => |d| video::simd(d, Video::Integer(IntegerOp::Add), 2),
        "vsub2" => |d| video::simd(d, Video::Integer(IntegerOp::Sub), 2),
        "vabsdiff2" => |d| video::simd(d, Video::Integer(IntegerOp::AbsDiff), 2),
        "vmin2" => |d| video::simd(d, Video::Integer(IntegerOp::Min), 2),
        "vmax2" => |d| video::simd(d, Video::Integer(IntegerOp::Max), 2),
        "vavrg2" => |d| video::simd(d, Video::Average, 2),
        "vset2" => |d| video::simd(d, Video::Set, 2),
        "vadd4" => |d| video::simd(d, Video::Integer(IntegerOp::Add), 4),
        "vsub4" => |d| video::simd(d, Video::Integer(IntegerOp::Sub), 4),
        "vabsdiff4" => |d| video::simd(d, Video::Integer(IntegerOp::AbsDiff), 4),
        "vmin4" => |d| video::simd(d, Video::Integer(IntegerOp::Min), 4),
        "vmax4" => |d| video::simd(d, Video::Integer(IntegerOp::Max), 4),
        "vavrg4" => |d| video::simd(d, Video::Average, 4),
        "vset4" => |d| video::simd(d, Video::Set, 4),

        "mov" => movement::mov,
        "cvta" => movement::cvta,
        "isspacep" => movement::isspacep,
        "ld" => memory::ld,
        "ldu" => memory::ldu,
        "st" => memory::st,
        "prefetch" => cache::prefetch,
        "prefetchu" => cache::prefetchu,
        "applypriority" => |d| cache::on_line(d, "L2::evict_normal"),
        "discard" => |d| cache::on_line(d, "L2"),
        "createpolicy" => cache::createpolicy,
        "atom" => atomic::atom,
        "red" => atomic::red,
        "membar" => atomic::membar,
        "fence" => atomic::fence,

        "tex" => image::tex,
        "tld4" => image::tld4,
        "txq" => image::txq,
        "suld" => image::suld,
        "sust" => image::sust,
        "sured" => image::sured,
        "suq" => image::suq,
        "istypep" => image::istypep,

        "mma" => matrix::mma,
        "wmma" => matrix::wmma,
        "ldmatrix" => matrix::ldmatrix,
        "stmatrix" => matrix::stmatrix,
        "movmatrix" => matrix::movmatrix,

        "bra" => control::bra,
        "brx" => control::brx,
        "ret" => control::ret,
        "exit" => control::exit,
        "nanosleep" => control::nanosleep,
        "pmevent" => control::pmevent,
        "call" => call::call,
        "trap" => |d| control::fault(d, Cause::Trap),
        "brkpt" => |d| control::fault(d, Cause::Breakpoint),
        "alloca" => stack::alloca,
        "stacksave" => stack::stacksave,
        "stackrestore" => stack::stackrestore,

        "bar" => |d| barrier::barrier(d, true),
        "barrier" => |d| barrier::barrier(d, false),
        "mbarrier" => mbarrier::mbarrier,
        "cp" => async_copy::cp,
        "mapa" => cluster::mapa,
        "getctarank" => cluster::getctarank,
        "griddepcontrol" => cluster::griddepcontrol,
        "match" => warp::match_values,
        "redux" => warp::redux,
        "elect" => warp::elect,
        "shfl" => warp::shfl,
        "vote" => warp::vote,
        "activemask" => warp::activemask,
        _ => return None,
    })
}

/// Chooses between the two families that share an opcode.
fn either(d: &mut Decoder, integer: Handler, float: Handler) -> Result<()> {
    if d.modifiers.has_float_type() {
        float(d)
    } else {
        integer(d)
    }
}
