/* Draws a flame graph. The picture is whole without flame.js, which adds zoom and search. */
#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "report/figures.h"
#include "report/flame.h"
#include "report/width.h"
#include "report/xml.h"

extern const unsigned char tk_flame_script[];

/* In pixels. */
enum {
    PAGE_WIDTH = 1200,
    MARGIN = 10,
    GRAPH_WIDTH = PAGE_WIDTH - 2 * MARGIN,
    ROW_HEIGHT = 18,
    BASELINE = 13,
    PADDING = 3,
    TITLE_HEIGHT = 36,
    SWATCH_WIDTH = 100
};

static const double column_width = 7.25; /* of the monospace fonts at 12 pixels */

/* These keep the file small, whatever the trace. */
enum {
    FEW_FRAMES = 3000, /* so many are drawn also below a pixel, for the zoom */
    MOST_FRAMES = 10000,
    NAME_HEAD = 300, /* bytes */
    NAME_TAIL = 100
};

typedef struct weights {
    double sides[TK_FLAME_SIDES];
} weights;

/* A frame that is drawn, or all the children of one that are too narrow for that. */
typedef struct box {
    weights total;
    double left; /* as a weight */
    double used; /* by the boxes under it */
    uint32_t frame;
    uint32_t parent; /* a box, which comes earlier */
    uint32_t depth;
    uint32_t joined; /* how many narrow frames it stands for */
} box;

typedef struct drawing {
    const tk_flame *flame;
    const tk_flame_style *style;
    tk_page *page;
    TK_ARRAY(box) boxes;
    double whole;
    size_t left_out;
    bool is_capped; /* some of those were wide enough */
    uint32_t depth;
    size_t top; /* of the next line */
    tk_buffer text;
} drawing;

static bool shows_change(const drawing *graph)
{
    return graph->style->runs[1] != 0;
}

static double sum_of(weights both)
{
    return both.sides[0] + both.sides[1];
}

static void add_weights(weights *sum, weights more)
{
    for (size_t side = 0; side < TK_FLAME_SIDES; side++)
        sum->sides[side] += more.sides[side];
}

static weights self_of(const drawing *graph, size_t frame)
{
    weights self;
    for (size_t side = 0; side < TK_FLAME_SIDES; side++)
        self.sides[side] = graph->flame->frames.items[frame].self[side] /
                           (double)TK_MAX(graph->style->runs[side], 1);
    return self;
}

static double pixels(const drawing *graph, double weight)
{
    return weight / graph->whole * GRAPH_WIDTH;
}

/* The widest first, and so a parent before its children. */
static int compare_boxes(const void *a, const void *b)
{
    const box *left = a;
    const box *right = b;
    if (sum_of(left->total) != sum_of(right->total))
        return sum_of(left->total) > sum_of(right->total) ? -1 : 1;
    return (left->frame > right->frame) - (left->frame < right->frame);
}

static bool choose_frames(drawing *graph, weights *totals)
{
    size_t count = graph->flame->frames.count;
    for (size_t frame = count; frame-- > 0;) {
        add_weights(&totals[frame], self_of(graph, frame));
        if (frame)
            add_weights(&totals[graph->flame->frames.items[frame].parent], totals[frame]);
    }
    graph->whole = sum_of(totals[0]);
    size_t most = TK_MIN(tk_rows_shown(&graph->page->layout, count), MOST_FRAMES) + 1;
    double narrowest = count <= FEW_FRAMES ? 0.001 : 1;
    for (uint32_t frame = 0; frame < count; frame++) {
        if (sum_of(totals[frame]) <= 0)
            continue;
        graph->left_out++;
        if (pixels(graph, sum_of(totals[frame])) >= narrowest &&
            !TK_PUSH(graph->boxes, (box){.total = totals[frame], .frame = frame}))
            return false;
    }
    if (graph->boxes.count)
        qsort(graph->boxes.items, graph->boxes.count, sizeof(box), compare_boxes);
    graph->is_capped = graph->boxes.count > most;
    graph->boxes.count = TK_MIN(graph->boxes.count, most);
    graph->left_out -= graph->boxes.count;
    return true;
}

