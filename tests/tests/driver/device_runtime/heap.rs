//! `malloc` and `free` in kernels.

use crate::support::*;

const PTX: &str = include_str!("heap.ptx");

/// Runs a thread for each value, and returns what became of the values.
fn run(
    context: &Context,
    kernel: &Function,
    values: &[u64],
    more: &[&dyn Argument],
) -> Result<Vec<u64>> {
    let (slots, count) = (context.upload(values)?, values.len() as u32);
    let shape = Shape::linear(count.div_ceil(64), count.min(64));
    kernel.launch(shape, &[&[&slots as &dyn Argument], more].concat())?;
    slots.download()
}

struct Heap<'c> {
    context: &'c Context,
    module: Module<'c>,
}

impl<'c> Heap<'c> {
    fn new(context: &'c Context, bytes: usize) -> Result<Self> {
        ok!(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, bytes));
        let module = context.load(PTX)?;
        Ok(Self { context, module })
    }

    fn allocate_aligned(&self, sizes: &[u64], align: u64) -> Result<Vec<u64>> {
        run(
            self.context,
            &self.module.function("allocate")?,
            sizes,
            &[&align],
        )
    }

    fn allocate(&self, sizes: &[u64]) -> Result<Vec<u64>> {
        self.allocate_aligned(sizes, 0)
    }

    fn release(&self, addresses: &[u64]) -> Result {
        run(
            self.context,
            &self.module.function("release")?,
            addresses,
            &[],
        )
        .map(drop)
    }
}

#[test]
fn blocks_are_aligned_and_apart_across_launches() -> Result {
    let context = Context::new()?;
    let heap = Heap::new(&context, 8 << 20)?;
    let sizes: Vec<_> = (0..256).map(|i| 1 + i * i * 37 % 3000).collect();
    let mut blocks = Vec::new();
    for align in [0, 4096, 0] {
        let addresses = heap.allocate_aligned(&sizes, align)?;
        assert!(
            addresses
                .iter()
                .all(|&at| at != 0 && at % align.max(16) == 0)
        );
        blocks.extend(addresses.into_iter().zip(&sizes));
    }
    blocks.sort();
    assert!(
        blocks
            .windows(2)
            .all(|pair| pair[0].0 + pair[0].1 <= pair[1].0)
    );

    gives!(
        cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 16 << 20),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn threads_allocate_and_free_at_once_and_far_more_than_the_heap_holds() -> Result {
    let context = Context::new()?;
    let heap = Heap::new(&context, 512 << 10)?;
    let sizes: Vec<_> = (0..256).map(|i| 8 + i * 88 % 1200).collect();
    let good = run(
        &context,
        &heap.module.function("churn")?,
        &sizes,
        &[&12_u32],
    )?;
    assert_eq!(good, [12; 256]);
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn the_whole_limit_can_be_had_and_no_more_and_any_module_can_free_it() -> Result {
        let context = Context::new()?;
        let (heap, other) = (
            Heap::new(&context, 64 << 10)?,
            Heap::new(&context, 64 << 10)?,
        );
        assert_eq!(heap.allocate(&[(64 << 10) + 1, u64::MAX, 1 << 63])?, [0; 3]);

        let addresses = heap.allocate(&[1024; 128])?;
        assert_eq!(addresses.iter().filter(|&&at| at != 0).count(), 64);
        assert_eq!(other.allocate(&[1])?, [0]);
        other.release(&addresses)?;
        assert_ne!(heap.allocate(&[64 << 10])?, [0]);
        Ok(())
    }

    #[test]
    fn freeing_twice_or_what_was_never_allocated_is_a_fault() {
        let stderr = isolated(&[], || {
            for twice in [true, false] {
                let context = Context::new()?;
                let heap = Heap::new(&context, 4096)?;
                let block = heap.allocate(&[100])?;
                heap.release(&block)?;
                let wrong = if twice {
                    block[0]
                } else {
                    context.upload(&[0])?.address
                };
                assert_eq!(
                    heap.release(&[wrong]).unwrap_err().code,
                    CUDA_ERROR_LAUNCH_FAILED
                );
            }
            Ok(())
        });
        assert_eq!(
            stderr.matches("which is not allocated").count(),
            2,
            "{stderr}"
        );
    }

    #[test]
    fn a_heap_that_cannot_be_had_fails_the_launch_and_can_be_made_smaller() -> Result {
        let context = Context::new()?;
        for bytes in [1 << 50, usize::MAX] {
            let refusal = Heap::new(&context, bytes)?.allocate(&[1]).unwrap_err();
            assert_eq!(refusal.code, CUDA_ERROR_OUT_OF_MEMORY);
        }
        assert_ne!(Heap::new(&context, 16)?.allocate(&[1])?, [0]);
        Ok(())
    }
}
