# frozen_string_literal: true

require 'json'

module PuppetX
  module DockerDigest
    # The standard error of the agent, `docker-digest`. It goes to the debug log, and its last lines go into the error
    # for a crash. A crash may print anything, so the passwords that were sent to the agent are redacted.
    class StderrLog
      TAIL_LINES = 10
      SHOWN_CHARACTERS = 500
      MAX_LINE_BYTES = 64 * 1024

      def initialize(&log)
        @log = log
        @secrets = []
        @tail = []
        @partial = String.new
      end

      def redact(secret)
        forms = [JSON.generate(secret)[1..-2], *secret.lines(chomp: true)]
        @secrets |= forms.reject(&:empty?).map(&:b)
      end

      def <<(bytes)
        *lines, rest = (@partial + bytes).split("\n", -1)
        @partial = rest.to_s.byteslice(0, MAX_LINE_BYTES)
        lines.each { |line| record(line) }
      end

      def finish
        self << "\n"
      end

      def tail
        @tail.join("\n")
      end

      def printable(bytes)
        text = @secrets.reduce(bytes.b) { |result, secret| result.gsub(secret, '[redacted]') }
        text.force_encoding(Encoding::UTF_8).scrub.rstrip[0, SHOWN_CHARACTERS]
      end

      private

      def record(bytes)
        line = printable(bytes)
        return if line.empty?

        @log.call(line)
        @tail = [*@tail, line].last(TAIL_LINES)
      end
    end
  end
end