static void place(drawing *graph, box *child, uint32_t parent)
{
    box *above = &graph->boxes.items[parent];
    child->parent = parent;
    child->depth = above->depth + 1;
    child->left = above->left + above->used;
    above->used += sum_of(child->total);
    graph->depth = TK_MAX(graph->depth, child->depth);
}

/* Narrow frames get one box together, or their time would look like their parent's own. */
static bool place_boxes(drawing *graph, const weights *totals, uint32_t *box_of)
{
    const tk_flame_frame *frames = graph->flame->frames.items;
    uint32_t shown = (uint32_t)graph->boxes.count;
    box *narrow = calloc((size_t)shown + 1, sizeof *narrow);
    if (!narrow)
        return false;
    for (uint32_t at = 1; at < shown; at++) {
        box *child = &graph->boxes.items[at];
        box_of[child->frame] = at;
        place(graph, child, box_of[frames[child->frame].parent]);
    }
    for (size_t frame = 1; frame < graph->flame->frames.count; frame++) {
        uint32_t parent = frames[frame].parent;
        if (!box_of[frame] && (!parent || box_of[parent]) && sum_of(totals[frame]) > 0) {
            add_weights(&narrow[box_of[parent]].total, totals[frame]);
            narrow[box_of[parent]].joined++;
        }
    }
    bool has_room = true;
    for (uint32_t at = 0; at < shown && has_room; at++) {
        if (pixels(graph, sum_of(narrow[at].total)) >= 1) {
            place(graph, &narrow[at], at);
            has_room = TK_PUSH(graph->boxes, narrow[at]);
        }
    }
    free(narrow);
    return has_room;
}

static bool lay_out(drawing *graph)
{
    weights *totals = calloc(graph->flame->frames.count, sizeof *totals);
    uint32_t *box_of = calloc(graph->flame->frames.count, sizeof *box_of);
    bool done =
        totals && box_of && choose_frames(graph, totals) && place_boxes(graph, totals, box_of);
    free(totals);
    free(box_of);
    return done;
}

static void add_box_name(tk_buffer *text, const drawing *graph, const box *shown)
{
    if (shown->joined) {
        tk_add_counted(text, shown->joined, "narrow frame", "narrow frames");
        return;
    }
    const tk_flame *flame = graph->flame;
    tk_str name = shown->frame
                      ? flame->names.entries.items[flame->frames.items[shown->frame].name].key
                      : TK_STR("all");
    if (name.size > NAME_HEAD + NAME_TAIL) {
        size_t tail = tk_utf8_prefix(name, name.size - NAME_TAIL).size;
        tk_add_name(text, tk_utf8_prefix(name, NAME_HEAD));
        tk_buffer_add_text(text, "\xe2\x80\xa6");
        name = tk_str_of(name.data + tail, name.size - tail);
    }
    tk_add_name(text, name);
}

static void add_weight(tk_buffer *text, const drawing *graph, double weight)
{
    if (graph->style->is_time) {
        tk_add_length(text, tk_round_clamped(weight));
    } else {
        tk_add_short_real(text, weight);
        tk_buffer_add_text(text, weight == 1 ? " sample" : " samples");
    }
}

static void add_change(tk_buffer *text, weights both)
{
    double change = both.sides[1] - both.sides[0];
    if (both.sides[0] > 0 && both.sides[1] > 0) {
        tk_buffer_add_text(text, change > 0 ? "+" : change < 0 ? "-" : "");
        tk_add_percent(text, change / both.sides[0]);
    } else {
        tk_buffer_add_text(text, change > 0 ? "new" : "gone");
    }
}

static void add_figures(tk_buffer *text, const drawing *graph, const char *title, weights both)
{
    if (sum_of(both) <= 0)
        return;
    tk_buffer_printf(text, "\n%s ", title);
    add_weight(text, graph, both.sides[0]);
    if (shows_change(graph)) {
        tk_buffer_add_text(text, " to ");
        add_weight(text, graph, both.sides[1]);
        tk_buffer_add_text(text, " (");
        add_change(text, both);
    } else {
        tk_buffer_add_text(text, " (");
        tk_add_percent(text, both.sides[0] / graph->whole);
    }
    tk_buffer_add_byte(text, ')');
}

