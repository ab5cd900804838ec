# frozen_string_literal: true

require_relative 'agent'

module PuppetX
  module DockerDigest
    # The agent as a compiler sees it. Puppet Server has only the resident one, on the socket that changes nothing.
    module Resolver
      # The agent bounds its own waits. This only catches one that has stopped working.
      SECONDS = 120
      GREETING_SECONDS = 10
      # One connection for each compile at a time, kept between calls.
      IDLE = Queue.new

      class << self
        def request(operation, fields)
          client = idle || connect
          return Agent.shared.request(operation, fields, SECONDS) unless client

          call(client, { 'op' => operation }.merge(fields))
        end

        private

        def call(client, request)
          client.call(request, Deadline.new(SECONDS))
        rescue Hangup
          (client = greet(socket)).call(request, Deadline.new(SECONDS))
        ensure
          IDLE << client if client.open?
        end

        def idle
          IDLE.pop(true)
        rescue ThreadError
          nil
        end

        def connect
          path = socket
          ours = !Process.euid.zero? && File.socket?(path) && File.writable?(path)
          greet(path) if ours || defined?(::Puppet::Server)
        end

        def greet(path)
          unless File.socket?(path)
            raise NotInstalled, "no agent listens on #{path}; run `docker-digest serve` on this compiler, " \
                                "with resolver-user set to Puppet Server's user"
          end

          Client.new(SocketTransport.new(path), Transcript.new { nil }).tap do |client|
            client.greet(Deadline.new(GREETING_SECONDS))
          end
        end

        def socket
          Settings.socket.sub(/(\.sock)?\z/, '-resolver\1')
        rescue *Settings::UNREADABLE
          '/run/docker-digest/agent-resolver.sock'
        end
      end
    end
  end
end
