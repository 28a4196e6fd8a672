#include "platform/history_files.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "fleetc/file_system.h"
#include "importers/job_history/reader.h"
#include "platform/progress.h"
#include "support/text.h"

namespace fleetc {
namespace {

void read_history_stream(std::FILE* stream, const std::string& name, JobRecords& records, ProgressLine& progress) {
  constexpr std::size_t chunk_bytes = std::size_t{256} << 10U;
  JobHistoryReader reader(name, records);
  std::vector<char> chunk(chunk_bytes);
  std::uint64_t bytes = 0;
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), stream)) {
    reader.read_chunk({chunk.data(), size});
    bytes += size;
    progress.show_text(fmt::format("{} read, {} MiB of {}",
                                   format_count(static_cast<Count>(records.size()), "job record"), bytes >> 20U, name));
  }
  if (std::ferror(stream) != 0) throw FileError("read", name, std::generic_category().message(errno));
  reader.finish_input();
}

}  // namespace

std::shared_ptr<const History> read_history_files(const std::vector<std::string>& files) {
  if (files.empty()) return nullptr;
  ProgressLine progress;
  JobRecords records;
  for (const std::string& file : files) {
    if (file == "-") {
      read_history_stream(stdin, "<stdin>", records, progress);
      continue;
    }
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rb"), &std::fclose);
    if (!stream) throw FileError("read", file, std::generic_category().message(errno));
    std::error_code size_error;
    const std::uintmax_t size = std::filesystem::file_size(file, size_error);
    if (!size_error) check_file_size(file, size, history_limits::file_bytes);
    read_history_stream(stream.get(), file, records, progress);
  }
  return std::make_shared<const History>(std::move(records).build_history());
}

}  // namespace fleetc
