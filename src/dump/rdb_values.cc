// The values of RDB keys, in every encoding. Streams are in rdb_streams.cc.

#include <cmath>

#include "dump/packed.h"
#include "dump/rdb_reader.h"
#include "dump/rdb_streams.h"
#include "util/text.h"

namespace scoria::dump::rdb {
namespace {

using Form = PackedReader::Form;

// Stands in for a sink that does not want the key.
class Discard final : public Sink {
 public:
  bool BeginKey(const Key& /*key*/) override { return false; }
  void Add(const Element& /*element*/) override {}
  void AddEntry(StreamId /*id*/, Names /*words*/) override {}
  void SetStreamState(StreamState /*state*/) override {}
  void EndKey() override {}
  void AddLibrary(std::string_view /*source*/) override {}
};

std::optional<KeyType> TypeOf(int version, uint8_t tag) {
  if (version == kValkeyVersion && tag > kHashExpiringEarly) return std::nullopt;
  // clang-format off
  switch (tag) {
    case kString:
      return KeyType::kString;
    case kList: case kListZiplist: case kListOfZiplists: case kListOfListpacks:
      return KeyType::kList;
    case kSet: case kSetIntset: case kSetListpack:
      return KeyType::kSet;
    case kZSetText: case kZSet: case kZSetZiplist: case kZSetListpack:
      return KeyType::kSortedSet;
    case kHash: case kHashZipmap: case kHashZiplist: case kHashListpack: case kHashExpiringEarly:
    case kHashListpackExpiringEarly: case kHashExpiring: case kHashListpackExpiring:
      return KeyType::kHash;
    case kStream1: case kStream2: case kStream3: case kStream4: case kStream5:
      return KeyType::kStream;
    default:
      return std::nullopt;
  }
  // clang-format on
}

// Reads a value that is not a stream.
class ElementReader {
 public:
  ElementReader(Decoder& decoder, KeyType type, Sink& sink)
      : decoder_(decoder), input_(decoder.input()), type_(type), sink_(sink) {}

  void Read(int version, uint8_t tag) {
    // clang-format off
    switch (tag) {
      case kString:
        return ReadBare();
      case kList: case kSet:
        return Repeat([&] { ReadBare(); });
      case kZSetText:
        return Repeat([&] { sink_.Add({.bytes = TakeName(), .score = TakeScoreText()}); });
      case kZSet:
        return Repeat([&] { sink_.Add({.bytes = TakeName(), .score = TakeScore()}); });
      case kHash:
        return Repeat([&] { ReadField(0); });
      case kHashZipmap:
        return ReadPacked(Form::kZipmap);
      case kListZiplist: case kZSetZiplist: case kHashZiplist:
        return ReadPacked(Form::kZiplist);
      case kSetIntset:
        return ReadPacked(Form::kIntset);
      case kHashListpack: case kZSetListpack: case kSetListpack:
        return ReadPacked(Form::kListpack);
      case kListOfZiplists:
        return Repeat([&] { ReadPacked(Form::kZiplist); });
      case kListOfListpacks:
        return Repeat([&] { ReadListNode(); });
      case kHashExpiringEarly:
        return version == kValkeyVersion ? Repeat([&] { ReadValkeyField(); }) : ReadFieldsFrom(1);
      case kHashExpiring:
        return ReadFieldsFrom(input_.TakeLittle<int64_t>());
      case kHashListpackExpiring:
        input_.TakeLittle<int64_t>();  // the soonest deadline
        [[fallthrough]];
      default:
        return ReadPacked(Form::kListpack, /*with_deadlines=*/true);
    }
    // clang-format on
  }

 private:
  template <class ReadOne>
  void Repeat(ReadOne read_one) {
    for (uint64_t left = decoder_.TakeLength(); left > 0; --left) read_one();
  }

  // A string that has to outlast the next read.
  std::string_view TakeName() { return name_ = decoder_.TakeString(); }

  double TakeScore() {
    const auto score = input_.TakeLittle<double>();
    if (std::isnan(score)) Reject("a score is not a number");
    return score;
  }

  double TakeScoreText() {
    const uint8_t size = input_.TakeByte();
    if (size == 253) Reject("a score is not a number");
    if (size > 253) return size == 254 ? INFINITY : -INFINITY;
    return ParseScore(input_.Take(size));
  }

  void ReadBare() { sink_.Add({.bytes = decoder_.TakeString()}); }

  void ReadField(int64_t deadline) {
    sink_.Add({.bytes = TakeName(), .value = decoder_.TakeString(), .deadline = deadline});
  }

