//! Clones a `String` whose page is out of the page table, so that the fault is in the library.

extern "C" {
    fn mmap(at: usize, size: usize, access: i32, flags: i32, fd: i32, offset: i64) -> *mut String;
    fn madvise(at: *mut String, size: usize, advice: i32) -> i32;
}

const PAGE: usize = 4096;
const READ_WRITE: i32 = 3;
const SHARED_ANONYMOUS: i32 = 0x21;
const DONT_NEED: i32 = 4;

/// Its variant is a struct with the same last name.
enum Value {
    String(u8, String),
}

fn opaque<T>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&*std::mem::ManuallyDrop::new(value)) }
}

fn main() {
    let clone = opaque(String::clone as fn(&String) -> String);
    let Value::String(_, copy) = opaque(unsafe {
        let text = mmap(0, PAGE, READ_WRITE, SHARED_ANONYMOUS, -1, 0);

        text.write("text".into());
        madvise(text, PAGE, DONT_NEED);
        Value::String(0, clone(&*text))
    });

    assert_eq!(copy, "text");
}
