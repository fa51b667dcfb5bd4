//! The table that `ZLUDA_PROFILE` asks for.

mod zluda {
    use std::collections::HashMap;
    use std::ptr::null_mut;

    use zluda_tests::api::*;
    use zluda_tests::{Check, Context, Result, Shape, isolated, output};

    /// `mark` has no branch, so all the lanes that exist are active. In `diverge`, one lane of each
    /// warp does nearly all the work.
    const PTX: &str = ".version 8.0
        .target sm_80
        .address_size 64
        .visible .entry mark(.param .u64 to) {
            .reg .u64 address;
            .reg .u32 thread;
            ld.param.u64 address, [to];
            mov.u32 thread, %tid.x;
            st.volatile.global.u32 [address], thread;
            ret;
        }
        .visible .entry diverge(.param .u64 to) {
            .reg .u64 address;
            .reg .u32 count;
            .reg .pred done;
            ld.param.u64 address, [to];
            mov.u32 count, %laneid;
            setp.ne.u32 done, count, 0;
            @done ret;
        again:
            st.volatile.global.u32 [address], count;
            add.u32 count, count, 1;
            setp.eq.u32 done, count, 20000;
            @!done bra again;
            ret;
        }";

    type Row<'a> = HashMap<&'a str, &'a str>;

    fn profiled(body: impl FnOnce(&Context) -> Result) -> String {
        let cache = tempfile::tempdir().unwrap();
        isolated(
            &[
                ("ZLUDA_PROFILE", &"1"),
                ("ZLUDA_DEVICE", &"sim"),
                ("CUDA_CACHE_DISABLE", &"0"),
                ("CUDA_CACHE_PATH", &cache.path()),
            ],
            || body(&Context::new()?),
        )
    }

    fn rows(stderr: &str) -> Vec<Row<'_>> {
        let mut lines = stderr
            .lines()
            .skip_while(|line| !line.starts_with("launches"));
        let headings = lines.next().expect(stderr).split_whitespace();
        lines
            .map(|line| headings.clone().zip(line.split_whitespace()).collect())
            .collect()
    }

    fn number(row: &Row, heading: &str) -> f64 {
        row[heading].trim_end_matches('%').parse().unwrap()
    }

    fn launch(context: &Context, ptx: &str, kernel: &str, shape: Shape, times: usize) -> Result {
        let (kernel, word) = (
            context.load(ptx)?.function(kernel)?,
            context.upload(&[0_u32])?,
        );
        (0..times).try_for_each(|_| kernel.launch(shape, &[&word]))?;
        word.download::<u32>().map(drop)
    }

    #[test]
    fn each_kernel_has_its_launches_time_compilations_and_resources() {
        let stderr = profiled(|context| {
            launch(context, PTX, "mark", Shape::linear(1, 64), 2)?;
            launch(context, PTX, "mark", Shape::linear(1, 64), 3)?;
            launch(context, PTX, "diverge", Shape::linear(1, 64), 1)?;
            let kernel = context.load(PTX)?.function("mark")?.0;
            // SAFETY: The pointer is to a local.
            let registers =
                output(|it| unsafe { cuFuncGetAttribute(it, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel) })?;
            eprintln!("registers {registers};");
            Ok(())
        });
        let rows = rows(&stderr);
        assert_eq!(rows.len(), 2, "{stderr}");
        assert!(
            number(&rows[0], "time/ms") >= number(&rows[1], "time/ms"),
            "{stderr}"
        );
        let row = |name| rows.iter().find(|row| row["kernel"] == name).unwrap();
        let summary = |name| ["launches", "cached", "spills"].map(|heading| row(name)[heading]);
        assert_eq!(summary("mark"), ["5", "1/2", "0"]);
        assert_eq!(summary("diverge"), ["1", "0/1", "0"]);
        assert!(
            stderr.contains(&format!("registers {};", row("mark")["vgprs"])),
            "{stderr}"
        );
        assert!(
            number(row("diverge"), "time/ms") > 0.0 && number(row("diverge"), "compile/ms") > 0.0
        );
    }

    #[test]
    fn instructions_and_lanes_are_counted_for_each_kernel() {
        let stderr = profiled(|context| {
            let mark = |name, shape, times| {
                launch(context, &PTX.replace("mark", name), name, shape, times)
            };
            mark("one_wave", Shape::linear(1, 16), 1)?;
            mark("six_waves", Shape::linear(3, 16), 2)?;
            mark("_Z5wholePj", Shape::linear(1, 64), 1)?;
            launch(context, PTX, "diverge", Shape::linear(1, 64), 1)
        });
        let rows = rows(&stderr);
        let figure = |name, heading| {
            number(
                rows.iter().find(|row| row["kernel"] == name).unwrap(),
                heading,
            )
        };
        assert_eq!(
            figure("six_waves", "instructions"),
            6.0 * figure("one_wave", "instructions")
        );
        assert!(figure("diverge", "instructions") > 20_000.0, "{stderr}");
        assert!(stderr.contains("  whole(unsigned int*)\n"), "{stderr}");
        assert_eq!(figure("whole(unsigned", "lanes"), 100.0);
        // A wave has 32 lanes or 64.
        assert!(
            [50.0, 25.0].contains(&figure("one_wave", "lanes")),
            "{stderr}"
        );
        assert!(
            (figure("diverge", "lanes") - 100.0 / 32.0).abs() < 0.2,
            "{stderr}"
        );
    }

    #[test]
    fn a_graph_counts_when_it_runs_and_not_when_it_is_captured() {
        let stderr = profiled(|context| {
            let (kernel, word) = (
                context.load(PTX)?.function("mark")?.0,
                context.upload(&[0_u32])?,
            );
            let mut arguments = [(&raw const word.address).cast_mut().cast()];
            // SAFETY: The handles are alive, and the argument is the kernel's.
            unsafe {
                let stream = output(|stream| cuStreamCreate(stream, 0))?;
                cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_RELAXED).check()?;
                cuLaunchKernel(
                    kernel,
                    1,
                    1,
                    1,
                    1,
                    1,
                    1,
                    0,
                    stream,
                    arguments.as_mut_ptr(),
                    null_mut(),
                )
                .check()?;
                let graph = output(|graph| cuStreamEndCapture(stream, graph))?;
                let graph = output(|ready| cuGraphInstantiateWithFlags(ready, graph, 0))?;
                (0..3).try_for_each(|_| cuGraphLaunch(graph, stream).check())?;
                // The driver's own kernel for this is none of the program's.
                cuStreamWriteValue32_v2(stream, word.address, 1, 0).check()?;
                cuStreamSynchronize(stream).check()
            }
        });
        let [row] = rows(&stderr).try_into().expect(&stderr);
        assert_eq!(row["launches"], "3");
    }

    #[test]
    fn a_launch_that_nobody_waits_for_is_said_to_have_no_time() {
        let stderr = profiled(|context| {
            let (kernel, word) = (
                context.load(PTX)?.function("mark")?,
                context.upload(&[0_u32])?,
            );
            kernel.launch(Shape::linear(1, 1), &[&word])
        });
        assert!(stderr.contains("and so have no time: 1\n"), "{stderr}");
    }

    #[test]
    fn a_program_without_a_launch_is_told_so() {
        let stderr = profiled(|_| Ok(()));
        assert!(stderr.contains("no kernel was launched"), "{stderr}");
    }
}
