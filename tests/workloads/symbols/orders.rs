// A moment of generics, inlining and enums, for views that must survive packing.
#[derive(Clone, Copy)]
struct Order {
    id: u64,
    price: Option<f64>,
    _note: [u8; 40],
}

#[inline(never)]
fn renumber(orders: &mut [Order]) {
    let count = orders.len();
    let mut state = 1u64;
    for _ in 0..count {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        let order = &mut orders[(state >> 33) as usize % count];
        order.id = order.id.wrapping_add(state >> 20);
        order.price = order.price.map(|price| price + 1.0);
    }
}

fn main() {
    let mut orders = vec![Order { id: 0, price: Some(1.0), _note: [0; 40] }; 100_000];
    for _ in 0..30 {
        renumber(&mut orders);
        orders.sort_unstable_by_key(|order| order.id);
    }
    println!("{}", orders[0].id);
}
