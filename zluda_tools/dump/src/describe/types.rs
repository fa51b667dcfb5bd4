//! The API's types as data, so that one interpreter serves every entry point.

use std::ffi::{c_char, c_void};
use std::mem::offset_of;

use cuda_sys::*;

pub struct Type {
    pub size: usize,
    pub kind: Kind,
}

pub enum Kind {
    Signed,
    Unsigned,
    Float,
    Char,
    /// Of a function, or of device memory.
    Address,
    Pointer {
        /// A function, because a structure may point to its own type.
        target: fn() -> &'static Type,
        is_const: bool,
    },
    Enumeration(&'static [(u32, &'static str)]),
    /// Without its reserved fields.
    Structure(&'static [Field]),
    Array(&'static Type),
    /// A union, or a structure whose fields are all reserved.
    Bytes,
    /// `void`, or the structure of this name that a handle points to.
    Opaque(&'static str),
}

pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub of: &'static Type,
}

pub trait Described: Sized {
    const KIND: Kind;
}

impl Type {
    pub const fn of<T: Described>() -> &'static Self {
        const {
            &Self {
                size: size_of::<T>(),
                kind: T::KIND,
            }
        }
    }

    /// What a pointer points to.
    pub fn target(&self) -> Option<&'static Self> {
        match self.kind {
            Kind::Pointer { target, .. } => Some(target()),
            _ => None,
        }
    }

    pub fn is_string(&self) -> bool {
        matches!(self.kind, Kind::Pointer { target, is_const: true } if matches!(target().kind, Kind::Char))
    }

    /// Whether this is `CUfunction` or `CUkernel`.
    pub fn is_kernel(&self) -> bool {
        let kind = self.target().map(|target| &target.kind);
        matches!(kind, Some(Kind::Opaque("CUfunc_st" | "CUkern_st")))
    }
}

/// Hides the alias in `cuda-sys`, by which a device address is an integer like any other.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct CUdeviceptr(cuda_sys::CUdeviceptr);

macro_rules! described {
    ($kind:expr => $($type:ty),*) => {
        $(impl Described for $type {
            const KIND: Kind = $kind;
        })*
    };
}

macro_rules! enumeration {
    ($type:ty: $($constant:ident),*) => {
        described!(Kind::Enumeration(&[$(($constant.0 as u32, stringify!($constant))),*]) => $type);
    };
}

macro_rules! structure {
    ($type:ident { $($field:ident: $of:ty,)* }) => {
        described!(Kind::Structure(&[$(Field {
            name: c_name(stringify!($field)),
            offset: offset_of!($type, $field),
            of: Type::of::<$of>(),
        }),*]) => $type);
    };
}

described!(Kind::Signed => i32, i64);
described!(Kind::Unsigned => u8, u16, u32, u64, usize);
described!(Kind::Float => f32);
described!(Kind::Char => c_char);
described!(Kind::Address => CUdeviceptr);
described!(Kind::Opaque("void") => c_void);

// The API has `Option` only around pointers to functions.
impl<Function> Described for Option<Function> {
    const KIND: Kind = Kind::Address;
}

impl<T: Described> Described for *const T {
    const KIND: Kind = Kind::Pointer {
        target: Type::of::<T>,
        is_const: true,
    };
}

impl<T: Described> Described for *mut T {
    const KIND: Kind = Kind::Pointer {
        target: Type::of::<T>,
        is_const: false,
    };
}

impl<T: Described, const LENGTH: usize> Described for [T; LENGTH] {
    const KIND: Kind = Kind::Array(Type::of::<T>());
}

include!(concat!(env!("OUT_DIR"), "/described.rs"));

/// bindgen adds an underscore to a name that is a keyword of Rust.
pub const fn c_name(name: &str) -> &str {
    match name.as_bytes() {
        [stem @ .., b'_'] => name.split_at(stem.len()).0,
        _ => name,
    }
}
