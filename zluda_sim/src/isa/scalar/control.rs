//! Branches, calls, barriers and waits.

use std::sync::atomic::{Ordering, fence};

use crate::{
    isa::{
        block::Flow,
        decoder::{Decoded, Decoder},
        syntax,
        value::Type,
    },
    machine::{Counter, Fault, RegisterSpan, Sreg, Wave},
    settings,
};

pub fn translate(name: &str, decoder: &mut Decoder) -> Option<Decoded> {
    Some(match name {
        "branch" => branch(decoder, |_| true),
        "cbranch_scc0" => branch(decoder, |wave| !wave.scc),
        "cbranch_scc1" => branch(decoder, |wave| wave.scc),
        "cbranch_execz" => branch(decoder, |wave| wave.exec() == 0),
        "cbranch_execnz" => branch(decoder, |wave| wave.exec() != 0),
        "cbranch_vccz" | "cbranch_vccnz" => {
            let on_zero = name == "cbranch_vccz";
            decoder.block.reads(RegisterSpan::scalars(Sreg::VCC, 1));
            branch(decoder, move |wave| {
                (wave.scalar(Sreg::VCC) == 0) == on_zero
            })
        }
        "getpc_b64" => link(decoder),
        "call_b64" => link(decoder).and_then(|()| branch(decoder, |_| true)),
        "setpc_b64" => jump(decoder, Sreg::SINK),
        "swappc_b64" => decoder
            .scalar_destination(2)
            .and_then(|link| jump(decoder, link)),

        "endpgm" => end(decoder, Flow::End),
        "barrier" => end(decoder, Flow::Barrier),
        "sleep" => end(decoder, Flow::Sleep),
        "trap" => Err(Fault::Trap),

        "waitcnt" => wait_for_loads(decoder),
        "waitcnt_vscnt" => {
            // This is how a release is written, and the host's stores can pass its loads.
            decoder.act(|_| fence(Ordering::SeqCst));
            ignore(decoder)
        }
        // These bear on timing, caches and profiling alone.
        "nop"
        | "incperflevel"
        | "decperflevel"
        | "ttracedata"
        | "ttracedata_imm"
        | "delay_alu"
        | "clause"
        | "waitcnt_depctr"
        | "setprio"
        | "dcache_inv"
        | "gl1_inv"
        | "icache_inv"
        | "set_inst_prefetch_distance"
        | "wakeup" => ignore(decoder),
        _ => return None,
    })
}

fn branch(decoder: &mut Decoder, taken: impl Fn(&Wave) -> bool + Send + Sync + 'static) -> Decoded {
    let words = decoder.immediate()? as i16;
    let target = decoder.block.next.wrapping_add_signed(4 * i64::from(words));
    decoder.act(move |wave| {
        if taken(wave) {
            wave.pc = target;
        }
    });
    decoder.block.flow = Some(Flow::Continue);
    Ok(())
}

fn link(decoder: &mut Decoder) -> Decoded {
    let (link, next) = (decoder.scalar_destination(2)?, decoder.block.next);
    decoder.act(move |wave| wave.set_scalar_pair(link, next));
    Ok(())
}

fn jump(decoder: &mut Decoder, link: Sreg) -> Decoded {
    let (target, next) = (decoder.scalar_source(Type::U64)?, decoder.block.next);
    decoder.act(move |wave| {
        wave.pc = target.pair(wave);
        wave.set_scalar_pair(link, next);
    });
    decoder.block.flow = Some(Flow::Continue);
    Ok(())
}

fn end(decoder: &mut Decoder, flow: Flow) -> Decoded {
    decoder.block.flow = Some(flow);
    ignore(decoder)
}

fn ignore(decoder: &mut Decoder) -> Decoded {
    decoder.rest();
    Ok(())
}

fn wait_for_loads(decoder: &mut Decoder) -> Decoded {
    decoder.block.check_reads();
    for limit in decoder.rest() {
        let left = |counter| syntax::call(limit, counter)?.parse::<usize>().ok();
        if let Some(left) = left("vmcnt") {
            decoder.act(move |wave| wave.scoreboard.wait(Counter::Vector, left));
        } else if let Some(left) = left("lgkmcnt") {
            decoder.act(move |wave| {
                wave.scoreboard.wait(Counter::Lds, left);
                wave.scoreboard.wait(Counter::Scalar, left);
            });
        } else if left("expcnt").is_none() {
            return Err(decoder.refuse(&format!("the counter `{limit}`")));
        }
    }
    // Waves change places between blocks. Here, another can come between a load and its use.
    if settings::get().seed.is_some() {
        decoder.block.flow = Some(Flow::Continue);
    }
    Ok(())
}
