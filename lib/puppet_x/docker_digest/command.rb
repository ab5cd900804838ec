# frozen_string_literal: true

require 'open3'
require_relative 'error'

module PuppetX
  module DockerDigest
    # Runs a short command of Docker or systemd.
    module Command
      SECONDS = 120
      MAX_BYTES = 1024 * 1024

      # An error leaves out the arguments, which may hold a container's secrets.
      def self.output(program, *arguments)
        Open3.popen3([program, program], *arguments, pgroup: true) do |input, *outputs, child|
          input.close
          readers = outputs.map { |io| reader(io) }
          Process.kill('KILL', -child.pid) unless (ended = child.join(SECONDS))
          text, errors = readers.map(&:value)
          raise Error, "#{program} did not end within #{SECONDS} seconds" unless ended

          child.value.success? ? text : raise(Error, "#{program} failed: #{errors.lines.first.to_s.strip}")
        end
      rescue SystemCallError => e
        raise Error, "could not run #{program}: #{e.message}"
      end

      def self.reader(io)
        Thread.new { (+io.read(MAX_BYTES).to_s).force_encoding(Encoding::UTF_8).scrub }
      end
      private_class_method :reader
    end
  end
end
