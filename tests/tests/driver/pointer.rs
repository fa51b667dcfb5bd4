//! Pointer attributes.

use crate::support::*;

fn query(attribute: CUpointer_attribute, address: CUdeviceptr) -> u64 {
    let mut value = 0_u64;
    ok!(cuPointerGetAttribute(
        (&raw mut value).cast(),
        attribute,
        address
    ));
    value
}

#[test]
fn an_interior_pointer_describes_its_allocation() -> Result {
    let context = Context::new()?;
    let start = context.upload(&[0_u8; 100])?.address;
    let inside = start + 60;
    assert_eq!(
        query(CU_POINTER_ATTRIBUTE_CONTEXT, inside),
        context.0 as u64
    );
    assert_eq!(
        query(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, inside),
        u64::from(CU_MEMORYTYPE_DEVICE.0)
    );
    assert_eq!(query(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, inside), inside);
    assert_eq!(query(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, inside), start);
    assert_eq!(query(CU_POINTER_ATTRIBUTE_RANGE_SIZE, inside), 100);
    assert_eq!(query(CU_POINTER_ATTRIBUTE_IS_MANAGED, inside), 0);

    let other = context.upload(&[0_u8])?.address;
    let id = |address| query(CU_POINTER_ATTRIBUTE_BUFFER_ID, address);
    assert!(id(inside) == id(start) && id(other) != id(start));
    let out = (&mut 0_u64 as *mut u64).cast();
    gives!(
        cuPointerGetAttribute(out, CU_POINTER_ATTRIBUTE_HOST_POINTER, inside),
        CUDA_ERROR_INVALID_VALUE
    );
    Ok(())
}

#[test]
fn pinned_and_managed_memory_have_host_addresses() -> Result {
    let _context = Context::new()?;
    let pinned = get!(|address| cuMemAllocHost_v2(address, 16)) as u64;
    assert_eq!(
        query(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pinned),
        u64::from(CU_MEMORYTYPE_HOST.0)
    );
    assert_eq!(query(CU_POINTER_ATTRIBUTE_HOST_POINTER, pinned), pinned);
    let managed = get!(|address| cuMemAllocManaged(address, 16, CU_MEM_ATTACH_GLOBAL.0));
    assert_eq!(query(CU_POINTER_ATTRIBUTE_IS_MANAGED, managed), 1);
    assert_eq!(query(CU_POINTER_ATTRIBUTE_HOST_POINTER, managed), managed);
    Ok(())
}

#[test]
fn pageable_memory_is_an_error_alone_and_null_values_in_a_batch() -> Result {
    let _context = Context::new()?;
    let (mut kind, mut device) = (9_u32, 9_u64);
    let pageable = &raw const kind as u64;
    let mut attributes = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
    ];
    let mut outs = [(&raw mut kind).cast(), (&raw mut device).cast()];
    gives!(
        cuPointerGetAttribute(outs[0], attributes[0], pageable),
        CUDA_ERROR_INVALID_VALUE
    );
    ok!(cuPointerGetAttributes(
        2,
        attributes.as_mut_ptr(),
        outs.as_mut_ptr(),
        pageable
    ));
    assert_eq!((kind, device), (0, 0));
    Ok(())
}

#[test]
fn sync_memops_makes_a_fill_wait() -> Result {
    let context = Context::new()?;
    let address = context.upload(&[0_u32])?.address;
    let attribute = CU_POINTER_ATTRIBUTE_SYNC_MEMOPS;
    ok!(cuPointerSetAttribute(
        (&1_u32 as *const u32).cast(),
        attribute,
        address
    ));
    assert_eq!(query(attribute, address), 1);

    let earlier = get!(|event| cuEventCreate(event, 0));
    delay(null_mut());
    ok!(cuEventRecord(earlier, null_mut()));
    ok!(cuMemsetD32_v2(address, 1, 1));
    ok!(cuEventQuery(earlier));
    Ok(())
}
