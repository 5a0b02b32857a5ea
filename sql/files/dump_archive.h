#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <sys/types.h>

#include "base/text_stream.h"

namespace headroom {

// Whether pg_dump wrote it in its custom, tar or directory format. A file may have been compressed
// since. A pipe can be read only once, and so is none.
bool is_dump_archive(const std::filesystem::path& path);

// The SQL of such an archive, with its CREATE DATABASE, as pg_restore prints it. pg_restore
// connects to no server. Every member throws InputError, which names the archive.
class DumpArchive {
 public:
  // `program` is looked up in PATH unless it has a slash.
  DumpArchive(const std::filesystem::path& path, const std::filesystem::path& program);
  ~DumpArchive();
  DumpArchive(const DumpArchive&) = delete;
  DumpArchive& operator=(const DumpArchive&) = delete;

  // Appends the next block. False at the end.
  bool read(std::string& text);

 private:
  void feed();
  void finish();
  [[noreturn]] void fail(const std::string& cause) const;

  std::string path_;
  std::optional<TextStream> bytes_;  // while pg_restore is to get more of a file
  std::string unsent_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> errors_;
  int socket_ = -1;  // its input and its output
  pid_t pid_ = 0;
};

}  // namespace headroom
