// All declarations by kind and name, with the standard library as a fallback. All names are resolved here.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "compiler/frontend/record.h"

namespace fleetc {

class Declarations {
 public:
  Declarations(Evaluator& evaluator, FrontEnd& front) : evaluator_(evaluator), front_(front) {}

  // If the name is already declared, reports `duplicate`, discards `record` and returns null.
  const Record* add_record(Record record);
  // Call after the last `add_record`. Copies to each record the fields of the one that it is `like`, and then
  // applies its `+=` fields.
  void apply_inheritance();

  // The fleet's own records in declaration order, without template pools.
  const std::deque<Record>& get_all_records() const { return records_; }
  const std::vector<Record*>& get_records(Kind kind) const { return get_namespace(kind).records; }
  const std::deque<Record>& get_templates() const { return templates_; }
  bool is_declared(Kind kind, std::string_view name) const { return get_namespace(kind).by_name.contains(name); }

  // Returns null, without a diagnostic, if neither the fleet nor the library declares `name`.
  Record* find_record(Kind kind, std::string_view name);

  // These report `unknown-name` if nothing matches, and load matching library records.
  const Record* resolve_name(Kind kind, const Item& name);
  // Returns each record once, in the order of `patterns`.
  std::vector<Located<const Record*>> match_records(Kind kind, std::span<const Item> patterns);
  // Only checks that `pattern` matches at least one record.
  void expect_match(Kind kind, const Item& pattern);

  void report_unknown_name(std::string_view noun, const Item& name, const std::optional<std::string>& suggestion);

 private:
  struct Namespace {
    std::vector<Record*> records;
    std::unordered_map<std::string_view, Record*> by_name;  // Includes the records loaded from the library.
    std::optional<NameIndex> index;                         // Includes every name in the library.
  };

  Namespace& get_namespace(Kind kind) { return namespaces_.at(static_cast<std::size_t>(kind)); }
  const Namespace& get_namespace(Kind kind) const { return namespaces_.at(static_cast<std::size_t>(kind)); }
  NameIndex& get_index(Kind kind);
  Record* find_with_templates(Kind kind, const Item& name);
  Record* load_from_library(Kind kind, std::string_view name);
  std::size_t apply_inheritance(Record& record, std::size_t depth);
  void apply_additions(Record& record);
  void copy_fields(const Record& parent, const Item& like, Record& record);

  Evaluator& evaluator_;
  FrontEnd& front_;
  std::deque<Record> records_;
  std::deque<Record> templates_;
  std::deque<Record> library_records_;
  std::array<Namespace, kind_count> namespaces_;
  std::map<std::string_view, FileId> library_files_;
  // The length of each record's `like` chain. It is nullopt while the chain is being traversed, which detects cycles.
  std::unordered_map<const Record*, std::optional<std::size_t>> chain_lengths_;
};

}  // namespace fleetc
