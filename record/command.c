#include "record/command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/base/clock.h"

static _Noreturn void run_when_released(int channel, char **argv, bool output_to_stderr)
{
	char go;

	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(STATUS_PREC_FAILED);
	if (output_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(argv[0], argv);
	int failure = errno;

	send(channel, &failure, sizeof(failure), MSG_NOSIGNAL);
	_exit(failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

struct error *command_prepare(struct command *command, char **argv, bool output_to_stderr)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_from_errno(errno, "cannot start %s", argv[0]);
	AUTO(close_fd) int ours = ends[0];
	AUTO(close_fd) int theirs = ends[1];
	pid_t pid = fork();

	if (pid < 0)
		return error_from_errno(errno, "cannot start %s", argv[0]);
	if (!pid) {
		close(ours);
		run_when_released(theirs, argv, output_to_stderr);
	}
	/* If it came to us ignored, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	*command = (struct command){
		.name = argv[0],
		.pid = pid,
		.channel = take_fd(&ours),
		.held = true,
		.running = true,
	};
	return NULL;
}

static uint64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

int command_shell_status(int status)
{
	return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static void reap(struct command *command, int flags)
{
	struct rusage usage;
	int status;

	if (!command->running ||
	    TEMP_FAILURE_RETRY(wait4(command->pid, &status, flags, &usage)) != command->pid)
		return;
	command->running = false;
	command->usage = (struct command_usage){
		.wall_time = now_ns() - command->released_at,
		.user_time = nanoseconds(usage.ru_utime),
		.kernel_time = nanoseconds(usage.ru_stime),
		.peak_memory = (uint64_t)usage.ru_maxrss << 10,
	};
	command->status = command_shell_status(status);
}

struct error *command_release(struct command *command)
{
	AUTO(close_fd) int channel = command->channel;
	int failure = 0;

	command->held = false;
	command->released_at = now_ns();
	/* A successful exec closes the other end. */
	if (send(channel, "", 1, MSG_NOSIGNAL) != 1 ||
	    TEMP_FAILURE_RETRY(read(channel, &failure, sizeof(failure))) < 0)
		failure = errno;
	if (!failure)
		return NULL;
	reap(command, 0);
	if (failure == ENOENT && !strchr(command->name, '/'))
		return error_new("cannot run %s: no such command in PATH", command->name);
	return error_from_errno(failure, "cannot run %s", command->name);
}

void command_poll(struct command *command)
{
	reap(command, WNOHANG);
}

void command_outlast(struct command *command)
{
	sigset_t none;

	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	command_free(command);
	reap(command, 0);
}

void command_free(struct command *command)
{
	if (!command->held)
		return;
	command->held = false;
	close(command->channel);
	reap(command, 0);
}
