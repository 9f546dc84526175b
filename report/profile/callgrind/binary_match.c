#include "report/profile/callgrind/binary_match.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/binary/elf_symbols.h"
#include "format/callgrind/names.h"
#include "report/debuginfo/debug_info.h"
#include "report/profile/demangle.h"

enum {
	/* Code that ran has few gaps this long, and to decode them all would take long. */
	LONGEST_GAP = 256,
	/* In a row. Where line tables overlap, valgrind and libdw may choose differently. */
	MOST_WRONG_LINES = 7,
	LAST_LINE_OF_VALGRIND = (1 << 20) - 1,
};

/* As binary_decode(), but from the mapping: two system calls for each would triple the load. */
static bool decode(const struct binary *binary, uint64_t address, struct instruction *ret)
{
	const struct elf_file *file = binary->file;
	const GElf_Phdr *segment = elf_file_segment_at(file, address);
	size_t size = 0;
	const char *image = elf_rawfile(file->elf, &size);
	uint64_t offset = segment ? address - segment->p_vaddr + segment->p_offset : size;

	return image && offset < size && file->arch->decode &&
	       file->arch->decode(image + offset, MIN(size - offset, MAX_INSTRUCTION_LENGTH),
				  address, ret);
}

/* The checks give an objection, or NULL. */

static char *check_times(const struct stat *binary, const struct stat *counts)
{
	uint64_t written = timespec_ns(counts->st_mtim);
	/* A file that is moved into place keeps its mtime. The ctime of a copy tells nothing. */
	bool is_original = timespec_ns(counts->st_ctim) == written;

	if (timespec_ns(binary->st_mtim) > written ||
	    (is_original && timespec_ns(binary->st_ctim) > written))
		return must_strdup(OBJECTION_NEWER);
	return NULL;
}

/* Whether straight-line code from `at` runs into the middle of an instruction at `address`. */
static bool passes_over(const struct binary *binary, struct instruction at, uint64_t address)
{
	if (address - at.address > LONGEST_GAP)
		return false;
	/* Padding or data may follow a jump, or a call that never returns. */
	while (instruction_end(&at) < address)
		if ((at.flow != FLOW_NEXT && at.flow != FLOW_BRANCH) ||
		    !decode(binary, instruction_end(&at), &at))
			return false;
	/* glibc used to jump over a lock prefix while there was one thread. */
	return at.address < address && address < instruction_end(&at) &&
	       !(at.flags & INSTRUCTION_LOCKED && address == at.address + 1);
}

static char *check_starts(const struct counted_object *object, struct binary_match *match)
{
	struct binary *binary = match->binary;
	struct instruction last = { 0 };

	for (size_t i = 0; i < object->place_count; i++) {
		uint64_t address = object->places[i]->key.address;
		const GElf_Phdr *segment = elf_file_segment_at(binary->file, address);
		const struct symbol *symbol = binary_function_at(binary, address);

		if (!segment || !(segment->p_flags & PF_X))
			return must_format("it has no code at %#" PRIx64, address);
		if (symbol && symbol->start > last.address && !decode(binary, symbol->start, &last))
			last.length = 0;
		if (last.length && passes_over(binary, last, address))
			return must_format("no instruction starts at %#" PRIx64, address);
		if ((!last.length || last.address != address) && !decode(binary, address, &last))
			last = instruction_blank(address, 0);
		match->instructions[i] = last;
	}
	return NULL;
}

static char *check_accesses(const struct counted_object *object, const struct binary_match *match)
{
	uint8_t access_of[MAX_EVENTS] = { 0 };

	for (size_t id = 0; id < object->file->events.count; id++) {
		enum event_role role = callgrind_event_role(object->file->events.at[id].name);

		access_of[id] = role == ROLE_LOADS    ? ACCESS_LOAD
				: role == ROLE_STORES ? ACCESS_STORE
						      : 0;
	}
	for (size_t i = 0; i < object->place_count; i++) {
		const struct instruction *at = &match->instructions[i];
		uint8_t counted = 0;

		each_count(count, object->file, object->places[i])
			counted |= access_of[count->event];
		/* Jumps are charged for code that is skipped. valgrind does some operations on
		 * registers, such as bt, by a store and a load. */
		if (at->length && at->flow == FLOW_NEXT && counted && !(counted & at->access) &&
		    counted != (ACCESS_LOAD | ACCESS_STORE))
			return must_format("the instruction at %#" PRIx64 " doesn't %s memory",
					   at->address, counted == ACCESS_LOAD ? "read" : "write");
	}
	return NULL;
}

static bool is_plain_name(const char *name)
{
	while (isalnum((unsigned char)*name) || *name == '_' || *name == ':')
		name++;
	return !*name;
}

