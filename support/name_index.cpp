#include "support/name_index.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

#include "support/text.h"

namespace fleetc {
namespace {

constexpr std::size_t max_edits = 3;
constexpr std::size_t max_name_length = 256;

// Returns the case-insensitive edit distance, up to `max_distance + 1`. A transposition counts as one edit.
std::size_t compute_edit_distance(std::string_view a, std::string_view b, std::size_t max_distance) {
  const auto equal_chars = [](char x, char y) { return fold_case(x) == fold_case(y); };
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > max_distance) return max_distance + 1;
  while (!a.empty() && !b.empty() && equal_chars(a.front(), b.front())) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && equal_chars(a.back(), b.back())) a.remove_suffix(1), b.remove_suffix(1);
  if (a.empty() || b.empty()) return a.size() + b.size();
  if (max_distance == 0) return 1;
  std::size_t best = max_distance;
  const auto try_edit = [&](std::size_t from_a, std::size_t from_b) {
    if (best > 0) best = std::min(best, compute_edit_distance(a.substr(from_a), b.substr(from_b), best - 1));
  };
  try_edit(1, 1);
  try_edit(1, 0);
  try_edit(0, 1);
  if (a.size() > 1 && b.size() > 1 && equal_chars(a[0], b[1]) && equal_chars(a[1], b[0])) try_edit(2, 2);
  return best + 1;
}

// A sequence of letters or a sequence of digits.
struct NameToken {
  std::string text;             // In lower case, and without leading zeros.
  bool is_near_number = false;  // It is a number or is adjacent to one.
};

std::vector<NameToken> tokenize_name(std::string_view name) {
  const auto is_in_word = [](char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; };
  std::vector<NameToken> tokens;
  for (std::size_t offset = 0; offset < name.size();) {
    const bool is_number = is_digit(name[offset]);
    std::size_t end = offset;
    while (end < name.size() && (is_number ? is_digit(name[end]) : is_in_word(name[end]))) ++end;
    const bool is_near_number =
        is_number || (offset > 0 && is_digit(name[offset - 1])) || (end < name.size() && is_digit(name[end]));
    while (is_number && offset + 1 < end && name[offset] == '0') ++offset;
    if (end > offset) tokens.push_back({fold_case(name.substr(offset, end - offset)), is_near_number});
    offset = std::max(end, offset + 1);
  }
  return tokens;
}

bool is_architecture_word(std::string_view word) {
  return word == "arm" || word == "aarch" || word == "amd" || word == "intel" || word == "x";
}

bool is_hardware_word(std::string_view word) {
  constexpr auto words =
      std::to_array<std::string_view>({"lin", "win", "cpu", "gpu", "hpu", "npu", "tpu", "xpu", "cpus", "gpus", "tpus",
                                       "large", "xlarge", "xxlarge", "small", "xsmall"});
  return is_architecture_word(word) || std::ranges::contains(words, word);
}

// Whether `input` can be a typo of `candidate`. A different number, model letter (`h100`, `a100`) or word is not.
bool is_possible_typo(const NameToken& input, const NameToken& candidate) {
  if (input.text == candidate.text || input.text + 's' == candidate.text || input.text == candidate.text + 's')
    return input.text == candidate.text || !candidate.is_near_number || is_hardware_word(candidate.text);
  if (is_digit(input.text.front()) || is_digit(candidate.text.front())) return false;
  if (is_hardware_word(input.text) && is_hardware_word(candidate.text)) return false;
  constexpr std::size_t max_code_length = 2;
  if (candidate.is_near_number && std::min(input.text.size(), candidate.text.size()) <= max_code_length)
    return std::ranges::is_permutation(input.text, candidate.text);
  const std::size_t max_distance = std::clamp<std::size_t>(input.text.size() / 3, 1, max_edits);
  return compute_edit_distance(input.text, candidate.text, max_distance) <= max_distance;
}

// A fast test that distinguishes most numbered names.
bool have_same_digits(std::string_view a, std::string_view b) {
  const auto take_digit = [](std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_of("123456789"), text.size()));
    const char digit = text.empty() ? '0' : text.front();
    text.remove_prefix(text.empty() ? 0 : 1);
    return digit;
  };
  while (!a.empty() || !b.empty()) {
    if (take_digit(a) != take_digit(b)) return false;
  }
  return true;
}

bool is_possible_typo(std::string_view input, std::string_view candidate) {
  if (!have_same_digits(input, candidate)) return false;
  const std::vector<NameToken> input_tokens = tokenize_name(input);
  const std::vector<NameToken> candidate_tokens = tokenize_name(candidate);
  if (input_tokens.size() == candidate_tokens.size())
    return std::ranges::equal(input_tokens, candidate_tokens,
                              [](const NameToken& a, const NameToken& b) { return is_possible_typo(a, b); });
  // A separator is missing or misplaced.
  const auto remove_separators = [](std::string_view name) {
    std::string text = fold_case(name);
    std::erase_if(text, [](char c) { return !is_letter(c) && !is_digit(c); });
    return text;
  };
  const std::size_t max_distance =
      std::ranges::any_of(input, is_digit) || std::ranges::any_of(candidate, is_digit) ? 0 : 1;
  return compute_edit_distance(remove_separators(input), remove_separators(candidate), max_distance) <= max_distance;
}

// Whether `candidate` is `input` with a qualifier prefix, such as `aws.p5.48xlarge` for `p5.48xlarge`.
bool adds_qualifier(std::string_view candidate, std::string_view input) {
  if (candidate.size() <= input.size() || !candidate.ends_with(input)) return false;
  return candidate.find_first_of(":.") == candidate.size() - input.size() - 1;
}

