#include "report/views/table/sort_keys.h"

#include <inttypes.h>

#include "common/base/buffer.h"
#include "common/base/nearest_name.h"
#include "common/base/text.h"
#include "report/profile/data_source.h"
#include "report/profile/names.h"
#include "report/workspace/workspace.h"

#define CATALOG (&workspace->profile.catalog)
#define ID_FUNCTION(name)                                                                          \
	static uint64_t name(struct workspace *workspace __attribute__((unused)),                  \
			     const struct cell_key *cell __attribute__((unused)),                  \
			     const struct code_frame *frame __attribute__((unused)))
#define LABEL_FUNCTION(name)                                                                       \
	static struct label name(struct workspace *workspace __attribute__((unused)), uint64_t id, \
				 struct arena *strings __attribute__((unused)))

/* For keys whose id is the address of a string in the catalog. */
LABEL_FUNCTION(string_label)
{
	return (struct label){ .text = (const char *)(uintptr_t)id };
}

ID_FUNCTION(cpu_id)
{
	return cell->cpu;
}

LABEL_FUNCTION(cpu_label)
{
	int64_t cpu = id == MAX_CPUS ? -1 : (int64_t)id;

	return (struct label){ cpu, .text = arena_format(strings, "%" PRId64, cpu) };
}

static struct label task_label(struct arena *strings, uint32_t number, const char *name,
			       const struct catalog_process *process)
{
	return (struct label){
		.number = (int32_t)number,
		.text = arena_format(strings, "%d:%s", (int32_t)number, name),
		.name = name,
		/* A tid may be reused in another process. Pids have 22 bits. */
		.place = (uint64_t)process->key.recording << 48 ^
			 (uint64_t)process->key.generation << 22 ^ process->key.pid,
	};
}

ID_FUNCTION(process_id)
{
	return catalog_thread_of(CATALOG, cell->task)->key.process;
}

LABEL_FUNCTION(process_label)
{
	const struct catalog_process *process = &CATALOG->processes.at[id];

	return task_label(strings, process->key.pid, process->name.text, process);
}

ID_FUNCTION(thread_id)
{
	return CATALOG->tasks.at[cell->task].key.thread;
}

LABEL_FUNCTION(thread_label)
{
	const struct catalog_thread *thread = &CATALOG->threads.at[id];

	return task_label(strings, thread->key.tid, thread->name.text,
			  &CATALOG->processes.at[thread->key.process]);
}

ID_FUNCTION(comm_id)
{
	return (uintptr_t)CATALOG->tasks.at[cell->task].key.comm;
}

ID_FUNCTION(host_id)
{
	return (uintptr_t)CATALOG->hosts.at[cell->host].key;
}

ID_FUNCTION(level_id)
{
	AUTO_FREE char *level = data_source_level(cell->data_source);

	return (uintptr_t)string_table_intern(&CATALOG->strings, level);
}

ID_FUNCTION(cache_line_id)
{
	uint64_t line = cell_data_address(cell) / CACHE_LINE * CACHE_LINE;
	const char *binary =
		cell->data_binary == NO_ID ? NULL : catalog_binary_name(CATALOG, cell->data_binary);
	AUTO_FREE char *text = must_format("%s%s%#" PRIx64, binary ?: "", binary ? "+" : "", line);

	return (uintptr_t)string_table_intern(&CATALOG->strings,
					      cell->data_address ? text : "[unknown]");
}

ID_FUNCTION(binary_id)
{
	return CATALOG->functions.at[frame->function].key.binary;
}

/* Copies of one binary under several names have the same build-id. */
static const char *binary_scope(struct workspace *workspace, uint32_t id)
{
	struct catalog_binary *binary = &CATALOG->binaries.at[id];
	AUTO_FREE char *scope =
		binary->scope ? NULL : must_format("%s %s", binary->key.build_id, binary->key.name);

	return binary->scope = binary->scope ?: string_table_intern(&CATALOG->strings, scope);
}

LABEL_FUNCTION(binary_label)
{
	return (struct label){ .text = catalog_binary_name(CATALOG, id),
			       .scope = binary_scope(workspace, id) };
}

ID_FUNCTION(function_id)
{
	return frame->function;
}

