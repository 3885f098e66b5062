#pragma once

#include <optional>
#include <string>
#include <vector>

namespace scoria::tool {

// Reads lines from the terminal, with editing, history and completion. Only one may exist.
class LineEditor {
 public:
  // `phrases` are what the start of a line completes to, in upper case: "GET", "OBJECT ENCODING".
  explicit LineEditor(std::vector<std::string> phrases);

  // nullopt at the end of input.
  std::optional<std::string> Read(const std::string& prompt);

 private:
  std::string history_file_;  // empty if history is not kept
};

}  // namespace scoria::tool
