/*
 * Spends its time in a BPF program, which is attached to nothing.
 *   bpf_spinner NAME        loads a program of that name, and runs it
 *   bpf_spinner NAME wait   the same, but before and after the run prints a line and awaits one
 * Exits with 77 if it may not load one.
 */
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	LENGTH = 1000,
	STATUS_NOT_ALLOWED = 77,
};

static int load(const char *name)
{
	static struct bpf_insn code[LENGTH] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 } };
	union bpf_attr request;

	for (int i = 1; i < LENGTH - 1; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 3 };
	code[LENGTH - 1].code = BPF_JMP | BPF_EXIT;
	memset(&request, 0, sizeof(request));
	request.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	request.insns = (uintptr_t)code;
	request.insn_cnt = LENGTH;
	request.license = (uintptr_t) "MIT";
	snprintf(request.prog_name, sizeof(request.prog_name), "%s", name);
	return syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof(request));
}

static int take_turn(void)
{
	return puts("waiting") < 0 || fflush(stdout) || getchar() == EOF;
}

int main(int argc, char **argv)
{
	int program = argc > 1 ? load(argv[1]) : -1;
	char packet[64] = { 0 };
	union bpf_attr request;

	if (program < 0)
		return STATUS_NOT_ALLOWED;
	if (argc > 2 && take_turn())
		return 1;
	memset(&request, 0, sizeof(request));
	request.test.prog_fd = program;
	request.test.data_in = (uintptr_t)packet;
	request.test.data_size_in = sizeof(packet);
	request.test.repeat = 2000;
	for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &request, sizeof(request)))
			return 1;
	return argc > 2 && take_turn();
}
