//! The Rust cases. Every allocation has pages of its own. stage.h describes the C functions.
#![allow(dead_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::collections::BTreeMap;
use std::mem::size_of;
use std::rc::Rc;

extern "C" {
    fn prepare_stage();
    fn allocate(size: usize, boundary: usize) -> *mut u8;
    fn evict(address: *const u8) -> *mut u8;
    fn escape(object: *const u8);
}

struct Pages;

unsafe impl GlobalAlloc for Pages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocate(layout.size(), 0)
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

#[global_allocator]
static ALLOCATOR: Pages = Pages;

fn address<T>(object: &T) -> *const u8 {
    (object as *const T).cast()
}

/// Makes the next touch of the page where `object` begins fault.
fn chill<T>(object: &T) {
    unsafe { evict(address(object)) };
}

fn cold<T: Default>() -> Box<T> {
    let object = Box::<T>::default();
    chill(&*object);
    object
}

/// Places a value so that what lies before one field stays resident, and the rest faults.
fn cold_from<T>(value: T, field: fn(&T) -> *const u8) -> &'static T {
    let offset = field(&value) as usize - address(&value) as usize;
    unsafe {
        let memory = allocate(size_of::<T>(), offset);
        memory.cast::<T>().write(value);
        evict(memory.add(offset));
        &*memory.cast()
    }
}

/// Calls a case through a pointer that the compiler can't follow, so it keeps its signature.
macro_rules! run {
    (@infer $argument:expr) => { _ };
    ($case:expr $(, $argument:expr)*) => {{
        let case: fn($(run!(@infer $argument)),*) -> _ = $case;
        let result = unsafe { std::ptr::read_volatile(&case) }($($argument),*);
        unsafe { escape(address(&result)) };
    }};
}

#[derive(Clone, Default)]
struct Order {
    id: u64,
    price: f64,
    account: u64,
    quantity: u32,
    venue: u16,
    urgent: bool,
    fills: [u64; 6],
}

#[derive(Clone, Default)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Default)]
struct Body {
    mass: f64,
    position: Point,
    trail: [Point; 8],
    range: (u32, u64),
}

#[derive(Default)]
struct Span(u64, u64, u64);

#[derive(Default)]
struct Book {
    best: Box<Order>,
    orders: Vec<Order>,
    last: Option<Box<Order>>,
}

#[derive(Default)]
struct Tree {
    key: u64,
    left: Option<Box<Tree>>,
    right: Option<Box<Tree>>,
}

#[derive(Default)]
struct Slot<T> {
    generation: u64,
    value: T,
}

enum Command {
    Stop,
    Seek { position: u64 },
    Scale { factor: f64 },
}

struct Lease {
    expiry: Option<u64>,
}

// Expect: struct cases::Order.quantity
#[inline(never)]
fn shared_reference(order: &Order) -> u32 {
    order.quantity
}

// Expect: struct cases::Order.urgent
#[inline(never)]
fn mutable_reference(order: &mut Order) {
    order.urgent = true;
}

// Expect: struct cases::Body.position.y
// Vague: struct cases::Point.y
#[inline(never)]
fn nested_struct(body: &Body) -> f64 {
    body.position.y
}

// Expect: struct cases::Body.trail.x
// Vague: struct cases::Point.x
#[inline(never)]
fn inner_array(body: &Body, at: usize) -> f64 {
    body.trail[at].x
}

// Expect: struct cases::Span.__2
#[inline(never)]
fn tuple_struct(span: &Span) -> u64 {
    span.2
}

// Expect: struct cases::Body.range.__1
// Vague: struct (u32, u64).__1
#[inline(never)]
fn tuple_member(body: &Body) -> u64 {
    body.range.1
}

// Expect: struct (u16, f64).__0
#[inline(never)]
fn slice_of_tuples(pairs: &[(u16, f64)], at: usize) -> u16 {
    pairs[at].0
}

// Expect: enum cases::Command.Scale.factor
// Vague: struct cases::Command::Scale.factor
#[inline(never)]
fn enum_payload(command: &Command, size: f64) -> f64 {
    match command {
        Command::Scale { factor } => size * *factor,
        _ => size,
    }
}

