#include "record/tracer/privileges.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "common/base/files.h"

enum {
	LARGEST_VDSO = 16 << 10
};

bool privileges_are_due(uint32_t tid)
{
	AUTO_FREE char *path = must_format("/proc/%u/exe", tid);
	struct stat file;

	return (!stat(path, &file) && file.st_mode & (S_ISUID | S_ISGID)) ||
	       getxattr(path, "security.capability", NULL, 0) > 0;
}

static uint64_t auxiliary_value(const byte_buffer *vector, uint64_t type)
{
	for (size_t i = 0; i + 1 < vector->count / sizeof(uint64_t); i += 2)
		if (word_at(vector->at, i) == type)
			return word_at(vector->at, i + 1);
	return 0;
}

/* The vDSO is the only code that is sure to be there. 0 if it has none. */
static uint64_t find_call_instruction(const struct tracee *tracee, uint64_t vdso)
{
	const struct traced_registers *places = tracee->places;
	char code[LARGEST_VDSO];
	size_t size = tracee_read_memory(tracee, vdso, code, sizeof(code));
	const char *found = memmem(code, size, places->call_instruction, places->call_length);

	return found ? vdso + (found - code) : 0;
}

/* The new stack has the count of the arguments, then those, a NULL, and the environment. */
void privileges_repeat_exec(const struct tracee *tracee)
{
	AUTO_FREE char *path = must_format("/proc/%u/auxv", tracee->tid);
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_VECTOR byte_buffer vector = { 0 };
	uint64_t stack = tracee_stack_pointer(tracee), count = 0;

	file_read_rest(fd, &vector);
	uint64_t name = auxiliary_value(&vector, AT_EXECFN);
	uint64_t instruction =
		find_call_instruction(tracee, auxiliary_value(&vector, AT_SYSINFO_EHDR));
	char start[PATH_MAX] = "";

	tracee_read_memory(tracee, name, start, sizeof(start) - 1);
	/* There is no way back if it fails, as when the name is a descriptor that has closed. */
	AUTO_FREE char *program =
		must_format("/proc/%u/%s/%s", tracee->tid, *start == '/' ? "root" : "cwd", start);
	AUTO_FREE char *running = must_format("/proc/%u/exe", tracee->tid);
	AUTO(close_fd) int image = open(running, O_PATH | O_CLOEXEC);

	if (!instruction || !file_is_at(image, program) ||
	    !tracee_read_memory(tracee, stack, &count, sizeof(count)))
		return;
	tracee_set_next_call(
		*tracee, instruction,
		(struct system_call){ SYS_execve, { name, stack + 8, stack + 8 * (count + 2) } });
}
