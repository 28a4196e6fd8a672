#include "compiler/plugin/redaction.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "compiler/plugin/generated_header.h"
#include "support/text.h"
#include "support/yaml_text.h"

namespace fleetc {
namespace {

bool is_key_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-' || c == '.'; }

// The length of the indentation, dashes and `key:` that open a line of YAML, or else of its indentation alone.
std::size_t get_key_prefix_length(std::string_view line) {
  const std::size_t start = std::min(line.find_first_not_of(" \t-"), line.size());
  const auto end =
      static_cast<std::size_t>(std::ranges::find_if_not(line.substr(start), is_key_character) - line.begin());
  const std::string_view rest = line.substr(end);
  return rest == ":" || rest.starts_with(": ") ? end + 1 : start;
}

// Whether every value below `key` of `map` may be a credential.
bool is_credential_section(const YamlNode& map, std::string_view key) {
  const YamlNode* kind = key == "data" ? map.find("kind") : nullptr;
  return key == "githubConfigSecret" || key == "stringData" || (kind != nullptr && kind->get_text() == "Secret");
}

// Finds the keys and scalars of one file, and decides for each whether it stays visible.
class TokenClassifier {
 public:
  struct Token {
    std::size_t end;
    bool is_visible;
  };

  TokenClassifier(std::string_view text, VisibleKeys visible_keys) : text_(text), visible_keys_(visible_keys) {}

  // Adds the YAML from offset `begin` to `end`. Returns false if it is invalid.
  bool add_yaml(std::size_t begin, std::size_t end, bool is_embedded) {
    const SourceFile source("", text_.substr(begin, end - begin));
    Diagnostics diagnostics;
    Budget budget;
    const YamlOptions options{.merge_keys = false, .last_key_wins = true, .later_documents = LaterDocuments::Read};
    const std::optional<YamlDocument> document = read_yaml(source, FileId{0}, options, diagnostics, budget);
    if (!document) return false;
    for (const YamlNode& root : document->get_roots()) add_node(root, {.offset = begin, .is_embedded = is_embedded});
    // The header tells later passes that fleetc generated the file.
    for (const YamlComment& comment : document->scan_comments())
      add_token(comment.span, begin, parse_header_source(comment.text).has_value());
    return true;
  }

  std::map<std::size_t, Token> tokens;  // By start offset.

 private:
  struct Scope {
    std::size_t offset = 0;
    bool is_embedded = false;
    std::string_view key = {};
    bool is_read = false;
    bool is_credential = false;
  };

  bool is_listed(std::string_view key) const { return std::ranges::contains(visible_keys_, key); }

  void add_token(Span span, std::size_t offset, bool is_visible) {
    if (span.begin != span.end) tokens.try_emplace(offset + span.begin, Token{offset + span.end, is_visible});
  }

  void add_node(const YamlNode& node, const Scope& scope) {
    if (node.is_alias()) return add_token(node.get_use_span(), scope.offset, true);
    if (node.is_scalar() || node.is_null()) return add_scalar(node, scope);
    for (const YamlNode& item : node.get_items()) add_node(item, scope);
    const bool are_all_read = !node.get_entries().empty() && is_listed(std::string(scope.key) + ".*");
    for (const auto& [key, value] : node.get_entries()) {
      // A mistake in a flow mapping, such as `{token:abc}`, turns a value into a key without a colon.
      const bool has_colon = text_.substr(scope.offset + key.get_use_span().end).starts_with(':');
      const bool is_name = std::ranges::all_of(key.get_text(), [](char c) { return c != ' ' && c != '=' && c != '@'; });
      add_token(key.get_use_span(), scope.offset, has_colon && is_name);
      Scope child = scope;
      child.key = key.get_text();
      child.is_credential = scope.is_credential || is_credential_section(node, child.key);
      // A Helm parameter has its key in `name`.
      const YamlNode* parameter = scope.key == "parameters" && child.key == "value" ? node.find("name") : nullptr;
      child.is_read = are_all_read || is_listed(parameter != nullptr ? parameter->get_text() : child.key);
      add_node(value, child);
    }
  }

  void add_scalar(const YamlNode& node, const Scope& scope) {
    const std::size_t begin = scope.offset + node.get_span().begin;
    const std::string_view source_text = text_.substr(begin, node.get_span().end - node.get_span().begin);
    const bool may_be_yaml = scope.key == "values" || scope.key.ends_with(".yaml") || scope.key.ends_with(".yml");
    if (may_be_yaml && !scope.is_credential && !scope.is_embedded && source_text.starts_with('|') &&
        source_text.contains('\n') && add_yaml(begin + source_text.find('\n'), begin + source_text.size(), true)) {
      return add_token(Span::from_offsets(FileId{0}, 0, 1), begin, true);
    }
    // These characters indicate nested settings, a URL with a password, or a line that was joined by mistake.
    const bool is_atomic = source_text.find_first_of("\n=@?") == std::string_view::npos && !source_text.contains(": ");
    add_token(node.get_span(), scope.offset, scope.is_read && !scope.is_credential && is_atomic);
  }