// Expect: struct cases::Lease.expiry.Some.__0
// Vague: enum core::option::Option<u64>.Some.__0
#[inline(never)]
fn option_payload(lease: &Lease, now: u64) -> u64 {
    match lease.expiry {
        Some(expiry) => expiry / now,
        None => 0,
    }
}

// Expect: struct cases::Order.venue
#[inline(never)]
fn optional_reference(order: Option<&Order>) -> u16 {
    match order {
        Some(order) => order.venue,
        None => 0,
    }
}

// Expect: struct cases::Order.id
#[inline(never)]
fn optional_box(book: &Book) -> u64 {
    if let Some(order) = &book.last {
        return order.id;
    }
    0
}

// Expect: struct cases::Tree.key
#[inline(never)]
fn descend_tree(mut tree: &Tree) -> u64 {
    while let Some(left) = &tree.left {
        tree = left;
    }
    match &tree.right {
        Some(right) => right.key,
        None => 0,
    }
}

// Expect: struct cases::Order.price
#[inline(never)]
fn boxed_member(book: &Book) -> f64 {
    book.best.price
}

// Expect: struct cases::Order.account
#[inline(never)]
fn slice_index(orders: &[Order], at: usize) -> u64 {
    orders[at].account
}

// Expect: struct cases::Order.quantity
#[inline(never)]
fn slice_loop(orders: &[Order]) -> u64 {
    let mut total = 0;
    for order in orders {
        total += u64::from(order.quantity);
    }
    total
}

// Expect: struct cases::Order.id
#[inline(never)]
fn iterator_chain(orders: &[Order], floor: u64) -> u64 {
    orders.iter().map(|order| order.id.max(floor)).sum()
}

// Expect: struct cases::Order.fills
#[inline(never)]
fn vec_index(book: &Book, at: usize, fill: usize) -> u64 {
    book.orders[at].fills[fill]
}

// Expect: struct cases::Order.venue
#[inline(never)]
fn vec_iter_mut(book: &mut Book) {
    for (index, order) in book.orders.iter_mut().enumerate() {
        order.venue = index as u16;
    }
}

// Expect: struct cases::Span.__1
#[inline(never)]
fn vec_of_boxes(spans: &Vec<Box<Span>>, at: usize) -> u64 {
    spans[at].1
}

// Expect: struct cases::Slot<cases::Point>.generation
#[inline(never)]
fn generic_function<T>(slot: &mut Slot<T>, generation: u64) {
    slot.generation = generation;
}

// The shared allocation's name depends on the compiler's version.
// Expect: struct alloc::rc::RcInner<cases::Point>.value.y
// Expect: struct alloc::rc::RcBox<cases::Point>.value.y
// Expect: struct cases::Point.y
#[inline(never)]
fn reference_counted(point: &Rc<Point>) -> f64 {
    point.y
}

trait Weighed {
    fn trait_object_method(&self) -> f64;
}

impl Weighed for Body {
    // Expect: struct cases::Body.mass
    #[inline(never)]
    fn trait_object_method(&self) -> f64 {
        self.mass * 9.81
    }
}

fn weigh(object: &dyn Weighed) -> f64 {
    object.trait_object_method()
}

#[inline(never)]
fn cheapest(orders: &[Order]) -> &Order {
    unsafe { escape(orders.as_ptr().cast()) };
    &orders[orders.len() / 2]
}

// Expect: struct cases::Order.account
#[inline(never)]
fn returned_reference(orders: &[Order]) -> u64 {
    cheapest(orders).account ^ 1
}

// Trap: struct cases::Point.y
#[inline(never)]
fn payload_after_span(span: *const Span) -> f64 {
    unsafe { (*(span.add(1) as *const Point)).y }
}

struct Customer {
    name: String,
    scores: Vec<u32>,
    marks: Box<[u16]>,
}

// Expect: u8, via struct cases::Customer.name
#[inline(never)]
fn string_member(customer: &Customer, i: usize) -> u8 {
    customer.name.as_bytes()[i]
}

