#include "common/binary/kallsyms.h"

#include <ctype.h>
#include <fcntl.h>

#include "common/base/files.h"
#include "common/base/text.h"

enum {
	PAGE = 4096
};

struct kernel_symbol {
	uint64_t address;
	const char *name;
	const char *module; /* with its brackets; "" for the kernel itself */
	char type;
};

typedef VECTOR(struct kernel_symbol) kernel_symbol_vector;

static char *build_id_in_notes(const char *path)
{
	AUTO(close_fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO_VECTOR byte_buffer notes = { 0 };

	if (fd < 0 || !file_read_rest(fd, &notes))
		return must_strdup("");
	for (struct cursor in = cursor_over(notes.at, notes.count); cursor_left(&in);) {
		uint64_t name_size = cursor_u32(&in), size = cursor_u32(&in),
			 type = cursor_u32(&in);
		const char *name = cursor_bytes(&in, roundup(name_size, 4));
		const void *contents = cursor_bytes(&in, roundup(size, 4));

		if (!in.failed && type == NT_GNU_BUILD_ID && name_size == 4 &&
		    !memcmp(name, "GNU", 4))
			return text_hex(contents, size);
	}
	return must_strdup("");
}

char *kernel_build_id(void)
{
	return build_id_in_notes("/sys/kernel/notes");
}

static void parse_symbols(char *text, kernel_symbol_vector *symbols)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);

		if (!address || strlen(rest) < 4 || !strchr("tTwW", rest[1]))
			continue;
		char *module = rest + 3, *name = strsep(&module, "\t");

		vector_push(symbols, { address, name, module ?: "", rest[1] });
	}
	/* Only modules' symbols can be out of order. */
	for (size_t i = 1; i < symbols->count; i++) {
		if (symbols->at[i].address < symbols->at[i - 1].address) {
			vector_sort(symbols, compare_u64);
			break;
		}
	}
}

static struct binary *binary_named(struct kernel_map *map, const char *module)
{
	const char *name = *module ? module : KERNEL_NAME;

	vector_each(binary, &map->binaries)
		if (!strcmp((*binary)->path, name))
			return *binary;
	AUTO_FREE char *notes = must_format("/sys/module/%.*s/notes/.note.gnu.build-id",
					    (int)strlen(name) - 2, name + 1);
	AUTO_FREE char *build_id = *module ? build_id_in_notes(notes) : kernel_build_id();
	struct binary *binary =
		binary_create(*module ? BINARY_MODULE : BINARY_KERNEL, name, build_id, NULL);

	binary->functions_read = true;
	vector_push(&map->binaries, binary);
	return binary;
}

/* These mark the bounds of sections, and share their address with a real function. */
static bool is_marker(const char *name)
{
	return !strcmp(name, "_text") || !strcmp(name, "_stext") || !strcmp(name, "_etext") ||
	       !strcmp(name, "_einittext") || text_ends_with(name, "_text_start") ||
	       text_ends_with(name, "_text_end");
}

static void add_region(struct kernel_map *map, struct binary *binary,
		       const struct kernel_symbol *first, const struct kernel_symbol *last,
		       uint64_t end)
{
	uint64_t origin = first->address;

	/* Addresses in a binary count from its first symbol, so they don't depend on KASLR. */
	vector_each(region, &map->regions)
		if (region->binary == binary)
			origin = region->start - region->base;
	vector_push(&map->regions, { first->address, end, first->address - origin, binary });
	for (const struct kernel_symbol *symbol = first; symbol <= last; symbol++) {
		bool is_weak = tolower(symbol->type) == 'w';

		symbol_table_add(&binary->functions,
				 (struct symbol){
					 .start = symbol->address - origin,
					 .end = end - origin,
					 .name = symbol->name,
					 .binding = is_weak || is_marker(symbol->name) ? STB_WEAK
						    : isupper(symbol->type)	       ? STB_GLOBAL
										       : STB_LOCAL,
				 });
	}
}

void kallsyms_read(const char *path, struct kernel_map *map)
{
	AUTO_FREE char *text = file_read_text("%s", path);
	AUTO_VECTOR kernel_symbol_vector symbols = { 0 };

	parse_symbols(text, &symbols);
	vector_each(symbol, &symbols) {
		if (!strcmp(symbol->name, "_text"))
			map->text = symbol->address;
		if (!strcmp(symbol->name, "_stext"))
			map->stext = symbol->address;
	}

	for (size_t first = 0, next; first < symbols.count; first = next) {
		const char *module = symbols.at[first].module;

		for (next = first + 1;
		     next < symbols.count && !strcmp(symbols.at[next].module, module);)
			next++;
		/* The list has no sizes, so the last function is taken to end with its page. */
		uint64_t end = (symbols.at[next - 1].address | (PAGE - 1)) + 1;

		add_region(map, binary_named(map, module), &symbols.at[first],
			   &symbols.at[next - 1],
			   next < symbols.count ? MIN(end, symbols.at[next].address) : end);
	}
	vector_each(binary, &map->binaries)
		symbol_table_finish(&(*binary)->functions);
}
