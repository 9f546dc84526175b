#include "tests/support/fake_program.h"

#include "report/debuginfo/languages/language.h"
#include "tests/support/tiny_elf.h"

enum {
	LEAF = 0x1800,
	VISIT = 0x1900,
	GET = 0x1810,
	GET_SIZE = 8,
	FIND = 0x1910,
	NEW_OBJECT = 0x1940,
	NODE_DESCRIPTOR = 0x3800,
	ABORT = 0x1920,
	GOT = TINY_DATA,
	FIRST = TINY_BSS,
	NODE_ARRAY = TINY_BSS + 0x100,
	THIS_CPU_OFF = 0x4000,
};

struct fake_program {
	struct debug_info info;
	struct fake_function function;
	struct binary *binary;
	struct arena arena; /* holds the types */
	struct type *types[FAKE_TYPES];
	struct prototype own, visit, find, abort, new_object, get;
	struct type descriptor;
	struct string_table strings;
	struct recovery_context context;
	struct analysis *analysis;
};

static struct type *make(struct fake_program *program, struct type type)
{
	struct type *made = arena_alloc(&program->arena, sizeof(type));

	*made = type;
	return type_finish(made, 0);
}

static struct type *pointer_to(struct fake_program *program, struct type *pointee)
{
	return make(program,
		    (struct type){ TYPE_POINTER, "pointer", .size = 8, .pointee = pointee });
}

static struct type *array_of(struct fake_program *program, struct type *element, uint64_t count)
{
	return make(program, (struct type){ TYPE_ARRAY, "array", .size = count * element->size,
					    .element = element, .count = count });
}

/* `types` are those of its members, and end with NULL. */
static struct type *make_struct(struct fake_program *program, const char *name, struct type **types)
{
	static const char *const names[] = { "a", "b", "c", "d" };
	struct type type = { TYPE_STRUCT, name,
			     .members = arena_alloc(&program->arena,
						    ARRAY_SIZE(names) * sizeof(struct member)) };

	for (size_t i = 0; i < ARRAY_SIZE(names) && types[i]; i++) {
		type.members[type.member_count++] =
			(struct member){ names[i],  types[i]->name, types[i],
					 type.size, types[i]->size, .declaration = "" };
		type.size += types[i]->size;
	}
	return make(program, type);
}

#define STRUCT(name, ...)                                                                          \
	make_struct(program, "struct " name, (struct type *[]){ __VA_ARGS__, NULL })

static struct type *as_union(struct type *type)
{
	type->kind = TYPE_UNION;
	type->size = 0;
	for (size_t i = 0; i < type->member_count; i++) {
		type->members[i].offset = 0;
		type->size = MAX(type->size, type->members[i].size);
	}
	return type;
}

static void make_types(struct fake_program *program)
{
	struct type **t = program->types;

	t[CHAR] = make(program, (struct type){ TYPE_INTEGER, "char", .size = 1, .is_byte = true });
	t[LONG] = make(program, (struct type){ TYPE_INTEGER, "long", .size = 8 });
	t[NODE_POINTER] = pointer_to(program, NULL);
	t[NODE] = STRUCT("node", t[LONG], t[NODE_POINTER], t[NODE_POINTER], t[LONG]);
	t[NODE_POINTER]->pointee = t[NODE];
	t[NODES] = array_of(program, t[NODE], 8);
	t[LIST] = STRUCT("list", t[NODE_POINTER], t[LONG]);
	t[LINK] = STRUCT("link", t[LONG], t[LONG]);
	t[TASK] = STRUCT("task", t[LONG], t[LINK]);
	t[TABLE] = STRUCT("table", t[LONG], array_of(program, t[LONG], 4));
	t[BOX] = STRUCT("box", pointer_to(program, NULL), t[LONG]);
	t[POOL] = STRUCT("pool", t[LONG], array_of(program, t[CHAR], 64));
	t[SHAPE] = STRUCT("shape", t[LONG]);
	t[CIRCLE] = STRUCT("circle", t[SHAPE], t[LONG]);
	t[SQUARE] = STRUCT("square", t[SHAPE], t[LONG]);
	t[POLYGON] = STRUCT("polygon", t[SHAPE], array_of(program, t[CHAR], 8));
	t[DERIVED] = STRUCT("derived", pointer_to(program, NULL), t[LONG]);
	t[DERIVED]->vtable = arena_alloc(&program->arena, sizeof(struct vtable_entry));
	t[DERIVED]->vtable[t[DERIVED]->vtable_size++] =
		(struct vtable_entry){ -24, NULL, t[SHAPE] };
	t[VALUE] = as_union(STRUCT("value", t[NODE_POINTER], pointer_to(program, NULL)));
	t[ANY_EVENT] = STRUCT("any_event", t[LONG]);
	t[EVENT] = as_union(STRUCT("event", t[ANY_EVENT], t[LINK], t[LIST]));
	t[HEADER] = STRUCT("header", t[LONG], array_of(program, t[LONG], 0));
	t[CHUNK] = STRUCT("malloc_chunk", t[LONG], t[LONG]);
	t[BASE_NODE] = STRUCT("std::_List_node_base", t[LONG]);
	t[LIST_NODE] = STRUCT("std::_List_node<long>", t[BASE_NODE], t[LONG]);
	t[LETTERS] = STRUCT("letters", t[CHAR], t[CHAR]);
	t[REF] = STRUCT("ref", t[LONG]);
	t[ROSTER] = STRUCT("roster", t[REF], array_of(program, t[NODE], 0));
	t[BARE_NODE] =
		make(program, (struct type){ TYPE_STRUCT, "class absl::btree_node<P>", .size = 1 });
	t[FROM_BTF] = STRUCT("from_btf", t[LONG], t[LONG]);
	t[FROM_BTF]->hides_casts = true;
}

