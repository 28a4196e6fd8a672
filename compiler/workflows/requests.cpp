#include "compiler/workflows/requests.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "compiler/workflows/directories.h"
#include "grammar/syntax_text.h"
#include "support/name_index.h"
#include "support/text.h"

namespace fleetc::github {
namespace {

// Returns the piece that a diagnostic should point to: for `linux-${{ matrix.size }}`, the variable part.
const Value& select_source_piece(const std::vector<Value>& pieces) {
  return *std::ranges::max_element(pieces, {}, [](const Value& piece) {
    return std::tuple(piece.is_known(), !piece.text.empty(), !piece.origin.is_pattern, !piece.origin.reads.empty(),
                      piece.text.size());
  });
}

bool is_from_context(const Value& label) { return !select_source_piece(split_pieces(label)).origin.reads.empty(); }

bool is_run_identifier(const Value& piece) {
  return piece.kind == Value::Kind::Unknown &&
         (piece.text == "github.run_id" || piece.text == "github.run_number" || piece.text == "github.run_attempt");
}

std::string format_router_text(const std::vector<Value>& parts) {
  std::string text;
  for (const Value& part : parts)
    text += is_run_identifier(part) ? std::string_view(&run_id_placeholder, 1) : get_spelling(part);
  return std::string(trim_whitespace(text));
}

class RequestBuilder {
 public:
  RequestBuilder(const CallChain& chain, const LabelSet& set, Router& router, Budget& budget)
      : chain_(chain),
        job_(chain.get_job(chain.get_last_level())),
        job_span_(job_.get_span()),
        set_(set),
        router_(router),
        budget_(budget) {}

  Request build_request() {
    Demand& demand = request_.demand;
    demand.location = job_span_;
    // A diagnostic on the whole set is located at its first custom label, so variable labels go first.
    std::vector<Value> labels = set_.labels;
    std::ranges::stable_partition(labels, is_from_context);
    for (const Value& label : labels) {
      const std::vector<Value> parts = split_pieces(label);
      if (!is_usable(label, parts)) continue;
      demand.labels.push_back(make_located_text(parts));
      request_.origin_notes.push_back(make_origin_notes(demand.labels.back().location.span, parts));
    }
    if (set_.group && is_usable(*set_.group, split_pieces(*set_.group)))
      demand.group = make_located_text(split_pieces(*set_.group));
    const auto is_node_name = [this](const Located<std::string>& label) {
      return router_.get_fleet().nodes.find_ignoring_case(label.value) && !router_.find_offer(label.value).node;
    };
    demand.force_name_labels = get_implied_labels().node_names && std::ranges::any_of(demand.labels, is_node_name);
    demand.requirements.gpus = set_.gpus;
    request_.needs_linux = set_.needs_linux;
    request_.lacks_container = set_.lacks_container;
    request_.key = set_.make_request_key();
    return std::move(request_);
  }

 private:
  const ImpliedLabels& get_implied_labels() const { return router_.get_fleet().implied_labels; }

  Located<std::string> make_located_text(const std::vector<Value>& parts) {
    for (const Value& part : parts) {
      if (part.kind == Value::Kind::Unknown) request_.unknowns.push_back(make_unchecked_reason(part));
    }
    return {format_router_text(parts), locate_excerpt(select_source_piece(parts).origin.excerpt)};
  }

  bool is_usable(const Value& label, const std::vector<Value>& parts) {
    const std::string_view text = trim_whitespace(label.text);
    const bool is_empty = label.kind == Value::Kind::Text && text.empty();
    const bool may_be_guarded =
        std::ranges::any_of(parts, [](const Value& part) { return part.is_known() && part.origin.may_be_guarded; });
    if (set_.is_speculative && !job_.runs_on->is_constant() &&
        (is_empty || (may_be_guarded && (!label.is_known() || !router_.find_offer(text).is_offered())))) {
      request_.unchecked_reasons.push_back(
          {"a value in its `runs-on` is empty or false, unless a condition rules that out"});
      request_.needs_no_runner = true;
      return false;
    }
    if (is_empty || label.is_collection()) {
      reject_label(label, parts);
      return false;
    }
    const std::string routed_text = fold_case(trim_whitespace(format_router_text(parts)));
    const auto implied_pattern =
        std::ranges::find_if(get_implied_labels().on_some_runners,
                             [&](const std::string& pattern) { return matches_pattern(pattern, routed_text); });
    if (implied_pattern != get_implied_labels().on_some_runners.end() &&
        !router_.find_offer(routed_text).is_offered()) {
      request_.unchecked_reasons.push_back(
          {"the fleet does not say which runners carry " + quote_code(*implied_pattern)});
      return false;
    }
    return true;
  }

