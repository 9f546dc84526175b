#include "common/binary/go_table.h"

#include <elf.h>

#define MAGIC_OF_1_16 0xfffffffa
#define MAGIC_OF_1_18 0xfffffff0 /* entries became 32-bit offsets from runtime.text */
#define MAGIC_OF_1_20 0xfffffff1 /* functions and inlined calls gained their first lines */

enum {
	PCDATA_INLINE_INDEX = 2,
	FUNCDATA_INLINE_TREE = 3,
	MOST_INLINED = 256,
};

/* From runtime._func. All but `start` and `limit` are offsets in the table's parts. */
struct go_function {
	uint64_t start, limit;
	uint32_t name, frame_sizes, files, lines, unit, pcdata_count;
	struct cursor rest;
};

/* A value that changes along a function's code, as pairs of varints. */
struct steps {
	struct cursor in;
	uint64_t end; /* of the code that has `value` */
	uint32_t value;
};

static struct cursor from(struct cursor part, uint64_t offset)
{
	cursor_bytes(&part, offset);
	return cursor_over(part.at, cursor_left(&part));
}

static const char *string_at(struct cursor part, uint64_t offset)
{
	part = from(part, offset);
	return cursor_string(&part);
}

bool go_table_parse(struct go_table *table, struct cursor bytes, uint64_t text)
{
	struct cursor in = bytes;
	uint32_t magic = cursor_u32(&in);
	uint16_t padding = cursor_u16(&in);
	uint8_t quantum = cursor_u8(&in), word = cursor_u8(&in);
	bool is_relative = magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20;
	struct cursor *parts[] = { &table->names, &table->units, &table->files, &table->steps,
				   &table->index };

	*table = (struct go_table){ 0 };
	if ((!is_relative && magic != MAGIC_OF_1_16) || padding || (word != 4 && word != 8))
		return false;
	uint64_t count = cursor_uint(&in, word);

	/* The number of files, and then a copy of `text` that Go 1.26 leaves at 0. */
	cursor_bytes(&in, is_relative ? 2 * word : word);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = from(bytes, cursor_uint(&in, word));
	table->base = is_relative ? text : 0;
	table->entry_size = is_relative ? 4 : word;
	table->quantum = quantum;
	table->version = magic == MAGIC_OF_1_20 ? 20 : is_relative ? 18 : 16;
	if (!in.failed && count < cursor_left(&table->index) / 2 / table->entry_size)
		table->count = count;
	return table->count;
}

/* The index has a last entry, for the end of the last function. */
static uint64_t index_word(const struct go_table *table, uint64_t number)
{
	struct cursor in = from(table->index, number * table->entry_size);

	return cursor_uint(&in, table->entry_size);
}

static struct go_function function_numbered(const struct go_table *table, uint64_t number)
{
	struct cursor in = from(table->index, index_word(table, 2 * number + 1));
	struct go_function function = { .start = table->base + index_word(table, 2 * number),
					.limit = table->base + index_word(table, 2 * number + 2) };

	cursor_bytes(&in, table->entry_size);
	function.name = cursor_u32(&in);
	cursor_bytes(&in, 8); /* args, deferreturn */
	function.frame_sizes = cursor_u32(&in);
	function.files = cursor_u32(&in);
	function.lines = cursor_u32(&in);
	function.pcdata_count = cursor_u32(&in);
	function.unit = cursor_u32(&in);
	function.rest = in;
	if (in.failed)
		function.limit = function.start;
	return function;
}

/* Goes on to the step that covers `address`. If there is none, stops at the last, and is false. */
static bool seek(const struct go_table *table, const struct go_function *function, uint32_t offset,
		 uint64_t address, struct steps *steps)
{
	*steps = (struct steps){ from(table->steps, offset), function->start, UINT32_MAX };
	for (bool is_first = true; offset && steps->end <= address; is_first = false) {
		uint32_t change = cursor_varint(&steps->in);

		if (steps->in.failed || (!change && !is_first))
			return false;
		steps->value += change & 1 ? ~(change >> 1) : change >> 1;
		steps->end += cursor_varint(&steps->in) * table->quantum;
	}
	return offset;
}

