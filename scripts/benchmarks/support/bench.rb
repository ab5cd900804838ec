# frozen_string_literal: true

require 'tmpdir'
require_relative '../../lab/lib/lab'
require_relative 'distant_registry'
require_relative 'small_image'

# What the benchmarks share: timing contenders in turns, and printing figures beside their targets.
module Bench
  ROUNDS = Integer(ENV.fetch('ROUNDS', 11))
  $stdout.sync = true

  class << self
    def seconds
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      yield
      Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
    end

    # Each contender returns its seconds. They take turns, so that a busy moment hits all alike. Returns the medians.
    def race(contenders, rounds: ROUNDS)
      samples = Array.new(rounds) { contenders.transform_values(&:call) }
      contenders.keys.to_h do |name|
        times = samples.map { |sample| sample[name] }.sort
        median = times[rounds / 2]
        puts format('%<name>-48s %<median>8.3f s  (%<low>.3f to %<high>.3f, %<rounds>d runs)',
                    name: name, median: median, low: times.first, high: times.last, rounds: rounds)
        [name, median]
      end
    end

    def target(what, value, at_most:, unit:)
      puts format('%<verdict>-6s %<what>s: %<value>.2f%<unit>s, of at most %<limit>g%<unit>s',
                  verdict: value <= at_most ? 'met' : 'MISSED', what: what, value: value, limit: at_most, unit: unit)
    end

    # A contender that runs a command, which must end with that status.
    def command(host, *arguments, status: 0)
      -> { seconds { run(host, *arguments, status: status) } }
    end

    def run(host, *arguments, status: 0)
      result = host.run(*arguments)
      abort "#{arguments.first(3).join(' ')} ended with #{result.status}:\n#{result.output}" if result.status != status
      result
    end

    # A node with the agent laid out as it is when installed.
    def host(engine = nil)
      home = FileUtils.mkdir_p('/usr/local/lib/docker-digest').first
      %w[files/docker-digest agent/target/docker-digest.jar].each do |file|
        FileUtils.cp(File.join(Lab::CHECKOUT, file), home) unless File.exist?(File.join(home, File.basename(file)))
      end
      Lab::Host.new(8, engine&.url || 'unix:///run/no-engine', Dir.mktmpdir).tap do |host|
        FileUtils.ln_sf(File.join(home, 'docker-digest'), host.path('bin/docker-digest'))
        run(host, 'docker-digest', '--create-archive')
      end
    end

    def await(pause = 0.05)
      Timeout.timeout(600) { sleep pause until yield }
    end

    def each_in_parallel(items, width = 4, &block)
      items.each_slice(items.size.fdiv(width).ceil).map { |slice| Thread.new { slice.each(&block) } }.each(&:join)
    end

    # Publishes that many distinct images, and returns their names.
    def publish(registry, count)
      Array.new(count) { |number| "app#{number}:latest" }.tap do |names|
        each_in_parallel(names) { |name| registry.publish(name, SmallImage.manifest(name)) }
      end
    end
  end
end