// Whether `input` is a model and `candidate` is a variant of it, such as `a100-40gb` for `a100`.
bool adds_variant(std::string_view candidate, std::string_view input) {
  return candidate.starts_with(input) && candidate[input.size()] == '-' && std::ranges::any_of(input, is_digit) &&
         std::ranges::none_of(tokenize_name(candidate.substr(input.size())), is_hardware_word, &NameToken::text) &&
         !input.contains('-');
}

// Breaks a tie in edit distance: by the longer common prefix with `input`, and then in byte order.
bool is_closer(std::string_view a, std::string_view b, std::string_view input) {
  const auto count_unshared = [input](std::string_view name) {
    return input.end() - std::ranges::mismatch(input, name).in1;
  };
  return std::pair(count_unshared(a), a) < std::pair(count_unshared(b), b);
}

bool is_less_reversed(std::string_view a, std::string_view b) {
  return std::ranges::lexicographical_compare(std::views::reverse(a), std::views::reverse(b));
}

template <class Less, class Matches>
std::span<const std::uint32_t> find_range(std::vector<std::uint32_t>& order, const std::vector<std::string_view>& names,
                                          std::string_view text, bool only_matches, Less less, Matches matches) {
  if (order.size() != names.size()) {
    order.resize(names.size());
    std::ranges::iota(order, 0U);
    std::sort(order.begin(), order.end(), [&](auto a, auto b) { return less(names[a], names[b]); });
  }
  const auto first = std::partition_point(order.begin(), order.end(), [&](auto i) { return less(names[i], text); });
  if (only_matches) return {first, std::partition_point(first, order.end(), [&](auto i) { return matches(names[i]); })};
  constexpr std::ptrdiff_t neighbours = 12;
  return {first - std::min(neighbours, first - order.begin()), first + std::min(neighbours, order.end() - first)};
}

std::optional<std::string> find_closest(std::string_view input, std::span<const std::string_view> candidates,
                                        bool only_typos) {
  if (input.size() > max_name_length) return std::nullopt;
  const std::size_t max_distance = std::min(max_edits, input.size() == 2 ? 1 : input.size() / 3);
  std::optional<std::string_view> best;
  std::size_t best_score = 2 * max_distance + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate == input) continue;
    // Distances are doubled, so that a missing qualifier or variant ranks between a change of case and one edit.
    const bool is_extension = adds_qualifier(candidate, input) || adds_variant(candidate, input);
    const std::size_t score = is_extension ? 1 : 2 * compute_edit_distance(input, candidate, best_score / 2);
    const bool is_best = score < best_score || (score == best_score && (!best || is_closer(candidate, *best, input)));
    if (is_best && (!only_typos || is_extension || is_possible_typo(input, candidate))) {
      best = candidate;
      best_score = score;
    }
  }
  return best ? std::optional<std::string>(*best) : std::nullopt;
}

}  // namespace

std::optional<std::string> suggest_name(std::string_view input, std::span<const std::string_view> candidates) {
  return find_closest(input, candidates, true);
}

std::string format_suggestion(std::string_view input, std::span<const std::string_view> names, std::string otherwise) {
  const std::optional<std::string> candidate = suggest_name(input, names);
  return candidate ? "did you mean " + quote_code(*candidate) + "?" : std::move(otherwise);
}

std::optional<std::string> find_similar_name(std::string_view input, std::span<const std::string_view> candidates) {
  return find_closest(input, candidates, false);
}

NameIndex::Indices NameIndex::find_by_prefix(std::string_view prefix, bool only_matches) {
  return find_range(by_prefix_, names_, prefix, only_matches, std::less<>(),
                    [prefix](std::string_view name) { return name.starts_with(prefix); });
}

NameIndex::Indices NameIndex::find_by_suffix(std::string_view suffix, bool only_matches) {
  return find_range(by_suffix_, names_, suffix, only_matches, is_less_reversed,
                    [suffix](std::string_view name) { return name.ends_with(suffix); });
}

const std::vector<std::uint32_t>& NameIndex::find_matches(std::string_view pattern, Budget& budget) {
  const auto [entry, is_new] = matches_.try_emplace(std::string(pattern));
  std::vector<std::uint32_t>& found = entry->second;
  if (is_new) {
    Indices candidates = find_by_prefix(pattern.substr(0, pattern.find_first_of("*?")), true);
    constexpr std::size_t max_unfiltered = 32;
    const std::string_view suffix = pattern.substr(pattern.find_last_of("*?") + 1);
    if (candidates.size() > max_unfiltered && !suffix.empty()) {
      if (const Indices ends = find_by_suffix(suffix, true); ends.size() < candidates.size()) candidates = ends;
    }
    for (const std::uint32_t index : candidates) {
      budget.consume_work(cost::match + estimate_match_cost(pattern, names_[index]));
      if (matches_pattern(pattern, names_[index])) found.push_back(index);
    }
    std::ranges::sort(found);
  }
  budget.consume_work(found.size());
  return found;
}

std::optional<std::string> NameIndex::suggest_correction(std::string_view input) {
  // The first few inputs are compared with every name. Later ones are compared only with names that have a similar
  // prefix or suffix, which still finds a single typo and keeps the cost of many errors linear.
  constexpr std::size_t max_scanned_names = 50'000;
  if (names_scanned_ < max_scanned_names) {
    names_scanned_ += names_.size();
    return suggest_name(input, names_);
  }
  std::vector<std::string_view> nearby;
  for (const Indices indices : {find_by_prefix(input, false), find_by_suffix(input, false)}) {
    for (const std::uint32_t index : indices) nearby.push_back(names_[index]);
  }
  return suggest_name(input, nearby);
}

}  // namespace fleetc
