/* prec's command line, as words between newlines; and the same bytes as orders for --control. */
#include <fcntl.h>

#include "record/control.h"
#include "record/options.h"
#include "tests/fuzz/fuzz.h"

static void parse_words(char *text)
{
	AUTO_VECTOR VECTOR(char *) words = { 0 };
	AUTO(record_options_free) struct record_options options = { 0 };

	vector_push(&words, "prec");
	for (char *word; (word = strsep(&text, "\n"));)
		vector_push(&words, word);
	vector_push(&words, NULL);
	if (error_discard(record_options_parse(words.count - 1, words.at, &options)))
		return;
	REQUIRE(!(options.ring_pages & (options.ring_pages - 1)));
	REQUIRE(!options.rival || (*options.command && *options.rival));
}

static void take_orders(const uint8_t *data, size_t size)
{
	int ends[2];
	enum control_order order;

	REQUIRE(!pipe2(ends, O_NONBLOCK));
	AUTO(control_close) struct control control = { true, ends[0], .acks = -1 };

	REQUIRE(!size || write(ends[1], data, size) > 0);
	close(ends[1]);
	for (bool has_more = true; has_more;) {
		has_more = control_read(&control);
		for (char *line; (line = control_next_line(&control)); free(line))
			REQUIRE(!error_discard(control_parse(line, "cycles", &order)) ||
				order == CONTROL_PING);
	}
	REQUIRE(!control.unread.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = fuzz_text(data, size);

	parse_words(text);
	take_orders(data, size);
	return 0;
}
