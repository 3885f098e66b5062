// Rows, cursors, savepoints and snapshots, against a map.

#include <fcntl.h>

#include <map>
#include <random>
#include <thread>

#include "store/cursor.h"
#include "store/engine.h"
#include "support/db_fixture.h"
#include "types/run.h"

namespace scoria::test {
namespace {

using store::Family;
using store::Id;
using Model = std::map<std::string, std::string>;
using Rows = std::vector<std::pair<std::string, std::string>>;

Rows Walk(Edit& edit, const store::Range& range) {
  Rows rows;
  for (store::Cursor cursor(edit, range); cursor.Next();) {
    rows.emplace_back(cursor.suffix(), cursor.value());
  }
  return rows;
}

Rows Walk(const Model& model, const store::Range& range) {
  Rows rows;
  std::ranges::copy_if(model, std::back_inserter(rows),
                       [&](const auto& row) { return range.Contains(row.first); });
  if (range.reverse) std::ranges::reverse(rows);
  return rows;
}

class EditTest : public DbTest {
 protected:
  absl::Status Change(absl::FunctionRef<void(Edit&)> body, bool commit = true) {
    return Write(db->state().context, {"k"}, [&](Edit& edit) {
      body(edit);
      return commit ? absl::OkStatus() : absl::AbortedError("undone");
    });
  }

  // Makes the key "k" own a new id with `rows` rows.
  Id MakeCollection(int rows, size_t value_size, bool commit = true) {
    Id id = 0;
    const absl::Status status = Change(
        [&](Edit& edit) {
          id = edit.NewId();
          for (int row = 0; row < rows; ++row) {
            edit.Insert({Family::kList, id, Big64(row).view()}, Blob(std::string(value_size, 'v')));
          }
          Entry(edit, "k").Save({.type = store::Type::kList, .id = id}, {});
        },
        commit);
    EXPECT_EQ(status.ok(), commit) << status;
    return id;
  }
};

class RandomEdits : public EditTest, public testing::WithParamInterface<int> {
 protected:
  size_t Below(size_t bound) { return random_() % bound; }
  std::string Suffix() { return Below(50) == 0 ? "" : std::to_string(Below(300)); }

  // Often a small change to a long value, which the journal logs as a patch.
  std::string NextValue(std::string value) {
    if (value.empty() || Below(4) == 0) value.assign(Below(600), static_cast<char>(Below(256)));
    return value.replace(Below(value.size() + 1), Below(40), Below(40),
                         static_cast<char>(Below(256)));
  }

  void Step(Edit& edit, Model& model, int depth) {
    const std::string suffix = Suffix();
    const store::RowKey key{Family::kList, id_, suffix};
    const size_t choice = Below(100);
    if (choice < 45) {
      const bool is_new = !model.contains(suffix);
      const Blob value(model[suffix] = NextValue(model[suffix]));
      is_new ? edit.Insert(key, value) : edit.Put(key, value);
    } else if (choice < 70) {
      model.erase(suffix);
      edit.Delete(key);
    } else if (choice < 90) {
      const Blob value = edit.Get(key);
      ASSERT_EQ(static_cast<bool>(value), model.contains(suffix));
      ASSERT_EQ(value.view(), value ? model[suffix] : "");
    } else if (choice < 94) {
      store::Range range{Family::kList, id_, suffix, std::nullopt, Below(2) == 0};
      if (Below(2) == 0) range.to = Suffix();
      ASSERT_EQ(Walk(edit, range), Walk(model, range));
    } else if (depth < 3) {
      Edit::Savepoint savepoint(edit);
      Model inner = model;
      for (size_t steps = Below(20); steps > 0; --steps) Step(edit, inner, depth + 1);
      if (Below(2) == 0) return;
      savepoint.Keep();
      model = std::move(inner);
    }
  }

  std::mt19937_64 random_{static_cast<uint64_t>(GetParam())};
  Id id_ = 0;
};

TEST_P(RandomEdits, AgreeWithAMapThroughCheckpointsCrashesAndRollbacks) {
  id_ = MakeCollection(0, 0);
  Model model;
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    Model staged = model;
    const bool commit = Below(5) != 0;
    const auto edits = [&](Edit& edit) {
      for (size_t steps = Below(30); steps > 0; --steps) Step(edit, staged, 0);
    };
    ASSERT_EQ(Change(edits, commit).ok(), commit);
    if (commit) model = std::move(staged);
    const size_t event = Below(60);
    if (event < 4) {
      ASSERT_OK(store().engine().write_back->WriteAll());
    } else if (event == 8) {
      ASSERT_OK(store().Flush());
    } else if (event == 4) {
      ASSERT_OK(db->Compact());
    } else if (event < 8) {
      Crash();
    }
  }
  Reopen();
  ASSERT_OK(Change([&](Edit& edit) {
    EXPECT_EQ(Walk(edit, {Family::kList, id_}), Walk(model, {Family::kList, id_}));
  }));
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomEdits, testing::Values(1, 2, 3));

TEST_F(EditTest, ACursorMissesNothingThatIsWrittenBackUnderIt) {
  const Id id = MakeCollection(1000, 10);
  ASSERT_OK(Change([&](Edit& edit) {
    uint64_t next = 0;
    for (store::Cursor rows(edit, {Family::kList, id}); rows.Next(); ++next) {
      ASSERT_EQ(rows.suffix(), Big64(next).view());
      if (next == 5) RaiseIfError(store().engine().write_back->WriteAll());
    }
    EXPECT_EQ(next, 1000);
  }));
}

TEST_F(EditTest, ANewCollectionMayExceedTheMemoryBudget) {
  options.memory = Options::kMinMemory;
  Reopen();
  MakeCollection(6000, 8000);
  EXPECT_LT(store().engine().cache.usage().bytes, options.memory);
  Crash();
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kList), 6000);
}

