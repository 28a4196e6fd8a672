// Formats a job's name and concurrency for `uses` and `diff`. The text is not escaped.
#pragma once

#include <string>

#include "compiler/analysis/uses/jobs.h"
#include "compiler/analysis/uses/reach.h"

namespace fleetc {

// `ci.yml/test`, `job nightly` or `config dsr1-fp8`.
std::string format_job_name(const JobName& job);
// `OWNER/NAME` or `OWNER/NAME@REF`. It is empty for the work tree of the fleet's own repository.
std::string format_job_checkout(const JobName& job, std::string_view own_repository);
// "64 at once, 4 runners, 16 waves", without the values that are unknown.
std::string format_concurrency(const Concurrency& concurrency);

}  // namespace fleetc
