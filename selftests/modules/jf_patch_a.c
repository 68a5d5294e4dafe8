// SPDX-License-Identifier: GPL-2.0
/* The first of two live patches that tests can stack; patch.h has the code. */
#define TARGET "jft_unrelated"
#include "patch.h"
