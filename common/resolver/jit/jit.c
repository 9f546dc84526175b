#include "common/resolver/jit/jit.h"

#include <xxhash.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/model/batch.h"

#define ADDRESS_SPACE BIT(48)

enum {
	PAGE = 4096,
	PAGES_COPIED = 3,	 /* from the one that was sampled on */
	MOST_PAGES_CHECKED = 64, /* in a round */
	MOST_COMPARED = 256,
};

struct jit *jit_create(const struct arch *arch, struct jit_source source, int memory)
{
	struct jit *jit = NEW(struct jit);

	jit->arch = arch;
	jit->map = jit_map_create(source, &jit->space);
	jit->memory = memory;
	jit->users = 1;
	jit->next_change = UINT64_MAX;
	jit_dump_init(&jit->dump, (struct jit_dump_file){ .fd = -1 }, false);
	return jit;
}

struct jit *jit_share(struct jit *jit)
{
	jit->users++;
	return jit;
}

void jit_destroy(struct jit *jit)
{
	if (!jit || --jit->users)
		return;
	jit_heritage_destroy(jit->heritage);
	jit_map_destroy(jit->map);
	jit_dump_free(&jit->dump);
	jit_space_free(&jit->space);
	binary_destroy(jit->copy);
	close_fd(&jit->memory);
	key_table_free(&jit->pages);
	key_table_free(&jit->nameless);
	excerpt_free(&jit->pending.tables);
	v8_lines_free(&jit->v8);
	free(jit);
}

void jit_heritage_destroy(struct jit_heritage *heritage)
{
	if (!heritage)
		return;
	jit_destroy(heritage->jit);
	vector_free(&heritage->mappings);
	free(heritage);
}

static void add_dumped(struct jit *jit, const struct dumped_function *dumped)
{
	const struct jit_function *moved =
		dumped->name ? NULL : jit_space_find(&jit->space, dumped->moved_from, UINT64_MAX);
	struct jit_function function = { { .name = dumped->name, .sized = true },
					 &jit->dump,
					 .parts = dumped->parts };

	if (moved && moved->symbol.start == dumped->moved_from)
		function =
			(struct jit_function){ moved->symbol, moved->dump, .parts = moved->parts };
	if (dumped->name && jit->dump.is_by_v8)
		v8_lines_note(&jit->v8, (struct v8_function){ dumped->name, dumped->parts.lines });
	function.time = dumped->time;
	function.symbol.start = dumped->start;
	function.symbol.end = dumped->start + function.parts.code.size;
	if (function.symbol.name && function.symbol.start < function.symbol.end)
		jit_space_add(&jit->space, function);
}

void jit_move_time(struct jit *jit, uint64_t time)
{
	jit->time = time;
	if (time < jit->next_change)
		return;
	jit->next_change = jit_space_next_change(&jit->space, time);
	jit->is_stale = true;
}

/* False unless both can be read, and differ. Each is a descriptor and an offset. */
static bool differ(int one, uint64_t here, int other, uint64_t there, size_t size)
{
	char first[MOST_COMPARED], second[MOST_COMPARED];

	size = MIN(size, sizeof(first));
	return file_read_at(one, first, size, here) && file_read_at(other, second, size, there) &&
	       memcmp(first, second, size) != 0;
}

static bool was_mapped(const struct jit_heritage *heritage, uint64_t address)
{
	vector_each(mapping, &heritage->mappings)
		if (address >= mapping->start && address < mapping->end)
			return true;
	return false;
}

/* A map's lines have no time, and some from just after the fork will have been counted in. */
static const struct jit_function *find_inherited(const struct jit *jit, uint64_t address)
{
	for (const struct jit_heritage *heritage = jit->heritage;
	     heritage && was_mapped(heritage, address); heritage = heritage->jit->heritage) {
		const struct jit_function *found =
			jit_space_find(&heritage->jit->space, address, heritage->time);

		if (found && found->is_contested)
			return NULL;
		if (!found || found->is_inherited ||
		    (found->time ? found->time > heritage->time : found->number >= heritage->count))
			continue;
		uint64_t start = found->symbol.start;

		return !found->time && differ(jit->memory, start, heritage->jit->memory, start,
					      found->symbol.end - start)
			       ? NULL
			       : found;
	}
	return NULL;
}

/* What a child inherits becomes its own as it is sampled, until it names that code itself. */
static struct jit_function *find_function(struct jit *jit, uint64_t address, uint64_t time)
{
	struct jit_function *own = jit_space_find(&jit->space, address, time);
	const struct jit_function *inherited = own ? NULL : find_inherited(jit, address);

	if (inherited &&
	    jit_space_is_vacant(&jit->space, inherited->symbol.start, inherited->symbol.end)) {
		jit_space_add(&jit->space,
			      (struct jit_function){ inherited->symbol, inherited->dump,
						     inherited->parts, .is_inherited = true });
		own = jit_space_find(&jit->space, address, time);
	}
	return own;
}

struct jit_function *jit_function_at(struct jit *jit, uint64_t address)
{
	struct jit_function *function = find_function(jit, address, jit->time);