LABEL_FUNCTION(function_label)
{
	const struct catalog_function *function = &CATALOG->functions.at[id];

	return (struct label){
		.text = catalog_function_name(CATALOG, id),
		.scope = binary_scope(workspace, function->key.binary),
		.place = function->key.start,
		.mark = catalog_function_mark(CATALOG, id),
	};
}

ID_FUNCTION(file_id)
{
	return (uintptr_t)frame->file;
}

LABEL_FUNCTION(file_label)
{
	const char *path = (const char *)(uintptr_t)id;

	return (struct label){ .text = catalog_printable(CATALOG,
							 text_base_name(path ?: "[unknown]")),
			       .scope = path };
}

ID_FUNCTION(line_id)
{
	return key_table_intern(&workspace->lines, { frame->file, frame->line, 0 });
}

LABEL_FUNCTION(line_label)
{
	struct code_frame where = workspace->lines.at[id].key;
	struct label label = file_label(workspace, (uintptr_t)where.file, strings);

	if (where.file)
		label.text = arena_format(strings, "%s:%u", label.text, where.line);
	return label;
}

ID_FUNCTION(time_id)
{
	return cell->time - cell->time % workspace->load->tally.time_slice;
}

LABEL_FUNCTION(time_label)
{
	bool is_fine = workspace->load->tally.time_slice % 1000;

	return (struct label){
		.number = id,
		.text = arena_format(strings, "%" PRIu64 ".%0*" PRIu64, id / NS_PER_SECOND,
				     is_fine ? 9 : 6, id % NS_PER_SECOND / (is_fine ? 1 : 1000)),
	};
}

ID_FUNCTION(type_id)
{
	struct typed_access access = typing_with_caller(workspace->typing, cell);

	return typing_subject_id(workspace->typing, &access,
				 typing_type_label(workspace->typing, &access));
}

ID_FUNCTION(member_id)
{
	struct typed_access access = typing_with_caller(workspace->typing, cell);

	return typing_subject_id(workspace->typing, &access,
				 typing_member_label(workspace->typing, &access));
}

LABEL_FUNCTION(subject_label)
{
	struct typed_subject subject = typing_subject(workspace->typing, id);

	return (struct label){
		.text = subject.label,
		.scope = subject.binary == NO_ID ? NULL : binary_scope(workspace, subject.binary),
		.place = subject.identity,
	};
}

static const struct sort_key all_keys[] = {
	{ .name = "cpu",
	  .title = "CPU",
	  .help = "the CPU",
	  .details = DETAIL_CPU,
	  .json_form = JSON_NUMBER,
	  .id_of = cpu_id,
	  .label_of = cpu_label },
	{ .name = "pid",
	  .alias = "tgid",
	  .title = "PID",
	  .help = "the process",
	  .details = DETAIL_TASK,
	  .json_form = JSON_NUMBER,
	  .names_program = true,
	  .id_of = process_id,
	  .label_of = process_label },
	{ .name = "tid",
	  .title = "TID",
	  .help = "the thread",
	  .details = DETAIL_TASK,
	  .json_form = JSON_NUMBER,
	  .names_program = true,
	  .id_of = thread_id,
	  .label_of = thread_label },
	{ .name = "comm",
	  .title = "Command",
	  .help = "the thread's name",
	  .details = DETAIL_COMM,
	  .names_program = true,
	  .id_of = comm_id,
	  .label_of = string_label },
	{ .name = "dso",
	  .title = "Binary",
	  .help = "the executable or library",
	  .details = DETAIL_FUNCTION,
	  .names_program = true,
	  .id_of = binary_id,
	  .label_of = binary_label },
	{ .name = "sym",
	  .alias = "symbol",
	  .title = "Symbol",
	  .help = "the function",
	  .details = DETAIL_FUNCTION,
	  .is_function = true,
	  .id_of = function_id,
	  .label_of = function_label },
	{ .name = "srcline",
	  .title = "Line",
	  .help = "the source line",
	  .details = DETAIL_INSTRUCTION,
	  .needs_lines = true,
	  .id_of = line_id,
	  .label_of = line_label },
	{ .name = "srcfile",
	  .title = "File",
	  .help = "the source file",
	  .details = DETAIL_INSTRUCTION,
	  .needs_lines = true,
	  .id_of = file_id,
	  .label_of = file_label },
	{ .name = "type",
	  .title = "Type",
	  .help = "the type that was accessed",
	  .details = TYPING_DETAILS | DETAIL_LINES,
	  .needs_types = true,
	  .id_of = type_id,
	  .label_of = subject_label },
	{ .name = "member",
	  .alias = "typeoff",
	  .title = "Member",
	  .help = "its member",
	  .details = TYPING_DETAILS | DETAIL_LINES,
	  .needs_types = true,
	  .id_of = member_id,
	  .label_of = subject_label },
	{ .name = "cacheline",
	  .alias = "dcacheline",
	  .title = "Cache line",
	  .help = "the 64 bytes that were accessed",
	  .details = DETAIL_DATA | DETAIL_ADDRESS,
	  .id_of = cache_line_id,
	  .label_of = string_label },
	{ .name = "mem",
	  .title = "Memory",
	  .help = "where the data was found",
	  .details = DETAIL_DATA_SOURCE,
	  .id_of = level_id,
	  .label_of = string_label },
	{ .name = "host",
	  .title = "Host",
	  .help = "the machine that it was recorded on",
	  .details = DETAIL_HOST,
	  .id_of = host_id,
	  .label_of = string_label },
	{ .name = "time",
	  .title = "Time",
	  .help = "the slice of time",
	  .details = DETAIL_TIME,
	  .json_form = JSON_SECONDS,
	  .in_own_order = true,
	  .id_of = time_id,
	  .label_of = time_label },
};