  void ReadValkeyField() {
    const std::string_view field = TakeName();
    value_ = decoder_.TakeString();
    const auto time = input_.TakeLittle<int64_t>();
    sink_.Add({.bytes = field, .value = value_, .deadline = time == -1 ? 0 : AsDeadline(time)});
  }

  // Each field's deadline is an offset, in which 1 stands for `base`.
  void ReadFieldsFrom(int64_t base) {
    Repeat([&] {
      const uint64_t offset = decoder_.TakeLength();
      int64_t time = 0;
      if (offset != 0 && __builtin_add_overflow(base, offset - 1, &time)) {
        Reject("a field's deadline is out of range");
      }
      ReadField(offset == 0 ? 0 : AsDeadline(time));
    });
  }

  void ReadListNode() {
    const uint64_t kind = decoder_.TakeLength();
    if (kind != 1 && kind != 2) Reject(Cat("a list has a node of the unknown kind ", kind));
    kind == 1 ? ReadBare() : ReadPacked(Form::kListpack);
  }

  void ReadPacked(Form form, bool with_deadlines = false) {
    for (PackedReader items(form, decoder_.TakeString()); !items.AtEnd();) {
      PackedReader::Item first = items.Next();
      if (type_ == KeyType::kHash) {
        PackedReader::Item value = items.Next();
        const int64_t time = with_deadlines ? items.Next().Integer() : 0;
        sink_.Add({.bytes = first.Text(),
                   .value = value.Text(),
                   .deadline = time == 0 ? 0 : AsDeadline(time)});
      } else {
        sink_.Add({.bytes = first.Text(),
                   .score = type_ == KeyType::kSortedSet ? items.Next().Score() : 0});
      }
    }
  }

  Decoder& decoder_;
  Input& input_;
  const KeyType type_;
  Sink& sink_;
  std::string name_;
  std::string value_;
};

void SkipArray(Decoder& decoder) {
  uint64_t left = decoder.TakeLength();
  if (decoder.TakeLength() == 1) decoder.TakeLength();  // the index of the last insertion
  for (; left > 0; --left) {
    decoder.TakeLength();
    const uint64_t kind = decoder.TakeLength();
    if (kind > 3) Reject(Cat("an array has an element of the unknown kind ", kind));
    kind == 1 || kind == 2 ? decoder.input().Take(8) : decoder.TakeString();
  }
}

// Reads a value of a type that scoria lacks, and says what it was.
std::string SkipForeign(Decoder& decoder, int version, uint8_t tag) {
  if (tag == kModule) {
    const std::string name = SkipModuleData(decoder);
    return name == "vectorset" ? "a vector set" : Cat("a value of the module type ", name);
  }
  if (tag != kArray || version == kValkeyVersion)
    Reject(Cat("the value type ", tag, " is unknown"));
  SkipArray(decoder);
  return "an array";
}

}  // namespace

std::string SkipModuleData(Decoder& decoder) {
  constexpr std::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  const uint64_t id = decoder.TakeLength();
  std::string name;
  for (int shift = 58; shift >= 10; shift -= 6) name += kLetters[id >> shift & 63];
  for (uint64_t kind = 0; (kind = decoder.TakeLength()) != 0;) {
    if (kind <= 2) {
      decoder.TakeLength();
    } else if (kind <= 4) {
      decoder.input().Take(kind == 3 ? sizeof(float) : sizeof(double));
    } else if (kind == 5) {
      decoder.TakeString();
    } else {
      Reject(Cat("a module's data has an item of the unknown kind ", kind));
    }
  }
  return name;
}

void ReadValue(Decoder& decoder, int version, uint8_t tag, uint64_t db, Key key,
               Destination& destination) {
  const std::optional<KeyType> type = TypeOf(version, tag);
  if (!type) return destination.Unsupported(db, key.name, SkipForeign(decoder, version, tag));
  key.type = *type;
  const bool wanted = destination.BeginKeyIn(db, key);
  Discard discard;
  Sink& sink = wanted ? static_cast<Sink&>(destination) : discard;
  if (key.type != KeyType::kStream) {
    ElementReader(decoder, key.type, sink).Read(version, tag);
  } else if (const std::string_view lacking = ReadStream(decoder, tag, sink);
             wanted && !lacking.empty()) {
    return destination.Unsupported(db, key.name, lacking);
  }
  sink.EndKey();
}

}  // namespace scoria::dump::rdb
