#include "fleetc/source.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace fleetc {
namespace {

// Character counts are cached per block, so that computing a column takes constant time on long lines.
constexpr std::size_t block_bytes = 256;

}  // namespace

SourceFile::SourceFile(std::string path, std::string bytes)
    : path_(std::move(path)), bytes_(std::move(bytes)), text_(strip_byte_order_mark(bytes_)) {}

SourceFile::SourceFile(std::string path, std::string_view static_text) : path_(std::move(path)), text_(static_text) {}

const std::vector<std::uint32_t>& SourceFile::get_line_starts() const {
  if (!line_starts_.empty()) return line_starts_;
  line_starts_.push_back(0);
  for (std::size_t end = text_.find('\n'); end != std::string_view::npos; end = text_.find('\n', end + 1)) {
    line_starts_.push_back(static_cast<std::uint32_t>(end + 1));
  }
  std::size_t characters = 0;
  for (std::size_t start = 0; start <= text_.size(); start += block_bytes) {
    characters_before_block_.push_back(static_cast<std::uint32_t>(characters));
    characters += count_code_points(text_.substr(start, block_bytes));
  }
  return line_starts_;
}

Position SourceFile::position(std::uint32_t offset) const {
  offset = std::min(offset, static_cast<std::uint32_t>(text_.size()));
  const auto& starts = get_line_starts();
  const auto line = static_cast<std::uint32_t>(std::ranges::upper_bound(starts, offset) - starts.begin());
  const auto count_characters_before = [this](std::size_t end) {
    const std::size_t block = end / block_bytes;
    return characters_before_block_[block] + count_code_points(text_.substr(block * block_bytes, end % block_bytes));
  };
  return {line, static_cast<std::uint32_t>(count_characters_before(offset) -
                                           count_characters_before(get_line_start(line)) + 1)};
}

std::uint32_t SourceFile::get_line_count() const { return static_cast<std::uint32_t>(get_line_starts().size()); }

std::uint32_t SourceFile::get_line_start(std::uint32_t line) const { return get_line_starts()[line - 1]; }

std::string_view SourceFile::get_line(std::uint32_t line) const {
  const std::size_t end = line < get_line_count() ? get_line_start(line + 1) - 1 : text_.size();
  std::string_view text = text_.substr(get_line_start(line), end - get_line_start(line));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

FileId Sources::add_file(std::string path, std::string bytes) {
  return files_.add_row(std::make_unique<SourceFile>(std::move(path), std::move(bytes)));
}

void Sources::mask_span(Span span) {
  SourceFile& file = *files_[span.file];
  char* const text = file.bytes_.data() + (file.bytes_.size() - file.text_.size());
  // Each character is replaced by one of the same UTF-8 length, so that offsets and columns do not change.
  constexpr auto masks = std::to_array<std::string_view>({"*", "\u00b7", "\u2217", "\U0001f7b0"});
  for (std::size_t offset = span.begin; offset < span.end;) {
    std::size_t length = 1;
    while (length < masks.size() && offset + length < span.end && is_continuation_byte(text[offset + length])) ++length;
    if (length > 1 || !std::string_view(" \t\r\n").contains(text[offset]))
      std::ranges::copy(masks.at(length - 1), text + offset);
    offset += length;
  }
  file.line_starts_.clear();
  file.characters_before_block_.clear();
}

FileId Sources::add_static_file(std::string path, std::string_view static_text) {
  return files_.add_row(std::make_unique<SourceFile>(std::move(path), static_text));
}

}  // namespace fleetc