  std::string_view text_;
  VisibleKeys visible_keys_;
};

class AliasTracker {
 public:
  void visit_node(const YamlNode& node, bool is_in_section, bool is_credential) {
    constexpr std::size_t max_count_digits = 4;
    if (node.is_scalar() && (node.get_text().size() > max_count_digits || !parse_yaml_integer(node.get_text()))) {
      // The first visit is the definition. If it is an alias, the definition is under a discarded duplicate key.
      const auto definition =
          is_credential_at_.try_emplace(node.get_span().begin, is_credential || node.is_alias()).first;
      if (definition->second && !is_credential) offsets.insert(node.get_use_span().begin);
    }
    for (const YamlNode& item : node.get_items()) visit_node(item, is_in_section, is_credential);
    for (const auto& [key, value] : node.get_entries()) {
      const bool is_section = is_in_section || is_credential_section(node, key.get_text());
      visit_node(value, is_section, is_section || key.get_text() == "value" || is_credential_name(key.get_text()));
    }
  }

  std::set<std::uint32_t> offsets;

 private:
  std::map<std::uint32_t, bool> is_credential_at_;
};

}  // namespace

void redact_yaml(Sources& sources, FileId file, VisibleKeys visible_keys) {
  const std::string_view text = sources[file].get_text();
  TokenClassifier classifier(text, visible_keys);
  if (!classifier.add_yaml(0, text.size(), false)) return redact_lines(sources, file);
  classifier.tokens.try_emplace(text.size(), TokenClassifier::Token{text.size(), true});
  std::size_t gap_begin = 0;
  for (const auto& [begin, token] : classifier.tokens) {
    // Between tokens are punctuation, anchors, tags, and the entries that a duplicate key discards.
    constexpr std::string_view punctuation = " \t\r\n{}[],:-";
    const std::string_view gap = text.substr(gap_begin, std::max(begin, gap_begin) - gap_begin);
    if (const std::size_t first = gap.find_first_not_of(punctuation); first != std::string_view::npos)
      sources.mask_span(Span::from_offsets(file, gap_begin + first, gap_begin + gap.find_last_not_of(punctuation) + 1));
    if (!token.is_visible) sources.mask_span(Span::from_offsets(file, begin, token.end));
    gap_begin = std::max(gap_begin, token.end);
  }
}

void redact_lines(Sources& sources, FileId file) {
  const std::string_view text = sources[file].get_text();
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    const std::string_view line = take_line(rest);
    sources.mask_span(Span::from_offsets(file, start + get_key_prefix_length(line), start + line.size()));
  }
}

bool is_credential_name(std::string_view name) {
  constexpr auto suffixes =
      std::to_array<std::string_view>({"token", "secret", "password", "passwd", "passphrase", "credential",
                                       "credentials", "apikey", "accesskey", "privatekey", "authorization", "bearer"});
  constexpr auto words =
      std::to_array<std::string_view>({"key", "pass", "pwd", "pat", "auth", "dsn", "cookie", "creds"});
  // A name that ends in one of these describes a credential, as `TOKEN_FILE` does.
  constexpr auto metadata_words = std::to_array<std::string_view>(
      {"file", "path", "dir", "name", "url", "type", "mode", "method", "stdin", "ttl", "user", "username", "helper"});
  if (name == "key") return false;  // Of a selector or a toleration.
  std::string folded_name = fold_case(name);
  std::ranges::replace_if(folded_name, [](char c) { return !is_letter(c); }, ' ');
  const std::vector<std::string_view> parts = split_text(trim_whitespace(folded_name), ' ');
  const auto is_credential_word = [&](std::string_view part) {
    return std::ranges::contains(words, part) ||
           std::ranges::any_of(suffixes, [part](std::string_view suffix) { return part.ends_with(suffix); });
  };
  return folded_name.contains("webhook") ||
         (std::ranges::any_of(parts, is_credential_word) && !std::ranges::contains(metadata_words, parts.back()));
}

std::set<std::uint32_t> find_aliased_credentials(const YamlNode& root) {
  AliasTracker tracker;
  tracker.visit_node(root, false, false);
  return std::move(tracker.offsets);
}

}  // namespace fleetc
