//! What a launch does on the host, seen over a HIP that does nothing.

mod zluda {
    use std::hint::black_box;

    use zluda_tests::stand_in::idle::{self, Counters};

    use crate::support::*;

    #[test]
    fn only_the_first_launch_allocates() {
        let hip = (!is_isolated()).then(idle::build);
        let variables = Vec::from_iter(hip.iter().flat_map(|hip| hip.variables()));
        isolated(&variables, || {
            let counters = Counters::find().unwrap();
            let counts = || ((counters.launches)(), (counters.allocations)());
            let context = Context::new()?;
            let address = allocate(4);
            for (handle, kernel) in idle::kernels(&context)? {
                for (kind, stream) in idle::streams()? {
                    // SAFETY: The handles last as long as the context.
                    let launch = |times| unsafe { idle::launch(kernel, stream, address, times) };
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
