//! The predicates of the scalar and vector comparisons.

/// The outcomes for which a comparison is true.
#[derive(Clone, Copy)]
pub struct Predicate {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Predicate {
    pub fn named(name: &str) -> Option<Self> {
        let (less, equal, greater, unordered) = match name {
            "f" => (false, false, false, false),
            "lt" => (true, false, false, false),
            "eq" => (false, true, false, false),
            "le" => (true, true, false, false),
            "gt" => (false, false, true, false),
            "lg" | "ne" => (true, false, true, false),
            "ge" => (false, true, true, false),
            "o" => (true, true, true, false),
            "u" => (false, false, false, true),
            "t" => (true, true, true, true),
            _ => {
                let opposite = Self::named(name.strip_prefix('n')?)?;
                (
                    !opposite.less,
                    !opposite.equal,
                    !opposite.greater,
                    !opposite.unordered,
                )
            }
        };
        Some(Self {
            less,
            equal,
            greater,
            unordered,
        })
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        (less & self.less)
            | (equal & self.equal)
            | (greater & self.greater)
            | (!(less | equal | greater) & self.unordered)
    }
}
