//! A list for each block or register of a function, all in one allocation.

use std::ops::Index;

pub struct Lists<T> {
    /// Where each list starts, and then where the last one ends.
    bounds: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Each entry is an item with the number of its list. `entries` gives the same twice.
    pub fn new<I: Iterator<Item = (usize, T)>>(count: usize, entries: impl Fn() -> I) -> Self {
        // Each bound stands one place late, until filling the list before it has moved it on.
        let (mut bounds, mut items) = (vec![0_u32; count + 2], Vec::new());
        entries().for_each(|(list, item)| {
            bounds[list + 2] += 1;
            items.push(item);
        });
        for list in 1..bounds.len() {
            bounds[list] += bounds[list - 1];
        }
        entries().for_each(|(list, item)| {
            items[bounds[list + 1] as usize] = item;
            bounds[list + 1] += 1;
        });
        bounds.pop();
        Self { bounds, items }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        &self.items[self.bounds[list] as usize..self.bounds[list + 1] as usize]
    }
}
