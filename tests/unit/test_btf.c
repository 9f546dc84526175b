/* Recovers types in kernel code from raw BTF. Both are made here. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "common/base/files.h"
#include "common/binary/excerpt.h"
#include "report/recovery/recovery.h"
#include "tests/support/tiny_elf.h"
#include "tests/support/unit.h"

#define TEXT UINT64_C(0xffffffff81000000)
#define DATA UINT64_C(0xffffffff82000000)

/* The function under test is at TEXT, and the others follow at these distances. */
enum {
	FENTRY = 0x100,
	THUNK_RAX = 0x200,
	FIND_TASK = 0x300,
	OTHER = 0x400,
};

struct scene {
	struct btf *btf;
	int number, link, link_pointer, task_pointer, queue, queue_pointer;
	struct binary *binary;
	struct debug_info *info;
	struct excerpt excerpt;
	struct string_table strings;
	char answer[128];
};

static void add_function(struct btf *btf, const char *name, int result, int parameter)
{
	int signature = btf__add_func_proto(btf, result);

	if (parameter)
		btf__add_func_param(btf, "parameter", parameter);
	btf__add_func(btf, name, BTF_FUNC_STATIC, signature);
}

static int add_struct(struct btf *btf, const char *name, size_t size, const char *first,
		      int first_type, const char *second, int second_type)
{
	int id = btf__add_struct(btf, name, size);

	btf__add_field(btf, first, first_type, 0, 0);
	btf__add_field(btf, second, second_type, 64, 0);
	return id;
}

static void add_per_cpu_variables(struct scene *scene)
{
	struct btf *btf = scene->btf;
	const struct {
		const char *name;
		int type;
		uint32_t offset;
	} all[] = {
		{ "fixed_percpu_data", btf__add_array(btf, scene->number, scene->queue, 4), 0 },
		{ "this_cpu_off", scene->number, 0x1000 },
		{ "current_task", scene->task_pointer, 0x2000 },
		{ "runqueues", scene->queue, 0x3000 },
	};
	int first = btf__type_cnt(btf);

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		btf__add_var(btf, all[i].name, BTF_VAR_GLOBAL_ALLOCATED, all[i].type);
	btf__add_datasec(btf, ".data..percpu", 0x4000);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		btf__add_datasec_var_info(btf, first + i, all[i].offset,
					  btf__resolve_size(btf, all[i].type));
}

static void add_symbol(struct scene *scene, const char *name, uint64_t start, uint8_t binding)
{
	vector_push(&scene->excerpt.symbols, { start, 0x100, name, binding, start >= DATA });
}

static int set_up(void **state)
{
	struct scene *scene = *state = NEW(struct scene);
	struct btf *btf = scene->btf = btf__new_empty();

	scene->number = btf__add_int(btf, "long int", 8, BTF_INT_SIGNED);
	scene->link_pointer = btf__add_ptr(btf, btf__type_cnt(btf) + 1);
	scene->link = add_struct(btf, "link", 16, "next", scene->link_pointer, "prev",
				 scene->link_pointer);
	scene->task_pointer = btf__add_ptr(
		btf, add_struct(btf, "task", 24, "id", scene->number, "run", scene->link));
	int pick = btf__add_ptr(btf, btf__add_func_proto(btf, scene->task_pointer));

	scene->queue = add_struct(btf, "queue", 16, "pick", pick, "length", scene->number);
	scene->queue_pointer = btf__add_ptr(btf, btf__add_type_tag(btf, "percpu", scene->queue));
	btf__add_var(btf, "queues", BTF_VAR_GLOBAL_ALLOCATED,
		     btf__add_array(btf, scene->number, scene->queue, 8));
	add_per_cpu_variables(scene);
	add_function(btf, "find_task", scene->task_pointer, 0);
	add_function(btf, "of_task", 0, scene->task_pointer);
	add_function(btf, "of_link", 0, scene->link_pointer);
	add_function(btf, "of_queue", 0, scene->queue_pointer);

	add_symbol(scene, "__fentry__", TEXT + FENTRY, STB_GLOBAL);
	add_symbol(scene, "__x86_indirect_thunk_rax", TEXT + THUNK_RAX, STB_GLOBAL);
	add_symbol(scene, "find_task", TEXT + FIND_TASK, STB_GLOBAL);
	add_symbol(scene, "__per_cpu_offset", DATA, STB_GLOBAL);
	add_symbol(scene, "queues", DATA + 0x100, STB_GLOBAL);
	return 0;
}

