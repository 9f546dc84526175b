#include "report/binaries/order_evidence.h"

#include "common/base/parallel.h"
#include "common/binary/kernel/code_marks.h"
#include "report/recovery/order_uses.h"

enum {
	/* Of a binary with more code than this, only the sampled functions are read. */
	MOST_CODE_READ = 16 << 20,
	MOST_VALUE_READ = 1 << 16,
};

struct function_job {
	struct {
		struct binary *binary;
		uint64_t entry;
	} key;
	struct debug_info *info;
};

struct gathering {
	struct order_evidence *evidence;
	struct binary_set *binaries;
	struct recovery_context context;
	KEY_TABLE(struct function_job) jobs;
	struct untyped_arguments arguments;
};

static void add_job(struct gathering *g, uint32_t id, uint64_t address)
{
	struct debug_info *info = binary_set_debug_info(g->binaries, id);
	struct binary *binary = binary_set_get(g->binaries, id);
	uint64_t entry;

	if (!info || !binary->file)
		return;
	g->evidence->is_known = true;
	if (recovery_function_entry(binary, info, address, &entry))
		key_table_get(&g->jobs, { binary, entry })->info = info;
}

static void add_sampled_functions(struct gathering *g, uint32_t id)
{
	vector_each(function, &g->binaries->catalog->functions) {
		if (function->key.binary != id || function->key.unread || function->key.inlined)
			continue;
		struct code_place place = binary_set_locate(g->binaries, id, function->key.start);

		add_job(g, place.id, place.address);
	}
}

static void examine_variable(struct binary *binary, struct static_variable variable,
			     tie_vector *ties)
{
	if (!variable.type || !type_is_aggregate(type_element(variable.type)))
		return;
	size_t size = MIN(variable.type->size, MOST_VALUE_READ);
	AUTO_FREE uint8_t *bytes = must_calloc(size + 1, 1);

	if (!binary->file || !elf_file_read(binary->file, variable.start, bytes, size))
		return;
	/* A pointer may be zero in the file, until it is relocated. */
	for (size_t at = 0; at < size; at += sizeof(uint64_t))
		bytes[at] |= binary_relocation(binary, variable.start + at) != NULL;
	ties_add_initial_value(ties, variable.type, bytes, size);
}

static void add_whole_binary(struct gathering *g, uint32_t id, struct debug_info *info)
{
	struct binary *binary = binary_set_get(g->binaries, id);
	AUTO_VECTOR type_vector types = { 0 };
	uint64_t size = 0;

	binary_read_tables(binary);
	binary_marks(binary);
	vector_each(symbol, &binary_functions(binary)->symbols)
		size += symbol->end - symbol->start;
	if (size > MOST_CODE_READ)
		return;
	vector_each(symbol, &binary_functions(binary)->symbols)
		if (!symbol->target)
			add_job(g, id, symbol->start);
	vector_each(symbol, &binary_objects(binary)->symbols)
		examine_variable(binary, debug_info_global_at(info, symbol->start),
				 &g->evidence->ties);
	debug_info_list_aggregates(info, &types);
	ties_add_shared_starts(&g->evidence->ties, &types);
}

static void examine_function(void *context, size_t index)
{
	struct gathering *g = context;
	const struct function_job *job = &g->jobs.at[index];
	AUTO_VECTOR tie_vector ties = { 0 };
	struct untyped_arguments arguments = { 0 };
	AUTO(recovery_destroy_at)
	struct analysis *analysis =
		recovery_analyse(&g->context, job->key.binary, job->info, job->key.entry);
	bool may_share = order_uses_show_sharing(analysis);

	order_uses_find(analysis, &ties, &arguments);
	ties_merge(&ties);
	HOLD_LOCK(g->context.lock);

	untyped_arguments_move(&g->arguments, &arguments);
	g->evidence->may_share |= may_share;
	vector_each(tie, &ties)
		vector_push(&g->evidence->ties, *tie);
}

void order_evidence_gather(struct order_evidence *evidence, struct binary_set *binaries,
			   struct string_table *strings, uint32_t binary)
{
	pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct gathering g = { .evidence = evidence,
			       .binaries = binaries,
			       .context = { .strings = strings, .lock = &lock } };
	bool is_file = binaries->catalog->binaries.at[binary].kind == BINARY_FILE;
	struct debug_info *info = is_file ? binary_set_debug_info(binaries, binary) : NULL;

	add_sampled_functions(&g, binary);
	if (info)
		add_whole_binary(&g, binary, info);
	/* The kernel and its modules share too much that is read when first needed. */
	if (is_file)
		parallel_for(g.jobs.count, examine_function, &g);
	for (size_t i = 0; !is_file && i < g.jobs.count; i++)
		examine_function(&g, i);
	untyped_arguments_tie(&g.arguments, &evidence->ties);
	ties_merge(&evidence->ties);
	key_table_free(&g.jobs);
}

void order_evidence_destroy(struct order_evidence *evidence)
{
	if (evidence)
		vector_free(&evidence->ties);
	free(evidence);
}
