# frozen_string_literal: true

require_relative 'deadline'
require_relative 'error'
require_relative 'launcher'
require_relative 'line_stream'

module PuppetX
  module DockerDigest
    # Reaches the agent by running `docker-digest api`. A transport has `exchange`, `close`, `kill` and `release`.
    class ChildTransport
      EXIT_SECONDS = 5
      SIGNAL_SECONDS = 0.3
      POLL_SECONDS = 0.005

      def initialize(path, transcript)
        @path = path
        @transcript = transcript
        start
        @stream = LineStream.new(@stdout, @stdin, @stderr => transcript)
      end

      def exchange(line, deadline)
        @stream.exchange(line, deadline)
      rescue LineStream::Closed
        exited_within?([deadline.remaining, 1].min)
        kill
        raise death
      end

      # Lets the agent finish: it exits when its input ends.
      def close
        @stdin.close
        exited_within?(EXIT_SECONDS) ? finish : kill
      end

      # Ends the agent and everything that it started.
      def kill
        return if @stdout.closed?

        %w[TERM KILL].each do |name|
          signal(name)
          exited_within?(SIGNAL_SECONDS)
        end
        finish
      end

      # Lets go of the pipes and leaves the agent running, as a forked process must.
      def release
        [@stdin, @stdout, @stderr].each(&:close)
      end

      private

      def start
        (input, @stdin), (@stdout, output), (@stderr, errors) = Array.new(3) { IO.pipe.each(&:binmode) }
        @pid = Process.spawn({ 'HOME' => Launcher.home }, @path, 'api',
                             in: input, out: output, err: errors, pgroup: true)
      rescue SystemCallError => e
        release if @stdin
        raise Error, "could not run #{@path}: #{e.message}; install the agent again"
      ensure
        [input, output, errors].compact.each(&:close)
      end

      def exited_within?(seconds)
        deadline = Deadline.new(seconds)
        @stream.read_side_channels || sleep(POLL_SECONDS) until exited? || deadline.passed?
        exited?
      end

      def exited?
        @status ||= Process.wait2(@pid, Process::WNOHANG)&.last
        !@status.nil?
      rescue Errno::ECHILD
        true
      end

      def signal(name)
        Process.kill(name, -@pid)
      rescue Errno::ESRCH, Errno::EPERM
        nil
      end

      def finish
        @stream.read_side_channels
        @transcript.finish
        release
      end

      def death
        status = @status&.exitstatus
        ending = status ? "exited with status #{status}" : "ended by signal #{@status&.termsig}"
        last_words = @transcript.tail.empty? ? '; run it by hand to see why' : ": #{@transcript.tail}"
        Launcher.error_for(status).new("#{@path} api #{ending} before it answered#{last_words}")
      end
    end
  end
end
