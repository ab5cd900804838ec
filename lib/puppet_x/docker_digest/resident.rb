# frozen_string_literal: true

require_relative 'client'
require_relative 'deadline'
require_relative 'settings'
require_relative 'socket_transport'

module PuppetX
  module DockerDigest
    # Connects to the resident agent (`docker-digest serve`), but only if it has the same Docker and proxy variables as
    # Puppet. Otherwise it might use another Docker daemon, or other logins.
    module Resident
      HELLO_SECONDS = 2
      # These are sent even if they are unset, because the resident agent must then not have them either.
      ENGINE_VARIABLES = %w[DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG].freeze
      OTHER_VARIABLES = /\A(DOCKER_(?!DIGEST_SOCKET\z)\w+|(?i:https?|no)_(?i:proxy))\z/.freeze

      class << self
        # Nil if no suitable agent is running. The block receives the reason.
        def client(stderr_log)
          path = Settings.socket
          return unless File.socket?(path)

          hello(client = Client.new(SocketTransport.new(path), stderr_log))
        rescue Error, *Settings::UNREADABLE => e
          client&.close
          yield "not using the resident agent: #{e.message}"
          nil
        end

        private

        def hello(client)
          client.hello(Deadline.new(HELLO_SECONDS), 'environment' => environment)
          # After an upgrade, the agent that is still running may be older than the one on disk.
          client.require_current_protocol
          client
        end

        def environment
          (ENGINE_VARIABLES | ENV.keys.grep(OTHER_VARIABLES)).to_h do |name|
            [name, ENV.fetch(name, '').dup.force_encoding(Encoding::UTF_8).scrub]
          end
        end
      end
    end
  end
end
