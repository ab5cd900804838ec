# frozen_string_literal: true

require_relative 'error'

module PuppetX
  module DockerDigest
    # Sends a line and receives one, on pipes or on a socket, within a deadline and a limit on size.
    class LineStream
      MAX_LINE_BYTES = 8 * 1024 * 1024
      CHUNK_BYTES = 64 * 1024

      # The peer closed the connection.
      class Closed < StandardError; end

      # `side_channels` maps further streams, such as the peer's stderr, to the objects that receive their bytes. They
      # are read during every wait, so the peer never blocks on them.
      def initialize(reader, writer, side_channels = {})
        @reader = reader
        @writer = writer
        @side_channels = side_channels.dup
        @received = String.new
      end

      def exchange(line, deadline)
        write("#{line}\n".b, deadline)
        read(deadline)
      rescue EOFError, Errno::EPIPE, Errno::ECONNRESET
        raise Closed
      end

      # Returns whether there was anything to read.
      def read_side_channels
        @side_channels.to_a.count do |io, sink|
          bytes = io.read_nonblock(CHUNK_BYTES, exception: false)
          @side_channels.delete(io) if bytes.nil?
          sink << bytes if bytes.is_a?(String)
          bytes.is_a?(String)
        end.positive?
      end

      private

      def write(bytes, deadline)
        until bytes.empty?
          next unless ready?([], [@writer], deadline)

          written = @writer.write_nonblock(bytes.byteslice(0, CHUNK_BYTES), exception: false)
          bytes = bytes.byteslice(written..) if written.is_a?(Integer)
        end
      end

      def read(deadline)
        until (length = @received.index("\n"))
          raise Error, 'docker-digest sent a reply of more than 8 MiB' if @received.bytesize > MAX_LINE_BYTES
          next unless ready?([@reader], [], deadline)

          bytes = @reader.read_nonblock(CHUNK_BYTES, exception: false) or raise Closed
          @received << bytes if bytes.is_a?(String)
        end
        @received.slice!(0..length)
      end

      def ready?(readers, writers, deadline)
        if deadline.passed?
          raise Error.new("docker-digest gave no answer within #{deadline.seconds} seconds; " \
                          'run Puppet with --debug to see its log', kind: 'timeout')
        end

        ready = IO.select(readers + @side_channels.keys, writers, nil, deadline.remaining).to_a.flatten
        read_side_channels
        (ready & (readers + writers)).any?
      end
    end
  end
end
