//! `printf`. Each test runs in a process of its own, whose standard output it takes over.

use std::io::Read;

use crate::support::*;

const PTX: &str = include_str!("printf.ptx");

/// Holds what has been written to the standard output.
struct Captured(std::fs::File);

impl Captured {
    fn new() -> Self {
        std::io::Write::flush(&mut std::io::stdout()).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        os::send_c_stdout_to(file.as_file());
        Self(file.reopen().unwrap())
    }

    /// What is new since the last call.
    fn take(&mut self) -> String {
        os::c_flush();
        let mut text = String::new();
        self.0.read_to_string(&mut text).unwrap();
        text
    }
}

struct Printer<'c> {
    context: &'c Context,
    module: Module<'c>,
    result: Buffer<'c>,
}

impl<'c> Printer<'c> {
    fn new(context: &'c Context) -> Result<Self> {
        Ok(Self {
            context,
            module: context.load(PTX)?,
            result: context.upload(&[0_i32])?,
        })
    }

    fn string(&self, text: &CStr) -> Result<u64> {
        Ok(self.context.upload(text.to_bytes_with_nul())?.address)
    }

    fn start(&self, format: u64, arguments: u64) -> Result {
        let kernel = self.module.function("print")?;
        kernel.launch(Shape::linear(1, 1), &[&format, &arguments, &self.result])
    }

    /// Returns what `printf` did.
    fn print(&self, format: &CStr, arguments: &[&dyn Packed]) -> Result<i32> {
        let mut bytes = Vec::new();
        for argument in arguments {
            let value = argument.on_device(self)?;
            bytes.resize(bytes.len().next_multiple_of(value.len()), 0xcd);
            bytes.extend(value);
        }
        let arguments = match bytes.is_empty() {
            true => 0,
            false => self.context.upload(&bytes)?.address,
        };
        self.start(self.string(format)?, arguments)?;
        Ok(self.result.download()?[0])
    }
}

/// An argument, as nvcc hands it to `vprintf`.
trait Packed {
    fn on_device(&self, printer: &Printer) -> Result<Vec<u8>>;
}

impl<T: Argument> Packed for T {
    fn on_device(&self, _: &Printer) -> Result<Vec<u8>> {
        Ok(self.bytes().to_vec())
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Text(*const c_char);

fn s(text: &'static CStr) -> Text {
    Text(text.as_ptr())
}

impl Packed for Text {
    fn on_device(&self, printer: &Printer) -> Result<Vec<u8>> {
        let address = match self.0.is_null() {
            true => 0,
            false => printer.string(code!(CStr::from_ptr(self.0)))?,
        };
        Ok(address.to_le_bytes().to_vec())
    }
}

#[test]
fn every_conversion_prints_as_in_the_c_library() {
    isolated(&[], || {
        let (mut out, context) = (Captured::new(), Context::new()?);
        let printer = Printer::new(&context)?;
        macro_rules! same {
            ($format:literal $(, $value:expr)*) => {
                let expected = code!(c_format!($format $(, $value)*));
                let arguments: &[&dyn Packed] = &[$(&$value),*];
                let count = printer.print($format, arguments)?;
                assert_eq!(out.take(), expected, "{:?}", $format);
                assert_eq!(count as usize, arguments.len(), "{:?}", $format);
            };
        }
        same!(c"");
        same!(c"8 bytes\n");
        same!(c"100%% sure, 100%%");
        same!(c"%d %i %u %o %x %X", i32::MIN, -1, -1, 8, 0xabc, 0xabc);
        same!(
            c"[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%.0d]",
            42,
            42,
            -42,
            42,
            42,
            7,
            0
        );
        same!(c"%#o %#x %#010X %-+08.3d|", 8, 255, 255, 5);
        same!(c"%hd %hu %hhd %hhx", 0x1_8000, -1, 0x180, -1);
        same!(c"%d %ld %d %llu %lx", 1, i64::MIN, 2, u64::MAX, 1_u64 << 40);
        same!(c"%zu %jd %td %lli", u64::MAX, -2_i64, -3_i64, -4_i64);
        same!(c"%c%c [%3c] [%-3c]", 0x68, 0x169, 0x21, 0x21);
        same!(
            c"%f %F %e %E %g %G",
            0.1,
            1e20,
            12345.678,
            1e-300,
            1e-5,
            1e100
        );
        same!(c"%a %A %.2a %lf", 0.1, -3.5, 5e-324, 2.5);
        same!(
            c"%d %.0f %.0f %#.0f %+010.3f %#g %.40f",
            1,
            0.5,
            1.5,
            2.0,
            1.25,
            1.0,
            0.1
        );
        same!(
            c"%f %E %5g %f %f",
            f64::NAN,
            f64::INFINITY,
            f64::NEG_INFINITY,
            -0.0,
            f64::MAX
        );
        same!(c"%p %p %20p", 0x1234_5678_9abc_u64, 0_u64, 16_u64);
        same!(
            c"%s|%s|%s|%s",
            s(c""),
            s(c"7 bytes"),
            s(c"8  bytes"),
            s(c"grüße %d")
        );
        same!(
            c"[%8s] [%-8s] [%.2s] [%.s] [%.9s]",
            s(c"ab"),
            s(c"ab"),
            s(c"abc"),
            s(c"a"),
            s(c"a")
        );
        same!(c"%s %d", Text(null()), 1);
        same!(
            c"[%*d] [%*d] [%.*f] [%.*f]",
            4,
            1,
            -4,
            2,
            2,
            0.125,
            -1,
            0.125
        );
        same!(c"[%*.*s] [%.*s]", 5, 2, s(c"abc"), -1, s(c"abc"));
        Ok(())
    });
}

#[test]
fn a_null_format_gives_minus_one() {
    isolated(&[], || {
        let (mut out, context) = (Captured::new(), Context::new()?);
        let printer = Printer::new(&context)?;
        printer.start(0, 0)?;
        assert_eq!(printer.result.download::<i32>()?, [-1]);
        assert_eq!(out.take(), "");
        Ok(())
    });
}

#[test]
fn each_line_of_many_threads_comes_whole_and_in_its_thread_s_order() {
    isolated(&[], || {
        let (mut out, context) = (Captured::new(), Context::new()?);
        let printer = Printer::new(&context)?;
        let format = printer.string(c"%03d %d\n")?;
        let kernel = printer.module.function("count")?;
        kernel.launch(Shape::linear(5, 100), &[&format])?;
        context.synchronize()?;

        let printed = out.take();
        let mut lines: Vec<_> = printed.lines().collect();
        lines.sort_by_key(|line| &line[..3]);
        let expected = (0..500).flat_map(|t| (0..t % 4).map(move |i| format!("{t:03} {i}")));
        assert_eq!(lines, expected.collect::<Vec<_>>());
        Ok(())
    });
}

#[test]
fn output_is_flushed_where_cuda_says() {
    unsafe extern "C" fn print_on_host(_: *mut c_void) {
        os::c_puts(c"host");
    }

    isolated(&[], || {
        let (mut out, context) = (Captured::new(), Context::new()?);
        let printer = Printer::new(&context)?;
        let (format, other) = (printer.string(c"device\n")?, context.load(PTX)?);
        let event = get!(|event| cuEventCreate(event, 0));
        let waits: [&dyn Fn(); 5] = [
            &|| ok!(cuCtxSynchronize()),
            &|| ok!(cuStreamSynchronize(null_mut())),
            &|| {
                ok!(cuEventRecord(event, null_mut()));
                ok!(cuEventSynchronize(event));
            },
            &|| assert_eq!(read_u32(printer.result.address), 0),
            &|| ok!(cuModuleUnload(other.0)),
        ];
        for (index, wait) in waits.into_iter().enumerate() {
            printer.start(format, 0)?;
            wait();
            assert_eq!(out.take(), "device\n", "wait {index}");
        }

        printer.start(format, 0)?;
        ok!(cuLaunchHostFunc(
            null_mut(),
            Some(print_on_host),
            null_mut()
        ));
        context.synchronize()?;
        assert_eq!(out.take(), "device\nhost\n");

        printer.start(format, 0)?;
        drop(context);
        assert_eq!(out.take(), "device\n");
        Ok(())
    });
}

#[test]
fn the_buffer_s_size_can_be_set_until_a_kernel_that_prints_is_launched() {
    isolated(&[], || {
        let (_out, context) = (Captured::new(), Context::new()?);
        let printer = Printer::new(&context)?;
        printer.module.function("print")?;
        ok!(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 2 << 20));
        printer.print(c"", &[])?;
        gives!(
            cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 4 << 20),
            CUDA_ERROR_INVALID_VALUE
        );
        assert_eq!(
            get!(|size| cuCtxGetLimit(size, CU_LIMIT_PRINTF_FIFO_SIZE)),
            2 << 20
        );
        ok!(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 1 << 20));
        Ok(())
    });
}

