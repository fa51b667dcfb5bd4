//! Arrays of numbers, as the bytes that a kernel reads and writes.

use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};
use half::f16;

#[derive(Clone, Copy, Debug)]
pub enum Element {
    /// Of so many bytes, and either sign.
    Integer(usize),
    F16,
    F32,
    F64,
}

pub struct Array {
    pub element: Element,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn new(element: Element, values: impl Iterator<Item = f64>) -> Self {
        let bytes = values.flat_map(|value| element.encode(value)).collect();
        Self { element, bytes }
    }
}

impl FromStr for Element {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "i32" | "u32" => Self::Integer(4),
            "u64" => Self::Integer(8),
            "f16" => Self::F16,
            "f32" => Self::F32,
            "f64" => Self::F64,
            _ => bail!("unknown type `{name}`"),
        })
    }
}

impl Element {
    fn size(self) -> usize {
        match self {
            Self::Integer(size) => size,
            Self::F16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    pub fn parse_number(self, text: &str) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Integer(size) => text.parse::<i128>()?.to_le_bytes()[..size].into(),
            _ => self.encode(text.parse()?),
        })
    }

    fn encode(self, value: f64) -> Vec<u8> {
        match self {
            Self::Integer(size) => (value as i64).to_le_bytes()[..size].into(),
            Self::F16 => f16::from_f64(value).to_le_bytes().into(),
            Self::F32 => (value as f32).to_le_bytes().into(),
            Self::F64 => value.to_le_bytes().into(),
        }
    }

    fn decode(self, bytes: &[u8]) -> impl Iterator<Item = f64> {
        bytes.chunks(self.size()).map(move |bytes| {
            let bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            match self {
                Self::Integer(_) => bits as f64,
                Self::F16 => f16::from_bits(bits as u16).into(),
                Self::F32 => f32::from_bits(bits as u32).into(),
                Self::F64 => f64::from_bits(bits),
            }
        })
    }

    /// Integers must be equal. Floats must be finite, and close for the scale of their array.
    pub fn compare(self, ours: &[u8], native: &[u8], tolerance: f64) -> Result<()> {
        let allowed = match self {
            Self::Integer(_) => 0.0,
            _ => tolerance * self.decode(native).map(f64::abs).fold(0.0, f64::max),
        };
        for (index, (ours, native)) in self.decode(ours).zip(self.decode(native)).enumerate() {
            ensure!(
                native.is_finite() && (ours - native).abs() <= allowed,
                "element {index} is {ours}, and natively {native}"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(element: Element, ours: [f64; 2], native: [f64; 2]) -> bool {
        let [ours, native] = [ours, native].map(|it| Array::new(element, it.into_iter()).bytes);
        element.compare(&ours, &native, 1e-3).is_ok()
    }

    #[test]
    fn only_close_and_finite_results_agree() {
        assert!(agree(Element::F32, [100.0, 0.05], [100.0, 0.0]));
        assert!(!agree(Element::F32, [100.0, 0.2], [100.0, 0.0]));
        assert!(!agree(Element::F16, [f64::NAN, 0.0], [1.0, 0.0]));
        assert!(!agree(Element::F64, [1.0, 0.0], [1.0, f64::INFINITY]));
        assert!(!agree(Element::Integer(4), [1e6, 1.0], [1e6, 0.0]));
    }
}
