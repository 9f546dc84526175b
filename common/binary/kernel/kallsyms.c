#include "common/binary/kernel/kallsyms.h"

#include <ctype.h>
#include <fcntl.h>

#include "common/base/files.h"
#include "common/base/text.h"

enum {
	PAGE = 4096,
	LARGEST_VARIABLE = 16 << 20,
	MOST_PER_CPU_SYMBOLS = 4000, /* which come before the first function */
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

char *kernel_module_path(const char *root, const char *name, const char *file)
{
	return must_format("%s/sys/module/%.*s/%s", root, (int)strcspn(name + !!*name, "]/"),
			   name + !!*name, file);
}

char *kernel_build_id(const char *root, const char *name)
{
	AUTO_FREE char *notes = strcmp(name, KERNEL_NAME)
					? kernel_module_path(root, name, "notes/.note.gnu.build-id")
					: must_format("%s/sys/kernel/notes", root);

	return build_id_in_notes(notes);
}

/* Cuts up `line`. */
static bool parse_symbol(char *line, struct kernel_symbol *ret)
{
	char *rest = line;

	/* Hexadecimal. For this many lines, strtoull() is too slow. */
	for (ret->address = 0; *rest > ' '; rest++)
		ret->address = ret->address << 4 | ((*rest & 15) + 9 * (*rest > '9'));
	if (strnlen(rest, 4) < 4)
		return false;
	char *tab = strchrnul(rest + 3, '\t');

	ret->type = rest[1];
	ret->name = rest + 3;
	ret->module = *tab ? tab + 1 : "";
	*tab = '\0';
	return true;
}

static bool is_function(const struct kernel_symbol *symbol)
{
	return tolower(symbol->type) == 't' || tolower(symbol->type) == 'w';
}

uint64_t kallsyms_first_function(const char *root)
{
	AUTO_FREE char *path = must_format("%s/proc/kallsyms", root), *line = NULL;
	AUTO(close_file) FILE *file = fopen(path, "re");
	struct kernel_symbol symbol;
	size_t capacity = 0;

	for (int i = 0; file && i < MOST_PER_CPU_SYMBOLS && getline(&line, &capacity, file) > 0;
	     i++)
		if (parse_symbol(line, &symbol) && is_function(&symbol))
			return symbol.address;
	return 0;
}

/* Only the last few, of modules and BPF programs, can be out of order. */
static void sort_symbols(kernel_symbol_vector *symbols)
{
	struct kernel_symbol *all = symbols->at;
	uint64_t lowest_later = UINT64_MAX;
	size_t first = symbols->count;

	for (size_t i = symbols->count; i--;) {
		if (all[i].address > lowest_later)
			first = i;
		lowest_later = MIN(lowest_later, all[i].address);
	}
	if (first < symbols->count)
		qsort(all + first, symbols->count - first, sizeof(*all), compare_u64);
}

static void note_landmark(const struct kernel_symbol *symbol, struct kernel_map *map,
			  struct kernel_tables *tables)
{
	const struct {
		const char *name;
		uint64_t *address;
	} landmarks[] = {
		{ "_text", &map->text },
		{ "_stext", &map->stext },
		{ "_end", &map->end },
		{ "__start___jump_table", &tables->switches.start },
		{ "__stop___jump_table", &tables->switches.end },
		{ "__start___bug_table", &tables->bugs.start },
		{ "__stop___bug_table", &tables->bugs.end },
		{ "__start___ex_table", &tables->faults.start },
		{ "__stop___ex_table", &tables->faults.end },
	};

