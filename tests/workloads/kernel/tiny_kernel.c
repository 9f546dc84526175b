/*
 * Links to a small vmlinux, and is never run. Each function has one of the kernel's idioms, with
 * its entry in the table that the kernel keeps. A label at_NAME is where a test puts its sample.
 */
struct file {
	long position;
	long count;
	struct file *next;
	long (*read)(struct file *);
};

#define LABEL(name) ".globl at_" name "\nat_" name ":\n"
#define TABLE(section, contents) ".pushsection " section ", \"a\"\n" contents "\n.popsection\n"
/* `old` takes `size` bytes. The entry is that of Linux 6.3 and later. */
#define ALTERNATIVE(old, new, size)                                                                \
	"661: " old "\n.skip " #size " - (. - 661b), 0x90\n"                                       \
	".pushsection .altinstr_replacement, \"ax\"\n663: " new "\n664:\n.popsection\n" TABLE(     \
		".altinstructions", ".long 661b - ., 663b - ., 0\n.byte " #size ", 664b - 663b")

__asm__(".text\n.globl _text\n_text: int3\n"
	".globl __x86_return_thunk\n__x86_return_thunk: ret\n"
	".globl __x86_indirect_thunk_rax\n__x86_indirect_thunk_rax: jmp *%rax\n"
	".globl __fentry__\n__fentry__: ret\n");

long plain(struct file *file)
{
	long count;

	__asm__ volatile("mov 8(%1), %0\n" LABEL("plain") "nop" : "=r"(count) : "r"(file));
	return count;
}

long patched(struct file *file)
{
	long value;

	__asm__ volatile(
		LABEL("patch") ALTERNATIVE("mov 8(%%rdi), %%rax", "nop; mov (%%rdi), %%rax", 4)
			LABEL("after_patch") "mov 16(%%rdi), %%rax\n" LABEL("beyond_patch")
		: "=a"(value)
		: "D"(file));
	return value;
}

long unmasking(struct file *file)
{
	long count;

	__asm__ volatile("sti\nmov 8(%1), %0\n" LABEL("after_sti") "nop" : "=r"(count) : "r"(file));
	return count;
}

long calling(struct file *file)
{
	__asm__ volatile("call __x86_indirect_thunk_rax\n" LABEL("after_thunk") "nop"
			 :
			 : "a"(file->read));
	return 0;
}

/* Only the table says that the second load has another way in, past the first. */
long faulting(struct file *file)
{
	__asm__ volatile("1: mov (%%rdi), %%rax\nmov 8(%%rdi), %%rax\n2:\n" LABEL("fixup")
				 TABLE("__ex_table", ".long 1b - ., 2b - ., 0") "nop"
			 :
			 : "D"(file)
			 : "rax");
	return 0;
}

long warning(struct file *file)
{
	__asm__ volatile("1: ud2\n" TABLE("__bug_table", ".long 1b - ., 0\n.short 1, 1") //
			 "mov 16(%%rdi), %%rax\n" LABEL("after_warning")
			 :
			 : "D"(file)
			 : "rax");
	return 0;
}

long switching(struct file *file)
{
	__asm__ volatile("mov 16(%%rdi), %%rcx\n1: .byte 0x66, 0x90\njmp __x86_return_thunk\n"
			 "2: mov 8(%%rcx), %%rax\n" LABEL("switched") //
			 TABLE("__jump_table", ".long 1b - ., 2b - .\n.quad 0")
			 :
			 : "D"(file)
			 : "rax", "rcx");
	return 0;
}
