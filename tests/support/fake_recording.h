/* fake_recording: counters opened on a fake kernel, in as few words as a test can manage. */
#pragma once

#include "record/counters/counters.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/unit.h"

struct fake_recording {
	struct fake_kernel *fake;
	struct sampling_request request;
	struct sampling_scope scope; /* starts as the process FAKE_PID */
	struct counters *counters;   /* of the last open, if that succeeded */
};

struct fake_recording fake_recording_new(enum fake_model model);
void fake_recording_free(struct fake_recording *recording);

#define FAKE_RECORDING(name, model)                                                                \
	AUTO(fake_recording_free) struct fake_recording name = fake_recording_new(model)

/* Opens the events of `list`, or if that is NULL those in the request, in place of the last. */
struct error *fake_record(struct fake_recording *recording, const char *list);

RETURNS_NONNULL const struct stream *stream_at(const struct fake_recording *recording,
					       size_t index);
RETURNS_NONNULL const struct perf_event_attr *attr_at(const struct fake_recording *recording,
						      size_t index);
RETURNS_NONNULL const struct event *event_at(const struct fake_recording *recording, size_t index);
/* A bit for each CPU that a stream is open on. */
uint32_t cpus_of_stream(const struct fake_recording *recording, size_t index);
/* The stream that leads a stream's group. */
uint32_t leader_of_stream(const struct fake_recording *recording, size_t index);

#define assert_has_bits(value, bits) assert_int_equal((value) & (bits), bits)
#define assert_lacks_bits(value, bits) assert_int_equal((value) & (bits), 0)
#define assert_no_notes(recording) assert_int_equal((recording)->counters->notes.count, 0)
/* There is one note, and it holds `part`. */
#define assert_one_note(recording, part)                                                           \
	do {                                                                                       \
		assert_int_equal((recording)->counters->notes.count, 1);                           \
		assert_contains((recording)->counters->notes.at[0], part);                         \
	} while (0)