static void unload(struct scene *scene)
{
	debug_info_destroy(TAKE(scene->info));
	binary_destroy(TAKE(scene->binary));
}

static int tear_down(void **state)
{
	struct scene *scene = *state;

	unload(scene);
	btf__free(scene->btf);
	excerpt_free(&scene->excerpt);
	string_table_free(&scene->strings);
	free(scene);
	return 0;
}

static int file_of(const struct btf *btf)
{
	uint32_t size;
	const void *bytes = btf__raw_data(btf, &size);

	return file_from_memory(bytes, size);
}

struct subject {
	const char *name;
	const char *code;
	size_t size;
	uint8_t binding;
	const struct btf *module; /* or NULL */
};

static void load(struct scene *scene, struct subject subject)
{
	AUTO(close_fd) int base = file_of(scene->btf);
	AUTO(close_fd) int split = file_of(subject.module ?: scene->btf);
	AUTO_FREE char *base_path = must_format("/proc/self/fd/%d", base);
	AUTO_FREE char *path = must_format("/proc/self/fd/%d", split);
	struct excerpt *excerpt = &scene->excerpt;

	unload(scene);
	excerpt->pieces.count = 0;
	vector_push(&excerpt->pieces, { TEXT, subject.size });
	vector_resize(&excerpt->bytes, subject.size);
	memcpy(excerpt->bytes.at, subject.code, subject.size);
	vector_push(&excerpt->symbols,
		    { TEXT, subject.size, subject.name, subject.binding, false });
	scene->binary =
		excerpt_binary(arch_named("x86_64"), subject.module ? BINARY_MODULE : BINARY_KERNEL,
			       &(struct excerpt_subject){ "[test]", "", TEXT, 0 });
	excerpt_add_to(scene->binary, excerpt);
	excerpt_finish_binary(scene->binary);
	excerpt->symbols.count--;
	scene->info =
		debug_info_open_btf(scene->binary, 0, path, subject.module ? base_path : NULL);
	assert_non_null(scene->info);
}

/* What the function's last access outside the stack goes to: "struct task+8", or "". */
static const char *last_access(struct scene *scene)
{
	struct recovery_context context = { .strings = &scene->strings };
	AUTO(recovery_destroy_at)
	struct analysis *analysis = recovery_analyse(&context, scene->binary, scene->info, TEXT);
	const struct flow_graph *graph = recovery_graph(analysis);

	snprintf(scene->answer, sizeof(scene->answer), "no access");
	vector_each(at, &graph->instructions) {
		if (!at->access || at->flags & INSTRUCTION_STACK_ACCESS)
			continue;
		struct recovered_access found =
			recovery_access(analysis, at - graph->instructions.at, 0);

		*scene->answer = '\0';
		if (found.outcome == RECOVERY_TYPED)
			snprintf(scene->answer, sizeof(scene->answer), "%s+%d",
				 found.reading.spot.type->name, (int)found.reading.spot.offset);
	}
	return scene->answer;
}

static const char *answer_for(struct scene *scene, struct subject subject)
{
	load(scene, subject);
	return last_access(scene);
}

#define assert_access(expected, function, bytes)                                                   \
	assert_string_equal(answer_for(*state, (struct subject){ function, CODE(bytes "\xc3"),     \
								 STB_LOCAL, NULL }),               \
			    expected)

#define LOAD_RDI_8 "\x48\x8b\x47\x08" /* mov 8(%rdi), %rax */
#define LOAD_RAX_8 "\x48\x8b\x40\x08" /* mov 8(%rax), %rax */

static void built_by_gcc(struct scene *scene)
{
	btf__add_int(scene->btf, "short unsigned int", 2, 0);
}

TEST(static_functions_count_only_if_gcc_built_them)
{
	struct scene *scene = *state;

	assert_access("", "of_task", LOAD_RDI_8);
	built_by_gcc(scene);
	assert_access("struct task+8", "of_task", LOAD_RDI_8);
	btf__add_int(scene->btf, "unsigned long", 8, 0);
	assert_access("", "of_task", LOAD_RDI_8);
}

TEST(clones_and_namesakes_have_no_prototype)
{
	built_by_gcc(*state);
	assert_access("", "of_task.isra.0", LOAD_RDI_8);
	assert_access("", "of_task.cold", LOAD_RDI_8);
	add_symbol(*state, "of_task", TEXT + OTHER, STB_LOCAL);
	assert_access("", "of_task", LOAD_RDI_8);
}

