//! One line of JSON, in printable ASCII.

const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";

/// The text so far. Each value is followed by a comma, which the end of its parent takes back.
pub struct Json(Vec<u8>);

impl Json {
    /// Starts the object that a line is.
    pub fn begin_line() -> Self {
        const ORDINARY_LINE_BYTES: usize = 1000;
        let mut line = Self(Vec::with_capacity(ORDINARY_LINE_BYTES));
        line.push(b"{");
        line
    }

    pub fn end_line(&mut self) -> &[u8] {
        self.close(b"}\n");
        &self.0
    }

    /// Gives `use_line` the line as if it ended with the members that `add` adds, and leaves it open.
    pub fn preview<T>(
        &mut self,
        add: impl FnOnce(&mut Self),
        use_line: impl FnOnce(&[u8]) -> T,
    ) -> T {
        let length = self.0.len();
        add(self);
        let result = use_line(self.end_line());
        self.0.truncate(length);
        result
    }

    /// `name` must need no escapes.
    pub fn key(&mut self, name: &str) -> &mut Self {
        self.push(b"\"").push(name.as_bytes()).push(b"\":")
    }

    pub fn object(&mut self, members: impl FnOnce(&mut Self)) -> &mut Self {
        members(self.push(b"{"));
        self.close(b"},")
    }

    pub fn array(&mut self, elements: impl FnOnce(&mut Self)) -> &mut Self {
        elements(self.push(b"["));
        self.close(b"],")
    }

    pub fn null(&mut self) -> &mut Self {
        self.push(b"null,")
    }

    pub fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.push(itoa::Buffer::new().format(value).as_bytes())
            .push(b",")
    }

    /// JSON has no numbers for infinities and NaNs, so those are strings.
    pub fn float(&mut self, value: f32) -> &mut Self {
        match value.is_finite() {
            true => self.push(format!("{value:?},").as_bytes()),
            false => self.word(&value.to_string()),
        }
    }

    /// A string that needs no escapes.
    pub fn word(&mut self, word: &str) -> &mut Self {
        self.push(b"\"").push(word.as_bytes()).push(b"\",")
    }

    /// What is not UTF-8 becomes U+FFFD.
    pub fn text(&mut self, text: &[u8]) -> &mut Self {
        let is_plain = |unit: u16| matches!(unit, 0x20..0x7f) && !b"\"\\".contains(&(unit as u8));
        self.push(b"\"");
        if text.iter().all(|&byte| is_plain(byte.into())) {
            return self.push(text).push(b"\",");
        }
        for unit in String::from_utf8_lossy(text).encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if is_plain(unit) => self.push(&[byte]),
                Ok(byte @ (b'"' | b'\\')) => self.push(&[b'\\', byte]),
                Ok(b'\n') => self.push(b"\\n"),
                _ => self.push(b"\\u").digits(&unit.to_be_bytes()),
            };
        }
        self.push(b"\",")
    }

    /// A string such as `0x1f`, since many readers of JSON round a number of 64 bits.
    pub fn hexadecimal(&mut self, value: u64) -> &mut Self {
        let digits: [u8; 16] =
            std::array::from_fn(|index| HEX_DIGITS[(value >> (60 - 4 * index)) as usize % 16]);
        let zeros = (value | 1).leading_zeros() as usize / 4;
        self.push(b"\"0x").push(&digits[zeros..]).push(b"\",")
    }

    /// A string of two digits for each byte.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.push(b"\"").digits(bytes).push(b"\",")
    }

    fn digits(&mut self, bytes: &[u8]) -> &mut Self {
        let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        self.0
            .extend(halves.map(|half| HEX_DIGITS[usize::from(half)]));
        self
    }

    fn close(&mut self, end: &[u8]) -> &mut Self {
        if self.0.last() == Some(&b',') {
            self.0.pop();
        }
        self.push(end)
    }

    #[inline(always)]
    fn push(&mut self, text: &[u8]) -> &mut Self {
        self.0.extend_from_slice(text);
        self
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn every_kind_of_value_is_read_back() {
        let odd = "a\"\\\n\u{1b}[2J\u{9b}\u{7f}é𝄞";
        let mut line = Json::begin_line();
        line.key("values").array(|it| {
            it.null().integer(-1).float(0.5).float(f32::NAN);
            it.hexadecimal(0).hexadecimal(u64::MAX).bytes(&[1, 0xab]);
            it.text(odd.as_bytes())
                .text(b"\xff")
                .object(|_| {})
                .array(|_| {});
        });
        let text = line.end_line();
        assert!(
            text.trim_ascii_end()
                .iter()
                .all(|it| (b' '..=b'~').contains(it))
        );
        let all_ones = "0xffffffffffffffff";
        let values = json!([
            null,
            -1,
            0.5,
            "NaN",
            "0x0",
            all_ones,
            "01ab",
            odd,
            "\u{fffd}",
            {},
            []
        ]);
        assert_eq!(
            serde_json::from_slice::<Value>(text).unwrap()["values"],
            values
        );
    }
}
