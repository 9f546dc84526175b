#include "record/tracer/probes.h"

#include <fcntl.h>

#include "common/base/files.h"
#include "common/base/key_table.h"
#include "common/base/proc_text.h"

enum {
	/* The fields of stat, as proc(5) numbers them. */
	STATE = 3,
	FLAGS = 9,
	MINOR_FAULTS = 10,
	MAJOR_FAULTS = 12,
	USER_TICKS = 14,
	KERNEL_TICKS = 15,
	MAPPED_BYTES = 23,
	CODE_START = 26,
	STACK_START = 28,
	EXIT_SIGNAL = 38,
	PROCESSOR = 39,

	PF_FORKNOEXEC = 0x40,
	HIDDEN_CODE_START = 1, /* from a reader who may not trace the thread */
	LONGEST_TEXT = 1200,
	SPARE_FILES = 64,
};

/* Descriptors from this one up are closed after each reading, so that the limit is not reached. */
static uint64_t most_kept;

void probes_init(void)
{
	uint64_t limit = file_raise_limit();

	most_kept = limit - MIN(SPARE_FILES, limit);
}

static bool read_file(const struct probe *probe, const char *name, int *fd, char *text)
{
	if (*fd < 0) {
		snprintf(text, LONGEST_TEXT, "/proc/%u/task/%u/%s", probe->pid, probe->tid, name);
		*fd = open(text, O_RDONLY | O_CLOEXEC);
	}
	ssize_t size = *fd < 0 ? -1 : pread(*fd, text, LONGEST_TEXT - 1, 0);

	if (*fd >= 0 && (uint64_t)*fd >= most_kept)
		close(take_fd(fd));
	text[MAX(size, 0)] = '\0';
	return size > 0;
}

static uint64_t stat_time(const char *text, int field)
{
	return proc_stat_number(text, field) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

bool probe_read_clock(struct probe *probe, struct thread_clock *ret)
{
	char text[LONGEST_TEXT], *rest;

	read_file(probe, "schedstat", &probe->schedstat, text);
	ret->time = strtoull(text, &rest, 10);
	strtoull(rest, &rest, 10); /* its wait for a CPU */
	ret->turns = strtoull(rest, NULL, 10);
	if (ret->turns)
		return true;
	/* Without CONFIG_SCHED_INFO, the time is known to a hundredth of a second. */
	if (!read_file(probe, "stat", &probe->stat, text))
		return false;
	ret->time = stat_time(text, USER_TICKS) + stat_time(text, KERNEL_TICKS);
	return true;
}

static enum image_kind image_kind_of(uint64_t code_start, uint64_t stack_start)
{
	if (code_start <= HIDDEN_CODE_START)
		return code_start ? IMAGE_PROTECTED : IMAGE_NONE;
	return stack_start > UINT32_MAX ? IMAGE_USUAL : IMAGE_32_BIT;
}

bool probe_read_state(struct probe *probe, struct thread_state *ret)
{
	char text[LONGEST_TEXT];
	const char *name = read_file(probe, "stat", &probe->stat, text) ? strchr(text, '(') : NULL;
	const char *state = proc_stat_field(text, STATE);

	if (!name || !state)
		return false;
	uint64_t code_start = proc_stat_number(text, CODE_START);
	uint64_t stack_start = proc_stat_number(text, STACK_START);

	*ret = (struct thread_state){
		.is_runnable = *state == 'R',
		.has_execed = !(proc_stat_number(text, FLAGS) & PF_FORKNOEXEC),
		.exits_silently = !proc_stat_number(text, EXIT_SIGNAL),
		.cpu = proc_stat_number(text, PROCESSOR),
		.image_kind = image_kind_of(code_start, stack_start),
		.image = hash_mix(hash_mix(code_start, 0), stack_start) | 1,
		.mapped_bytes = proc_stat_number(text, MAPPED_BYTES),
		.faults =
			proc_stat_number(text, MINOR_FAULTS) + proc_stat_number(text, MAJOR_FAULTS),
		.user_time = stat_time(text, USER_TICKS),
	};
	/* With no randomised addresses, two programs may differ only in where their code ends. */
	ret->image += 2 * proc_stat_number(text, CODE_START + 1);
	snprintf(ret->comm, COMM_SIZE, "%.*s", (int)(strrchr(text, ')') - name - 1), name + 1);
	return true;
}

uint64_t probe_status_number(uint32_t tid, const char *name, int base)
{
	AUTO_FREE char *status = file_read_text("/proc/%u/status", tid);

	return strtoull(proc_status_field(status, name) ?: "", NULL, base);
}

void probe_close(struct probe *probe)
{
	close_fd(&probe->stat);
	close_fd(&probe->schedstat);
}
