# frozen_string_literal: true

require_relative 'client'
require_relative 'deadline'
require_relative 'settings'
require_relative 'socket_transport'

module PuppetX
  module DockerDigest
    # Finds a resident agent that can stand in for a child process.
    module Resident
      GREETING_SECONDS = 2
      # Where one of these is unset, that is meant too.
      ENGINE_VARIABLES = %w[DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG].freeze
      OTHER_VARIABLES = /\A(DOCKER_(?!DIGEST_SOCKET\z)\w+|(?i:https?|no)_(?i:proxy))\z/.freeze

      class << self
        # Nil where there is none that fits. The block hears why.
        def client(transcript)
          path = Settings.socket
          return unless File.socket?(path)

          greet(client = Client.new(SocketTransport.new(path), transcript))
        rescue Error, *Settings::UNREADABLE => e
          client&.close
          yield "not using the resident agent: #{e.message}"
          nil
        end

        private

        def greet(client)
          client.greet(Deadline.new(GREETING_SECONDS), 'environment' => environment)
          # After an upgrade, the agent that is still running may be older than the one on disk.
          client.require_current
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
