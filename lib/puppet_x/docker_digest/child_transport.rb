# frozen_string_literal: true

require_relative 'child_process'
require_relative 'error'
require_relative 'launcher'
require_relative 'line_stream'

module PuppetX
  module DockerDigest
    # Reaches the agent by running `docker-digest api`. A transport has `exchange`, `close`, `stop`, `kill` and
    # `release`.
    class ChildTransport
      EXIT_SECONDS = 5

      def initialize(path, transcript)
        @path = path
        @transcript = transcript
        start
        @stream = LineStream.new(@stdout, @stdin, @stderr => transcript)
      end

      def exchange(line, deadline)
        @stream.exchange(line, deadline)
      rescue LineStream::Closed
        @process.exited_within?([deadline.remaining, 1].min)
        kill
        raise death
      end

      # Lets the agent finish: it exits when its input ends.
      def close
        @stdin.close
        @process.exited_within?(EXIT_SECONDS) ? finish : kill
      end

      # Waits for the agent to end the update in hand, and never kills it.
      def stop(seconds)
        @process.stop(seconds) unless @stdout.closed?
      end

      def kill
        return if @stdout.closed?

        @process.kill
        finish
      end

      # Lets go of the pipes and leaves the agent running, as a forked process must.
      def release
        [@stdin, @stdout, @stderr].each(&:close)
      end

      private

      def start
        (input, @stdin), (@stdout, output), (@stderr, errors) = Array.new(3) { IO.pipe.each(&:binmode) }
        @process = ChildProcess.new(@path, 'api', in: input, out: output, err: errors) { @stream.read_side_channels }
      rescue SystemCallError => e
        release if @stdin
        raise Error, "could not run #{@path}: #{e.message}; install the agent again"
      ensure
        [input, output, errors].compact.each(&:close)
      end

      def finish
        @stream.read_side_channels
        @transcript.finish
        release
      end

      def death
        status = @process.status&.exitstatus
        ending = status ? "exited with status #{status}" : "ended by signal #{@process.status&.termsig}"
        last_words = @transcript.tail.empty? ? '; run it by hand to see why' : ": #{@transcript.tail}"
        Launcher.error_for(status).new("#{@path} api #{ending} before it answered#{last_words}")
      end
    end
  end
end
