/* Applies the records that aren't samples. */
#include <xxhash.h>

#include "common/resolver/resolver_state.h"

void resolver_add_thread(struct resolver *resolver, uint32_t pid, uint32_t tid, const char *comm)
{
	tasks_rename(&resolver->tasks, pid, tid, comm, false);
}

static uint64_t bias_of(const struct module *module, const struct mapping_record *record)
{
	uint64_t base = record->offset;

	if (module->binary->kind == BINARY_ANONYMOUS)
		return 0;
	if (module->binary->file)
		elf_file_code_address(module->binary->file, record->offset, record->size, &base);
	return record->start - base;
}

static bool is_plain_memory(const struct mapping *mapping)
{
	return mapping && !mapping->module && !mapping->file && !mapping->shared;
}

/* Tens of thousands of these are usual, and every entry makes the next one slower to add. */
static void take_in_neighbours(const struct address_space *space, struct mapping *plain)
{
	const struct mapping *below = address_space_find(space, plain->start - 1);
	const struct mapping *above = address_space_find(space, plain->end);

	plain->start = is_plain_memory(below) ? below->start : plain->start;
	plain->end = is_plain_memory(above) ? above->end : plain->end;
}

/*
 * Some programs copy their code to huge pages, and map those in its place. A library's place could
 * have gone to a JIT compiler since, but the program is never unloaded.
 */
static void recognise_program(struct resolver *resolver, struct process *process,
			      struct mapping *code)
{
	const struct mapping *program = &process->program;
	const struct elf_file *file = code->module->binary->file;

	if (!program->module) {
		if (file && file->is_program)
			process->program = *code;
		return;
	}
	if (code->module != resolver->modules.anonymous)
		return;
	file = program->module->binary->file;
	vector_each(segment, &file->segments) {
		if (segment->p_flags & PF_X &&
		    code->start - program->bias < segment->p_vaddr + segment->p_filesz &&
		    code->end - program->bias > segment->p_vaddr) {
			code->module = program->module;
			code->bias = program->bias;
		}
	}
}

void resolver_add_mapping(struct resolver *resolver, const struct mapping_record *record)
{
	struct mapping mapping = { .start = record->start,
				   .end = record->start + record->size,
				   .time = record->time };

	/* All processes outside the recorder's pid namespace show as pid 0. */
	if (!record->pid || record->in_kernel)
		return;
	site_memo_forget_process(&resolver->memo, record->pid);
	if (mapping_is_file(record->path))
		mapping.file = XXH3_64bits(record->path, strlen(record->path));
	mapping.shared = shared_memory_find(&resolver->shared, &resolver->tasks, record);
	mapping.shared_bias = record->start - record->offset;
	struct process *process = tasks_thread(&resolver->tasks, record->pid, record->tid)->process;
	struct address_space *space = &process->space;

	if (record->executable) {
		mapping.module = module_store_get(&resolver->modules, record);
		mapping.bias = bias_of(mapping.module, record);
		recognise_program(resolver, process, &mapping);
		resolver_take_jit_dump(resolver, process, record);
	}
	if (is_plain_memory(&mapping))
		take_in_neighbours(space, &mapping);
	address_space_map(space, mapping);
}

static bool take_comm(struct resolver *resolver, struct cursor body, uint16_t misc)
{
	uint32_t pid = cursor_u32(&body), tid = cursor_u32(&body);
	const char *comm = cursor_string(&body);

	site_memo_forget_process(&resolver->memo, pid);
	if (!body.failed && pid)
		tasks_rename(&resolver->tasks, pid, tid, comm, misc & PERF_RECORD_MISC_COMM_EXEC);
	return !body.failed;
}

static bool take_fork_or_exit(struct resolver *resolver, struct cursor body,
			      struct perf_event_header header)
{
	uint32_t pid = cursor_u32(&body), parent_pid = cursor_u32(&body);
	uint32_t tid = cursor_u32(&body), parent_tid = cursor_u32(&body);

	if (body.failed || !pid)
		return !body.failed;
	site_memo_forget_process(&resolver->memo, pid);
	if (header.type == PERF_RECORD_EXIT) {
		tasks_exit(&resolver->tasks, tid, resolver->time);
		waits_cancel(&resolver->waits, tid);
	} else if (header.misc & PERF_RECORD_MISC_FORK_EXEC) { /* for a task that already ran */
		tasks_thread(&resolver->tasks, pid, tid);
	} else {
		tasks_fork(&resolver->tasks, pid, tid, parent_pid, parent_tid);
		/* Only in a damaged file does a child replace its parent. */
		if (pid != parent_pid && tid != parent_tid)
			resolver_pass_jit_on(
				resolver,
				tasks_thread(&resolver->tasks, parent_pid, parent_tid)->process,
				tasks_thread(&resolver->tasks, pid, tid)->process);
	}
	return true;
}

bool resolver_take_side_band(struct resolver *resolver, const void *record)
{
	struct perf_event_header header = record_header(record);
	struct cursor body = record_body(record);
	struct mapping_record mapping;

	switch (header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		if (!record_parse_mapping(&resolver->parser, record, &mapping))
			return false;
		if (mapping.size)
			resolver_add_mapping(resolver, &mapping);
		break;
	case PERF_RECORD_COMM:
		return take_comm(resolver, body, header.misc);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return take_fork_or_exit(resolver, body, header);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return waits_take_switch(resolver, record);
	case PERF_RECORD_KSYMBOL:
		site_memo_forget(&resolver->memo);
		return kernel_space_take_symbol(&resolver->kernel, body);
	case PERF_RECORD_LOST:
		cursor_u64(&body);
		resolver->lost_in_rings += cursor_u64(&body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		resolver->lost_in_hardware += cursor_u64(&body);
		break;
	case PERF_RECORD_THROTTLE:
		resolver->throttles++;
		break;
	default:
		break;
	}
	return !body.failed;
}
