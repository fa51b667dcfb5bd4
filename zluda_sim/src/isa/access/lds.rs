//! The `ds_` instructions that access LDS.

use super::{atomic::Atomic, transfer::Transfer};
use crate::{
    isa::{
        block::{Pass, Step},
        decoder::{Decoded, Decoder},
    },
    machine::{Access, Counter, Intent, RegisterSpan, Row, Sreg, Vreg, active_lanes},
};

/// `name` lacks the `ds_`.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let (action, rest) = name.split_once('_').unwrap_or((name, ""));
    match action {
        "load" | "store" => {}
        "append" => return count_lanes("add_u32", decoder),
        "consume" => return count_lanes("sub_u32", decoder),
        _ => return atomic(name, decoder),
    }
    let (suffix, stride) = match (
        rest.strip_prefix("2addr_stride64_"),
        rest.strip_prefix("2addr_"),
    ) {
        (Some(suffix), _) => (suffix, Some(64)),
        (None, Some(suffix)) => (suffix, Some(1)),
        (None, None) => (rest, None),
    };
    let transfer = Transfer::parse(suffix).ok_or_else(|| decoder.unknown())?;
    let offsets = match stride {
        Some(stride) => ["offset0", "offset1"]
            .map(|name| offset(name, decoder) * stride * transfer.bytes)
            .into(),
        None => vec![offset("offset", decoder)],
    };
    if action == "load" {
        load(transfer, &offsets, decoder)
    } else {
        store(transfer, &offsets, decoder)
    }
}

fn load(transfer: Transfer, offsets: &[u32], decoder: &mut Decoder) -> Decoded {
    let each = transfer.registers();
    let count = each * offsets.len() as u16;
    let destination = decoder.vgprs(count)?;
    let mut address = decoder.vector_source(1)?;
    let written = match offsets {
        [_] => transfer.written(destination),
        _ => {
            // The first load may overwrite the address.
            let (original, copy) = (address, Vreg::temporary(0));
            decoder.act(move |wave| *wave.row_mut(copy) = *wave.row(original));
            address = copy;
            RegisterSpan::vectors(destination, count)
        }
    };
    decoder.issue(Counter::Lds, written);
    for (index, &offset) in (0..).zip(offsets) {
        decoder.push(select(address, offset, transfer.access(Intent::Read)));
        decoder.push(transfer.load(Vreg::numbered(destination + index * each)));
    }
    Ok(())
}

fn store(transfer: Transfer, offsets: &[u32], decoder: &mut Decoder) -> Decoded {
    let address = decoder.vector_source(1)?;
    let data: Vec<_> = offsets
        .iter()
        .map(|_| transfer.data(decoder))
        .collect::<Decoded<_>>()?;
    decoder.issue(Counter::Lds, RegisterSpan::default());
    for (&offset, data) in offsets.iter().zip(data) {
        decoder.push(select(address, offset, transfer.access(Intent::Write)));
        decoder.push(transfer.store(data));
    }
    Ok(())
}

fn atomic(name: &str, decoder: &mut Decoder) -> Decoded {
    let atomic = Atomic::find_for_lds(&name.replace("_rtn", ""), decoder.block.mode)
        .ok_or_else(|| decoder.unknown())?;
    let count = atomic.registers;
    let result = name
        .contains("_rtn")
        .then(|| decoder.vgprs(count))
        .transpose()?;
    let (address, data) = (decoder.vector_source(1)?, decoder.vector_source(count)?);
    let second_data = atomic
        .has_second_data
        .then(|| decoder.vector_source(count))
        .transpose()?;
    let offset = offset("offset", decoder);
    let written = result.map(|number| RegisterSpan::vectors(number, count));
    decoder.issue(Counter::Lds, written.unwrap_or_default());
    decoder.push(select(address, offset, atomic.access()));
    decoder.push(atomic.step(data, second_data, result.map(Vreg::numbered)));
    Ok(())
}

/// Changes the counter at M0 by one for each active lane. All of them get its old value.
fn count_lanes(operation: &str, decoder: &mut Decoder) -> Decoded {
    if decoder.block.pass != Pass::Only {
        return Err(decoder.refuse("64 lanes"));
    }
    let atomic = Atomic::find(operation).ok_or_else(|| decoder.unknown())?;
    let destination = decoder.vgprs(1)?;
    let [address, one, old] = [0, 1, 2].map(Vreg::temporary);
    let offset = offset("offset", decoder);
    decoder.issue(Counter::Lds, RegisterSpan::vectors(destination, 1));
    decoder.act(move |wave| {
        *wave.row_mut(address) = Row::splat(wave.scalar(Sreg::M0) & 0xffff);
        *wave.row_mut(one) = Row::splat(1);
    });
    decoder.push(select(address, offset, atomic.access()));
    decoder.push(atomic.step(one, None, Some(old)));
    decoder.act(move |wave| {
        let first = active_lanes(wave.exec()).next().unwrap_or(0);
        wave.write(
            Vreg::numbered(destination),
            &Row::splat(wave.row(old).0[first]),
        );
    });
    Ok(())
}

fn offset(name: &str, decoder: &mut Decoder) -> u32 {
    decoder.number(name).unwrap_or(0) as u32
}

fn select(address: Vreg, offset: u32, access: Access) -> Step {
    Step::vectorised(
        #[inline(always)]
        move |wave, bus| {
            let address = wave.row(address);
            let offsets = Row::from_fn(|lane| address.0[lane].wrapping_add(offset));
            bus.select_lds(&offsets, wave.exec(), access)
        },
    )
}
