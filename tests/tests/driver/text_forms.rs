//! PTX means the same however its text was saved, by every way into the driver.

mod zluda {
    use std::fs;

    use zluda_tests::text_forms::*;

    use crate::module::fat_binary;
    use crate::support::*;

    type Way = (&'static str, fn(&[u8]) -> Result<CUmodule>);

    /// Only at this level is a message printed again.
    const WITH_REPEATS: &[(&str, &dyn AsRef<std::ffi::OsStr>)] = &[("ZLUDA_LOG", &"debug")];

    const WAYS: [Way; 7] = [
        ("cuModuleLoadData", load),
        ("cuModuleLoad", |text| {
            in_file(text, |path| {
                output(|module| code!(cuModuleLoad(module, path.as_ptr())))
            })
        }),
        ("cuLibraryLoadData", |text| module_of(new_library(text)?)),
        ("cuLibraryLoadFromFile", |text| {
            module_of(in_file(text, library_from_file)?)
        }),
        ("cuLinkAddData", |text| {
            let (start, size) = (text.as_ptr().cast_mut().cast(), text.len());
            linked(|it| {
                code!(cuLinkAddData_v2(
                    it,
                    CU_JIT_INPUT_PTX,
                    start,
                    size,
                    null(),
                    0,
                    null_mut(),
                    null_mut()
                ))
            })
        }),
        ("cuLinkAddFile", |text| {
            in_file(text, |path| {
                linked(|it| {
                    code!(cuLinkAddFile_v2(
                        it,
                        CU_JIT_INPUT_PTX,
                        path.as_ptr(),
                        0,
                        null_mut(),
                        null_mut()
                    ))
                })
            })
        }),
        ("a fat binary", |text| load(&fat_binary(1, text))),
    ];

    fn load(image: &[u8]) -> Result<CUmodule> {
        let image = [image, &[0]].concat();
        output(|module| code!(cuModuleLoadData(module, image.as_ptr().cast())))
    }

    fn in_file<T>(text: &[u8], read: impl FnOnce(&CStr) -> T) -> T {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a kernel.ptx");
        fs::write(&path, text).unwrap();
        let path = path.into_os_string().into_encoded_bytes();
        // Windows' paths depend on the code page. Here, they are any bytes.
        #[cfg(target_os = "linux")]
        let path = {
            use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
            let renamed = [&path[..], b"\xc3\xa9\xe9"].concat();
            fs::rename(OsStr::from_bytes(&path), OsStr::from_bytes(&renamed)).unwrap();
            renamed
        };
        read(&CString::new(path).unwrap())
    }

    fn module_of(library: CUlibrary) -> Result<CUmodule> {
        output(|module| code!(cuLibraryGetModule(module, library)))
    }

    fn linked(add: impl FnOnce(CUlinkState) -> CUresult) -> Result<CUmodule> {
        let link = get!(|link| cuLinkCreate_v2(0, null_mut(), null_mut(), link));
        let module = add(link).check().and_then(|()| {
            let image = output(|image| code!(cuLinkComplete(link, image, &mut 0)))?;
            output(|module| code!(cuModuleLoadData(module, image)))
        });
        ok!(cuLinkDestroy(link));
        module
    }

    fn kernel(way: Way, text: &[u8]) -> Result<CUfunction> {
        let module = way.1(text)?;
        let kernel = output(|it| code!(cuModuleGetFunction(it, module, c"k".as_ptr())))?;
        code!(cuFuncLoad(kernel)).check().map(|()| kernel)
    }

    fn run(kernel: CUfunction, address: CUdeviceptr) -> CUresult {
        let mut arguments = [(&raw const address).cast_mut().cast()];
        let (arguments, stream) = (arguments.as_mut_ptr(), null_mut());
        match code!(cuLaunchKernel(
            kernel,
            1,
            1,
            1,
            1,
            1,
            1,
            0,
            stream,
            arguments,
            null_mut()
        )) {
            CUDA_SUCCESS => code!(cuCtxSynchronize()),
            code => code,
        }
    }

    fn combinations(forms: &[Form]) -> impl Iterator<Item = (Way, Form, usize)> {
        let sized = forms
            .iter()
            .flat_map(|&form| PADDINGS.map(|padding| (form, padding)));
        sized.flat_map(|(form, padding)| WAYS.map(|way| (way, form, padding)))
    }

    /// Asserts that each attempt's part of stderr, which starts with `TRYING`, has all the `words`.
    fn assert_each_says(stderr: &str, attempts: usize, words: &[&str]) {
        let reports = Vec::from_iter(stderr.split("TRYING").skip(1));
        assert_eq!(reports.len(), attempts);
        for report in reports {
            assert!(words.iter().all(|it| report.contains(it)), "{report}");
        }
    }

    #[test]
    fn every_form_runs() -> Result {
        let context = Context::new()?;
        for (way, form, padding) in combinations(&READABLE) {
            let (out, text) = (context.upload(&[0_u32])?, form.1(&sample(STORE, padding)));
            let outcome = kernel(way, &text).and_then(|it| run(it, out.address).check());
            let stored = outcome.and_then(|()| out.download::<u32>());
            assert_eq!(stored, Ok(vec![7]), "{}, {}, {padding}", way.0, form.0);
        }
        Ok(())
    }

    #[test]
    fn errors_keep_their_lines() {
        let stderr = isolated(WITH_REPEATS, || {
            let _context = Context::new()?;
            for (way, form, padding) in combinations(&READABLE) {
                for instruction in FAULTY {
                    eprintln!("TRYING {}, {}, {padding}", way.0, form.0);
                    assert!(kernel(way, &form.1(&sample(instruction, padding))).is_err());
                }
            }
            Ok(())
        });
        let attempts = combinations(&READABLE).count() * FAULTY.len();
        assert_each_says(&stderr, attempts, &[":12:1\n"]);
    }

    #[test]
    fn fault_reports_keep_their_lines() {
        const FORM: &str = "ZLUDA_TEST_FORM";
        for (name, _) in READABLE {
            let report = isolated(&[("ZLUDA_DEVICE", &"sim"), (FORM, &name)], || {
                let name = std::env::var(FORM).unwrap();
                let (_, form) = READABLE.into_iter().find(|it| it.0 == name).unwrap();
                let _context = Context::new()?;
                let kernel = kernel(WAYS[0], &form(&sample(STORE, PADDINGS[1])))?;
                expect_illegal_access();
                assert_eq!(run(kernel, 16), CUDA_ERROR_ILLEGAL_ADDRESS);
                Ok(())
            });
            let place = "/store.cu:30:1\n    PTX line 12 of <ptx>: st.global.u32 [%a], 7\n";
            assert!(report.contains(place), "{name}: {report}");
        }
    }

    #[test]
    fn utf16_is_named() {
        let stderr = isolated(WITH_REPEATS, || {
            let _context = Context::new()?;
            for (way, form, padding) in combinations(&UTF_16) {
                eprintln!("TRYING {}, {}, {padding}", way.0, form.0);
                let refusal = way.1(&form.1(&sample(STORE, padding))).unwrap_err();
                assert_eq!(refusal.code, CUDA_ERROR_INVALID_PTX);
            }
            Ok(())
        });
        assert_each_says(
            &stderr,
            combinations(&UTF_16).count(),
            &["UTF-16; save it as"],
        );
    }
}
