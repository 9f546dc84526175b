#include <fcntl.h>
#include <stdio.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "tests/support/scripted_resolver.h"
#include "tests/support/unit.h"

struct parsed {
	struct jit_space space;
	struct jit_map *map;
};

static void parsed_destroy(struct parsed *parsed)
{
	jit_map_destroy(parsed->map);
	jit_space_free(&parsed->space);
	free(parsed);
}

DEFINE_CLEANUP(struct parsed, parsed_destroy)

static struct parsed *parse(const char *text, size_t piece)
{
	struct parsed *parsed = NEW(struct parsed);

	parsed->map = jit_map_create((struct jit_source){ .folder = -1 }, &parsed->space);
	for (size_t at = 0, size = strlen(text); at < size; at += piece)
		jit_map_parse(parsed->map, text + at, MIN(piece, size - at), at + piece >= size);
	return parsed;
}

static const char *name_at(const struct parsed *parsed, uint64_t address)
{
	const struct jit_function *function = jit_space_find(&parsed->space, address, 0);

	return function ? function->symbol.name : "nothing";
}

TEST(every_spelling_reads_the_same_however_it_arrives)
{
	static const char *const texts[] = {
		"a000 1f first one\nb000 10 int f(a, b)\n",
		"0xa000 0x1f first one\n0XB000 0X10 int f(a, b)\n",
		"a000 1f first one\r\nb000 10 int f(a, b)\r\n",
		"\n\na000 1f first one\n \n\r\nb000 10 int f(a, b)\n\n",
		"a000 1f first one\nb000 10 int f(a, b)",
		"  000000000000A000\t1F   first one  \nb000 10\tint f(a, b)\n",
		"\357\273\277a000 1f first one\nb000 10 int f(a, b)\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		for (size_t piece = 1; piece < 100; piece *= 4) {
			AUTO(parsed_destroy_at) struct parsed *map = parse(texts[i], piece);

			assert_string_equal(name_at(map, 0xa000), "first one");
			assert_string_equal(name_at(map, 0xa01e), "first one");
			assert_string_equal(name_at(map, 0xa01f), "nothing");
			assert_string_equal(name_at(map, 0xb00f), "int f(a, b)");
		}
	}
}

TEST(bad_lines_name_nothing_and_spoil_no_others)
{
	AUTO(parsed_destroy_at)
	struct parsed *map = parse("start size name\na000\na000 10\na000 10 \na000 0 empty\n"
				   "a000 -1 negative\na000 ffffffffffffffff wraps\n"
				   "a000 10x joined\nb000 10 sound\n",
				   1000);

	assert_string_equal(name_at(map, 0xa000), "nothing");
	assert_string_equal(name_at(map, 0xb000), "sound");
}

TEST(a_later_line_replaces_what_it_overlaps)
{
	AUTO(parsed_destroy_at) struct parsed *map = parse("100 30 old\n110 10 new\n", 1000);

	assert_string_equal(name_at(map, 0x10f), "old");
	assert_string_equal(name_at(map, 0x110), "new");
	assert_string_equal(name_at(map, 0x120), "old");
}

TEST(a_line_that_is_still_being_written_waits)
{
	AUTO(parsed_destroy_at) struct parsed *map = parse("", 1);

	jit_map_parse(map->map, "100 30 ha", 9, false);
	assert_string_equal(name_at(map, 0x100), "nothing");
	jit_map_parse(map->map, "lf\n", 3, false);
	assert_string_equal(name_at(map, 0x100), "half");
}

struct jit_script {
	struct script script;
	char folder[32];
};

static struct jit_source find_in_folder(void *script, uint32_t pid,
					uint64_t mapped_at __attribute__((unused)))
{
	return (struct jit_source){
		.folder = open(((struct jit_script *)script)->folder, O_PATH | O_CLOEXEC),
		.pid = pid,
		.owner = geteuid(),
	};
}

TEST(an_unfinished_line_counts_when_its_process_is_forgotten)
{
	static const char line[] = "1000 10 unfinished";
	struct jit_script jit = { .script.find_jit_map = find_in_folder,
				  .folder = "/tmp/prec-test-XXXXXX" };
	struct script *script = &jit.script;

	assert_non_null(mkdtemp(jit.folder));
	AUTO_FREE char *path = must_format("%s/perf-%d.map", jit.folder, SCRIPT_PID);
	AUTO(close_fd) int fd = creat(path, 0600);

	assert_true(file_write_all(fd, line, strlen(line)));
	script_add_stream(script, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 0);
	script_map(script, 1, SCRIPT_PID, 0x1000, 0x2000, 0, "//anon", true);
	script_sample(script, (struct scripted_sample){ .time = 2, .ip = 0x1000 });
	script_exit(script, 3, SCRIPT_PID, SCRIPT_PID);
	for (uint64_t minute = 1; minute <= 5; minute++) {
		script_comm(script, minute * 60 * NS_PER_SECOND, 1, 1, "init", false);
		assert_ok(resolver_end_round(script->resolver));
		assert_ok(resolver_flush(script->resolver));
	}
	script_finish(script, 1);
	remove(path);
	remove(jit.folder);
	assert_int_equal(script->late_names, 1);
	script_free(script);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_reads_the_same_however_it_arrives),
		cmocka_unit_test(bad_lines_name_nothing_and_spoil_no_others),
		cmocka_unit_test(a_later_line_replaces_what_it_overlaps),
		cmocka_unit_test(a_line_that_is_still_being_written_waits),
		cmocka_unit_test(an_unfinished_line_counts_when_its_process_is_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
