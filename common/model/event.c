#include "common/model/event.h"

const char *event_source_name(enum event_source source)
{
	static const char *const names[SOURCE_COUNT] = {
		[SOURCE_UNKNOWN] = "unknown",
		[SOURCE_TIMER] = "timer",
		[SOURCE_PEBS] = "pebs",
		[SOURCE_IBS] = "ibs",
		[SOURCE_HARDWARE] = "hardware",
		[SOURCE_SOFTWARE] = "software",
		[SOURCE_TRACEPOINT] = "tracepoint",
		[SOURCE_BREAKPOINT] = "breakpoint",
		[SOURCE_CALLGRIND] = "callgrind",
	};

	return names[source];
}
