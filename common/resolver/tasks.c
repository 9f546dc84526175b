#include "common/resolver/tasks.h"

#include "common/resolver/jit/jit.h"

static struct process *new_process(struct tasks *tasks, uint32_t pid)
{
	struct process *process = NEW(struct process);

	process->pid = pid;
	snprintf(process->name, COMM_SIZE, pid ? ":%d" : "swapper", (int)pid);
	key_table_get(&tasks->processes, pid)->process = process;
	return process;
}

static void leave_process(struct tasks *tasks, struct thread *thread)
{
	struct process *process = TAKE(thread->process);

	if (!process || --process->thread_count)
		return;
	struct process_entry *entry = key_table_find(&tasks->processes, process->pid);

	if (entry && entry->process == process)
		entry->process = NULL;
	jit_heritage_destroy(process->heritage);
	vector_free(&process->space.mappings);
	free(process);
}

/* Replaces any earlier thread with that tid. */
static struct thread *new_thread(struct tasks *tasks, struct process *process, uint32_t tid)
{
	struct thread *thread = key_table_get(&tasks->threads, tid);

	process->thread_count++;
	leave_process(tasks, thread);
	*thread = (struct thread){ .key = tid, .process = process };
	memcpy(thread->comm, process->name, COMM_SIZE);
	return thread;
}

struct thread *tasks_thread(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = key_table_find(&tasks->threads, tid);

	if (thread && thread->process->pid == pid)
		return thread;
	const struct process_entry *entry = key_table_find(&tasks->processes, pid);

	return new_thread(tasks, entry && entry->process ? entry->process : new_process(tasks, pid),
			  tid);
}

void tasks_fork(struct tasks *tasks, uint32_t pid, uint32_t tid, uint32_t parent_pid,
		uint32_t parent_tid)
{
	struct thread parent = *tasks_thread(tasks, parent_pid, parent_tid);
	struct process *process = parent.process;

	if (pid != parent_pid) {
		process = new_process(tasks, pid);
		process->generation = ++tasks->births;
		process->parent_pid = parent_pid;
		process->program = parent.process->program;
		address_space_copy(&process->space, &parent.process->space);
		memcpy(process->name, parent.comm, COMM_SIZE);
	}
	memcpy(new_thread(tasks, process, tid)->comm, parent.comm, COMM_SIZE);
}

void tasks_rename(struct tasks *tasks, uint32_t pid, uint32_t tid, const char *comm, bool is_exec)
{
	struct thread *thread = tasks_thread(tasks, pid, tid);
	struct process *process = thread->process;

	snprintf(thread->comm, COMM_SIZE, "%s", comm);
	thread->mark.serial = 0;
	if (pid == tid) {
		memcpy(process->name, thread->comm, COMM_SIZE);
		process->version++;
	}
	if (is_exec) {
		process->space.mappings.count = 0;
		process->jit = NULL;
		process->program = (struct mapping){ 0 };
		jit_heritage_destroy(TAKE(process->heritage));
		process->execs++;
		/* A thread that execs takes over the id of the first, which has just exited. */
		thread->exit_time = 0;
	}
}

void tasks_exit(struct tasks *tasks, uint32_t tid, uint64_t time)
{
	struct thread *thread = key_table_find(&tasks->threads, tid);

	if (thread)
		thread->exit_time = MAX(time, 1);
}

void tasks_forget_exited(struct tasks *tasks, uint64_t before)
{
	size_t forgotten = 0;

	vector_each(thread, &tasks->threads) {
		if (thread->exit_time && thread->exit_time < before) {
			leave_process(tasks, thread);
			forgotten++;
		}
	}
	if (!forgotten)
		return;
	key_table_retain(thread, &tasks->threads, thread->process);
	key_table_retain(entry, &tasks->processes, entry->process);
}

void tasks_free(struct tasks *tasks)
{
	vector_each(thread, &tasks->threads)
		leave_process(tasks, thread);
	key_table_free(&tasks->threads);
	key_table_free(&tasks->processes);
}
