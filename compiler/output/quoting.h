// Users' text as YAML and Python literals that read back unchanged.
#pragma once

#include <string>
#include <string_view>

namespace fleetc {

// True if YAML 1.1 and 1.2 both read `text` bare as that same string, in a block or a flow collection.
bool is_plain_yaml(std::string_view text);
std::string format_yaml_scalar(std::string_view text);
// Escapes `text` for use between double quotes, with the escapes that YAML, JSON and Python share.
std::string escape_string(std::string_view text);
// The same, including the quotes.
std::string quote_string(std::string_view text);

}  // namespace fleetc