mod zluda {
    use super::*;

    #[test]
    fn what_is_no_conversion_prints_as_written_and_a_precision_bounds_the_read() {
        isolated(&[], || {
            let (mut out, context) = (Captured::new(), Context::new()?);
            let printer = Printer::new(&context)?;
            printer.print(c"%y %-5.2k %n%d %1$s %", &[&8_u64, &3])?;
            assert_eq!(out.take(), "%y %-5.2k 3 %1$s %");
            let unterminated = context.upload(b"abc")?;
            printer.print(c"%.3s", &[&unterminated.address])?;
            assert_eq!(out.take(), "abc");
            Ok(())
        });
    }

    #[test]
    fn a_buffer_that_no_memory_can_hold_fails_the_launch_and_can_be_made_smaller() {
        isolated(&[], || {
            let (mut out, context) = (Captured::new(), Context::new()?);
            let printer = Printer::new(&context)?;
            for bytes in [usize::MAX - 1000, usize::MAX] {
                ok!(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, bytes));
                let refused = printer.print(c"lost", &[]).unwrap_err();
                assert_eq!(refused.code, CUDA_ERROR_OUT_OF_MEMORY);
            }
            ok!(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 200));
            printer.print(c"kept", &[])?;
            assert_eq!(out.take(), "kept");
            Ok(())
        });
    }

    #[test]
    fn a_full_buffer_loses_whole_lines_with_a_warning_and_serves_again() {
        let stderr = isolated(&[], || {
            let (mut out, context) = (Captured::new(), Context::new()?);
            ok!(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 200));
            let printer = Printer::new(&context)?;
            let format = printer.string(c"%d %d\n")?;
            let kernel = printer.module.function("count")?;
            kernel.launch(Shape::linear(1, 32), &[&format])?;
            context.synchronize()?;
            // A line takes 32 bytes: its length, its format and two numbers.
            assert_eq!(out.take(), "1 0\n2 0\n3 0\n5 0\n6 0\n7 0\n");

            // These go round the buffer, and across its end at every offset.
            for turn in 0..30 {
                printer.print(c"%d %d\n", &[&turn, &-turn])?;
                assert_eq!(out.take(), format!("{turn} {}\n", -turn));
            }
            Ok(())
        });
        assert_eq!(
            stderr.matches("CU_LIMIT_PRINTF_FIFO_SIZE").count(),
            1,
            "{stderr}"
        );
    }
}
