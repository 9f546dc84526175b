/*
 * For -m32 -nostdlib, so that it needs no 32-bit library. Writes to its first variable once, and
 * then polls its standard input through the vDSO until that ends.
 */
#define AT_SYSINFO 32

volatile int probe;

/* The thunk has no unwind table, as in the C library's start files. */
__asm__(".text\n"
	".globl _start\n"
	"_start: .cfi_startproc; .cfi_undefined eip\n"
	"xor %ebp, %ebp; push %esp; call follow; .cfi_endproc\n"
	"thunk: mov (%esp), %ecx; ret; nop; nop; nop\n");

__attribute__((noinline)) void leaf(void)
{
	probe = 1;
}

__attribute__((noinline)) void middle(void)
{
	leaf();
	__asm__ volatile("call thunk" : : : "ecx");
}

__attribute__((noinline)) int has_input(long system_call)
{
	int request[2] = { 0, 1 }, result = 168; /* poll() for POLLIN */

	__asm__ volatile("call *%4"
			 : "+a"(result)
			 : "b"(request), "c"(1), "d"(0), "S"(system_call)
			 : "memory");
	return result;
}

__attribute__((noinline)) void follow(long *start)
{
	long *word = start + *start + 2;

	middle();
	while (*word++)
		;
	while (*word != AT_SYSINFO)
		word += 2;
	while (!has_input(word[1]))
		;
	__asm__ volatile("int $0x80" : : "a"(1), "b"(0)); /* exit(0) */
}
