/* The argument of prep --fail-if, and the other small languages of prep's options. */
#include "report/cli/option_table.h"
#include "report/profile/names.h"
#include "report/profile/time_ranges.h"
#include "report/views/comparison/share_gate.h"
#include "tests/fuzz/fuzz.h"

static void try_gate(const char *text)
{
	struct share_gate gate = { 0 };

	if (!error_discard(share_gate_parse(text, &gate)))
		REQUIRE(gate.key && gate.names.count && gate.limit >= 0 && gate.limit <= 100);
	string_vector_free(&gate.names);
}

static void try_name(const char *text)
{
	REQUIRE(function_stem_length(text) <= strlen(text));
	REQUIRE(function_name_matches("*", text) && path_matches("*", text));
	if (!name_has_wildcards(text))
		REQUIRE(function_name_matches(text, text) && binary_path_matches(text, text));
	function_name_matches("a", text);
	path_matches("a/b", text);
}

static void try_perf_lists(const char *text)
{
	AUTO(report_options_free) struct report_options options = { .top = true };

	if (!error_discard(apply_call_graph(&options, text)))
		REQUIRE(options.request.table.trees < BIT(TREE_KINDS) &&
			options.request.table.tree_limit >= 0);
	if (!error_discard(apply_fields(&options, text)))
		REQUIRE(options.has_fields || options.recorder_words.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	struct time_ranges times = { 0 };
	uint64_t length;

	try_gate(text);
	try_name(text);
	try_perf_lists(text);
	if (!error_discard(time_length_parse(text, &length)))
		REQUIRE(length);
	if (!error_discard(time_ranges_parse(text, &times)) && times.relative)
		time_ranges_anchor(&times, 1, UINT64_MAX / 2);
	vector_free(&times.ranges);
	return 0;
}
