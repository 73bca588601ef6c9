/* What commands ask about the files that they read and write. */
#ifndef CLI_SELECTION_FILES_H
#define CLI_SELECTION_FILES_H

/* Such as " (19.3M)", until the next call; "" for NULL or for anything but a regular file. */
const char *cli_file_size(const char *path);

#endif
