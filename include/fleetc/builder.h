// Declares a fleet from C++. See docs/builder.md.
#pragma once

#include <concepts>
#include <deque>
#include <format>
#include <initializer_list>
#include <ranges>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fleetc/compilation.h"
#include "fleetc/field_tables.h"

namespace fleetc {

// An expression of the fleet language, without `${` and `}`. It is the only argument that is parsed as fleet syntax.
struct FleetExpression {
  std::string source;
};

// A field name that is not a constant. `compile` checks it.
struct RuntimeField {
  std::string_view name;
};

namespace detail {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, char>;
template <class T>
concept Quantity = std::same_as<T, Fraction> || std::same_as<T, Memory> || std::same_as<T, GpuMemory> ||
                   std::same_as<T, Date> || std::same_as<T, Arch> || std::same_as<T, Os> || std::same_as<T, Market> ||
                   std::same_as<T, ContainerSupport> || std::same_as<T, FailureDomain>;

// A single value, as the text that a field reads.
struct Scalar {
  Scalar(const std::convertible_to<std::string_view> auto& value) : text(std::string_view(value)) {}
  Scalar(std::nullptr_t) = delete;
  Scalar(Number auto value) : text(format_number(value)) {}
  Scalar(Quantity auto value) : text(to_string(value)) {}

  std::string text;

 private:
  static std::string format_number(std::integral auto value) { return std::format("{}", value); }
  static std::string format_number(float value);
  static std::string format_number(double value);
};
using Entry = std::pair<Scalar, Scalar>;

// A field's value: a scalar, a list or a record.
struct Argument {
  enum class Shape : std::uint8_t { Scalar, List, Record, Expression };

  Argument() = default;
  Argument(const std::convertible_to<Scalar> auto& value) : shape(Shape::Scalar), items{Scalar(value).text} {}
  Argument(FleetExpression expression) : shape(Shape::Expression), items{std::move(expression.source)} {}
  Argument(std::initializer_list<Scalar> list) : Argument(std::span(list)) {}
  Argument(std::initializer_list<Entry> record) : Argument(std::span(record)) {}
  template <std::ranges::input_range Range>
    requires(!std::convertible_to<Range, Scalar>)
  Argument(Range&& range) {
    if constexpr (std::convertible_to<std::ranges::range_reference_t<Range>, Scalar>) {
      for (const auto& item : range) items.push_back(Scalar(item).text);
    } else {
      shape = Shape::Record;
      for (const auto& [key, value] : range) items.insert(items.end(), {Scalar(key).text, Scalar(value).text});
    }
  }

  Shape shape = Shape::List;
  std::vector<std::string> items;  // For a record, alternating keys and values.
};

struct BuiltField {
  std::string name;
  bool is_addition;
  Argument value;
  std::source_location location;
};

struct BuiltDeclaration {
  std::string_view keyword;
  std::string name;
  std::source_location location;
  std::vector<BuiltField> fields;
};

// Not a constant expression, so a call from FieldName is a compile error that shows this name.
inline void this_kind_has_no_such_field() {}

// The name of a field in the table of `Model` that satisfies `Filter`. If `Model` is void, the format defines the
// fields, and `compile` checks the name.
template <class Model, bool (*Filter)(const FieldSpec&)>
struct FieldName {
  consteval FieldName(const char* text) : name(text) {
    bool is_known = std::is_void_v<Model> || name == description_field.name;
    for_each_field<Model>([&](const auto& field) { is_known |= field.spec.name == name && Filter(field.spec); });
    if (!is_known) this_kind_has_no_such_field();
  }
  FieldName(RuntimeField field) : name(field.name) {}

  std::string_view name;
};

constexpr bool is_any_field(const FieldSpec& /*field*/) { return true; }

}  // namespace detail

// A handle on one declaration. It is valid as long as its FleetBuilder lives.
template <class Model, bool (*Filter)(const FieldSpec&) = detail::is_any_field>
class DeclarationBuilder {
 public:
  explicit DeclarationBuilder(detail::BuiltDeclaration& declaration) : declaration_(&declaration) {}

