// Command-line options of the host.
#pragma once

#include "common.h"

// Both texts live as long as the process.
RVTTI_API void rvtti_add_option(RvttiText name, RvttiText help);

// Empty when the option was not given.
RVTTI_API RvttiText rvtti_option_value(RvttiText name);
