/* shapes SCENE [NUMBER]: hits the probe under a stack of a known shape. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

#include "probe.h"

static long number;

KEEP void leaf(void)
{
	HIT();
}

KEEP void middle(void)
{
	leaf();
}

KEEP void plain(void)
{
	middle();
}

KEEP void handler(int signal)
{
	(void)signal;
	leaf();
	_exit(0);
}

/* Faults on its first byte, so the byte before the saved address is another function's. */
KEEP void trap(void)
{
	__builtin_trap();
}

KEEP void signalled(void)
{
	void (*volatile call)(void) = trap;

	signal(SIGILL, handler);
	call();
}

KEEP void other_stack(void)
{
	static char room[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	sigaction(SIGILL, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	trap();
}

KEEP void vdso(void)
{
	clock_gettime(CLOCK_MONOTONIC_COARSE, PROBE);
}

KEEP void kernel(void)
{
	if (read(open("/proc/self/stat", O_RDONLY), PROBE, 1) != 1)
		abort();
}

KEEP void *run_thread(void *unused)
{
	middle();
	return unused;
}

KEEP void threaded(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, run_thread, NULL);
	pthread_join(thread, NULL);
}

/* Its frame takes `number` bytes, and is aligned in a way that needs a DWARF expression. */
KEEP void wide(void)
{
	char aligned[64] __attribute__((aligned(64)));
	char *room = memset(alloca(number), 0, number);

	__asm__ volatile("" : : "r"(room), "r"(aligned) : "memory");
	middle();
}

KEEP void recurse(void)
{
	if (--number > 0)
		recurse();
	else
		leaf();
	__asm__ volatile("");
}

KEEP __attribute__((noreturn)) void leave(void)
{
	HIT();
	_exit(0);
}

/* Ends with its call, so the return address lies outside it. */
KEEP void doomed(void)
{
	leave();
}

KEEP void secret(void)
{
	char copies[16][32];

	for (int i = 0; i < 16; i++)
		strncpy(copies[i], getenv("MARKER") ?: "", sizeof(*copies) - 1);
	__asm__ volatile("" : : "r"(copies) : "memory");
	middle();
}

/* These have no unwind table. The second saves a register, and changes it. */
__asm__(".text\n"
	"bare_leaf: mov %rdi, (%rdi); ret\n"
	".type bare_caller, @function\n"
	"bare_caller: push %rbp; mov $1, %ebp; call bare_leaf; pop %rbp; ret\n");
void bare_caller(void *probe);

KEEP void assembly(void)
{
	bare_caller(PROBE);
}

#ifdef __GLIBC__
KEEP void fiber(void)
{
	static char room[1 << 16];
	static ucontext_t here, there;

	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = room, .ss_size = sizeof(room) };
	there.uc_link = &here;
	makecontext(&there, plain, 0);
	swapcontext(&here, &there);
}
#else
#define fiber abort
#endif

/* Puts anonymous memory in the place of its own code, as is done to get huge pages. */
KEEP void moved(void)
{
	extern char _init[], etext[]; /* NOLINT(bugprone-reserved-identifier) */
	char *start = _init - (size_t)_init % 4096;
	size_t size = (etext - start + 4095) / 4096 * 4096;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (mremap(memcpy(copy, start, size), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) !=
		    start ||
	    mprotect(start, size, PROT_READ | PROT_EXEC))
		abort();
	middle();
}

/* With no table, nothing in its code says where its caller's frame is, but the frame pointer. */
__asm__(".text\n"
	"lost: sub %rdi, %rsp; call leaf; xor %edi, %edi; call _exit\n");
void lost(long bytes);

KEEP void unprovable(void)
{
	lost(24);
}

/* Starts middle() so that it returns to a function's start, which lies just behind a call. */
__asm__(".text\n"
	".type planted, @function; .type innocent, @function; .type finish, @function\n"
	"planted: lea finish(%rip), %rax; push %rax; push %rax; jmp middle\n"
	".size planted, . - planted\n"
	"innocent: .cfi_startproc; push %rax; .cfi_adjust_cfa_offset 8; .cfi_undefined rip\n"
	"call plain; .cfi_endproc; .size innocent, . - innocent\n"
	"finish: xor %edi, %edi; call _exit; .size finish, . - finish\n");
void planted(void);

/* gcc does this when it knows that the callee needs no alignment. */
__asm__(".text\n"
	"unaligned: call leaf; ret\n");
void unaligned(void);

#define SCENE(function)                                                                            \
	{                                                                                          \
#function, function                                                                \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = { SCENE(plain),  SCENE(signalled),	 SCENE(other_stack), SCENE(vdso),
		       SCENE(kernel), SCENE(threaded),	 SCENE(wide),	     SCENE(recurse),
		       SCENE(doomed), SCENE(secret),	 SCENE(assembly),    SCENE(fiber),
		       SCENE(moved),  SCENE(unprovable), SCENE(planted),     SCENE(unaligned) };

	map_probe();
	number = argc > 2 ? atol(argv[2]) : 0;
	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name))
			scenes[i].play();
	return 0;
}
