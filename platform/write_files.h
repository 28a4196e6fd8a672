// The only code that writes files.
#pragma once

#include <csignal>
#include <span>
#include <string_view>

#include "fleetc/file_system.h"

namespace fleetc {

// Blocks termination signals for its lifetime, so that they take effect after the files are renamed or removed.
class SignalBlocker {
 public:
  SignalBlocker();
  SignalBlocker(const SignalBlocker&) = delete;
  SignalBlocker& operator=(const SignalBlocker&) = delete;
  ~SignalBlocker();

 private:
  sigset_t previous_mask_{};
};

struct FileToWrite {
  Path path;  // Absolute, with links resolved.
  std::string_view bytes;
};

// Writes a temporary file beside each target, then renames them all, so each target is replaced atomically. Preserves
// permissions and creates missing directories. Throws FileError after removing its temporary files.
void replace_files(std::span<const FileToWrite> files);
// The same for one file that must not exist yet.
void create_file(const FileToWrite& file);

}  // namespace fleetc
