#include "record/tracer/outbox.h"

#include <signal.h>
#include <sys/mman.h>

#include "common/arch/arch.h"
#include "common/base/clock.h"

enum {
	TRACKING_ID = 1
};

static size_t bytes_waiting(const struct link *link)
{
	return link->ring->data_head - __atomic_load_n(&link->ring->data_tail, __ATOMIC_ACQUIRE);
}

bool outbox_takes_samples(const struct outbox *outbox)
{
	return bytes_waiting(outbox->link) < outbox->link->ring_size / 4 * 3 - UINT16_MAX;
}

static void add_word(struct outbox *outbox, uint64_t word)
{
	buffer_append(&outbox->record, &word, sizeof(word));
}

static void add_pair(struct outbox *outbox, uint32_t first, uint32_t second)
{
	add_word(outbox, (uint64_t)second << 32 | first);
}

static void add_padded(struct outbox *outbox, const void *bytes, size_t size)
{
	buffer_append(&outbox->record, bytes, size);
	buffer_append(&outbox->record, &(uint64_t){ 0 }, -size % 8);
}

static void copy_to_ring(struct link *link, uint64_t position, const void *bytes, size_t size)
{
	char *data = (char *)link->ring + getpagesize();
	size_t start = position & (link->ring_size - 1);
	size_t before_wrap = MIN(size, link->ring_size - start);

	memcpy(data + start, bytes, before_wrap);
	memcpy(data, (const char *)bytes + before_wrap, size - before_wrap);
}

static void send_record(struct outbox *outbox, uint32_t type, uint16_t misc)
{
	struct link *link = outbox->link;
	size_t size = sizeof(struct perf_event_header) + outbox->record.count;
	struct perf_event_header header = { type, misc | PERF_RECORD_MISC_USER, size };
	size_t waiting = bytes_waiting(link), watermark = link->ring_size / 4;
	uint64_t head = link->ring->data_head;

	outbox->record.count = 0;
	if (size > UINT16_MAX || waiting + size > link->ring_size) {
		link->lost++;
		return;
	}
	copy_to_ring(link, head, &header, sizeof(header));
	copy_to_ring(link, head + sizeof(header), outbox->record.at, size - sizeof(header));
	__atomic_store_n(&link->ring->data_head, head + size, __ATOMIC_RELEASE);
	/* To prec, this signal only means that there is something to look at. */
	if (waiting < watermark && waiting + size >= watermark)
		kill(link->recorder, SIGCHLD);
}

/* Ends the record with the fields of sample_id_all. */
static void send_side_band(struct outbox *outbox, uint32_t type, uint16_t misc, uint32_t pid,
			   uint32_t tid)
{
	add_pair(outbox, pid, tid);
	add_word(outbox, now_ns());
	add_pair(outbox, 0, 0);
	add_word(outbox, TRACKING_ID);
	send_record(outbox, type, misc);
}

static void add_user_state(struct outbox *outbox, const struct linked_stream *stream,
			   const struct traced_sample *sample)
{
	const uint8_t *places = arch_of_host()->traced->of_perf_bit;
	size_t size = MIN(cursor_left(&sample->stack), stream->stack_bytes) / 8 * 8;

	add_word(outbox, PERF_SAMPLE_REGS_ABI_64);
	for (uint64_t mask = stream->registers; mask; mask &= mask - 1)
		add_word(outbox, sample->registers[places[__builtin_ctzll(mask)]]);
	if (!(stream->sample_type & PERF_SAMPLE_STACK_USER))
		return;
	add_word(outbox, size);
	if (size) {
		buffer_append(&outbox->record, sample->stack.at, size);
		add_word(outbox, size);
	}
}

void outbox_add_sample(struct outbox *outbox, const struct traced_sample *sample)
{
	for (size_t index = 1; index < outbox->link->stream_count; index++) {
		const struct linked_stream *stream = &outbox->link->streams[index];

		add_word(outbox, TRACKING_ID + index);
		add_word(outbox, sample->registers[arch_of_host()->traced->ip]);
		add_pair(outbox, sample->pid, sample->tid);
		add_word(outbox, now_ns());
		add_pair(outbox, sample->cpu, 0);
		add_word(outbox, sample->period);
		if (stream->sample_type & PERF_SAMPLE_CALLCHAIN)
			add_word(outbox, 0);
		if (stream->sample_type & PERF_SAMPLE_REGS_USER)
			add_user_state(outbox, stream, sample);
		if (stream->sample_type & PERF_SAMPLE_CGROUP)
			add_word(outbox, 0);
		send_record(outbox, PERF_RECORD_SAMPLE, 0);
	}
}

void outbox_add_mapping(struct outbox *outbox, const struct mapping_record *mapping)
{
	add_pair(outbox, mapping->pid, mapping->tid);
	add_word(outbox, mapping->start);
	add_word(outbox, mapping->size);
	add_word(outbox, mapping->offset);
	add_word(outbox, mapping->device);
	add_word(outbox, mapping->inode);
	add_word(outbox, mapping->generation);
	add_pair(outbox, PROT_READ | (mapping->executable ? PROT_EXEC : 0),
		 mapping->is_shared ? MAP_SHARED : MAP_PRIVATE);
	add_padded(outbox, mapping->path, strlen(mapping->path) + 1);
	send_side_band(outbox, PERF_RECORD_MMAP2,
		       mapping->executable ? 0 : PERF_RECORD_MISC_MMAP_DATA, mapping->pid,
		       mapping->tid);
}

void outbox_add_name(struct outbox *outbox, uint32_t pid, uint32_t tid, const char *comm,
		     bool is_exec)
{
	add_pair(outbox, pid, tid);
	add_padded(outbox, comm, strlen(comm) + 1);
	send_side_band(outbox, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, pid,
		       tid);
}

static void add_task_record(struct outbox *outbox, uint32_t type, uint32_t pid, uint32_t tid,
			    uint32_t parent_pid)
{
	add_pair(outbox, pid, parent_pid);
	add_pair(outbox, tid, parent_pid);
	add_word(outbox, now_ns());
	send_side_band(outbox, type, 0, pid, tid);
}

void outbox_add_birth(struct outbox *outbox, uint32_t pid, uint32_t tid, uint32_t parent_pid)
{
	add_task_record(outbox, PERF_RECORD_FORK, pid, tid, parent_pid);
}

void outbox_add_exit(struct outbox *outbox, uint32_t pid, uint32_t tid)
{
	add_task_record(outbox, PERF_RECORD_EXIT, pid, tid, pid);
}
