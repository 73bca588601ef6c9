/* The GPU report for programs: JSON and CSV. */
#include <inttypes.h>

#include "analysis/gpu/gpu.h"
#include "report/csv.h"
#include "report/omissions.h"

static const struct {
    const char *key;
    tracekit_gpu_figure figure;
} members[] = {{"rank", TRACEKIT_GPU_RANK},
               {"device", TRACEKIT_GPU_DEVICE},
               {"step", TRACEKIT_GPU_STEP},
               {"count", TRACEKIT_GPU_COUNT},
               {"start_ns", TRACEKIT_GPU_START},
               {"span_ns", TRACEKIT_GPU_SPAN},
               {"idle_ns", TRACEKIT_GPU_IDLE},
               {"compute_ns", TRACEKIT_GPU_COMPUTE},
               {"communication_ns", TRACEKIT_GPU_COMMUNICATION},
               {"overlap_ns", TRACEKIT_GPU_OVERLAP},
               {"memory_ns", TRACEKIT_GPU_MEMORY}};

static json_t *figures_row(const void *context, size_t index)
{
    const tk_gpu *gpu = context;
    const tk_gpu_row *row = gpu->rows.items[index];
    json_t *object = json_pack("{so}", "file", tk_json_text(tk_device_file(gpu, row->device)));
    for (size_t at = 0; at < TK_COUNT(members); at++) {
        int64_t value;
        bool is_known = tracekit_gpu_row_value(row, members[at].figure, &value);
        object = tk_json_set(object, members[at].key, tk_json_int_if(is_known, value));
    }
    return object;
}

static json_t *total_row(const tk_gpu_total *total)
{
    return json_pack("{so sI sI}", "operator",
                     total->launcher.size ? tk_json_text(total->launcher) : json_null(), "count",
                     (json_int_t)total->count, "total_ns", (json_int_t)total->total);
}

static json_t *operator_row(const void *totals, size_t index)
{
    return total_row(((tk_gpu_total *const *)totals)[index]);
}

static json_t *kernel_row(const void *totals, size_t index)
{
    static const char *const classes[TK_WORK_CLASSES] = {"compute", "communication", "memory"};
    const tk_gpu_total *total = ((tk_gpu_total *const *)totals)[index];
    return tk_json_join(
        json_pack("{so ss}", "name", tk_json_text(total->name), "class", classes[total->class]),
        total_row(total));
}

static json_t *json_device(const tk_gpu *gpu, const tk_gpu_device *device)
{
    if (!device)
        return json_null();
    return json_pack("{so so so}", "file", tk_json_text(tk_device_file(gpu, device)), "rank",
                     tk_json_int_if(device->rank.is_known, device->rank.number), "device",
                     tk_json_int_if(device->has_number, device->number));
}

static json_t *wait_row(const void *context, size_t index)
{
    const tk_gpu *gpu = context;
    const tk_gpu_device *device = gpu->waiters.items[index];
    return tk_json_join(
        json_device(gpu, device),
        json_pack("{sI sI sI sI so}", "collectives", (json_int_t)device->collectives, "last",
                  (json_int_t)device->times_last, "wait_ns", (json_int_t)device->wait, "delay_ns",
                  (json_int_t)device->delay, "waits_for", json_device(gpu, device->waits_for)));
}

static json_t *input_row(const void *inputs, size_t index)
{
    const tk_gpu_input *input = (const tk_gpu_input *)inputs + index;
    return json_pack("{so sb sb sb so}", "file", tk_json_text(tk_str_from(input->file)), "has_work",
                     input->has_work, "cut", input->cut, "damaged", input->damaged, "left_out",
                     tk_json_omissions(&input->omissions));
}

void tk_gpu_write_json(const tk_gpu *gpu, tk_page *page)
{
    const tk_layout *layout = &page->layout;
    const tk_collectives *collectives = &gpu->collectives;
    tk_json_rows arrays[] = {
        {"inputs", gpu->inputs.count, input_row, gpu->inputs.items},
        {"gpu", gpu->rows.count, figures_row, gpu},
        {"waits", gpu->waiters.count, wait_row, gpu},
        {"operators", tk_rows_shown(layout, gpu->operators.count), operator_row,
         gpu->operators.items},
        {"kernels", tk_rows_shown(layout, gpu->kernels.count), kernel_row, gpu->kernels.items}};
    json_t *head = json_pack(
        "{so sI sI ss sI sI so}", "late", json_device(gpu, tk_late_device(gpu)), "collectives",
        (json_int_t)collectives->count, "unpaired", (json_int_t)collectives->unpaired, "waits_by",
        collectives->goes_by_length ? "duration" : "start", "without_launch",
        (json_int_t)gpu->without_launch, "unfinished", (json_int_t)gpu->unfinished, "left_out",
        tk_json_omissions(&gpu->omissions));
    tk_write_json(page, head, arrays, TK_COUNT(arrays));
}

void tk_gpu_write_csv(const tk_gpu *gpu, tk_page *page)
{
    tk_buffer *csv = &page->text;
    tk_buffer scratch = {0};
    tk_buffer_add_text(csv, "file");
    for (size_t at = 0; at < TK_COUNT(members); at++)
        tk_buffer_printf(csv, ",%s", members[at].key);
    tk_page_end_line(page);
    for (size_t index = 0; index < gpu->rows.count && !page->error->status; index++) {
        const tk_gpu_row *row = gpu->rows.items[index];
        tk_add_csv_text(csv, tk_device_file(gpu, row->device), &scratch);
        for (size_t at = 0; at < TK_COUNT(members); at++) {
            int64_t value;
            tk_buffer_add_byte(csv, ',');
            if (tracekit_gpu_row_value(row, members[at].figure, &value))
                tk_buffer_printf(csv, "%" PRId64, value);
        }
        csv->failed |= scratch.failed;
        tk_page_end_line(page);
    }
    tk_buffer_free(&scratch);
}
