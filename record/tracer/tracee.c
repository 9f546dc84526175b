#include "record/tracer/tracee.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "common/base/files.h"

enum {
	LARGEST_SIGNAL_FRAME = 16 << 10,
	PAGE = 4096,
};

static bool move_registers(enum __ptrace_request request, struct tracee *tracee)
{
	size_t size = tracee->places->count * sizeof(uint64_t);
	struct iovec words = { tracee->registers, size };

	return !ptrace(request, tracee->tid, NT_PRSTATUS, &words) && words.iov_len == size;
}

/* For a kernel that has forgotten the call. Its number is still in its register. */
static void infer_call(struct tracee *tracee)
{
	const struct traced_registers *places = tracee->places;
	char code[2 * LONGEST_CALL_INSTRUCTION] = "";
	size_t length = places->call_length;

	tracee_read_memory(tracee, tracee_ip(tracee) - length, code, 2 * length);
	tracee->call.number = (int32_t)tracee->registers[places->call_to_make];
	if (!memcmp(code, places->call_instruction, length))
		return;
	if (!memcmp(code + length, places->call_instruction, length))
		tracee->result = -ERESTARTSYS;
	else
		tracee->call.number = -1;
}

bool tracee_read(uint32_t tid, struct tracee *ret)
{
	const struct traced_registers *places = arch_of_host()->traced;

	ret->tid = tid;
	ret->places = places;
	if (!move_registers(PTRACE_GETREGSET, ret))
		return false;
	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		ret->call.arguments[i] = ret->registers[places->call_arguments[i]];
	ret->result = ret->registers[places->call_result];
	if (places->call_made_set)
		infer_call(ret);
	else
		ret->call.number = ret->registers[places->call_made];
	return true;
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

static bool set_call_made(const struct tracee *tracee, int number)
{
	return !ptrace(PTRACE_SETREGSET, tracee->tid, tracee->places->call_made_set,
		       &(struct iovec){ &number, sizeof(number) });
}

/* /proc shows the kernel's own copy, but only while the thread seems to be in a call. */
static bool read_first_argument(struct tracee *tracee)
{
	if (!set_call_made(tracee, tracee->call.number))
		return false;
	AUTO_FREE char *line = file_read_text("/proc/%u/syscall", tracee->tid);
	char *rest = NULL;

	if (!set_call_made(tracee, -1) || !line ||
	    strtoll(line, &rest, 10) != tracee->call.number || rest == line)
		return false;
	tracee->call.arguments[0] = strtoull(rest, NULL, 16);
	return true;
}

/* Faults interrupt no call, and the C library's own two signals are all but never sent. */
static bool has_handlers(uint32_t tid)
{
	static const int harmless[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, 32, 33 };
	uint64_t caught = probe_status_number(tid, "SigCgt", 16);

	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		caught &= ~BIT(harmless[i] - 1);
	return caught;
}

/* A signal's frame has the registers in the order of ptrace's, up to the IP. */
static bool has_signal_frame_below(const struct tracee *tracee)
{
	char stack[LARGEST_SIGNAL_FRAME];
	uint64_t top = tracee_stack_pointer(tracee);
	size_t size = sizeof(stack);

	while (size && tracee_read_memory(tracee, top - size, stack, size) != size)
		size -= PAGE;
	return memmem(stack, size, tracee->registers, (tracee->places->ip + 1) * sizeof(uint64_t));
}

static bool waits_on_epoll(const struct tracee *tracee)
{
	AUTO_FREE char *path =
		must_format("/proc/%u/fd/%d", tracee->tid, (int)tracee->call.arguments[0]);
	char target[32] = "";

	return (tracee->call.number == SYS_epoll_pwait ||
		tracee->call.number == SYS_epoll_pwait2) &&
	       readlink(path, target, sizeof(target) - 1) > 0 &&
	       !strcmp(target, "anon_inode:[eventpoll]");
}

/*
 * A thread that is back from a signal's handler looks just the same, but the kernel's copy is then
 * whatever the handler left. Its frame gives that away, unless it was on another stack. So in a
 * program with handlers, only a call is trusted whose argument can be checked, and that moves no
 * data.
 */
bool tracee_recall_call(struct tracee *tracee)
{
	if (!tracee->places->call_made_set)
		return true;
	return read_first_argument(tracee) &&
	       (!has_handlers(tracee->tid) ||
		(waits_on_epoll(tracee) && !has_signal_frame_below(tracee)));
}

bool tracee_restarts(const struct tracee *tracee)
{
	return tracee->call.number >= 0 && tracee->result <= -ERESTARTSYS &&
	       tracee->result >= -ERESTART_RESTARTBLOCK;
}

/*
 * An interrupt in the middle of a string instruction sets the same flag. With no flag, any access
 * is suspect if a fault has ended since the stop was asked for.
 */
bool tracee_has_faulted(const struct tracee *tracee, struct probe *probe,
			const struct thread_state *before)
{
	const struct arch *arch = arch_of_host();
	uint8_t code[MAX_INSTRUCTION_LENGTH];
	struct instruction instruction;
	struct thread_state now;

	if (arch->resume_flag ? !(tracee->registers[tracee->places->flags] & arch->resume_flag)
			      : !probe_read_state(probe, &now) || now.faults == before->faults)
		return false;
	size_t size = tracee_read_memory(tracee, tracee_ip(tracee), code, sizeof(code));

	return !arch->decode(code, size, tracee_ip(tracee), &instruction) ||
	       (arch->resume_flag ? !(instruction.flags & INSTRUCTION_REPEATS)
				  : instruction.access);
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
	if (!places->call_made_set)
		tracee.registers[places->call_made] = -1;
	tracee.registers[places->call_to_make] = call.number;
	for (size_t i = 0; i < CALL_ARGUMENTS; i++)
		tracee.registers[places->call_arguments[i]] = call.arguments[i];
	move_registers(PTRACE_SETREGSET, &tracee);
}
