# frozen_string_literal: true

require 'tempfile'

module Lab
  # Runs a command until it exits, within a deadline.
  module Command
    DEADLINE_SECONDS = 120

    Result = Struct.new(:status, :stdout, :stderr) do
      def output
        stdout + stderr
      end
    end

    # The output of a command that must succeed.
    def self.output(env, *command)
      result = run(env, *command)
      raise Error, "#{command.join(' ')} failed: #{result.output}" unless result.status.zero?

      result.stdout.strip
    end

    # Output goes to files: a child that the command leaves behind would hold a pipe open.
    def self.run(env, *command)
      Tempfile.create do |out|
        Tempfile.create do |err|
          system(env, 'timeout', '--signal=KILL', DEADLINE_SECONDS.to_s, *command, in: File::NULL, out: out, err: err)
          status = Process.last_status.exitstatus
          raise Error, "#{command.join(' ')} did not end within #{DEADLINE_SECONDS} s" unless status

          Result.new(status, *[out, err].map { |file| File.read(file.path, encoding: 'UTF-8') })
        end
      end
    end
  end
end
