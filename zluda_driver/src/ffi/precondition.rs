//! The states that a call can require, each as the type of what it then gets.

use std::sync::Arc;

use cuda_sys::DefaultStream;

use crate::error::Result;
use crate::objects::context::Context;
use crate::objects::driver::Driver;
use crate::objects::stream::Stream;

pub trait Precondition: Sized {
    fn check(default_stream: DefaultStream) -> Result<Self>;
}

/// The call works even before `cuInit`.
pub struct Anytime;

impl Precondition for Anytime {
    fn check(_: DefaultStream) -> Result<Self> {
        Ok(Self)
    }
}

/// `cuInit` has succeeded.
impl Precondition for &'static Driver {
    fn check(_: DefaultStream) -> Result<Self> {
        Driver::get()
    }
}

/// A context is current, although it may be inactive or have seen a fault.
pub struct Bound(pub Arc<Context>);

impl Precondition for Bound {
    fn check(_: DefaultStream) -> Result<Self> {
        Ok(Self(Context::bound()?.share()))
    }
}

/// A context is current and ready for work.
impl Precondition for Arc<Context> {
    fn check(_: DefaultStream) -> Result<Self> {
        Ok(Context::current()?.share())
    }
}

/// As for a context, in a call that takes no stream and works in the default one.
impl Precondition for Arc<Stream> {
    fn check(default_stream: DefaultStream) -> Result<Self> {
        Ok(Stream::resolve(std::ptr::null_mut(), default_stream)?.share())
    }
}

/// For a call whose stream is inside a structure, and which must resolve it itself.
impl<P: Precondition> Precondition for (P, DefaultStream) {
    fn check(default_stream: DefaultStream) -> Result<Self> {
        Ok((P::check(default_stream)?, default_stream))
    }
}
