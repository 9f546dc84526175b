/* Cases where one place has several meanings: a slot, a register, a union, or a block of memory. */
#include <stdint.h>
#include <string.h>

#include "cases.h"

/* Whatever is live here goes to the stack. */
#define SPILL() __asm__ volatile("" ::: ALL_BUT_FRAME_POINTER, SPILLED_FRAME_POINTER)
#ifdef __OPTIMIZE__
#define SPILLED_FRAME_POINTER FRAME_POINTER
#else
#define SPILLED_FRAME_POINTER "cc"
#endif

struct message {
	long length;
	const char *volatile text;
};

static struct message *volatile last_message;

/* The store that spills the text ends the range in which the slot holds `quota`. */
/* Expect: char, via struct message.text */
CASE long spill_slot_reused(struct quota *quota)
{
	SPILL();
	__asm__ volatile("" ::"r"(quota->used));
	return last_message->text[({
		SPILL();
		16;
	})];
}

struct box {
	void *contents;
};

#define STEP(n)                                                                                    \
	step_##n : sum = sum & n ? sum + 1 : (keep(n), sum);                                       \
	goto *steps[*code++];
#define STEP_ADDRESS(n) &&step_##n,
#define FOUR(f, n) f(n##1) f(n##2) f(n##3) f(n##4)
#define SIXTEEN(f, n) FOUR(f, n##1) FOUR(f, n##2) FOUR(f, n##3) FOUR(f, n##4)
#define SIXTY_FOUR(f, n) SIXTEEN(f, n##1) SIXTEEN(f, n##2) SIXTEEN(f, n##3) SIXTEEN(f, n##4)
#define EACH_STEP(f) SIXTY_FOUR(f, 1) SIXTY_FOUR(f, 2) SIXTY_FOUR(f, 3)

/* gcc tracks no variables in so large a function, and says that `account` is always in %rdi. */
/* Trap: struct quota.soft_limit */
CASE long untracked_function(struct account *account, struct box *box, const uint8_t *code)
{
	static const void *const steps[] = { &&done, &&open_box, EACH_STEP(STEP_ADDRESS) };
	long sum = account->uid;

	escape(account);
	goto *steps[*code++];
open_box:
	sum += ((struct quota *)box->contents)->soft_limit;
	escape(box->contents);
	goto *steps[*code++];
	EACH_STEP(STEP)
done:
	return sum;
}

struct table_start {
	uint16_t bits, mode;
};

struct transition {
	uint16_t next;
	uint8_t symbol, width;
};

/* Trap: struct transition.width */
CASE long table_after_header(const uint32_t *words)
{
	const struct table_start *start = (const void *)words;
	const void *table = words + 1;
	long state = start->bits, sum = 0;

	for (int i = start->mode; i; i--) {
		sum += ((const struct transition *)table)[state].width;
		state = ((const struct transition *)table)[state].next;
	}
	return sum;
}

struct buckets {
	long count;
	uint32_t first[];
};

/* Trap: struct transition.width */
CASE long table_after_flexible_array(const struct buckets *buckets, long i)
{
	return ((const struct transition *)&buckets->first[buckets->count])[2 * i].width;
}

struct number {
	union {
		long wide;
		int narrow;
	} as;
};

/* Expect: struct number.as.{wide|narrow} */
/* Expect: struct number.as.wide */
CASE int narrowed_load(const struct number *number)
{
	return (int)number->as.wide;
}

struct tagged {
	long tag;
	union {
		struct quota *quota;
		void *other;
		long number;
	} as;
};

/* Expect: struct quota.hard_limit */
CASE long only_struct_in_union(const struct tagged *tagged)
{
	return tagged->as.quota->hard_limit;
}

struct either {
	union {
		struct quota *quota;
		long *numbers;
	} as;
};

/* Trap: long, via struct either.numbers */
CASE long struct_or_numbers(const struct either *either)
{
	return either->as.numbers[1];
}

struct block {
	int size_class;
	int references;
	char contents[];
};

INLINE struct block *block_of(void *object)
{
	return container_of(object, struct block, contents);
}

/* Expect: struct block.references */
CASE void header_by_helper(struct account *account)
{
	block_of(account)->references++;
}

/* Expect: unsigned char */
CASE long word_of_chosen_bytes(const unsigned char *window, long at, const unsigned char *spare)
{
	const unsigned char *match = at > 8 ? window + at : spare;
	long word;

	memcpy(&word, match, sizeof(word));
	return word;
}

struct hasher {
	union {
		struct {
			uint32_t mask;
		} plain;
		struct {
			uint16_t free_slots[2];
		} chained;
	} as;
};

