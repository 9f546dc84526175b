/* filters: which --filter applies to each stream, and whether the kernel or prec applies it. */
#pragma once

#include "record/counters/attributes.h"

/* Fills a zeroed `filter`, which stays so if none applies. Loads no BPF. */
struct error *filters_settle(const struct attribute_inputs *inputs, const event_vector *events,
			     const struct stream *stream, const char *label,
			     struct stream_filter *filter);
/* Whether any of them tests `term`. */
bool filters_test(const struct sampling_request *request, enum filter_term term);
void stream_filters_free(stream_filter_vector *filters);
