//! The linker: `cuLinkCreate` and its kin.

use std::ptr::without_provenance_mut;

use crate::module::fat_binary;
use crate::support::*;

const MAIN: &str = include_str!("link/main.ptx");
const LIBRARY: &str = include_str!("link/library.ptx");
const STORED_BY_MAIN: [u32; 7] = [42, 7, 100, 5, 11, 18, 3];

/// A link with logs, whose options stay in place for as long as it lives.
struct Link {
    state: CUlinkState,
    values: Box<[*mut c_void; 6]>,
    errors: Vec<u8>,
    info: Vec<u8>,
}

const UNWRITTEN: u8 = 0xa5;

impl Link {
    fn new() -> Self {
        Self::with_logs_of(4096)
    }

    fn with_logs_of(capacity: usize) -> Self {
        let [mut errors, mut info] = [(); 2].map(|()| vec![UNWRITTEN; capacity + 1]);
        let mut keys = [
            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
            CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
            CU_JIT_WALL_TIME,
            CU_JIT_ERROR_LOG_BUFFER,
            CU_JIT_INFO_LOG_BUFFER,
            CU_JIT_LOG_VERBOSE,
        ];
        let mut values = Box::new([
            without_provenance_mut(capacity),
            without_provenance_mut(capacity),
            null_mut(),
            errors.as_mut_ptr().cast(),
            info.as_mut_ptr().cast(),
            without_provenance_mut(1),
        ]);
        Self {
            state: get!(|state| cuLinkCreate_v2(6, keys.as_mut_ptr(), values.as_mut_ptr(), state)),
            values,
            errors,
            info,
        }
    }

    fn add(&self, kind: CUjitInputType, data: &[u8], name: &CStr) -> CUresult {
        // The caller keeps the data, and so may free it at once.
        let mut data = data.to_vec();
        let (start, size, name) = (data.as_mut_ptr().cast(), data.len(), name.as_ptr());
        let code = code!(cuLinkAddData_v2(
            self.state,
            kind,
            start,
            size,
            name,
            0,
            null_mut(),
            null_mut()
        ));
        data.fill(0);
        code
    }

    fn add_ptx(&self, text: &str, name: &CStr) -> CUresult {
        self.add(CU_JIT_INPUT_PTX, format!("{text}\0").as_bytes(), name)
    }

    fn add_file(&self, kind: CUjitInputType, path: &std::path::Path) -> CUresult {
        let path = CString::new(path.to_str().unwrap()).unwrap();
        code!(cuLinkAddFile_v2(
            self.state,
            kind,
            path.as_ptr(),
            0,
            null_mut(),
            null_mut()
        ))
    }

    fn complete(&self) -> Result<Vec<u8>> {
        let (mut image, mut size) = (null_mut(), 0);
        code!(cuLinkComplete(self.state, &mut image, &mut size)).check()?;
        Ok(code!(std::slice::from_raw_parts(image.cast(), size)).to_vec())
    }

    fn errors(&self) -> String {
        text(self.errors.as_ptr().cast())
    }

    fn wall_time(&self) -> f32 {
        f32::from_bits(self.values[2].addr() as u32)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        ok!(cuLinkDestroy(self.state));
    }
}

fn linked() -> Result<Vec<u8>> {
    let link = Link::new();
    link.add_ptx(MAIN, c"main.ptx").check()?;
    link.add_ptx(LIBRARY, c"library.ptx").check()?;
    link.complete()
}

fn check_image(context: &Context, image: &[u8]) -> Result {
    check_function(context, context.load(image)?.function("main")?.0)
}

fn check_function(context: &Context, main: CUfunction) -> Result {
    let out = context.upload(&[0_u32; 7])?;
    let mut arguments = [(&raw const out.address).cast_mut().cast()];
    let (stream, arguments) = (null_mut(), arguments.as_mut_ptr());
    ok!(cuLaunchKernel(
        main,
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
    ));
    assert_eq!(out.download::<u32>()?, STORED_BY_MAIN);
    Ok(())
}

