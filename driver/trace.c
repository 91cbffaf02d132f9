// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#define CREATE_TRACE_POINTS
#include "trace.h"
