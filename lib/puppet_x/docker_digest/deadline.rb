# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # A point in time on the monotonic clock, shared by all the waits of one request.
    class Deadline
      attr_reader :seconds

      def initialize(seconds)
        @seconds = seconds
        @end = now + seconds
      end

      def remaining
        [@end - now, 0].max
      end

      def passed?
        remaining.zero?
      end

      private

      def now
        Process.clock_gettime(Process::CLOCK_MONOTONIC)
      end
    end
  end
end
