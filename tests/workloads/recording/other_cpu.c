/*
 * Preloaded into prec, makes the CPU an Intel one. For sampling by ptrace, TICKS may also move each
 * tick: "stalled" back onto a load such as mov (%rax),%rcx, and "emulated" to the start of a line.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
FILE *fopen(const char *path, const char *mode)
{
	static char intel[] = "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 143\n";
	__typeof__(fopen) *real = dlsym(RTLD_NEXT, "fopen");

	return strcmp(path, "/proc/cpuinfo") ? real(path, mode)
					     : fmemopen(intel, strlen(intel), "r");
}

#ifdef __x86_64__
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
long ptrace(enum __ptrace_request request, ...)
{
	__typeof__(ptrace) *real = dlsym(RTLD_NEXT, "ptrace");
	const char *ticks = getenv("TICKS") ?: "";
	va_list arguments;

	va_start(arguments, request);
	pid_t tid = va_arg(arguments, pid_t);
	void *address = va_arg(arguments, void *);
	struct iovec *data = va_arg(arguments, struct iovec *);
	long result = real(request, tid, address, data);

	va_end(arguments);
	if (request != PTRACE_GETREGSET || result)
		return result;
	struct user_regs_struct *registers = data->iov_base;
	long before = real(PTRACE_PEEKTEXT, tid, registers->rip - 3, NULL);

	/* REX.W, mov, and no displacement. */
	if (!strcmp(ticks, "stalled") && (before & 0xc0fff8) == 0x8b48)
		registers->rip -= 3;
	if (!strcmp(ticks, "emulated"))
		registers->rip &= ~63ULL;
	return 0;
}
#endif
