// Compares an output with the file at its path by content, and decides what replacing that file would lose.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/plugin/output_content.h"
#include "fleetc/outputs.h"

namespace fleetc {

// One parsed version of an output file.
struct OutputVersion {
  OutputContent content;  // Has only `header_source` if there is a `parse_error`.
  std::optional<std::string> parse_error;
};

// Parses both texts once. `output` must outlive it.
class OutputComparison {
 public:
  // `old_bytes` is absent if the file does not exist.
  OutputComparison(const Output& output, std::optional<std::string> old_bytes);

  const Output& get_output() const { return *output_; }
  const std::optional<std::string>& get_old_bytes() const { return old_bytes_; }
  // True if the file has the header, entries and comments of the output, in any layout.
  bool is_up_to_date() const;
  // See `judge_replacement`.
  Replacement judge_replacement(const Compilation& compilation, std::optional<std::string_view> previous_bytes) const;

 private:
  const Output* output_;
  std::optional<std::string> old_bytes_;
  std::vector<OutputVersion> old_versions_;  // Two if the file has merge conflict markers.
  OutputVersion new_version_;
};

// One comparison for each output that is not up to date. Equal bytes are not parsed. Throws FileError.
std::vector<OutputComparison> compare_outputs(const std::vector<Output>& outputs, const FileSystem& files);

}  // namespace fleetc
