#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "store/layout.h"

// The codecs of the rows that the store itself has to understand: key records and the expiry index.
namespace scoria::store {

// The numbers are stored.
enum class Type : uint8_t { kString, kList, kSet, kZSet, kHash, kStream };

// The front of a key record. The body that follows belongs to the type.
struct Header {
  Type type = Type::kString;
  Millis deadline = 0;
  // No hash field expires before this. The sweeper visits the key then.
  Millis field_deadline = 0;
  // Owns the value's rows. Zero if the whole value is in the body.
  Id id = 0;

  bool ExpiredAt(Millis now) const { return deadline != 0 && deadline <= now; }
};

struct Record {
  Header header;
  std::string_view body;
};

Blob EncodeRecord(const Header& header, std::initializer_list<std::string_view> body);
// The body points into `bytes`.
Record DecodeRecord(std::string_view bytes);
// nullopt if the record is damaged.
std::optional<Header> HeaderOf(std::string_view record);

// A string whose record has a body this long also has a row in Family::kHeaders: that record
// without its body. Those rows are few enough bytes to stay in memory, so overwriting a cold string
// needs no read from the disk. One whose deadline has passed may have outlived its record.
inline constexpr size_t kMinHeadedBytes = 512;
inline bool HasHeaderRow(const Record& record) {
  return record.header.type == Type::kString && record.body.size() >= kMinHeadedBytes;
}

// A row of a keyspace's expiry index. For Due::kKey its value is the key's id as a varint, because
// compaction may drop the record first.
struct ExpiryEntry {
  enum class Due : uint8_t { kKey, kFields };
  Millis when;
  Due due;
  std::string_view key;

  std::string Encode() const;
  static ExpiryEntry Decode(std::string_view suffix);
};

// Rows of Family::kHash start with the field's deadline as a varint, so that compaction can judge
// them.
inline Millis FieldDeadlineOf(std::string_view row) {
  return static_cast<Millis>(ByteReader(row).TakeVarint());
}

}  // namespace scoria::store
