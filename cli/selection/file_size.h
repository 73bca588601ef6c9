/* Telling how large a result is, which is why most people cut a trace. */
#ifndef CLI_SELECTION_FILE_SIZE_H
#define CLI_SELECTION_FILE_SIZE_H

/* Such as " (19.3M)", until the next call; "" for NULL or for what is no regular file. */
const char *cli_file_size(const char *path);

#endif
