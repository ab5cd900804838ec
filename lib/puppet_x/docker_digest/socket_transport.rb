# frozen_string_literal: true

require 'socket'
require_relative 'error'
require_relative 'line_stream'

module PuppetX
  module DockerDigest
    # Connects to the Unix socket of the resident agent, `docker-digest serve`.
    class SocketTransport
      # Requests can hold passwords, so the socket must belong to root or to this user.
      def initialize(path)
        raise Error, "#{path} belongs to another user" unless [0, Process.euid].include?(File.stat(path).uid)

        @socket = Socket.new(:UNIX, :STREAM)
        # A plain connect would wait for ever on an agent that has stopped accepting.
        @socket.connect_nonblock(Socket.sockaddr_un(path))
        @stream = LineStream.new(@socket, @socket)
      rescue SystemCallError, ArgumentError => e
        close
        raise Error, "could not connect to #{path}: #{e.message}"
      end

      def exchange(line, deadline)
        @stream.exchange(line, deadline)
      rescue LineStream::Closed
        raise ConnectionClosed, 'the resident agent closed the connection; see its log'
      end

      # The resident agent finishes an update whether or not its client is still there.
      def stop(_seconds); end

      def close
        @socket&.close
      end
      alias kill close
      alias release close
    end
  end
end
