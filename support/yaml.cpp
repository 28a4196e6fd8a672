#include "support/yaml.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "support/text.h"
#include "support/yaml_events.h"
#include "support/yaml_text.h"

namespace fleetc {

// Builds the tree from libyaml's events. It stops at the first error.
class YamlBuilder {
 public:
  YamlBuilder(std::string_view source, FileId file, const YamlOptions& options, Diagnostics& diagnostics,
              Budget& budget)
      : source_(source), file_(file), options_(options), diagnostics_(diagnostics), budget_(budget) {
    document_.source_ = source;
    document_.arena_ = std::make_unique<std::pmr::monotonic_buffer_resource>();
  }

  std::optional<YamlDocument> build_document() {
    check_special_characters();
    for (bool has_more = true; has_more && !failed_;) {
      const yaml_event_t* event = events_.read_event();
      if (event == nullptr) {
        events_.report_error(options_.code, diagnostics_);
        return std::nullopt;
      }
      has_more = handle_event(*event);
    }
    if (failed_) return std::nullopt;
    if (document_.roots_.empty()) document_.roots_.push_back(make_node(Kind::Null, Style::Plain, 0, 0));
    return std::move(document_);
  }

 private:
  using Kind = YamlNode::Kind;
  using Style = YamlNode::Style;

  static constexpr const char* nesting = "YAML lists and mappings";

  // The work and depth of traversing a node with its aliases expanded.
  struct ExpansionSize {
    std::size_t work = cost::value;
    std::size_t depth = 0;
  };
  struct AnchoredNode {
    YamlNode node;
    ExpansionSize expansion;
  };
  struct OpenCollection {
    YamlNode node;
    std::string anchor;
    std::size_t first_child = 0;
    ExpansionSize expansion;
  };

  static std::string_view to_view(const yaml_char_t* text) {
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
  }

  void report_error(Span span, std::string message, std::string help) {
    diagnostics_.add_diagnostic(options_.code, span, "", std::move(message)).set_help(std::move(help));
    failed_ = true;
  }

  // libyaml accepts both, but the lines and columns of diagnostics would then be wrong.
  void check_special_characters() {
    if (source_.starts_with(byte_order_mark)) {
      return report_error(Span::from_offsets(file_, 0, byte_order_mark.size()), "the file has a second byte order mark",
                          "remove it");
    }
    for (std::size_t cr = source_.find('\r'); cr != std::string_view::npos; cr = source_.find('\r', cr + 1)) {
      if (source_.substr(cr).starts_with("\r\n")) continue;
      return report_error(Span::from_offsets(file_, cr, cr + 1), "this line ends in a lone CR",
                          "save the file with LF or CRLF line ends");
    }
  }

  // Returns whether to continue parsing.
  bool handle_event(const yaml_event_t& event) {
    const Span span =
        Span::from_offsets(file_, events_.get_offset(event.start_mark), events_.get_offset(event.end_mark));
    const auto& list = event.data.sequence_start;
    const auto& map = event.data.mapping_start;
    switch (event.type) {
      case YAML_STREAM_END_EVENT: return false;
      case YAML_DOCUMENT_END_EVENT: return end_document(span);
      case YAML_SCALAR_EVENT: add_scalar(event, span); break;
      case YAML_ALIAS_EVENT: add_alias(to_view(event.data.alias.anchor), span); break;
      case YAML_SEQUENCE_START_EVENT:
        open_collection(Kind::List, list.style == YAML_FLOW_SEQUENCE_STYLE, list.anchor, list.tag, span);
        break;
      case YAML_MAPPING_START_EVENT:
        open_collection(Kind::Map, map.style == YAML_FLOW_MAPPING_STYLE, map.anchor, map.tag, span);
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: close_collection(span); break;
      default: break;
    }
    return true;
  }

  bool end_document(Span end) {
    anchors_.clear();
    if (options_.later_documents == LaterDocuments::Ignore) {
      // Any text other than a separator is an error in this document, which the next event reports.
      return end.begin == end.end && !source_.substr(end.begin).starts_with("---");
    }
    const YamlNode& root = document_.roots_.back();
    if (options_.later_documents == LaterDocuments::Reject && document_.roots_.size() > 1 && !root.is_null()) {
      const std::size_t begin = root.get_span().begin;
      report_error(Span::from_offsets(file_, begin, find_line_end(source_, begin)),
                   "a second YAML document starts here", "keep one document in the file");
    }
    return true;
  }

  // An event starts at the node's anchor or tag, but a span starts at its value.
  std::size_t find_value_start(Span event, const yaml_char_t* anchor, const yaml_char_t* tag) const {
    std::size_t offset = event.begin;
    for (const yaml_char_t* property : {anchor, tag}) {
      if (property != nullptr) offset = skip_yaml_space(source_, skip_yaml_property(source_, offset));
    }
    return std::min<std::size_t>(offset, event.end);
  }

