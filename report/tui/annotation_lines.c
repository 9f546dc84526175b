#include "report/tui/annotation_lines.h"

#include "report/views/annotation/cold_stretches.h"

uint32_t annotation_lines_instruction(const struct annotation_lines *lines, size_t line)
{
	const struct annotated_instruction *at = lines->document.lines.at[line].section;

	return at ? (uint32_t)(at - lines->annotation->instructions.at) : NO_ID;
}

uint64_t annotation_lines_identity(const struct annotation_lines *lines, size_t line)
{
	const struct document_line *own = &lines->document.lines.at[line];
	const struct annotated_instruction *at = own->section;

	if (!at)
		return identity_of(0, own->text);
	/* The gutter changes with the folds. */
	return own->subject
		       ? at->address + 1
		       : identity_of(at->address, own->text + lines->gutter + lines->arrows.width);
}

static void forget_text(struct annotation_lines *lines)
{
	jump_arrows_free(&lines->arrows);
	document_free(&lines->document);
	vector_free(&lines->line_of);
}

static void write_text(struct annotation_lines *lines)
{
	forget_text(lines);
	jump_arrows_init(&lines->arrows, lines->annotation);
	lines->gutter = annotation_to_text(&lines->arrows, lines->workspace, &lines->document);
}

static void find_matches(struct annotation_lines *lines, const struct screen *screen,
			 u32_vector *found)
{
	cold_stretches_unfold_all(lines->annotation);
	write_text(lines);
	for (size_t i = 0; i < lines->document.lines.count; i++)
		if (lines->document.lines.at[i].section &&
		    search_find(screen, lines->document.lines.at[i].text).width)
			vector_push(found, annotation_lines_instruction(lines, i));
}

void annotation_lines_list(struct annotation_lines *lines, const struct screen *screen)
{
	struct annotation *annotation = lines->annotation;
	AUTO_VECTOR u32_vector matches = { 0 };

	if (screen->search)
		find_matches(lines, screen, &matches);
	cold_stretches_mark(annotation, lines->workspace);
	vector_each(index, &matches)
		cold_stretches_unfold(annotation, *index);
	for (size_t i = 0; i < annotation->instructions.count; i++)
		if (lines->unfold_all ||
		    key_table_find(&lines->unfolded, annotation->instructions.at[i].address))
			cold_stretches_unfold(annotation, i);
	write_text(lines);
	for (size_t i = 0; i < lines->document.lines.count; i++) {
		if (!lines->document.lines.at[i].subject)
			continue;
		size_t index = annotation_lines_instruction(lines, i),
		       end = MAX(index + 1, cold_stretches_end(annotation, index));

		while (lines->line_of.count < end)
			vector_push(&lines->line_of, i);
	}
}

void annotation_lines_release(struct annotation_lines *lines)
{
	forget_text(lines);
	annotation_destroy(TAKE(lines->annotation));
}

void annotation_lines_fold(struct annotation_lines *lines, size_t index)
{
	struct annotation *annotation = lines->annotation;

	/* Only the other stretches stay cold, and those that were unfolded are to stay so. */
	cold_stretches_mark(annotation, lines->workspace);
	cold_stretches_unfold(annotation, index);
	AUTO_VECTOR u64_vector kept = { 0 };

	vector_each(at, &annotation->instructions)
		if (at->is_cold &&
		    (lines->unfold_all || key_table_find(&lines->unfolded, at->address)))
			vector_push(&kept, at->address);
	lines->unfold_all = false;
	key_table_clear(&lines->unfolded);
	vector_each(address, &kept)
		key_table_get(&lines->unfolded, *address);
}

/* The line that the jump on line `cursor` leads to; `cursor` itself if there is none. */
static size_t target_line(const struct annotation_lines *lines, size_t cursor)
{
	const struct annotated_instruction *at = lines->document.lines.at[cursor].subject;

	return at && !at->is_cold && at->jumps_to != NO_ID ? lines->line_of.at[at->jumps_to]
							   : cursor;
}

struct span annotation_lines_arrow(const struct annotation_lines *lines, size_t line, size_t cursor)
{
	size_t target = target_line(lines, cursor);

	if (target == cursor || line < MIN(cursor, target) || line > MAX(cursor, target))
		return (struct span){ 0 };
	size_t column =
		jump_arrows_column(&lines->arrows, annotation_lines_instruction(lines, cursor));

	return (struct span){ lines->gutter + column,
			      line == cursor || line == target ? lines->arrows.width - column : 1 };
}

void annotation_lines_put(const struct annotation_lines *lines, size_t line, size_t cursor,
			  byte_buffer *text)
{
	struct span arrow = annotation_lines_arrow(lines, line, cursor);
	size_t start = text->count, target = target_line(lines, cursor);

	buffer_printf(text, "%s", lines->document.lines.at[line].text);
	/* A jump that has a lane of its own is drawn already. */
	if (!arrow.width || arrow.first > lines->gutter)
		return;
	char *gutter = text->at + start + lines->gutter;

	if (line == cursor || line == target)
		jump_arrows_draw_end(&lines->arrows, gutter, 0,
				     line == MIN(cursor, target) ? ',' : '`', line == target);
	else
		*gutter = '|';
}