/* Expect: struct hasher.as.{plain|chained} */
/* Expect: struct hasher.as.plain.mask */
CASE uint16_t narrowed_load_in_struct(const struct hasher *hasher)
{
	return (uint16_t)hasher->as.plain.mask;
}

struct rows {
	long kind;
	union {
		struct quota *quotas;
		struct account *accounts;
	} as;
};

/* Expect: struct quota.soft_limit */
CASE long union_pointer_by_stride(const struct rows *rows, long i)
{
	return rows->as.quotas[i].soft_limit;
}

struct switches {
	unsigned a : 1, b : 1, c : 1, d : 1, e : 1, f : 1;
};

/* Expect: struct switches.{a+b+c+d+e+f} */
/* Expect: struct switches.f */
CASE void many_bitfields(struct switches *switches, unsigned value)
{
	switches->f = value;
}

/* Expect: unsigned char */
CASE uint32_t word_before_byte(const unsigned char *text, size_t length)
{
	uint32_t word;

	__builtin_memcpy(&word, text + length - 3, sizeof(word));
	return word;
}

union item {
	union item *next;
	char bytes[sizeof(struct quota)];
};

/* Trap: struct quota.soft_limit */
CASE void struct_in_free_item(union item *item)
{
	((struct quota *)item)->soft_limit = 1;
}

struct arena {
	long used;
	char bytes[2 * PAGE];
};

struct stamped_link {
	struct link link;
	char stamp;
};

APART void unlink_alone(struct link *link)
{
	link->next = link;
}

/* Trap: struct stamped_link.stamp */
CASE void past_tenant_of_buffer(struct arena *arena)
{
	((struct stamped_link *)arena->bytes)->stamp = 1;
	unlink_alone((struct link *)arena->bytes);
}

struct encoding {
	long width, flags, version;
};

struct simple_encoding {
	struct encoding base;
	unsigned char classes[256];
};

struct custom_encoding {
	struct simple_encoding simple;
	unsigned char lengths[256];
};

/* Expect: struct simple_encoding.classes */
CASE long table_of_extension(const struct encoding *encoding, unsigned char letter)
{
	return ((const struct simple_encoding *)encoding)->classes[letter];
}

/* Expect: struct custom_encoding.lengths */
CASE long table_of_further_extension(const struct encoding *encoding, unsigned char letter)
{
	return ((const struct custom_encoding *)encoding)->lengths[letter];
}

#define EVENT_HEAD                                                                                 \
	void *window;                                                                              \
	char kind

struct any_event {
	EVENT_HEAD;
};

union event {
	struct any_event any;
	struct {
		EVENT_HEAD;
		short code;
	} key;
	struct {
		EVENT_HEAD;
		double distance;
	} motion;
};

union event last_event;

/* Expect: union event.key.code */
CASE long kind_by_union(const struct any_event *any)
{
	return ((const union event *)any)->key.code;
}

void run_reuse(void)
{
	struct box *box = WARM(struct box);
	struct tagged *tagged = WARM(struct tagged);
	struct table_start *start = allocate(PAGE, sizeof(*start));
	struct buckets *buckets = allocate(PAGE, sizeof(*buckets));

	last_message = WARM(struct message);
	last_message->text = COLD_ARRAY(char, 32);
	keep(spill_slot_reused(WARM(struct quota)));
	box->contents = COLD(struct quota);
	keep(untracked_function(WARM(struct account), box, (uint8_t[]){ 1, 0 }));
	*start = (struct table_start){ .bits = 2, .mode = 1 };
	evict(start + 1);
	keep(table_after_header((const uint32_t *)start));
	buckets->count = 4;
	evict(buckets->first);
	keep(table_after_flexible_array(buckets, 3));
	keep(narrowed_load(COLD(struct number)));
	tagged->as.quota = COLD(struct quota);
	keep(only_struct_in_union(tagged));
	keep(struct_or_numbers(&(struct either){ .as.numbers = COLD_ARRAY(long, 4) }));
	header_by_helper((void *)COLD(struct block)->contents);
	keep(word_of_chosen_bytes(COLD_ARRAY(unsigned char, 64), 11, NULL));
	keep(narrowed_load_in_struct(COLD(struct hasher)));
	keep(union_pointer_by_stride(&(struct rows){ .as.quotas = COLD_ARRAY(struct quota, 4) },
				     2));
	keep(table_of_extension(&COLD(struct simple_encoding)->base, 7));
	keep(table_of_further_extension(&COLD(struct custom_encoding)->simple.base, 7));
	keep(kind_by_union(&COLD(union event)->any));
	many_bitfields(COLD(struct switches), 1);
	keep(word_before_byte(COLD_ARRAY(unsigned char, 64), 11));
	struct_in_free_item(COLD(union item));
	past_tenant_of_buffer(COLD(struct arena));
}
