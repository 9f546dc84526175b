#include "common/resolver/jit/jit.h"

#include "common/base/files.h"

#define ADDRESS_SPACE BIT(47)

enum {
	PAGE = 4096,
	PAGES_COPIED = 3, /* from the one that was sampled on */
	LARGEST_FUNCTION = 1 << 20,
};

struct jit *jit_create(struct jit_source source, int memory)
{
	struct jit *jit = NEW(struct jit);

	jit->map = jit_map_create(source, &jit->space);
	jit->memory = memory;
	jit->next_change = UINT64_MAX;
	jit_dump_init(&jit->dump, -1, false);
	return jit;
}

void jit_destroy(struct jit *jit)
{
	if (!jit)
		return;
	jit_map_destroy(jit->map);
	jit_dump_free(&jit->dump);
	jit_space_free(&jit->space);
	binary_destroy(jit->copy);
	close_fd(&jit->memory);
	key_table_free(&jit->pages);
	key_table_free(&jit->nameless);
	excerpt_free(&jit->pending);
	free(jit);
}

static void add_dumped(struct jit *jit, const struct dumped_function *dumped)
{
	const struct jit_function *moved =
		dumped->name ? NULL : jit_space_find(&jit->space, dumped->moved_from, UINT64_MAX);
	struct jit_function function = { .symbol = { .name = dumped->name, .sized = true },
					 .code = dumped->code,
					 .frames = dumped->frames };

	if (moved)
		function =
			(struct jit_function){ moved->symbol, moved->code, moved->frames, false };
	function.symbol.start = dumped->start;
	function.symbol.end = dumped->start + function.code.size;
	if (function.symbol.name && function.symbol.start < function.symbol.end)
		jit_space_add(&jit->space, function, dumped->time);
}

bool jit_update(struct jit *jit, bool is_last)
{
	uint64_t additions = jit->space.additions, replacements = jit->space.replacements;
	size_t taken = jit->space.past.count;

	for (struct dumped_function dumped; jit_dump_next(&jit->dump, &dumped);)
		add_dumped(jit, &dumped);
	jit_map_update(jit->map, is_last);
	jit->next_change = jit_space_next_change(&jit->space, jit->time);
	return jit->space.replacements > replacements || jit->space.past.count > taken ||
	       (jit->space.additions > additions && jit->nameless.count);
}

bool jit_move_time(struct jit *jit, uint64_t time)
{
	jit->time = time;
	if (time < jit->next_change)
		return false;
	jit->next_change = jit_space_next_change(&jit->space, time);
	return true;
}

static bool read_dumped(const struct jit *jit, struct dump_extent extent, byte_buffer *bytes)
{
	return extent.size && extent.size <= LARGEST_FUNCTION &&
	       file_read_at(jit->dump.fd, buffer_extend(bytes, extent.size), extent.size,
			    extent.offset);
}

static void add_to_excerpt(struct jit *jit, struct jit_function *function)
{
	struct excerpt *excerpt = &jit->pending;
	const struct symbol *symbol = &function->symbol;
	AUTO_VECTOR byte_buffer code = { 0 };

	if (function->is_excerpted || !read_dumped(jit, function->code, &code) ||
	    excerpt->bytes.count + code.count > EXCERPT_MAX_BYTES)
		return;
	function->is_excerpted = true;
	vector_each(byte, &code)
		vector_push(&excerpt->bytes, { *byte });
	vector_push(&excerpt->pieces, { symbol->start, code.count });
	vector_push(&excerpt->symbols, { symbol->start, code.count,
					 .name = arena_strdup(&excerpt->strings, symbol->name) });
}

struct symbol jit_name(struct jit *jit, uint64_t address, uint64_t time)
{
	struct jit_function *function = jit_space_find(&jit->space, address, time);

	if (!function)
		return (struct symbol){ 0 };
	add_to_excerpt(jit, function);
	return function->symbol;
}

/* The copy's file is sparse, and its first page holds an ELF header. */
static void store_code(struct jit *jit, uint64_t address, const void *bytes, size_t size)
{
	if (!jit->copy) {
		jit->copy =
			excerpt_binary(BINARY_ANONYMOUS, &(struct excerpt_subject){ "", "", 0 });
		if (jit->copy->file && !ftruncate(jit->copy->file->fd, ADDRESS_SPACE))
			vector_push(&jit->copy->file->segments, { .p_type = PT_LOAD,
								  .p_filesz = ADDRESS_SPACE,
								  .p_memsz = ADDRESS_SPACE });
	}
	struct elf_file *file = jit->copy->file;

	if (file && address >= PAGE && address < ADDRESS_SPACE - size &&
	    pwrite(file->fd, bytes, size, address) > 0)
		fstat(file->fd, &file->status);
}

/* Each page once a round, as code is patched and replaced. */
static void copy_from_memory(struct jit *jit, uint64_t address)
{
	char bytes[PAGE];

	for (uint64_t page = address / PAGE, end = page + PAGES_COPIED; page < end; page++) {
		struct copied_page *copied = key_table_get(&jit->pages, page);

		if (copied->round == jit->round)
			continue;
		copied->round = jit->round;
		if (!file_read_at(jit->memory, bytes, PAGE, page * PAGE))
			return;
		store_code(jit, page * PAGE, bytes, PAGE);
	}
}

struct frame_rule jit_frame_rule(struct jit *jit, uint64_t address)
{
	const struct jit_function *function = jit_space_find(&jit->space, address, jit->time);
	AUTO_VECTOR byte_buffer code = { 0 };
	AUTO_VECTOR byte_buffer frames = { 0 };
	struct frame_entry entry;

	if (function && read_dumped(jit, function->frames, &frames)) {
		AUTO(frame_table_free)
		struct frame_table table = { cursor_over(frames.at, frames.count),
					     function->symbol.start +
						     roundup((uint64_t)function->code.size, 8),
					     .pointer_size = 8 };

		if (frame_table_find(&table, address, &entry))
			return frame_rule_from_entry(arch_named(NULL), &entry, address);
	}
	if (function && read_dumped(jit, function->code, &code))
		store_code(jit, function->symbol.start, code.at, code.count);
	else if (jit->memory >= 0 && address < ADDRESS_SPACE)
		copy_from_memory(jit, address);
	return (struct frame_rule){ .kind = FRAME_UNKNOWN };
}