static int compare_starts(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

/* Unlike binary_functions(), with every alias, since valgrind may prefer another. */
static void read_aliases(struct binary *binary, struct symbol_table *aliases)
{
	if (!elf_symbols_read(binary->file, ".symtab", SYMBOLS_OF_CODE, aliases) &&
	    binary_debug_file(binary))
		elf_symbols_read(binary->debug_file, ".symtab", SYMBOLS_OF_CODE, aliases);
	elf_symbols_read(binary->file, ".dynsym", SYMBOLS_OF_CODE, aliases);
	vector_sort(&aliases->symbols, compare_starts);
}

static bool is_called(const struct symbol *symbol, const char *name)
{
	AUTO_FREE char *spelled = demangle(symbol->name);

	return !strcmp(spelled, name) || !strcmp(symbol->name, name);
}

/* The symbol of that name that starts where `symbol` does, or NULL. */
static const struct symbol *find_alias(struct binary_match *match, const struct symbol *symbol,
				       const char *name)
{
	const struct symbol_table *aliases = &match->aliases;

	if (is_called(symbol, name))
		return symbol;
	if (!aliases->symbols.count)
		read_aliases(match->binary, &match->aliases);
	for (size_t at =
		     vector_partition_point(alias, &aliases->symbols, alias->start < symbol->start);
	     at < aliases->symbols.count && aliases->symbols.at[at].start == symbol->start; at++)
		if (is_called(&aliases->symbols.at[at], name))
			return &aliases->symbols.at[at];
	return NULL;
}

/* Whether valgrind's demangler and ours would spell it alike. */
static bool has_plain_name(const struct symbol *symbol)
{
	AUTO_FREE char *spelled = demangle(symbol->name);

	if (symbol_is_mangled(spelled))
		return false;
	return *spelled && (is_plain_name(spelled) || !strcmp(spelled, symbol->name));
}

/* Only where a call went to a function's start: a switch of stacks leaves names behind. */
static char *check_names(const struct counted_object *object, struct binary_match *match)
{
	vector_each(entry, &object->file->entries) {
		const char *name = entry->key.function;
		uint64_t start = entry->key.address;

		if (entry->key.object != object->path || !*name || !is_plain_name(name))
			continue;
		const struct symbol *symbol = binary_function_at(match->binary, start);

		if (symbol && symbol->start == start && symbol->sized && !symbol->target &&
		    has_plain_name(symbol) && !find_alias(match, symbol, name))
			return must_format("the function at %#" PRIx64 " is %.200s, and was %.200s",
					   start, symbol->name, name);
	}
	return NULL;
}

/* Only from its own DWARF: a system library's debug file would take longer than all the rest. */
static char *check_lines(const struct counted_object *object, struct binary *binary)
{
	GElf_Shdr header;
	struct debug_info *info = elf_file_section(binary->file, ".debug_info", &header)
					  ? debug_info_open(binary, 0, DEBUG_FOR_LINES, NULL, NULL)
					  : NULL;
	char *objection = NULL;
	size_t wrong = 0;

	for (size_t i = 0; info && !objection && i < object->place_count; i++) {
		const struct callgrind_place *place = object->places[i];
		uint32_t line = place->line ? debug_info_line_at(info, place->key.address).line : 0;

		if (!line || line >= LAST_LINE_OF_VALGRIND)
			continue;
		wrong = line == place->line ? 0 : wrong + 1;
		if (wrong > MOST_WRONG_LINES)
			objection = must_format("the code at %#" PRIx64
						" is from line %u, and was from %u",
						place->key.address, line, place->line);
	}
	debug_info_destroy(info);
	return objection;
}

static struct binary_match try_file(const struct counted_object *object, const char *root,
				    const struct stat *counts_status)
{
	AUTO_FREE char *path = must_format("%s%s", root ?: "", object->path);
	struct elf_file *file = elf_file_open(path, ELF_MAPPED);
	struct binary_match match = { 0 };

	if (!file)
		return match;
	match.binary = binary_create(BINARY_FILE, object->path, "", file);
	match.binary->root = root ? must_strdup(root) : NULL;
	match.instructions = must_calloc(object->place_count, sizeof(*match.instructions));
	char *objection = check_starts(object, &match)
		?: check_accesses(object, &match)
		?: check_names(object, &match)
		?: check_lines(object, match.binary)
		?: counts_status ? check_times(&file->status, counts_status) : NULL;

	if (!objection)
		return match;
	binary_match_free(&match);
	return (struct binary_match){ .objection = objection };
}

struct binary_match binary_match_find(const struct counted_object *object,
				      const struct match_request *request)
{
	char *objection = NULL;

	for (int turn = 0; turn < 2; turn++) {
		bool is_copy = turn == request->tries_symfs_last;

		if (is_copy && !request->symfs)
			continue;
		struct binary_match match =
			is_copy ? try_file(object, request->symfs, NULL)
				: try_file(object, NULL, request->counts_status);

		if (match.binary) {
			free(objection);
			return match;
		}
		objection = objection ?: TAKE(match.objection);
		binary_match_free(&match);
	}
	return (struct binary_match){ .objection = objection ?: must_strdup("it can't be opened") };
}

const char *binary_match_name(struct binary_match *match, const struct symbol *symbol,
			      const char *counted_as)
{
	if (!*symbol->name)
		return counted_as;
	return (find_alias(match, symbol, counted_as) ?: symbol)->name;
}

void binary_match_free(struct binary_match *match)
{
	binary_destroy(match->binary);
	free(match->objection);
	free(match->instructions);
	symbol_table_free(&match->aliases);
}
