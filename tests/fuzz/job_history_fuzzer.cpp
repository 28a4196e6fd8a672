// Replaying a history gives the same result for any chunk size. Each record is a job or is counted as omitted, and each
// job is replayed or is counted as not replayed.
#include <cstdlib>

#include "fleetc/compile.h"
#include "importers/job_history/reader.h"
#include "report/reports.h"

namespace fleetc {
namespace {

// Returns an empty string if `text` is rejected.
std::string render_replay_reports(std::string_view text, std::size_t chunk_bytes) {
  static const Compilation compilation = compile_text(
      "pool a { nodes = a_[1-2], labels = x, name-labels = true, price = 0.5 }\n"
      "pool b { labels = x, group = g }\npool c { max = 1 }\nquota q { hosts = 3, overcommit = true }\nexternal e-*");
  JobRecords records;
  try {
    JobHistoryReader reader("jobs.json", records);
    for (std::size_t offset = 0; offset < text.size(); offset += chunk_bytes)
      reader.read_chunk(text.substr(offset, chunk_bytes));
    reader.finish_input();
  } catch (const FileError&) {
    return "";
  }
  auto unaccounted = static_cast<Count>(records.size());
  const History history = std::move(records).build_history();
  Budget budget;
  Router router(compilation.fleet, budget);
  const ReplayReport report{history, compilation.fleet, replay_history(history, router, budget),
                            suggest_sizes(history, router, Seconds(60), budget, [](const Pool& /*pool*/) {})};
  const auto& [skipped, reports, never_started, unfinished, copied, repeated] = history.excluded;
  unaccounted -= skipped + reports + never_started + unfinished + copied + repeated;
  for (const RunnerSource source : {RunnerSource::Hosted, RunnerSource::External, RunnerSource::None})
    unaccounted -= report.replay.count_jobs(source);
  for (const PoolLoad& pool : report.replay.pools) unaccounted -= pool.jobs;
  if (unaccounted != 0 || report.sizing->max_p95 > Seconds(60)) std::abort();
  return render_json(report) + render_markdown(build_document(report));
}

}  // namespace
}  // namespace fleetc

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  if (fleetc::render_replay_reports(text, size) != fleetc::render_replay_reports(text, 1 + size % 7)) std::abort();
  return 0;
}
