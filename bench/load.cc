// Drives a server on loopback with what redis-benchmark cannot: mixes of commands, transactions,
// skewed keys and subscribers. Prints the operations per second of each interval, one to a line.

#include <CLI/CLI.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/write.hpp>
#include <cmath>
#include <iostream>
#include <list>
#include <random>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "resp/reply.h"
#include "resp/value_parser.h"
#include "util/hash.h"

namespace scoria::bench {
namespace {

using asio::ip::tcp;

struct Flags {
  uint16_t port = 0;
  int clients = 50;
  int pipeline = 16;
  int subscribers = 0;
  double seconds = 2;
  int intervals = 1;
  uint64_t keys = 1'000'000;
  size_t value_bytes = 64;
  std::string order = "uniform";
  std::vector<std::string> operations;
};

// Makes requests from operations such as "MULTI; INCR n:{key}; EXEC".
class Workload {
 public:
  explicit Workload(const Flags& flags) : flags_(flags), noise_(flags.value_bytes + 65'536, '\0') {
    for (const std::string& operation : flags.operations) {
      auto& commands = operations_.emplace_back();
      for (const absl::string_view command : absl::StrSplit(operation, ';')) {
        commands.push_back(absl::StrSplit(command, ' ', absl::SkipEmpty()));
      }
    }
    for (char& byte : noise_) byte = static_cast<char>('0' + random_() % 64);
  }

  // With --order sequential the work ends when every key has had its turn.
  bool exhausted() const { return flags_.order == "sequential" && made_ >= flags_.keys; }

  // Returns the number of replies to expect.
  size_t Append(resp::Reply& request) {
    const uint64_t number = NextKey();
    const std::string key = absl::StrFormat("%012d", number);
    const auto& commands = operations_[random_() % operations_.size()];
    for (const std::vector<std::string>& command : commands) {
      request.Array(command.size());
      for (const std::string_view word : command) {
        if (word == "{value}") {
          request.Bulk(std::string_view(noise_).substr(random_() % 65'536, flags_.value_bytes));
        } else if (word == "{number}") {
          request.Bulk(std::to_string(number));
        } else if (word.ends_with("{key}")) {
          request.Bulk(std::string(word.substr(0, word.size() - 5)) + key);
        } else {
          request.Bulk(word);
        }
      }
    }
    ++made_;
    return commands.size();
  }

 private:
  uint64_t NextKey() {
    if (flags_.order == "sequential") return made_;
    if (flags_.order == "uniform") return random_() % flags_.keys;
    // The continuous form of Zipf's law with YCSB's exponent, its ranks scattered over the keys.
    constexpr double kRise = 1 - 0.99;
    const double top = std::pow(static_cast<double>(flags_.keys + 1), kRise);
    const double draw = std::uniform_real_distribution<double>(1, top)(random_);
    return StableHash("rank", static_cast<uint64_t>(std::pow(draw, 1 / kRise))) % flags_.keys;
  }

  const Flags& flags_;
  std::vector<std::vector<std::vector<std::string>>> operations_;
  std::string noise_;
  std::mt19937_64 random_{std::random_device()()};
  uint64_t made_ = 0;
};

class Connection {
 public:
  Connection(asio::io_context& io, uint16_t port) : socket_(io) {
    socket_.connect({asio::ip::address_v4::loopback(), port});
    socket_.set_option(tcp::no_delay(true));
  }

  void Drive(Workload& workload, int pipeline, uint64_t& done) {
    request_.Truncate(0);
    int operations = 0;
    for (; operations < pipeline && !workload.exhausted(); ++operations) {
      awaited_ += workload.Append(request_);
    }
    if (operations == 0) return;
    asio::write(socket_, asio::buffer(request_.bytes().data(), request_.bytes().size()));
    Await([=, this, &workload, &done] {
      done += operations;
      Drive(workload, pipeline, done);
    });
  }

  void Subscribe() {
    asio::write(socket_, asio::buffer(std::string_view("SUBSCRIBE channel\r\n")));
    Drain();
  }

 private:
  void Drain() {
    socket_.async_read_some(asio::buffer(buffer_), [this](asio::error_code error, size_t) {
      if (error) throw asio::system_error(error);
      Drain();
    });
  }

  void Await(std::function<void()> then) {
    socket_.async_read_some(
        asio::buffer(buffer_),
        [this, then = std::move(then)](asio::error_code error, size_t size) mutable {
          if (error) throw asio::system_error(error);
          input_.append(buffer_.data(), size);
          std::string_view rest = input_;
          while (const std::optional<Value> reply = resp::TakeValue(rest)) {
            if (reply->kind == Value::Kind::kError) throw std::runtime_error(reply->text);
            --awaited_;
          }
          input_.erase(0, input_.size() - rest.size());
          awaited_ == 0 ? then() : Await(std::move(then));
        });
  }

  tcp::socket socket_;
  resp::Reply request_;
  std::array<char, 65'536> buffer_{};
  std::string input_;
  size_t awaited_ = 0;
};

void Run(const Flags& flags) {
  using Seconds = std::chrono::duration<double>;
  asio::io_context io(1);
  Workload workload(flags);
  std::list<Connection> connections;
  uint64_t done = 0;
  for (int n = 0; n < flags.subscribers; ++n) connections.emplace_back(io, flags.port).Subscribe();
  for (int n = 0; n < flags.clients; ++n) {
    connections.emplace_back(io, flags.port).Drive(workload, flags.pipeline, done);
  }
  for (int interval = 0; interval < flags.intervals; ++interval) {
    const auto start = std::chrono::steady_clock::now();
    io.run_for(std::chrono::duration_cast<std::chrono::microseconds>(Seconds(flags.seconds)));
    const Seconds took = std::chrono::steady_clock::now() - start;
    std::cout << static_cast<double>(done) / took.count() << ' ' << done << '\n' << std::flush;
    done = 0;
  }
}

int Main(int argc, char** argv) {
  Flags flags;
  CLI::App app("Prints each interval's operations per second, and their number.");
  app.add_option("--port", flags.port)->required();
  app.add_option("--clients", flags.clients);
  app.add_option("--pipeline", flags.pipeline, "Operations in flight on each client");
  app.add_option("--subscribers", flags.subscribers, "More clients, that listen to `channel`");
  app.add_option("--seconds", flags.seconds, "The length of an interval");
  app.add_option("--intervals", flags.intervals);
  app.add_option("--keys", flags.keys, "The range of {key}");
  app.add_option("--value-bytes", flags.value_bytes, "The size of {value}");
  app.add_option("--order", flags.order)->check(CLI::IsMember({"uniform", "zipf", "sequential"}));
  app.add_option("operations", flags.operations, "Equally likely; `;` joins commands")->required();
  CLI11_PARSE(app, argc, argv);
  Run(flags);
  return 0;
}

}  // namespace
}  // namespace scoria::bench

int main(int argc, char** argv) {
  try {
    return scoria::bench::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "load: " << error.what() << '\n';
    return 1;
  }
}