TEST(a_namesake_that_comes_later_counts)
{
	struct scene *scene = *state;
	struct excerpt_symbol namesake = { TEXT + OTHER, 1, "of_task", STB_LOCAL, false };

	built_by_gcc(scene);
	assert_access("struct task+8", "of_task", LOAD_RDI_8);
	excerpt_add_to(scene->binary, &(struct excerpt){ .symbols = { &namesake, 1, 1 } });
	excerpt_finish_binary(scene->binary);
	assert_string_equal(last_access(scene), "");
}

TEST(calls)
{
	built_by_gcc(*state);
	/* call __fentry__ */
	assert_access("struct task+8", "of_task", "\xe8\xfb\x00\x00\x00" LOAD_RDI_8);
	/* call find_task */
	assert_access("", "of_task", "\xe8\xfb\x02\x00\x00" LOAD_RDI_8);
	assert_access("struct task+8", "unknown", "\xe8\xfb\x02\x00\x00" LOAD_RAX_8);
	/* mov (%rdi), %rax; call __x86_indirect_thunk_rax */
	assert_access("struct task+8", "of_queue", "\x48\x8b\x07\xe8\xf8\x01\x00\x00" LOAD_RAX_8);
}

TEST(per_cpu_variables)
{
	built_by_gcc(*state);
	/* mov %gs:current_task, %rax; then the same relative to %rip */
	assert_access("struct task+8", "f", "\x65\x48\x8b\x04\x25\x00\x20\x00\x00" LOAD_RAX_8);
	assert_access("struct task+8", "f", "\x65\x48\x8b\x05\xf8\x1f\x00\x7f" LOAD_RAX_8);
	/* mov $runqueues, %rax; add %gs:this_cpu_off, %rax */
	assert_access(
		"struct queue+8", "f",
		"\x48\xc7\xc0\x00\x30\x00\x00\x65\x48\x03\x04\x25\x00\x10\x00\x00" LOAD_RAX_8);
	/* mov $runqueues, %rax; add __per_cpu_offset(,%rsi,8), %rax */
	assert_access("struct queue+8", "f",
		      "\x48\xc7\xc0\x00\x30\x00\x00\x48\x03\x04\xf5\x00\x00\x00\x82" LOAD_RAX_8);
	/* Without the base, it is only a small number. */
	assert_access("", "f", "\x48\xc7\xc0\x00\x30\x00\x00" LOAD_RAX_8);
}

TEST(per_cpu_pointers)
{
	built_by_gcc(*state);
	/* mov %gs:8(%rdi), %rax */
	assert_access("struct queue+8", "of_queue", "\x65" LOAD_RDI_8);
	assert_access("", "unknown", "\x65" LOAD_RDI_8);
	/* and $-16, %rdi makes no index of it. */
	assert_access("", "unknown", "\x48\x83\xe7\xf0\x65" LOAD_RDI_8);
	/* add %gs:this_cpu_off, %rdi */
	assert_access("struct queue+8", "of_queue",
		      "\x65\x48\x03\x3c\x25\x00\x10\x00\x00" LOAD_RDI_8);
}

TEST(globals_at_absolute_addresses)
{
	/* mov queues+24, %rax */
	assert_access("struct queue+8", "f", "\x48\x8b\x04\x25\x18\x01\x00\x82");
	/* shl $4, %rdi; mov queues+8(%rdi), %rax */
	assert_access("struct queue+8", "f", "\x48\xc1\xe7\x04\x48\x8b\x87\x08\x01\x00\x82");
	/* mov queues+128, %rax, which is past the end */
	assert_access("", "f", "\x48\x8b\x04\x25\x80\x01\x00\x82");
}

TEST(container_of_gives_nothing)
{
	built_by_gcc(*state);
	assert_access("struct link+8", "of_link", LOAD_RDI_8);
	/* mov -8(%rdi), %rax; and the same with 24 */
	assert_access("", "of_link", "\x48\x8b\x47\xf8");
	assert_access("", "of_link", "\x48\x8b\x47\x18");
	/* shl $4, %rsi; sub %rsi, %rdi */
	assert_access("", "of_link", "\x48\xc1\xe6\x04\x48\x29\xf7" LOAD_RDI_8);
}

TEST(errors_and_dormant_code_have_no_say)
{
	built_by_gcc(*state);
	/* test %esi, %esi; jz 1f; mov $-12, %rdi; 1: */
	assert_access("struct task+8", "of_task",
		      "\x85\xf6\x74\x07\x48\xc7\xc7\xf4\xff\xff\xff" LOAD_RDI_8);
	/* 1: ...; ret; inc %eax; jmp 1b */
	assert_access("struct task+8", "of_task", "\x90" LOAD_RDI_8 "\xc3\xff\xc0\xeb\xf7");
}

