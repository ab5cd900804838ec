# frozen_string_literal: true

require_relative 'agent'

module PuppetX
  module DockerDigest
    # The connection from the module's functions to the agent, `docker-digest`, while a catalog is compiled. Puppet
    # Server never starts an agent: it uses the read-only socket of `docker-digest serve`. See docs/fleet.md.
    module Resolver
      # The agent has timeouts of its own. This only catches an agent that hangs.
      SECONDS = 120
      HELLO_SECONDS = 10
      # A pool of idle connections. Concurrent compiles each take their own.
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
        rescue ConnectionClosed
          (client = open_client(socket)).call(request, Deadline.new(SECONDS))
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
          usable = !Process.euid.zero? && File.socket?(path) && File.writable?(path)
          open_client(path) if usable || defined?(::Puppet::Server)
        end

        def open_client(path)
          unless File.socket?(path)
            raise NotInstalled, "no agent listens on #{path}; run `docker-digest serve` on this compiler, " \
                                "with resolver-user set to Puppet Server's user"
          end

          Client.new(SocketTransport.new(path), StderrLog.new { nil }).tap do |client|
            client.hello(Deadline.new(HELLO_SECONDS))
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
