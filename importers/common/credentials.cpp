#include "importers/common/credentials.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "compiler/plugin/redaction.h"
#include "importers/common/config_value.h"
#include "support/text.h"

namespace fleetc {
namespace {

// Returns the maximal runs of characters that satisfy `is_member`.
auto split_into_runs(std::string_view text, bool (*is_member)(char)) {
  return text | std::views::chunk_by([is_member](char a, char b) { return is_member(a) && is_member(b); }) |
         std::views::filter([is_member](auto run) { return is_member(run.front()); }) |
         std::views::transform([](auto run) { return std::string_view(run); });
}

// A path, a boolean, a small number or a reference such as `$(TOKEN)` is not itself a credential.
bool is_reference_or_option(std::string_view text) {
  constexpr std::size_t max_option_digits = 4;
  return text.empty() || text.starts_with('/') || text.starts_with("~/") || text.starts_with("./") ||
         text.starts_with('$') || text.starts_with("{{") || parse_yaml_bool(text) ||
         (text.size() <= max_option_digits && std::ranges::all_of(text, is_digit));
}

bool has_url_password(std::string_view word) {
  const std::size_t scheme_end = word.find("://");
  if (scheme_end == std::string_view::npos) return false;
  std::string_view authority = word.substr(scheme_end + 3);
  authority = authority.substr(0, authority.find('/'));
  if (!authority.contains('@')) return false;
  const std::string_view user_info = authority.substr(0, authority.rfind('@'));
  if (const std::size_t colon = user_info.find(':'); colon != std::string_view::npos)
    return !is_reference_or_option(user_info.substr(colon + 1));
  return word.substr(0, scheme_end).contains("http") && !user_info.starts_with('$');
}

bool has_token_format(std::string_view word) {
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "dckr_pat_", "AKIA", "eyJ"});
  if (std::ranges::any_of(prefixes, [word](std::string_view prefix) { return word.starts_with(prefix); })) return true;
  constexpr std::size_t min_random_length = 20;
  const auto is_random = [](std::string_view run) {
    return run.size() >= min_random_length && std::ranges::any_of(run, is_digit) &&
           std::ranges::any_of(run, [](char c) { return c >= 'A' && c <= 'Z'; }) &&
           std::ranges::any_of(run, [](char c) { return c >= 'a' && c <= 'z'; });
  };
  return std::ranges::any_of(split_into_runs(word, [](char c) { return is_letter(c) || is_digit(c); }), is_random);
}

// Many API keys are 32 or more hexadecimal digits, but so are commits and checksums.
bool is_hexadecimal_key(std::string_view name, std::string_view text) {
  constexpr std::size_t min_length = 32;
  constexpr auto digest_words =
      std::to_array<std::string_view>({"sha", "commit", "rev", "ref", "digest", "hash", "sum", "version", "_id"});
  const std::string folded_name = fold_case(name);
  return text.size() >= min_length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
         std::ranges::none_of(digest_words, [&](std::string_view word) { return folded_name.contains(word); });
}

bool is_named_credential(std::string_view name, std::string_view text) {
  return !name.empty() && !is_reference_or_option(text) && (is_credential_name(name) || is_hexadecimal_key(name, text));
}

}  // namespace

bool is_literal_credential(std::string_view name, std::string_view text) {
  if (is_named_credential(name, text) || text.contains("PRIVATE KEY-----")) return true;
  // The previous word, if it labels the next one, as `--password`, `TOKEN=` before a quote, and `Bearer` do.
  std::string_view label;
  const auto is_word_character = [](char c) { return !std::string_view(" \t\r\n\"';&?,").contains(c); };
  for (const std::string_view word : split_into_runs(text, is_word_character)) {
    const bool is_operator = std::string_view("-<>|\\").contains(word.front());
    if (has_url_password(word) || has_token_format(word) || (!is_operator && is_named_credential(label, word)))
      return true;
    const std::size_t equals = word.find('=');
    if (equals != std::string_view::npos && is_named_credential(word.substr(0, equals), word.substr(equals + 1)))
      return true;
    const std::string_view suffix = text.substr(static_cast<std::size_t>(word.end() - text.begin()));
    const bool is_flag = word.starts_with("--") && equals == std::string_view::npos && suffix.starts_with(' ');
    const bool is_assignment = word.ends_with('=') && !suffix.starts_with("\"\"") && !suffix.starts_with("''");
    const bool is_json_key = word == ":" && !label.empty();
    if (is_json_key) continue;
    label = is_flag || is_assignment || word == "Bearer" || suffix.starts_with("\":") ? word : "";
  }
  return false;
}

}  // namespace fleetc
