//! Finding the stream that a program means, special values included.

use std::ops::Deref;
use std::sync::Arc;

use cuda_sys::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, CUstream, DefaultStream};

use super::Stream;
use crate::error::Result;
use crate::objects::context::Context;
use crate::objects::handle::{Borrowed, Handle};
use crate::objects::thread;

/// As [`Borrowed`], for a stream that may have no handle of its own.
pub enum BorrowedStream {
    Created(Borrowed<Stream>),
    LegacyOf(Borrowed<Context>),
}

impl BorrowedStream {
    pub fn share(self) -> Arc<Stream> {
        match self {
            Self::Created(stream) => stream.share(),
            Self::LegacyOf(context) => context.legacy_stream.clone(),
        }
    }
}

impl Deref for BorrowedStream {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        match self {
            Self::Created(stream) => stream,
            Self::LegacyOf(context) => &context.legacy_stream,
        }
    }
}

impl Stream {
    /// `default` is what the null stream stands for.
    #[inline(always)]
    pub fn resolve(raw: CUstream, default: DefaultStream) -> Result<BorrowedStream> {
        let special = match raw {
            _ if raw.is_null() => default,
            _ if raw == CU_STREAM_LEGACY => DefaultStream::Legacy,
            _ if raw == CU_STREAM_PER_THREAD => DefaultStream::PerThread,
            _ => return Handle::from_raw(raw).borrow().map(BorrowedStream::Created),
        };
        let context = Context::current()?;
        let own = match special {
            DefaultStream::Legacy => None,
            // For a thread that is ending, the legacy stream orders all that its own would have.
            DefaultStream::PerThread => thread::default_stream(&context)?,
        };
        Ok(match own {
            Some(stream) => BorrowedStream::Created(stream),
            None => BorrowedStream::LegacyOf(context),
        })
    }
}
