#include "common/base/alloc.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
	HUGE_PAGE = 2 << 20,
	HUGE_STRETCH = 15 * HUGE_PAGE,
	LARGEST_IN_HEAP = 32 << 20, /* the most that glibc allows */
};

static struct alloc_policy policy = { .exit_status = EXIT_FAILURE };

uint64_t alloc_memory_cap(void)
{
	struct rlimit space, data;

	return getrlimit(RLIMIT_AS, &space) || getrlimit(RLIMIT_DATA, &data)
		       ? UINT64_MAX
		       : MIN(space.rlim_cur, data.rlim_cur);
}

static void explain_exit(void)
{
	const char *name = program_invocation_short_name;

	if (alloc_memory_cap() == UINT64_MAX)
		fprintf(stderr, "%s: out of memory\n", name);
	else
		fprintf(stderr, "%s: out of memory: ulimit sets a limit of %lu MiB\n", name,
			alloc_memory_cap() >> 20);
	if (policy.last_act)
		policy.last_act();
}

void alloc_init(struct alloc_policy chosen)
{
	policy = chosen;
	/* Registered first, it runs last, when the browser has given the screen back. */
	at_quick_exit(explain_exit);
	/* A heap for each thread would take 64 MiB of the cap, used or not. */
	if (alloc_memory_cap() != UINT64_MAX)
		mallopt(M_ARENA_MAX, 1);
}

/* The advice stays with the pages, which go back to the thread's heap and are handed out next. */
void alloc_expect_megabytes(void)
{
	static __thread bool is_done;

	if (is_done || alloc_memory_cap() != UINT64_MAX)
		return;
	is_done = true;
	mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
	mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_IN_HEAP);
	char *stretch = must_have(malloc(HUGE_STRETCH));
	size_t skipped = -(uintptr_t)stretch % HUGE_PAGE;

	madvise(stretch + skipped, HUGE_STRETCH - HUGE_PAGE, MADV_HUGEPAGE);
	free(stretch);
}

void *must_have(void *memory)
{
	static pthread_mutex_t first_to_fail = PTHREAD_MUTEX_INITIALIZER;

	if (memory)
		return memory;
	pthread_mutex_lock(&first_to_fail);
	quick_exit(policy.exit_status);
}

/*
 * These stand in front of glibc's, for every library. A sanitizer must have its own instead:
 * clang's wins over a weak symbol, and gcc's needs them left out.
 */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static void *as_policy_says(void *memory)
{
	return memory || !policy.covers_libraries ? memory : must_have(NULL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
__attribute__((weak)) void *malloc(size_t size)
{
	return as_policy_says(glibc_malloc(size));
}

__attribute__((weak)) void *calloc(size_t count, size_t size)
{
	return as_policy_says(glibc_calloc(count, size));
}

__attribute__((weak)) void *realloc(void *memory, size_t size)
{
	return size ? as_policy_says(glibc_realloc(memory, size)) : glibc_realloc(memory, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A static glibc's own win over weak symbols too, so the tarball reaches these by ld's --wrap. */
__asm__(".globl __wrap_malloc, __wrap_calloc, __wrap_realloc\n"
	"__wrap_malloc = malloc; __wrap_calloc = calloc; __wrap_realloc = realloc");
#endif

void *must_calloc(size_t count, size_t size)
{
	return must_have(calloc(MAX(count, 1), size));
}

void *must_realloc(void *memory, size_t count, size_t size)
{
	return must_have(reallocarray(memory, MAX(count, 1), size));
}

void *must_copy(const void *bytes, size_t size)
{
	void *copy = must_realloc(NULL, size, 1);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *must_strdup(const char *text)
{
	return must_have(strdup(text));
}

char *must_strndup(const char *text, size_t length)
{
	return must_have(strndup(text, length));
}

char *must_vformat(const char *format, va_list arguments)
{
	char *text;

	return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *must_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = must_vformat(format, arguments);

	va_end(arguments);
	return text;
}
