#include "fleetc/hostlist.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/numbers.h"
#include "support/text.h"

namespace fleetc {
namespace {

std::string escape_host(std::string_view literal, bool starts_name, bool ends_name, bool has_suffix = false) {
  // The parser rejects an unescaped space next to a word that contains both digits and other characters.
  const bool has_numbered_word =
      !starts_name || has_suffix || (!ends_name && !literal.ends_with(' ')) || std::ranges::any_of(literal, is_digit);
  std::string text;
  for (std::size_t i = 0; i < literal.size(); ++i) {
    const char c = literal[i];
    const bool at_edge = (i == 0 && starts_name) || (i + 1 == literal.size() && ends_name);
    if (c == '[' || c == ']' || c == ',' || c == '\\' || c == '\t' || (c == ' ' && (at_edge || has_numbered_word)))
      text += '\\';
    text += c;
  }
  return text;
}

std::size_t count_digits(std::uint64_t number) { return fmt::format_int(number).size(); }

struct NumberRange {
  std::uint64_t first;
  std::uint64_t last;
  std::size_t width;
};

std::vector<NumberRange> merge_number_ranges(std::span<const NameRun> runs) {
  std::vector<NumberRange> ranges;
  for (const NameRun& run : runs) {
    const std::uint64_t last = run.first + run.count - 1;
    if (!ranges.empty() && ranges.back().last + 1 == run.first &&
        std::max(ranges.back().width, count_digits(run.first)) == run.digits) {
      ranges.back().last = last;
    } else {
      ranges.push_back({run.first, last, run.digits});
    }
  }
  return ranges;
}

// `runs` share a prefix and a suffix.
void fold_stem(std::span<const NameRun> runs, std::vector<std::string>& hostlists) {
  const std::vector<NumberRange> ranges = merge_number_ranges(runs);
  const bool has_range = ranges.size() < count_names(runs);
  // `h100-cw` and `h200-cw` differ in a number, but nobody would write `h[100,200]-cw`.
  if (!has_range && (runs.size() == 1 || !runs.front().suffix.empty())) {
    for (const NameRun& run : runs) hostlists.push_back(escape_host(run.get_name(), true, true));
    return;
  }
  std::string text = escape_host(runs.front().prefix, true, false, !runs.front().suffix.empty()) + '[';
  for (const auto& [first, last, width] : ranges) {
    text += fmt::format("{:0{}}", first, width);
    if (last != first) text += fmt::format("-{:0{}}", last, width);
    text += ',';
  }
  text.back() = ']';
  hostlists.push_back(text + escape_host(runs.front().suffix, false, true));
}

}  // namespace

NameRun NameRun::parse_name(std::string_view name) {
  constexpr std::size_t max_digits = 18;
  std::size_t end = name.size();
  while (end > 0 && !is_digit(name[end - 1])) --end;
  std::size_t begin = end;
  while (begin > 0 && is_digit(name[begin - 1])) --begin;
  if (begin == end || end - begin > max_digits) return {std::string(name), ""};
  NameRun run{std::string(name.substr(0, begin)), std::string(name.substr(end))};
  run.first = *parse_number<std::uint64_t>(name.substr(begin, end - begin));
  run.digits = static_cast<std::uint8_t>(end - begin);
  return run;
}

std::string NameRun::get_name(std::uint32_t offset) const {
  std::string text;
  append_names(text, get_slice(offset, 1));
  return text;
}

NameRun NameRun::get_slice(std::uint32_t offset, std::uint32_t length) const {
  return {prefix, suffix, first + offset, length, digits};
}

bool NameRun::is_padded() const { return digits > count_digits(first); }

void append_run(Hostlist& hostlist, NameRun run) {
  if (!hostlist.empty()) {
    NameRun& last = hostlist.back();
    if (run.digits != 0 && last.digits == run.digits && last.first + last.count == run.first &&
        last.prefix == run.prefix && last.suffix == run.suffix) {
      last.count += run.count;
      return;
    }
  }
  hostlist.push_back(std::move(run));
}

// This is the hot path for large outputs, so it copies the first name in blocks of doubling size and then overwrites
// only the digits of each copy.
void append_names(std::string& text, const NameRun& run) {
  const std::size_t start = text.size();
  const std::size_t length = run.get_name_length();
  text.append(run.prefix).append(run.digits, '0').append(run.suffix);
  for (std::size_t copied = 1; copied < run.count; copied *= 2)
    text.append(text, start, std::min(copied, run.count - copied) * length);
  char* number_end = text.data() + start + run.prefix.size() + run.digits;
  for (std::uint32_t i = 0; i < run.count; ++i) {
    char* digit = number_end + i * length;
    for (std::uint64_t number = run.first + i; number > 0; number /= 10)
      *--digit = static_cast<char>('0' + number % 10);
  }
}

std::size_t count_names(std::span<const NameRun> runs) {
  std::size_t names = 0;
  for (const NameRun& run : runs) names += run.count;
  return names;
}

std::vector<std::string> fold_hostlists(std::span<const NameRun> runs) {
  std::vector<std::string> hostlists;
  while (!runs.empty()) {
    const NameRun& head = runs.front();
    std::size_t length = 1;
    while (length < runs.size() && head.digits != 0 && runs[length].digits != 0 && runs[length].prefix == head.prefix &&
           runs[length].suffix == head.suffix) {
      ++length;
    }
    fold_stem(runs.first(length), hostlists);
    runs = runs.subspan(length);
  }
  return hostlists;
}

}  // namespace fleetc
