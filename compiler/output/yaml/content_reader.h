// Collects the layout-independent content of one version of a YAML output.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "compiler/output/yaml/data.h"
#include "compiler/plugin/output_content.h"
#include "compiler/plugin/yaml_ownership.h"

namespace fleetc {

class YamlContentReader {
 public:
  YamlContentReader(const SourceFile& source, const YamlDocument& document);

  // Comments from `node` up to the next call belong to `scope`.
  void open_scope(const YamlNode& node, std::string scope);
  // The returned reference is valid until the next call.
  ContentItem& add_entry(const YamlNode& node, std::string_view scope, std::string name, std::string value = "");
  // Adds the items of `list`. With `is_lenient`, they are read as `YamlData::is_lenient` describes.
  void add_items(const YamlNode& list, const std::string& scope, bool is_lenient);
  ContentItem& add_value(const YamlEntry& entry, std::string_view scope);
  // Adds, as sensitive items, the entries of `mapping` that the partial mapping `owned` leaves to the user.
  void add_user_entries(const YamlNode& mapping, const YamlData& owned, const std::string& key_path = "");

  // Adds the comments of the value at `owned_path`. With `includes_user_part`, it adds the others as sensitive items.
  OutputContent finish_content(OwnedPath owned_path, bool includes_user_part) &&;

 private:
  std::string get_comment_scope(const YamlComment& comment) const;

  const SourceFile& source_;
  const YamlDocument& document_;
  std::vector<YamlComment> comments_;
  std::optional<YamlComment> header_;
  std::map<std::size_t, std::string> scopes_;
  std::unordered_map<std::size_t, std::string_view> commented_items_;  // By the offset of the comment.
  OutputContent content_;
};

}  // namespace fleetc
