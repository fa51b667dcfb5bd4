//! The `flat_`, `global_` and `scratch_` instructions.

use super::{atomic::Atomic, cache::Policy, transfer::Transfer};
use crate::{
    isa::{
        block::Step,
        decoder::{Decoded, Decoder, Uniform},
        syntax::Place,
        value::Type,
    },
    machine::{
        Access, Counter, Fault, Intent, LANES, RegisterSpan, Row, Sreg, Vreg, Wave, active_lanes,
        scratch,
    },
    memory::PRIVATE_APERTURE,
};

/// `segment` is the mnemonic's first word, and `name` the rest.
pub fn translate(segment: &str, name: &str, decoder: &mut Decoder) -> Decoded {
    let (action, rest) = name.split_once('_').unwrap_or_default();
    let policy = Policy::take(decoder);
    let (vector, access, written, step);
    match (action, Transfer::parse(rest), Atomic::find(rest)) {
        ("load", Some(transfer), _) => {
            let destination = decoder.vgprs(transfer.registers())?;
            vector = decoder.place()?;
            (access, written) = (
                transfer.access(Intent::Read),
                Some(transfer.written(destination)),
            );
            step = transfer.load(Vreg::numbered(destination));
        }
        ("store", Some(transfer), _) => {
            vector = decoder.place()?;
            (access, written) = (transfer.access(Intent::Write), None);
            step = transfer.store(transfer.data(decoder)?);
        }
        ("atomic", _, Some(atomic)) => {
            let is_native = decoder.block.architecture.has_fine_grained_atomics;
            let atomic = atomic.reaching_fine_grained(is_native && !policy.has_system_scope);
            let count = atomic.registers;
            let result = policy.returns.then(|| decoder.vgprs(count)).transpose()?;
            vector = decoder.place()?;
            let data = decoder.vector_source(count << u16::from(atomic.has_second_data))?;
            let second_data = atomic.has_second_data.then_some(data.plus(count));
            (access, written) = (
                atomic.access(),
                result.map(|n| RegisterSpan::vectors(n, count)),
            );
            step = atomic.step(data, second_data, result.map(Vreg::numbered));
        }
        _ => return Err(decoder.unknown()),
    }
    let address = Address::take(segment, vector, decoder)?;

    decoder.block.check_reads();
    decoder.issue_vector(written);
    if written.is_some() && policy.bypasses {
        decoder.act(|wave| wave.polls += 1);
    }
    if segment == "flat" {
        decoder.issue(Counter::Lds, written.unwrap_or_default());
    }
    if segment != "global" && !decoder.block.architecture.architected_scratch {
        decoder.push(address.check_flat_scratch(segment == "scratch"));
    }
    decoder.push(match segment {
        "scratch" => address.select_scratch(access),
        _ => address.select_global(segment == "flat", access),
    });
    decoder.push(step);
    Ok(())
}

/// The sum of a part for each lane, a part for the wave, and a constant.
#[derive(Clone, Copy)]
struct Address {
    low: Option<Vreg>,
    high: Option<Vreg>,
    base: Uniform,
    offset: i32,
}

impl Address {
    fn take(segment: &str, vector: Place, decoder: &mut Decoder) -> Decoded<Self> {
        let base = match if segment == "flat" {
            Place::Off
        } else {
            decoder.place()?
        } {
            Place::Off => Uniform::constant(0),
            place if segment == "scratch" => decoder.uniform(place, Type::B32)?,
            place => decoder.uniform(place, Type::U64)?,
        };
        let (low, high) = match vector {
            Place::Off => (None, None),
            Place::Vector {
                number,
                count: count @ (1 | 2),
                high: false,
            } => {
                decoder.block.reads(RegisterSpan::vectors(number, count));
                let low = Vreg::numbered(number);
                (Some(low), (count == 2).then_some(low.plus(1)))
            }
            _ => return Err(decoder.refuse("this address")),
        };
        Ok(Self {
            low,
            high,
            base,
            offset: decoder.number("offset").unwrap_or(0) as i32,
        })
    }

    /// An access to scratch memory needs the kernel to have set the register with its address.
    fn check_flat_scratch(self, is_scratch: bool) -> Step {
        Step::new(move |wave, _| {
            let high = row_or_zero(wave, self.high);
            let is_private = |lane: usize| u64::from(high.0[lane]) << 32 == PRIVATE_APERTURE;
            if wave.scalar_pair(Sreg::FLAT_SCRATCH) != scratch::WAVE_ADDRESS
                && (is_scratch || active_lanes(wave.exec()).any(is_private))
            {
                return Err(Fault::BadScratch("FLAT_SCRATCH does not hold its address").into());
            }
            Ok(())
        })
    }

    fn select_global(self, flat: bool, access: Access) -> Step {
        Step::vectorised(
            #[inline(always)]
            move |wave, bus| {
                let (low, high) = (row_or_zero(wave, self.low), row_or_zero(wave, self.high));
                let mut bases = [self.base.pair(wave); LANES];
                for (lane, base) in bases.iter_mut().enumerate() {
                    *base =
                        base.wrapping_add(u64::from(low.0[lane]) | (u64::from(high.0[lane]) << 32));
                }
                bus.select_global(&bases, self.offset, flat, wave.exec(), access)
            },
        )
    }

    fn select_scratch(self, access: Access) -> Step {
        Step::vectorised(
            #[inline(always)]
            move |wave, bus| {
                let base = self.base.word(wave).wrapping_add_signed(self.offset);
                let low = row_or_zero(wave, self.low);
                let offsets = Row::from_fn(|lane| low.0[lane].wrapping_add(base));
                bus.select_scratch(&offsets, wave.exec(), access)
            },
        )
    }
}

#[inline(always)]
fn row_or_zero(wave: &Wave, register: Option<Vreg>) -> &Row {
    register.map_or(&Row::ZERO, |register| wave.row(register))
}
