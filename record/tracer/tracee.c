#include "record/tracer/tracee.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

static bool move_registers(enum __ptrace_request request, struct tracee *tracee)
{
	size_t size = tracee->places->count * sizeof(uint64_t);
	struct iovec words = { tracee->registers, size };

	return !ptrace(request, tracee->tid, NT_PRSTATUS, &words) && words.iov_len == size;
}

bool tracee_read(uint32_t tid, struct tracee *ret)
{
	ret->tid = tid;
	ret->places = arch_of_host()->traced;
	return move_registers(PTRACE_GETREGSET, ret);
}

/* Containers have allowed ptrace for longer than process_vm_readv(), which is quicker. */
size_t tracee_read_memory(const struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
	ssize_t got = process_vm_readv(tracee->tid, &(struct iovec){ bytes, size }, 1,
				       &(struct iovec){ (void *)address, size }, 1, 0);

	if (got < 0) {
		AUTO_FREE char *path = must_format("/proc/%u/mem", tracee->tid);
		AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);

		got = fd < 0 ? 0 : pread(fd, bytes, size, address);
	}
	return MAX(got, 0);
}

struct system_call tracee_call(const struct tracee *tracee)
{
	struct system_call call = { .number = tracee->registers[tracee->places->call_made] };

	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		call.arguments[i] = tracee->registers[tracee->places->call_arguments[i]];
	return call;
}

int64_t tracee_result(const struct tracee *tracee)
{
	return tracee->registers[tracee->places->call_result];
}

bool tracee_restarts(const struct tracee *tracee)
{
	int64_t result = tracee_result(tracee);

	return tracee_call(tracee).number >= 0 && result <= -ERESTARTSYS &&
	       result >= -ERESTART_RESTARTBLOCK;
}

/* An interrupt in the middle of a string instruction sets the same flag. */
bool tracee_has_faulted(const struct tracee *tracee)
{
	const struct arch *arch = arch_of_host();
	uint8_t code[MAX_INSTRUCTION_LENGTH];
	struct instruction instruction;

	if (!(tracee->registers[tracee->places->flags] & arch->resume_flag))
		return false;
	size_t size = tracee_read_memory(tracee, tracee_ip(tracee), code, sizeof(code));

	return !arch->decode(code, size, tracee_ip(tracee), &instruction) ||
	       !(instruction.flags & INSTRUCTION_REPEATS);
}

void tracee_set_result(struct tracee tracee, int64_t result)
{
	tracee.registers[tracee.places->call_result] = result;
	move_registers(PTRACE_SETREGSET, &tracee);
}

void tracee_set_next_call(struct tracee tracee, uint64_t instruction, struct system_call call)
{
	const struct traced_registers *places = tracee.places;

	tracee.registers[places->ip] = instruction;
	tracee.registers[places->call_made] = -1;
	tracee.registers[places->call_to_make] = call.number;
	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		tracee.registers[places->call_arguments[i]] = call.arguments[i];
	move_registers(PTRACE_SETREGSET, &tracee);
}
