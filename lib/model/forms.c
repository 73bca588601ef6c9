#include "model/forms.h"

#include <stdlib.h>

enum {
    MOST_IN_A_BUCKET = 12
};

static size_t keys_size(const tk_arg *list, uint32_t count)
{
    size_t size = 0;
    for (uint32_t index = 0; index < count; index++)
        size += sizeof *list + list[index].key.size + 8;
    return size;
}

/* The hash goes with the string, so later tables need not work it out for each event. */
static tk_str keep(tk_forms *forms, tk_str text)
{
    text.hash = tk_str_hash(text);
    return tk_arena_copy(&forms->arena, text);
}

static tk_form *add(tk_forms *forms, const tk_event *event, size_t bucket)
{
    size_t count = (size_t)event->arg_count + event->field_count;
    size_t own_size = forms->own_size + count * forms->own_item_size;
    size_t cost = sizeof(tk_form) + 32 + own_size + event->name.size + event->category.size +
                  keys_size(event->args, event->arg_count) +
                  keys_size(event->fields, event->field_count);
    if (cost > TK_MIN(forms->most_bytes - forms->bytes, (size_t)TK_LARGEST_FORM))
        return NULL;
    forms->bytes += cost;
    tk_form *form = tk_arena_take(&forms->arena, sizeof *form + count * sizeof(tk_arg) + own_size);
    if (!form || !TK_RESERVE(forms->list, 1) ||
        (!forms->buckets && !(forms->buckets = calloc(TK_FORM_BUCKETS, sizeof(tk_form *))))) {
        forms->arena.failed = true;
        return NULL;
    }
    tk_arg *list = (tk_arg *)(form + 1);
    *form = (tk_form){.event = {.phase = event->phase,
                                .flags = event->flags & (uint16_t)~TK_MEASURED,
                                .name = keep(forms, event->name),
                                .category = keep(forms, event->category),
                                .args = list,
                                .arg_count = event->arg_count,
                                .fields = list + event->arg_count,
                                .field_count = event->field_count},
                      .print = tk_form_print_of(event),
                      .next = forms->buckets[bucket],
                      .number = (uint32_t)forms->list.count,
                      .own = memset(list + count, 0, own_size)};
    for (size_t index = 0; index < count; index++) {
        const tk_arg *item = index < event->arg_count ? &event->args[index]
                                                      : &event->fields[index - event->arg_count];
        list[index] = (tk_arg){.key = keep(forms, item->key), .type = item->type};
        form->has_texts |= tk_type_has_text(item->type);
    }
    if (forms->arena.failed)
        return NULL;
    forms->list.items[forms->list.count++] = form;
    return forms->buckets[bucket] = form;
}

tk_form *tk_forms_get(tk_forms *forms, const tk_event *event, size_t bucket)
{
    if (!forms->buckets)
        return add(forms, event, bucket);
    tk_form_print print = tk_form_print_of(event);
    int passed = 0;
    for (tk_form **link = &forms->buckets[bucket], *form; (form = *link); link = &form->next) {
        if (tk_has_form(event, print, form)) {
            *link = form->next;
            form->next = forms->buckets[bucket];
            return forms->buckets[bucket] = form;
        }
        passed++;
    }
    return passed < MOST_IN_A_BUCKET ? add(forms, event, bucket) : NULL;
}

void tk_forms_free(tk_forms *forms)
{
    free(forms->buckets);
    free(forms->list.items);
    tk_arena_free(&forms->arena);
    *forms = (tk_forms){.most_bytes = forms->most_bytes,
                        .own_size = forms->own_size,
                        .own_item_size = forms->own_item_size};
}
