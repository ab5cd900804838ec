# frozen_string_literal: true

require 'net/http'

module Bench
  # Starts requests at a fixed rate, each on its own thread, so that a slow answer does not hide an outage.
  class SteadyClient
    FAILURES = [SystemCallError, IOError, Timeout::Error, Net::ProtocolError].freeze

    # `rate` is per second. The block makes one request, and raises if it fails.
    def initialize(rate, &request)
      @requests = []
      start = now
      @sender = Thread.new do
        until @stopped
          @requests << Thread.new { attempt(request) }
          sleep [start + @requests.size.fdiv(rate) - now, 0].max
        end
      end
    end

    # The seconds that each request took, or nil if it failed.
    def stop
      @stopped = true
      @sender.join
      @requests.map(&:value)
    end

    private

    def attempt(request)
      Bench.seconds(&request)
    rescue *FAILURES
      nil
    end

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end
  end
end
