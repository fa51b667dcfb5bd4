//! Pieces of the PTX that the tests generate.

use crate::element::Element;

/// A module with the kernel `test`, whose parameters are addresses. The body finds each in a
/// register of the same name, and its number in the grid in `thread`.
pub fn module(parameters: &[&str], body: &str) -> String {
    let declare = |name| format!(".param .u64 {name}_");
    let load = |name| format!(".reg .b64 {name}; ld.param.u64 {name}, [{name}_];\n");
    let declared: Vec<_> = parameters.iter().map(declare).collect();
    let loads: String = parameters.iter().map(load).collect();
    format!(
        ".version 8.7
        .target sm_90
        .address_size 64
        .visible .entry test({}) {{
        {loads}
        .reg .b32 thread, warp, place<3>;
        mov.u32 place0, %ctaid.x;
        mov.u32 place1, %ntid.x;
        mov.u32 place2, %tid.x;
        mad.lo.u32 thread, place0, place1, place2;
        shr.u32 warp, thread, 5;
        {body}
        }}",
        declared.join(", ")
    )
}

/// The registers `{name}0`, `{name}1`, … of a fragment.
pub struct Registers {
    pub name: &'static str,
    pub element: Element,
    pub count: usize,
}

impl Registers {
    pub fn declare(&self) -> String {
        let bits = self.element.register_bits();
        format!(".reg .b{bits} {}<{}>;\n", self.name, self.count)
    }

    pub fn vector(&self) -> String {
        let names: Vec<_> = self.names().collect();
        format!("{{{}}}", names.join(", "))
    }

    /// From an array that has each thread's registers, one thread after the other.
    pub fn load(&self, array: &str) -> String {
        self.access(
            array,
            |register, address| format!("{register}, {address}"),
            "ld",
        )
    }

    pub fn store(&self, array: &str) -> String {
        self.access(
            array,
            |register, address| format!("{address}, {register}"),
            "st",
        )
    }

    /// Gives all threads the same constants.
    pub fn set(&self, elements: &[u64]) -> String {
        let bits = self.element.register_bits();
        let set = |(register, elements): (String, &[u64])| {
            let shifted = |(x, n): (&u64, usize)| x << (n * self.element.bits());
            let value: u64 = elements.iter().zip(0..).map(shifted).sum();
            format!("mov.b{bits} {register}, {value:#x};\n")
        };
        let registers = elements.chunks(self.element.per_register()).cycle();
        self.names().zip(registers).map(set).collect()
    }

    fn names(&self) -> impl Iterator<Item = String> {
        (0..self.count).map(|n| format!("{}{n}", self.name))
    }

    fn access(&self, array: &str, operands: fn(String, String) -> String, opcode: &str) -> String {
        let bits = self.element.register_bits();
        let stride = self.count * bits / 8;
        let mut text = format!("mad.wide.u32 {array}, thread, {stride}, {array};\n");
        for (register, n) in self.names().zip(0..) {
            let address = format!("[{array}+{}]", n * bits / 8);
            text += &format!("{opcode}.b{bits} {};\n", operands(register, address));
        }
        text
    }
}
