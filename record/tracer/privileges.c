#include "record/tracer/privileges.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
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

static bool leads_to_program(const struct tracee *tracee, uint64_t address)
{
	char name[PATH_MAX] = "";

	tracee_read_memory(tracee, address, name, sizeof(name) - 1);
	AUTO_FREE char *path =
		must_format("/proc/%u/%s/%s", tracee->tid, *name == '/' ? "root" : "cwd", name);
	AUTO_FREE char *running = must_format("/proc/%u/exe", tracee->tid);
	AUTO(close_fd) int program = open(running, O_PATH | O_CLOEXEC);

	return file_is_at(program, path);
}

/* Below the stack pointer. Returns its address, or 0. */
static uint64_t push_own_name(const struct tracee *tracee)
{
	static const char name[16] = "/proc/self/exe";
	uint64_t address = tracee_stack_pointer(tracee) - sizeof(name);

	for (size_t i = 0; i < sizeof(name) / 8; i++)
		if (ptrace(PTRACE_POKEDATA, tracee->tid, address + 8 * i, word_at(name, i)))
			return 0;
	return address;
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

	if (!instruction || !tracee_read_memory(tracee, stack, &count, sizeof(count)))
		return;
	/* There is no way back if the exec fails. After fexecve(), the name leads nowhere. */
	if (!leads_to_program(tracee, name) && !(name = push_own_name(tracee)))
		return;
	tracee_set_next_call(
		*tracee, instruction,
		(struct system_call){ SYS_execve, { name, stack + 8, stack + 8 * (count + 2) } });
}