	for (size_t i = 0; i < ARRAY_SIZE(landmarks); i++)
		if (!strcmp(symbol->name, landmarks[i].name))
			*landmarks[i].address = symbol->address;
}

static bool may_be_landmark(const struct kernel_symbol *symbol)
{
	return !*symbol->module && symbol->name[0] == '_' &&
	       (symbol->name[1] != '_' || symbol->name[2] == 's');
}

static struct binary *find_binary(const struct kernel_map *map, const char *module)
{
	vector_each(binary, &map->binaries)
		if (!strcmp((*binary)->path, *module ? module : KERNEL_NAME))
			return *binary;
	return NULL;
}

struct binary *kernel_map_kernel(const struct kernel_map *map)
{
	return find_binary(map, "");
}

/* A module that is still starting has its init code too, which may lie before the rest. */
static uint64_t module_origin(const char *root, const char *name, uint64_t first_function)
{
	AUTO_FREE char *folder = kernel_module_path(root, name, "");
	AUTO_FREE char *state = file_read_text("%sinitstate", folder);
	AUTO_FREE char *text = state && !strcmp(state, "coming")
				       ? file_read_text("%ssections/.text", folder)
				       : NULL;

	return (text ? strtoull(text, NULL, 16) : 0) ?: first_function;
}

static struct binary *add_binary(struct kernel_map *map, const char *root,
				 const struct kernel_symbol *first)
{
	bool is_module = *first->module;
	const char *name = is_module ? first->module : KERNEL_NAME;
	AUTO_FREE char *build_id = kernel_build_id(root, name);
	struct binary *binary =
		binary_create(is_module ? BINARY_MODULE : BINARY_KERNEL, name, build_id, NULL);

	binary->origin = is_module ? module_origin(root, name, first->address) : first->address;
	binary->functions_read = binary->objects_read = true;
	return *vector_push(&map->binaries, binary);
}

/* These mark the bounds of sections, and share their address with a real function. */
static bool is_marker(const char *name)
{
	if (*name != '_' || !strstr(name, "text"))
		return false;
	return !strcmp(name, "_text") || !strcmp(name, "_stext") || !strcmp(name, "_etext") ||
	       !strcmp(name, "_einittext") || text_ends_with(name, "_text_start") ||
	       text_ends_with(name, "_text_end");
}

static struct symbol symbol_of(const struct kernel_symbol *symbol, uint64_t end)
{
	bool is_weak = tolower(symbol->type) == 'w' || is_marker(symbol->name);

	return (struct symbol){ .start = symbol->address,
				.end = end,
				.name = symbol->name,
				.binding = is_weak		   ? STB_WEAK
					   : isupper(symbol->type) ? STB_GLOBAL
								   : STB_LOCAL };
}

/* The list has no sizes, so the last of a run is taken to end with its page. */
static uint64_t page_end(uint64_t address)
{
	return (address | (PAGE - 1)) + 1;
}

static void add_functions(struct kernel_map *map, const char *root,
			  const kernel_symbol_vector *symbols)
{
	const struct kernel_symbol *all = symbols->at;

	for (size_t first = 0, next; first < symbols->count; first = next) {
		for (next = first + 1;
		     next < symbols->count && !strcmp(all[next].module, all[first].module);)
			next++;
		struct binary *binary =
			find_binary(map, all[first].module) ?: add_binary(map, root, &all[first]);
		uint64_t end = MIN(page_end(all[next - 1].address),
				   next < symbols->count ? all[next].address : UINT64_MAX);

		vector_push(&map->regions, { all[first].address, end, all[first].address, binary });
		vector_reserve(&binary->functions.symbols,
			       binary->functions.symbols.count + next - first);
		for (size_t i = first; i < next; i++)
			symbol_table_add(&binary->functions, symbol_of(&all[i], end));
	}
}

static void add_objects(struct kernel_map *map, const kernel_symbol_vector *symbols)
{
	const struct kernel_symbol *all = symbols->at;
	struct binary *binary = NULL;

	for (size_t i = 0, next = 0; i < symbols->count; i++) {
		while (next < symbols->count && all[next].address <= all[i].address)
			next++;
		bool reaches_next = next < symbols->count &&
				    all[next].address - all[i].address <= LARGEST_VARIABLE &&
				    !strcmp(all[next].module, all[i].module);

		if (!i || strcmp(all[i].module, all[i - 1].module))
			binary = find_binary(map, all[i].module);
		if (binary)
			symbol_table_add(&binary->objects,
					 symbol_of(&all[i], reaches_next
								    ? all[next].address
								    : page_end(all[i].address)));
	}
}

void kallsyms_read(struct kallsyms_request request, struct kernel_map *map)
{
	AUTO_FREE char *text = request.path ? file_read_text("%s", request.path)
					    : file_read_text("%s/proc/kallsyms", request.root);
	AUTO_VECTOR kernel_symbol_vector functions = { 0 }, objects = { 0 };
	struct kernel_tables tables = { 0 };
	struct kernel_symbol symbol;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (!parse_symbol(line, &symbol))
			continue;
		if (may_be_landmark(&symbol))
			note_landmark(&symbol, map, &tables);
		if (is_function(&symbol) && symbol.address)
			vector_push(&functions, symbol);
		else if (!is_function(&symbol) && request.with_data)
			vector_push(&objects, symbol);
	}
	sort_symbols(&functions);
	sort_symbols(&objects);
	add_functions(map, request.root, &functions);
	add_objects(map, &objects);
	vector_each(binary, &map->binaries) {
		symbol_table_finish(&(*binary)->functions);
		symbol_table_finish(&(*binary)->objects);
		if ((*binary)->kind == BINARY_KERNEL)
			(*binary)->tables = tables;
	}
}
