#include <fcntl.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "dump/command_file.h"
#include "resp/inline_command.h"
#include "util/file.h"
#include "util/numbers.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::dump::aof {
namespace {

constexpr size_t kMaxManifestBytes = size_t{1} << 20;
// For one command, and for one transaction.
constexpr size_t kMaxHeldBytes = size_t{1} << 30;

// Words end to end, so that a command costs no allocation once the buffers have grown.
struct Command {
  void Add(std::string_view word) {
    bytes += word;
    ends.push_back(bytes.size());
    if (Weight() > kMaxHeldBytes) Reject("a command is over the limit of 1 GB");
  }
  size_t Weight() const { return sizeof(Command) + bytes.size() + sizeof(size_t) * ends.size(); }
  bool Is(std::string_view name) const { return ends.size() == 1 && EqualsIgnoreCase(bytes, name); }

  uint64_t offset = 0;
  // Lines are counted only as far as the first RESP array.
  std::optional<uint64_t> line = 0;
  bool typed = false;
  std::string bytes;
  std::vector<size_t> ends;
};

class Reader {
 public:
  Reader(Input& input, Runner run) : input_(input), run_(run) {}

  std::optional<uint64_t> Read() {
    try {
      while (!input_.AtEnd()) {
        TakeCommand();
        if (!command_.ends.empty()) Dispatch();
      }
    } catch (BadInput& bad) {
      if (bad.cause == Input::kCutShort) return transaction_start_.value_or(command_.offset);
      bad.offset = command_.offset;
      bad.line = command_.line;
      throw;
    }
    return transaction_start_;
  }

 private:
  void TakeCommand() {
    command_.offset = input_.offset();
    command_.bytes.clear();
    command_.ends.clear();
    command_.typed = input_.Peek(1) != "*";
    if (command_.typed) return TakeTyped();
    command_.line.reset();
    for (uint64_t left = TakeLength('*'); left > 0; --left) {
      command_.Add(input_.Take(TakeLength('$')));
      if (input_.Take(line_end_.size()) != line_end_) {
        Reject("an argument is not as long as its header says");
      }
    }
  }

  uint64_t TakeLength(char kind) {
    const std::string_view line = input_.TakeLine();
    if (!line.ends_with('\n')) Reject(Input::kCutShort);
    line_end_ = line.ends_with("\r\n") ? "\r\n" : "\n";
    const std::optional<uint64_t> length =
        line[0] == kind ? ParseUint64(line.substr(1, line.size() - 1 - line_end_.size()))
                        : std::nullopt;
    if (!length) {
      Reject(Cat("expected '", std::string(1, kind), "' and a length, not ",
                 Quoted(line.substr(0, 20))));
    }
    return *length;
  }

  void TakeTyped() {
    if (command_.line) ++*command_.line;
    const std::string_view line = input_.TakeLine();
    if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(ToAbsl(line)), "#")) return;
    const std::optional<std::vector<std::string>> words = resp::SplitInlineCommand(line);
    if (!words) Reject("a quote is not closed, or is followed by more text");
    for (const std::string& word : *words) command_.Add(word);
  }

  void Dispatch() {
    if (command_.Is("multi")) {
      if (transaction_start_) Reject("MULTI is inside a transaction");
      transaction_start_ = command_.offset;
    } else if (command_.Is("exec") || command_.Is("discard")) {
      if (!transaction_start_) Reject(Cat(command_.bytes, " has no MULTI"));
      EndTransaction();
    } else if (transaction_start_) {
      queued_bytes_ += command_.Weight();
      if (queued_bytes_ > kMaxHeldBytes) Reject("a transaction is over the limit of 1 GB");
      queue_.push_back(command_);
    } else {
      Run();
    }
  }

  void EndTransaction() {
    if (command_.Is("exec")) {
      for (Command& queued : queue_) {
        std::swap(command_, queued);  // so that a failure is reported at its own place
        Run();
        std::swap(command_, queued);
      }
    }
    queue_.clear();
    queued_bytes_ = 0;
    transaction_start_.reset();
  }

  void Run() {
    words_.clear();
    size_t start = 0;
    for (const size_t end : command_.ends) {
      words_.emplace_back(command_.bytes.data() + start, end - start);
      start = end;
    }
    run_(words_, command_.typed);
  }

  Input& input_;
  const Runner run_;
  Command command_;
  std::string_view line_end_;
  std::vector<std::string_view> words_;
  std::optional<uint64_t> transaction_start_;
  std::vector<Command> queue_;
  size_t queued_bytes_ = 0;
};

struct ManifestLine {
  std::string file;
  std::optional<uint64_t> sequence;
  std::string type;
};

ManifestLine ParseManifestLine(Names words) {
  ManifestLine line;
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    if (words[i] == "file") line.file = words[i + 1];
    if (words[i] == "seq") line.sequence = ParseUint64(words[i + 1]);
    if (words[i] == "type") line.type = words[i + 1];
  }
  if (words.size() % 2 != 0 || line.file.empty() || !line.sequence ||
      (line.type != "b" && line.type != "i" && line.type != "h")) {
    Reject("expected \"file NAME seq NUMBER type b|i|h\"");
  }
  if (line.file.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    Reject(Cat("the name ", Quoted(line.file), " is a path"));
  }
  return line;
}

}  // namespace

std::optional<uint64_t> ReadFile(Input& input, Runner run) { return Reader(input, run).Read(); }

std::vector<std::filesystem::path> ListAofFiles(const std::filesystem::path& manifest) {
  const std::string text =
      ValueOrRaise(ValueOrRaise(File::Open(manifest, O_RDONLY)).ReadAt(0, kMaxManifestBytes + 1));
  if (text.size() > kMaxManifestBytes) Reject("a manifest is over the limit of 1 MB");
  std::vector<std::filesystem::path> files;
  bool has_base = false;
  std::optional<uint64_t> sequence;
  Input input(text, Input::kCutShort);
  // Its lines are quoted and commented as typed commands are.
  const std::optional<uint64_t> cut = ReadFile(input, [&](Names words, bool /*typed*/) {
    const ManifestLine line = ParseManifestLine(words);
    if (line.type == "h") return;
    const bool is_base = line.type == "b";
    if (is_base && std::exchange(has_base, true)) Reject("there are two base files");
    if (!is_base && std::exchange(sequence, line.sequence) >= line.sequence) {
      Reject("the sequence numbers do not rise");
    }
    files.insert(is_base ? files.begin() : files.end(), manifest.parent_path() / line.file);
  });
  if (cut || files.empty()) Reject("the manifest is cut short, or names no file");
  return files;
}

}  // namespace scoria::dump::aof
