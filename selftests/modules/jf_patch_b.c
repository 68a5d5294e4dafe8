// SPDX-License-Identifier: GPL-2.0
#define TARGET "jft_outer"
#include "patch.h"
