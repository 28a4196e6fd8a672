// A range of text that a diagnostic can point to.
#pragma once

#include "support/yaml.h"

namespace fleetc::github {

// A node of a workflow, or a byte range of a scalar's text. Mapping that to file offsets requires a scan, which is
// deferred to `get_span`. The value of an `assume`, or a file that a step reads, has no node.
struct Excerpt {
  const YamlDocument* yaml = nullptr;
  const YamlNode* node = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
  const Located<std::string>* assumed = nullptr;

  static Excerpt make_whole(const YamlDocument& yaml, const YamlNode& node) {
    return {&yaml, &node, 0, node.get_text().size()};
  }
  static Excerpt make_whole(const Located<std::string>& assumed) {
    return {.end = assumed.value.size(), .assumed = &assumed};
  }
  Excerpt make_slice(std::size_t offset, std::size_t size) const {
    return {yaml, node, begin + offset, begin + offset + size, assumed};
  }
  std::string_view get_text() const {
    return (assumed != nullptr ? std::string_view(assumed->value) : node->get_text()).substr(begin, end - begin);
  }
  Span get_span() const {
    if (assumed != nullptr) {
      const Span span = assumed->location.span;
      const bool is_verbatim = span.end - span.begin == assumed->value.size() && begin < end;
      return is_verbatim ? Span::from_offsets(span.file, span.begin + begin, span.begin + end) : span;
    }
    return begin == end ? node->get_span() : yaml->locate_substring(*node, begin, end);
  }
  // Returns the span of the whole node at its use, which for an alias is the `*alias`.
  Span get_use_span() const { return assumed != nullptr ? assumed->location.span : node->get_use_span(); }
};

// An error for which GitHub rejects a workflow.
struct ValidationError {
  Excerpt excerpt;
  std::string message;
  std::string help;
  // It is caused by an empty value, which a run-time condition may exclude.
  bool may_be_guarded = false;

  Diagnostic& report_error(Diagnostics& diagnostics) const {
    return diagnostics.add_diagnostic(Code::WorkflowInvalid, excerpt.get_span(), "", message).set_help(help);
  }
};

}  // namespace fleetc::github
