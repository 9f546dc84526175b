#include "record/command.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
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

/* Returns only in the command, whose pid prec is sent first; or else an errno, negated. */
static void fork_under_keeper(const struct command_keeper *keeper, int channel, int keeper_channel)
{
	/* Orphans stay its descendants, and only those may be traced under Yama. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
	pid_t pid = fork();

	if (!pid) {
		signal(SIGCHLD, on_child);
		return;
	}
	send(keeper_channel, &(pid_t){ pid < 0 ? -errno : pid }, sizeof(pid), MSG_NOSIGNAL);
	close(channel);
	if (pid > 0)
		keeper->run(keeper->context, pid, keeper_channel);
	_exit(STATUS_PREC_FAILED);
}

struct channel {
	int ours, theirs;
};

static bool channel_open(struct channel *channel)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return false;
	*channel = (struct channel){ ends[0], ends[1] };
	return true;
}

static void channel_close(struct channel *channel)
{
	close_fd(&channel->ours);
	close_fd(&channel->theirs);
}

struct error *command_prepare(struct command *command, char **argv, bool output_to_stderr,
			      const struct command_keeper *keeper)
{
	AUTO(channel_close) struct channel release = { -1, -1 };
	AUTO(channel_close) struct channel ending = { -1, -1 };
	pid_t child = channel_open(&release) && (!keeper || channel_open(&ending)) ? fork() : -1;
	pid_t pid = keeper ? -ECHILD : child;

	if (child < 0)
		return error_from_errno(errno, "cannot start %s", argv[0]);
	if (!child) {
		close_fd(&release.ours);
		close_fd(&ending.ours);
		if (keeper)
			fork_under_keeper(keeper, release.theirs, ending.theirs);
		run_when_released(release.theirs, argv, output_to_stderr);
	}
	/* If it came to us ignored, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	if (keeper) {
		close(take_fd(&ending.theirs));
		TEMP_FAILURE_RETRY(recv(ending.ours, &pid, sizeof(pid), MSG_WAITALL));
	}
	if (pid < 0)
		return error_from_errno(-pid, "cannot start %s", argv[0]);
	*command = (struct command){
		.name = argv[0],
		.pid = pid,
		.channel = take_fd(&release.ours),
		.keeper = keeper ? child : 0,
		.keeper_channel = take_fd(&ending.ours),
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

/* A keeper that is killed takes the command's status with it, and gives its own. */
static bool hear_from_keeper(struct command *command, bool waits, struct command_ending *ret)
{
	ssize_t size = TEMP_FAILURE_RETRY(
		recv(command->keeper_channel, ret, sizeof(*ret), waits ? 0 : MSG_DONTWAIT));

	if (size < 0 && errno == EAGAIN)
		return false;
	close_fd(&command->keeper_channel);
	if (!ret->keeper_stays)
		TEMP_FAILURE_RETRY(waitpid(command->keeper, size > 0 ? NULL : &ret->status, 0));
	return true;
}

static bool wait_for_child(const struct command *command, bool waits, struct command_ending *ret)
{
	pid_t pid = TEMP_FAILURE_RETRY(
		wait4(command->pid, &ret->status, waits ? 0 : WNOHANG, &ret->usage));

	ret->time = now_ns();
	return pid == command->pid;
}

static void reap(struct command *command, bool waits)
{
	struct command_ending ending = { 0 };

	if (!command->running || !(command->keeper ? hear_from_keeper(command, waits, &ending)
						   : wait_for_child(command, waits, &ending)))
		return;
	command->running = false;
	command->usage = (struct command_usage){
		.wall_time = ending.time ? ending.time - command->released_at : 0,
		.user_time = nanoseconds(ending.usage.ru_utime),
		.kernel_time = nanoseconds(ending.usage.ru_stime),
		.peak_memory = (uint64_t)ending.usage.ru_maxrss << 10,
	};
	command->status = command_shell_status(ending.status);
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
	reap(command, true);
	if (!strcmp(command->name, "record"))
		return error_new("cannot run record: no such command in PATH\n"
				 "prec is like perf record already, so leave that word out");
	if (failure == ENOENT && !strchr(command->name, '/'))
		return error_new("cannot run %s: no such command in PATH", command->name);
	return error_from_errno(failure, "cannot run %s", command->name);
}

void command_poll(struct command *command)
{
	reap(command, false);
}

void command_outlast(struct command *command)
{
	sigset_t none;

	sigemptyset(&none);
	pthread_sigmask(SIG_SETMASK, &none, NULL);
	command_free(command);
	reap(command, true);
}

void command_free(struct command *command)
{
	if (!command->held)
		return;
	command->held = false;
	close(command->channel);
	reap(command, true);
}
