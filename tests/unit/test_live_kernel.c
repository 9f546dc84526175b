/* The running kernel's code and names, from a made-up /proc/kcore to the recording's excerpts. */
#include "format/prec/excerpt_codec.h"
#include "record/capture/live_kernel.h"
#include "tests/support/fake_kcore.h"
#include "tests/support/scripted_resolver.h"
#include "tests/support/unit.h"

/* Offsets from FAKE_TEXT. */
enum {
	WALK = 0x100,
	HELPER = 0x200,
	PROBED = 0x300,
	UNMASK = 0x400,
	COUNTER = 0x1000,
	SWITCHES = 0x1100,
	MODULE = 0x2000,
	MEMORY_SIZE = 0x3000,
};

#define SYMBOLS                                                                                    \
	"0000000000000000 A fixed_percpu_data\n"                                                   \
	"ffffffff81000000 T _text\n"                                                               \
	"ffffffff81000100 T walk\n"                                                                \
	"ffffffff81000200 t helper\n"                                                              \
	"ffffffff81000300 t probed\n"                                                              \
	"ffffffff81000400 t unmask\n"                                                              \
	"ffffffff81000500 t helper.isra.0\n"                                                       \
	"ffffffff81001000 D counter\n"                                                             \
	"ffffffff81001008 D unused\n"                                                              \
	"ffffffff81001100 D __start___jump_table\n"                                                \
	"ffffffff81001110 D __stop___jump_table\n"                                                 \
	"ffffffff81001800 B _end"

static const char walk[] = "\x48\x8b\x47\x08"	      /*  0: mov rax, [rdi+8] */
			   "\x66\x90"		      /*  4: a static key, to 18 */
			   "\xff\x05\xf4\x0e\x00\x00" /*  6: inc dword [counter] */
			   "\xe8\xef\x00\x00\x00"     /* 12: call helper */
			   "\xc3"		      /* 17: ret */
			   "\x48\x89\x06"	      /* 18: mov [rsi], rax */
			   "\xc3";		      /* 21: ret */
static const char probed[] = "\x48\x8b\x07"	      /* mov rax, [rdi] */
			     "\xcc\x89\x06"	      /* was mov [rsi], rax */
			     "\x48\x01\xc1\xc3";
static const char unmask[] = "\x9d"	    /* 0: popf */
			     "\x48\x8b\x07" /* 1: mov rax, [rdi] */
			     "\xc3";

struct scene {
	struct fake_kernel *fake;
	struct live_kernel kernel;
	struct script script;
};

static void scene_free(struct scene *scene)
{
	script_free(&scene->script);
	live_kernel_free(&scene->kernel);
	fake_kernel_destroy(scene->fake);
}

static void set_up(struct scene *scene)
{
	AUTO_FREE char *memory = must_calloc(MEMORY_SIZE, 1);
	const int32_t entry[] = { WALK + 4 - SWITCHES, WALK + 18 - (SWITCHES + 4) };

	memset(memory, 0xcc, COUNTER);
	memcpy(memory + WALK, CODE(walk));
	memcpy(memory + PROBED, CODE(probed));
	memcpy(memory + UNMASK, CODE(unmask));
	memcpy(memory + SWITCHES, entry, sizeof(entry));
	memcpy(memory + MODULE, CODE(SCRIPT_CODE));
	scene->fake = fake_kernel_new(FAKE_VM);
	fake_write(scene->fake, SYMBOLS, "proc/kallsyms");
	fake_write_kcore(scene->fake, memory, MEMORY_SIZE);
	scene->kernel.root = scene->fake->root;
	scene->kernel.arch = arch_named("x86_64");
	assert_ok(live_kernel_find_code(&scene->kernel, NULL));
	scene->script.kernel = live_kernel_source(&scene->kernel);
	struct stream *timer = script_add_stream(&scene->script, PERF_TYPE_SOFTWARE,
						 PERF_COUNT_SW_CPU_CLOCK, PERF_SAMPLE_REGS_INTR);

	timer->attr.sample_regs_intr = REGS_FOR_ADDRESSES;
	timer->attr.mmap_data = 1;
}

#define SCENE(name)                                                                                \
	AUTO(scene_free) struct scene name = { 0 };                                                \
	set_up(&name)

