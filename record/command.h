/*
 * command: the program that prec runs. It is forked first and held, so that events can be opened
 * on it before its exec. If prec goes away before releasing it, it never runs.
 */
#pragma once

#include <sys/resource.h>

#include "common/base/error.h"

enum {
	STATUS_PREC_FAILED = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128,
};

/* Times are in nanoseconds. All but `wall_time` take in the children that it waited for. */
struct command_usage {
	uint64_t wall_time; /* 0 until it has run and ended */
	uint64_t user_time;
	uint64_t kernel_time;
	uint64_t peak_memory; /* resident bytes of the largest process */
};

/* What wait4() tells the command's parent. */
struct command_ending {
	int status;
	struct rusage usage;
	uint64_t time;
	bool keeper_stays; /* for a while, so it is not to be waited for */
};

/*
 * A child of prec's that is the command's parent. `run` never returns. When the command ends, it
 * sends a struct command_ending on `channel`, and prec a SIGCHLD.
 */
struct command_keeper {
	void *context;
	void (*run)(void *context, pid_t command, int channel);
};

/* A zeroed command is one that doesn't exist. */
struct command {
	const char *name;
	pid_t pid;
	int channel;
	pid_t keeper; /* or 0 */
	int keeper_channel;
	bool held;
	bool running; /* forked, and not yet waited for */
	int status;   /* as a shell would give it */
	uint64_t released_at;
	struct command_usage usage;
};

/* `keeper` may be NULL. */
struct error *command_prepare(struct command *command, char **argv, bool output_to_stderr,
			      const struct command_keeper *keeper);
/* Returns once the exec has happened. If it fails, `status` says how. */
struct error *command_release(struct command *command);
/* Updates `running` and `status`, without waiting. */
void command_poll(struct command *command);
/* Ends a command that is still held. One that was released is left alone. */
void command_free(struct command *command);
/* Waits for its end, and needs no memory. Meanwhile, signals have their default effect. */
void command_outlast(struct command *command);
/* From the status that wait() gives. */
int command_shell_status(int status);