	return function && !function->is_contested ? function : NULL;
}

struct symbol jit_name(struct jit *jit, uint64_t address, uint64_t time, bool is_last)
{
	struct jit_function *function = find_function(jit, address, time);

	if (function && function->is_contested)
		return (struct symbol){ .end = UINT64_MAX, .name = JIT_REUSED_NAME };
	/* If no successor is logged in the end, the code was only patched. */
	if (!function || (function->is_overwritten && (!is_last || jit_dump_fault(&jit->dump)) &&
			  function == jit_space_find(&jit->space, address, UINT64_MAX)))
		return (struct symbol){ 0 };
	jit_excerpt_add(&jit->pending, function, &jit->v8);
	return function->symbol;
}

bool jit_finds_overwritten(struct jit *jit, uint64_t address)
{
	struct jit_function *function = jit_function_at(jit, address);

	if (!function || !function->dump || function->is_overwritten ||
	    function != jit_space_find(&jit->space, address, UINT64_MAX))
		return false;
	return function->is_overwritten =
		       differ(jit->memory, function->symbol.start, function->dump->file.fd,
			      function->parts.code.offset, function->parts.code.size);
}

/* The copy's file is sparse, and its first page holds an ELF header. */
static void store_code(struct jit *jit, uint64_t address, const void *bytes, size_t size)
{
	if (!jit->copy) {
		jit->copy = excerpt_binary(jit->arch, BINARY_ANONYMOUS,
					   &(struct excerpt_subject){ "", .build_id = "" });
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

/* Once a round at most. True if the page has changed since it was last copied. */
static bool copy_page(struct jit *jit, struct copied_page *page)
{
	uint64_t before = page->hash;
	char bytes[PAGE];

	if (page->round == jit->round)
		return false;
	page->round = jit->round;
	if (!file_read_at(jit->memory, bytes, PAGE, page->key * PAGE))
		return false;
	page->hash = XXH3_64bits(bytes, PAGE) | 1;
	if (page->hash != before)
		store_code(jit, page->key * PAGE, bytes, PAGE);
	return before && page->hash != before;
}

/* Where nothing logs a replacement, only the bytes can show it. */
static bool check_pages(struct jit *jit)
{
	bool has_changed = false;

	for (size_t i = 0; !jit->space.additions && i < MIN(jit->pages.count, MOST_PAGES_CHECKED);
	     i++)
		has_changed |=
			copy_page(jit, &jit->pages.at[jit->next_checked++ % jit->pages.count]);
	return has_changed;
}

void jit_update(struct jit *jit, bool is_last)
{
	uint64_t additions = jit->space.additions, replacements = jit->space.replacements;
	size_t taken = jit->space.past.count;

	if (!jit->space.is_hindsight) {
		jit->space.last_read = jit->space.this_read;
		jit->space.this_read = now_ns();
	}
	for (struct dumped_function dumped; jit_dump_next(&jit->dump, &dumped);)
		add_dumped(jit, &dumped);
	jit_map_update(jit->map, is_last);
	jit->next_change = jit_space_next_change(&jit->space, jit->time);
	jit->is_stale |= jit->space.replacements > replacements || jit->space.past.count > taken ||
			 (jit->space.additions > additions && jit->nameless.count) ||
			 check_pages(jit);
	if (jit->heritage && jit->nameless.count)
		jit_update(jit->heritage->jit, false);
}

bool jit_lacks_code(const struct jit *jit, uint64_t address)
{
	const struct copied_page *page = key_table_find(&jit->pages, address / PAGE);
	const struct jit_function *function = jit_space_find(&jit->space, address, jit->time);

	return !jit->space.is_hindsight &&
	       !(jit->copy && jit->copy->file && jit->copy->file->segments.count &&
		 ((page && page->hash) || (function && function->dump)));
}

struct frame_rule jit_frame_rule(struct jit *jit, uint64_t address)
{
	const struct jit_function *found = jit_function_at(jit, address);
	const struct jit_function *function = found && !found->is_overwritten ? found : NULL;
	AUTO_VECTOR byte_buffer code = { 0 };
	AUTO_VECTOR byte_buffer frames = { 0 };
	struct frame_entry entry;

	if (function && jit_dump_read(function->dump, function->parts.frames, &frames)) {
		AUTO(frame_table_free)
		struct frame_table table = {
			cursor_over(frames.at, frames.count),
			function->symbol.start + roundup((uint64_t)function->parts.code.size, 8),
			.pointer_size = 8
		};

		if (frame_table_find(&table, address, &entry))
			return frame_rule_from_entry(jit->arch, &entry, address);
	}
	if (function && jit_dump_read(function->dump, function->parts.code, &code))
		store_code(jit, function->symbol.start, code.at, code.count);
	for (uint64_t i = 0;
	     !code.count && jit->memory >= 0 && address < ADDRESS_SPACE && i < PAGES_COPIED; i++)
		copy_page(jit, key_table_get(&jit->pages, address / PAGE + i));
	return (struct frame_rule){ .kind = FRAME_UNKNOWN };
}
