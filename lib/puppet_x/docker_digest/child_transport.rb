# frozen_string_literal: true

require_relative 'child_process'
require_relative 'error'
require_relative 'launcher'
require_relative 'line_stream'

module PuppetX
  module DockerDigest
    # Connects to the agent by running `docker-digest api`. Like SocketTransport, it gives Client the methods
    # `exchange`, `close`, `stop`, `kill` and `release`.
    class ChildTransport
      EXIT_SECONDS = 5

      def initialize(path, stderr_log)
        @path = path
        @stderr_log = stderr_log
        start
        @stream = LineStream.new(@stdout, @stdin, @stderr => stderr_log)
      end

      def exchange(line, deadline)
        @stream.exchange(line, deadline)
      rescue LineStream::Closed
        @process.exited_within?([deadline.remaining, 1].min)
        kill
        raise crash_error
      end

      # The agent exits when its standard input is closed.
      def close
        @stdin.close
        @process.exited_within?(EXIT_SECONDS) ? finish : kill
      end

      # Waits for the update in progress, and never kills the agent.
      def stop(seconds)
        @process.stop(seconds) unless @stdout.closed?
      end

      def kill
        return if @stdout.closed?

        @process.kill
        finish
      end

      # Closes the pipes and leaves the agent running. A forked process uses this for its parent's agent.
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
        @stderr_log.finish
        release
      end

      def crash_error
        status = @process.status&.exitstatus
        ending = status ? "exited with status #{status}" : "was ended by signal #{@process.status&.termsig}"
        last_lines = @stderr_log.tail.empty? ? '; run it by hand to see why' : ": #{@stderr_log.tail}"
        Launcher.error_for(status).new("#{@path} api #{ending} before it answered#{last_lines}")
      end
    end
  end
end
