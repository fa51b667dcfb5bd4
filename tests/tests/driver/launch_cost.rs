//! What a launch does on the host, seen over a HIP that does nothing.

mod zluda {
    use std::ffi::OsStr;
    use std::hint::black_box;

    use zluda_tests::idle_hip::{self, Counters};

    use crate::support::*;

    #[test]
    fn only_the_first_launch_allocates() {
        let folder = (!is_isolated()).then(|| tempfile::tempdir().unwrap());
        let variables = folder.as_ref().map(|it| idle_hip::install(it.path()));
        let variables = variables.iter().flatten();
        let variables =
            Vec::from_iter(variables.map(|(name, it)| (*name, it as &dyn AsRef<OsStr>)));
        isolated(&variables, || {
            let counters = Counters::find().unwrap();
            let counts = || ((counters.launches)(), (counters.allocations)());
            let context = Context::new()?;
            for (handle, kernel) in idle_hip::kernels(&context)? {
                for (kind, stream) in idle_hip::streams()? {
                    // SAFETY: The handles last as long as the context.
                    let launch = |times| unsafe { idle_hip::launch(kernel, stream, times) };
                    launch(1)?;
                    let (launches, allocations) = counts();
                    launch(1000)?;
                    // Shows that allocations are counted at all.
                    black_box(Box::new(0));
                    let expected = (launches + 1000, allocations + 1);
                    assert_eq!(counts(), expected, "{handle} in a {kind} stream");
                }
            }
            Ok(())
        });
    }
}