static uint64_t address_of(const struct fake_program *program, uint32_t number)
{
	struct instruction instruction;
	uint64_t address = TINY_CODE;

	for (; number && binary_decode(program->binary, address, &instruction); number--)
		address += instruction.length;
	return address;
}

static void read_function(void *self, uint64_t entry, struct function_info *info)
{
	struct fake_program *program = self;
	const struct fake_function *function = &program->function;
	uint64_t end = entry + function->size;

	if (entry != TINY_CODE)
		return;
	vector_push(&info->ranges, { entry, end });
	info->is_go = function->is_go;
	for (uint32_t i = 0; i < ARRAY_SIZE(function->variables) && function->variables[i].type;
	     i++) {
		const struct fake_variable *variable = &function->variables[i];
		bool in_memory = variable->lives_there ||
				 (variable->anchor == ANCHOR_FRAME && !variable->points_there);
		struct type *type = program->types[variable->type];
		struct placement placement = {
			.code = { address_of(program, variable->from),
				  variable->to ? address_of(program, variable->to) : end },
			.type = in_memory ? type : pointer_to(program, type),
			.piece_size = in_memory ? type->size : 8,
			.addend = variable->offset,
			.anchor = variable->anchor,
			.in_memory = in_memory,
			.is_single = variable->is_single,
			.declared_column = variable->declared_column,
			.function_line = 1,
			.declared_line = variable->declared_line,
		};

		vector_push(&info->placements, placement);
	}
}

static const struct prototype *prototype_at(void *self, uint64_t entry)
{
	const struct fake_program *program = self;

	switch (entry) {
	case TINY_CODE:
		return &program->own;
	case VISIT:
		return &program->visit;
	case GET:
		return &program->get;
	case FIND:
		return &program->find;
	case NEW_OBJECT:
		return &program->new_object;
	case ABORT:
		return &program->abort;
	default:
		return NULL;
	}
}

static const struct prototype *prototype_named(void *self, const char *symbol)
{
	(void)self;
	(void)symbol;
	return NULL;
}

