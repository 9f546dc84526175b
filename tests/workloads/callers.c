/* Each case takes one page fault, in a routine that doesn't know whose memory it is. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define APART __attribute__((noinline))

enum {
	PAGE = 4096
};

struct entry {
	struct entry *next;
	char *key;
	char *value;
	size_t length;
};

struct record {
	char tag[8];
	long id;
	long total;
	char name[40];
};

struct table {
	struct entry **buckets;
	struct entry *oldest;
};

union word {
	void *first, *second, *third, *fourth, *fifth, *sixth;
};

struct database {
	struct table *keys;
	struct table expiries;
};

static char warm[PAGE] __attribute__((aligned(PAGE)));
static volatile long sink;

/* Only its first `touched` bytes are in a page that is resident. */
static APART void *cold(size_t touched)
{
	char *pages = mmap(NULL, 2 * (size_t)PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	pages[0] = 0;
	return pages + PAGE - touched;
}

APART void compare(struct entry *entry)
{
	sink = memcmp(entry->key, entry->value, entry->length);
}

APART void copy(struct entry *entry)
{
	memcpy(entry->key, entry->value, entry->length);
	sink++;
}

APART void measure(struct entry *entry)
{
	sink = (long)strlen(entry->value);
}

APART void clear_whole(struct record *record, size_t size)
{
	memset(record, 0, size);
	sink++;
}

/* As an allocator does with the links of a free block. */
APART void fill_payload(struct entry *header, size_t size)
{
	memset(&header->value, 0, size);
	sink++;
}

APART void measure_name(struct record *record)
{
	sink = (long)strlen(record->name);
}

/* The return address is that of the call of this. */
APART int compare_by_tail_call(struct entry *entry)
{
	return strcmp(entry->key, entry->value);
}

APART void call_wrapper(struct entry *entry, char *unrelated)
{
	sink = compare_by_tail_call(entry) + *unrelated;
}

/* Either call may have been made. */
APART size_t measure_either(struct entry *entry, int which)
{
	if (which)
		return strnlen(entry->key, entry->length);
	sink++;
	return strnlen(entry->value, PAGE);
}

APART void call_either(struct entry *entry, int which)
{
	sink = (long)measure_either(entry, which);
}

APART long third_word(const void *object)
{
	return ((const long *)object)[2];
}

APART void pass_record(struct record *record)
{
	sink = third_word(record);
}

APART void pool_free(void *block)
{
	*(void **)block = NULL;
}

APART void give_back(struct entry *entry)
{
	pool_free(entry);
	sink++;
}

APART int first_byte(const char *text)
{
	return *text;
}

APART void pass_key(struct entry *entry)
{
	sink = first_byte(entry->key);
}

APART void walk_bucket(struct table *table, size_t hash)
{
	for (struct entry *entry = table->buckets[hash]; entry; entry = entry->next)
		sink = (long)entry->length;
}

APART void peek_oldest(struct table *table)
{
	sink = (long)table->oldest->length;
}

APART void look_up(struct database *database, size_t hash)
{
	walk_bucket(database->keys, hash);
	walk_bucket(&database->expiries, hash);
	sink++;
}

APART void *oldest_of(struct table *table)
{
	return table->oldest;
}

APART void use_result(struct table *table)
{
	sink = ((long *)oldest_of(table))[3];
}

APART void read_union(union word *word)
{
	sink = (long)word->sixth;
}

APART void measure_untyped(const void *text)
{
	sink = (long)strrchr(text, 1);
}

/* In the C locale, glibc's routine ends with a jump through its own PLT, to strcmp. */
APART void collate(const struct entry *entry)
{
	sink = strcoll(entry->value, "a");
}

/* So few bytes are copied as two words. */
APART void copy_short_text(const char *text, size_t length)
{
	memmove(warm, text, length);
	sink++;
}

/* The new block is of no known type, though the old one passes for a record. */
APART void *pool_realloc(struct record *old, size_t size)
{
	void *block = memcpy(cold(0), old, size);

	sink++;
	return block;
}

static void fault_in_each_argument(size_t touched, size_t length)
{
	compare(&(struct entry){ .key = cold(touched), .value = warm, .length = length });
	for (int i = 0; i < 2; i++)
		compare(&(struct entry){ .key = warm, .value = cold(touched), .length = length });
	for (int i = 0; i < 4; i++)
		copy(&(struct entry){ .key = cold(touched), .value = warm, .length = length });
	for (int i = 0; i < 8; i++)
		copy(&(struct entry){ .key = warm, .value = cold(touched), .length = length });
}

/* For the timer: each comparison waits for a line that no cache has, on one side or the other. */
static void compare_for_a_while(void)
{
	const size_t size = 64 << 20;
	char *large = memset(malloc(size), 1, size);

	for (size_t at = 0; clock() < CLOCKS_PER_SEC / 3;) {
		for (int i = 0; i < PAGE; i++) {
			at = (at * 5 + 1) % (size / 64);
			compare(&(struct entry){ .key = i % 2 ? warm : large + 64 * at,
						 .value = i % 2 ? large + 64 * at : warm,
						 .length = 64 });
		}
	}
	free(large);
}

int main(int count, char **words)
{
	struct entry *buckets[] = { &(struct entry){ .next = cold(0) },
				    &(struct entry){ .next = cold(0) } };

	(void)words;
	if (count > 1)
		compare_for_a_while();
	*(volatile char *)warm = 0;
	fault_in_each_argument(0, 100);
	/* In the main loop, but too short for rep movsb, whose fault may be in either operand. */
	fault_in_each_argument(900, 1800);
	measure(&(struct entry){ .value = cold(0) });
	clear_whole(cold(0), sizeof(struct record));
	measure_name(cold(0));
	call_wrapper(&(struct entry){ .key = warm, .value = cold(0) }, warm);
	call_either(&(struct entry){ .key = cold(0), .length = 9 }, count);
	pass_record(cold(0));
	give_back(cold(0));
	pass_key(&(struct entry){ .key = cold(0) });
	look_up(&(struct database){ &(struct table){ .buckets = buckets },
				    { .buckets = buckets + 1 } },
		0);
	use_result(&(struct table){ .oldest = cold(0) });
	for (int i = 0; i < 3; i++)
		peek_oldest(&(struct table){ .oldest = cold(0) });
	read_union(cold(0));
	measure_untyped(cold(0));
	collate(&(struct entry){ .value = cold(0) });
	copy_short_text(cold(0), 8 + count);
	pool_realloc((struct record *)warm, 99 + count);
	fill_payload(cold(0), 100);
	return 0;
}
