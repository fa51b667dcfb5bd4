//! The disk cache from one process to the next, under CUDA's variables.

use crate::support::*;

mod zluda {
    use std::ffi::OsStr;

    use tempfile::TempDir;

    use super::*;

    const COMPILED: &str = "compiling the kernel count";
    const FOUND: &str = "found the kernel count in the cache";
    /// It needs its variable's address and the driver's heap, which differ in each process.
    const COUNT: &str = "
        .extern .func (.param .b64 block) malloc(.param .b64 size);
        .global .u32 unused; .global .u32 start = 40;
        .visible .entry count(.param .u64 out) {
            .reg .u32 n; .reg .u64 p, size, block;
            mov.u64 size, 4; call (block), malloc, (size);
            ld.global.u32 n, [start]; st.volatile.u32 [block], n; ld.volatile.u32 n, [block];
            add.u32 n, n, 2; ld.param.u64 p, [out]; st.u32 [p], n;
        }";

    /// Runs the kernel in a new process, and gives the driver's messages.
    fn run(parent: &Option<TempDir>, variable: (&str, &dyn AsRef<OsStr>)) -> String {
        let path = parent.as_ref().map_or("".as_ref(), TempDir::path);
        let variables: [(_, &dyn AsRef<OsStr>); _] = [
            ("ZLUDA_LOG", &"debug"),
            ("CUDA_CACHE_PATH", &path),
            ("CUDA_CACHE_DISABLE", &"0"),
            ("CUDA_CACHE_MAXSIZE", &""),
            variable,
        ];
        isolated(&variables, || {
            let context = Context::new()?;
            let module = context.load(format!("{HEADER}{COUNT}"))?;
            let out = context.upload(&[0_u32])?;
            module
                .function("count")?
                .launch(Shape::linear(1, 1), &[&out])?;
            assert_eq!(out.download::<u32>()?, [42]);
            Ok(())
        })
    }

    /// A child needs none, and would exit without removing it.
    fn folder() -> Option<TempDir> {
        (!is_isolated()).then(|| TempDir::new().unwrap())
    }

    #[test]
    fn a_later_process_finds_the_kernel_unless_the_cache_is_disabled() {
        let parent = folder();
        for (disable, expected, absent) in [
            ("1", COMPILED, FOUND),
            ("0", COMPILED, FOUND),
            ("0", FOUND, COMPILED),
            ("1", COMPILED, FOUND),
        ] {
            let log = run(&parent, ("CUDA_CACHE_DISABLE", &disable));
            assert!(log.contains(expected) && !log.contains(absent), "{log}");
        }
    }

    /// The software GPU would also refuse code for another processor.
    #[test]
    fn no_gpu_finds_the_kernel_of_another() {
        let parent = folder();
        for (gpu, expected, absent) in [
            ("gfx1100", COMPILED, FOUND),
            ("gfx1101", COMPILED, FOUND),
            ("gfx90a:xnack-", COMPILED, FOUND),
            ("gfx90a:xnack+", FOUND, COMPILED),
        ] {
            let log = run(&parent, ("ZLUDA_SIM_DEVICES", &gpu));
            assert!(log.contains(expected) && !log.contains(absent), "{log}");
        }
    }

    #[test]
    fn the_bound_is_obeyed_and_a_malformed_one_is_reported() {
        let parent = folder();
        for (bound, expected) in [
            ("1000", "larger than CUDA_CACHE_MAXSIZE"),
            ("much", "CUDA_CACHE_MAXSIZE is `much`"),
        ] {
            let log = run(&parent, ("CUDA_CACHE_MAXSIZE", &bound));
            assert!(log.contains(expected) && log.contains(COMPILED), "{log}");
        }
    }
}