/* Grey turns to red for growth and to blue for the opposite, fully so at a factor of two. */
static unsigned color_of_change(weights both)
{
    static const double grey[] = {226, 226, 226};
    static const double red[] = {248, 96, 80};
    static const double blue[] = {88, 152, 248};
    double least = fmin(both.sides[0], both.sides[1]);
    double strength = least > 0 ? fmin(log2(fmax(both.sides[0], both.sides[1]) / least), 1) : 1;
    const double *full = both.sides[1] > both.sides[0] ? red : blue;
    unsigned color = 0;
    for (size_t at = 0; at < TK_COUNT(grey); at++)
        color = color << 8 | (unsigned)lround(grey[at] + (full[at] - grey[at]) * strength);
    return color;
}

/* A name has the same warm colour in every graph. */
static unsigned color_of_box(const drawing *graph, const box *shown, tk_str name)
{
    if (shows_change(graph))
        return color_of_change(shown->total);
    if (!shown->frame) /* the root, or narrow frames */
        return 0xe2e2e2;
    uint32_t hash = tk_str_hash(name);
    return (240 + hash % 16) << 16 | (135 + (hash >> 4) % 90) << 8 | (70 + (hash >> 16) % 50);
}

/* With enough digits for the narrowest box to fill the graph. */
static void add_attribute(tk_buffer *svg, const char *name, double value)
{
    long units = lround(value * 1e6);
    tk_buffer_printf(svg, " %s=\"%ld.%06ld\"", name, units / 1000000, units % 1000000);
}

/* The change follows the name only where both fit. */
static void add_label(tk_buffer *svg, tk_str name, tk_str change, double width)
{
    size_t room = (size_t)(fmax(width - 2 * PADDING, 0) / column_width);
    if (tk_text_width(name) <= room) {
        tk_add_xml(svg, name);
        tk_add_xml(svg, tk_text_width(name) + change.size <= room ? change : TK_STR(""));
    } else if (room >= 3) {
        tk_add_xml(svg, tk_text_head(name, room - 1));
        tk_buffer_add_text(svg, "\xe2\x80\xa6");
    }
}

/* flame.js takes a box's name from the first line of its title. */
static void write_box(drawing *graph, const box *shown)
{
    tk_buffer *text = &graph->text;
    text->size = 0;
    if (shows_change(graph)) {
        tk_buffer_add_byte(text, ' ');
        add_change(text, shown->total);
    }
    size_t name_start = text->size;
    add_box_name(text, graph, shown);
    size_t name_end = text->size;
    add_figures(text, graph, "total", shown->total);
    if (!shown->joined)
        add_figures(text, graph, "self", self_of(graph, shown->frame));
    if (text->failed)
        return;
    tk_str change = tk_str_of(text->data, name_start);
    tk_str name = tk_str_of(text->data + name_start, name_end - name_start);
    double left = MARGIN + pixels(graph, shown->left);
    double width = pixels(graph, sum_of(shown->total));
    size_t top = graph->top + (size_t)shown->depth * ROW_HEIGHT;

    tk_buffer *svg = &graph->page->text;
    tk_buffer_printf(svg, "<g data-parent=\"%u\"", (unsigned)shown->parent);
    if (shown->joined || width < 1)
        tk_buffer_printf(svg, " class=\"%s\"", shown->joined ? "narrow" : "thin");
    if (change.size)
        tk_buffer_printf(svg, " data-change=\"%.*s\"", TK_STR_ARGS(change));
    tk_buffer_add_text(svg, "><title>");
    tk_add_xml(svg, tk_str_of(name.data, text->size - name_start));
    tk_buffer_add_text(svg, "</title><rect");
    add_attribute(svg, "x", left);
    add_attribute(svg, "width", width);
    tk_buffer_printf(svg, " y=\"%zu\" height=\"%d\" fill=\"#%06x\"/><text x=\"%ld\" y=\"%zu\">",
                     top, ROW_HEIGHT - 1, color_of_box(graph, shown, name), lround(left) + PADDING,
                     top + BASELINE);
    add_label(svg, name, change, width);
    tk_buffer_add_text(svg, "</text></g>");
    tk_page_end_line(graph->page);
}

