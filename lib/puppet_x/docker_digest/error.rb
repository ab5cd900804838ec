# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # A request that got no usable answer.
    class Error < StandardError
      # One of the agent's error kinds, `timeout`, or `agent` if the agent itself is broken.
      attr_reader :kind

      def initialize(message, kind: 'agent')
        super(message)
        @kind = kind
      end
    end

    # The agent or its Java is missing, which is normal on a new host.
    class NotInstalled < Error; end

    # The resident agent closed the connection, for example because it was restarted.
    class ConnectionClosed < Error; end

    # The agent answered with an error, and keeps serving.
    class RequestFailed < Error; end
  end
end
