/* Cases about which member lies at an offset. */
#include <stdatomic.h>
#include <stdint.h>

#include "cases.h"

struct cell {
	int height;
	int moisture;
	long visits;
};

struct terrain {
	long seed;
	struct cell cells[8][12];
	short borders[16];
	long revision;
};

/* Expect: struct terrain.cells.moisture */
/* Vague: struct cell.moisture */
CASE int two_dimensions(const struct terrain *terrain, int row, int column)
{
	return terrain->cells[row][column].moisture;
}

/* Expect: struct cell.visits */
CASE void pointer_to_rows(struct cell (*rows)[12], size_t row, size_t column)
{
	rows[row][column].visits = 1;
}

/* Expect: struct terrain.borders */
CASE int inner_scalar_array(const struct terrain *terrain, unsigned side)
{
	return terrain->borders[side];
}

/* Expect: struct terrain.cells.visits */
/* Vague: struct cell.visits */
/* Vague: long */
CASE long loop_over_inner_array(const struct terrain *terrain, int rows)
{
	long total = 0;

	for (int row = 0; row < rows; row++)
		total += terrain->cells[row][5].visits;
	return total;
}

struct route {
	int count;
	int capacity;
	struct cell steps[];
};

struct message {
	long sender;
	int length;
	unsigned char body[0];
};

struct tuple {
	long references;
	long size;
	struct task *items[1];
};

/* Expect: struct route.steps.visits */
/* Vague: struct cell.visits */
CASE long flexible_array(const struct route *route, int step)
{
	return route->steps[step].visits;
}

/* Expect: struct message.body */
CASE int zero_length_array(const struct message *message, size_t at)
{
	return message->body[at];
}

/* Expect: struct tuple.items */
CASE void one_element_array(struct tuple *tuple, long at, struct task *item)
{
	tuple->items[at] = item;
}

struct descriptor {
	long address;
	unsigned ring : 5;
	long length;
	unsigned char ready : 1;
	unsigned char kind : 7;
};

/* Expect: struct descriptor.ring */
CASE unsigned lone_bitfield(const struct descriptor *descriptor)
{
	return descriptor->ring;
}

/* The instruction reads the byte that both share. */
/* Expect: struct descriptor.{ready+kind} */
/* Expect: struct descriptor.kind */
CASE unsigned shared_bitfield(const struct descriptor *descriptor)
{
	return descriptor->kind;
}

struct value {
	int tag;
	union {
		char flag;
		short code;
		int small;
		long integer;
		double real;
	} as;
};

struct handle {
	long generation;
	union {
		long index;
		long next_free;
	} slot;
};

/* Expect: struct value.as.code */
CASE void union_by_size(struct value *value, short code)
{
	value->as.code = code;
}

/* Expect: struct value.as.real */
CASE double union_as_float(const struct value *value, double scale)
{
	return value->as.real * scale;
}

/* Expect: struct value.as.integer */
CASE long union_as_integer(const struct value *value, long scale)
{
	return value->as.integer * scale;
}

/* Expect: struct handle.slot.{index|next_free} */
/* Expect: struct handle.slot.next_free */
CASE long union_of_equals(const struct handle *handle)
{
	return handle->slot.next_free;
}

struct word {
	short kind, flags;
	int length;
};

struct item {
	long line;
	union {
		struct task *task;
		struct word word;
	} is;
};

/* One move takes all of a word's members, just as it would take the pointer. */
/* Expect: struct item.is.{task|word} */
CASE void union_member_copied(const struct item *item, struct word *copy)
{
	*copy = item->is.word;
}

struct event {
	long time;
	struct {
		int source;
		union {
			struct {
				short x, y;
			};
			int key;
		};
	};
};

typedef struct {
	float red, green, blue;
} colour_t;

typedef const colour_t *colour_ref;

/* Expect: struct event.y */
CASE void anonymous_members(struct event *event, short y)
{
	event->y = y;
}

/* Expect: colour_t.blue */
CASE float typedef_of_anonymous(colour_ref colour)
{
	return colour->blue;
}

struct __attribute__((packed)) frame {
	uint8_t version;
	uint32_t sequence;
	uint16_t port;
	uint64_t stamp;
};

/* Expect: struct frame.stamp */
CASE uint64_t packed_element(const struct frame *frames, size_t index)
{
	return frames[index].stamp;
}

struct extent {
	long device;
	long start;
	long length;
	long checksum;
};

/* Expect: struct extent.{start+length} */
CASE void vector_store(struct extent *extent, long both)
{
	typedef long pair __attribute__((vector_size(16), aligned(1), may_alias));

	*(pair *)&extent->start = (pair){ both, both };
}

/* The compiler copies either both pointers at once or one at a time. */
/* Expect: struct task.run.{next+prev} */
/* Expect: struct task.run */
/* Expect: struct task.run.next */
CASE void struct_assignment(struct task *task, const struct link *link)
{
	task->run = *link;
}

struct shared {
	long capacity;
	atomic_long references;
	int lock;
	int waiters;
};

/* Expect: struct shared.references */
CASE long atomic_increment(struct shared *shared)
{
	return atomic_fetch_add(&shared->references, 1);
}

/* Expect: struct shared.lock */
CASE int compare_and_swap(struct shared *shared)
{
	return __sync_bool_compare_and_swap(&shared->lock, 0, 1);
}

/* other_unit.c has another type of this name and size. */
struct entry {
	long key;
	long value;
};

/* Expect: struct entry.value */
CASE long namesake_here(const struct entry *entry)
{
	return entry->value;
}

/* This unit has only the declaration of the struct, and looks at its second word. */
/* Expect: struct connection.timeout */
CASE long declared_only(const struct connection *connection)
{
	return ((const long *)connection)[1];
}

void run_layout(void)
{
	keep(two_dimensions(COLD(struct terrain), 3, 7));
	pointer_to_rows(evict(WARM_ARRAY(struct cell, 48)), 2, 5);
	keep(inner_scalar_array(COLD(struct terrain), 9));
	keep(loop_over_inner_array(COLD(struct terrain), 8));
	keep(flexible_array(evict(allocate(PAGE, 0)), 20));
	keep(zero_length_array(evict(allocate(PAGE, 0)), 100));
	one_element_array(evict(allocate(PAGE, 0)), 6, NULL);
	keep(lone_bitfield(COLD(struct descriptor)));
	keep(shared_bitfield(COLD(struct descriptor)));
	union_by_size(COLD(struct value), 3);
	keep((long)union_as_float(COLD(struct value), 2));
	keep(union_as_integer(COLD(struct value), 2));
	keep(union_of_equals(COLD(struct handle)));
	union_member_copied(COLD(struct item), WARM(struct word));
	anonymous_members(COLD(struct event), 4);
	keep((long)typedef_of_anonymous(COLD(colour_t)));
	keep((long)packed_element(COLD_ARRAY(struct frame, 10), 7));
	vector_store(COLD(struct extent), 1);
	struct_assignment(COLD(struct task), WARM(struct link));
	keep(atomic_increment(COLD(struct shared)));
	keep(compare_and_swap(COLD(struct shared)));
	keep(namesake_here(COLD(struct entry)));
	keep(declared_only(open_connection()));
	keep(connection_timeout(open_connection()));
}