static void tick(struct scene *scene, uint64_t offset, uint64_t flags)
{
	script_sample(&scene->script,
		      (struct scripted_sample){
			      .time = 1,
			      .ip = FAKE_TEXT + offset,
			      .misc = PERF_RECORD_MISC_KERNEL,
			      .registers = { [REG_BIT_DI] = 0x7000, [REG_BIT_FLAGS] = flags } });
}

static void resolve_all(struct scene *scene)
{
	assert_ok(resolver_end_round(scene->script.resolver));
	assert_ok(resolver_end_round(scene->script.resolver));
}

TEST(a_tick_steps_back_with_the_interrupt_registers)
{
	SCENE(scene);

	tick(&scene, WALK + 4, 0);
	tick(&scene, WALK + 12, 0);
	tick(&scene, WALK + 6, BIT(16));
	const struct resolved_sample *got = script_finish(&scene.script, 3);

	assert_string_equal(got[0].function, "walk");
	assert_int_equal(got[0].ip, WALK + 4);
	assert_int_equal(got[0].site.blame_offset, -4);
	assert_int_equal(got[0].values[COLUMN_ADDRESS], 0x7008);
	assert_string_equal(got[1].data_path, KERNEL_NAME);
	assert_int_equal(got[1].data_in_binary, COUNTER);
	assert_int_equal(got[2].site.blame, BLAME_RETRIED);
}

TEST(nothing_is_blamed_where_a_probe_is_or_interrupts_were_off)
{
	SCENE(scene);

	tick(&scene, PROBED + 6, 0);
	tick(&scene, UNMASK + 1, 0);
	tick(&scene, UNMASK + 4, 0);
	const struct resolved_sample *got = script_finish(&scene.script, 3);

	assert_int_equal(got[0].site.blame, BLAME_NO_CODE);
	assert_int_equal(got[1].site.blame, BLAME_AMBIGUOUS);
	assert_int_equal(got[2].site.blame, BLAME_PREVIOUS);
}

TEST(nor_on_a_cpu_that_reports_the_stalled_instruction)
{
	SCENE(scene);

	vector_push(&scene.script.properties, { PROPERTY_SKID, "stalled" });
	tick(&scene, PROBED + 3, 0);
	tick(&scene, UNMASK + 1, 0);
	tick(&scene, WALK, 0);
	const struct resolved_sample *got = script_finish(&scene.script, 3);

	assert_int_equal(got[0].site.blame, BLAME_NO_CODE);
	assert_int_equal(got[1].site.blame, BLAME_AMBIGUOUS);
	assert_int_equal(got[2].site.blame, BLAME_EXACT);
	assert_int_equal(got[2].values[COLUMN_ADDRESS], 0x7008);
}

static struct binary *read_back(const byte_buffer *payload)
{
	AUTO(table_codec_free) struct table_codec codec = { 0 };
	AUTO(excerpt_free) struct excerpt excerpt = { 0 };

	assert_ok(excerpt_decode(&codec, payload->at, payload->count, &excerpt));
	struct binary *binary =
		excerpt_binary(arch_named("x86_64"), BINARY_KERNEL, excerpt.subjects.at);

	excerpt_add_to(binary, &excerpt);
	excerpt_finish_binary(binary);
	return binary;
}

TEST(a_sampled_function_is_stored_once_with_what_it_refers_to)
{
	SCENE(scene);
	char code[sizeof(walk) - 1];

	tick(&scene, WALK, 0);
	resolve_all(&scene);
	assert_ok(resolver_flush(scene.script.resolver));
	assert_int_equal(scene.script.excerpts.count, 1);
	tick(&scene, WALK + 4, 0);
	script_finish(&scene.script, 2);
	assert_int_equal(scene.script.excerpts.count, 1);
	AUTO(binary_destroy_at) struct binary *copy = read_back(scene.script.excerpts.at);
	AUTO(flow_graph_destroy_at)
	struct flow_graph *graph = flow_graph_build(
		copy, &(struct address_range){ FAKE_TEXT + WALK, FAKE_TEXT + HELPER }, 1);

	assert_int_equal(copy->origin, FAKE_TEXT);
	assert_true(binary_read_code(copy, FAKE_TEXT + WALK, code, sizeof(code)));
	assert_memory_equal(code, walk, sizeof(code));
	assert_false(binary_read_code(copy, FAKE_TEXT + HELPER, code, 1));
	assert_string_equal(binary_function_at(copy, FAKE_TEXT + HELPER)->name, "helper");
	assert_string_equal(binary_function_at(copy, FAKE_TEXT + 0x500)->name, "helper.isra.0");
	assert_null(binary_function_at(copy, FAKE_TEXT + PROBED));
	assert_string_equal(symbol_table_find(binary_objects(copy), FAKE_TEXT + COUNTER)->name,
			    "counter");
	assert_null(symbol_table_find(binary_objects(copy), FAKE_TEXT + COUNTER + 8));
	assert_int_equal(graph->entries[flow_graph_find(graph, FAKE_TEXT + WALK + 18)],
			 ENTERED_BY_JUMP);
}