  // `field = value`
  DeclarationBuilder set(detail::FieldName<Model, Filter> field, detail::Argument value,
                         std::source_location location = std::source_location::current()) const {
    declaration_->fields.push_back({std::string(field.name), false, std::move(value), location});
    return *this;
  }
  // `field += value`
  DeclarationBuilder append(detail::FieldName<Model, Filter> field, detail::Argument value,
                            std::source_location location = std::source_location::current()) const {
    declaration_->fields.push_back({std::string(field.name), true, std::move(value), location});
    return *this;
  }

 private:
  detail::BuiltDeclaration* declaration_;
};

class FleetBuilder {
  using Location = std::source_location;

  template <class Model, bool (*Filter)(const FieldSpec&) = detail::is_any_field>
  DeclarationBuilder<Model, Filter> add_declaration(std::string_view keyword, std::string_view name, Location call) {
    declarations_.push_back({keyword, std::string(name), call, {}});
    return DeclarationBuilder<Model, Filter>(declarations_.back());
  }

 public:
  // clang-format off
  auto add_accelerator(std::string_view name, Location call = Location::current()) { return add_declaration<Accelerator>("accelerator", name, call); }
  auto add_machine(std::string_view name, Location call = Location::current()) { return add_declaration<Machine>("machine", name, call); }
  auto add_site(std::string_view name, Location call = Location::current()) { return add_declaration<Site>("site", name, call); }
  auto add_pool(std::string_view name, Location call = Location::current()) { return add_declaration<Pool>("pool", name, call); }
  auto add_node(std::string_view name, Location call = Location::current()) { return add_declaration<NodeNote>("node", name, call); }
  auto add_label(std::string_view name, Location call = Location::current()) { return add_declaration<Label>("label", name, call); }
  auto add_external(std::string_view name, Location call = Location::current()) { return add_declaration<External>("external", name, call); }
  auto add_drain(std::string_view name, Location call = Location::current()) { return add_declaration<Drain>("drain", name, call); }
  auto add_quota(std::string_view name, Location call = Location::current()) { return add_declaration<Quota>("quota", name, call); }
  auto add_job(std::string_view name, Location call = Location::current()) { return add_declaration<Job>("job", name, call); }
  auto add_peak(std::string_view name, Location call = Location::current()) { return add_declaration<Peak>("peak", name, call); }
  auto add_read(std::string_view name, Location call = Location::current()) { return add_declaration<void>("read", name, call); }
  auto add_amend(std::string_view name, Location call = Location::current()) { return add_declaration<Pool, is_amendable>("amend", name, call); }
  auto add_override(std::string_view name, Location call = Location::current()) { return add_declaration<Pool, is_overridable>("override", name, call); }
  auto add_assert(std::string_view name, Location call = Location::current()) { return add_declaration<Assertion>("assert", name, call); }
  auto add_emit(std::string_view name, Location call = Location::current()) { return add_declaration<void>("emit", name, call); }
  auto add_repository(std::string_view name, Location call = Location::current()) { return add_declaration<Repository>("repository", name, call); }
  auto add_assume(std::string_view name, Location call = Location::current()) { return add_declaration<Assumption>("assume", name, call); }
  auto add_audit(std::string_view name, Location call = Location::current()) { return add_declaration<void>("audit", name, call); }
  auto add_allow(std::string_view name, Location call = Location::current()) { return add_declaration<Allow>("allow", name, call); }
  // clang-format on

  // Compiles the declarations as the content of `entry`, like `compile_text`. Diagnostics point at the C++ calls.
  Compilation compile(CompileOptions options = {}, const Path& entry = "/main.fleet") const;
  // Returns formatted fleet source that compiles to the same fleet.
  std::string to_text() const;

 private:
  std::deque<detail::BuiltDeclaration> declarations_;
};

}  // namespace fleetc
