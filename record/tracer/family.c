#include "record/tracer/family.h"

#include <errno.h>
#include <fcntl.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/proc_text.h"

/* A pid is given out before its task shows in /proc, which a cgroup's lock can hold up. */
#define LONGEST_BIRTH (200 * NS_PER_MS)

/* It reserves terabytes as it starts, by when its library is loaded. */
#define LEAST_SANITIZER_SPACE BIT(40)
#define SHORT_LIFE (50 * NS_PER_MS)

enum {
	MOST_PIDS_A_TICK = 128 /* so that sampling goes on through a burst of births */
};

struct member *family_find(const struct family *family, uint32_t tid)
{
	struct member *member = key_table_find(&family->members, tid);

	return member && member->process ? member : NULL;
}

static struct member *add_member(struct family *family, struct relative *process, uint32_t tid)
{
	bool added;
	struct member *member = key_table_add(&family->members, &added, tid);

	family->gone -= !added;
	process->has_had_threads |= process->thread_count++ > 0;
	*member = (struct member){ tid, process, probe_of(process->pid, tid),
				   .stretch = family->outbox->link->stretch };
	return member;
}

static struct member *add_process(struct family *family, uint32_t pid)
{
	struct relative *process = NEW(struct relative);

	process->pid = pid;
	return add_member(family, process, pid);
}

void family_remove(struct family *family, struct member *member)
{
	struct relative *process = TAKE(member->process);
	const struct member *inspected = family_find(family, process->inspected);

	outbox_add_exit(family->outbox, process->pid, member->key);
	probe_close(&member->probe);
	free(TAKE(member->transfer));
	family->gone++;
	if (--process->thread_count)
		return;
	if (inspected && inspected->process->inspectors)
		inspected->process->inspectors--;
	vector_free(&process->mappings.reported);
	free(process);
}

static void report_program(struct family *family, struct member *member)
{
	struct relative *process = member->process;
	struct member *leader = family_find(family, process->pid);
	AUTO_FREE char *name = file_read_text("/proc/%u/comm", process->pid);

	/* A first look may find a child that has not yet left its parent's program. */
	if (process->image || member->state.has_execed || member->key != process->pid)
		outbox_add_name(family->outbox, process->pid, process->pid,
				name ?: member->state.comm, true);
	/* A thread that execs takes the first one's tid, but brings its own clock. */
	if (process->image && process->has_had_threads && leader)
		leader->stretch--;
	process->image = member->state.image;
	process->traits = (struct program_traits){ 0 };
	process->mappings.reported.count = 0;
}

bool family_observe(struct family *family, struct member *member)
{
	struct thread_state before = member->state, *state = &member->state;

	if (!probe_read_state(&member->probe, state))
		return false;
	if (state->image_kind == IMAGE_USUAL && state->image != member->process->image)
		report_program(family, member);
	if (strcmp(before.comm, state->comm) != 0)
		outbox_add_name(family->outbox, member->process->pid, member->key, state->comm,
				false);
	return true;
}

uint64_t member_count_time(struct member *member, struct thread_clock clock,
			   const struct link *link)
{
	uint32_t stretch = link->stretch;
	uint64_t ran = clock.time - MIN(member->counted, clock.time);

	if (member->stretch != stretch)
		ran = MIN(ran, link->period);
	member->counted = clock.time;
	member->stretch = stretch;
	return ran;
}

/* The last field of /proc/loadavg. */
static uint32_t read_last_pid(const struct family *family)
{
	char text[128] = "";
	const char *field = pread(family->pid_source, text, sizeof(text) - 1, 0) > 0
				    ? strrchr(text, ' ')
				    : NULL;

	return strtoul(field ?: "", NULL, 10) ?: family->last_pid;
}

/*
 * A leak check attaches to all threads, from a clone. A lone thread can't start one while it is
 * stopped, so it is safe unless it has just done so. As we may be held up between that test and the
 * stop, the short processes of a test suite are not put at risk at all.
 */
