// Wraps libyaml's parser, converting its marks to byte offsets and its errors to diagnostics.
#pragma once

#include <yaml.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "fleetc/diagnostics.h"

namespace fleetc {

class YamlEvents {
 public:
  // `text` is valid UTF-8, and must outlive this.
  YamlEvents(std::string_view text, FileId file);
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents();

  // The event is valid until the next call. Returns null for invalid YAML; `report_error` then reports the cause.
  const yaml_event_t* read_event();
  void report_error(Code code, Diagnostics& diagnostics) const;
  std::size_t get_offset(const yaml_mark_t& mark) const;

 private:
  struct ParseError {
    Span span;
    std::string message;
    std::string help;
  };

  std::optional<ParseError> diagnose_common_error() const;

  std::string_view text_;
  FileId file_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  // libyaml counts characters, not bytes. This holds the character index of each UTF-8 continuation byte.
  std::vector<std::uint32_t> continuation_indices_;
  Span last_quoted_;
};

}  // namespace fleetc
