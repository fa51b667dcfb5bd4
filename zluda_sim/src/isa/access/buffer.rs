//! The `buffer_` loads and stores, by which the older families reach their scratch memory. HIP gives
//! a kernel no other buffer.

use super::{cache::Policy, transfer::Transfer};
use crate::{
    isa::{
        block::Step,
        decoder::{Decoded, Decoder, Uniform},
        syntax::Place,
        value::Type,
    },
    machine::{Access, Fault, Intent, RegisterSpan, Row, Sreg, Vreg, Wave, scratch},
};

/// `name` lacks the `buffer_`.
pub fn translate(name: &str, decoder: &mut Decoder) -> Decoded {
    let (action, rest) = name.split_once('_').unwrap_or_default();
    let transfer =
        Transfer::parse(rest).filter(|_| !decoder.block.architecture.architected_scratch);
    let (access, written, step) = match (action, transfer) {
        ("load", Some(transfer)) => {
            let destination = decoder.vgprs(transfer.registers())?;
            let step = transfer.load(Vreg::numbered(destination));
            (
                transfer.access(Intent::Read),
                Some(transfer.written(destination)),
                step,
            )
        }
        ("store", Some(transfer)) => {
            let step = transfer.store(transfer.data(decoder)?);
            (transfer.access(Intent::Write), None, step)
        }
        _ => return Err(decoder.unknown()),
    };
    let address = Address::take(decoder)?;
    Policy::take(decoder);

    decoder.block.check_reads();
    decoder.issue_vector(written);
    decoder.push(address.select(access));
    decoder.push(step);
    Ok(())
}

#[derive(Clone, Copy)]
struct Address {
    resource: Sreg,
    /// Counts the bytes of all lanes together, whereas the two below count those of one.
    wave_offset: Uniform,
    lane_offset: Option<Vreg>,
    offset: u32,
}

impl Address {
    fn take(decoder: &mut Decoder) -> Decoded<Self> {
        let lane_offset = if decoder.flag("offen") {
            Some(decoder.vector_source(1)?)
        } else if decoder.place()? == Place::Off {
            None
        } else {
            return Err(decoder.refuse_operand());
        };
        let resource = decoder.scalar_destination(4)?;
        decoder.block.reads(RegisterSpan::scalars(resource, 4));
        Ok(Self {
            resource,
            wave_offset: decoder.scalar_source(Type::B32)?,
            lane_offset,
            offset: decoder.number("offset").unwrap_or(0) as u32,
        })
    }

    fn select(self, access: Access) -> Step {
        Step::vectorised(
            #[inline(always)]
            move |wave, bus| {
                let base = self.frame(wave)?.wrapping_add(self.offset);
                let own = self
                    .lane_offset
                    .map_or(&Row::ZERO, |register| wave.row(register));
                let offsets = Row::from_fn(|lane| own.0[lane].wrapping_add(base));
                bus.select_scratch(&offsets, wave.exec(), access)
            },
        )
    }

    /// Where the wave's offset points in each lane's own memory.
    #[inline(always)]
    fn frame(self, wave: &Wave) -> Result<u32, Fault> {
        let [low, high] = [0, 2].map(|at| u128::from(wave.scalar_pair(self.resource.plus(at))));
        if low | (high << 64) != scratch::resource(scratch::WAVE_ADDRESS) {
            return Err(Fault::BadScratch(
                "the buffer resource is not the wave's own",
            ));
        }
        let (offset, lanes) = (self.wave_offset.word(wave), wave.lanes() as u32);
        if !offset.is_multiple_of(4 * lanes) {
            return Err(Fault::BadScratch(
                "its offset shifts the lanes' words among each other",
            ));
        }
        Ok(offset / lanes)
    }
}
