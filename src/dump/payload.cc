#include "dump/payload.h"

#include "dump/export.h"
#include "dump/key_builder.h"
#include "dump/rdb_reader.h"
#include "dump/rdb_writer.h"
#include "types/deadlines.h"
#include "types/errors.h"
#include "types/string_value.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

constexpr std::string_view kUnsupported = "scoria cannot hold ";

class OneKey final : public Destination {
 public:
  explicit OneKey(Edit& edit) : edit_(edit) {}

  bool BeginKey(const Key& key) override {
    builder_.emplace(edit_, key);
    return true;
  }
  void Add(const Element& element) override { builder_->Add(element); }
  void AddEntry(StreamId id, Names words) override { builder_->AddEntry(id, words); }
  void SetStreamState(StreamState state) override { builder_->SetStreamState(std::move(state)); }
  void EndKey() override {
    builder_->Finish();
    if (builder_->empty()) Reject("the collection is empty");
  }
  void AddLibrary(std::string_view /*source*/) override {}
  void Unsupported(uint64_t /*db*/, std::optional<std::string_view> /*key*/,
                   std::string_view what) override {
    Raise(errors::Invalid(Cat(kUnsupported, what)));
  }

 private:
  Edit& edit_;
  std::optional<KeyBuilder> builder_;
};

}  // namespace

absl::StatusOr<std::optional<std::string>> DumpValue(Edit& edit, std::string_view key) {
  rdb::Survey survey;
  if (!ExportKey(edit, key, survey)) return std::nullopt;
  std::string payload;
  Output out([&](std::string_view bytes) {
    if (payload.size() + bytes.size() > StringValue::kMaxSize) Raise(errors::StringTooLong());
    payload += bytes;
  });
  rdb::Writer writer(out, survey, rdb::Writer::Form::kPayload);
  ExportKey(edit, key, writer);
  writer.Finish();
  return payload;
}

absl::Status CheckTarget(Edit& edit, std::string_view key, bool replace) {
  if (replace || !Entry(edit, key).exists()) return absl::OkStatus();
  return absl::AlreadyExistsError("BUSYKEY Target key name already exists.");
}

absl::Status RestoreValue(Edit& edit, std::string_view key, std::string_view payload,
                          RestoreTerms terms) {
  SCORIA_RETURN_IF_ERROR(CheckTarget(edit, key, terms.replace));
  Millis deadline = terms.time;
  if (deadline < 0) return errors::Invalid("Invalid TTL value, must be >= 0");
  if (deadline != 0 && terms.from_now) {
    SCORIA_ASSIGN_OR_RETURN(deadline, DeadlineAfter(edit, std::chrono::milliseconds(deadline)));
  }
  const bool existed = Entry(edit, key).exists();
  const std::optional<rdb::Payload> opened = rdb::OpenPayload(payload);
  if (!opened) return errors::Invalid("DUMP payload version or checksum are wrong");
  const bool expired = HasPassed(edit, deadline);
  try {
    // A value that has expired is still built, since it has to be sound.
    Edit::Savepoint savepoint(edit);
    Input input(opened->body, Input::kCutShort);
    rdb::Decoder decoder(input);
    OneKey destination(edit);
    rdb::ReadValue(decoder, opened->version, input.TakeByte(), edit.db(),
                   {.name = key, .deadline = expired ? 0 : deadline}, destination);
    if (!expired) savepoint.Keep();
  } catch (const BadInput&) {
    return errors::Invalid("Bad data format");
  }
  Entry entry(edit, key);
  if (expired) entry.Erase();
  if (!expired || existed) entry.Notify(EventClass::kGeneric, expired ? "del" : "restore");
  return absl::OkStatus();
}

std::optional<std::string_view> UnsupportedPayload(const absl::Status& status) {
  const std::string_view message = MessageOf(status);
  if (!message.starts_with(kUnsupported)) return std::nullopt;
  return message.substr(kUnsupported.size());
}

}  // namespace scoria::dump
