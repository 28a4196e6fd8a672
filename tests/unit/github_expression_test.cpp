#include <tao/pegtl/contrib/analyze.hpp>

#include "compiler/workflows/syntax/expression_rules.h"
#include "tests/support/catch.h"

namespace fleetc::github {

TEST_CASE("the expression grammar has no left recursion and no empty loop") {
  CHECK(tao::pegtl::analyze<rules::Interpolated>(-1) == 0);
  CHECK(tao::pegtl::analyze<rules::Bare>(-1) == 0);
}

}  // namespace fleetc::github
