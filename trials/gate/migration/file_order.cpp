#include <algorithm>
#include <cctype>
#include <tuple>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "trials/gate/migration/migration.h"

namespace headroom::gate {
namespace {

namespace fs = std::filesystem;

// Each part without its leading zeros, after its length, so that parts compare as numbers.
using Version = std::vector<std::pair<std::size_t, std::string>>;

struct File {
  fs::path path;
  Version version;
  bool is_flyway = false;      // V1_2__name.sql, or U1_2__name.sql to undo it
  bool is_repeatable = false;  // R__name.sql, which runs after all versions
  bool undoes = false;
};

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

Version version_at(std::string_view text) {
  Version version;
  while (!text.empty() && is_digit(text[0])) {
    std::string digits(text.substr(0, text.find_first_not_of("0123456789")));
    text.remove_prefix(digits.size());
    digits.erase(0, digits.find_first_not_of('0'));
    version.emplace_back(digits.size(), digits);
    if (text.find_first_of("._-") == 0) text.remove_prefix(1);
  }
  while (version.size() > 1 && version.back().first == 0) version.pop_back();
  return version;
}

File file_at(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  const bool has_letter = name.find_first_of("vu") == 0 && is_digit(name[1]);
  File file{.path = path,
            .version = version_at(std::string_view(name).substr(has_letter ? 1 : 0)),
            .is_flyway = has_letter && name.find("__") != std::string::npos,
            .is_repeatable = name.starts_with("r__"),
            .undoes = (has_letter && name[0] == 'u') || name == "down.sql" ||
                      name.ends_with(".down.sql")};
  // Prisma and Diesel put the version on a folder.
  if (name == "migration.sql" || name == "up.sql" || name == "down.sql") {
    file.version = version_at(path.parent_path().filename().string());
  }
  return file;
}

bool runs_before(const File& one, const File& other) {
  const auto rank = [](const File& file) {
    return std::tuple(file.is_repeatable, file.version.empty(), file.version, file.path.filename(),
                      file.path);
  };
  return rank(one) < rank(other);
}

void put_in_order(std::vector<File>& files, Direction direction) {
  std::ranges::sort(files, runs_before);
  const auto twin = std::ranges::adjacent_find(files, [](const File& one, const File& other) {
    return one.is_flyway && other.is_flyway && one.version == other.version;
  });
  if (twin != files.end()) {
    throw InputError(fmt::format("{} and {} have the same version, so their order is not known",
                                 twin[0].path.string(), twin[1].path.string()));
  }
  if (direction == Direction::down) std::ranges::reverse(files);
}

std::vector<File> files_in(const fs::path& folder, Direction direction) {
  std::vector<File> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = lower_case(entry->path().filename().string());
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (name.ends_with(".sql") && !entry->is_directory()) {
      files.push_back(file_at(entry->path()));
    }
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  // A folder of rollbacks alone need not mark them.
  const bool wants_undo = direction == Direction::down && std::ranges::any_of(files, &File::undoes);
  std::erase_if(files, [&](const File& file) { return file.undoes != wants_undo; });
  if (files.empty()) throw InputError(folder.string() + ": the folder has no .sql file to run");
  put_in_order(files, direction);
  return files;
}

}  // namespace

std::vector<fs::path> in_running_order(const std::vector<std::string>& paths, Direction direction) {
  std::vector<File> files;
  for (const std::string& path : paths) {
    std::error_code unknown;
    const std::vector<File> more =
        fs::is_directory(path, unknown) ? files_in(path, direction) : std::vector{file_at(path)};
    files.insert(files.end(), more.begin(), more.end());
  }
  const auto has_a_place = [](const File& file) {
    return file.is_repeatable || !file.version.empty();
  };
  if (std::ranges::all_of(files, has_a_place)) put_in_order(files, direction);
  std::vector<fs::path> ordered;
  std::ranges::transform(files, std::back_inserter(ordered), &File::path);
  return ordered;
}

}  // namespace headroom::gate