  void reject_label(const Value& label, const std::vector<Value>& parts) {
    const bool is_literal = job_.runs_on->is_constant();
    const std::string_view problem =
        label.is_collection() ? "a list or a mapping instead of a label" : "an empty label";
    Diagnostic& diagnostic = request_.error.emplace(Diagnostic());
    diagnostic.message =
        fmt::format("job {} {} for {}", quote_code(job_.name.get_text()), is_literal ? "asks" : "can ask", problem);
    add_empty_piece_notes(parts, diagnostic.notes);
    diagnostic.set_help(is_literal || label.is_collection()
                            ? "`runs-on` takes a label, a list of labels, or a mapping with `group` and `labels`"
                            : "give the value a fallback, as in `${{ inputs.runner || 'ubuntu-latest' }}`");
    request_.unchecked_reasons.push_back({"GitHub refuses its `runs-on`"});
    request_.needs_no_runner = true;
  }

  UncheckedReason make_unchecked_reason(const Value& unknown) {
    const Excerpt& cause = unknown.origin.excerpt;
    UncheckedReason unchecked{
        fmt::format("{} is not known until the workflow runs",
                    cause.get_text().empty() ? "part of its matrix" : quote_code(cause.get_text()))};
    unchecked.read_span = locate_excerpt(cause);
    const Expression* read = unknown.origin.unknown_read;
    if (read == nullptr || read->operands.empty() || is_run_identifier(unknown)) return unchecked;
    unchecked.assumptions = {format_assume_line(*read)};
    // If a script generates the whole matrix as JSON, assuming the one relevant matrix key is simpler.
    const auto from_matrix = std::ranges::find_if(unknown.origin.reads, [](const Expression* later) {
      return later->text == "matrix" && !later->operands.empty();
    });
    if (from_matrix != unknown.origin.reads.end() && *from_matrix != read)
      unchecked.assumptions.push_back(format_assume_line(**from_matrix));
    return unchecked;
  }

  // Only variables and the `github` context mean the same in all workflows.
  std::string format_assume_line(const Expression& read) const {
    std::string scope;
    for (std::size_t level = 0; level <= chain_.get_last_level() && read.text != "vars" && read.text != "github";
         ++level) {
      const WorkflowFile& file = chain_.get_file(level);
      if (file.workflow->yaml.get() != read.excerpt.yaml) continue;
      // Many repositories have a `ci.yml`, so an assumption for another repository must be qualified with its name.
      const std::string name = file.directory->is_own() ? file.name : file.repository + '/' + file.name;
      const std::string job = read.text == "matrix" ? fmt::format("/{}", chain_.get_job(level).name.get_text()) : "";
      scope = fmt::format(", workflows = [{}]", write_text(escape_unprintable(name + job)));
    }
    return fmt::format("`assume {} {{ values = [...]{} }}`",
                       write_text(escape_unprintable(format_assumption_name(read))), scope);
  }

  std::vector<Note> make_origin_notes(Span source_span, const std::vector<Value>& parts) {
    std::vector<Note> notes;
    for (const Expression* read : select_source_piece(parts).origin.reads) {
      const Span span = locate_excerpt(read->excerpt);
      if (job_span_.contains(span)) continue;
      notes.push_back({fmt::format("passed on as {} here", quote_code(read->excerpt.get_text())), span});
    }
    if (!job_span_.contains(source_span)) {
      notes.push_back({fmt::format("job {} asks for it here", quote_code(job_.name.get_text())), job_span_});
    }
    for (std::size_t level = 0; level < chain_.get_last_level(); ++level) {
      const Span call = chain_.get_job(level).get_span();
      if (chain_.get_file(level + 1).directory == chain_.get_file(level).directory || call.file == source_span.file)
        continue;
      notes.push_back(
          {fmt::format("job {} calls that workflow here", quote_code(chain_.get_job(level).name.get_text())), call});
    }
    add_empty_piece_notes(parts, notes);
    return notes;
  }

  void add_empty_piece_notes(const std::vector<Value>& parts, std::vector<Note>& notes) {
    for (const Value& part : parts) {
      if (!part.text.empty() || part.is_collection() || part.origin.reads.empty()) continue;
      notes.push_back(
          {fmt::format("{} is empty in this case", quote_code(part.origin.reads.front()->excerpt.get_text())),
           locate_excerpt(part.origin.excerpt)});
    }
  }

  Span locate_excerpt(const Excerpt& excerpt) {
    budget_.consume_work(cost::step + excerpt.end / cost::bytes_per_unit);
    return excerpt.get_span();
  }

  const CallChain& chain_;
  const WorkflowJob& job_;
  Span job_span_;
  const LabelSet& set_;
  Router& router_;
  Budget& budget_;
  Request request_;
};

}  // namespace

Request make_request(const CallChain& chain, const LabelSet& set, Router& router, Budget& budget) {
  return RequestBuilder(chain, set, router, budget).build_request();
}

}  // namespace fleetc::github
