#include "server/config/config_file.h"

#include <fcntl.h>
#include <glob.h>

#include <algorithm>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "resp/inline_command.h"
#include "server/config/foreign_settings.h"
#include "util/file.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::server {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr size_t kMaxFileBytes = size_t{16} << 20;
// Ends a loop of includes.
constexpr int kMaxIncludeDepth = 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

absl::Status Problem(std::string_view place, std::string_view cause) {
  return absl::InvalidArgumentError(Cat(place, ": ", cause));
}

absl::StatusOr<std::vector<std::string>> ReadLines(const fs::path& path) {
  SCORIA_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  SCORIA_ASSIGN_OR_RETURN(std::string text, file.ReadAt(0, kMaxFileBytes + 1));
  if (text.size() > kMaxFileBytes) {
    return Problem(path.native(), Cat("the file is larger than ", kMaxFileBytes >> 20, " MB"));
  }
  if (text.find('\0') != std::string::npos) {
    return Problem(path.native(), "the file holds zero bytes; if it is UTF-16, save it as UTF-8");
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  text = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

// No words for a comment or a blank line; nullopt for unbalanced quotes. A comment may also follow
// a value, though in a `user` line a # that touches the next word starts a password's hash.
std::optional<Words> SplitLine(std::string_view line) {
  line = ToStd(absl::StripAsciiWhitespace(ToAbsl(line)));
  if (line.starts_with('#')) return Words();
  for (size_t at = line.find('#'); at != line.npos; at = line.find('#', at + 1)) {
    if (!absl::ascii_isblank(line[at - 1])) continue;
    std::optional<Words> words = resp::SplitInlineCommand(line.substr(0, at));
    if (!words || words->size() < 2) continue;
    const bool stands_alone = at + 1 == line.size() || absl::ascii_isblank(line[at + 1]);
    if (stands_alone || !EqualsIgnoreCase(words->front(), "user")) return words;
  }
  return resp::SplitInlineCommand(line);
}

// Visits each line that has a name, which is put in lower case, and at least one value.
absl::Status ForEachLine(
    const fs::path& path,
    absl::FunctionRef<absl::Status(const std::string& place, const Words& words)> visit) {
  SCORIA_ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadLines(path));
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string place = Cat(path.native(), ":", index + 1);
    std::optional<Words> words = SplitLine(lines[index]);
    if (!words) return Problem(place, "a quote is not closed, or text follows it without a space");
    if (words->empty()) continue;
    if (words->size() < 2) return Problem(place, "a line needs a name, a space and a value");
    absl::AsciiStrToLower(&words->front());
    SCORIA_RETURN_IF_ERROR(visit(place, *words));
  }
  return absl::OkStatus();
}

UserLine ToUserLine(const std::string& place, const Words& words) {
  return {place, words[1], {words.begin() + 2, words.end()}};
}

class Loader {
 public:
  explicit Loader(Settings& settings) : settings_(settings) {}

  absl::Status Load(const fs::path& path, int depth) {
    return ForEachLine(path, [&](const std::string& place, const Words& words) {
      if (words[0] == "user") {
        settings_.users.push_back(ToUserLine(place, words));
        return absl::OkStatus();
      }
      if (words[0] != "include") return Apply(place, words);
      if (words.size() != 2) return Problem(place, "include takes one path");
      if (depth == kMaxIncludeDepth) return Problem(place, "the files include each other");
      return Include(path.parent_path() / words[1], depth + 1);
    });
  }

  std::vector<std::string> Notices() const {
    std::vector<std::string> notices;
    notices.reserve(ignored_.size());
    for (const auto& [row, names] : ignored_) {
      notices.push_back(Cat(absl::StrJoin(names, ", "), names.size() == 1 ? " means" : " mean",
                            " nothing here: ", row->reason));
    }
    return notices;
  }

