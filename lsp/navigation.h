// Reads the compiler's record of which declaration each name resolved to.
#pragma once

#include <vector>

#include "fleetc/compile.h"

namespace fleetc::lsp {

// Finds what the name under the cursor refers to. A pattern, or a name in a loop, may refer to several things.
std::vector<Reference> find_references_at(const Compilation& compilation, FileId file, std::uint32_t offset);

// Both return spans in source order, without duplicates.
std::vector<Span> find_definitions(const std::vector<Reference>& references);
std::vector<Span> find_uses(const Compilation& compilation, const std::vector<Reference>& references,
                            bool with_definitions);

// Writes a read-only copy of the library file `source` into `directory`, unless it is up to date, and returns its path.
// Throws FileError.
Path copy_library_file(const SourceFile& source, const Path& directory);

}  // namespace fleetc::lsp
