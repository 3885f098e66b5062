#pragma once

#include <limits>

#include "scoria/common.h"

namespace scoria::commands {

// Reads a command's arguments from left to right, and remembers the first error. After one, every
// method returns a harmless default and done() is true, so a handler checks once, with Finish().
class Args {
 public:
  explicit Args(Names words) : rest_(words) {}

  bool done() const { return rest_.empty(); }
  size_t left() const { return rest_.size(); }
  std::string_view Peek() const { return done() ? std::string_view() : rest_[0]; }

  // A missing argument is a syntax error.
  std::string_view Bytes() {
    if (done()) return Missing();
    const std::string_view word = rest_[0];
    rest_.remove_prefix(1);
    return word;
  }
  Names Take(size_t count);
  Names Rest() { return Take(left()); }
  // The next `words` arguments in twos. An odd number is an arity error.
  std::vector<NameValue> Pairs(size_t words);
  // Takes the next argument if it is `keyword`, in any case.
  bool Flag(std::string_view keyword);

  // Each takes the text for Redis's error where that is not the usual one.
  int64_t Int64(std::string_view error = {});
  int64_t Int64In(int64_t min, int64_t max, std::string_view error = {});
  // Zero or more.
  uint64_t Count(std::string_view error = "value is out of range, must be positive") {
    return Int64In(0, std::numeric_limits<int64_t>::max(), error);
  }
  int Int32(std::string_view error = {});
  double Double(std::string_view error = {});
  long double LongDouble();

  void Fail(absl::Status error);
  void FailSyntax();
  // The first error so far.
  const absl::Status& status() const { return error_; }
  // The first error, or a syntax error if arguments are left over.
  absl::Status Finish() {
    if (!done()) FailSyntax();
    return error_;
  }

 private:
  std::string_view Missing();

  Names rest_;
  absl::Status error_;
};

}  // namespace scoria::commands
