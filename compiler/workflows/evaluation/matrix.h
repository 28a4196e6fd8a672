// One job of a matrix. Its combination is chosen lazily, key by key, as expressions read the keys.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/workflows/evaluation/evaluator.h"

namespace fleetc::github {

class Combination {
 public:
  static constexpr std::size_t max_jobs = 256;

  // `scope` distinguishes this job's unknowns from those of other jobs.
  Combination(const Expression& matrix, Evaluator& evaluator, std::string_view scope);

  Value read_key(std::string_view key);
  // Returns the whole `matrix` context.
  Value read_all_keys();
  // Returns whether the chosen combination is in the matrix after `exclude` and `include` are applied.
  bool is_in_matrix();
  // Returns a unique index of the chosen combination, or nullopt if it represents an unknown number of them.
  std::optional<std::size_t> compute_index();
  // Returns the errors for which GitHub rejects the matrix. The invalid parts are ignored.
  const std::vector<ValidationError>& get_errors() const { return errors_; }
  // Returns whether the matrix is known to generate more than `max_jobs` jobs.
  bool is_oversized();

 private:
  // Evaluated lazily, so that a condition in an unused value does not branch the path.
  using Cell = std::variant<const Expression*, Value>;
  struct Field {
    std::string key;
    Cell cell;
    Excerpt excerpt;                 // The key's text.
    std::optional<std::size_t> row;  // The index of the row named `key`.
  };
  struct Entry {
    std::vector<Field> fields;
    Excerpt excerpt;
  };
  struct Row {
    std::string key;
    std::vector<Cell> items;
    bool is_unknown = false;  // Its single item represents all its unknown items.
    bool in_excludes = false;
    Choice item;
    Choice spliced_item;
  };
  // Neither is set for a combination of the rows.
  struct Source {
    const Entry* added = nullptr;
    bool is_unknown = false;
  };

  PathExplorer& get_paths() { return evaluator_->get_solver().get_paths(); }
  Value evaluate_cell(const Cell& cell);
  std::vector<Value> expand_cell(const Cell& item);
  static bool is_constant(const Cell& cell);
  Cell resolve_cell(const Cell& cell);
  Entry make_entry(const Cell& resolved);
  Row make_row(const Field& field, std::string_view scope);
  void check_excludes();
  std::optional<Value> read_entries(const Field& list, std::string_view scope, std::vector<Entry>& entries);

  Source choose_source();
  Value make_unset_value(const Excerpt& excerpt) const;
  Value choose_item(std::size_t row);
  bool matches_filter(const Value& actual, const Value& expected);
  template <class ReadRow>
  bool matches_filter(const Entry& entry, const ReadRow& read_row);
  template <class ReadRow>
  bool is_excluded(const ReadRow& read_row);
  std::size_t count_combinations(const Entry& filter, std::size_t max_count, std::vector<Value>& chosen);

  const Expression* matrix_;
  bool is_constant_;
  Evaluator* evaluator_;
  std::vector<Row> rows_;
  std::vector<Entry> includes_;
  std::vector<Entry> excludes_;
  bool excludes_are_known_ = true;
  std::vector<ValidationError> errors_;
  std::optional<Value> unknown_entry_;  // Represents every entry of an unknown matrix or `include`.
  Choice source_;
};

}  // namespace fleetc::github
