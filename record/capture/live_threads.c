#include "record/capture/live_threads.h"

#include <fcntl.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/numbers.h"
#include "common/base/proc_text.h"

enum {
	STATE_FIELD = 3,
	PROCESSOR_FIELD = 39,
};

static bool is_watched(const void *context, uint32_t pid, uint32_t tid)
{
	const struct sampling_scope *scope = ((const struct live_threads *)context)->scope;

	return !scope->tids.count || number_set_has(&scope->tids, tid) ||
	       number_set_has(&scope->pids, pid);
}

static void read_state(uint32_t tid, struct thread_glimpse *seen)
{
	AUTO_FREE char *stat = file_read_text("/proc/%u/task/%u/stat", tid, tid);
	const char *state = proc_stat_field(stat, STATE_FIELD);
	const char *cpu = proc_stat_field(stat, PROCESSOR_FIELD);

	seen->is_blocked = state && strchr("SDTt", *state);
	seen->cpu = cpu ? strtoul(cpu, NULL, 10) : MAX_CPUS;
}

/* The line ends with the stack pointer and the instruction pointer, or is "running". */
static void read_registers(uint32_t tid, struct thread_glimpse *seen)
{
	AUTO_FREE char *line = file_read_text("/proc/%u/syscall", tid);

	for (char *rest = line, *word; (word = strsep(&rest, " "));) {
		seen->sp = seen->ip;
		seen->ip = strtoull(word, NULL, 16);
	}
}

static void read_stack(uint32_t tid, size_t size, struct thread_glimpse *seen)
{
	AUTO_FREE char *path = must_format("/proc/%u/mem", tid);
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = pread(fd, buffer_extend(seen->stack, size), size, seen->sp);

	seen->stack->count = MAX(got, 0);
}

static void look(const void *context, uint32_t tid, struct thread_glimpse *seen)
{
	const struct live_threads *threads = context;

	read_state(tid, seen);
	if (seen->is_blocked)
		read_registers(tid, seen);
	if (seen->ip && threads->stack_bytes)
		read_stack(tid, threads->stack_bytes, seen);
	seen->time = now_ns();
}

/*
 * To read them gives them the shared page of zeros. It stops at the stack's end, and unlike
 * process_vm_readv(), does not wait for a userfaultfd.
 */
static void touch_stack(uint32_t tid, uint64_t start, uint64_t end)
{
	AUTO_VECTOR byte_buffer bytes = { 0 };

	read_stack(tid, MIN(end - start, LARGEST_STACK_COPY),
		   &(struct thread_glimpse){ .sp = start, .stack = &bytes });
}

struct thread_probe live_threads_probe(const struct live_threads *threads)
{
	return (struct thread_probe){ threads, is_watched, look, touch_stack };
}