#[test]
fn units_share_functions_and_variables_in_either_order() -> Result {
    let context = Context::new()?;
    for units in [[MAIN, LIBRARY], [LIBRARY, MAIN]] {
        let link = Link::new();
        units
            .iter()
            .try_for_each(|unit| link.add_ptx(unit, c"unit").check())?;
        check_image(&context, &link.complete()?)?;
    }
    Ok(())
}

#[test]
fn the_host_sees_a_linked_variable() -> Result {
    let context = Context::new()?;
    let module = context.load(linked()?)?.0;
    let counter = get!(|at| cuModuleGetGlobal_v2(at, null_mut(), module, c"counter".as_ptr()));
    assert_eq!(read_u32(counter), 100);
    Ok(())
}

#[test]
fn the_output_is_an_image_for_every_loader() -> Result {
    let context = Context::new()?;
    let image = linked()?;
    assert!(image.starts_with(b"\x7fELF"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("linked.cubin");
    std::fs::write(&path, &image).unwrap();
    let path = CString::new(path.to_str().unwrap()).unwrap();

    let library_module = |library| get!(|module| cuLibraryGetModule(module, library));
    for module in [
        get!(|module| cuModuleLoadData(module, image.as_ptr().cast())),
        get!(|module| cuModuleLoad(module, path.as_ptr())),
        library_module(new_library(&image)?),
        library_module(library_from_file(&path)?),
    ] {
        let main = get!(|main| cuModuleGetFunction(main, module, c"main".as_ptr()));
        check_function(&context, main)?;
    }
    Ok(())
}

#[test]
fn files_and_fat_binaries_are_inputs() -> Result {
    let context = Context::new()?;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.ptx");
    let link = Link::new();
    assert_eq!(
        link.add_file(CU_JIT_INPUT_PTX, &path),
        CUDA_ERROR_FILE_NOT_FOUND
    );
    std::fs::write(&path, MAIN).unwrap();
    link.add_file(CU_JIT_INPUT_PTX, &path).check()?;
    let library = fat_binary(1, format!("{LIBRARY}\0").as_bytes());
    link.add(CU_JIT_INPUT_FATBINARY, &library, c"library")
        .check()?;
    check_image(&context, &link.complete()?)
}

#[test]
fn the_first_revisions_work_without_options_names_or_a_size() -> Result {
    let context = Context::new()?;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("library.ptx");
    std::fs::write(&path, LIBRARY).unwrap();
    let path = CString::new(path.to_str().unwrap()).unwrap();
    let mut main = format!("{MAIN}\0");
    let (kind, size, keys, values) = (CU_JIT_INPUT_PTX, main.len(), null_mut(), null_mut());

    let link = get!(|link| cuLinkCreate(0, keys, values, link));
    ok!(cuLinkAddData(
        link,
        kind,
        main.as_mut_ptr().cast(),
        size,
        null(),
        0,
        keys,
        values
    ));
    ok!(cuLinkAddFile(link, kind, path.as_ptr(), 0, keys, values));
    let image = get!(|image| cuLinkComplete(link, image, null_mut()));
    let module = get!(|module| cuModuleLoadData(module, image));
    ok!(cuLinkDestroy(link));
    let main = get!(|main| cuModuleGetFunction(main, module, c"main".as_ptr()));
    check_function(&context, main)
}

#[test]
fn an_undefined_symbol_is_named_with_its_unit() -> Result {
    let _context = Context::new()?;
    let link = Link::new();
    link.add_ptx(MAIN, c"lonely.ptx").check()?;
    assert!(link.complete().is_err());
    let log = link.errors();
    assert!(log.contains("scale") && log.contains("lonely.ptx"), "{log}");
    Ok(())
}

#[test]
fn a_duplicate_symbol_is_named_with_both_units() -> Result {
    let _context = Context::new()?;
    let link = Link::new();
    let unit = format!("{HEADER}.visible .global .u32 twice;");
    link.add_ptx(&unit, c"one.ptx").check()?;
    let added = link.add_ptx(&unit, c"other.ptx").check();
    assert!(added.and_then(|()| link.complete()).is_err());
    let log = link.errors();
    let names = ["twice", "one.ptx", "other.ptx"];
    assert!(names.iter().all(|name| log.contains(name)), "{log}");
    Ok(())
}

#[test]
fn logs_and_time_accumulate() -> Result {
    let _context = Context::new()?;
    let link = Link::new();
    let bad = format!("{HEADER}nonsense");
    assert_eq!(link.add_ptx(&bad, c"first.ptx"), CUDA_ERROR_INVALID_PTX);
    let (first_log, first_time) = (link.errors(), link.wall_time());
    assert_eq!(link.add_ptx(&bad, c"second.ptx"), CUDA_ERROR_INVALID_PTX);

    let log = link.errors();
    assert!(first_log.contains("first.ptx"), "{first_log}");
    assert!(
        log.starts_with(&first_log) && log.contains("second.ptx"),
        "{log}"
    );
    assert!((log.len()..=log.len() + 1).contains(&link.values[0].addr()));
    assert!(0.0 < first_time && first_time < link.wall_time());
    Ok(())
}

#[test]
fn a_log_is_capped_at_its_size() -> Result {
    let _context = Context::new()?;
    for capacity in [0, 1, 20] {
        let link = Link::with_logs_of(capacity);
        for _ in 0..2 {
            assert_eq!(link.add_ptx("nonsense", c"bad"), CUDA_ERROR_INVALID_PTX);
        }
        assert_eq!(link.errors[capacity], UNWRITTEN);
        assert!(capacity == 0 || link.errors[..capacity].contains(&0));
        assert!(link.values[0].addr() <= capacity);
    }
    Ok(())
}

#[test]
fn an_input_takes_only_compiler_options() -> Result {
    let _context = Context::new()?;
    let link = Link::new();
    let mut unit = format!("{HEADER}\0");
    let (state, data, size) = (link.state, unit.as_mut_ptr().cast(), unit.len());
    let add = |mut key, value| {
        let (kind, mut value) = (CU_JIT_INPUT_PTX, without_provenance_mut(value));
        code!(cuLinkAddData_v2(
            state,
            kind,
            data,
            size,
            null(),
            1,
            &mut key,
            &mut value
        ))
    };
    assert_eq!(add(CU_JIT_MAX_REGISTERS, 64), CUDA_SUCCESS);
    for (key, value) in [
        (CU_JIT_WALL_TIME, 0),
        (CU_JIT_INFO_LOG_BUFFER, 0),
        (CU_JIT_ERROR_LOG_BUFFER, 0),
        (CU_JIT_TARGET_FROM_CUCONTEXT, 0),
        (CU_JIT_TARGET, 80),
    ] {
        assert_eq!(add(key, value), CUDA_ERROR_INVALID_VALUE, "{key:?}");
    }
    Ok(())
}

#[test]
fn bad_arguments_are_refused() -> Result {
    ok!(cuInit(0));
    let (keys, values, mut state) = (null_mut(), null_mut(), null_mut());
    gives!(
        cuLinkCreate_v2(0, keys, values, &mut state),
        CUDA_ERROR_INVALID_CONTEXT
    );
    let _context = Context::new()?;
    gives!(
        cuLinkCreate_v2(0, keys, values, null_mut()),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuLinkCreate_v2(1, keys, values, &mut state),
        CUDA_ERROR_INVALID_VALUE
    );
    let mut exclusive = [CU_JIT_TARGET, CU_JIT_THREADS_PER_BLOCK];
    let mut numbers = [80, 64].map(without_provenance_mut);
    gives!(
        cuLinkCreate_v2(2, exclusive.as_mut_ptr(), numbers.as_mut_ptr(), &mut state),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(cuLinkDestroy(null_mut()), CUDA_ERROR_INVALID_HANDLE);

    let link = Link::new();
    gives!(
        cuLinkAddData_v2(
            link.state,
            CU_JIT_INPUT_PTX,
            null_mut(),
            8,
            null(),
            0,
            keys,
            values
        ),
        CUDA_ERROR_INVALID_VALUE
    );
    let add = |kind, data: &[u8]| link.add(kind, data, c"input");
    assert_eq!(
        add(CU_JIT_NUM_INPUT_TYPES, b"text\0"),
        CUDA_ERROR_INVALID_VALUE
    );
    assert_eq!(
        add(CU_JIT_INPUT_CUBIN, MAIN.as_bytes()),
        CUDA_ERROR_INVALID_IMAGE
    );
    assert_eq!(
        add(CU_JIT_INPUT_PTX, &fat_binary(1, b"\0")),
        CUDA_ERROR_INVALID_PTX
    );
    Ok(())
}

mod zluda {
    use super::*;

    #[test]
    fn a_file_of_version_1_runs() -> Result {
        check_image(&Context::new()?, include_bytes!("link/version_1.bin"))
    }

    #[test]
    fn the_output_is_saved_in_one_run_and_loaded_in_another() -> Result {
        const PATH: &str = "ZLUDA_TEST_LINKED";
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        if is_isolated() {
            // The child exits without running destructors.
            std::fs::remove_file(&file).unwrap();
        } else {
            let _context = Context::new()?;
            std::fs::write(&file, linked()?).unwrap();
        }
        isolated(&[(PATH, &file)], || {
            let image = std::fs::read(std::env::var_os(PATH).unwrap()).unwrap();
            check_image(&Context::new()?, &image)
        });
        Ok(())
    }

    #[test]
    fn the_output_is_an_input_and_a_link_goes_on_after_it_completes() -> Result {
        let context = Context::new()?;
        let first = Link::new();
        first.add_ptx(LIBRARY, c"library.ptx").check()?;
        let library = first.complete()?;

        let link = Link::new();
        link.add_ptx(MAIN, c"main.ptx").check()?;
        assert_eq!(link.complete().unwrap_err().code, CUDA_ERROR_INVALID_PTX);
        link.add(CU_JIT_INPUT_CUBIN, &library, c"first").check()?;
        check_image(&context, &link.complete()?)?;
        let info = text(link.info.as_ptr().cast());
        assert_eq!(info, "linked main.ptx\nlinked library.ptx");
        assert_eq!(link.values[1].addr(), info.len());
        Ok(())
    }

    #[test]
    fn a_damaged_output_is_refused() -> Result {
        let context = Context::new()?;
        let mut image = linked()?;
        image[200] ^= 1;
        let error = context.load(image).err().unwrap();
        assert_eq!(error.code, CUDA_ERROR_INVALID_IMAGE);
        assert!(error.log.contains("damaged"), "{error}");
        Ok(())
    }

    #[test]
    fn what_we_cannot_link_is_refused() -> Result {
        let _context = Context::new()?;
        let link = Link::new();
        let add = |kind, data: &[u8]| link.add(kind, data, c"input");
        let machine_code = fat_binary(2, b"\x7fELF");
        assert_eq!(
            add(CU_JIT_INPUT_FATBINARY, &machine_code),
            CUDA_ERROR_NO_BINARY_FOR_GPU
        );
        assert_eq!(
            add(CU_JIT_INPUT_NVVM, b"BC\xc0\xde"),
            CUDA_ERROR_NOT_SUPPORTED
        );
        Ok(())
    }

    #[test]
    fn a_destroyed_link_is_stale() -> Result {
        let _context = Context::new()?;
        let state = Link::new().state;
        gives!(
            cuLinkComplete(state, &mut null_mut(), &mut 0),
            CUDA_ERROR_INVALID_HANDLE
        );
        gives!(cuLinkDestroy(state), CUDA_ERROR_INVALID_HANDLE);
        Ok(())
    }
}