// Expect: u32, via struct cases::Customer.scores
#[inline(never)]
fn vec_member(customer: &Customer, i: usize) -> u32 {
    customer.scores[i]
}

// Expect: u16, via struct cases::Customer.marks
#[inline(never)]
fn boxed_slice_member(customer: &Customer, i: usize) -> u16 {
    customer.marks[i]
}

fn run_owners() {
    let customer = Customer {
        name: "x".repeat(9),
        scores: vec![1; 9],
        marks: vec![1; 9].into(),
    };

    chill(&customer.name.as_bytes()[0]);
    run!(string_member, &customer, 5);
    chill(&customer.scores[0]);
    run!(vec_member, &customer, 5);
    chill(&customer.marks[0]);
    run!(boxed_slice_member, &customer, 5);
}

fn run_structs() {
    run!(shared_reference, &*cold());
    run!(mutable_reference, &mut *cold());
    run!(nested_struct, &*cold());
    run!(inner_array, &*cold(), 5);
    run!(tuple_struct, &*cold());
    run!(tuple_member, &*cold());
    run!(generic_function::<Point>, &mut *cold(), 2);
    run!(weigh, &*cold::<Body>());
    run!(payload_after_span, address(&*cold::<[u64; 5]>()).cast());
}

fn run_enums() {
    let command = cold_from(Command::Scale { factor: 2.0 }, |command| match command {
        Command::Scale { factor } => address(factor),
        _ => unreachable!(),
    });
    let lease = cold_from(Lease { expiry: Some(9) }, |lease| {
        address(lease.expiry.as_ref().unwrap())
    });
    let mut tree = Tree::default();

    run!(enum_payload, command, 3.0);
    run!(option_payload, lease, 2);
    run!(optional_reference, Some(&*cold()));
    tree.left.insert(Box::default()).right = Some(cold());
    run!(descend_tree, &tree);
}

#[repr(C)]
struct Shelf {
    before: [u64; 512],
    stock: u64,
    after: [u64; 512],
}

// Expect: struct alloc::collections::btree::node::LeafNode<u64, cases::Shelf>.vals.stock
// Expect: struct cases::Shelf.stock
fn btree_value(shelves: &BTreeMap<u64, Shelf>, key: u64) -> u64 {
    match shelves.get(&key) {
        Some(shelf) => shelf.stock,
        None => 0,
    }
}

// Expect: struct cases::Order.account
fn unchecked_index(book: &Book, i: usize) -> u64 {
    unsafe { book.orders.get_unchecked(i).account }
}

fn run_btree() {
    let mut shelves = BTreeMap::new();

    for key in 0..3 {
        shelves.insert(key, Shelf { before: [0; 512], stock: key, after: [0; 512] });
    }
    chill(&shelves[&1].stock);
    run!(btree_value, &shelves, 1);
}

fn run_containers() {
    let mut book = Book {
        best: cold(),
        orders: vec![Order::default(); 200],
        last: Some(cold()),
    };
    let point = Rc::new(Point::default());

    run!(optional_box, &book);
    run!(boxed_member, &book);
    run!(slice_of_tuples, &cold::<[(u16, f64); 9]>()[..], 4);
    chill(&book.orders[100].account);
    run!(slice_index, &book.orders[..], 100);
    chill(&book.orders[100]);
    run!(slice_loop, &book.orders[..]);
    chill(&book.orders[100]);
    run!(iterator_chain, &book.orders[..], 1);
    chill(&book.orders[100].fills[3]);
    run!(vec_index, &book, 100, 3);
    chill(&book.orders[100]);
    run!(vec_iter_mut, &mut book);
    chill(&book.orders[100].account);
    run!(returned_reference, &book.orders[..]);
    chill(&book.orders[100].account);
    run!(unchecked_index, &book, 100);
    run!(vec_of_boxes, &vec![Box::default(), cold()], 1);
    chill(&*point);
    run!(reference_counted, &point);
}

fn main() {
    unsafe { prepare_stage() };
    run_structs();
    run_enums();
    run_btree();
    run_containers();
    run_owners();
}
