/* For -m32 -nostdlib, so that it needs no 32-bit library. Writes to its first variable once. */
volatile int probe;

__attribute__((noinline)) void leaf(void)
{
	probe = 1;
}

__attribute__((noinline)) void middle(void)
{
	leaf();
}

void start(void)
{
	middle();
	__asm__ volatile("int $0x80" : : "a"(1), "b"(0)); /* exit(0) */
}
