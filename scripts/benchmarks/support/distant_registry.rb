# frozen_string_literal: true

require 'socket'

module Bench
  # A second address for a registry, at which every request arrives late. Connecting costs nothing, which favours
  # the tools that connect once for each image.
  class DistantRegistry
    CHUNK_BYTES = 64 * 1024

    attr_reader :address

    def initialize(registry, delay: 0.05)
      @origin = registry.address.split(':')
      @delay = delay
      server = TCPServer.new('127.0.0.1', 0)
      @address = "127.0.0.1:#{server.addr[1]}"
      # In a process of its own, so that it never waits for the benchmark's interpreter lock. It ends with the lab.
      fork { loop { Thread.new(server.accept) { |client| relay(client) } } }
    end

    def [](name)
      "#{address}/#{name}"
    end

    private

    def relay(client)
      origin = TCPSocket.new(*@origin)
      [client, origin].each { |socket| socket.setsockopt(:TCP, :NODELAY, true) }
      Thread.new { pass(client, origin) { sleep @delay } }
      pass(origin, client) { nil }
    end

    def pass(from, to)
      loop do
        bytes = from.readpartial(CHUNK_BYTES)
        yield
        to.write(bytes)
      end
    rescue IOError, SystemCallError
      [from, to].each(&:close)
    end
  end
end
