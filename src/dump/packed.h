#pragma once

#include <string>
#include <string_view>

#include "dump/bytes_io.h"
#include "util/numbers.h"

// The forms in which Redis packs a small collection into one string.
namespace scoria::dump {

// Walks the items of such a string, and rejects one whose sizes or count do not add up.
class PackedReader {
 public:
  enum class Form { kListpack, kZiplist, kIntset, kZipmap };

  // Bytes in the packed string, or a number.
  class Item {
   public:
    explicit Item(std::string_view bytes) : bytes_(bytes) {}
    explicit Item(int64_t number) : number_(number) {}

    // Valid while this Item and the packed string live.
    std::string_view Text() {
      if (!number_) return bytes_;
      return digits_.emplace(*number_).view();
    }
    int64_t Integer() const;
    double Score() const;

   private:
    std::string_view bytes_;
    std::optional<int64_t> number_;
    std::optional<NumberText> digits_;
  };

  PackedReader(Form form, std::string_view bytes);

  bool AtEnd();
  Item Next();

 private:
  Item NextOfListpack();
  Item ListpackItem();
  Item NextOfZiplist();
  Item NextOfZipmap();
  // A byte, or a marker and four more.
  uint32_t TakeShortSize();
  int64_t TakeSigned(size_t width);

  const Form form_;
  Input input_;
  std::optional<uint64_t> count_;
  uint64_t taken_ = 0;
  uint32_t width_ = 0;  // of an intset's numbers
};

// Rejects what is not a number, NaN included.
double ParseScore(std::string_view text);

class ListpackWriter {
 public:
  ListpackWriter() { Clear(); }

  // Whether Redis before 8 would misread this item, because it marks that size in another way.
  static bool NeedsNewestReader(std::string_view bytes);

  void Add(std::string_view bytes);
  void Add(int64_t number);
  // Valid until Clear().
  std::string_view Finish();
  void Clear();

 private:
  void EndItem(size_t start);

  std::string bytes_;
  uint64_t count_ = 0;
};

}  // namespace scoria::dump