TEST(a_module_builds_on_the_kernel)
{
	struct scene *scene = *state;

	built_by_gcc(scene);
	struct btf *module = btf__new_empty_split(scene->btf);
	int disk =
		add_struct(module, "disk", 16, "id", scene->number, "owner", scene->task_pointer);
	struct subject own = { "of_link", CODE(LOAD_RDI_8 "\xc3"), STB_LOCAL, module },
		       namesake = { "of_task", CODE(LOAD_RDI_8 "\xc3"), STB_LOCAL, module },
		       caller = { "f", CODE("\xe8\xfb\x02\x00\x00" LOAD_RAX_8), STB_LOCAL, module };

	add_function(module, "of_link", 0, btf__add_ptr(module, disk));
	assert_string_equal(answer_for(scene, own), "struct disk+8");
	assert_string_equal(answer_for(scene, namesake), "");
	assert_string_equal(answer_for(scene, caller), "struct task+8");
	btf__free(module);
}

TEST(a_declaration_needs_one_definition)
{
	struct scene *scene = *state;

	built_by_gcc(scene);
	add_function(scene->btf, "f", 0,
		     btf__add_ptr(scene->btf, btf__add_fwd(scene->btf, "task", BTF_FWD_STRUCT)));
	assert_access("struct task+8", "f", LOAD_RDI_8);
	add_struct(scene->btf, "task", 16, "start", scene->number, "end", scene->number);
	assert_access("", "f", LOAD_RDI_8);
}

TEST(types_that_loop_or_lead_nowhere)
{
	struct scene *scene = *state;
	struct btf *btf = scene->btf;
	int deep = scene->link;

	built_by_gcc(scene);
	add_function(btf, "typedef_loop", 0,
		     btf__add_ptr(btf, btf__add_typedef(btf, "loop", btf__type_cnt(btf))));
	add_function(btf, "const_loop", 0, btf__add_const(btf, btf__type_cnt(btf)));
	add_function(btf, "array_loop", 0,
		     btf__add_ptr(btf, btf__add_array(btf, scene->number, btf__type_cnt(btf), 2)));
	/* From 1.3, libbpf refuses the whole file for such an id. */
	if (libbpf_major_version() == 1 && libbpf_minor_version() < 3)
		add_function(btf, "nowhere", 0, btf__add_ptr(btf, 1 << 20));
	for (int i = 0; i < 100000; i++) {
		int outer = btf__add_union(btf, "deep", 16);

		btf__add_field(btf, "one", deep, 0, 0);
		btf__add_field(btf, "other", deep, 0, 0);
		deep = outer;
	}
	add_function(btf, "too_deep", 0, btf__add_ptr(btf, deep));
	assert_access("", "typedef_loop", LOAD_RDI_8);
	assert_access("", "const_loop", LOAD_RDI_8);
	assert_access("", "array_loop", LOAD_RDI_8);
	assert_access("", "nowhere", LOAD_RDI_8);
	assert_null(strstr(answer_for(scene, (struct subject){ "too_deep", CODE(LOAD_RDI_8),
							       STB_LOCAL, NULL }),
			   "link"));
}

TEST(files_that_are_not_btf)
{
	struct scene *scene = *state;

	assert_access("", "f", LOAD_RDI_8);
	assert_null(debug_info_open_btf(scene->binary, 0, "/proc/self/exe", NULL));
	assert_null(debug_info_open_btf(scene->binary, 0, "/dev/zero", NULL));
	assert_null(debug_info_open_btf(scene->binary, 0, "/no/such/file", "/no/such/base"));
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE_TEST(static_functions_count_only_if_gcc_built_them),
		SCENE_TEST(clones_and_namesakes_have_no_prototype),
		SCENE_TEST(a_namesake_that_comes_later_counts),
		SCENE_TEST(calls),
		SCENE_TEST(per_cpu_variables),
		SCENE_TEST(per_cpu_pointers),
		SCENE_TEST(globals_at_absolute_addresses),
		SCENE_TEST(container_of_gives_nothing),
		SCENE_TEST(errors_and_dormant_code_have_no_say),
		SCENE_TEST(a_module_builds_on_the_kernel),
		SCENE_TEST(a_declaration_needs_one_definition),
		SCENE_TEST(types_that_loop_or_lead_nowhere),
		SCENE_TEST(files_that_are_not_btf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
