// Sums two fields of each struct of a large Vec. --cfg advised takes a split from $ADVISED.
#![allow(dead_code)]

#[cfg(advised)]
include!(env!("ADVISED"));

#[cfg(not(advised))]
#[derive(Clone, Default)]
struct Sale {
    price: u64,
    count: u32,
    shop: u32,
    time: u64,
    customer: [u64; 4],
    address: [u64; 5],
}

#[cfg(not(advised))]
type Sales = (Vec<Sale>,);

#[cfg(not(advised))]
macro_rules! at {
    ($sales:expr, $index:expr, $field:ident) => {
        $sales.0[$index].$field
    };
}

#[cfg(not(advised))]
fn new_sales(count: usize) -> Sales {
    (vec![Default::default(); count],)
}

const COUNT: usize = 1 << 21;

#[inline(never)]
fn turnover(sales: &Sales) -> u64 {
    (0..COUNT).map(|i| at!(sales, i, price) * at!(sales, i, count) as u64).sum()
}

fn main() {
    let mut sales = new_sales(COUNT);
    for i in 0..COUNT {
        at!(sales, i, price) = i as u64;
    }
    // Called directly, it would get the Vec's bare pointer, which has no type in the debug info.
    let turnover = unsafe { std::ptr::read_volatile(&(turnover as fn(&Sales) -> u64)) };
    let mut total = 0;
    for round in 0..200 {
        at!(sales, round, count) = 2;
        total += turnover(&sales);
    }
    println!("{total}");
}
