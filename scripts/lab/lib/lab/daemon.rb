# frozen_string_literal: true

require 'fileutils'
require 'timeout'

module Lab
  # One of the lab's servers, running in the background.
  class Daemon
    DEADLINE_SECONDS = 60

    # Returns once the block is true, which means that the server is ready.
    def initialize(script, *arguments, log:, env: {}, within: DEADLINE_SECONDS, &ready)
      FileUtils.mkdir_p(File.dirname(log))
      program = File.expand_path(script, SCRIPTS)
      pid = spawn(env, program, *arguments, in: File::NULL, %i[out err] => [log, 'a'], pgroup: true)
      @process = Process.detach(pid)
      return if await(within, &ready)

      raise Error, "The #{script} did not start:\n#{File.readlines(log).last(20).join}"
    end

    def pid
      @process.pid
    end

    def stop
      return unless @process.alive?

      Process.kill('TERM', @process.pid)
      wait
    end

    def wait
      raise Error, "Process #{@process.pid} did not stop" unless @process.join(DEADLINE_SECONDS)
    end

    private

    def await(seconds)
      Timeout.timeout(seconds) { sleep 0.05 while @process.alive? && !yield }
      @process.alive?
    rescue Timeout::Error
      false
    end
  end
end
