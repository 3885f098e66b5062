require "sidekiq"
require "sidekiq/api"

Sidekiq.options[:poll_interval_average] = 0.2

class Record
  include Sidekiq::Worker

  def perform(word)
    Sidekiq.redis { |redis| redis.sadd("done", [word]) }
  end
end

class Doomed
  include Sidekiq::Worker
  sidekiq_options retry: 0

  def perform
    raise "no"
  end
end

if $PROGRAM_NAME == __FILE__
  case ARGV.first
  when "enqueue"
    Sidekiq::Client.push_bulk("class" => Record, "args" => (1..50).map { |n| [n.to_s] })
    Record.perform_in(1, "later")
    Doomed.perform_async
  when "stats"
    stats = Sidekiq::Stats.new
    puts JSON.generate([stats.enqueued, stats.scheduled_size, stats.dead_size, stats.processes_size])
  end
end
