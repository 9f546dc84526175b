#include "report/export/page/page.h"

#include "common/base/embed.h"

#include "report/output/json.h"
#include "report/profile/cell_order.h"

/* Defines `name` as the text of `files`, which the assembler finds from the project's root. */
#define PART(file) EMBEDDED_FILE("report/" file)

EMBED(html_template, PART("export/page/page.html"));
EMBED(html_style, PART("export/page/page.css"));
EMBED(html_script, PART("export/page/elements.js") PART("views/table/table.js")
			   PART("views/flame/flame.js") PART("views/members/members.js")
				   PART("export/page/findings.js") PART("export/page/page.js"));

struct flame_frame {
	struct {
		uint64_t parent; /* or NO_ID */
		uint64_t name;
	} key;
};

/* Functions of the same name are one frame. A frame comes after its parent. */
struct flame {
	struct workspace *workspace;
	KEY_SET(const char *) names;
	KEY_TABLE(struct flame_frame) frames;
	VECTOR(uint64_t) periods; /* each frame's own, for each event */
	KEY_TABLE(struct {
		struct {
			uint64_t command; /* a frame */
			uint64_t path;
		} key;
		uint32_t frame;
	}) of_path;
};

static uint32_t flame_extend(struct flame *flame, uint32_t parent, const char *name)
{
	const char *interned =
		string_table_intern(&flame->workspace->profile.catalog.strings, name);
	uint32_t name_id = key_table_intern(&flame->names, interned);
	uint32_t frame = key_table_intern(&flame->frames, { parent, name_id });

	while (flame->periods.count < flame->frames.count * workspace_event_count(flame->workspace))
		vector_push(&flame->periods, 0);
	return frame;
}

static uint32_t flame_frame_of(struct flame *flame, struct paths *paths, uint32_t command,
			       uint32_t path)
{
	AUTO_VECTOR u32_vector unseen = { 0 };
	uint32_t frame = command;

	for (; path != NO_ID; path = paths->nodes.at[path].key.parent) {
		__auto_type known = key_table_find(&flame->of_path, { command, path });

		if (known) {
			frame = known->frame;
			break;
		}
		vector_push(&unseen, path);
	}
	while (unseen.count) {
		path = unseen.at[--unseen.count];
		frame = flame_extend(
			flame, frame,
			catalog_function_name(paths->catalog,
					      paths->nodes.at[path].key.frame.function));
		key_table_get(&flame->of_path, { command, path })->frame = frame;
	}
	return frame;
}

static void flame_build(struct flame *flame)
{
	struct workspace *workspace = flame->workspace;
	AUTO(paths_forget) struct paths paths = workspace_paths(workspace, false);
	AUTO_VECTOR ordered_cell_vector cells = cells_in_order(&workspace->profile);

	paths.with_inlines &= workspace_has_stacks(workspace);
	vector_each(next, &cells) {
		const struct cell *cell = next->cell;

		if (!workspace_shows(workspace, cell))
			continue;
		const char *comm = workspace->profile.catalog.tasks.at[cell->key.task].key.comm;
		uint32_t command = flame_extend(flame, NO_ID, *comm ? comm : "[unknown]");
		uint32_t frame =
			flame_frame_of(flame, &paths, command, paths_of_cell(&paths, &cell->key));

		flame->periods.at[frame * workspace_event_count(workspace) + cell->key.event] +=
			cell->cost.period;
	}
}

static void flame_free(struct flame *flame)
{
	key_table_free(&flame->names);
	key_table_free(&flame->frames);
	vector_free(&flame->periods);
	key_table_free(&flame->of_path);
}

/* As columns rather than a tree, so that nothing recurses as deep as a stack. */
static json_object *flame_as_json(struct workspace *workspace)
{
	AUTO(flame_free) struct flame flame = { .workspace = workspace };
	json_object *object = json_object_new_object();
	json_object *texts = json_put(object, "texts", json_object_new_array());
	json_object *names = json_put(object, "names", json_object_new_array());
	json_object *parents = json_put(object, "parents", json_object_new_array());
	json_object *periods = json_put(object, "periods", json_object_new_array());

	flame_build(&flame);
	json_put(object, "has_stacks", json_object_new_boolean(workspace_has_stacks(workspace)));
	vector_each(name, &flame.names)
		json_object_array_add(texts, json_object_new_string(name->key));
	vector_each(frame, &flame.frames) {
		int64_t parent = frame->key.parent == NO_ID ? -1 : (int64_t)frame->key.parent;

		json_object_array_add(names, json_object_new_uint64(frame->key.name));
		json_object_array_add(parents, json_object_new_int64(parent));
	}
	vector_each(period, &flame.periods)
		json_object_array_add(periods, json_object_new_uint64(*period));
	return object;
}

static json_object *page_data(struct workspace *workspace)
{
	const struct report_options *options = workspace->options;
	json_object *data = json_object_new_object();
	struct hist_request request = hist_request_from(options);
	AUTO(hist_free) struct hist hist = { 0 };
	AUTO(advice_free) struct advice advice = { 0 };

	advice_work_out(&advice, workspace);
	request.flat = options->flat_as_typed;
	hist_build(&hist, workspace, request);
	json_put_number(data, "sort_event", workspace->sort_event);
	json_put(data, "percent_of_total", json_object_new_boolean(options->percent_of_total));
	json_put(data, "table", json_from_hist(&hist));
	json_put(data, "types", json_from_types(advice.types));
	json_put(data, "flame", flame_as_json(workspace));
	json_put(data, "findings", json_findings(&advice));
	return data;
}

/* These characters occur only in JSON's strings, where an escape means the same. */
static void print_escaped(json_object *data, FILE *out)
{
	const char *text = json_object_to_json_string_ext(data, JSON_C_TO_STRING_PLAIN);

	while (*text) {
		size_t plain = strcspn(text, "<>&");

		fwrite(text, 1, plain, out);
		text += plain;
		if (*text)
			fprintf(out, "\\u%04x", *text++);
	}
}

/* Prints the template up to `marker`, and returns what follows that. */
static const char *print_until(const char *template, const char *marker, FILE *out)
{
	const char *found = strstr(template, marker);

	fwrite(template, 1, found - template, out);
	return found + strlen(marker);
}

void html_print(struct workspace *workspace, FILE *out)
{
	json_object *data = page_data(workspace);
	const char *rest = print_until(html_template, "{{style}}", out);

	fputs(html_style, out);
	rest = print_until(rest, "{{data}}", out);
	print_escaped(data, out);
	rest = print_until(rest, "{{script}}", out);
	fputs(html_script, out);
	fputs(rest, out);
	json_object_put(data);
}
