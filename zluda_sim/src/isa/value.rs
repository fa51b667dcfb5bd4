//! Lets a plain Rust function stand for an operation: its signature gives the operands' types.

use crate::float::{F16, Float};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    B16,
    B32,
    U64,
    I64,
    F16,
    F32,
    F64,
    /// SCC in a scalar operation, and a bit of a lane mask in a vector one.
    Flag,
}

impl Type {
    #[inline(always)]
    pub fn is_wide(self) -> bool {
        matches!(self, Self::U64 | Self::I64 | Self::F64)
    }

    pub fn is_half(self) -> bool {
        matches!(self, Self::B16 | Self::F16)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn registers(self) -> u16 {
        1 + u16::from(self.is_wide())
    }
}

pub trait Value: Copy + 'static {
    const TYPE: Type;

    /// Ignores the bits beyond the type.
    fn from_register(bits: u64) -> Self;
    fn to_register(self) -> u64;
}

macro_rules! values {
    ($($rust:ty: $type:ident, |$bits:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Value for $rust {
            const TYPE: Type = Type::$type;

            #[inline(always)]
            fn from_register($bits: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_register(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

values! {
    u16: B16, |bits| bits as u16, |value| value.into();
    i16: B16, |bits| bits as i16, |value| value.cast_unsigned().into();
    u32: B32, |bits| bits as u32, |value| value.into();
    i32: B32, |bits| bits as i32, |value| value.cast_unsigned().into();
    u64: U64, |bits| bits, |value| value;
    i64: I64, |bits| bits as i64, |value| value as u64;
    F16: F16, |bits| F16::from_encoding(bits), |value| value.encoding();
    f32: F32, |bits| f32::from_encoding(bits), |value| value.encoding();
    f64: F64, |bits| f64::from_encoding(bits), |value| value.encoding();
    bool: Flag, |bits| bits != 0, |value| value.into();
}

/// What an operation gives: a value, a flag, or both.
pub trait Outcome {
    const VALUE: Option<Type>;
    const FLAG: bool;

    fn split(self) -> (u64, bool);
}

impl<V: Value> Outcome for V {
    const VALUE: Option<Type> = if Self::FLAG { None } else { Some(V::TYPE) };
    const FLAG: bool = matches!(V::TYPE, Type::Flag);

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.to_register(), self.to_register() != 0)
    }
}

impl<V: Value> Outcome for (V, bool) {
    const VALUE: Option<Type> = Some(V::TYPE);
    const FLAG: bool = true;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.to_register(), self.1)
    }
}

/// Where a function's arguments come from.
pub trait Arguments {
    fn get<V: Value>(&self, position: usize) -> V;
}

/// A function of one to four values. `Signature` only keeps the implementations apart.
pub trait Function<Signature>: Copy + Send + Sync + 'static {
    const INPUTS: &'static [Type];
    type Output: Outcome;

    fn apply(self, arguments: impl Arguments) -> Self::Output;
}

macro_rules! function_of {
    ($($type:ident $position:literal),*) => {
        impl<F, R: Outcome, $($type: Value),*> Function<($($type,)*)> for F
        where
            F: Fn($($type),*) -> R + Copy + Send + Sync + 'static,
        {
            const INPUTS: &'static [Type] = &[$($type::TYPE),*];
            type Output = R;

            #[inline(always)]
            fn apply(self, arguments: impl Arguments) -> R {
                self($(arguments.get::<$type>($position)),*)
            }
        }
    };
}

function_of!(A 0);
function_of!(A 0, B 1);
function_of!(A 0, B 1, C 2);
function_of!(A 0, B 1, C 2, D 3);
