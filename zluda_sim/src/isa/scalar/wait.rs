//! Waits for the counters of outstanding memory accesses.

use std::sync::atomic::{Ordering, fence};

use crate::{
    isa::{
        block::Flow,
        decoder::{Decoded, Decoder},
        syntax,
    },
    machine::Counter,
    settings,
};

#[derive(Clone, Copy)]
enum Counted {
    Loads(&'static [Counter]),
    Stores,
    /// Exports and image instructions, which no wave here has outstanding.
    Graphics,
}

/// What each of the hardware's counters counts. A family has only some of them.
fn counted_by(counter: &str) -> Option<Counted> {
    Some(match counter {
        "vmcnt" | "loadcnt" => Counted::Loads(&[Counter::Vector]),
        "lgkmcnt" => Counted::Loads(&[Counter::Lds, Counter::Scalar]),
        "dscnt" => Counted::Loads(&[Counter::Lds]),
        "kmcnt" => Counted::Loads(&[Counter::Scalar]),
        "vscnt" | "storecnt" => Counted::Stores,
        "expcnt" | "samplecnt" | "bvhcnt" => Counted::Graphics,
        _ => return None,
    })
}

pub fn translate(name: &str, decoder: &mut Decoder) -> Option<Decoded> {
    Some(match name {
        "waitcnt" => wait_as_listed(decoder),
        "waitcnt_vscnt" => {
            decoder.rest();
            wait("vscnt", 0, decoder)
        }
        _ => wait_as_named(name.strip_prefix("wait_")?, decoder),
    })
}

/// As in `s_waitcnt vmcnt(1) lgkmcnt(0)`.
fn wait_as_listed(decoder: &mut Decoder) -> Decoded {
    for limit in decoder.rest() {
        let (counter, _) = limit.split_once('(').unwrap_or_default();
        let left = syntax::call(limit, counter).and_then(|left| left.parse().ok());
        let left = left.ok_or_else(|| decoder.refuse(&format!("the counter `{limit}`")))?;
        wait(counter, left, decoder)?;
    }
    Ok(())
}

/// As in `s_wait_loadcnt_dscnt 0x100`. Each counter has a byte of the operand, the last one the lowest.
fn wait_as_named(counters: &str, decoder: &mut Decoder) -> Decoded {
    let limits = decoder.immediate().map_err(|_| decoder.unknown())?;
    for (counter, left) in counters.rsplit('_').zip(limits.to_le_bytes()) {
        wait(counter, left.into(), decoder)?;
    }
    Ok(())
}

fn wait(counter: &str, left: usize, decoder: &mut Decoder) -> Decoded {
    match counted_by(counter).ok_or_else(|| decoder.unknown())? {
        Counted::Loads(queues) => {
            decoder.block.check_reads();
            decoder.act(move |wave| {
                for &queue in queues {
                    wave.scoreboard.wait(queue, left);
                }
            });
            let counts_stores = decoder.block.architecture.counts_stores_as_loads;
            if counts_stores && (counter, left) == ("vmcnt", 0) {
                wait_for_stores(decoder);
            }
            // Waves change places between blocks. Here, another can come between a load and its use.
            if settings::get().seed.is_some() && decoder.block.indexing.is_none() {
                decoder.block.flow = Some(Flow::Continue);
            }
        }
        Counted::Stores => wait_for_stores(decoder),
        Counted::Graphics => {}
    }
    Ok(())
}

/// This is how a release is written, and the host's stores can pass its loads.
fn wait_for_stores(decoder: &mut Decoder) {
    decoder.act(|_| fence(Ordering::SeqCst));
}
