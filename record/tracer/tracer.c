#include "record/tracer/tracer.h"

#include <errno.h>
#include <sys/mman.h>

#include "record/tracer/sampler.h"

#define WORTH_A_NOTE (20 * NS_PER_MS)

enum {
	USUAL_RING_BYTES = 2 << 20,
	RING_BYTES_FOR_STACKS = 16 << 20,
	LEAST_RING_BYTES = 256 << 10,
	/* A sample's other fields must fit in a record too. */
	MOST_STACK_BYTES = 65000,
};

static void *map_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

struct error *tracer_create(struct tracer *tracer, size_t ring_pages, bool has_stacks)
{
	size_t page = getpagesize(), usual = has_stacks ? RING_BYTES_FOR_STACKS : USUAL_RING_BYTES;
	size_t size = ring_pages ? MAX(ring_pages * page, LEAST_RING_BYTES) : usual;

	tracer->link = map_shared(sizeof(struct link));
	tracer->ring = tracer->link ? map_shared(page + size) : NULL;
	if (!tracer->ring)
		return error_from_errno(errno, "cannot map %zu pages for samples", size / page);
	tracer->ring_pages = size / page;
	tracer->link->ring = tracer->ring;
	tracer->link->ring_size = size;
	tracer->link->recorder = getpid();
	tracer->keeper = (struct command_keeper){ tracer->link, sampler_run };
	return NULL;
}

void tracer_take_streams(struct tracer *tracer, const stream_vector *streams)
{
	struct link *link = tracer->link;

	vector_each(stream, streams) {
		const struct perf_event_attr *attr = &stream->attr;
		uint32_t stack_bytes = MIN(attr->sample_stack_user, MOST_STACK_BYTES);

		link->streams[link->stream_count++] =
			(struct linked_stream){ attr->sample_type, attr->sample_regs_user,
						stack_bytes };
		link->stack_bytes = MAX(link->stack_bytes, stack_bytes);
	}
	link->wants_data_mappings = streams->at[0].attr.mmap_data;
	link->follows_children = vector_last(streams).attr.inherit;
	link->period = vector_last(streams).attr.sample_period;
}

void tracer_set_sampling(struct tracer *tracer, bool samples)
{
	if (!tracer->link)
		return;
	tracer->link->stretch++;
	tracer->link->state = samples ? LINK_SAMPLING : LINK_PAUSED;
}

void tracer_stop(struct tracer *tracer)
{
	if (tracer->link)
		tracer->link->state = LINK_OVER;
}

uint64_t tracer_lost(const struct tracer *tracer)
{
	return tracer->link ? tracer->link->lost : 0;
}

void tracer_note_omissions(const struct tracer *tracer, string_vector *notes)
{
	static const char *const victims[OMISSION_COUNT] = {
		[OMITTED_PROTECTED] = "programs that are setuid, not dumpable or traced already",
		[OMITTED_FOR_DEBUGGER] = "what a debugger or a leak check may trace",
		[OMITTED_32_BIT] = "32-bit programs",
	};

	for (size_t kind = 0; tracer->link && kind < OMISSION_COUNT; kind++) {
		uint64_t time = tracer->link->omitted[kind];

		if (time >= WORTH_A_NOTE)
			vector_push(notes,
				    must_format("ptrace can't sample %s, which ran for %.2f s",
						victims[kind], (double)time / NS_PER_SECOND));
	}
}

void tracer_free(struct tracer *tracer)
{
	tracer_stop(tracer);
	if (tracer->link)
		munmap(TAKE(tracer->link), sizeof(struct link));
}
