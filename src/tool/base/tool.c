// SPDX-License-Identifier: GPL-2.0
#include "tool/base/tool.h"

struct options options;
