#include "record/capture/rings.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "record/counters/machine.h"

enum {
	USUAL_BYTES = 512 << 10, /* what the kernel allows every user, for each CPU */
	FEWEST_PAGES = 4,
	RINGS_A_SECOND = 4, /* a ring holds a quarter of a second */
	BASIC_SAMPLE_BYTES = 64,
	GUESSED_RATE = 250000, /* for events counted by period, whose rate can't be known */
};

static size_t fitting_pages(const struct counters *counters)
{
	uint64_t flow = 0, bytes = USUAL_BYTES, cpus = sysconf(_SC_NPROCESSORS_ONLN);

	vector_each(stream, &counters->streams) {
		const struct perf_event_attr *attr = &stream->attr;
		uint64_t size = BASIC_SAMPLE_BYTES +
				8 * __builtin_popcountll(attr->sample_regs_user) +
				attr->sample_stack_user;

		flow += size * stream_rate(stream, GUESSED_RATE);
	}
	while (bytes < flow / RINGS_A_SECOND && bytes < LARGEST_RING &&
	       2 * bytes * cpus <= LARGEST_RINGS_IN_ALL)
		bytes *= 2;
	return bytes / getpagesize();
}

static size_t mapped_size(const struct rings *rings)
{
	return (rings->pages + 1) * getpagesize();
}

static struct ring *ring_of(const struct rings *rings, int cpu)
{
	vector_each(ring, &rings->all)
		if (ring->cpu == cpu)
			return ring;
	return NULL;
}

void rings_free(struct rings *rings)
{
	vector_each(ring, &rings->all)
		munmap(ring->control, mapped_size(rings));
	vector_free(&rings->all);
	record_parser_free(&rings->parser);
}

/* Returns an errno. */
static int map_each_cpu(struct rings *rings, const struct counters *counters)
{
	vector_each(counter, &counters->open) {
		if (counter->stream || ring_of(rings, counter->cpu))
			continue;
		void *memory = mmap(NULL, mapped_size(rings), PROT_READ | PROT_WRITE, MAP_SHARED,
				    counter->fd, 0);

		if (memory == MAP_FAILED) {
			int failure = errno;

			rings_free(rings);
			return failure;
		}
		vector_push(&rings->all,
			    { memory, counter->fd, counter->cpu, .only_tracks = true });
	}
	return 0;
}

static struct error *share_rings(const struct rings *rings, const struct counters *counters)
{
	vector_each(counter, &counters->open) {
		struct ring *ring = ring_of(rings, counter->cpu);

		if (ring && counter->stream)
			ring->only_tracks = false;
		if (ring && ring->fd != counter->fd &&
		    ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return error_from_errno(
				errno, "cannot share CPU %d's buffer between events", counter->cpu);
	}
	return NULL;
}

struct error *rings_map(struct rings *rings, const struct counters *counters, size_t pages)
{
	int failure;

	rings->pages = pages ?: fitting_pages(counters);
	while ((failure = map_each_cpu(rings, counters))) {
		bool too_large = failure == EPERM || failure == ENOMEM;

		if (too_large && !pages && rings->pages > FEWEST_PAGES) {
			rings->pages /= 2;
			continue;
		}
		if (failure != EPERM)
			return error_from_errno(failure, "cannot map %zu pages for each CPU",
						rings->pages);
		return error_new(
			"cannot map %zu pages for each CPU: that is more memory than this user may lock\n"
			"ask for fewer with -m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb",
			rings->pages);
	}
	vector_each(stream, &counters->streams)
		if (stream_unwinds(stream) && !rings_have_stacks(rings))
			record_parser_init(&rings->parser, &counters->streams);
	return share_rings(rings, counters);
}

void rings_adopt(struct rings *rings, struct perf_event_mmap_page *control, size_t pages)
{
	rings->pages = pages;
	vector_push(&rings->all, { control, .fd = -1, .cpu = -1 });
}

size_t rings_count_sampled(const struct rings *rings)
{
	size_t count = 0;

	vector_each(ring, &rings->all)
		count += !ring->only_tracks;
	return count;
}

/* A sample has room for the whole window, of which most stacks fill a small part. */
static void append_trimmed(const struct rings *rings, const char *record, byte_buffer *records)
{
	struct perf_event_header header = record_header(record);
	struct raw_sample sample;

	if (header.type != PERF_RECORD_SAMPLE ||
	    !record_parse_sample(&rings->parser, record, &sample) ||
	    !cursor_left(&sample.user_stack)) {
		buffer_append(records, record, header.size);
		return;
	}
	size_t start = (const char *)sample.user_stack.at - record, first = records->count;
	uint64_t room = word_at(record + start - 8, 0);
	size_t needed = stack_ends_bytes_needed(&rings->stack_ends, &sample);
	uint64_t kept = MIN(roundup(needed, 8), room);

	buffer_append(records, record, start + kept);
	buffer_append(records, record + start + room, header.size - start - room);
	header.size -= room - kept;
	memcpy(records->at + first, &header, sizeof(header));
	memcpy(records->at + first + start - 8, &kept, sizeof(kept));
}

/* Returns how many bytes of whole records there were. */
static size_t append_whole(const struct rings *rings, const char *data, size_t size,
			   byte_buffer *records)
{
	size_t at = 0;

	for (; rings_have_stacks(rings) && at < size && record_header(data + at).size <= size - at;
	     at += record_header(data + at).size)
		append_trimmed(rings, data + at, records);
	return at;
}

void rings_take(struct rings *rings, size_t index, byte_buffer *records)
{
	struct perf_event_mmap_page *control = rings->all.at[index].control;
	size_t page = getpagesize(), size = rings->pages * page;
	const char *data = (const char *)control + page;
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = control->data_tail;
	size_t start = tail & (size - 1), before_wrap = MIN(head - tail, size - start);

	size_t taken = append_whole(rings, data + start, before_wrap, records);
	size_t after_wrap = head - tail - before_wrap, astride = after_wrap;

	/* A record that lies across the end of the ring is copied as it is. */
	if (rings_have_stacks(rings))
		astride = taken < before_wrap
				  ? record_header(data + start + taken).size - (before_wrap - taken)
				  : 0;
	buffer_append(records, data + start + taken, before_wrap - taken);
	buffer_append(records, data, astride);
	append_whole(rings, data + astride, after_wrap - astride, records);
	/* It may have filled up during the copy. */
	rings->came_near_full |=
		size - (__atomic_load_n(&control->data_head, __ATOMIC_RELAXED) - tail) <=
		UINT16_MAX;
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}
