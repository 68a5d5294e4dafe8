// SPDX-License-Identifier: GPL-2.0
/* The command-line options, which main.c sets. */
#include "tool/base/tool.h"

struct options options;