 private:
  absl::Status Include(const fs::path& pattern, int depth) {
    glob_t found = {};
    const absl::Cleanup free = [&] { globfree(&found); };
    // A plain name is returned even if it is missing, and so is reported.
    if (glob(pattern.c_str(), GLOB_NOMAGIC, nullptr, &found) == GLOB_NOSPACE) {
      return SystemError("list", pattern);
    }
    for (size_t index = 0; index < found.gl_pathc; ++index) {
      SCORIA_RETURN_IF_ERROR(Load(found.gl_pathv[index], depth));
    }
    return absl::OkStatus();
  }

  absl::Status Apply(const std::string& place, const Words& words) {
    const std::string& name = words[0];
    const std::string value = absl::StrJoin(words.begin() + 1, words.end(), " ");
    if (const Setting* setting = FindSetting(name)) {
      if (words.size() > 2 && !setting->Has(Setting::kList)) {
        return Problem(place, Cat(name, " takes one value; put quotes around one with spaces"));
      }
      const absl::Status status = setting->Set(settings_, value);
      return status.ok() ? status : Problem(place, Cat(name, ": ", status.message()));
    }
    const ForeignSetting* foreign = FindForeignSetting(name);
    if (foreign == nullptr) {
      // What follows an equals sign or the like may be a password.
      const size_t end = name.find_first_of("=:");
      return Problem(place, Cat("there is no setting ",
                                Quoted(end == name.npos ? name : name.substr(0, end + 1))));
    }
    if (foreign->InEffect(value)) return absl::OkStatus();
    if (foreign->treatment == ForeignSetting::kRefused) {
      return Problem(place, Cat(name, " cannot be honoured: ", foreign->reason));
    }
    Words& names = ignored_[foreign];
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    return absl::OkStatus();
  }

  Settings& settings_;
  std::map<const ForeignSetting*, Words> ignored_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> LoadConfigFile(const fs::path& path, Settings& settings) {
  Loader loader(settings);
  SCORIA_RETURN_IF_ERROR(loader.Load(path, 0));
  std::error_code error;
  settings.config_file = fs::absolute(path, error);
  if (error) return Problem(path.native(), error.message());
  return loader.Notices();
}

absl::StatusOr<std::vector<UserLine>> LoadAclFile(const fs::path& path) {
  std::vector<UserLine> users;
  SCORIA_RETURN_IF_ERROR(ForEachLine(path, [&](const std::string& place, const Words& words) {
    if (words[0] != "user") return Problem(place, "a line must start with the word user");
    users.push_back(ToUserLine(place, words));
    return absl::OkStatus();
  }));
  return users;
}

std::string ConfigLine(absl::Span<const std::string> words) {
  return absl::StrJoin(words, " ", [](std::string* line, const std::string& word) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](char c) {
      return absl::ascii_isgraph(c) && c != '"' && c != '\'';
    });
    *line += plain ? word : Quoted(word);
  });
}

absl::Status RewriteConfigFile(const fs::path& path, const fs::path& directory,
                               absl::FunctionRef<bool(std::string_view name)> is_stale,
                               absl::Span<const std::string> lines) {
  try {
    const fs::path file = fs::canonical(path);
    if (*file.lexically_relative(fs::canonical(directory)).begin() == "..") {
      return absl::PermissionDeniedError(
          Cat(Quoted(path.native()),
              " is outside the database directory, where no command may write; move it there"));
    }
    SCORIA_ASSIGN_OR_RETURN(std::vector<std::string> kept, ReadLines(file));
    std::erase_if(kept, [&](const std::string& line) {
      const std::optional<Words> words = SplitLine(line);
      return words && !words->empty() && is_stale(Lowercase(words->front()));
    });
    kept.insert(kept.end(), lines.begin(), lines.end());
    const fs::perms mode = fs::status(file).permissions();
    SCORIA_RETURN_IF_ERROR(ReplaceFile(file, absl::StrJoin(kept, "\n") + "\n"));
    fs::permissions(file, mode);
    return absl::OkStatus();
  } catch (const fs::filesystem_error& error) {
    return Problem(path.native(), error.code().message());
  }
}

}  // namespace scoria::server
