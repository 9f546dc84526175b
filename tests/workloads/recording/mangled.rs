//! Spins in a function of a module.

mod shapes {
    #[inline(never)]
    pub fn roll(turns: &mut u64) {
        for i in 0..100_000_000 {
            unsafe { std::ptr::write_volatile(turns, i) };
        }
    }
}

fn main() {
    shapes::roll(&mut 0);
}
