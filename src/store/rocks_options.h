#pragma once

#include <rocksdb/db.h>

#include <vector>

#include "store/budget.h"

namespace scoria::store {

class Garbage;

struct RocksOptions {
  rocksdb::DBOptions db;
  // In the order of Family.
  std::vector<rocksdb::ColumnFamilyDescriptor> families;
};

RocksOptions MakeRocksOptions(const Budget& budget, Garbage& garbage);

}  // namespace scoria::store
