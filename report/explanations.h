// The diagnostics reference, as built into the program from docs/diagnostics.
#pragma once

#include <string>
#include <string_view>

#include "fleetc/codes.h"
#include "report/document.h"

namespace fleetc {

// The Markdown under the code's heading. Its first paragraph says what the code means.
std::string_view get_explanation(Code code);
// That paragraph, on one line.
std::string get_code_meaning(Code code);
// Its first sentence, without the full stop.
std::string get_code_summary(Code code);

// The output of `fleetc explain` and of `fleetc explain CODE`.
std::string format_code_list();
std::string render_explanation(Code code, const Painter& paint);

}  // namespace fleetc
