// Completion. The schema determines the kind of item at the cursor, and the compiled fleet supplies the names.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "fleetc/compile.h"

namespace fleetc::lsp {

// The values are the protocol's `CompletionItemKind`, which selects an icon.
enum class CandidateKind : std::uint8_t {
  Function = 3,
  Field = 5,
  Variable = 6,
  Declared = 7,
  Module = 9,
  Label = 12,
  Keyword = 14,
  Choice = 20
};

struct Candidate {
  CandidateKind kind = CandidateKind::Choice;
  std::string name;
  std::string detail = {};
  std::string help = {};         // Markdown.
  std::string insert_text = {};  // The source that replaces the typed text.
};

struct Completions {
  Span typed_span;
  std::vector<Candidate> candidates = {};  // Without duplicates. The editor filters them by the typed text.
  bool is_incomplete = false;              // Typing more text may add candidates.
};

// Compiles the fleet with `text` in place of the edited file. Returns the references, and that file's id in them.
using Recompiler = std::function<std::pair<References, FileId>(std::string text)>;

Completions compute_completions(const Compilation& compilation, FileId file, std::uint32_t offset,
                                const Recompiler& recompile);

}  // namespace fleetc::lsp
