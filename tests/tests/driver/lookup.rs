//! `cuGetProcAddress`.

use crate::support::*;

const LEGACY: u64 = CU_GET_PROC_ADDRESS_LEGACY_STREAM.0 as u64;
const PER_THREAD: u64 = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM.0 as u64;

fn look_up(name: &str, version: i32, flags: u64) -> (*mut c_void, CUdriverProcAddressQueryResult) {
    let name = CString::new(name).unwrap();
    let mut address = std::ptr::dangling_mut();
    let status =
        get!(|status| cuGetProcAddress_v2(name.as_ptr(), &mut address, version, flags, status));
    (address, status)
}

#[test]
fn a_failed_look_up_succeeds_with_a_null_address_and_a_status() {
    let unknown = (null_mut(), CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
    assert_eq!(look_up("", 0, 0), unknown);
    assert_eq!(look_up("cuNothing", 12000, 0), unknown);
    assert_eq!(look_up("cuMemAlloc_v2", 12000, 0), unknown);
    let too_new = (null_mut(), CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
    assert_eq!(look_up("cuMemAllocAsync", 11010, 0), too_new);
}

#[test]
fn bad_requests_are_refused() {
    let (name, address) = (c"cuInit".as_ptr(), &mut null_mut());
    let newer = get!(|version| cuDriverGetVersion(version)) + 10;
    gives!(
        cuGetProcAddress(name, address, newer, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuGetProcAddress(name, address, 12000, 4),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuGetProcAddress(null(), address, 12000, 0),
        CUDA_ERROR_INVALID_VALUE
    );
    gives!(
        cuGetProcAddress(name, null_mut(), 12000, 0),
        CUDA_ERROR_INVALID_VALUE
    );
}

mod zluda {
    use super::*;

    /// The expected symbols are those that a CUDA 13.0 driver gives.
    #[test]
    fn version_and_flags_select_the_revision_and_the_stream_form() {
        for (name, version, flags, symbol) in [
            ("cuCtxCreate", 3010, 0, "cuCtxCreate"),
            ("cuCtxCreate", 11030, 0, "cuCtxCreate_v2"),
            ("cuCtxCreate", 11040, 0, "cuCtxCreate_v3"),
            ("cuCtxCreate", 13000, PER_THREAD, "cuCtxCreate_v4"),
            ("cuCtxSynchronize", 12090, 0, "cuCtxSynchronize"),
            ("cuCtxSynchronize", 13000, 0, "cuCtxSynchronize_v2"),
            ("cuMemcpyHtoD", 12000, 0, "cuMemcpyHtoD_v2"),
            ("cuMemcpyHtoD", 12000, LEGACY, "cuMemcpyHtoD_v2"),
            ("cuMemcpyHtoD", 7000, PER_THREAD, "cuMemcpyHtoD_v2_ptds"),
            ("cuMemcpyHtoD", 6050, PER_THREAD, "cuMemcpyHtoD_v2"),
            (
                "cuMemPrefetchAsync",
                12010,
                PER_THREAD,
                "cuMemPrefetchAsync_ptsz",
            ),
            (
                "cuMemPrefetchAsync",
                12020,
                PER_THREAD,
                "cuMemPrefetchAsync_v2_ptsz",
            ),
            (
                "cuStreamGetCaptureInfo",
                12030,
                0,
                "cuStreamGetCaptureInfo_v3",
            ),
            ("cuTexRefSetAddress2D", 4010, 0, "cuTexRefSetAddress2D_v3"),
            ("cuGLGetDevices", 6050, 0, "cuGLGetDevices_v2"),
        ] {
            let expected = (address_of(symbol), CU_GET_PROC_ADDRESS_SUCCESS);
            assert_eq!(look_up(name, version, flags), expected, "{symbol}");
        }
    }

    #[test]
    fn every_entry_point_is_found_at_the_version_that_introduced_it() {
        for entry in ENTRY_POINTS {
            let flags = match entry.default_stream {
                DefaultStream::Legacy => LEGACY,
                DefaultStream::PerThread => PER_THREAD,
            };
            let (address, _) = look_up(entry.name, entry.version, flags);
            assert_eq!(address, address_of(entry.symbol), "{}", entry.symbol);
        }
    }

    #[test]
    fn probing_prints_nothing() {
        let stderr = isolated(&[], || {
            look_up("cuNothing", 12000, 0);
            look_up("cuGLInit", 12000, 0);
            Ok(())
        });
        assert_eq!(stderr, "");
    }
}
