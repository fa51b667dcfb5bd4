//! What a kernel is given to read: its dispatch packet and its arguments.

use hip_sys::hipError_t;

use super::{Function, Result, Shape};
use crate::{
    loader::ArgumentKind,
    memory::{AddressSpace, Buffer, PRIVATE_APERTURE, SHARED_APERTURE},
};

pub(super) const PACKET_ADDRESS: u64 = AddressSpace::LAUNCH_ADDRESS;
pub(super) const ARGUMENTS_ADDRESS: u64 = PACKET_ADDRESS + 0x1_0000;

pub enum Arguments<'a> {
    /// `kernelParams`: the bytes of each parameter.
    Separate(Vec<&'a [u8]>),
    /// `extra`: all parameters, each at its offset.
    Packed(&'a [u8]),
}

impl Function {
    pub fn parameter_sizes(&self) -> impl Iterator<Item = usize> {
        let arguments = self.metadata.arguments.iter();
        arguments
            .filter(|argument| argument.is_explicit())
            .map(|argument| argument.bytes().len())
    }

    /// An `hsa_kernel_dispatch_packet_t`.
    pub(super) fn packet(
        &self,
        Shape { grid, block, .. }: Shape,
        lds_bytes: u32,
        scratch_bytes: u32,
    ) -> Vec<u8> {
        const KERNEL_DISPATCH: u16 = 2;
        let halves = [
            KERNEL_DISPATCH,
            3,
            block[0] as u16,
            block[1] as u16,
            block[2] as u16,
            0,
        ];
        let [x, y, z] = [0, 1, 2].map(|dimension| grid[dimension] * block[dimension]);
        let words = [x, y, z, scratch_bytes, lds_bytes];
        let addresses = [self.descriptor_address, ARGUMENTS_ADDRESS, 0, 0];
        [
            bytemuck::bytes_of(&halves),
            bytemuck::bytes_of(&words),
            bytemuck::bytes_of(&addresses),
        ]
        .concat()
    }

    /// What the metadata does not list stays garbage.
    pub(super) fn argument_segment(&self, shape: Shape, arguments: &Arguments) -> Result<Vec<u8>> {
        if matches!(arguments, Arguments::Packed([_, ..]))
            && self.parameter_sizes().next().is_none()
        {
            return Err(self.invalid("it has no parameters, but `extra` has a size"));
        }
        // The compiler may load a little more than it needs.
        let mut segment = vec![0; usize::from(self.metadata.argument_bytes).next_multiple_of(64)];
        Buffer::fill_with_garbage(&mut segment);
        let mut position = 0;
        for argument in &self.metadata.arguments {
            let place = &mut segment[argument.bytes()];
            if argument.is_explicit() {
                let value = match arguments {
                    Arguments::Separate(values) => values.get(position).copied(),
                    Arguments::Packed(bytes) => bytes.get(argument.bytes()),
                };
                let missing = || self.invalid(format_args!("parameter {position} is missing"));
                place.copy_from_slice(value.ok_or_else(missing)?);
                position += 1;
            } else {
                let value = self.hidden_value(argument.kind, shape)?.to_le_bytes();
                place
                    .iter_mut()
                    .zip(value)
                    .for_each(|(place, byte)| *place = byte);
            }
        }
        Ok(segment)
    }

    fn hidden_value(&self, kind: ArgumentKind, shape: Shape) -> Result<u64> {
        use ArgumentKind::*;
        Ok(match kind {
            HiddenBlockCountX => shape.grid[0].into(),
            HiddenBlockCountY => shape.grid[1].into(),
            HiddenBlockCountZ => shape.grid[2].into(),
            HiddenGroupSizeX => shape.block[0].into(),
            HiddenGroupSizeY => shape.block[1].into(),
            HiddenGroupSizeZ => shape.block[2].into(),
            HiddenGridDims => 3,
            HiddenDynamicLdsSize => shape.dynamic_lds_bytes.into(),
            HiddenSharedBase => SHARED_APERTURE >> 32,
            HiddenPrivateBase => PRIVATE_APERTURE >> 32,
            HiddenHostcallBuffer | HiddenPrintfBuffer | HiddenHeapV1 => {
                let reason = format_args!("it asks for {kind:?}, which not every machine can give");
                return Err(self.refusal(hipError_t::hipErrorNotSupported, reason));
            }
            _ => 0,
        })
    }
}
