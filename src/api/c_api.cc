#include "resp/reply.h"
#include "scoria/db.h"
#include "scoria/scoria.h"
#include "util/status.h"

// The two handles of the C API are never defined: they are a Db and a Value.
namespace {

using scoria::Db;
using scoria::Value;
using Kind = Value::Kind;
using Handle = absl::StatusOr<std::unique_ptr<Db>>;

static_assert(Kind{SCORIA_NULL} == Kind::kNull && Kind{SCORIA_STATUS} == Kind::kStatus &&
              Kind{SCORIA_ERROR} == Kind::kError && Kind{SCORIA_STRING} == Kind::kString &&
              Kind{SCORIA_INTEGER} == Kind::kInteger && Kind{SCORIA_ARRAY} == Kind::kArray);

const Value& ValueOf(const scoria_reply* reply) {
  // Short enough to need no allocation.
  static const Value kOutOfMemory{.kind = Kind::kError, .text = "out of memory"};
  return reply != nullptr ? *reinterpret_cast<const Value*>(reply) : kOutOfMemory;
}

scoria_reply* NewReply(Value value) {
  return reinterpret_cast<scoria_reply*>(new Value(std::move(value)));
}

scoria_reply* NewError(std::string_view message) noexcept {
  try {
    return NewReply({.kind = Kind::kError, .text = std::string(message)});
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

// Returns what `call` does, or else null, with its failure or exception as a reply in `error`.
template <class Result>
Result* Guarded(scoria_reply** error, absl::FunctionRef<absl::StatusOr<Result*>()> call) noexcept {
  try {
    const absl::StatusOr<Result*> result = call();
    if (result.ok()) return *result;
    if (error != nullptr) *error = NewError(scoria::MessageOf(result.status()));
  } catch (const std::exception& exception) {
    if (error != nullptr) *error = NewError(exception.what());
  }
  return nullptr;
}

absl::StatusOr<scoria_db*> Release(Handle db) {
  SCORIA_RETURN_IF_ERROR(db.status());
  return reinterpret_cast<scoria_db*>(db->release());
}

absl::Status NullArgument() { return absl::InvalidArgumentError("an argument is a null pointer"); }

}  // namespace

scoria_db* scoria_open(const char* directory, size_t memory, unsigned flags, scoria_reply** error) {
  return Guarded<scoria_db>(error, [&]() -> absl::StatusOr<scoria_db*> {
    if (directory == nullptr) return NullArgument();
    if ((flags & ~unsigned{SCORIA_FSYNC_EVERY_SECOND | SCORIA_MUST_EXIST}) != 0) {
      return absl::InvalidArgumentError("a flag is unknown to this version of scoria");
    }
    scoria::Options options;
    if (memory != 0) options.memory = memory;
    if ((flags & SCORIA_FSYNC_EVERY_SECOND) != 0) options.fsync = scoria::Fsync::kEverySecond;
    options.create_if_missing = (flags & SCORIA_MUST_EXIST) == 0;
    return Release(Db::Open(directory, options));
  });
}

scoria_db* scoria_select(scoria_db* db, int index, scoria_reply** error) {
  return Guarded<scoria_db>(error, [&] {
    return Release(db != nullptr ? reinterpret_cast<Db*>(db)->Select(index) : NullArgument());
  });
}

void scoria_close(scoria_db* db) { delete reinterpret_cast<Db*>(db); }

scoria_reply* scoria_execute(scoria_db* db, size_t count, const char* const* words,
                             const size_t* sizes) {
  scoria_reply* error = nullptr;
  auto* const reply = Guarded<scoria_reply>(&error, [&]() -> absl::StatusOr<scoria_reply*> {
    if (db == nullptr || (words == nullptr && count != 0)) return NullArgument();
    std::vector<std::string_view> command(count, "");
    for (size_t i = 0; i < count; ++i) {
      if (sizes != nullptr && sizes[i] == 0) continue;
      if (words[i] == nullptr) return NullArgument();
      command[i] = sizes != nullptr ? std::string_view(words[i], sizes[i]) : words[i];
    }
    absl::StatusOr<Value> value = reinterpret_cast<Db*>(db)->Execute(command);
    if (value.ok()) return NewReply(*std::move(value));
    // A script's error has its code already.
    if (absl::IsUnknown(value.status())) return value.status();
    return NewError(scoria::resp::ErrorText(value.status()));
  });
  return reply != nullptr ? reply : error;
}

void scoria_reply_free(scoria_reply* reply) { delete reinterpret_cast<Value*>(reply); }

int scoria_reply_kind(const scoria_reply* reply) { return static_cast<int>(ValueOf(reply).kind); }

int64_t scoria_reply_integer(const scoria_reply* reply) { return ValueOf(reply).integer; }

const char* scoria_reply_text(const scoria_reply* reply, size_t* size) {
  const std::string& text = ValueOf(reply).text;
  if (size != nullptr) *size = text.size();
  return text.c_str();
}

size_t scoria_reply_count(const scoria_reply* reply) { return ValueOf(reply).items.size(); }

const scoria_reply* scoria_reply_item(const scoria_reply* reply, size_t index) {
  const std::vector<Value>& items = ValueOf(reply).items;
  return index < items.size() ? reinterpret_cast<const scoria_reply*>(&items[index]) : nullptr;
}
