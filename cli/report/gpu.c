#include "report/gpu.h"

#include <tracekit/gpu.h>

#include "frame/cli.h"
#include "report/figures.h"
#include "report/page.h"

int cli_report_gpu(int count, char **operands, const tracekit_layout *layout)
{
    if (cli_refuse_grouping("--gpu", 0) != CLI_DONE)
        return CLI_TROUBLE;
    tracekit_layout_format format = cli_layout_format();
    if (format != TRACEKIT_LAYOUT_TEXT && format != TRACEKIT_LAYOUT_MARKDOWN &&
        format != TRACEKIT_LAYOUT_JSON && format != TRACEKIT_LAYOUT_CSV)
        return cli_usage_error("--gpu writes text, json, csv or markdown");

    tracekit_gpu *gpu = tracekit_gpu_new();
    cli_inputs inputs;
    int status = cli_list_traces(CLI_OPERANDS(count, operands), &inputs);
    for (size_t at = 0; at < inputs.count && status == CLI_DONE; at++) {
        bool is_last_chance = at + 1 == inputs.count && tracekit_gpu_row_count(gpu) == 0;
        tracekit_source *source;
        status = cli_read_selected(inputs.items[at].path, is_last_chance, &source);
        if (status == CLI_DONE) {
            tracekit_status added = tracekit_gpu_add(gpu, source);
            status = cli_report(added, tracekit_gpu_message(gpu));
        }
    }
    if (status == CLI_DONE) {
        tracekit_status written = tracekit_gpu_write(gpu, layout, cli_write_report, NULL);
        status = cli_finish_report(written, tracekit_gpu_message(gpu));
    }
    cli_free_inputs(&inputs);
    tracekit_gpu_free(gpu);
    return status;
}