static void finish_caption(const drawing *graph, tk_buffer *words)
{
    if (graph->boxes.count == 0)
        tk_buffer_add_text(words, " There is nothing to draw.");
    else if (shows_change(graph))
        tk_buffer_add_text(words, " A frame is as wide as its before and after together.");
    if (graph->style->runs[0] > 1 || graph->style->runs[1] > 1)
        tk_buffer_add_text(words, " The figures are means of the runs.");
    if (graph->left_out == 0)
        return;
    tk_buffer_add_byte(words, ' ');
    tk_add_counted(words, graph->left_out, "frame is", "frames are");
    tk_buffer_printf(words, " %s, and so counted but not drawn.",
                     graph->is_capped ? "narrower than the rest" : "narrower than a pixel");
}

/* Adds it to `svg`, since the size of the page comes first and depends on its lines. */
static void add_caption(drawing *graph, tk_buffer *svg)
{
    tk_buffer *words = &graph->page->words;
    finish_caption(graph, words);
    for (size_t at = 0; at < words->size; graph->top += ROW_HEIGHT) {
        tk_str line = tk_first_line(tk_str_of(words->data + at, words->size - at),
                                    (size_t)(GRAPH_WIDTH / column_width));
        tk_buffer_printf(svg, "<text class=\"caption\" x=\"%d\" y=\"%zu\">", MARGIN,
                         graph->top + BASELINE);
        tk_add_xml(svg, line);
        tk_buffer_add_text(svg, "</text>\n");
        at += line.size + 1;
    }
    svg->failed |= words->failed;
    graph->top += MARGIN;
}

static void add_legend(drawing *graph, tk_buffer *svg)
{
    static const struct {
        const char *label;
        double after;
    } swatches[] = {{"half or less", 0.5}, {"-25%", 0.75}, {"-10%", 0.9},       {"the same", 1},
                    {"+10%", 1.1},         {"+40%", 1.4},  {"twice or more", 2}};
    for (size_t at = 0; at < TK_COUNT(swatches); at++) {
        size_t left = MARGIN + at * SWATCH_WIDTH;
        tk_buffer_printf(svg,
                         "<rect x=\"%zu\" y=\"%zu\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>"
                         "<text x=\"%zu\" y=\"%zu\" text-anchor=\"middle\">%s</text>\n",
                         left, graph->top, SWATCH_WIDTH, ROW_HEIGHT - 1,
                         color_of_change((weights){{1, swatches[at].after}}),
                         left + SWATCH_WIDTH / 2, graph->top + BASELINE, swatches[at].label);
    }
    graph->top += ROW_HEIGHT + MARGIN;
}

static void write_head(drawing *graph)
{
    add_caption(graph, &graph->text);
    if (shows_change(graph))
        add_legend(graph, &graph->text);
    size_t height = graph->top + ((size_t)graph->depth + 1) * ROW_HEIGHT + MARGIN;
    tk_buffer *svg = &graph->page->text;
    tk_buffer_printf(svg,
                     TK_XML_DECLARATION
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
                     "viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"12\">\n"
                     "<style>\n"
                     "text { white-space: pre }\n"
                     ".caption, .narrow text { fill: #444 }\n"
                     ".narrow text { font-style: italic }\n"
                     "#frames rect { stroke: #fff; stroke-width: 0.4 }\n"
                     "#frames .thin rect { stroke: none }\n"
                     "#frames g:hover rect { stroke: #000; stroke-width: 1 }\n"
                     "</style>\n"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                     "<text x=\"%d\" y=\"24\" font-size=\"17\" font-weight=\"bold\">%s</text>\n",
                     PAGE_WIDTH, height, PAGE_WIDTH, height, MARGIN, graph->style->title);
    tk_buffer_add_str(svg, tk_buffer_str(&graph->text));
}

void tk_flame_write(const tk_flame *flame, const tk_flame_style *style, tk_page *page)
{
    drawing graph = {.flame = flame, .style = style, .page = page, .top = TITLE_HEIGHT};
    if (!flame->failed && lay_out(&graph)) {
        write_head(&graph);
        tk_buffer_add_text(&page->text, "<g id=\"frames\">\n");
        for (size_t at = 0; at < graph.boxes.count && !page->error->status; at++)
            write_box(&graph, &graph.boxes.items[at]);
        tk_buffer_printf(&page->text, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
                         (const char *)tk_flame_script);
        page->text.failed |= graph.text.failed;
    } else {
        tk_fail_memory(page->error);
    }
    free(graph.boxes.items);
    tk_buffer_free(&graph.text);
}
