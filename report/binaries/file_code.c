/* Answers the questions of code.h from a binary's files and debug info. */
#include "common/base/clock.h"
#include "common/base/text.h"
#include "report/binaries/accesses.h"
#include "report/binaries/callers.h"
#include "report/binaries/code_source.h"

static struct binary *binary_of(const struct code_source *self)
{
	return binary_set_get(&self->files->binaries, self->binary);
}

static struct debug_info *debug_info_of(const struct code_source *self)
{
	return binary_set_debug_info(&self->files->binaries, self->binary);
}

static struct code_place locate(const struct code_source *self, uint64_t address)
{
	return binary_set_locate(&self->files->binaries, self->binary, address);
}

static bool has_file(const struct code_source *self)
{
	return binary_set_get(&self->files->binaries, locate(self, 0).id)->file;
}

static bool has_debug_info(const struct code_source *self)
{
	return binary_set_debug_info(&self->files->binaries, locate(self, 0).id);
}

static const struct jit_lines *jit_lines_of(const struct code_source *self)
{
	return binary_set_jit_lines(&self->files->binaries, self->binary);
}

static bool has_own_lines(const struct code_source *self)
{
	const struct jit_lines *logged = jit_lines_of(self);

	return logged ? logged->has_any : binary_go_table(binary_of(self))->count;
}

static struct found_function find_function(const struct code_source *self, uint64_t address,
					   bool unread)
{
	struct binary *opened = binary_of(self);

	if (unread && (!opened->file || !elf_file_code_address(opened->file, address, 1, &address)))
		return (struct found_function){ 0 };
	/* The recorder read the binary's own symbols already, so only a debug file can add names.
	 */
	if (!binary_set_debug_file(&self->files->binaries, self->binary) && !unread)
		return (struct found_function){ 0 };
	const struct symbol *symbol = binary_function_at(opened, address);

	return symbol ? (struct found_function){ symbol->name, symbol->start, address }
		      : (struct found_function){ 0 };
}

/* Every report asks this of every function, so each step is taken only if a cheaper one allows. */
static const char *shared_name(const struct code_source *self, uint64_t start)
{
	struct binary *opened = binary_of(self);
	const struct symbol *symbol =
		binary_may_be_folded(opened) ? binary_function_at(opened, start) : NULL;

	/* gold drops the symbol of a static function that it folds. */
	if (!symbol || symbol->start != start ||
	    !(symbol->has_alias || elf_file_is_by_gold(opened->file)))
		return NULL;
	struct debug_info *info = debug_info_of(self);

	if (info)
		return debug_info_shared_name(info, start);
	/* Only C gives one function several names. */
	return symbol->has_alias && symbol_is_mangled(symbol->name) ? symbol->name : NULL;
}

static void list_function(const struct code_source *self, uint64_t start, struct listing *listing)
{
	binary_set_debug_file(&self->files->binaries, self->binary);
	struct code_place place = locate(self, start);

	listing_read(listing, self->files->disassemblers,
		     binary_set_get(&self->files->binaries, place.id), place.address);
}

static struct recovered_access access_at(const struct code_source *self, uint64_t address,
					 enum access access)
{
	struct code_place place = locate(self, address);

	return access_cache_find(self->files->accesses, place.id, place.address, access);
}

static struct recovered_access ask_caller(const struct code_source *self, uint64_t address,
					  const struct call_query *query,
					  struct recovered_access own)
{
	return caller_cache_improve(self->files->callers,
				    (struct code_address){ self->binary, address }, query, own);
}

static void explain_access(const struct code_source *self, uint64_t address, string_vector *lines)
{
	struct code_place place = locate(self, address);

	access_cache_explain(self->files->accesses, place.id, place.address, lines);
}

static struct static_variable global_at(const struct code_source *self, uint64_t address)
{
	struct code_place place = locate(self, address);
	struct debug_info *info = binary_set_debug_info(&self->files->binaries, place.id);
	struct static_variable variable =
		info ? debug_info_global_at(info, place.address) : (struct static_variable){ 0 };

	variable.start -= variable.type ? place.origin : 0;
	return variable;
}

static void order_evidence(const struct code_source *self, struct order_evidence *evidence)
{
	struct catalog *catalog = &self->files->profile->catalog;

	if (!path_is_of_system(catalog->binaries.at[self->binary].paths.at[0]))
		order_evidence_gather(evidence, &self->files->binaries, &catalog->strings,
				      self->binary);
}

/* Lines come from files, never from a copy of the kernel's code. */
static uint64_t address_in_file(const struct code_source *self, uint64_t address)
{
	return address + binary_of(self)->origin;
}

static struct source_line from_go_line(const struct go_table *table, struct go_line line)
{
	return line.file ? (struct source_line){ line.file, line.line, .unit = table }
			 : (struct source_line){ 0 };
}

static struct source_line line_at(const struct code_source *self, uint64_t address)
{
	const struct jit_lines *logged = jit_lines_of(self);

	if (logged)
		return jit_lines_at(logged, address);
	struct debug_info *info = debug_info_of(self);
	struct source_line where = info ? debug_info_line_at(info, address_in_file(self, address))
					: (struct source_line){ 0 };

	if (where.file)
		return where;
	const struct go_table *table = binary_go_table(binary_of(self));

	return from_go_line(table, go_table_line_at(table, address));
}

static const char *source_at(const struct code_source *self, uint64_t address)
{
	const struct binary *opened = binary_of(self);
	const struct jit_lines *logged = jit_lines_of(self);

	if (!opened->file && !logged)
		return NULL;
	uint64_t built = logged ? logged->born : timespec_ns(opened->file->status.st_mtim);

	vector_each(recording, &self->files->profile->recordings)
		if (!self->files->sources.files.count)
			self->files->sources.recorded =
				MAX(self->files->sources.recorded, recording_start(recording));
	return source_text(&self->files->sources, built, debug_info_of(self),
			   address_in_file(self, address), line_at(self, address));
}

static void inlined_at(const struct code_source *self, uint64_t address, inlined_call_vector *calls)
{
	struct debug_info *info = debug_info_of(self);
	size_t before = calls->count;

	if (info)
		debug_info_inlined_at(info, address_in_file(self, address), calls);
	if (calls->count > before)
		return;
	const struct go_table *table = binary_go_table(binary_of(self));
	AUTO_VECTOR go_inlined_call_vector found = { 0 };

	go_table_inlined_at(table, address, &found);
	while (found.count) {
		struct go_inlined_call call = found.at[--found.count];

		vector_push(calls, { call.name, from_go_line(table, call.called_from) });
	}
}

const struct code_source_ops file_code_ops = {
	.has_file = has_file,
	.has_debug_info = has_debug_info,
	.has_own_lines = has_own_lines,
	.find_function = find_function,
	.shared_name = shared_name,
	.list_function = list_function,
	.access_at = access_at,
	.ask_caller = ask_caller,
	.explain_access = explain_access,
	.global_at = global_at,
	.order_evidence = order_evidence,
	.line_at = line_at,
	.source_at = source_at,
	.inlined_at = inlined_at,
};
