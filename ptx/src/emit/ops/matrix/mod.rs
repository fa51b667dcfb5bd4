//! Matrix operations from exchanges between lanes, and AMD's matrix instructions or ordinary
//! arithmetic. Nothing here knows a layout of NVIDIA's: each is read from its
//! [`Distribution`](crate::ir::Distribution).

mod arithmetic;
mod exchange;
mod product;
mod resident;
mod tiling;
mod transfer;
mod unit;

use smallvec::smallvec;

use self::exchange::{Held, join};
use super::{Builder, Fault, Value, Values};
use crate::ir::{MatrixOp, Tiles};

pub fn emit<'b>(
    builder: &'b Builder<'b>,
    op: MatrixOp,
    x: &[Value<'b>],
) -> Result<Values<'b>, Fault> {
    use transfer::Stored;
    Ok(match op {
        MatrixOp::Multiply(product) => product::call(builder, product, x)?,
        MatrixOp::Load(fragment, space) => Stored::strided(fragment, space, x[0], x[1]).load(),
        MatrixOp::LoadTiles(tiles) => Stored::tiles(tiles, x[0], x[1]).load(),
        MatrixOp::Store(fragment, space) => {
            Stored::strided(fragment, space, x[0], x[1]).store(&x[2..]);
            Values::new()
        }
        MatrixOp::StoreTiles(tiles) => {
            Stored::tiles(tiles, x[0], x[1]).store(&x[2..]);
            Values::new()
        }
        MatrixOp::Transpose => smallvec![transpose(x[0])],
        MatrixOp::Resident(op) => resident::emit(builder, op, x)?,
    })
}

fn transpose(register: Value) -> Value {
    let [before, after] = [false, true].map(|transposed| {
        let count = 1;
        Tiles { count, transposed }.distribution()
    });
    let mut tile = Held::new(before, 16, &[register]);
    let halves = [0, 1].map(|index| tile.read(|lane| after.position(lane, index)));
    join(&halves, 16)
}
