// Reads the entry file and all that it imports, each file once.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "compiler/frontend/evaluator.h"

namespace fleetc {

// Makes the syntax tree of a file in place of the parser.
using TreeFactory = std::function<SyntaxTree(FileId, Context&)>;

struct Program {
  std::vector<FileId>& loaded;       // A file is added before parsing, so it is listed even if a limit is exceeded.
  TreeFactory make_entry_tree = {};  // Optional.
  std::deque<SyntaxTree> files = {};
  // The statements of all files in order. An import is replaced by the statements that it reads.
  std::vector<Syntax> statements = {};
};

// Returns the files that `pattern` matches, or nullopt after reporting an error. No match is an error.
std::optional<std::vector<Path>> find_required_files(const UnresolvedPath& pattern, FrontEnd& front);

// Also declares every top-level `let` and every module to `evaluator`.
void load_program(FileId entry, Program& program, Evaluator& evaluator, FrontEnd& front);

}  // namespace fleetc
