//! Events.

use crate::support::*;

fn create(flags: CUevent_flags) -> CUevent {
    get!(|event| cuEventCreate(event, flags.0))
}

#[test]
fn an_event_is_ready_once_the_work_before_it_is_done() {
    isolated(&[], || {
        let _context = Context::new()?;
        let [start, end] = [CU_EVENT_DEFAULT, CU_EVENT_BLOCKING_SYNC].map(create);
        ok!(cuEventRecord(start, null_mut()));
        let gate = gate(null_mut());
        ok!(cuEventRecordWithFlags(end, null_mut(), 0));
        gives!(cuEventQuery(end), CUDA_ERROR_NOT_READY);
        gives!(
            cuEventElapsedTime_v2(&mut 0.0, start, end),
            CUDA_ERROR_NOT_READY
        );

        drop(gate);
        ok!(cuEventSynchronize(end));
        ok!(cuEventQuery(end));
        assert!(get!(|time| cuEventElapsedTime_v2(time, start, end)) > 0.0);
        Ok(())
    });
}

#[test]
fn an_event_that_was_never_recorded_is_complete() -> Result {
    let _context = Context::new()?;
    let event = create(CU_EVENT_DEFAULT);
    ok!(cuEventQuery(event));
    ok!(cuEventSynchronize(event));
    ok!(cuStreamWaitEvent(null_mut(), event, 0));
    ok!(cuEventDestroy_v2(event));
    Ok(())
}

#[test]
fn only_recorded_events_with_timing_have_a_time() -> Result {
    let context = Context::new()?;
    let [timed, unrecorded] = [CU_EVENT_DEFAULT; 2].map(create);
    let untimed = create(CU_EVENT_DISABLE_TIMING);
    ok!(cuEventRecord(timed, null_mut()));
    ok!(cuEventRecord(untimed, null_mut()));
    context.synchronize()?;
    for other in [unrecorded, untimed, null_mut()] {
        gives!(
            cuEventElapsedTime(&mut 0.0, timed, other),
            CUDA_ERROR_INVALID_HANDLE
        );
    }
    Ok(())
}

#[test]
fn an_event_is_recorded_only_in_its_own_context() -> Result {
    let _first = Context::new()?;
    let event = create(CU_EVENT_DEFAULT);
    let _second = Context::new()?;
    gives!(cuEventRecord(event, null_mut()), CUDA_ERROR_INVALID_HANDLE);
    ok!(cuStreamWaitEvent(null_mut(), event, 0));
    Ok(())
}

#[test]
fn bad_flags_are_refused() -> Result {
    let _context = Context::new()?;
    for flags in [8, CU_EVENT_INTERPROCESS.0] {
        gives!(
            cuEventCreate(&mut null_mut(), flags),
            CUDA_ERROR_INVALID_VALUE
        );
    }
    Ok(())
}
