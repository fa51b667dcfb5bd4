//! User objects.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::*;

const NO_SYNC: u32 = CU_USER_OBJECT_NO_DESTRUCTOR_SYNC.0;

extern "C" fn announce(sender: *mut c_void) {
    let _ = code!(Box::from_raw(sender.cast::<Sender<()>>())).send(());
}

/// An object, and a channel that its destructor sends on.
fn object(references: u32) -> (CUuserObject, Receiver<()>) {
    let (sender, receiver) = mpsc::channel::<()>();
    let data = Box::into_raw(Box::new(sender)).cast();
    (
        get!(|out| cuUserObjectCreate(out, data, Some(announce), references, NO_SYNC)),
        receiver,
    )
}

fn assert_alive(destroyed: &Receiver<()>) {
    assert!(destroyed.recv_timeout(Duration::from_millis(30)).is_err());
}

fn assert_destroyed(destroyed: &Receiver<()>) {
    destroyed.recv_timeout(Duration::from_secs(60)).unwrap();
}

#[test]
fn the_last_reference_destroys_an_object() {
    let _context = Context::new().unwrap();
    let ((object, destroyed), graph) = (object(2), graph());
    ok!(cuUserObjectRetain(object, 1));
    ok!(cuGraphRetainUserObject(graph, object, 2, 0));
    ok!(cuUserObjectRelease(object, 3));
    ok!(cuGraphReleaseUserObject(graph, object, 1));
    assert_alive(&destroyed);

    gives!(cuUserObjectRetain(object, 0), INVALID);
    gives!(cuGraphRetainUserObject(graph, object, 1, 2), INVALID);
    gives!(cuGraphReleaseUserObject(graph, object, u32::MAX), INVALID);
    ok!(cuGraphReleaseUserObject(graph, object, 1));
    assert_destroyed(&destroyed);
    gives!(cuUserObjectRelease(object, 1), INVALID);

    let (out, data) = (&mut null_mut(), null_mut());
    gives!(cuUserObjectCreate(out, data, Some(announce), 1, 0), INVALID);
    gives!(
        cuUserObjectCreate(out, data, Some(announce), 0, NO_SYNC),
        INVALID
    );
    gives!(cuUserObjectCreate(out, data, None, 1, NO_SYNC), INVALID);
}

#[test]
fn clones_executables_and_launches_keep_an_object() {
    isolated(&[], || {
        let bench = Bench::new();
        let ((object, destroyed), graph) = (object(1), bench.chain(&[1]).0);
        ok!(cuGraphRetainUserObject(
            graph,
            object,
            1,
            CU_GRAPH_USER_OBJECT_MOVE.0
        ));
        let clone = get!(|clone| cuGraphClone(clone, graph));
        ok!(cuGraphDestroy(graph));
        let executable = instantiate(clone);
        ok!(cuGraphDestroy(clone));
        ok!(cuGraphUpload(executable, bench.stream));
        let gate = gate(bench.stream);
        ok!(cuGraphLaunch(executable, bench.stream));
        ok!(cuGraphExecDestroy(executable));
        assert_alive(&destroyed);
        drop(gate);
        assert_eq!(bench.take(), 1);
        assert_destroyed(&destroyed);
        Ok(())
    });
}