bool family_expects_rival(const struct family *family, struct member *member)
{
	struct relative *process = member->process;

	if (process->is_debuggee || process->inspectors)
		return true;
	return member->state.mapped_bytes >= LEAST_SANITIZER_SPACE &&
	       rivals_inspect(member->key, &process->traits).checks_leaks &&
	       (process->thread_count > 1 || member->counted < SHORT_LIFE ||
		read_last_pid(family) != family->last_pid);
}

static bool may_trace_children(struct family *family, struct member *parent)
{
	return parent->process->is_debuggee ||
	       (family_observe(family, parent) &&
		rivals_inspect(parent->key, &parent->process->traits).traces_children);
}

/* `parent` is NULL for an orphan. */
static void add_child(struct family *family, uint32_t pid, struct member *parent)
{
	bool is_debuggee = parent && may_trace_children(family, parent);
	struct relative *elder = parent ? parent->process : NULL;
	struct member *child = add_process(family, pid);

	outbox_add_birth(family->outbox, pid, pid, elder ? elder->pid : (uint32_t)getpid());
	child->process->is_debuggee = is_debuggee;
	/* LeakSanitizer and crash reporters stop their own process from such a clone. */
	if (family_observe(family, child) && child->state.exits_silently && elder) {
		child->process->inspected = elder->pid;
		elder->inspectors++;
	}
}

static uint32_t status_id(const char *status, const char *name)
{
	return strtoul(proc_status_field(status, name) ?: "", NULL, 10);
}

/* False if /proc has no such task. */
static bool look_up(struct family *family, uint32_t id)
{
	struct member *known = family_find(family, id);

	if (known && family_observe(family, known))
		return true;
	if (known)
		family_remove(family, known);
	AUTO_FREE char *status = file_read_text("/proc/%u/status", id);
	uint32_t pid = status_id(status, "Tgid"), parent_pid = status_id(status, "PPid");
	struct member *elder = family_find(family, pid == id ? parent_pid : pid);

	if (pid == id && (elder || parent_pid == (uint32_t)getpid())) {
		add_child(family, id, elder);
	} else if (elder) {
		outbox_add_birth(family->outbox, pid, id, pid);
		add_member(family, elder->process, id);
	}
	return pid;
}

/* In order, so that a parent joins before its child. Most that are missing have come and gone. */
static void seek_newborns(struct family *family)
{
	uint64_t now = now_ns();
	size_t kept = 0;

	vector_each(newborn, &family->newborns) {
		bool exists = getpgid(newborn->id) >= 0 || errno != ESRCH;

		if (!(exists && look_up(family, newborn->id)) &&
		    now < newborn->first_sought + LONGEST_BIRTH)
			family->newborns.at[kept++] = *newborn;
	}
	family->newborns.count = kept;
}

static uint32_t next_pid(const struct family *family, uint32_t last)
{
	bool has_wrapped = last < family->last_pid;

	return has_wrapped && family->last_pid + 1 >= family->pid_limit ? 1 : family->last_pid + 1;
}

void family_update(struct family *family)
{
	uint32_t last = read_last_pid(family);

	if (family->gone > family->members.count / 2) {
		key_table_retain(member, &family->members, member->process);
		family->gone = 0;
	}
	for (int count = 0; family->last_pid != last && count < MOST_PIDS_A_TICK; count++) {
		family->last_pid = next_pid(family, last);
		vector_push(&family->newborns, { family->last_pid, now_ns() });
	}
	seek_newborns(family);
}

void family_init(struct family *family, struct outbox *outbox, uint32_t command)
{
	AUTO_FREE char *limit = file_read_text("/proc/sys/kernel/pid_max");

	*family =
		(struct family){ outbox, .pid_source = open("/proc/loadavg", O_RDONLY | O_CLOEXEC),
				 .last_pid = command, .pid_limit = strtoul(limit ?: "", NULL, 10) };
	add_process(family, command);
}