#define each_key(key)                                                                              \
	for (const struct sort_key *key = all_keys; key < all_keys + ARRAY_SIZE(all_keys); key++)

const struct sort_key *sort_key_named(const char *name)
{
	each_key(key)
		if (!strcasecmp(name, key->name) || !strcasecmp(name, key->alias ?: ""))
			return key;
	return NULL;
}

bool sort_keys_need_lines(const sort_key_vector *keys)
{
	vector_each(key, keys)
		if ((*key)->needs_lines)
			return true;
	return false;
}

static struct error *add_key(const char *name, sort_key_vector *keys)
{
	struct nearest_name nearest = { .typed = name };
	AUTO_VECTOR byte_buffer names = { 0 };

	const struct sort_key *named = sort_key_named(name);

	vector_each(key, keys)
		if (*key == named)
			return error_new("%s is given twice", named->name);
	if (named) {
		vector_push(keys, named);
		return NULL;
	}
	each_key(key) {
		nearest_name_offer(&nearest, key->name);
		buffer_printf(&names, " %s", key->name);
	}
	AUTO_FREE char *meant = nearest.name;
	struct error *error =
		meant ? error_new("there is no key '%s'; did you mean %s?", name, meant)
		      : error_new("there is no key '%s'", name);

	return error_hint(error, "the keys are:%s", buffer_string(&names));
}

struct error *sort_keys_parse(const char *list, sort_key_vector *keys)
{
	AUTO(string_vector_free) string_vector names = { 0 };

	text_split_list(list, &names);
	vector_each(name, &names)
		TRY(add_key(*name, keys));
	return names.count ? NULL : error_new("the list is empty");
}

void sort_keys_print_help(FILE *out)
{
	each_key(key)
		fprintf(out, "  %-10s  %s\n", key->name, key->help);
}

const char *sort_key_plain_name(struct workspace *workspace, const struct sort_key *key,
				const struct label *label)
{
	const char *name = label->name ?: label->text;
	AUTO_FREE char *stem =
		key->is_function ? must_strndup(name, function_stem_length(name)) : NULL;

	if (key->id_of == binary_id && text_starts_with(name, JIT_PREFIX))
		name = "[jit]";
	return string_table_intern(&CATALOG->strings, stem ?: name);
}

int label_compare(const struct label *a, const struct label *b)
{
	return COMPARE(a->number, b->number) ?: strcmp(a->text, b->text) ?: strcmp(a->scope ?: "", b->scope ?: "") ?: COMPARE(a->place, b->place);
}
