/* The argument of prec -e, through to a plan for a machine with no PMUs and no tracefs. */
#include "record/events/plan.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);
	AUTO(typed_events_free) struct typed_events typed = { 0 };
	AUTO(plan_free) struct plan plan = { 0 };

	if (error_discard(syntax_parse(text, &typed)))
		return 0;
	REQUIRE(typed.events.count && !typed.events.at->joins_group);
	vector_each(event, &typed.events)
		REQUIRE(*event->label && !(event->rate.frequency && event->rate.period));
	/* Nothing can lie under a root that is no folder. */
	error_discard(plan_make("/dev/null", &(struct pmus){ 0 }, &typed, SOURCE_TIMER, &plan));
	return 0;
}
