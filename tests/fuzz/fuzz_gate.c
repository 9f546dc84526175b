/* The argument of prep --fail-if, and the other small languages of prep's options. */
#include "report/findings/share_gate.h"
#include "report/profile/time_ranges.h"
#include "tests/fuzz/fuzz.h"

static void try_gate(const char *text)
{
	struct share_gate gate = { 0 };

	if (error_discard(share_gate_parse(text, &gate)))
		return;
	REQUIRE(gate.key && *gate.pattern && gate.limit >= 0 && gate.limit <= 100);
	free(gate.pattern);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	struct time_ranges times = { 0 };
	uint64_t length;

	try_gate(text);
	if (!error_discard(time_length_parse(text, &length)))
		REQUIRE(length);
	if (!error_discard(time_ranges_parse(text, &times)) && times.relative)
		time_ranges_anchor(&times, 1, UINT64_MAX / 2);
	vector_free(&times.ranges);
	return 0;
}
