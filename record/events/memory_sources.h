/*
 * memory_sources: what the plain names mem-loads and mem-stores stand for. PEBS has an event for
 * each. IBS and the timer have one stream for both, whose samples the resolver tells apart.
 */
#pragma once

#include "record/events/encoding.h"

/* SOURCE_PEBS, SOURCE_IBS or SOURCE_TIMER, going by sysfs: the kernel may yet refuse it. */
enum event_source memory_best_source(const struct pmus *pmus);
/* An error if sysfs shows that the machine lacks it. */
struct error *memory_check_source(const struct pmus *pmus, enum event_source source);
/* ROLE_LOADS or ROLE_STORES for the plain names, ROLE_PLAIN for all else. */
enum event_role memory_role_of(const struct typed_event *event);
/* Appends the encodings of a plain name. `source` is the best one, or the timer. */
struct error *memory_encode(const struct pmus *pmus, enum event_source source,
			    const struct typed_event *event, encoding_vector *encodings);
/* Appends the event that must come before `encoding` in its group, if there is one. */
struct error *memory_encode_helper(const struct encoding *encoding, encoding_vector *encodings);
/* An error unless one stream of `source` can serve both events. */
struct error *memory_check_sharing(enum event_source source, const struct typed_event *first,
				   const struct typed_event *second);