TEST_F(EditTest, ASpilledCollectionThatIsRolledBackIsReclaimed) {
  MakeCollection(1000, 8000, /*commit=*/false);
  EXPECT_EQ(Must(db->DbSize()), 0);
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kList), 0);
}

TEST_F(EditTest, ACollectionThatACrashLeftHalfBuiltIsReclaimed) {
  const std::filesystem::path image = scratch.path() / "half";
  ASSERT_OK(Change([&](Edit& edit) {
    const Id id = edit.NewId();
    for (int row = 0; row < 1000; ++row) {
      edit.Insert({Family::kList, id, Big64(row).view()}, Blob(std::string(8000, 'v')));
    }
    CopyAsCrashed(image);
    edit.Retire(id);
  }));
  db = Must(OpenDb(image, options, hooks));
  // Opened as by an offline tool, the store reclaims nothing until it is asked to.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  {
    Edit edit(store(), {});
    EXPECT_TRUE(store::Cursor(edit, {Family::kSystem, store::kRetiredTable}).Next());
  }
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kList), 0);
}

TEST_F(EditTest, ADetachedReadKeepsItsRowsThroughDeletionAndCompaction) {
  const Id id = MakeCollection(500, 10);
  ASSERT_OK(Read(db->state().context, {"k"}, [&](Edit& edit) {
    store::Cursor rows(edit, {Family::kList, id});
    int seen = 0;
    for (; rows.Next(); ++seen) {
      if (seen != 3) continue;
      EXPECT_EQ(Must(db->Del({"k"})), 1);
      EXPECT_OK(db->Compact());
    }
    EXPECT_EQ(seen, 500);
    EXPECT_EQ(Entry(edit, "k").header().id, id);
    EXPECT_TRUE(edit.Get({Family::kList, id, Big64(499).view()}));
    return absl::OkStatus();
  }));
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kList), 0);
}

TEST_F(EditTest, AThreadThatMayNotWaitIsTurnedAwayFromTheDiskAndFromHeldLocks) {
  ASSERT_OK(db->Set("cold", "v"));
  Reopen();
  for (const auto& file : std::filesystem::directory_iterator(scratch.path() / "db" / "data")) {
    const File opened = Must(File::Open(file.path(), O_RDONLY));
    ASSERT_EQ(posix_fadvise(opened.descriptor(), 0, 0, POSIX_FADV_DONTNEED), 0);
  }
  Context loop = db->state().context;
  loop.may_wait = false;
  EXPECT_TRUE(IsWouldBlock(Strings(loop).Append("cold", "w").status()));
  EXPECT_EQ(Must(db->Get("cold")), "v");
  EXPECT_EQ(Must(Strings(loop).Append("cold", "w")), 2);

  const std::string_view keys[] = {"cold"};
  const Edit holder(store(), {.keys = keys});
  EXPECT_TRUE(IsWouldBlock(Strings(loop).Get("cold").status()));
  EXPECT_TRUE(IsWouldBlock(Keys(loop).DbSize().status()));
}

TEST_F(EditTest, LongWorkHoldsUpItsOwnKeyAndNoOther) {
  std::vector<std::string> names;
  while (names.size() < 100'000) names.push_back(std::to_string(names.size()));
  const std::vector<std::string_view> others(names.begin(), names.end());
  const std::vector<std::string_view> own = {"k"};
  const auto free = [&](Names keys) {
    return store::KeyLocks::Held(store().engine().locks).Lock(keys, /*may_wait=*/false);
  };
  Edit edit(store(), {.keys = own, .writes = true});
  EXPECT_FALSE(free(others));
  edit.Charge(1'000'000);
  EXPECT_TRUE(free(others));
  EXPECT_FALSE(free(own));

  std::jthread waiter([&] { EXPECT_EQ(Must(db->Get("k")), "written"); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  Entry(edit, "k").Save({}, {"written"});
  EXPECT_OK(edit.Commit());
}

TEST_F(EditTest, NarrowedAndStripedHoldersExcludeEachOther) {
  const auto count = [&](size_t work) {
    for (int round = 0; round < 2000; ++round) {
      EXPECT_OK(Change([&](Edit& edit) {
        Entry entry(edit, "k");
        edit.Charge(work);
        std::this_thread::yield();
        entry.Save({},
                   {std::to_string(entry.exists() ? std::stoi(std::string(entry.body())) + 1 : 1)});
      }));
    }
  };
  {
    const std::jthread threads[] = {std::jthread(count, 0), std::jthread(count, 50'000),
                                    std::jthread(count, 50'000)};
  }
  EXPECT_EQ(Must(db->Get("k")), "6000");
}

}  // namespace
}  // namespace scoria::test