void go_table_read_functions(const struct go_table *table, struct symbol_table *symbols)
{
	for (uint64_t i = 0; i < table->count; i++) {
		struct go_function function = function_numbered(table, i);
		struct steps code;

		/* Padding may follow a function, and so may C code that the table doesn't list. */
		seek(table, &function, function.frame_sizes, function.limit - 1, &code);
		symbol_table_add(symbols,
				 (struct symbol){
					 .start = function.start,
					 .end = function.frame_sizes ? MIN(code.end, function.limit)
								     : function.limit,
					 .name = string_at(table->names, function.name),
					 .binding = STB_GLOBAL,
					 .sized = function.frame_sizes,
				 });
	}
}

static bool find_function(const struct go_table *table, uint64_t address, struct go_function *ret)
{
	uint64_t after = 0;

	for (uint64_t end = table->count; after < end;) {
		uint64_t middle = after + (end - after) / 2;

		if (table->base + index_word(table, 2 * middle) <= address)
			after = middle + 1;
		else
			end = middle;
	}
	if (after)
		*ret = function_numbered(table, after - 1);
	return after && address < ret->limit;
}

int32_t go_table_frame_size_at(const struct go_table *table, uint64_t address)
{
	struct go_function function;
	struct steps size;

	if (!find_function(table, address, &function) ||
	    !seek(table, &function, function.frame_sizes, address, &size))
		return -1;
	return size.value > INT32_MAX / 2 ? -1 : (int32_t)size.value;
}

struct go_line go_table_line_at(const struct go_table *table, uint64_t address)
{
	struct go_function function;
	struct steps file, line;

	if (!find_function(table, address, &function) ||
	    !seek(table, &function, function.files, address, &file) ||
	    !seek(table, &function, function.lines, address, &line) || (int32_t)line.value <= 0)
		return (struct go_line){ 0 };
	struct cursor slot = from(table->units, 4 * ((uint64_t)function.unit + file.value));
	const char *name = string_at(table->files, cursor_u32(&slot));

	return slot.failed || !*name ? (struct go_line){ 0 } : (struct go_line){ name, line.value };
}

/* Gives the function's array of runtime.inlinedCall, and the steps that index it. */
static struct cursor find_inline_tree(const struct go_table *table,
				      const struct go_function *function, uint32_t *indexes)
{
	struct cursor in = function->rest;

	cursor_bytes(&in, table->version >= 20 ? 7 : 3); /* startLine, funcID, flag, padding */
	uint8_t funcdata_count = cursor_u8(&in);
	struct cursor pcdata = from(in, 4 * PCDATA_INLINE_INDEX);
	struct cursor funcdata =
		from(in, 4 * ((uint64_t)function->pcdata_count + FUNCDATA_INLINE_TREE));
	uint32_t offset = cursor_u32(&funcdata);
	bool has_tree = !funcdata.failed && function->pcdata_count > PCDATA_INLINE_INDEX &&
			funcdata_count > FUNCDATA_INLINE_TREE && offset != UINT32_MAX;

	*indexes = has_tree ? cursor_u32(&pcdata) : 0;
	return from(table->function_data, offset);
}

static bool starts_name(const struct go_table *table, uint32_t offset)
{
	return offset && offset < cursor_left(&table->names) && !table->names.at[offset - 1];
}

void go_table_inlined_at(const struct go_table *table, uint64_t address,
			 go_inlined_call_vector *calls)
{
	/* The name's offset and the parent's address are neighbours in both layouts. */
	size_t size = table->version >= 20 ? 16 : 20, name_at = table->version >= 20 ? 4 : 12;
	struct go_function function;
	uint32_t indexes;

	if (table->version < 18 || !find_function(table, address, &function))
		return;
	struct cursor tree = find_inline_tree(table, &function, &indexes);

	for (struct steps index;
	     seek(table, &function, indexes, address, &index) && (int32_t)index.value >= 0;) {
		struct cursor call = from(tree, index.value * size + name_at);
		uint32_t name = cursor_u32(&call);

		address = function.start + cursor_u32(&call);
		/* A later Go may keep the trees elsewhere, with no change to the table's magic. */
		if (call.failed || !starts_name(table, name) || address >= function.limit ||
		    calls->count == MOST_INLINED) {
			calls->count = 0;
			return;
		}
		vector_push(calls,
			    { string_at(table->names, name), go_table_line_at(table, address) });
	}
}
