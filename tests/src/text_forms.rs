//! The forms in which editors and other systems save a text, none of which moves a line.
//!
//! The tests of the `zluda` command include this file too.

/// Takes ASCII with LF at the ends of its lines. `{name}` stands where other characters may go.
pub type Form = (&'static str, fn(&str) -> Vec<u8>);

pub const CLEAN: Form = ("clean", |text| named(text, b"cafe"));

pub const READABLE: [Form; 11] = [
    CLEAN,
    ("CRLF", |text| CLEAN.1(&text.replace('\n', "\r\n"))),
    ("CR", |text| CLEAN.1(&text.replace('\n', "\r"))),
    ("mixed line ends", |text| {
        let ends = [" \r", " \n", " \r\n"].into_iter().cycle();
        CLEAN.1(&String::from_iter(
            text.lines().zip(ends).flat_map(<[_; 2]>::from),
        ))
    }),
    ("byte order mark", |text| {
        CLEAN.1(&format!("\u{feff}{text}"))
    }),
    ("tabs", |text| CLEAN.1(&text.replace(' ', "\t"))),
    ("UTF-8", |text| named(text, "café 表".as_bytes())),
    ("Latin-1", |text| named(text, b"caf\xe9\x85\xff")),
    ("no final newline", |text| CLEAN.1(text.trim_end())),
    ("trailing NULs", |text| CLEAN.1(&format!("{text}\0\0\0"))),
    ("all at once", |text| {
        let text = text.trim_end().replace('\n', "\r\n").replace(' ', "\t");
        named(&format!("\u{feff}{text}\0\0"), b"caf\xe9")
    }),
];

pub const UTF_16: [Form; 4] = [
    ("UTF-16LE", |text| utf16("", text, u16::to_le_bytes)),
    ("UTF-16BE", |text| utf16("", text, u16::to_be_bytes)),
    ("marked UTF-16LE", |text| {
        utf16("\u{feff}", text, u16::to_le_bytes)
    }),
    ("marked UTF-16BE", |text| {
        utf16("\u{feff}", text, u16::to_be_bytes)
    }),
];

/// Its kernel `k` stores 7 by the `instruction`, which is in line 12, and in line 30 of its source.
pub fn sample(instruction: &str, padding: usize) -> String {
    format!(
        r#"// Generated from {{name}}.cu{}
.version 8.0
.target sm_80
.address_size 64
.file 1 "C:/{{name}}/store.cu"
/* {{name}}
*/
.visible .entry k(.param .u64 out) {{ // {{name}} }}
.reg .b64 %a;
ld.param.u64 %a, [out];
.loc 1 30 1
{instruction}
ret;
}} // {{name}}
"#,
        "-".repeat(padding)
    )
}

/// For a [`sample`] that is read whole, and for one that is read in outline.
pub const PADDINGS: [usize; 2] = [0, 256 << 10];
pub const STORE: &str = "st.global.u32 [%a], 7;";
/// Each is refused in column 1: by the parser, by the lowering, and with the kernel.
pub const FAULTY: [&str; 3] = ["];", "store %a;", "wgmma.fence.sync.aligned;"];

fn named(text: &str, name: &[u8]) -> Vec<u8> {
    Vec::from_iter(text.split("{name}").map(str::as_bytes)).join(name)
}

fn utf16(mark: &str, text: &str, encode: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let units = mark.encode_utf16().chain(text.encode_utf16());
    units.flat_map(encode).collect()
}
