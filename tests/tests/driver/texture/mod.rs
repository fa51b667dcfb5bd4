//! Arrays, textures and surfaces: their functions, and the instructions that use them.

mod array;
mod cube;
mod format;
mod model;
mod object;
mod reference;
mod sampling;
mod surface;

use bytemuck::Pod;

use crate::support::*;

const FLOAT: Format = (CU_AD_FORMAT_FLOAT, 1);
const WORD: Format = (CU_AD_FORMAT_UNSIGNED_INT32, 1);

/// With the number of channels.
type Format = (CUarray_format, u32);

fn describe(extent: [usize; 3], format: Format, flags: u32) -> CUDA_ARRAY3D_DESCRIPTOR {
    CUDA_ARRAY3D_DESCRIPTOR {
        Width: extent[0],
        Height: extent[1],
        Depth: extent[2],
        Format: format.0,
        NumChannels: format.1,
        Flags: flags,
    }
}

fn array<T: Pod>(extent: [usize; 3], format: Format, flags: u32, texels: &[T]) -> CUarray {
    let array = get!(|array| cuArray3DCreate_v2(array, &describe(extent, format, flags)));
    fill(array, texels);
    array
}

/// A copy between all of an array and so many packed bytes. The caller sets who is who.
fn whole(array: CUarray, bytes: usize) -> CUDA_MEMCPY3D {
    let shape = get!(|shape| cuArray3DGetDescriptor_v2(shape, array));
    let (rows, slices) = (shape.Height.max(1), shape.Depth.max(1));
    let row_bytes = bytes / rows / slices;
    CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_ARRAY,
        srcArray: array,
        srcPitch: row_bytes,
        srcHeight: rows,
        dstMemoryType: CU_MEMORYTYPE_ARRAY,
        dstArray: array,
        dstPitch: row_bytes,
        dstHeight: rows,
        WidthInBytes: row_bytes,
        Height: rows,
        Depth: slices,
        ..Default::default()
    }
}

fn fill<T: Pod>(array: CUarray, texels: &[T]) {
    ok!(cuMemcpy3D_v2(&CUDA_MEMCPY3D {
        srcMemoryType: CU_MEMORYTYPE_HOST,
        srcHost: texels.as_ptr().cast(),
        ..whole(array, size_of_val(texels))
    }));
}

fn contents<T: Pod>(array: CUarray, count: usize) -> Vec<T> {
    let mut texels = vec![T::zeroed(); count];
    ok!(cuMemcpy3D_v2(&CUDA_MEMCPY3D {
        dstMemoryType: CU_MEMORYTYPE_HOST,
        dstHost: texels.as_mut_ptr().cast(),
        ..whole(array, size_of::<T>() * count)
    }));
    texels
}

fn of_array(array: CUarray) -> CUDA_RESOURCE_DESC {
    let mut resource = CUDA_RESOURCE_DESC {
        resType: CU_RESOURCE_TYPE_ARRAY,
        ..Default::default()
    };
    resource.res.array.hArray = array;
    resource
}

fn of_mipmap(mipmap: CUmipmappedArray) -> CUDA_RESOURCE_DESC {
    let mut resource = CUDA_RESOURCE_DESC {
        resType: CU_RESOURCE_TYPE_MIPMAPPED_ARRAY,
        ..Default::default()
    };
    resource.res.mipmap.hMipmappedArray = mipmap;
    resource
}

fn of_linear(address: CUdeviceptr, format: Format, bytes: usize) -> CUDA_RESOURCE_DESC {
    let mut resource = CUDA_RESOURCE_DESC {
        resType: CU_RESOURCE_TYPE_LINEAR,
        ..Default::default()
    };
    resource.res.linear.devPtr = address;
    resource.res.linear.format = format.0;
    resource.res.linear.numChannels = format.1;
    resource.res.linear.sizeInBytes = bytes;
    resource
}

fn sampler(addressing: CUaddress_mode, filter: CUfilter_mode, flags: u32) -> CUDA_TEXTURE_DESC {
    CUDA_TEXTURE_DESC {
        addressMode: [addressing; 3],
        filterMode: filter,
        flags,
        ..Default::default()
    }
}

fn nearest(flags: u32) -> CUDA_TEXTURE_DESC {
    sampler(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, flags)
}

fn texture(resource: &CUDA_RESOURCE_DESC, sampler: &CUDA_TEXTURE_DESC) -> CUtexObject {
    get!(|texture| cuTexObjectCreate(texture, resource, sampler, null()))
}

/// A kernel around some instructions. Each thread reads `i0` to `i11` and writes `o0` to `o3`.
struct Probe<'context> {
    context: &'context Context,
    module: Module<'context>,
}

impl<'context> Probe<'context> {
    /// The instructions may name `image`, `tex_ref`, `surf_ref`, `p`, `wide` and `h0` to `h3`.
    fn new(context: &'context Context, instructions: &str) -> Result<Self> {
        let module = context.load(format!(
            "{HEADER}
            .global .texref tex_ref;
            .global .surfref surf_ref;
            .visible .entry probe(.param .u64 handle, .param .u64 inputs, .param .u64 outputs) {{
                .reg .b32 i<12>, o<4>, block, thread;
                .reg .b16 h<4>;
                .reg .b64 image, from, to, wide;
                .reg .pred p;
                ld.param.u64 image, [handle];
                ld.param.u64 from, [inputs];
                ld.param.u64 to, [outputs];
                mov.u32 thread, %tid.x;
                mov.u32 block, %ctaid.x;
                mad.lo.u32 thread, block, 1024, thread;
                mad.wide.u32 from, thread, 48, from;
                mad.wide.u32 to, thread, 16, to;
                ld.global.v4.b32 {{i0, i1, i2, i3}}, [from];
                ld.global.v4.b32 {{i4, i5, i6, i7}}, [from+16];
                ld.global.v4.b32 {{i8, i9, i10, i11}}, [from+32];
                mov.b32 o0, 0; mov.b32 o1, 0; mov.b32 o2, 0; mov.b32 o3, 0;
                {instructions}
                st.global.v4.b32 [to], {{o0, o1, o2, o3}};
            }}"
        ))?;
        Ok(Self { context, module })
    }

    /// Runs a thread for each input. More than 1,024 must be a multiple of that.
    fn run<I: Pod, O: Pod, const N: usize>(
        &self,
        image: u64,
        inputs: &[[I; N]],
    ) -> Result<Vec<[O; 4]>> {
        let mut padded = vec![[I::zeroed(); 12]; inputs.len()];
        for (padded, input) in padded.iter_mut().zip(inputs) {
            padded[..N].copy_from_slice(input);
        }
        let from = self.context.upload(&padded)?;
        let to = self.context.upload(&vec![[0_u32; 4]; inputs.len()])?;
        let threads = inputs.len() as u32;
        let shape = Shape::linear(threads.div_ceil(1024), threads.min(1024));
        self.module
            .function("probe")?
            .launch(shape, &[&image, &from, &to])?;
        to.download()
    }

    /// The first output of each thread.
    fn first<I: Pod, O: Pod, const N: usize>(
        &self,
        image: u64,
        inputs: &[[I; N]],
    ) -> Result<Vec<O>> {
        let outputs = self.run::<I, O, N>(image, inputs)?;
        Ok(outputs.iter().map(|output| output[0]).collect())
    }
}
