#include "report/workspace/live/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/base/bundle.h"
#include "common/base/text.h"

enum {
	MESSAGES_KEPT = 4096,
	STATUS_NOT_FOUND = 127,
	PATIENCE_MS = 1000
};

/* The one that was installed with this prep, or else any. */
static char *find_prec(void)
{
	AUTO_FREE char *beside = bundle_find("prec");

	return beside && !access(beside, X_OK) ? TAKE(beside) : must_strdup("prec");
}

static _Noreturn void become_prec(char **words, int stream, int messages)
{
	/* Nothing else would stop it, if prep were killed while its command ran. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(stream, STDOUT_FILENO);
	if (messages >= 0) {
		dup2(messages, STDERR_FILENO);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	}
	execvp(words[0], words);
	dprintf(STDERR_FILENO, "prep: cannot run prec: %s\n", strerror(errno));
	_exit(STATUS_NOT_FOUND);
}

struct error *recorder_start(struct recorder *recorder, char *const *options, bool hold_messages,
			     int *stream)
{
	AUTO(string_vector_free) string_vector words = { 0 };
	int data[2] = { -1, -1 }, messages[2] = { -1, -1 };

	vector_push(&words, find_prec());
	vector_push(&words, must_strdup("--live"));
	for (; options && *options; options++)
		vector_push(&words, must_strdup(*options));
	vector_push(&words, NULL);
	pid_t pid = pipe2(data, O_CLOEXEC) || (hold_messages && pipe2(messages, O_CLOEXEC))
			    ? -1
			    : fork();
	int failure = errno;

	if (!pid)
		become_prec(words.at, data[1], messages[1]);
	close_fd(&data[1]);
	close_fd(&messages[1]);
	*stream = data[0];
	if (pid < 0) {
		close_fd(&messages[0]);
		return error_from_errno(failure, "cannot start prec");
	}
	*recorder = (struct recorder){ .pid = pid, .messages = messages[0] };
	if (hold_messages)
		fcntl(recorder->messages, F_SETFL, O_NONBLOCK);
	return NULL;
}

void recorder_read_messages(struct recorder *recorder)
{
	byte_buffer *kept = &recorder->last_messages;
	char text[1 << 16];

	if (!recorder->pid || recorder->messages < 0)
		return;
	ssize_t got = read(recorder->messages, text, sizeof(text));

	if (!got)
		close(take_fd(&recorder->messages));
	buffer_append(kept, text, MAX(got, 0));
	if (kept->count > MESSAGES_KEPT) {
		memmove(kept->at, kept->at + kept->count - MESSAGES_KEPT, MESSAGES_KEPT);
		kept->count = MESSAGES_KEPT;
	}
}

void recorder_ask_to_stop(struct recorder *recorder)
{
	if (recorder->pid)
		kill(recorder->pid, SIGTERM);
}

void recorder_finish(struct recorder *recorder)
{
	if (!recorder->pid)
		return;
	/* prec waits for a command that won't end, until it is asked a second time. */
	for (int waited = 1; !waitpid(recorder->pid, NULL, WNOHANG); waited++) {
		if (!(waited % PATIENCE_MS))
			recorder_ask_to_stop(recorder);
		recorder_read_messages(recorder);
		usleep(1000);
	}
	recorder_read_messages(recorder);
	for (char *rest = buffer_string(&recorder->last_messages), *line;
	     (line = strsep(&rest, "\n"));) {
		AUTO_FREE char *printable = text_printable(line);

		if (*printable)
			fprintf(stderr, "%s\n", printable);
	}
	close_fd(&recorder->messages);
	vector_free(&recorder->last_messages);
	recorder->pid = 0;
}
