#include <fmt/format.h>

#include "cli/command.h"
#include "platform/terminal.h"
#include "report/explanations.h"
#include "support/text.h"

namespace fleetc {
namespace {

ExitCode run_explain(const std::string& name) {
  if (name.empty()) {
    write_output(format_code_list());
    return ExitCode::Ok;
  }
  const std::optional<Code> code = find_code(name);
  if (!code) {
    const std::optional<std::string> suggestion = suggest_code(name);
    throw UsageError(
        fmt::format("there is no code {}; {}", quote_code(name),
                    suggestion ? fmt::format("did you mean `{}`?", *suggestion) : "`fleetc explain` lists them"));
  }
  write_output(render_explanation(*code, {should_use_color(stdout)}));
  return ExitCode::Ok;
}

}  // namespace

Command make_explain_command() {
  const auto code = std::make_shared<std::string>();
  Argument argument{"CODE", code.get(), "The name in brackets after `error`, `warning` or `note`"};
  return {"explain",
          "Say what a diagnostic means, with an example and the fix; or list the codes",
          "  fleetc explain\n  fleetc explain job-short",
          {argument},
          [code] { return run_explain(*code); }};
}

}  // namespace fleetc