TEST(an_excerpt_whose_pieces_outrun_its_bytes_is_refused)
{
	AUTO(table_codec_free) struct table_codec codec = { 0 };
	AUTO(excerpt_free) struct excerpt bad = { 0 }, decoded = { 0 };
	AUTO_VECTOR byte_buffer payload = { 0 };

	vector_push(&bad.subjects, { KERNEL_NAME, "", FAKE_TEXT, 0 });
	vector_push(&bad.pieces, { FAKE_TEXT, 2 });
	vector_push(&bad.bytes, { 0xc3 });
	excerpt_encode(&codec, &bad, &payload);
	assert_fails(excerpt_decode(&codec, payload.at, payload.count, &decoded), "wrong size");
}

static void load_module(struct scene *scene, const char *name)
{
	AUTO_FREE char *symbols =
		must_format(SYMBOLS "\nffffffff81002000 t %s_work\t[%s]", name, name);
	AUTO_FREE char *line = must_format("%s 4096 0 - Live 0xffffffff81002000", name);

	fake_write(scene->fake, symbols, "proc/kallsyms");
	fake_write(scene->fake, line, "proc/modules");
	scene->kernel.next_listing = 1;
}

TEST(a_module_has_its_names_from_when_it_is_loaded_until_another_takes_its_place)
{
	SCENE(scene);

	tick(&scene, MODULE, 0);
	resolve_all(&scene);
	load_module(&scene, "first");
	tick(&scene, MODULE, 0);
	resolve_all(&scene);
	load_module(&scene, "second");
	tick(&scene, MODULE, 0);
	tick(&scene, WALK + 4, 0);
	const struct resolved_sample *got = script_finish(&scene.script, 4);

	assert_string_equal(got[0].function, "");
	assert_int_equal(got[0].ip, FAKE_TEXT + MODULE);
	assert_string_equal(got[1].function, "first_work");
	assert_string_equal(got[2].path, "[second]");
	assert_int_equal(got[2].ip, 0);
	assert_int_equal(got[3].site.blame, BLAME_PREVIOUS);
}

TEST(a_kcore_that_shows_nothing_is_not_used)
{
	FAKE_KERNEL(fake, FAKE_VM);
	AUTO(live_kernel_free)
	struct live_kernel kernel = { .root = fake->root, .arch = arch_named("x86_64") };

	assert_fails(live_kernel_find_code(&kernel, NULL), "this kernel has no /proc/kcore");
	fake_write_kcore(fake, (char[8]){ 0 }, 8);
	assert_fails(live_kernel_find_code(&kernel, NULL), "does not show the kernel's code");
	assert_null(kernel.code_path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_tick_steps_back_with_the_interrupt_registers),
		cmocka_unit_test(nothing_is_blamed_where_a_probe_is_or_interrupts_were_off),
		cmocka_unit_test(nor_on_a_cpu_that_reports_the_stalled_instruction),
		cmocka_unit_test(a_sampled_function_is_stored_once_with_what_it_refers_to),
		cmocka_unit_test(an_excerpt_whose_pieces_outrun_its_bytes_is_refused),
		cmocka_unit_test(
			a_module_has_its_names_from_when_it_is_loaded_until_another_takes_its_place),
		cmocka_unit_test(a_kcore_that_shows_nothing_is_not_used),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
