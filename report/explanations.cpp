#include "report/explanations.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "support/text.h"

namespace fleetc {
namespace {

// Converts `markdown` for a terminal: each fenced block is indented below its file name.
std::string strip_fences(std::string_view markdown, const Painter& paint) {
  std::string text;
  bool fenced = false;
  while (!markdown.empty()) {
    const std::string_view line = take_line(markdown);
    if (!line.starts_with("```")) {
      text.append(fenced && !line.empty() ? "    " : "").append(line).append("\n");
      continue;
    }
    fenced = !fenced;
    const std::vector<std::string_view> quoted = split_text(line, '"');
    if (quoted.size() > 1) text += paint(Style::Dim, fmt::format("  {}:", quoted[1])) + '\n';
    if (line == "```fleet") text += paint(Style::Dim, "  main.fleet:") + '\n';
  }
  return text;
}

}  // namespace

std::string_view get_explanation(Code code) {
  using std::string_view_literals::operator""sv;
  const std::initializer_list<std::pair<std::string_view, std::string_view>> pages = {
#include "diagnostics_reference.inc"
  };
  const std::string heading = fmt::format("\n## {}\n", info(code).name);
  for (const auto& [file, page] : pages) {
    const std::size_t start = page.find(heading);
    if (start == std::string_view::npos) continue;
    const std::string_view rest = page.substr(start + heading.size());
    return trim_whitespace(rest.substr(0, rest.find("\n## ")));
  }
  return {};
}

std::string get_code_meaning(Code code) {
  const std::string_view section = get_explanation(code);
  std::string meaning(section.substr(0, section.find("\n\n")));
  std::ranges::replace(meaning, '\n', ' ');
  return meaning;
}

std::string get_code_summary(Code code) {
  const std::string meaning = get_code_meaning(code) + ' ';
  return meaning.substr(0, meaning.find(". "));
}

std::string format_code_list() {
  std::string text;
  for (const CodeInfo& code : get_all_codes()) {
    text += fmt::format("{:20} {:8} {}\n", code.name, to_string(code.severity), get_code_summary(code.code));
  }
  return text;
}

std::string render_explanation(Code code, const Painter& paint) {
  return fmt::format("{} ({}{})\n\n{}", paint(Style::Bold, info(code).name), to_string(info(code).severity),
                     info(code).raised_by == stage::unwaivable ? ", cannot be waived" : "",
                     strip_fences(get_explanation(code), paint));
}

}  // namespace fleetc
