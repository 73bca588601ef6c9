#include "formats/encoder.h"

#include "formats/fxt/encoder.h"
#include "formats/json/encoder.h"

tk_encoder *tk_encoder_new(tracekit_format format, bool sorted, const tk_options *options)
{
    options = tk_options_or_default(options);
    return format == TRACEKIT_FORMAT_FXT ? tk_fxt_encoder_new(sorted, options)
                                         : tk_json_encoder_new(format, options);
}
