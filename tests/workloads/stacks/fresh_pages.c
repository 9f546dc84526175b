/* Touches one fresh page by a store of its own, and another inside memcpy(). */
#include <string.h>

#include "probe.h"

struct pages {
	long stored;
	char unused[4096];
	char copied[64];
};

KEEP void store(struct pages *pages)
{
	pages->stored = (long)pages;
}

KEEP void copy(struct pages *pages, const char *text)
{
	memcpy(pages->copied, text, sizeof(pages->copied));
	__asm__ volatile("" : : "r"(pages) : "memory");
}

int main(void)
{
	static const char text[64] = "text";

	map_probe();
	map_at((char *)PROBE + 4096, PROT_READ | PROT_WRITE);
	store(PROBE);
	copy(PROBE, text);
	return 0;
}