  YamlNode make_node(Kind kind, Style style, std::size_t begin, std::size_t end) const {
    YamlNode node;
    node.kind_ = kind;
    node.style_ = style;
    node.span_ = node.use_span_ = Span::from_offsets(file_, begin, end);
    return node;
  }

  template <class T>
  void set_content(YamlNode& node, std::span<const T> content) {
    if (content.empty()) return;
    T* copy = static_cast<T*>(document_.arena_->allocate(content.size_bytes(), alignof(T)));
    std::uninitialized_copy(content.begin(), content.end(), copy);
    node.content_ = copy;
    node.size_ = static_cast<std::uint32_t>(content.size());
  }

  void add_scalar(const yaml_event_t& event, Span span) {
    const auto& scalar = event.data.scalar;
    const std::string_view value(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string_view tag = to_view(scalar.tag);
    const Style style = scalar.style == YAML_PLAIN_SCALAR_STYLE           ? Style::Plain
                        : scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE ? Style::SingleQuoted
                        : scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE ? Style::DoubleQuoted
                                                                          : Style::Block;
    const std::size_t begin = find_value_start(span, scalar.anchor, scalar.tag);
    std::size_t end = span.end;
    // libyaml counts the line ends after a block scalar as part of it.
    while (end > begin && is_yaml_space(source_[end - 1])) --end;

    const bool bare = style == Style::Plain && tag != "!" && tag != YAML_STR_TAG;
    const bool null =
        tag == YAML_NULL_TAG ||
        (bare && (value.empty() || value == "~" || value == "null" || value == "Null" || value == "NULL"));
    YamlNode node = make_node(null ? Kind::Null : Kind::Scalar, style, begin, end);
    node.bare_ = bare && !null;
    const std::size_t content = style == Style::Plain   ? begin
                                : style == Style::Block ? find_line_end(source_, begin)
                                                        : begin + 1;
    if (source_.substr(content).starts_with(value)) {
      node.content_ = source_.data() + content;
      node.size_ = static_cast<std::uint32_t>(value.size());
    } else {
      set_content<char>(node, value);
    }
    if (value.contains('#')) document_.scalars_with_hash_.push_back(Span::from_offsets(file_, content, end));
    add_node(node, to_view(scalar.anchor), {cost::value + value.size() / cost::bytes_per_unit, 0});
  }

  void add_alias(std::string_view name, Span alias) {
    const auto found = anchors_.find(std::string(name));
    if (found == anchors_.end()) {
      return report_error(alias, "no anchor above has this name",
                          "write `&name` before the value, or put this in quotes");
    }
    if (!found->second)
      return report_error(alias, "this alias is inside the value that it refers to", "write the value out");
    AnchoredNode target = *found->second;
    budget_.consume_work(target.expansion.work, alias);
    check_depth(open_.size() + target.expansion.depth, alias, nesting);
    target.node.use_span_ = alias;
    add_node(target.node, "", target.expansion);
  }

  void open_collection(Kind kind, bool flow, const yaml_char_t* anchor, const yaml_char_t* tag, Span event) {
    const std::size_t begin = find_value_start(event, anchor, tag);
    check_depth(open_.size() + 1, Span::from_offsets(file_, begin, std::min(begin + 1, source_.size())), nesting);
    open_.push_back({make_node(kind, flow ? Style::Flow : Style::Block, begin, begin), std::string(to_view(anchor)),
                     children_.size()});
    if (anchor != nullptr) anchors_[open_.back().anchor].reset();
  }

  void close_collection(Span event) {
    OpenCollection collection = std::move(open_.back());
    open_.pop_back();
    YamlNode& node = collection.node;
    const auto children = std::span<const YamlNode>(children_).subspan(collection.first_child);
    // Without a closing bracket, the event is positioned at the next token, after any comments.
    const bool bracket = event.begin != event.end || children.empty();
    node.span_.end = node.use_span_.end = bracket ? event.end : children.back().use_span_.end;
    if (node.is_list()) {
      set_content(node, children);
    } else {
      entries_.clear();
      for (std::size_t key = 0; key + 1 < children.size(); key += 2)
        entries_.push_back({children[key], children[key + 1]});
      resolve_duplicate_keys();
      if (options_.merge_keys && !failed_) apply_merge_key();
      set_content<YamlEntry>(node, entries_);
    }
    children_.resize(collection.first_child);
    ++collection.expansion.depth;
    if (!failed_) add_node(node, collection.anchor, collection.expansion);
  }

  void resolve_duplicate_keys() {
    order_.resize(entries_.size());
    std::ranges::iota(order_, 0);
    std::ranges::sort(order_, {},
                      [this](std::uint32_t index) { return std::pair(entries_[index].key.get_text(), index); });
    for (std::size_t rank = 1; rank < order_.size() && !failed_; ++rank) {
      YamlEntry& earlier = entries_[order_[rank - 1]];
      const YamlNode& key = entries_[order_[rank]].key;
      if (earlier.key.get_text() != key.get_text()) continue;
      failed_ = !options_.last_key_wins;
      diagnostics_
          .add_diagnostic(options_.code == Code::Syntax ? Code::Duplicate : options_.code, key.get_use_span(),
                          key.get_text(),
                          fmt::format("the key {} occurs twice in one mapping", quote_code(key.get_text())))
          .add_note("first written here", earlier.key.get_use_span())
          .set_help("join the two entries, or remove one")
          .severity = failed_ ? Severity::Error : Severity::Warning;
      earlier = {};
    }
    std::erase_if(entries_, [](const YamlEntry& entry) { return !entry.key.get_span().is_known(); });
  }

  void apply_merge_key() {
    const auto merge = std::ranges::find_if(
        entries_, [](const YamlEntry& entry) { return entry.key.bare_ && entry.key.get_text() == "<<"; });
    if (merge == entries_.end()) return;
    std::unordered_set<std::string_view> seen_keys;
    for (const YamlEntry& entry : entries_) seen_keys.insert(entry.key.get_text());
    std::vector<YamlEntry> merged;
    for (const YamlNode& source : merge->value.is_list() ? merge->value.get_items() : std::span(&merge->value, 1)) {
      if (!source.is_map()) {
        return report_error(source.get_use_span(),
                            fmt::format("`<<` merges mappings, but this is {}", source.describe_kind()),
                            "write `<<: *name`");
      }
      budget_.consume_work(source.get_entries().size() * 2 * cost::value, source.get_use_span());
      for (const YamlEntry& entry : source.get_entries()) {
        if (seen_keys.insert(entry.key.get_text()).second) merged.push_back(entry);
      }
    }
    entries_.insert(entries_.erase(merge), merged.begin(), merged.end());
  }

  void add_node(YamlNode node, std::string_view anchor, ExpansionSize expansion) {
    budget_.consume_work(cost::value, node.use_span_);
    if (!anchor.empty()) {
      node.anchored_ = true;
      anchors_[std::string(anchor)] = {node, expansion};
    }
    if (open_.empty()) return document_.roots_.push_back(node);
    OpenCollection& parent = open_.back();
    const bool is_key = parent.node.is_map() && (children_.size() - parent.first_child) % 2 == 0;
    if (is_key && !node.is_scalar() && !node.is_null()) {
      return report_error(node.use_span_, fmt::format("this key is {}", node.describe_kind()),
                          "put it in quotes to make it text");
    }
    parent.expansion.work += expansion.work;
    parent.expansion.depth = std::max(parent.expansion.depth, expansion.depth);
    children_.push_back(node);
  }

  std::string_view source_;
  FileId file_;
  const YamlOptions& options_;
  Diagnostics& diagnostics_;
  Budget& budget_;
  YamlEvents events_{source_, file_};
  YamlDocument document_;
  bool failed_ = false;
  std::vector<OpenCollection> open_;
  std::vector<YamlNode> children_;  // These are the children of every open collection, outermost first.
  // An anchor has no value while its collection is still open.
  std::unordered_map<std::string, std::optional<AnchoredNode>> anchors_;
  // Scratch buffers for the mapping that is being closed. They are members to reuse their allocations.
  std::vector<YamlEntry> entries_;
  std::vector<std::uint32_t> order_;
};

std::optional<YamlDocument> read_yaml(const SourceFile& source, FileId file, const YamlOptions& options,
                                      Diagnostics& diagnostics, Budget& budget) {
  if (Diagnostics encoding; !check_encoding(source, file, encoding)) {
    const Diagnostic& error = *encoding.begin();
    diagnostics.add_diagnostic(options.code, error.span, "", error.message).set_help(error.help);
    return std::nullopt;
  }
  const std::string_view text = source.get_text();
  try {
    budget.consume_work(text.size() * cost::step, Span::from_offsets(file, 0, 0));
    if (!check_conflict_markers(text, file, options.code, diagnostics)) return std::nullopt;
    return YamlBuilder(text, file, options, diagnostics, budget).build_document();
  } catch (const LimitExceeded& limit) {
    diagnostics.report_limit(limit);
    return std::nullopt;
  }
}

}  // namespace fleetc
