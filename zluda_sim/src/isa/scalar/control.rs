//! Branches, calls and barriers.

use crate::{
    isa::{
        block::{Flow, Step},
        decoder::{Decoded, Decoder},
        value::Type,
    },
    machine::{Fault, RegisterSpan, Sreg, Wave},
};

pub fn translate(name: &str, decoder: &mut Decoder) -> Option<Decoded> {
    Some(match name {
        "branch" => branch(decoder, |_| true),
        "cbranch_scc0" => branch(decoder, |wave| !wave.scc),
        "cbranch_scc1" => branch(decoder, |wave| wave.scc),
        "cbranch_execz" => branch(decoder, |wave| wave.whole_mask(Sreg::EXEC) == 0),
        "cbranch_execnz" => branch(decoder, |wave| wave.whole_mask(Sreg::EXEC) != 0),
        "cbranch_vccz" | "cbranch_vccnz" => {
            let on_zero = name == "cbranch_vccz";
            let mask = RegisterSpan::scalars(Sreg::VCC, decoder.mask_registers());
            decoder.block.reads(mask);
            branch(decoder, move |wave| {
                (wave.whole_mask(Sreg::VCC) == 0) == on_zero
            })
        }
        "getpc_b64" => link(decoder),
        "call_b64" => link(decoder).and_then(|()| branch(decoder, |_| true)),
        "setpc_b64" => jump(decoder, Sreg::SINK),
        "swappc_b64" => decoder
            .scalar_destination(2)
            .and_then(|link| jump(decoder, link)),

        "endpgm" => end(decoder, Flow::End),
        "barrier" => {
            signal_barrier(decoder);
            end(decoder, Flow::Barrier)
        }
        "barrier_signal" => split_barrier(decoder, signal_barrier),
        "barrier_wait" => split_barrier(decoder, wait_at_barrier),
        "sleep" | "sleep_var" => end(decoder, Flow::Sleep),
        "trap" => Err(Fault::Trap),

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
        | "prefetch_data"
        | "prefetch_data_pc_rel"
        | "prefetch_inst"
        | "prefetch_inst_pc_rel"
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

/// The two halves of a barrier. -1 names the workgroup's, and no kernel has another.
fn split_barrier(decoder: &mut Decoder, half: fn(&mut Decoder)) -> Decoded {
    if decoder.immediate()? as i16 != -1 {
        return Err(decoder.refuse_operand());
    }
    half(decoder);
    Ok(())
}

fn signal_barrier(decoder: &mut Decoder) {
    decoder.push(Step::new(|wave, _| Ok(wave.barrier.signal()?)));
}

fn wait_at_barrier(decoder: &mut Decoder) {
    decoder.push(Step::new(|wave, _| Ok(wave.barrier.begin_wait()?)));
    decoder.block.flow = Some(Flow::Barrier);
}
