/* All that a command needs from the frame. commands/convert.c is the shortest example. */
#ifndef CLI_FRAME_CLI_H
#define CLI_FRAME_CLI_H

#include "frame/command.h"
#include "frame/inputs.h"
#include "frame/messages.h"
#include "frame/notices.h"
#include "frame/progress.h"
#include "frame/settings.h"
#include "frame/signals.h"
#include "frame/suggest.h"
#include "frame/terminal.h"
#include "frame/traces.h"
#include "frame/values.h"

#endif