static struct static_variable variable_at(void *self, uint64_t address)
{
	struct type *const *types = ((struct fake_program *)self)->types;
	const struct static_variable all[] = {
		{ types[NODE], FIRST, "first" },
		{ types[NODES], NODE_ARRAY, "nodes" },
		{ types[LONG], THIS_CPU_OFF, "this_cpu_off" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (address - all[i].start < all[i].type->size)
			return all[i];
	return (struct static_variable){ 0 };
}

static struct type *global_named(void *self, const char *symbol)
{
	return strcmp(symbol, "imported") ? NULL : ((struct fake_program *)self)->types[NODE];
}

static void list_conversions(void *self, uint64_t address, conversion_vector *conversions)
{
	(void)address;
	vector_push(conversions, { .to = ((struct fake_program *)self)->types[HEADER] });
}

static void list_derived(void *self, uint64_t address, const struct type *base, type_vector *types)
{
	(void)address;
	(void)base;
	vector_push(types, ((struct fake_program *)self)->types[LIST_NODE]);
}

static void list_extensions(void *self, uint64_t address, const struct type *base,
			    enum extension kind, type_vector *types)
{
	struct type *const *all = ((struct fake_program *)self)->types;

	(void)address;
	if (base == all[SHAPE] && kind == EXTENSION_STRUCT)
		vector_push(types, all[POLYGON]);
	if (base == all[REF] && kind == EXTENSION_TABLE)
		vector_push(types, all[ROSTER]);
	if (base == all[ANY_EVENT] && kind == EXTENSION_UNION)
		vector_push(types, all[EVENT]);
}

static struct source_line line_at(void *self, uint64_t address)
{
	(void)self;
	(void)address;
	return (struct source_line){ .file = "fake.c", .line = 2, .column = 20 };
}

static struct type *runtime_type(void *self, uint64_t address)
{
	const struct fake_program *program = self;

	return address == NODE_DESCRIPTOR ? program->types[NODE] : NULL;
}

static const struct debug_source_ops fake_ops = {
	.list_conversions = list_conversions,
	.list_derived = list_derived,
	.list_extensions = list_extensions,
	.line_at = line_at,
	.runtime_type = runtime_type,
	.read_function = read_function,
	.prototype_at = prototype_at,
	.prototype_named = prototype_named,
	.global_at = variable_at,
	.per_cpu_at = variable_at,
	.global_named = global_named,
};

static struct binary *make_binary(const struct fake_function *function)
{
	char code[GET + GET_SIZE - TINY_CODE] = { [LEAF - TINY_CODE] = '\xc3' };

	/* lea first(%rip), %rax; ret */
	memcpy(&code[GET - TINY_CODE], (uint8_t[]){ 0x48, 0x8d, 5, 0xe9, 0x17, 0, 0, 0xc3 },
	       GET_SIZE);
	memcpy(code, function->code, function->size);
	struct binary *binary = tiny_elf("/fake", "f", code, sizeof(code));

	binary->kind = function->in_kernel ? BINARY_KERNEL : BINARY_FILE;
	binary->file->arch = function->arch ?: binary->file->arch;
	binary->file->position_independent = !function->position_dependent;
	symbol_table_add(&binary->functions, (struct symbol){ TINY_CODE, TINY_CODE + function->size,
							      "f", .sized = true });
	symbol_table_add(&binary->functions,
			 (struct symbol){ LEAF, LEAF + 1, "leaf", .sized = true });
	symbol_table_add(&binary->functions,
			 (struct symbol){ GET, GET + GET_SIZE, "get", .sized = true });
	symbol_table_finish(&binary->functions);
	binary->file->got[0] = (GElf_Shdr){ .sh_addr = GOT, .sh_size = 8 };
	vector_push(&binary->relocations, { .address = GOT,
					    .symbol = "imported",
					    .kind = RELOCATION_GOT_ENTRY,
					    .plt_index = NO_ID });
	binary->functions_read = binary->relocations_read = true;
	return binary;
}

struct fake_program *fake_program_create(const struct fake_function *function)
{
	struct fake_program *program = NEW(struct fake_program);
	struct type **types = program->types;

	debug_source_init(&program->info, &fake_ops);
	program->function = *function;
	program->binary = make_binary(function);
	const uint8_t *arguments = binary_arch(program->binary)->convention->arguments.at;

	make_types(program);
	program->own.arguments[arguments[0]] = types[function->rdi];
	program->own.arguments[arguments[1]] = types[function->rsi];
	program->own.arguments[arguments[2]] = types[function->rdx];
	program->own.result = types[function->result];
	program->visit.arguments[arguments[0]] = program->find.result = types[NODE];
	program->abort.never_returns = true;
	program->new_object.role = ROUTINE_MAKES_ONE;
	program->descriptor.name = "struct runtime._type";
	program->new_object.arguments[0] = &program->descriptor;
	program->context.strings = &program->strings;
	program->analysis =
		recovery_analyse(&program->context, program->binary, &program->info, TINY_CODE);
	return program;
}

void fake_program_destroy(struct fake_program *program)
{
	if (!program)
		return;
	recovery_destroy(program->analysis);
	binary_destroy(program->binary);
	string_table_free(&program->strings);
	arena_free(&program->arena);
	free(program);
}

struct analysis *fake_program_analysis(const struct fake_program *program)
{
	return program->analysis;
}
